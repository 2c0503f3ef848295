#include "trace/journal/store.h"

#include <errno.h>

#include "base/containers/array.h"

/* Chains number their records from far apart, so a stale record never passes for another's. */
#define SEQUENCE_BITS 40

int journal_write_root_locked(struct trace_journal *journal, const struct journal_root *root)
{
    struct journal_root sealed = *root;
    sealed.checksum = journal_root_checksum(&sealed, journal->preamble.info.id);
    const int result = file_write(journal->file, &sealed, sizeof sealed, JOURNAL_ROOT_OFFSET);
    if (!result)
        journal->root = sealed;
    return result;
}

void journal_free_segments_locked(struct trace_journal *journal, uint64_t chain, uint64_t ordinal)
{
    for (size_t i = 0; chain && i < journal->segment_count; i++) {
        struct segment *segment = &journal->segments[i];
        if (segment->chain == chain && segment->ordinal < ordinal) {
            segment->chain = 0;
            journal->free_segments++;
            journal->history_segments -= chain == journal->history.id;
        }
    }
}

static struct segment *find_segment_locked(struct trace_journal *journal)
{
    for (size_t i = 0; journal->free_segments && i < journal->segment_count; i++) {
        if (!journal->segments[i].chain) {
            journal->free_segments--;
            return &journal->segments[i];
        }
    }
    struct segment *segments =
        array_try_grow(journal->segments, journal->segment_count, sizeof *segments);
    if (!segments)
        return NULL;
    journal->segments = segments;
    return &segments[journal->segment_count++];
}

/* Moves the appender to a new segment, whose first record will be `sequence`. */
static int take_segment(struct trace_journal *journal, struct appender *appender, uint64_t sequence)
{
    pthread_mutex_lock(&journal->lock);
    struct segment *segment = find_segment_locked(journal);
    if (segment) {
        *segment = (struct segment){appender->id, appender->segments++, sequence, appender->events};
        journal->history_segments += appender->id == journal->history.id;
        appender->offset = journal->first_segment_offset +
                           (uint64_t)(segment - journal->segments) * JOURNAL_SEGMENT_SIZE;
        appender->room = sizeof appender->buffer;
    }
    pthread_mutex_unlock(&journal->lock);
    return segment ? 0 : -ENOMEM;
}

static void start_batch(struct appender *appender)
{
    trace_encoder_start(&appender->encoder, appender->room - sizeof(struct journal_record));
    appender->sets = 0;
}

/* Games allocate much the same sets in every frame, so a batch of those shrinks about tenfold.
 * Others gain too little to be worth the time. Returns the stored size. */
static size_t store_batch(struct appender *appender)
{
    struct trace_encoder *encoder = &appender->encoder;
    const size_t size = trace_encoder_finish(encoder);
    if (appender->sets > encoder->events / 2)
        return batch_pack(appender->buffer.batch, encoder->batch, size, &appender->compressor);
    memcpy(appender->buffer.batch, encoder->batch, size);
    return size;
}

int appender_start(struct trace_journal *journal, struct appender *appender)
{
    appender->id = ++journal->last_chain_id;
    appender->segments = appender->events = 0;
    const uint64_t sequence = appender->id << SEQUENCE_BITS;
    if (take_segment(journal, appender, sequence))
        return -ENOMEM;
    appender->chain = (struct journal_chain){appender->offset, sequence, sequence};
    start_batch(appender);
    return 0;
}

int appender_flush(struct trace_journal *journal, struct appender *appender)
{
    if (!appender->encoder.events)
        return 0;
    struct journal_record_buffer *buffer = &appender->buffer;
    const uint64_t offset = appender->offset, sequence = appender->chain.end_sequence;
    const size_t batch_size = store_batch(appender);
    const size_t size = sizeof buffer->record + batch_size;

    appender->events += appender->encoder.events;
    appender->offset += size;
    appender->room -= size;
    if (appender->room < sizeof buffer->record + TRACE_BATCH_MIN &&
        take_segment(journal, appender, sequence + 1))
        return -ENOMEM;

    buffer->record = (struct journal_record){.sequence = sequence, .next_offset = appender->offset};
    buffer->record.checksum =
        journal_record_checksum(buffer, batch_size, journal->preamble.info.id);
    appender->chain.end_sequence++;
    start_batch(appender);
    return file_write(journal->file, buffer, size, offset);
}
