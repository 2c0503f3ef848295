#include "trace/journal/inherit.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "trace/journal/store.h"

static size_t offset_in_page(uintptr_t address)
{
    return address % (size_t)sysconf(_SC_PAGESIZE);
}

struct trace_queue_header *trace_journal_share_header(struct trace_journal *journal)
{
    struct trace_queue_header *header = journal->queue->header;
    if (!journal->queue_survives)
        return NULL;
    if (!journal->preamble.queue_inside) /* Its lock only keeps it from counting as an orphan. */
        return madvise(header, sizeof *header, MADV_DOFORK) ? NULL : header;

    /* Locks belong to one opening of a file, and last as long as any mapping made from it. */
    struct file *again;
    if (file_open(&again, trace_journal_path(journal), O_RDWR | O_NOFOLLOW))
        return NULL;
    const size_t offset = offset_in_page(JOURNAL_QUEUE_OFFSET);
    char *page = mmap(NULL, offset + sizeof *header, PROT_READ | PROT_WRITE, MAP_SHARED,
                      file_descriptor(again), (off_t)(JOURNAL_QUEUE_OFFSET - offset));
    file_close(&again);
    return page == MAP_FAILED ? NULL : (struct trace_queue_header *)(page + offset);
}

void trace_journal_unshare_header(struct trace_queue_header **header)
{
    if (*header)
        munmap((char *)*header - offset_in_page((uintptr_t)*header), sizeof **header);
    *header = NULL;
}
