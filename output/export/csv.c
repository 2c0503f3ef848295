/* One row for each object, written when it is destroyed or else at the end. Quoted as RFC 4180. */
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/program/csv.h"
#include "base/text/log_command.h"
#include "base/text/utf8.h"
#include "output/export/export.h"

#define COLUMNS                                                                                 \
    "id,kind,name,bytes,state,heap,memory_id,offset,format,width,height,depth,mips,layers,"     \
    "samples,usage,created_ns,created_frame,destroyed_ns,destroyed_frame,thread,device,handle," \
    "site,file,line,count,use,first_use_frame,first_use_submit,last_use_frame,last_use_submit," \
    "touched_bytes,read_bytes,written_bytes"

/* Kept for each object: the memory it was last in, which may die first. */
struct last_memory {
    uint64_t id;
    enum trace_heap heap;
};

struct csv {
    struct trace_consumer consumer;
    struct export_job *job;
    FILE *out;
    bool terminal;
    const struct trace_ledger *ledger; /* Of the objects that are being written. */
};

static void put_text_cell(struct csv *csv, const char *text)
{
    char printable[4 * TRACE_MAX_TAIL];

    putc_unlocked(',', csv->out);
    if (!text || !text[0])
        return;
    if (csv->terminal || (csv->out == stdout && log_command_is_in(text))) {
        text_printable(printable, sizeof printable, text, strlen(text));
        text = printable;
    }
    csv_put_text(csv->out, text);
}

static struct last_memory memory_of(const struct csv *csv, const struct trace_object *object)
{
    const struct trace_object *memory = trace_object_memory(object);
    if (memory)
        return (struct last_memory){memory->id, memory->as.memory.heap};
    return csv->consumer.ledger
               ? *(struct last_memory *)trace_consumer_state(&csv->consumer, object)
               : (struct last_memory){0};
}

static void put_memory(struct csv *csv, const struct trace_object *object)
{
    const struct last_memory memory = memory_of(csv, object);

    if (memory.id)
        fprintf(csv->out, ",%s,%" PRIu64 ",", trace_heap_name(memory.heap), memory.id);
    else
        fputs(",,,", csv->out);
    if (object->host && trace_kind_is_memory(object->host->as.created.kind))
        fprintf(csv->out, "%" PRIu64, object->offset);
}

static void put_shape(struct csv *csv, const struct trace_object *object)
{
    enum trace_event_type type = trace_kind_create_event(object->as.created.kind);
    const struct trace_create_image *image = &object->as.image;
    const char *format = export_format_name(object);

    fprintf(csv->out, ",%s", format ? format : "");
    if (type == TRACE_EVENT_CREATE_IMAGE)
        fprintf(csv->out, ",%u,%u,%u,%u,%u,%u,0x%" PRIx64, image->width, image->height,
                image->depth, image->mips, image->layers, image->samples, image->usage);
    else if (type == TRACE_EVENT_CREATE_BUFFER)
        fprintf(csv->out, ",,,,,,,0x%" PRIx64, object->as.buffer.usage);
    else
        fputs(",,,,,,,", csv->out);
}

static void put_site(struct csv *csv, const struct trace_object *object)
{
    const struct symbol_stack *stack = export_stack(csv->job, object->as.created.stack);
    const struct symbol_frame *frame = stack->site ? &stack->frames[stack->site_frame] : NULL;

    put_text_cell(csv, stack->site);
    put_text_cell(csv, frame ? frame->file : NULL);
    putc_unlocked(',', csv->out);
    if (frame && frame->line)
        fprintf(csv->out, "%u", frame->line);
}

static void put_use(struct csv *csv, const struct trace_object *object)
{
    static const char *const words[] = {"never", "read", "written", "read_written"};
    const struct trace_ledger *ledger = csv->ledger;
    if (!ledger->records_use || !trace_object_has_use(object)) {
        fputs(",,,,,", csv->out);
        return;
    }
    const struct trace_object_use use = trace_object_use(ledger, object);
    fprintf(csv->out, ",%s",
            use.unknown ? "unknown" : words[use.how & (TRACE_USE_READ | TRACE_USE_WRITTEN)]);
    if (trace_use_is_submitted(&use) && !use.unknown)
        fprintf(csv->out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64, use.first.frame,
                use.first_submit, use.last.frame, use.last_submit);
    else
        fputs(",,,,", csv->out);
}

static void put_touch(struct csv *csv, const struct trace_object *object)
{
    struct trace_touch pages = {0};
    if (csv->ledger->records_use && trace_object_has_use(object))
        pages = trace_object_use(csv->ledger, object).touch.pages;
    if (pages.precision == TRACE_TOUCH_EXACT)
        fprintf(csv->out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64, pages.touched_bytes,
                pages.read_bytes, pages.written_bytes);
    else if (pages.precision)
        fprintf(csv->out, ",%" PRIu64 ",,", pages.touched_bytes);
    else
        fputs(",,,", csv->out);
}

/* `destroyed` is NULL for an object that is live or leaked. */
static void put_row(struct csv *csv, const struct trace_object *object,
                    const struct trace_place *destroyed)
{
    const struct trace_created *created = &object->as.created;
    const char *state = trace_object_leaked(object) ? "leaked" : "live";

    fprintf(csv->out, "%" PRIu64 ",%s", object->id, trace_kind_name(created->kind));
    put_text_cell(csv, object->name);
    fprintf(csv->out, ",%" PRIu64 ",%s", created->size, destroyed ? "destroyed" : state);
    put_memory(csv, object);
    put_shape(csv, object);
    fprintf(csv->out, ",%" PRIu64 ",%" PRIu64, object->time, object->frame);
    if (destroyed)
        fprintf(csv->out, ",%" PRIu64 ",%" PRIu64, destroyed->time, destroyed->frame);
    else
        fputs(",,", csv->out);
    fprintf(csv->out, ",%u,%u,0x%" PRIx64, object->thread, object->device, created->handle);
    put_site(csv, object);
    fprintf(csv->out, ",%" PRIu64, trace_object_count(object));
    put_use(csv, object);
    put_touch(csv, object);
    putc_unlocked('\n', csv->out);
}

static void put_remaining(void *csv, const struct trace_object *object)
{
    put_row(csv, object, NULL);
}

static void change(void *self, enum trace_change what, const struct trace_object *object)
{
    struct csv *csv = self;

    if (what == TRACE_CHANGE_UNBOUND) {
        struct last_memory *memory = trace_consumer_state(self, trace_tenant_resource(object));
        *memory = memory_of(csv, object);
    } else if (what == TRACE_CHANGE_DESTROYED && !trace_object_leaked(object)) {
        csv->ledger = csv->consumer.ledger;
        put_row(csv, object, &csv->consumer.ledger->totals.now);
    }
}

static void put_all(void *self, const struct trace_ledger *ledger)
{
    struct csv *csv = self;
    csv->ledger = ledger;
    export_each(ledger, put_remaining, csv);
}

static void finish(void *self)
{
    put_all(self, ((struct csv *)self)->consumer.ledger);
}

int export_csv(struct export_job *job)
{
    struct csv csv = {{change, .finish = finish, .state_size = sizeof(struct last_memory),
                       .wants_young_sets = true},
                      job,
                      job->stream,
                      isatty(fileno(job->stream))};

    fputs(COLUMNS "\n", csv.out);
    if (!job->moment)
        return export_replay(job, &csv.consumer);
    analysis_visit(job->analysis, *job->moment, put_all, &csv);
    return analysis_replay(job->analysis, "exporting");
}
