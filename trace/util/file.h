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

struct trace_file;

/* Opens an existing regular file with O_RDONLY or O_RDWR, and O_NOFOLLOW if wanted. A pipe or a
 * device is -ESPIPE. */
int trace_file_open(struct trace_file **out, const char *path, int flags);

/* Creates a file that must not exist, and so never goes through a symbolic link. */
int trace_file_create(struct trace_file **out, const char *path, mode_t mode);

/* Creates a hidden file beside `path`, to be given that name by trace_file_publish(). Closing it
 * unpublished removes it. It is named after `id`, and replaces what an interrupted write with the
 * same id left behind. */
int trace_file_create_temporary(struct trace_file **out, const char *path, uint64_t id);

/* That file's name. Returns false if it is too long. */
bool trace_file_temporary_path(char temporary[static PATH_MAX], const char *path, uint64_t id);

/* Renames the file, replacing a file or a symbolic link of that name, but nothing else. */
int trace_file_publish(struct trace_file *file, const char *path);

/* Accepts NULL. */
void trace_file_close(struct trace_file **file);

/* Both transfer all the bytes or fail. Reading past the end is -ENODATA. */
int trace_file_read(struct trace_file *file, void *data, size_t size, uint64_t offset);
int trace_file_write(struct trace_file *file, const void *data, size_t size, uint64_t offset);

int trace_file_size(struct trace_file *file, uint64_t *size);

/* The largest file that this process may write. */
uint64_t trace_file_size_limit(void);

/* Claims disk space for the first `size` bytes. */
int trace_file_reserve(struct trace_file *file, uint64_t size);

/* The descriptor for immediate use, or -errno. */
int trace_file_descriptor(struct trace_file *file);

const char *trace_file_path(const struct trace_file *file);

/* Removes the file's name, unless that now leads to another file. */
void trace_file_unlink(struct trace_file *file);

/* Closes the descriptor and nothing else: for the child of a fork. */
void trace_file_disown(struct trace_file *file);

/* Makes the missing folders on the way to a file. */
int trace_make_folders(const char *path);
