/* Creating a journal and mapping its queue, what a forked child does with them, and removing
 * them. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "trace/journal/store.h"

/* About 150,000 events: several milliseconds of the fastest program, for the worker to wake in. */
#define PREFERRED_QUEUE_SIZE (UINT32_C(8) << 20)

/* A queue takes at most one part in so many of the room that is left. Beside the journal the rest
 * is for the history. In /dev/shm, of which a container has 64 MiB, it is for the program and for
 * the queues of its other processes. */
#define PARTS_OF_DISK 8
#define PARTS_OF_SHARED_MEMORY 128

bool trace_journal_claim_name(struct file *file)
{
    return file_lock(file, JOURNAL_LOCK_NAME) != -EAGAIN;
}

/* Whether a store to preallocated space can never need more, and so never raise SIGBUS. That rules
 * out copy-on-write and network file systems, and those that hide what lies beneath them. */
static bool overwrites_in_place(const struct statfs *disk)
{
    const uint32_t type = (uint32_t)disk->f_type;
    return type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == TMPFS_MAGIC;
}

static uint32_t choose_queue_size(const struct statfs *disk, unsigned parts, uint64_t max_history)
{
    const uint64_t free_bytes =
        disk->f_blocks ? (uint64_t)disk->f_bavail * disk->f_bsize : UINT64_MAX;
    const uint64_t file_limit = file_size_limit();
    uint32_t size = PREFERRED_QUEUE_SIZE;
    while (size > TRACE_QUEUE_MIN &&
           (size > max_history / 8 || size > free_bytes / parts || size > file_limit / 8))
        size /= 2;
    return size;
}

/* A forked child must not inherit a mapping: it would keep the parent's locks alive. */
static void *map(int descriptor, size_t size, int protection)
{
    const int flags = descriptor < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
    void *mapping = mmap(NULL, size, protection, flags, descriptor, 0);
    if (mapping == MAP_FAILED)
        return NULL;
    madvise(mapping, size, MADV_DONTFORK);
    return mapping;
}

static bool map_queue(struct trace_journal *journal, struct file *file, size_t offset,
                      uint32_t queue_size)
{
    const size_t size = offset + trace_queue_mapping_size(queue_size);
    const int descriptor = file ? file_descriptor(file) : -1;
    if (file && (descriptor < 0 || file_reserve(file, size)))
        return false;
    if (!(journal->mapping = map(descriptor, size, PROT_READ | PROT_WRITE)))
        return false;
    journal->mapping_size = size;
    journal->queue_survives = file != NULL;

    struct trace_queue_header *header = (void *)((char *)journal->mapping + offset);
    header->id = journal->preamble.info.id;
    header->size = journal->preamble.queue_size = queue_size;
    trace_queue_attach(journal->queue, header);
    return true;
}

static bool map_queue_outside(struct trace_journal *journal)
{
    const struct phrase path = journal_queue_path(journal->preamble.info.id);
    struct file *file;
    if (file_create(&file, path.text, 0600))
        return false;
    const bool locked = !file_lock(file, JOURNAL_LOCK_LIVE); /* The mapping keeps it. */
    struct statfs memory = {0};
    statfs(path.text, &memory);
    const bool mapped = map_queue(
        journal, file, 0, choose_queue_size(&memory, PARTS_OF_SHARED_MEMORY, journal->max_history));
    const char *owner = trace_journal_path(journal);
    if (!mapped)
        file_unlink(file);
    else if (locked)
        file_write(file, owner, strlen(owner) + 1, journal->mapping_size);
    file_close(&file);
    return mapped;
}

static int place_queue(struct trace_journal *journal)
{
    struct statfs disk = {0};
    const int descriptor = file_descriptor(journal->file);
    if (descriptor < 0)
        return descriptor;
    fstatfs(descriptor, &disk);
    const uint32_t size = choose_queue_size(&disk, PARTS_OF_DISK, journal->max_history);

    /* Keeps the locks if the program closes our descriptor, and shows the journal in
     * /proc/PID/maps. It is never touched. */
    journal->pin = map(descriptor, JOURNAL_QUEUE_OFFSET, PROT_NONE);

    journal->first_segment_offset = JOURNAL_QUEUE_OFFSET;
    if (overwrites_in_place(&disk) &&
        map_queue(journal, journal->file, JOURNAL_QUEUE_OFFSET, size)) {
        journal->preamble.queue_inside = true;
        journal->first_segment_offset = journal->mapping_size;
        return 0;
    }
    return map_queue_outside(journal) || map_queue(journal, NULL, 0, size) ? 0 : -ENOMEM;
}

static int write_header(struct trace_journal *journal)
{
    struct journal_preamble *preamble = &journal->preamble;
    memcpy(preamble->magic, TRACE_JOURNAL_MAGIC, sizeof preamble->magic);
    preamble->version = JOURNAL_VERSION;
    preamble->checksum = journal_preamble_checksum(preamble);

    /* The time that laying out has taken gives the cycle counter its first rate. */
    tick_clock_advance(&journal->clock, journal->queue->counter,
                       preamble->info.process.start_monotonic);
    journal->root.chains[TRACE_SECTION_HISTORY] = journal->history.chain;
    journal->root.extent.ended = TRACE_ENDED_RUNNING;
    journal->root.clock = journal->clock;
    journal->root.checksum = journal_root_checksum(&journal->root, preamble->info.id);

    /* In one write, so that a journal is whole from the moment it looks like one. */
    unsigned char *header = journal->history.buffer.batch;
    memcpy(header, preamble, sizeof *preamble);
    memcpy(header + JOURNAL_ROOT_OFFSET, &journal->root, sizeof journal->root);
    return file_write(journal->file, header, JOURNAL_QUEUE_OFFSET, 0);
}

int trace_journal_create(struct trace_journal **out, struct file *file, struct trace_queue *queue,
                         struct trace_info *info, const char *output_name, uint64_t max_history,
                         struct error *error)
{
    struct trace_journal *journal = *out = calloc(1, sizeof *journal);
    if (!journal) {
        file_unlink(file);
        file_close(&file);
        return error_set_memory(error);
    }
    pthread_mutex_init(&journal->lock, NULL);
    journal->file = file;
    journal->queue = queue;
    journal->max_history = max_history;
    queue->counter = tick_clock_has_counter();
    tick_clock_start(&info->process.start_monotonic, &info->process.start_realtime);
    tick_clock_advance(&journal->clock, queue->counter, info->process.start_monotonic);
    trace_info_clean(info);
    journal->preamble.info = *info;
    snprintf(journal->preamble.output_name, sizeof journal->preamble.output_name, "%s",
             output_name);

    file_lock(file, JOURNAL_LOCK_LIVE);
    int result = place_queue(journal);
    if (!result)
        result = appender_start(journal, &journal->history);
    if (!result)
        result = write_header(journal);
    if (!result)
        return 0;

    error_set_errno(error, -result, "cannot write %s", file_path(file));
    trace_journal_unlink(journal);
    trace_journal_destroy(out);
    return -1;
}

bool trace_journal_queue_survives(const struct trace_journal *journal)
{
    return journal->queue_survives;
}

const char *trace_journal_path(const struct trace_journal *journal)
{
    return file_path(journal->file);
}

void trace_journal_unlink(struct trace_journal *journal)
{
    /* The queue first: were the process to die in between, nothing else would lead to it. */
    if (journal->queue_survives && !journal->preamble.queue_inside)
        unlink(journal_queue_path(journal->preamble.info.id).text);
    file_unlink(journal->file);
}

void trace_journal_disown(struct trace_journal *journal)
{
    static struct trace_queue_header closed = {.head = TRACE_QUEUE_CLOSED};
    journal->queue->header = &closed;
    file_disown(journal->file);
}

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

void trace_journal_destroy(struct trace_journal **address)
{
    struct trace_journal *journal = *address;
    if (!journal)
        return;
    if (journal->mapping)
        munmap(journal->mapping, journal->mapping_size);
    if (journal->pin)
        munmap(journal->pin, JOURNAL_QUEUE_OFFSET);
    file_close(&journal->file);
    pthread_mutex_destroy(&journal->lock);
    ZSTD_freeCCtx(journal->history.compressor);
    free(journal->segments);
    free(journal);
    *address = NULL;
}
