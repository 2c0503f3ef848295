/* One row for each object, written when it is destroyed or else at the end. Quoted as RFC 4180. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/containers/array.h"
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
    struct bytes row;
    const struct trace_ledger *ledger; /* Of the objects that are being written. */
};

/* Each of these starts with the comma that ends the cell before. */

static void put_empty_cells(struct csv *csv, size_t count)
{
    while (count--)
        put_char(&csv->row, ',');
}

static void put_word_cell(struct csv *csv, const char *word)
{
    put_char(&csv->row, ',');
    put_chars(&csv->row, word);
}

static void put_number_cell(struct csv *csv, uint64_t number)
{
    put_char(&csv->row, ',');
    put_decimal(&csv->row, number, 1);
}

static void put_hex_cell(struct csv *csv, uint64_t number)
{
    put_char(&csv->row, ',');
    put_hex(&csv->row, number);
}

static void put_cell_if(struct csv *csv, bool is_known, uint64_t number)
{
    if (is_known)
        put_number_cell(csv, number);
    else
        put_empty_cells(csv, 1);
}

static void put_text_cell(struct csv *csv, const char *text)
{
    char printable[4 * TRACE_MAX_TAIL];

    put_char(&csv->row, ',');
    if (!text || !text[0])
        return;
    if (csv->terminal || (csv->out == stdout && log_command_is_in(text))) {
        text_printable(printable, sizeof printable, text, strlen(text));
        text = printable;
    }
    csv_put_text(&csv->row, text);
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

    put_word_cell(csv, memory.id ? trace_heap_name(memory.heap) : "");
    put_cell_if(csv, memory.id, memory.id);
    put_cell_if(csv, object->host && trace_kind_is_memory(object->host->as.created.kind),
                object->offset);
}

static void put_shape(struct csv *csv, const struct trace_object *object)
{
    enum trace_event_type type = trace_kind_create_event(object->as.created.kind);
    const struct trace_create_image *image = &object->as.image;
    const uint32_t shape[] = {image->width, image->height, image->depth,
                              image->mips,  image->layers, image->samples};
    const char *format = export_format_name(object);

    put_word_cell(csv, format ? format : "");
    for (size_t i = 0; i < LENGTH(shape); i++)
        put_cell_if(csv, type == TRACE_EVENT_CREATE_IMAGE, shape[i]);
    if (type == TRACE_EVENT_CREATE_IMAGE)
        put_hex_cell(csv, image->usage);
    else if (type == TRACE_EVENT_CREATE_BUFFER)
        put_hex_cell(csv, object->as.buffer.usage);
    else
        put_empty_cells(csv, 1);
}

static void put_site(struct csv *csv, const struct trace_object *object)
{
    const struct symbol_stack *stack = export_stack(csv->job, object->as.created.stack);
    const struct symbol_frame *frame = symbol_stack_site_frame(stack);
    const unsigned line = frame ? frame->line : 0;

    put_text_cell(csv, stack->site);
    put_text_cell(csv, frame ? frame->file : NULL);
    put_cell_if(csv, line, line);
}

/* The use, and then what was touched. */
static void put_use(struct csv *csv, const struct trace_object *object)
{
    static const char *const words[] = {"never", "read", "written", "read_written"};
    if (!csv->ledger->records_use || !trace_object_has_use(object)) {
        put_empty_cells(csv, 8);
        return;
    }

    const struct trace_object_use use = trace_object_use(csv->ledger, object);
    const bool has_dates = trace_use_is_submitted(&use) && !use.unknown;
    put_word_cell(csv,
                  use.unknown ? "unknown" : words[use.how & (TRACE_USE_READ | TRACE_USE_WRITTEN)]);
    put_cell_if(csv, has_dates, use.first.frame);
    put_cell_if(csv, has_dates, use.first_submit);
    put_cell_if(csv, has_dates, use.last.frame);
    put_cell_if(csv, has_dates, use.last_submit);

    const struct trace_touch *pages = &use.touch.pages;
    put_cell_if(csv, pages->precision, pages->touched_bytes);
    put_cell_if(csv, pages->precision == TRACE_TOUCH_EXACT, pages->read_bytes);
    put_cell_if(csv, pages->precision == TRACE_TOUCH_EXACT, pages->written_bytes);
}

/* `destroyed` is NULL for an object that is live or leaked. */
static void put_row(struct csv *csv, const struct trace_object *object,
                    const struct trace_place *destroyed)
{
    const struct trace_created *created = &object->as.created;
    const char *state = trace_object_leaked(object) ? "leaked" : "live";

    put_decimal(&csv->row, object->id, 1);
    put_word_cell(csv, trace_kind_name(created->kind));
    put_text_cell(csv, object->name);
    put_number_cell(csv, created->size);
    put_word_cell(csv, destroyed ? "destroyed" : state);
    put_memory(csv, object);
    put_shape(csv, object);
    put_number_cell(csv, object->time);
    put_number_cell(csv, object->frame);
    put_cell_if(csv, destroyed, destroyed ? destroyed->time : 0);
    put_cell_if(csv, destroyed, destroyed ? destroyed->frame : 0);
    put_number_cell(csv, object->thread);
    put_number_cell(csv, object->device);
    put_hex_cell(csv, created->handle);
    put_site(csv, object);
    put_number_cell(csv, trace_object_count(object));
    put_use(csv, object);
    put_char(&csv->row, '\n');
    bytes_drain(&csv->row, csv->out);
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
    if (job->moment)
        analysis_visit(job->analysis, *job->moment, put_all, &csv);
    const int status = job->moment ? analysis_replay(job->analysis, "exporting")
                                   : export_replay(job, &csv.consumer);
    free(csv.row.at);
    return status;
}
