#include "trace/journal/view.h"

#include <stdlib.h>

#include "trace/journal/packing.h"

struct journal_cursor {
    struct journal_view *view;
    enum trace_section section;
    struct journal_chain chain;
    const struct held_batch *held; /* The last one given. */
    struct batch_unpacker unpacker;
    struct journal_record_buffer buffer;
};

static void *open_cursor(struct trace_capture *capture, enum trace_section section,
                         struct error *error)
{
    struct journal_cursor *cursor = malloc(sizeof *cursor);
    if (!cursor) {
        error_set_memory(error);
        return NULL;
    }
    cursor->view = (struct journal_view *)capture;
    cursor->section = section;
    cursor->chain = cursor->view->root.chains[section];
    cursor->held = NULL;
    cursor->unpacker = (struct batch_unpacker){0};
    return cursor;
}

static void close_cursor(void *data)
{
    struct journal_cursor *cursor = data;
    batch_unpacker_clear(&cursor->unpacker);
    free(cursor);
}

static int next_stored(struct journal_cursor *cursor, struct trace_batch_view *batch,
                       struct error *error)
{
    const struct journal_view *view = cursor->view;
    cursor->chain.end_sequence = view->root.chains[cursor->section].end_sequence;
    const int result = journal_read_record(view->file, view->preamble.info.id, &cursor->chain,
                                           &cursor->buffer, batch, error);
    if (result)
        return result;

    const struct held_batch *held = cursor->held ? cursor->held->next : view->held[cursor->section];
    if (!held)
        return 0;
    cursor->held = held;
    *batch = (struct trace_batch_view){held->data, held->size, held->offset};
    return 1;
}

static int next_batch(void *data, struct trace_batch_view *batch, struct error *error)
{
    struct journal_cursor *cursor = data;
    const int result = next_stored(cursor, batch, error);
    return result > 0 && batch_unpack(&cursor->unpacker, batch, error) ? -1 : result;
}

static void destroy(struct trace_capture *capture)
{
    struct journal_view *view = (struct journal_view *)capture;
    journal_view_drop_held(view);
    if (view->owns_file)
        file_close(&view->file);
    free(view);
}

static const struct trace_source source = {open_cursor, next_batch, close_cursor, destroy};

struct journal_view *journal_view_create(struct file *file, const struct journal_preamble *preamble,
                                         const struct journal_root *root)
{
    struct journal_view *view = calloc(1, sizeof *view);
    if (!view)
        return NULL;
    view->capture.source = &source;
    view->capture.origin = TRACE_FROM_JOURNAL;
    view->capture.info = preamble->info;
    view->capture.extent = root->extent;
    view->capture.plain_hint = root->plain_events;
    view->file = file;
    view->preamble = *preamble;
    view->root = *root;
    return view;
}

int journal_view_refresh(struct journal_view *view, struct error *error)
{
    /* In this order: the root of a process seen dead is final. */
    view->live = journal_is_live(view->file);
    if (journal_read_root(view->file, view->preamble.info.id, &view->root, error))
        return -1;
    view->capture.extent = view->root.extent;
    view->capture.plain_hint = view->root.plain_events;
    if (!view->live && view->root.extent.ended == TRACE_ENDED_RUNNING)
        view->capture.extent.ended = TRACE_ENDED_KILLED;
    return 0;
}

int journal_view_load(struct journal_view **out, struct file *file, struct error *error)
{
    struct journal_preamble preamble;
    struct journal_view *view = NULL;
    int result = journal_read_preamble(file, &preamble, error);
    if (!result && !(view = journal_view_create(file, &preamble, &(struct journal_root){0})))
        result = error_set_memory(error);
    if (view && (result = journal_view_refresh(view, error))) {
        free(view);
        view = NULL;
    }

    if (view)
        view->owns_file = true;
    else
        file_close(&file);
    *out = view;
    return result;
}

bool journal_view_hold(struct journal_view *view, enum trace_section section,
                       const struct trace_batch_view *batch)
{
    struct held_batch *held = malloc(sizeof *held + batch->size);
    if (!held)
        return false;
    *held = (struct held_batch){.offset = batch->offset, .size = batch->size};
    memcpy(held->data, batch->data, batch->size);
    if (view->held[section])
        view->last_held[section]->next = held;
    else
        view->held[section] = held;
    view->last_held[section] = held;
    return true;
}

void journal_view_drop_held(struct journal_view *view)
{
    for (int section = 0; section < TRACE_SECTION_COUNT; section++) {
        for (struct held_batch *held; (held = view->held[section]);) {
            view->held[section] = held->next;
            free(held);
        }
    }
}
