#include "output/export/ctf/ctf.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/symbols/binary.h"
#include "base/program/maps.h"
#include "base/system/file.h"
#include "base/text/utf8.h"
#include "rmt/rmt.h"

struct ctf {
    struct trace_consumer consumer;
    struct export_job *job;
    struct ctf_streams streams;
    struct bytes payload;
    struct map sites; /* By the id of a stack, the struct bytes of CTF_SITE. */
    struct event_form {
        unsigned extras;
        const struct trace_field *handle, *kind, *stack;
    } forms[TRACE_EVENT_COUNT];
};

/* NULL if the event has no such field. */
static const struct trace_field *find_field(enum trace_event_type type, const char *name)
{
    const struct trace_field *field = trace_event_layouts[type].fields;

    while (field->name && strcmp(field->name, name) != 0)
        field++;
    return field->name ? field : NULL;
}

unsigned ctf_extras(enum trace_event_type type)
{
    unsigned extras = 0;

    if (find_field(type, "stack"))
        extras |= CTF_SITE;
    else if (find_field(type, "handle"))
        extras |= CTF_TARGET;
    if (type == TRACE_EVENT_CREATE_MEMORY || type == TRACE_EVENT_DESTROY ||
        type == TRACE_EVENT_DESTROY_DEVICE)
        extras |= CTF_ALLOCATED;
    return extras;
}

static void put_fields(struct bytes *out, const struct trace_event *event)
{
    for (const struct trace_field *field = trace_event_layouts[event->type].fields; field->name;
         field++) {
        uint64_t value = trace_field_value(event, field);
        bool is_enumeration = field->shown == TRACE_SHOWN_KIND ||
                              field->shown == TRACE_SHOWN_HEAP ||
                              field->shown == TRACE_SHOWN_TRIGGER;

        if (field->shown == TRACE_SHOWN_FORMAT)
            put_text(out, rmt_vulkan_format_name(value));
        else
            put_number(out, value, is_enumeration ? 4 : field->size);
    }
}

static void put_site(struct ctf *ctf, uint32_t id)
{
    struct bytes *site = map_entry(&ctf->sites, id, sizeof *site);
    if (!site->size) {
        const struct trace_call_stack *raw = trace_ledger_stack(ctf->job->end, id);

        put_text(site, symbols_site(ctf->job->analysis->symbols, raw));
        put_number(site, raw ? raw->depth : 0, 2);
        for (uint32_t i = 0; raw && i < raw->depth; i++)
            put_word(site, raw->frames[i].address);
    }
    put_bytes(&ctf->payload, site->at, site->size);
}

static void free_site(void *site)
{
    free(((struct bytes *)site)->at);
    free(site);
}

static void put_frames(struct ctf *ctf, uint32_t id)
{
    const struct symbol_stack *stack = export_stack(ctf->job, id);

    put_number(&ctf->payload, stack->count, 2);
    for (size_t i = 0; i < stack->count; i++) {
        const struct symbol_frame *at = &stack->frames[i];
        char *text = at->file ? new_text("%s (%s:%u)", at->label, at->file, at->line) : NULL;

        put_text(&ctf->payload, text ? text : at->label);
        free(text);
    }
}

/* All that is known before the event is applied. `target` may be NULL. */
static void begin_event(struct ctf *ctf, const struct trace_event *event,
                        const struct trace_object *target)
{
    const struct event_form *form = &ctf->forms[event->type];

    if (event->type == TRACE_EVENT_STACK)
        put_word(&ctf->payload, event->as.stack.id);
    else
        put_fields(&ctf->payload, event);
    if (form->extras & CTF_SITE)
        put_site(ctf, trace_field_value(event, form->stack));
    if (form->extras & CTF_TARGET) {
        put_text(&ctf->payload, target ? target->name : NULL);
        put_word(&ctf->payload, target ? target->as.created.size : 0);
    }
}

/* `module` is that of a module event. */
static void end_event(struct ctf *ctf, const struct trace_event *event,
                      const struct trace_code_module *module)
{
    char text[3 * TRACE_MAX_TAIL + 1];

    if (ctf->forms[event->type].extras & CTF_ALLOCATED)
        put_word(&ctf->payload, ctf->consumer.ledger->totals.live[TRACE_KIND_ALLOCATION].bytes);
    if (trace_event_layouts[event->type].tail == TRACE_TAIL_TEXT) {
        text_clean(text, sizeof text, event->tail_size ? event->tail : "", event->tail_size);
        put_text(&ctf->payload, text);
    } else if (module) {
        put_text(&ctf->payload, build_id_text(module).text);
        put_text(&ctf->payload, module->path);
    } else if (event->type == TRACE_EVENT_STACK) {
        put_frames(ctf, event->as.stack.id);
    }
    ctf_streams_add(&ctf->streams, event, &ctf->payload);
}

static void write_folded_creation(void *data, const struct trace_object *object)
{
    struct ctf *ctf = data;
    struct trace_event event = {trace_kind_create_event(object->as.created.kind), object->thread,
                                object->device, .time = object->time};

    if (trace_object_leaked(object))
        return;
    memcpy(&event.as, &object->as, trace_event_layouts[event.type].size);
    begin_event(ctf, &event, NULL);
    end_event(ctf, &event, NULL);
}

static void write_folded_state(void *data, const struct trace_object *object)
{
    const struct trace_created *created = &object->as.created;
    struct ctf *ctf = data;
    struct trace_event event = {.device = object->device,
                                .time = ctf->consumer.ledger->totals.now.time};

    if (trace_object_leaked(object))
        return;
    if (object->host) {
        event.type = TRACE_EVENT_BIND;
        event.as.bind = (struct trace_bind){.handle = created->handle,
                                            .kind = created->kind,
                                            .host = object->host->as.created.handle,
                                            .host_kind = object->host->as.created.kind,
                                            .offset = object->offset};
        begin_event(ctf, &event, object);
        end_event(ctf, &event, NULL);
    }
    if (object->name) {
        event.type = TRACE_EVENT_NAME;
        event.as.name = (struct trace_name){created->handle, created->kind};
        event.tail = object->name;
        event.tail_size = strlen(object->name);
        begin_event(ctf, &event, object);
        end_event(ctf, &event, NULL);
    }
}

/* Writes events for what was live at the fold. All but creations are dated at the fold. */
static void start(void *data)
{
    struct ctf *ctf = data;
    const struct trace_ledger *ledger = ctf->consumer.ledger;

    for (size_t i = 0; i < ledger->module_count; i++) {
        struct trace_event event = {TRACE_EVENT_MODULE, .as.module = ledger->modules[i]->segment};

        begin_event(ctf, &event, NULL);
        end_event(ctf, &event, ledger->modules[i]);
    }
    for (size_t i = 0; i < ledger->stack_count; i++) {
        struct trace_event event = {TRACE_EVENT_STACK, .as.stack.id = ledger->stacks[i]->id};

        begin_event(ctf, &event, NULL);
        end_event(ctf, &event, NULL);
    }
    export_each(ledger, write_folded_creation, ctf);
    export_each(ledger, write_folded_state, ctf);
}

static void before(void *data, const struct trace_event *event)
{
    struct ctf *ctf = data;
    const struct event_form *form = &ctf->forms[event->type];
    const struct trace_object *target = NULL;

    if (form->extras & CTF_TARGET) {
        uint32_t implied =
            event->type == TRACE_EVENT_BIND_TILES ? TRACE_KIND_IMAGE : TRACE_KIND_ALLOCATION;

        target = trace_ledger_find(ctf->consumer.ledger, event->device,
                                   form->kind ? trace_field_value(event, form->kind) : implied,
                                   trace_field_value(event, form->handle));
    }
    begin_event(ctf, event, target);
}

static void after(void *data, const struct trace_event *event)
{
    struct ctf *ctf = data;
    const struct trace_ledger *ledger = ctf->consumer.ledger;

    end_event(ctf, event,
              event->type == TRACE_EVENT_MODULE ? ledger->modules[ledger->module_count - 1] : NULL);
}

/* Returns 0 or an errno value. */
static int write_metadata_file(const struct export_job *job, const char *path)
{
    char *text;
    size_t size;
    FILE *stream = must(open_memstream(&text, &size));
    ctf_write_metadata(job, stream);
    must(fclose(stream) ? NULL : text);

    struct file *file = NULL;
    int result = file_create_temporary(&file, path, 0);
    result = result ? result : file_write(file, text, size, 0);
    result = result ? result : file_publish(file, path);
    file_close(&file);
    free(text);
    return -result;
}

/* The metadata comes last, since it is what makes the folder a trace. */
static int write_trace(struct export_job *job, const char *metadata_path)
{
    struct ctf ctf = {{.start = start, .before = before, .after = after}, job, {job}};

    for (int type = 0; type < TRACE_EVENT_COUNT; type++)
        ctf.forms[type] = (struct event_form){ctf_extras(type), find_field(type, "handle"),
                                              find_field(type, "kind"), find_field(type, "stack")};
    int status = export_replay(job, &ctf.consumer);
    if (status == 0) {
        ctf_streams_flush(&ctf.streams);
        int error = ctf.streams.error ? ctf.streams.error : write_metadata_file(job, metadata_path);
        if (error)
            status =
                error_set_errno(&job->analysis->error, error, "cannot write into %s", job->path);
    }
    ctf_streams_close(&ctf.streams, status < 0);
    free(ctf.payload.at);
    map_clear(&ctf.sites, free_site);
    return status;
}

static bool is_empty(DIR *folder)
{
    for (const struct dirent *entry; (entry = readdir(folder));) {
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            return false;
    }
    return true;
}

int export_ctf(struct export_job *job)
{
    struct error *error = &job->analysis->error;
    DIR *folder = opendir(job->path);
    if (!folder && errno != ENOENT)
        return error_set_errno(error, errno, "cannot write a CTF folder at %s", job->path);

    const bool existed = folder, occupied = folder && !is_empty(folder);
    if (folder)
        closedir(folder);
    if (occupied)
        return error_set(error, ENOTEMPTY, "%s is not empty; a CTF trace needs a folder to itself",
                         job->path);

    char *metadata_path = new_text("%s/metadata", job->path);
    int code = file_make_folders(metadata_path);
    int status = code ? error_set_errno(error, -code, "cannot create %s", job->path)
                      : write_trace(job, metadata_path);
    if (status < 0 && !existed)
        rmdir(job->path);
    free(metadata_path);
    return status;
}
