#include "trace/journal/queue_files.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>

#include "trace/journal/format.h"
#include "trace/journal/queue.h"

static enum trace_queue_state read_state(struct file *file, struct trace_queue_file *queue)
{
    struct trace_queue_header header;
    if (file_size(file, &queue->size) || file_read(file, &header, sizeof header, 0))
        return TRACE_QUEUE_FILE_UNKNOWN;
    const uint64_t offset = trace_queue_mapping_size(header.size), length = queue->size - offset;
    if (queue->size <= offset || length > sizeof queue->journal ||
        file_read(file, queue->journal, length, offset) || queue->journal[length - 1])
        return TRACE_QUEUE_FILE_UNKNOWN;

    struct trace_journal_header journal;
    struct error error;
    const bool gone = trace_journal_peek(&journal, queue->journal, &error)
                          ? error.code == ENOENT || error.code == ENOTDIR
                          : journal.info.id != header.id;
    return gone ? TRACE_QUEUE_FILE_ORPHAN : TRACE_QUEUE_FILE_WAITING;
}

void trace_queue_files_visit(void (*visit)(void *data, const struct trace_queue_file *queue),
                             void *data)
{
    glob_t found = {0};
    glob(TRACE_QUEUE_PREFIX "*.queue", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        struct trace_queue_file queue = {.path = found.gl_pathv[i]};
        struct file *file;
        if (file_open(&file, queue.path, O_RDONLY | O_NOFOLLOW))
            continue;
        /* In this order: a process takes the lock before it names its journal. */
        queue.state = read_state(file, &queue);
        if (file_is_locked(file, JOURNAL_LOCK_LIVE) == 0)
            visit(data, &queue);
        file_close(&file);
    }
    globfree(&found);
}
