/* The layout of a journal, for the files of this folder.
 *
 * It has the preamble, the root and the mailbox, at the offsets below. Then comes the queue, unless
 * that is in /dev/shm, and then segments. A section is a chain of records in the segments.
 *
 * The worker writes a batch, commits it by rewriting the root, and only then reuses the queue's
 * space or an old segment. So whenever the process dies, each event is either in a chain that the
 * root describes or still in the queue. Bytes that the root does not refer to mean nothing. */
#pragma once

#include "base/system/clock.h"
#include "base/text/phrase.h"
#include "trace/event/batch.h"
#include "trace/journal/journal.h"
#include "trace/replay/source.h"

#define JOURNAL_VERSION 2 /* Version 1 has no compressed batches. */

enum {
    JOURNAL_ROOT_OFFSET = 4096,
    JOURNAL_REQUEST_OFFSET = 5120,
    JOURNAL_REPLY_OFFSET = 6144,
    JOURNAL_QUEUE_OFFSET = 8192, /* Also the size of the header. */
    JOURNAL_SEGMENT_SIZE = 65536,
};

/* Bytes of the file that are locked to mean something. The kernel unlocks them on any death. */
enum journal_lock {
    JOURNAL_LOCK_LIVE,    /* The process is recording. */
    JOURNAL_LOCK_NAME,    /* A process will write the .rmv file this journal is named after. */
    JOURNAL_LOCK_REQUEST, /* A `vkrmv trigger` is under way. */
};

/* At offset 0, written once. */
struct journal_preamble {
    char magic[8];
    uint32_t version;
    uint32_t queue_size;
    uint64_t checksum;     /* Of what follows, without an empty identity. */
    uint64_t queue_inside; /* Else it is at journal_queue_path(). */
    char output_name[TRACE_REQUEST_NAME_SIZE];
    struct trace_info info;
};

/* A section: records that each say where the next one is. */
struct journal_chain {
    uint64_t offset, sequence; /* Of the first. */
    uint64_t end_sequence;
};

/* Says what the journal holds. Rewriting it, in one small write, commits a batch or a fold. */
struct journal_root {
    uint64_t checksum; /* Of what follows. */
    struct journal_chain chains[TRACE_SECTION_COUNT];
    struct trace_extent extent;
    uint64_t queue_position; /* Records from here on are only in the queue. */
    struct tick_clock clock;
    uint64_t plain_events; /* For trace_capture.plain_hint. The checksum leaves out a zero. */
};

/* A batch follows, as in packing.h. */
struct journal_record {
    uint64_t checksum; /* Of what follows, batch included. */
    uint64_t sequence;
    uint64_t next_offset;
};

struct journal_record_buffer {
    struct journal_record record;
    unsigned char batch[TRACE_BATCH_MAX];
};

/* The mailbox of `vkrmv trigger`. */
struct journal_request {
    uint32_t serial;
    char name[TRACE_REQUEST_NAME_SIZE];
    /* Equal to `serial` if no file is wanted. A flag would outlast its request, as an older command
     * writes only the fields above. */
    uint32_t mark_serial;
};

struct journal_reply {
    uint32_t taken, done; /* Serials. */
    int32_t error;
    char name[TRACE_REQUEST_NAME_SIZE];
};

_Static_assert(sizeof(struct journal_preamble) == JOURNAL_ROOT_OFFSET &&
                   sizeof(struct journal_root) == 152,
               "on-disk layout");
_Static_assert(sizeof(struct journal_record_buffer) <= JOURNAL_SEGMENT_SIZE, "a record fits");

uint64_t journal_preamble_checksum(const struct journal_preamble *preamble);
uint64_t journal_root_checksum(const struct journal_root *root, uint64_t id);
uint64_t journal_record_checksum(const struct journal_record_buffer *buffer, size_t batch_size,
                                 uint64_t id);

int journal_read_preamble(struct file *file, struct journal_preamble *preamble,
                          struct error *error);
int journal_read_root(struct file *file, uint64_t id, struct journal_root *root,
                      struct error *error);

/* Reads the first record of a chain and moves the chain past it. The batch is as it is stored.
 * Returns as a source's next_batch(). */
int journal_read_record(struct file *file, uint64_t id, struct journal_chain *chain,
                        struct journal_record_buffer *buffer, struct trace_batch_view *batch,
                        struct error *error);

bool journal_is_live(struct file *file);

/* A queue outside its journal. Its process holds JOURNAL_LOCK_LIVE on this file too, and the
 * journal's path follows the mapping. A file without that path may be in use without the lock. */
struct phrase journal_queue_path(uint64_t id);
