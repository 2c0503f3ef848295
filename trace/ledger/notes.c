/* What the ledger keeps besides objects: modules, stacks, threads, snapshots and samples. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/containers/array.h"
#include "base/text/utf8.h"
#include "trace/ledger/private.h"

#define MAX_MODULES 65536
#define MAX_THREAD_NAMES 65536 /* Later threads go unnamed. */
#define THREAD_NAME_SIZE 48

/* Adds a zeroed entry of `size` bytes to one of the ledger's lists. Returns NULL without memory. */
static void *append(void *list_address, size_t *count, size_t size)
{
    void **list;
    memcpy(&list, list_address, sizeof list);
    if (!(list = array_try_grow(list, *count, sizeof *list)))
        return NULL;
    memcpy(list_address, &list, sizeof list);
    void *entry = calloc(1, size);
    if (entry)
        list[(*count)++] = entry;
    return entry;
}

static void free_list(void *entries, size_t count)
{
    for (size_t i = 0; i < count; i++)
        free(((void **)entries)[i]);
    free(entries);
}

int note_module(struct trace_ledger *ledger, const struct trace_event *event)
{
    struct trace_code_module *module;
    const uint64_t id_size = event->as.module.build_id_size;
    if (id_size > sizeof module->build_id || id_size > event->tail_size ||
        ledger->module_count >= MAX_MODULES)
        return -EINVAL;

    char path[TRACE_MAX_TAIL + 1];
    const size_t length =
        text_clean(path, sizeof path - id_size, (const char *)event->tail + id_size,
                   event->tail_size - id_size);
    if (!(module = append(&ledger->modules, &ledger->module_count, sizeof *module + length + 1)))
        return -ENOMEM;
    module->segment = event->as.module;
    module->index = (uint32_t)ledger->module_count - 1;
    if (id_size)
        memcpy(module->build_id, event->tail, id_size);
    memcpy(module->path, path, length);
    return 0;
}

static bool contains(const struct trace_code_module *module, uint64_t return_address)
{
    return module && return_address > module->segment.start &&
           return_address <= module->segment.end;
}

/* Older releases did not record whether a stack was cut. This guesses it from their limits. */
static bool looks_cut(const struct trace_call_stack *stack)
{
    return stack->depth == 0 || stack->depth >= 64 || (stack->id > 65536 && stack->depth == 8) ||
           !stack->frames[stack->depth - 1].module;
}

int note_stack(struct trace_ledger *ledger, const struct trace_event *event)
{
    const uint32_t id = event->as.stack.id, extent = event->as.stack.extent;
    const uint32_t depth = event->tail_size / 8;
    if (!id)
        return -EINVAL;
    if (map_get(&ledger->stacks_by_id, id))
        return 0;
    if (ledger->stack_count >= TRACE_MAX_OBJECTS)
        return -E2BIG;

    struct trace_call_stack *stack = append(&ledger->stacks, &ledger->stack_count,
                                            sizeof *stack + depth * sizeof *stack->frames);
    if (!stack || !map_try_put(&ledger->stacks_by_id, id, stack))
        return -ENOMEM;
    stack->id = id;
    stack->depth = depth;
    stack->index = (uint32_t)ledger->stack_count - 1;
    stack->modules_known = (uint32_t)ledger->module_count;

    const struct trace_code_module *module = NULL; /* Neighbouring frames tend to share one. */
    for (uint32_t i = 0; i < depth; i++) {
        uint64_t address;
        memcpy(&address, (const char *)event->tail + 8 * i, 8);
        for (size_t m = ledger->module_count; m && !contains(module, address); m--)
            module = ledger->modules[m - 1];
        if (!contains(module, address))
            module = NULL;
        stack->frames[i] = (struct trace_stack_frame){address, module};
    }
    stack->extent = extent;
    stack->cut = extent == TRACE_STACK_UNSAID ? looks_cut(stack) : extent != TRACE_STACK_WHOLE;
    return 0;
}

int note_thread(struct trace_ledger *ledger, const struct trace_event *event)
{
    char *name = map_get(&ledger->threads, event->as.thread.id);
    if (!name) {
        if (ledger->threads.count >= MAX_THREAD_NAMES)
            return 0;
        name = malloc(THREAD_NAME_SIZE);
        if (!name || !map_try_put(&ledger->threads, event->as.thread.id, name)) {
            free(name);
            return -ENOMEM;
        }
    }
    text_clean(name, THREAD_NAME_SIZE, event->tail, event->tail_size);
    return 0;
}

int note_snapshot(struct trace_ledger *ledger, const struct trace_event *event)
{
    if (ledger->snapshot_count >= TRACE_MAX_OBJECTS)
        return -E2BIG;

    char name[TRACE_MAX_TAIL + 1];
    const size_t length = text_clean(name, sizeof name, event->tail, event->tail_size);
    struct trace_named_moment *snapshot =
        append(&ledger->snapshots, &ledger->snapshot_count, sizeof *snapshot + length + 1);
    if (!snapshot)
        return -ENOMEM;
    snapshot->place = ledger->totals.now;
    snapshot->trigger = event->as.snapshot.trigger;
    memcpy(snapshot->name, name, length);
    return 0;
}

int trace_ledger_add_snapshot(struct trace_ledger *ledger, const char *name, uint64_t time)
{
    const struct trace_event event = {
        .as.snapshot = {TRACE_TRIGGER_RMV}, .tail = name, .tail_size = strlen(name)};
    const int result = note_snapshot(ledger, &event);

    if (!result && time > ledger->totals.now.time)
        ledger->snapshots[ledger->snapshot_count - 1]->place.time = time;
    return result;
}

void trace_ledger_remove_last_snapshot(struct trace_ledger *ledger)
{
    free(ledger->snapshots[--ledger->snapshot_count]);
}

void note_sample(struct trace_ledger *ledger, const struct trace_sample *sample)
{
    struct trace_totals *totals = &ledger->totals;
    const uint64_t present = totals->sample_max.present | sample->present;
    totals->sample = *sample;
#define RAISE(type, name, shown) raise_to(&totals->sample_max.name, sample->name);
    TRACE_SAMPLE(RAISE)
#undef RAISE
    totals->sample_max.present = present;
}

void notes_clear(struct trace_ledger *ledger)
{
    free_list(ledger->modules, ledger->module_count);
    free_list(ledger->stacks, ledger->stack_count);
    free_list(ledger->snapshots, ledger->snapshot_count);
    map_clear(&ledger->stacks_by_id, NULL);
    map_clear(&ledger->threads, free);
}

const struct trace_call_stack *trace_ledger_stack(const struct trace_ledger *ledger, uint32_t id)
{
    return id ? map_get(&ledger->stacks_by_id, id) : NULL;
}

const char *trace_ledger_thread_name(const struct trace_ledger *ledger, uint32_t thread)
{
    return map_get(&ledger->threads, thread);
}
