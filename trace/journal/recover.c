/* Rescues the events that were still in the queue. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "trace/journal/view.h"

static uint64_t offset_of(const struct journal_view *view, uint64_t position)
{
    return JOURNAL_QUEUE_OFFSET + TRACE_QUEUE_HEADER + position % view->preamble.queue_size;
}

static void note_damage(struct journal_view *view, uint64_t offset, const char *what)
{
    view->capture.extent.loss = TRACE_LOSS_DAMAGE;
    error_set_damage(&view->capture.damage, offset, what);
}

static bool hold_batch(struct journal_view *view, struct trace_encoder *encoder, uint64_t position)
{
    const struct trace_batch_view batch = {encoder->batch, trace_encoder_finish(encoder),
                                           offset_of(view, position)};
    const bool held = !encoder->events || journal_view_hold(view, TRACE_SECTION_HISTORY, &batch);
    trace_encoder_start(encoder, TRACE_BATCH_MAX);
    return held;
}

int journal_view_add_queue(struct journal_view *view, const struct trace_queue *queue,
                           struct error *error)
{
    struct trace_extent *extent = &view->capture.extent;
    struct trace_encoder *encoder = malloc(sizeof *encoder);
    if (!encoder)
        return error_set_memory(error);
    trace_encoder_start(encoder, TRACE_BATCH_MAX);
    if (!extent->loss)
        extent->loss = atomic_load(&queue->header->loss);

    bool held = true;
    const uint64_t end = trace_queue_end(queue);
    uint64_t position = view->root.queue_position;
    for (struct trace_event event; held && position < end;) {
        const enum trace_queue_found found = trace_queue_read(queue, &position, &event);
        if (found == TRACE_QUEUE_UNFINISHED) {
            position = trace_queue_skip(queue, position, end);
            continue;
        }
        if (found == TRACE_QUEUE_MALFORMED) {
            note_damage(view, offset_of(view, position), "a queued event cannot be decoded");
            break;
        }
        event.time = tick_clock_time(&view->root.clock, event.time, extent->end_time, INT64_MAX);
        while (held && !trace_encoder_add(encoder, &event))
            held = hold_batch(view, encoder, position);
        extent->end_time = event.time;
        extent->end_position++;
        view->capture.plain_hint += trace_event_is_plain(&event);
    }
    held = held && hold_batch(view, encoder, position);
    free(encoder);
    return held ? 0 : error_set_memory(error);
}

/* Reads the first `wanted` bytes of the queue's mapping, or as many as its file has. Returns 0,
 * -ENODATA if that is fewer than `size`, or another -errno. */
static int read_mapping(const struct journal_view *view, void *mapping, size_t wanted, size_t size)
{
    struct file *file = view->file, *outside = NULL;
    uint64_t offset = JOURNAL_QUEUE_OFFSET, length = 0;
    int result = 0;
    if (!view->preamble.queue_inside) {
        const struct phrase path = journal_queue_path(view->preamble.info.id);
        result = file_open(&outside, path.text, O_RDONLY | O_NOFOLLOW);
        file = outside;
        offset = 0;
    }
    if (!result)
        result = file_size(file, &length);
    if (!result && length > offset)
        result =
            file_read(file, mapping, length - offset < wanted ? length - offset : wanted, offset);
    file_close(&outside);
    return result ? result : length < offset + size ? -ENODATA : 0;
}

bool trace_journal_reread_loss(struct trace_capture *capture)
{
    struct trace_queue_header header = {0};
    if (capture->extent.loss ||
        read_mapping((const struct journal_view *)capture, &header, sizeof header, sizeof header))
        return false;
    capture->extent.loss = header.loss;
    return capture->extent.loss != TRACE_LOSS_NONE;
}

static bool belongs(const struct journal_view *view, const struct trace_queue_header *header)
{
    const uint64_t tail = atomic_load(&header->tail), position = view->root.queue_position;
    return header->id == view->preamble.info.id && header->size == view->preamble.queue_size &&
           position % 8 == 0 && position < TRACE_QUEUE_CLOSED && tail <= position &&
           position <= (atomic_load(&header->head) & ~TRACE_QUEUE_CLOSED);
}

/* How much of the mapping has ever been written to. A short run leaves most of it untouched. */
static size_t used_size(const struct journal_view *view, size_t size)
{
    struct trace_queue_header header = {0};
    read_mapping(view, &header, sizeof header, sizeof header);
    const uint64_t head = atomic_load(&header.head) & ~TRACE_QUEUE_CLOSED;
    return head < view->preamble.queue_size ? trace_queue_mapping_size((uint32_t)head) : size;
}

int journal_view_recover(struct journal_view *view, struct error *error)
{
    const size_t size = trace_queue_mapping_size(view->preamble.queue_size);
    /* calloc() leaves untouched what a short file does not fill. */
    char *block = calloc(1, size + TRACE_QUEUE_HEADER);
    if (!block)
        return error_set_memory(error);
    void *mapping = block + (-(uintptr_t)block & (TRACE_QUEUE_HEADER - 1));

    const int read = read_mapping(view, mapping, used_size(view, size), size);
    int result = 0;
    if (belongs(view, mapping)) {
        struct trace_queue queue = {0};
        trace_queue_attach(&queue, mapping);
        result = journal_view_add_queue(view, &queue, error);
    } else if (!read) {
        note_damage(view, JOURNAL_QUEUE_OFFSET, "the queue's header is wrong");
    }

    uint64_t length = 0;
    if (read && !view->preamble.queue_inside) {
        /* A process that reached its exit with nothing lost had emptied its queue. */
        if (view->root.extent.ended != TRACE_ENDED_EXIT && !view->capture.extent.loss)
            view->capture.extent.loss = TRACE_LOSS_QUEUE_MISSING;
    } else if (read) {
        file_size(view->file, &length);
        note_damage(view, length, "the journal is cut short");
    }
    free(block);
    return result;
}
