#include "tests/unit/trace/support.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/containers/hash.h"

struct trace_event *with_text(struct trace_event *event, const char *text)
{
    event->tail = text;
    event->tail_size = (uint32_t)strlen(text);
    return event;
}

uint64_t draw(uint64_t *seed, uint64_t below)
{
    return hash_word(hash_word(++*seed)) % below;
}

static uint16_t draw_kind(uint64_t *seed)
{
    static const uint16_t kinds[] = {
        TRACE_KIND_ALLOCATION,      TRACE_KIND_ALLOCATION,      TRACE_KIND_BUFFER,
        TRACE_KIND_BUFFER,          TRACE_KIND_IMAGE,           TRACE_KIND_DRIVER_MEMORY,
        TRACE_KIND_SWAPCHAIN,       TRACE_KIND_SWAPCHAIN_IMAGE, TRACE_KIND_SWAPCHAIN_MEMORY,
        TRACE_KIND_COMMAND_POOL,    TRACE_KIND_COMMAND_BUFFER,  TRACE_KIND_ACCELERATION_STRUCTURE,
        TRACE_KIND_DESCRIPTOR_POOL, TRACE_KIND_DESCRIPTOR_SET};
    return kinds[draw(seed, LENGTH(kinds))];
}

static void draw_rare_event(uint64_t *seed, struct trace_event *event)
{
    static const uint64_t addresses[] = {0x1010, 0x2020, 0x9999};
    const uint64_t start = 0x1000 * (1 + draw(seed, 2));
    switch (draw(seed, 7)) {
    case 0:
        *event = *with_text(EVENT(MODULE, module, start, start + 0x1000, .build_id_size = 2),
                            draw(seed, 2) ? "id/lib/a.so" : "id/lib/b.so");
        break;
    case 1:
        *event = *EVENT(STACK, stack, 1 + draw(seed, 20));
        event->tail = addresses;
        event->tail_size = 8 * (1 + draw(seed, 3));
        break;
    case 2:
        *event = *with_text(EVENT(SNAPSHOT, snapshot, TRACE_TRIGGER_NONE), "moment");
        break;
    case 3:
        *event = *EVENT(ALLOCATE_FAILED, allocate_failed, .size = start, .result = -2);
        break;
    case 4:
        *event = *with_text(EVENT(THREAD, thread, 1 + draw(seed, 3)), "render");
        break;
    case 5:
        *event = *EVENT(SAMPLE, sample, TRACE_SAMPLE_BUDGET, draw(seed, 1000));
        break;
    default:
        *event = *EVENT(DESTROY_DEVICE, destroy_device, 0);
    }
}

/* A failed call, or the event that shows a retry of sets. */
static void draw_failure(uint64_t *seed, struct trace_event *event)
{
    const uint64_t handle = 1 + draw(seed, 6), layout = draw(seed, 2);
    const uint16_t kind = draw_kind(seed);
    switch (draw(seed, 3)) {
    case 0:
        *event = *EVENT(SET_LAYOUT, set_layout, layout);
        break;
    case 1:
        *event = *with_text(EVENT(CALL_FAILED, call_failed, handle, .layout = layout,
                                  .action = TRACE_ACTION_CREATE, .kind = TRACE_KIND_DESCRIPTOR_SET,
                                  .target_kind = TRACE_KIND_DESCRIPTOR_POOL, .count = 1),
                            "vkAllocateDescriptorSets");
        break;
    default:
        *event = *with_text(EVENT(CALL_FAILED, call_failed, handle, .action = draw(seed, 4),
                                  .kind = kind, .target_kind = kind),
                            "vkOther");
    }
}

void draw_event(uint64_t *seed, struct trace_event *event)
{
    static const char *const names[] = {"", "albedo", "shadow map", "bad \xff byte"};
    const uint64_t handle = 1 + draw(seed, 6), other = draw(seed, 7), size = 1 + draw(seed, 5000);
    const uint16_t kind = draw_kind(seed);
    const uint64_t choice = draw(seed, 100);

    if (choice < 25) {
        *event =
            *EVENT(CREATE_OBJECT, created, handle, size, .kind = kind, .stack = draw(seed, 20));
        event->type = trace_kind_create_event(kind);
        if (event->type == TRACE_EVENT_CREATE_MEMORY)
            event->as.create_memory.heap = draw(seed, 3);
    } else if (choice < 27) {
        draw_failure(seed, event);
    } else if (choice < 50) {
        *event = *EVENT(DESTROY, destroy, handle, kind);
    } else if (choice < 55) {
        *event =
            *EVENT(ALLOCATE_SET, allocate_set, handle + 6 * draw(seed, 3), other, draw(seed, 2));
        if (!draw(seed, 20))
            *event = *EVENT(RESET, reset, other, TRACE_KIND_DESCRIPTOR_POOL);
    } else if (choice < 70) {
        *event = *EVENT(BIND, bind, handle, other, size, 0, kind, draw_kind(seed));
    } else if (choice < 78) {
        *event =
            *EVENT(BIND_RANGE, bind_range, handle, other, size, size / 4, draw(seed, 3000), kind);
    } else if (choice < 88) {
        static const uint16_t owners[] = {TRACE_KIND_SWAPCHAIN, TRACE_KIND_COMMAND_POOL,
                                          TRACE_KIND_COMMAND_BUFFER};
        *event = *EVENT(ADOPT, adopt, handle, other, kind, owners[draw(seed, LENGTH(owners))]);
    } else if (choice < 91) {
        *event = other == 0   ? *EVENT(USE_STEP, use_step, 0)
                 : other == 1 ? *EVENT(SUBMIT, submit, 0)
                              : *EVENT(USE, use, handle, TRACE_KIND_BUFFER, size % 4, 0, other % 2);
    } else if (choice < 94) {
        *event = *with_text(EVENT(NAME, name, handle, kind), names[draw(seed, LENGTH(names))]);
    } else if (choice < 96) {
        *event = *EVENT(MAP, map_memory, handle);
    } else if (choice < 99) {
        *event = *EVENT(FRAME, frame, 1);
    } else {
        draw_rare_event(seed, event);
    }
    event->thread = 1 + draw(seed, 3);
    event->device = 1 + draw(seed, 2);
}

void draw_set_event(uint64_t *seed, struct trace_event *event)
{
    enum {
        POOL = TRACE_KIND_DESCRIPTOR_POOL,
        SET = TRACE_KIND_DESCRIPTOR_SET
    };
    const uint64_t pool = 1 + draw(seed, 4), set = 1 + draw(seed, 300), choice = draw(seed, 1000);
    const uint32_t thread = 1 + !draw(seed, 20);

    if (choice < 880)
        *event = *EVENT(ALLOCATE_SET, allocate_set, set, pool, draw(seed, 5) * 64);
    else if (choice < 920)
        *event = *EVENT(RESET, reset, pool, POOL);
    else if (choice < 945)
        *event = *EVENT(FRAME, frame, 1);
    else if (choice < 970)
        *event = *EVENT(SUBMIT, submit, 1);
    else if (choice < 980)
        *event = *EVENT(CREATE_BUFFER, created, set, 256, .kind = TRACE_KIND_BUFFER);
    else if (choice < 986)
        *event = *EVENT(CREATE_POOL, created, pool, .kind = POOL);
    else if (choice < 991)
        *event = *EVENT(DESTROY, destroy, pool, POOL);
    else if (choice < 997)
        *event = *with_text(EVENT(NAME, name, set, SET), "material");
    else
        *event = *EVENT(DESTROY, destroy, set, SET);
    event->thread = thread;
}

void assert_same_event(const struct trace_event *a, const struct trace_event *b)
{
    assert_int_equal(a->type, b->type);
    assert_int_equal(a->thread, b->thread);
    assert_int_equal(a->device, b->device);
    assert_memory_equal(&a->as, &b->as, trace_event_layouts[a->type].size);
    assert_int_equal(a->tail_size, b->tail_size);
    if (a->tail_size)
        assert_memory_equal(a->tail, b->tail, a->tail_size);
}

static uint64_t id_of(const struct trace_object *object)
{
    return object ? object->id : 0;
}

static void assert_same_placing(const struct trace_object *a, const struct trace_object *b)
{
    assert_int_equal(a->id, b->id);
    assert_memory_equal(&a->as.created, &b->as.created, sizeof a->as.created);
    assert_int_equal(id_of(a->host), id_of(b->host));
    assert_int_equal(id_of(a->owner), id_of(b->owner));
    assert_int_equal(a->offset, b->offset);
}

static void assert_same_object(const struct trace_object *a, const struct trace_object *b)
{
    const struct trace_object *other = trace_first_part(b);
    assert_same_placing(a, b);
    assert_memory_equal(&a->as, &b->as,
                        trace_event_layouts[trace_kind_create_event(a->as.created.kind)].size);
    assert_int_equal(a->set_count, b->set_count);
    assert_int_equal(a->time, b->time);
    assert_int_equal(a->frame, b->frame);
    assert_int_equal(a->thread, b->thread);
    assert_int_equal(a->device, b->device);
    assert_string_equal(a->name ? a->name : "", b->name ? b->name : "");
    trace_foreach_part (part, a) {
        if (!other)
            abort();
        assert_same_placing(part, other);
        other = trace_part_after(b, other);
    }
    assert_null(other);
}

static void assert_same_stack(const struct trace_call_stack *a, const struct trace_call_stack *b)
{
    assert_memory_equal(a, b, sizeof *a);
    for (uint32_t i = 0; i < a->depth; i++) {
        const struct trace_code_module *left = a->frames[i].module, *right = b->frames[i].module;
        assert_int_equal(a->frames[i].address, b->frames[i].address);
        assert_int_equal(left ? left->index : ~0u, right ? right->index : ~0u);
    }
}

void assert_same_ledger(struct trace_ledger *a, struct trace_ledger *b)
{
    assert_false(trace_ledger_settle(a) || trace_ledger_settle(b));
    size_t a_count, b_count;
    struct trace_object **a_list = trace_ledger_list(a, &a_count);
    struct trace_object **b_list = trace_ledger_list(b, &b_count);
    assert_memory_equal(&a->totals, &b->totals, sizeof a->totals);
    assert_memory_equal(&a->memory, &b->memory, sizeof a->memory);
    assert_int_equal(a_count, b_count);
    for (size_t i = 0; i < a_count && i < b_count; i++) {
        const struct trace_object_use left = trace_object_use(a, a_list[i]);
        const struct trace_object_use right = trace_object_use(b, b_list[i]);
        assert_same_object(a_list[i], b_list[i]);
        assert_memory_equal(&left, &right, sizeof left);
    }
    free(a_list);
    free(b_list);

    assert_int_equal(a->module_count, b->module_count);
    assert_int_equal(a->stack_count, b->stack_count);
    assert_int_equal(a->failure_count, b->failure_count);
    assert_int_equal(a->snapshot_count, b->snapshot_count);
    for (size_t i = 0; i < a->stack_count; i++)
        assert_same_stack(a->stacks[i], b->stacks[i]);
    for (size_t i = 0; i < a->failure_count; i++) {
        assert_memory_equal(a->failures[i], b->failures[i], offsetof(struct trace_failure, name));
        assert_string_equal(a->failures[i]->name, b->failures[i]->name);
    }
    for (size_t i = 0; i < a->snapshot_count; i++)
        assert_memory_equal(&a->snapshots[i]->place, &b->snapshots[i]->place,
                            sizeof(struct trace_place));
}

int enter_scratch(void **state)
{
    *state = strdup("/tmp/vkrmv-test-XXXXXX");
    return *state && mkdtemp(*state) ? chdir(*state) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    return remove(path);
}

int leave_scratch(void **state)
{
    const int result = chdir("/") || nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return result;
}
