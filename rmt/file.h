/* Files opened by path, behind a struct rmt_io. */
#pragma once

#include "rmt/rmt.h"

struct rmt_path;

/* Opens a regular file for reading. */
int rmt_path_open(struct rmt_path **file, const char *path, uint64_t *size);

/* Creates a temporary file beside `path`, which rmt_path_commit() renames to it. A device
 * or stream, or a link to one, is -ESPIPE. */
int rmt_path_create(struct rmt_path **file, const char *path);
int rmt_path_commit(struct rmt_path *file);

struct rmt_io rmt_path_io(struct rmt_path *file);

/* Removes a file that was created and not committed. `file` may be NULL. */
void rmt_path_close(struct rmt_path *file);
