/* The journal of a running process: its queue, the history drained from it, and the checkpoints
 * that old history folds into.
 *
 * One thread drains (drain, add, take_request, finish). One other may convert (view, fold, answer).
 * Functions that take `error` return 0, or -1 with it set. */
#pragma once

#include "trace/journal/journal.h"
#include "trace/journal/queue.h"

struct trace_journal;

/* Takes the right to write the .rmv file that a journal is named after, new or left by a crash,
 * until `file` is closed. Returns false if a living process has it. */
bool trace_journal_claim_name(struct file *file);

/* Lays out a journal in a new, empty file, which it takes over even on failure, and attaches
 * `queue` to it. Sets the start times in `info`. */
int trace_journal_create(struct trace_journal **out, struct file *file, struct trace_queue *queue,
                         struct trace_info *info, const char *output_name, uint64_t max_history,
                         struct error *error);

/* False if the queue had to go in the process's own memory, where a crash loses it. */
bool trace_journal_queue_survives(const struct trace_journal *journal);

const char *trace_journal_path(const struct trace_journal *journal);

/* A moment in the history. */
struct trace_journal_mark {
    uint64_t sequence, position, time, plain_events;
};

/* The end of what has been drained. Any thread may ask. */
struct trace_journal_mark trace_journal_end(struct trace_journal *journal);

struct trace_drain {
    /* Wait a moment for records that are being written, so as to miss no call that has returned. */
    bool thorough;
    /* Called for each snapshot that wants a file, when it is the last event of the history. */
    void (*trigger)(void *data, const struct trace_event *event);
    void *data;
};

/* Moves what is in the queue to the history. After a failure the queue is closed, what it holds
 * stays there, and every later call fails alike. */
int trace_journal_drain(struct trace_journal *journal, const struct trace_drain *drain,
                        struct error *error);

/* Puts an event of the draining thread's own at the end of the history. It gets the time of the
 * last drain. Times never go back, so a later one would delay the calls that are still queued. */
int trace_journal_add(struct trace_journal *journal, struct trace_event *event,
                      struct error *error);

/* Closes the queue, drains it for the last time and records that the process exited. */
int trace_journal_finish(struct trace_journal *journal, const struct trace_drain *drain,
                         struct error *error);

/* Whether an event makes a capture worth a file: an object, a failed call or a snapshot. */
bool trace_journal_is_content(const struct trace_event *event);

/* Whether any such event has been drained. Any thread may ask. */
bool trace_journal_has_content(const struct trace_journal *journal);

/* The run up to a mark that no fold has passed, as a capture; or without a mark, all of it after
 * trace_journal_finish(). Close it before the next fold. */
int trace_journal_view(struct trace_capture **out, struct trace_journal *journal,
                       const struct trace_journal_mark *until, enum trace_ending ended,
                       struct error *error);

enum trace_journal_fill {
    TRACE_JOURNAL_ROOMY,
    TRACE_JOURNAL_FULL,     /* Near max_history: time to fold. */
    TRACE_JOURNAL_OVERFULL, /* Draining should let folding catch up. */
};

/* Any thread may ask. */
enum trace_journal_fill trace_journal_fill(struct trace_journal *journal);

/* Folds the older half of the history, but nothing after `limit`. Gives up with ECANCELED once
 * `cancel` is true. A failure loses nothing. */
int trace_journal_fold(struct trace_journal *journal, const struct trace_journal_mark *limit,
                       const atomic_bool *cancel, struct error *error);

/* A request from trace_journal_trigger(), if there is a new one; and its answer: an errno value or
 * 0, and the name of the file or mark. */
bool trace_journal_take_request(struct trace_journal *journal, uint32_t *serial,
                                enum trace_request_kind *kind,
                                char name[static TRACE_REQUEST_NAME_SIZE]);
void trace_journal_answer(struct trace_journal *journal, uint32_t serial, int error,
                          const char *name);

/* Deletes the journal's files. The queue stays mapped, as other threads may still call. */
void trace_journal_unlink(struct trace_journal *journal);

/* In the child of a fork: lets go of the parent's journal, and leaves the queue closed. */
void trace_journal_disown(struct trace_journal *journal);

/* A mapping of the queue's header that children inherit, and that holds no lock on the journal. A
 * child can note a loss there whether its parent lives or not, and even after it has given up its
 * privileges. Returns NULL if the queue has no file, or no mapping can be made. */
struct trace_queue_header *trace_journal_share_header(struct trace_journal *journal);

/* For a child that has no use for it. Accepts NULL. */
void trace_journal_unshare_header(struct trace_queue_header **header);

/* Frees everything, unmaps the queue and leaves the files. Accepts NULL. */
void trace_journal_destroy(struct trace_journal **journal);
