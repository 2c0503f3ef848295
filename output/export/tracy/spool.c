#include "output/export/tracy/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/program/memory.h"

#define TAIL_SIZE (1 << 20)

static void check(struct spool *spool, ssize_t transferred, size_t size)
{
    if (transferred != (ssize_t)size && !spool->error)
        spool->error = transferred < 0 ? errno : ENOSPC;
}

static void open_file(struct spool *spool)
{
    const char *folder = getenv("TMPDIR");
    char *path = new_text("%s/vkrmv-XXXXXX", folder && folder[0] ? folder : "/tmp");

    spool->descriptor = mkostemp(path, O_CLOEXEC);
    if (spool->descriptor < 0)
        spool->error = errno;
    else
        unlink(path);
    free(path);
}

void spool_end_item(struct spool *spool)
{
    struct bytes *tail = &spool->tail;

    spool->items++;
    if (tail->size < TAIL_SIZE)
        return;
    if (spool->filed == 0)
        open_file(spool);
    check(spool, pwrite(spool->descriptor, tail->at, tail->size, spool->filed), tail->size);
    spool->filed += tail->size;
    tail->size = 0;
}

void spool_overwrite(struct spool *spool, const void *data, size_t size, uint64_t offset)
{
    if (offset >= spool->filed)
        memcpy(spool->tail.at + (offset - spool->filed), data, size);
    else
        check(spool, pwrite(spool->descriptor, data, size, offset), size);
}

int spool_drain(struct spool *spool, void (*consume)(void *data, const void *bytes, size_t size),
                void *data)
{
    unsigned char piece[1 << 16];

    for (uint64_t at = 0; at < spool->filed && !spool->error; at += sizeof piece) {
        size_t size = spool->filed - at < sizeof piece ? spool->filed - at : sizeof piece;

        check(spool, pread(spool->descriptor, piece, size, at), size);
        consume(data, piece, size);
    }
    consume(data, spool->tail.at, spool->tail.size);
    if (spool->filed && spool->descriptor >= 0)
        close(spool->descriptor);
    free(spool->tail.at);
    return spool->error;
}
