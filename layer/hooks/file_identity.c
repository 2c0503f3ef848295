#include "layer/hooks/file_identity.h"

#include <errno.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "layer/process/sandbox.h"

/* Dma-bufs since Linux 5.3, and files in memory, take their inode numbers from a counter. A disk
 * reuses the number of a deleted file, and a device node or an anonymous inode stands for any
 * number of buffers. */
static bool inode_is_unique(const struct statfs *file_system, const struct stat *file)
{
    return file_system->f_type == DMA_BUF_MAGIC ||
           (file_system->f_type == TMPFS_MAGIC && S_ISREG(file->st_mode));
}

struct file_identity file_identity_of(int fd)
{
    const int saved_errno = errno;
    struct statfs file_system;
    struct stat file;

    /* A seccomp filter of the program's may kill it for either call. */
    const bool known = sandbox_allows_open() && !fstatfs(fd, &file_system) && !fstat(fd, &file) &&
                       inode_is_unique(&file_system, &file);
    errno = saved_errno;
    return known ? (struct file_identity){file.st_dev, file.st_ino} : (struct file_identity){0};
}
