#include "layer/touch/pages.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/containers/array.h"
#include "base/system/file.h"

/* From Linux 6.7's headers. */
#define USER_MODE_ONLY 1
#define FEATURE_PROTECT_SHARED (1 << 12)
#define FEATURE_PROTECT_ASYNC (1 << 15)

/* Of an entry of the page map. */
#define IS_PRESENT (UINT64_C(1) << 63)
#define IS_PROTECTED (UINT64_C(1) << 57)

/* The kernel resolves these faults by itself, so no thread has to listen. Registering also stops it
 * from mapping a page's neighbours along with it. */
static void open_faults(struct pages *pages)
{
    struct uffdio_api features = {UFFD_API, FEATURE_PROTECT_SHARED | FEATURE_PROTECT_ASYNC};
    struct stat status;
    const int fd = (int)syscall(SYS_userfaultfd, O_CLOEXEC | USER_MODE_ONLY);
    if (fd < 0)
        return;
    if (ioctl(fd, UFFDIO_API, &features) || fstat(fd, &status)) {
        close(fd);
        return;
    }
    pages->faults = fd;
    pages->faults_inode = status.st_ino;
}

bool pages_open(struct pages *pages)
{
    uint64_t entry;
    *pages = (struct pages){.size = (size_t)sysconf(_SC_PAGESIZE), .faults = -1};
    if (file_open(&pages->map, "/proc/self/pagemap", O_RDONLY))
        return false;

    /* This stack page is present. Some sandboxes say that none is. */
    const uint64_t index = (uintptr_t)&entry / pages->size;
    if (file_read(pages->map, &entry, sizeof entry, index * sizeof entry) ||
        !(entry & IS_PRESENT)) {
        file_close(&pages->map);
        return false;
    }
    open_faults(pages);
    return true;
}

/* The program may have closed the descriptor, and have another file under its number. */
static bool has_faults(const struct pages *pages)
{
    struct stat status;
    return pages->faults >= 0 && !fstat(pages->faults, &status) &&
           status.st_ino == pages->faults_inode;
}

bool pages_have_lost_faults(const struct pages *pages)
{
    return pages->faults >= 0 && !has_faults(pages);
}

void pages_close(struct pages *pages)
{
    if (has_faults(pages))
        close(pages->faults);
    file_close(&pages->map);
}

static struct uffdio_range range_of(const struct pages *pages, const char *start, size_t count)
{
    return (struct uffdio_range){(uintptr_t)start, count * pages->size};
}

/* A page that could not be protected looks written, which claims less than the truth. */
static bool protect(const struct pages *pages, const char *start, size_t count)
{
    struct uffdio_writeprotect request = {range_of(pages, start, count),
                                          UFFDIO_WRITEPROTECT_MODE_WP};
    return !ioctl(pages->faults, UFFDIO_WRITEPROTECT, &request);
}

bool pages_watch(const struct pages *pages, char *start, size_t count)
{
    struct uffdio_register request = {range_of(pages, start, count), UFFDIO_REGISTER_MODE_WP};
    madvise(start, count * pages->size, MADV_NOHUGEPAGE);
    madvise(start, count * pages->size, MADV_DONTNEED);
    return has_faults(pages) && !ioctl(pages->faults, UFFDIO_REGISTER, &request) &&
           protect(pages, start, count);
}

static enum access access_of(uint64_t entry, bool is_exact)
{
    if (!is_exact)
        return entry & IS_PRESENT ? ACCESS_WRITE : ACCESS_NONE;
    if (!(entry & IS_PROTECTED))
        return ACCESS_WRITE;
    return entry & IS_PRESENT ? ACCESS_READ : ACCESS_NONE;
}

bool pages_read(const struct pages *pages, const char *start, size_t count, bool is_exact,
                uint8_t *accesses)
{
    uint64_t entries[1024];
    const uint64_t first = (uintptr_t)start / pages->size;
    for (size_t done = 0; done < count; done += LENGTH(entries)) {
        const size_t some = count - done < LENGTH(entries) ? count - done : LENGTH(entries);
        if (file_read(pages->map, entries, some * sizeof *entries,
                      (first + done) * sizeof *entries))
            return false;
        for (size_t i = 0; i < some; i++)
            accesses[done + i] = access_of(entries[i], is_exact);
    }
    return true;
}

void pages_reset(const struct pages *pages, char *start, size_t count, bool is_exact)
{
    madvise(start, count * pages->size, MADV_DONTNEED);
    if (is_exact)
        protect(pages, start, count);
}
