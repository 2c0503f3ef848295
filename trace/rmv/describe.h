/* The same thing in our terms and in RMT's, in both directions. */
#pragma once

#include "rmt/rmt.h"
#include "trace/event/info.h"
#include "trace/ledger/ledger.h"

void trace_info_to_rmt(const struct trace_info *info, struct rmt_system *system);
/* `info` is zeroed. */
void trace_info_from_rmt(const struct rmt_file *file, struct trace_info *info);

/* Whether creating an object of this kind creates a resource in RMV. */
bool trace_kind_is_rmt_resource(uint32_t kind);

enum rmt_resource_type trace_kind_to_rmt(uint32_t kind);

/* Fills in all but the id. Memory is described as the heap that names it, and a range as its owner
 * with the range's size. A descriptor pool's description points into `sizes`. */
void trace_object_to_rmt(const struct trace_object *object, struct rmt_resource_create *to,
                         struct rmt_pool_size sizes[static RMT_MAX_POOL_SIZES]);

/* Sets the type and the fields of a zeroed event. The handle is the id. */
void trace_event_from_rmt(const struct rmt_resource_create *from, struct trace_event *event);
