/* Starts the recording of each GPU, and takes the layer through loading, a fork and the exit. */
#pragma once

#include "layer/process/recorder.h"

/* Reads the settings for a new instance, whose pNext chain may hold some. They are fixed once a GPU
 * is being recorded. Returns whether this program is to be recorded. */
bool lifecycle_configure(const void *chain, bool *real_addresses);

/* The recorder for a GPU, started if need be; or &recorder_none. */
struct recorder *lifecycle_recorder(const struct gpu_access *access,
                                    const struct gpu_identity *identity);
