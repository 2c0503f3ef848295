/* Opens a journal as a capture, whether its process is alive or not. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/journal/packing.h"
#include "trace/journal/view.h"

#define COPY_ATTEMPTS 10

#define HEADER_POLL_MS 5
#define HEADER_WAIT_MS 10000
#define UNLOCKED_START_MS 2000 /* For a process to lock the journal that it has created. */

static int copy_section(struct journal_view *view, enum trace_section section,
                        struct journal_record_buffer *buffer, struct error *error)
{
    struct trace_batch_view batch;
    int result;
    while ((result = journal_read_record(view->file, view->preamble.info.id,
                                         &view->root.chains[section], buffer, &batch, error)) > 0) {
        if (!journal_view_hold(view, section, &batch))
            return error_set_memory(error);
    }
    return result;
}

/* Folding reuses the oldest segments, so a copy that it overtakes starts again. */
static int copy_live(struct journal_view *view, struct journal_record_buffer *buffer,
                     struct error *error)
{
    for (int attempt = 1;; attempt++) {
        int result = 0;
        for (int section = 0; section < TRACE_SECTION_COUNT && !result; section++)
            result = copy_section(view, section, buffer, error);
        if (!result || error->code != EBADMSG || attempt == COPY_ATTEMPTS)
            return result;
        journal_view_drop_held(view);
        if (journal_view_refresh(view, error))
            return -1;
    }
}

/* The time of the last event in a stored batch, which is left in *time if there is none. */
static void last_time(struct trace_batch_view batch, uint64_t *time)
{
    struct batch_unpacker unpacker = {0};
    struct trace_decoder decoder;
    struct trace_event event;
    struct error error;
    if (!batch_unpack(&unpacker, &batch, &error) &&
        trace_decoder_start(&decoder, batch.data, batch.size)) {
        while (trace_decoder_next(&decoder, &event) > 0)
            *time = event.time;
    }
    batch_unpacker_clear(&unpacker);
}

/* Ends the history before the first damaged batch, if there is one. */
static int cut_history_at_damage(struct journal_view *view, struct journal_record_buffer *buffer,
                                 struct error *error)
{
    const uint64_t id = view->preamble.info.id;
    struct trace_extent *extent = &view->capture.extent;
    struct journal_chain chain = view->root.chains[TRACE_SECTION_HISTORY], last = {0};
    uint64_t position = extent->first_position;
    struct trace_batch_view batch;
    int result;
    for (struct journal_chain at = chain;
         (result = journal_read_record(view->file, id, &chain, buffer, &batch, error)) > 0;
         at = chain) {
        struct trace_batch_header header;
        memcpy(&header, batch.data, sizeof header);
        position += header.events;
        last = at;
    }
    if (!result || error->code != EBADMSG)
        return result;

    view->capture.damage = *error;
    view->root.chains[TRACE_SECTION_HISTORY].end_sequence = chain.sequence;
    extent->loss = TRACE_LOSS_DAMAGE;
    extent->end_position = position;
    if (journal_read_record(view->file, id, &last, buffer, &batch, error) > 0)
        last_time(batch, &extent->end_time);
    return 0;
}

int trace_journal_open(struct trace_capture **out, struct file *file, struct error *error)
{
    struct journal_view *view;
    *out = NULL;
    if (journal_view_load(&view, file, error))
        return -1;
    *out = &view->capture;

    struct journal_record_buffer *buffer = malloc(sizeof *buffer);
    int result = !buffer      ? error_set_memory(error)
                 : view->live ? copy_live(view, buffer, error)
                              : cut_history_at_damage(view, buffer, error);
    free(buffer);
    if (!result && !view->live && !view->capture.damage.code)
        result = journal_view_recover(view, error);
    if (result)
        trace_capture_close(out);
    return result;
}

bool trace_journal_is_live(const struct trace_capture *capture)
{
    return ((const struct journal_view *)capture)->live;
}

const char *trace_journal_output_name(const struct trace_capture *capture)
{
    return ((const struct journal_view *)capture)->preamble.output_name;
}

void trace_journal_remove(struct trace_capture *capture)
{
    struct journal_view *view = (struct journal_view *)capture;
    if (view->live)
        return;
    file_remove_temporaries(file_path(view->file), capture->info.id);
    /* The queue first: were we to die in between, nothing else would lead to it. */
    if (!view->preamble.queue_inside)
        unlink(journal_queue_path(capture->info.id).text);
    file_unlink(view->file);
}

int trace_journal_peek(struct trace_journal_header *header, const char *path, struct error *error)
{
    struct file *file;
    struct journal_preamble preamble;
    int result = file_open(&file, path, O_RDONLY);
    if (result)
        return error_set_errno(error, -result, "cannot open");
    if (!(result = journal_read_preamble(file, &preamble, error))) {
        header->info = preamble.info;
        memcpy(header->output_name, preamble.output_name, sizeof header->output_name);
        header->ended = file_is_locked(file, JOURNAL_LOCK_LIVE) == 0;
    }
    file_close(&file);
    return result;
}

/* The header is written in one call, but a reader can see its first page without the second. */
static bool lacks_header(struct file *file)
{
    struct journal_preamble preamble;
    struct journal_root root;
    struct error error;
    return (journal_read_preamble(file, &preamble, &error) ||
            journal_read_root(file, preamble.info.id, &root, &error)) &&
           error.code == EBADMSG;
}

static bool is_being_created(const char *path)
{
    struct file *file;
    struct stat status;
    if (stat(path, &status) || file_open(&file, path, O_RDONLY))
        return false;
    const uint64_t changed = status.st_mtim.tv_sec * NS_PER_SECOND + status.st_mtim.tv_nsec;
    const bool is_new =
        !status.st_size && clock_ns(CLOCK_REALTIME) - changed < UNLOCKED_START_MS * NS_PER_MS;
    const bool result =
        (is_new || file_is_locked(file, JOURNAL_LOCK_LIVE) > 0) && lacks_header(file);
    file_close(&file);
    return result;
}

void trace_journal_await_header(const char *path)
{
    for (int waited = 0; waited < HEADER_WAIT_MS && is_being_created(path);
         waited += HEADER_POLL_MS)
        nanosleep(&(struct timespec){.tv_nsec = HEADER_POLL_MS * NS_PER_MS}, NULL);
}
