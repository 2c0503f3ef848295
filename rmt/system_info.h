/* RDF's SystemInfo chunk: the adapter and the host, as JSON. */
#pragma once

#include "rmt/rmt.h"

/* Enough for four strings in which every byte needs an escape. */
#define RMT_SYSTEM_INFO_BOUND 5120

/* Returns the length. */
size_t rmt_system_info_store(char to[RMT_SYSTEM_INFO_BOUND], const struct rmt_system *system);

/* Fills in the adapter and the host. Returns NULL, or where the text stops being JSON. */
const char *rmt_system_info_load(struct rmt_system *system, const char *text, size_t size);
