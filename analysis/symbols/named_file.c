#include "analysis/symbols/named_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/system/clock.h"

bool named_file_is_unsafe(const char *path)
{
    struct stat status;

    return stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || !status.st_size);
}

int named_file_open(const char *path)
{
    return named_file_is_unsafe(path) ? -1 : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

/* The time of the last change, unlike that of modification, cannot be set back. */
static uint64_t changed_at(const struct stat *status)
{
    return status->st_ctim.tv_sec * NS_PER_SECOND + status->st_ctim.tv_nsec;
}

bool named_file_predates(const char *path, uint64_t time)
{
    struct stat file, link;

    return stat(path, &file) == 0 && lstat(path, &link) == 0 && changed_at(&file) <= time &&
           changed_at(&link) <= time;
}
