#include "output/export/tracy/tracy.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "analysis/report/failure.h"
#include "base/containers/arithmetic.h"
#include "base/program/message.h"
#include "base/text/units.h"

#define MESSAGE_IS_INDEXED 3
#define PLAIN 0xffffffff /* Colours are ABGR. */
#define GREEN 0xff66dd66
#define RED 0xff5555ff

struct __attribute__((packed)) tracy_record {
    uint64_t address, size;
    unsigned char stack[3], free_stack[3];
    uint64_t time_step;
    int64_t lifetime; /* -1 while it lives. */
    uint16_t thread, free_thread;
};

/* Kept for each object. Without a pool, it is not shown. */
struct pool_entry {
    struct tracy_record record;
    uint64_t position;
    struct tracy_pool *pool;
};

/* Returns the time since `*last`, and moves that up to it. */
static uint64_t step_to(uint64_t *last, uint64_t time)
{
    uint64_t step = excess_over(time, *last);

    *last += step;
    return step;
}

/* Threads past Tracy's 16 bits share the last entry. */
static struct tracy_thread *find_thread(struct tracy *tracy, uint32_t id)
{
    if (id == 0)
        id = tracy->job->capture->info.process.pid ? tracy->job->capture->info.process.pid : 1;

    struct tracy_thread *thread = map_get(&tracy->threads_by_id, id);
    if (thread)
        return thread;
    if (tracy->thread_count == UINT16_MAX - 1)
        return tracy->threads[tracy->thread_count - 1];
    thread = new_array(1, sizeof *thread);
    *APPEND(tracy->threads, tracy->thread_count) = thread;
    *thread = (struct tracy_thread){id, tracy->thread_count};
    map_put(&tracy->threads_by_id, id, thread);
    return thread;
}

/* Tracy counts stacks from 1. */
static uint32_t stack_number(const struct tracy *tracy, uint32_t id)
{
    const struct trace_call_stack *stack = trace_ledger_stack(tracy->job->end, id);

    return stack && stack->depth ? stack->index + 1 : 0;
}

static void put_string_number(struct tracy *tracy, struct bytes *out, const char *text)
{
    put_number(out, texts_number(&tracy->strings, text ? text : "[unknown]") + 1, 3);
}

/* Describes an address by its `count` frames. */
static void add_stack_frame(struct tracy *tracy, const struct symbol_frame *frames, size_t count)
{
    struct bytes *out = &tracy->stack_frames.tail;

    put_word(out, export_address(tracy->job, frames));
    put_number(out, count, 1);
    put_string_number(tracy, out, frames->module_path);
    for (size_t i = 0; i < count; i++) {
        put_string_number(tracy, out, frames[i].label);
        put_string_number(tracy, out, frames[i].file);
        put_number(out, frames[i].line, 4);
        put_word(out, 0);
    }
    spool_end_item(&tracy->stack_frames);
}

static void add_stacks(struct tracy *tracy)
{
    const struct trace_ledger *end = tracy->job->end;
    struct map described = {0};

    for (size_t i = 0; i < end->stack_count; i++) {
        const struct symbol_stack *stack =
            symbols_stack(tracy->job->analysis->symbols, end->stacks[i]);

        put_number(&tracy->stacks.tail, end->stacks[i]->depth, 2);
        for (size_t first = 0, last = 0; last < stack->count; last++) {
            uint64_t address = export_address(tracy->job, &stack->frames[last]);

            if (stack->frames[last].inlined)
                continue;
            put_word(&tracy->stacks.tail, address);
            if (!map_get(&described, address))
                add_stack_frame(tracy, &stack->frames[first], last + 1 - first);
            map_put(&described, address, tracy);
            first = last + 1;
        }
        spool_end_item(&tracy->stacks);
    }
    map_clear(&described, NULL);
}

/* Frees `text`. */
static void add_message(struct tracy *tracy, char *text, uint32_t colour, uint32_t stack)
{
    uint64_t id = tracy->messages.items + 1, position = tracy->strings.count + id - 1;
    struct bytes *out = &tracy->messages.tail;

    tracy_put_string(&tracy->message_strings.tail, position, text);
    spool_end_item(&tracy->message_strings);
    free(text);
    put_word(out, id);
    put_word(out, step_to(&tracy->message_time, tracy->now->time));
    put_word(out, position);
    put_number(out, MESSAGE_IS_INDEXED, 1);
    put_number(out, colour, 4);
    put_number(out, stack_number(tracy, stack), 3);
    spool_end_item(&tracy->messages);
    put_number(&find_thread(tracy, tracy->thread)->messages, id, 4);
}

static void begin_frame(struct tracy *tracy, uint64_t time)
{
    put_word(&tracy->frames.tail, step_to(&tracy->frame_time, time));
    put_number(&tracy->frames.tail, -1, 4); /* No screenshot. */
    spool_end_item(&tracy->frames);
}

static void add_point(struct tracy *tracy, enum tracy_plot_index index, uint64_t bytes)
{
    struct tracy_plot *plot = &tracy->plots[index];
    double value = (double)bytes;

    if (plot->points.items == 0 || value < plot->least)
        plot->least = value;
    if (value > plot->most)
        plot->most = value;
    plot->sum += value;
    plot->last_value = bytes;
    put_word(&plot->points.tail, step_to(&plot->last_time, tracy->now->time));
    put_bytes(&plot->points.tail, &value, sizeof value);
    spool_end_item(&plot->points);
}

static void plot_totals(struct tracy *tracy, const struct trace_totals *totals, bool always)
{
    uint64_t values[] = {
        [PLOT_ALLOCATED] = totals->live[TRACE_KIND_ALLOCATION].bytes, [PLOT_BOUND] = totals->bound};

    for (size_t i = 0; i < LENGTH(values); i++) {
        if (always || values[i] != tracy->plots[i].last_value)
            add_point(tracy, i, values[i]);
    }
}

/* Rounds a size up by at most an eighth, and gives its class. */
static struct bytes *size_class(struct tracy_pool *pool, uint64_t *size)
{
    uint64_t last = (*size < 16 ? 16 : *size) - 1;
    int shift = 60 - __builtin_clzll(last);

    *size = ((last >> shift) + 1) << shift;
    return &pool->free_lists[8 * shift + (last >> shift) % 8];
}

struct free_range {
    uint64_t address, since;
};

/* An address that nothing has had from `time` on. */
static uint64_t take_range(struct tracy *tracy, struct tracy_pool *pool, uint64_t size,
                           uint64_t time)
{
    struct bytes *list = size_class(pool, &size);
    const struct free_range *last =
        list->size ? (struct free_range *)(list->at + list->size) - 1 : NULL;

    if (last && last->since <= time) {
        list->size -= sizeof *last;
        return last->address;
    }
    pool->extent += size;
    return POOL_BASE(pool - tracy->pools) + pool->extent - size;
}

static void release_range(struct tracy_pool *pool, const struct tracy_record *record, uint64_t time)
{
    uint64_t size = record->size;

    put_bytes(size_class(pool, &size), &(struct free_range){record->address, time},
              sizeof(struct free_range));
    pool->live_bytes -= record->size;
}

static bool has_room(struct tracy *tracy, const struct tracy_pool *pool, uint64_t size)
{
    bool fits = size < TRACY_LIMIT && pool->extent < POOL_BASE(0) - 2 * TRACY_LIMIT;

    tracy->oversized += !fits;
    return fits;
}

static void add_object(struct tracy *tracy, const struct trace_object *object)
{
    unsigned index = tracy_pool_of(object);
    uint64_t size = object->as.created.size;

    if (index == POOL_COUNT || !has_room(tracy, &tracy->pools[index], size))
        return;

    struct tracy_pool *pool = &tracy->pools[index];
    struct pool_entry *entry = trace_consumer_state(&tracy->consumer, object);
    uint32_t stack = stack_number(tracy, object->as.created.stack);
    entry->record = (struct tracy_record){.address = take_range(tracy, pool, size, object->time),
                                          .size = size,
                                          .time_step = step_to(&pool->last_time, object->time),
                                          .lifetime = -1,
                                          .thread = find_thread(tracy, object->thread)->index};
    memcpy(entry->record.stack, &stack, sizeof entry->record.stack);
    entry->position = pool->records.items * sizeof(struct tracy_record);
    entry->pool = pool;
    put_bytes(&pool->records.tail, &entry->record, sizeof(struct tracy_record));
    spool_end_item(&pool->records);
    pool->live_bytes += size;
}

static void free_object(struct tracy *tracy, const struct trace_object *object)
{
    struct pool_entry *entry = trace_consumer_state(&tracy->consumer, object);
    struct tracy_pool *pool = entry->pool;
    struct tracy_record *record = &entry->record;
    uint64_t created = object->time;

    record->lifetime = (int64_t)step_to(&created, tracy->now->time);
    record->free_thread = find_thread(tracy, tracy->thread)->index;
    spool_overwrite(&pool->records, record, sizeof *record, entry->position);
    pool->freed++;
    release_range(pool, record, tracy->now->time);
}

/* Tracy's allocations have no names, so a message gives the name and the address. */
static void add_name_message(struct tracy *tracy, const struct trace_object *object, bool leaked)
{
    const struct pool_entry *entry = trace_consumer_state(&tracy->consumer, object);
    const struct trace_created *created = &object->as.created;
    char *text = new_text("%s%s%s%s%s, %s at 0x%" PRIx64, leaked ? "leaked " : "",
                          trace_kind_name(created->kind), object->name ? " \"" : "",
                          object->name ? object->name : "", object->name ? "\"" : "",
                          show_bytes(created->size).text, entry->record.address);

    add_message(tracy, text, leaked ? RED : PLAIN, created->stack);
}

/* Binding may tell a resource's true size, which then holds for its whole life. */
static void resize_object(struct tracy *tracy, const struct trace_object *object)
{
    struct pool_entry *entry = trace_consumer_state(&tracy->consumer, object);
    struct tracy_pool *pool = entry->pool;
    struct tracy_record *record = &entry->record;
    uint64_t size = object->as.created.size, address = record->address;

    if (size == record->size || !has_room(tracy, pool, size))
        return;
    release_range(pool, record, object->time);
    record->address = take_range(tracy, pool, size, object->time);
    record->size = size;
    pool->live_bytes += size;
    spool_overwrite(&pool->records, record, sizeof *record, entry->position);
    if (object->name && record->address != address)
        add_name_message(tracy, object, false);
}

static void change(void *self, enum trace_change what, const struct trace_object *object)
{
    struct tracy *tracy = self;
    const struct pool_entry *entry = trace_consumer_state(self, object);

    if (!tracy->now)
        return; /* start() adds the objects from before the fold, the leaked ones too. */
    if (what == TRACE_CHANGE_CREATED)
        add_object(tracy, object);
    else if (!entry->pool)
        return;
    else if (what == TRACE_CHANGE_UPDATED)
        resize_object(tracy, object);
    else if (what == TRACE_CHANGE_NAMED && object->name)
        add_name_message(tracy, object, false);
    else if (what == TRACE_CHANGE_DESTROYED && trace_object_leaked(object))
        add_name_message(tracy, object, true); /* It stays allocated, as leaks do in Tracy. */
    else if (what == TRACE_CHANGE_DESTROYED)
        free_object(tracy, object);
}

static void add_folded(void *tracy, const struct trace_object *object)
{
    change(tracy, TRACE_CHANGE_CREATED, object);
    change(tracy, TRACE_CHANGE_NAMED, object);
    if (trace_object_leaked(object))
        change(tracy, TRACE_CHANGE_DESTROYED, object);
}

static void start(void *self)
{
    struct tracy *tracy = self;
    const struct trace_ledger *ledger = tracy->consumer.ledger;

    tracy->now = &ledger->totals.now;
    tracy->first_frame = tracy->now->frame;
    begin_frame(tracy, 0); /* Tracy calls this one its own start-up. */
    begin_frame(tracy, tracy->now->time);
    plot_totals(tracy, &ledger->totals, true);
    export_each(ledger, add_folded, tracy);
}

static void before(void *self, const struct trace_event *event)
{
    ((struct tracy *)self)->thread = event->thread;
}

static void plot_sample(struct tracy *tracy, const struct trace_sample *sample)
{
#define X(name, field, bit)                                                    \
    if ((sample->present & (bit)) && tracy->job->end->totals.sample_max.field) \
        add_point(tracy, PLOT_##field, sample->field);
    TRACY_SAMPLE_PLOTS(X)
#undef X
}

static void snapshot(void *self, const struct trace_named_moment *moment)
{
    add_message(self, new_text("snapshot \"%s\"", moment->name), GREEN, 0);
}

/* Only the ledger at the end knows whether the program recovered, and then does not list it. */
static void add_failed_call(struct tracy *tracy, uint64_t position)
{
    const struct trace_ledger *end = tracy->job->end;
    while (tracy->next_failure < end->failure_count &&
           end->failures[tracy->next_failure]->place.position < position)
        tracy->next_failure++;
    if (tracy->next_failure == end->failure_count)
        return;
    const struct trace_failure *failure = end->failures[tracy->next_failure];
    if (failure->place.position == position)
        add_message(
            tracy,
            new_text("%s failed, %s", failure->command, failure_result_name(failure->result)), RED,
            failure->stack);
}

static void after(void *self, const struct trace_event *event)
{
    const struct trace_allocate_failed *failure = &event->as.allocate_failed;
    struct tracy *tracy = self;
    const struct trace_ledger *ledger = tracy->consumer.ledger;

    plot_totals(tracy, &ledger->totals, false);
    if (event->type == TRACE_EVENT_FRAME)
        begin_frame(tracy, event->time);
    else if (event->type == TRACE_EVENT_SAMPLE)
        plot_sample(tracy, &event->as.sample);
    else if (event->type == TRACE_EVENT_ALLOCATE_FAILED)
        add_message(tracy,
                    new_text("allocation of %s failed, heap %s", show_bytes(failure->size).text,
                             trace_heap_name(failure->heap)),
                    RED, failure->stack);
    else if (event->type == TRACE_EVENT_CALL_FAILED)
        add_failed_call(tracy, ledger->totals.now.position);
}

static void finish(void *self)
{
    struct tracy *tracy = self;
    plot_totals(tracy, &tracy->consumer.ledger->totals, true);
}

static void free_tracy(struct tracy *tracy)
{
    for (size_t i = 0; i < POOL_COUNT; i++) {
        for (size_t j = 0; j < SIZE_CLASSES; j++)
            free(tracy->pools[i].free_lists[j].at);
    }
    for (size_t i = 0; i < tracy->thread_count; i++)
        free(tracy->threads[i]->messages.at);
    map_clear(&tracy->threads_by_id, free);
    free(tracy->threads);
    texts_clear(&tracy->strings);
    free(tracy);
}

int export_tracy(struct export_job *job)
{
    if (job->end->totals.now.time >= TRACY_LIMIT)
        return error_set(&job->analysis->error, ERANGE,
                         "the capture lasts %s, and Tracy holds 39 hours",
                         show_duration(job->end->totals.now.time).text);

    struct tracy *tracy = new_array(1, sizeof *tracy);
    tracy->consumer = (struct trace_consumer){
        change, start, before, after, finish, snapshot, .state_size = sizeof(struct pool_entry)};
    tracy->job = job;
    add_stacks(tracy);
    int status = export_replay(job, &tracy->consumer);
    int error = tracy_write_file(tracy);
    if (status == 0 && error)
        status =
            error_set_errno(&job->analysis->error, error, "cannot use a temporary file in TMPDIR");
    if (tracy->oversized)
        say_warning("the trace lacks %s too large for Tracy to show",
                    counted(tracy->oversized, "object").text);
    free_tracy(tracy);
    return status;
}
