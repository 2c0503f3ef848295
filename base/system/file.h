/* A file that is safe to use inside someone else's process. The program may close descriptors it
 * does not own and reuse their numbers, so each use first checks that the descriptor is still this
 * file, and reopens it if not. Writes stop short of the file-size limit rather than raise SIGXFSZ.
 *
 * Reads and writes are thread-safe. Functions return 0 or -errno. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define FILE_TEMPORARY_PREFIX ".vkrmv-"

struct file;

/* Opens an existing regular file with O_RDONLY or O_RDWR, and O_NOFOLLOW if wanted. A pipe or a
 * device is -ESPIPE. Any number may be open for reading: once half of the process's descriptors are
 * taken, a file is opened anew for each use, which is -ESTALE if it has been replaced. */
int file_open(struct file **out, const char *path, int flags);

/* Creates a file that must not exist, and so never goes through a symbolic link. */
int file_create(struct file **out, const char *path, mode_t mode);

/* Creates a hidden file beside `path`, to be given that name by file_publish(). Closing it
 * unpublished removes it. It is named after `id`, or the next number that is free. The mode is 0644
 * unless given. */
int file_create_temporary(struct file **out, const char *path, uint64_t id);
int file_create_temporary_with_mode(struct file **out, const char *path, uint64_t id, mode_t mode);

/* Removes what interrupted writes with this id left beside `path`, and none that is under way. */
void file_remove_temporaries(const char *path, uint64_t id);

/* Whether `path` is, or is a link to, something that no output may replace: a device, pipe, socket
 * or folder, or a descriptor in /proc, as /dev/stdout is. */
bool path_is_special(const char *path);

/* Renames the file, replacing a file or a symbolic link of that name unless it is special. */
int file_publish(struct file *file, const char *path);

/* The same, but replaces nothing: a name that is taken is -EEXIST. */
int file_publish_new(struct file *file, const char *path);

/* Accepts NULL. */
void file_close(struct file **file);

/* Both transfer all the bytes or fail. Reading past the end is -ENODATA. */
int file_read(struct file *file, void *data, size_t size, uint64_t offset);
int file_write(struct file *file, const void *data, size_t size, uint64_t offset);

int file_size(struct file *file, uint64_t *size);

/* Locks one byte until the file is closed and unmapped, or its process dies. Returns -EAGAIN if
 * someone else holds it, or another -errno where locks do not work. */
int file_lock(struct file *file, unsigned byte);

/* Returns 1 if someone else holds that lock, 0 if not, or -errno. */
int file_is_locked(struct file *file, unsigned byte);

/* The largest file that this process may write. */
uint64_t file_size_limit(void);

/* Claims disk space for the first `size` bytes. */
int file_reserve(struct file *file, uint64_t size);

/* The descriptor for immediate use, or -errno. */
int file_descriptor(struct file *file);

const char *file_path(const struct file *file);

/* Removes the file's name, unless that now leads to another file. */
void file_unlink(struct file *file);

/* Closes the descriptor and nothing else: for the child of a fork. */
void file_disown(struct file *file);

/* Makes the missing folders on the way to a file. */
int file_make_folders(const char *path);
