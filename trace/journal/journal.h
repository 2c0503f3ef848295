/* A journal from the outside: reading, following, triggering and clearing away. The process that
 * records it uses writer.h. Unless they say otherwise, functions return 0, or -1 and an `error`. */
#pragma once

#include "base/system/file.h"
#include "trace/ledger/consumer.h"
#include "trace/replay/capture.h"

#define TRACE_JOURNAL_SUFFIX ".journal"
#define TRACE_JOURNAL_MAGIC "VKRMVJNL"
#define TRACE_QUEUE_PREFIX "/dev/shm/vkrmv-"
#define TRACE_REQUEST_NAME_SIZE 256

/* For trace_capture_open(). Takes over `file`, also on failure. If the process is gone, the events
 * still in its queue are included. A live journal is copied into memory, as it may be folded. */
int trace_journal_open(struct trace_capture **out, struct file *file, struct error *error);

/* Of a capture whose origin is a journal: whether its process was still recording when it was
 * opened, and the name, without a folder, of the .rmv file beside it that it was to become. */
bool trace_journal_is_live(const struct trace_capture *capture);
const char *trace_journal_output_name(const struct trace_capture *capture);

/* A forked child of a dead process can still note a loss in its queue. Returns whether one has done
 * so since the journal was opened, and then sets the capture's loss. */
bool trace_journal_reread_loss(struct trace_capture *capture);

/* Deletes a journal that is not live, its queue file and any file it was writing. */
void trace_journal_remove(struct trace_capture *capture);

struct trace_journal_header {
    struct trace_info info;
    char output_name[TRACE_REQUEST_NAME_SIZE];
    bool ended; /* Its process is known to be gone. */
};

/* Tells whose a journal is, without reading its events. */
int trace_journal_peek(struct trace_journal_header *header, const char *path, struct error *error);

/* A journal has its name a moment before it has a header. If that may be the state of this one,
 * waits until it has a header or is gone, for a few seconds at most. */
void trace_journal_await_header(const char *path);

enum trace_request_kind {
    TRACE_REQUEST_FILE, /* A snapshot, and a file of the capture so far. */
    TRACE_REQUEST_MARK, /* Only the snapshot. */
};

/* Sends a request to a live journal's process, and waits until it is done. `name` may be NULL. The
 * `answer` is the name, without a folder, of the file written beside the journal, or for a mark the
 * snapshot's name. Fails if the process ends, or has not taken up the request within
 * `timeout_ms`. */
int trace_journal_trigger(const char *path, enum trace_request_kind kind, const char *name,
                          unsigned timeout_ms, char answer[static TRACE_REQUEST_NAME_SIZE],
                          struct error *error);

/* Keeps a ledger up to date with a live journal, at no cost to its process. */
struct trace_follower {
    struct trace_info info;
    struct trace_extent extent;  /* `ended` is RUNNING until the process ends. */
    struct trace_ledger *ledger; /* Replaced by a new one if folding overtakes the follower. */

    /* Private. */
    struct journal_view *view;
    struct trace_replay *replay;
    struct trace_consumer *const *consumers;
    bool final; /* The process is gone, and the view has everything it left. */
};

/* `consumers` ends with NULL, or is NULL, and must outlive the follower. They start again with each
 * new ledger, and finish at each poll that leaves nothing waiting. */
int trace_follower_open(struct trace_follower **out, const char *path,
                        struct trace_consumer *const *consumers, struct error *error);

/* Applies what has been written since the last call, but at most about `max_events`. Returns 1 if
 * more is waiting, 0 if not, or -1. */
int trace_follower_poll(struct trace_follower *follower, uint64_t max_events, struct error *error);

/* Closes the journal, whose disk space is otherwise held even once it is deleted. The ledger stays
 * as it is, and there can be no more polls. */
void trace_follower_stop(struct trace_follower *follower);

void trace_follower_close(struct trace_follower **follower);
