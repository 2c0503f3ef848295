#include "trace/journal/format.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <string.h>

#include "base/containers/hash.h"
#include "trace/journal/queue.h"

/* Checks a structure from `from` bytes into it. */
static uint64_t checksum(uint64_t seed, const void *structure, size_t from, size_t size)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    return 0; /* A fuzzer cannot forge checksums, but damage or a person can get past them. */
#else
    return hash_bytes(seed, (const char *)structure + from, size - from);
#endif
}

static bool differs(uint64_t stored, uint64_t computed)
{
    return computed && stored != computed;
}

uint64_t journal_preamble_checksum(const struct journal_preamble *preamble)
{
    const struct trace_identity *identity = &preamble->info.identity;
    const bool has_identity = *identity->label || identity->command_size;
    return checksum(preamble->queue_size, preamble, offsetof(struct journal_preamble, queue_inside),
                    sizeof *preamble - (has_identity ? 0 : sizeof *identity));
}

uint64_t journal_root_checksum(const struct journal_root *root, uint64_t id)
{
    return checksum(id, root, sizeof root->checksum,
                    sizeof *root - (root->plain_events ? 0 : sizeof root->plain_events));
}

uint64_t journal_record_checksum(const struct journal_record_buffer *buffer, size_t batch_size,
                                 uint64_t id)
{
    return checksum(id, buffer, sizeof buffer->record.checksum, sizeof buffer->record + batch_size);
}

static int read_part(struct file *file, void *data, size_t size, uint64_t offset,
                     struct error *error)
{
    const int result = file_read(file, data, size, offset);
    if (result == -ENODATA)
        return error_set_damage(error, offset, "the journal is cut short");
    return result ? error_set_errno(error, -result, "cannot read at offset %" PRIu64, offset) : 0;
}

int journal_read_preamble(struct file *file, struct journal_preamble *preamble, struct error *error)
{
    if (read_part(file, preamble, sizeof *preamble, 0, error))
        return -1;
    if (memcmp(preamble->magic, TRACE_JOURNAL_MAGIC, sizeof preamble->magic) != 0)
        return error_set_damage(error, 0, "not a journal");
    if (!preamble->version || preamble->version > JOURNAL_VERSION)
        return error_set(error, ENOTSUP,
                         "the journal has format version %u (at offset 8), and this vkrmv reads "
                         "up to %u",
                         preamble->version, JOURNAL_VERSION);

    const uint32_t size = preamble->queue_size;
    const char *name = preamble->output_name;
    if (differs(preamble->checksum, journal_preamble_checksum(preamble)))
        return error_set_damage(error, 0, "the header's checksum is wrong");
    if (size < TRACE_QUEUE_MIN || size > TRACE_QUEUE_MAX || size & (size - 1) || !*name ||
        !memchr(name, 0, sizeof preamble->output_name) || strchr(name, '/'))
        return error_set_damage(error, 0, "the header holds impossible values");
    trace_info_clean(&preamble->info);
    return 0;
}

int journal_read_root(struct file *file, uint64_t id, struct journal_root *root,
                      struct error *error)
{
    /* A read can overlap the process's write. */
    for (int attempt = 0; attempt < 20; attempt++, sched_yield()) {
        if (read_part(file, root, sizeof *root, JOURNAL_ROOT_OFFSET, error))
            return -1;
        if (!differs(root->checksum, journal_root_checksum(root, id)))
            return 0;
    }
    return error_set_damage(error, JOURNAL_ROOT_OFFSET, "the root's checksum is wrong");
}

int journal_read_record(struct file *file, uint64_t id, struct journal_chain *chain,
                        struct journal_record_buffer *buffer, struct trace_batch_view *batch,
                        struct error *error)
{
    struct trace_batch_header header;
    const size_t start = sizeof buffer->record + sizeof header;
    if (chain->sequence >= chain->end_sequence)
        return 0;
    if (read_part(file, buffer, start, chain->offset, error))
        return -1;
    memcpy(&header, buffer->batch, sizeof header);
    if (buffer->record.sequence != chain->sequence || header.size < sizeof header ||
        header.size > TRACE_BATCH_MAX)
        return error_set_damage(error, chain->offset, "a batch of events is missing");
    if (read_part(file, buffer->batch + sizeof header, header.size - sizeof header,
                  chain->offset + start, error))
        return -1;
    if (differs(buffer->record.checksum, journal_record_checksum(buffer, header.size, id)))
        return error_set_damage(error, chain->offset, "a batch's checksum is wrong");

    *batch = (struct trace_batch_view){buffer->batch, header.size, chain->offset};
    chain->offset = buffer->record.next_offset;
    chain->sequence++;
    return 1;
}

bool journal_is_live(struct file *file)
{
    return file_is_locked(file, JOURNAL_LOCK_LIVE) > 0;
}

struct phrase journal_queue_path(uint64_t id)
{
    return phrase(TRACE_QUEUE_PREFIX "%016" PRIx64 ".queue", id);
}
