/* Copies a capture's sections into private chunks. It can compress them on a thread of its own
 * while the caller converts; only the caller's thread uses the writer.
 *
 * Functions return 0, or -1 with `error` set. */
#pragma once

#include "trace/rmv/chunks.h"

struct trace_packer;

/* Borrows all three. */
int trace_packer_open(struct trace_packer **out, struct trace_capture *capture,
                      const struct trace_rmv_options *options, struct rmt_writer *writer,
                      struct error *error);

/* Writes the chunk that the thread has ready, if any. Never waits. */
int trace_packer_poll(struct trace_packer *packer, struct error *error);

/* Writes all that is left, the symbols and the info. `short_timeline` is as in a capture. */
int trace_packer_finish(struct trace_packer *packer, const struct trace_ledger *end,
                        uint64_t short_timeline, struct error *error);

/* Accepts NULL. */
void trace_packer_close(struct trace_packer **packer);

/* Fails with ECANCELED if the options' `cancel` says so. */
int trace_rmv_check_cancel(const struct trace_rmv_options *options, struct error *error);
