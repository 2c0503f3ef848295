/* A journal, as one root describes it, in the form of a capture. For the files of this folder. */
#pragma once

#include "trace/journal/format.h"
#include "trace/journal/queue.h"

struct held_batch {
    struct held_batch *next;
    uint64_t offset;
    size_t size;
    unsigned char data[];
};

struct journal_view {
    struct trace_capture capture;
    struct file *file;
    bool owns_file, live;
    struct journal_preamble preamble;
    struct journal_root root;
    /* Each section is its chain in the file, then these. */
    struct held_batch *held[TRACE_SECTION_COUNT], *last_held[TRACE_SECTION_COUNT];
};

/* Borrows the file. Returns NULL when out of memory. */
struct journal_view *journal_view_create(struct file *file, const struct journal_preamble *preamble,
                                         const struct journal_root *root);

/* Takes over the file, and reads the header. */
int journal_view_load(struct journal_view **out, struct file *file, struct error *error);

/* Reads the root again, and whether the process is alive. Open cursors see the longer history. */
int journal_view_refresh(struct journal_view *view, struct error *error);

/* Returns false when out of memory. */
bool journal_view_hold(struct journal_view *view, enum trace_section section,
                       const struct trace_batch_view *batch);

void journal_view_drop_held(struct journal_view *view);

/* Adds to the history what is committed in a queue that nobody drains any more. */
int journal_view_add_queue(struct journal_view *view, const struct trace_queue *queue,
                           struct error *error);

/* The same for the queue that a dead process left in, or beside, its journal. */
int journal_view_recover(struct journal_view *view, struct error *error);
