#include "trace/replay/bookmark.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "trace/event/batch.h"
#include "trace/ledger/checkpoint.h"

struct marking {
    struct trace_bookmark *bookmark;
    struct trace_encoder encoder;
};

uint64_t trace_bookmark_cost(const struct trace_replay *replay)
{
    const struct trace_ledger *ledger = replay->ledger;
    return ledger->store.indexed + ledger->stack_count + ledger->failure_count;
}

static int keep_batch(struct marking *marking)
{
    struct trace_bookmark *bookmark = marking->bookmark;
    const size_t size = trace_encoder_finish(&marking->encoder);
    unsigned char *batches = realloc(bookmark->batches, bookmark->size + size);
    if (!batches)
        return -ENOMEM;
    memcpy(batches + bookmark->size, marking->encoder.batch, size);
    bookmark->batches = batches;
    bookmark->size += size;
    trace_encoder_start(&marking->encoder, TRACE_BATCH_MAX);
    return 0;
}

static int put_event(void *data, const struct trace_event *event)
{
    struct marking *marking = data;
    int result = 0;
    while (!result && !trace_encoder_add(&marking->encoder, event))
        result = keep_batch(marking);
    return result;
}

int trace_bookmark_make(struct trace_bookmark *bookmark, struct trace_replay *replay,
                        struct error *error)
{
    *bookmark = (struct trace_bookmark){replay->ledger->totals.now, replay->added, replay->deleted};
    if (trace_replay_settle(replay, error))
        return -1;
    struct marking *marking = malloc(sizeof *marking);
    if (!marking)
        return error_set_memory(error);
    marking->bookmark = bookmark;
    trace_encoder_start(&marking->encoder, TRACE_BATCH_MAX);
    const bool failed =
        trace_checkpoint_write(replay->ledger, put_event, marking) || keep_batch(marking);
    free(marking);
    return failed ? error_set_memory(error) : 0;
}

/* The batches are our own, so only memory can be lacking. */
static bool restore(struct trace_ledger *ledger, const struct trace_bookmark *bookmark)
{
    struct trace_batch_header header;
    struct trace_decoder decoder;
    struct trace_event event;
    for (size_t at = 0; at < bookmark->size; at += header.size) {
        memcpy(&header, bookmark->batches + at, sizeof header);
        trace_decoder_start(&decoder, bookmark->batches + at, header.size);
        while (trace_decoder_next(&decoder, &event) > 0) {
            if (trace_ledger_apply(ledger, &event))
                return false;
        }
    }
    return true;
}

int trace_bookmark_open(struct trace_replay **out, struct trace_capture *capture,
                        const struct trace_bookmark *bookmark, struct error *error)
{
    if (trace_replay_create(out, capture, TRACE_SECTION_HISTORY, error))
        return -1;
    struct trace_replay *replay = *out;
    replay->added = bookmark->added;
    replay->deleted = bookmark->deleted;
    trace_reader_skip(replay->reader, bookmark->place.position - capture->extent.first_position);
    trace_replay_read_ahead(replay, TRACE_LEAD_SHORT);
    if (restore(replay->ledger, bookmark))
        return 0;
    trace_replay_close(out);
    return error_set_memory(error);
}

void trace_bookmark_free(struct trace_bookmark *bookmark)
{
    free(bookmark->batches);
}
