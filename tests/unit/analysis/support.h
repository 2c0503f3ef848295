/* Captures made from hand-built events, and seeded random numbers. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "analysis/model/analysis.h"
#include "base/program/memory.h"

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define MILLISECOND UINT64_C(1000000)

/* A capture that grows as events are played into it, one each millisecond. It has one device, and
 * a GPU with all three heaps. Handles are the caller's. */
struct trace_capture *script_begin(void);
void script_end(void);

/* How often its history has been opened. */
extern unsigned script_replays;

void play(struct trace_event event);
void play_allocate(uint64_t handle, uint64_t size, enum trace_heap heap);
void play_buffer(uint64_t handle, uint64_t size, unsigned flags);
void play_bind(uint64_t buffer, uint64_t memory, uint64_t offset);
void play_name(enum trace_kind kind, uint64_t handle, const char *name);
void play_destroy(enum trace_kind kind, uint64_t handle);
void play_destroy_device(void);

/* From 0 up to but without `bound`. */
uint64_t random_below(uint64_t *seed, uint64_t bound);
