/* Sparse binds. They are recorded when they are queued, which may be before they take effect. */
#pragma once

#include "layer/loader/dispatch.h"

void record_sparse_binds(const struct device *device, const VkBindSparseInfo *batch);
