/* Events for the tests of trace/: written out, or drawn from a seed. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "trace/ledger/ledger.h"

#define LENGTH(array) (sizeof(array) / sizeof *(array))

#define EVENT(constant, name, ...) \
    (&(struct trace_event){.type = TRACE_EVENT_##constant, .device = 1, .as.name = {__VA_ARGS__}})

/* Gives an event a text, and returns it. */
struct trace_event *with_text(struct trace_event *event, const char *text);

uint64_t draw(uint64_t *seed, uint64_t below);

/* An event that a careless program could cause. Handles are few, so that they clash and dangle. */
void draw_event(uint64_t *seed, struct trace_event *event);

/* An event of a program that does little but allocate descriptor sets and reset their pools. */
void draw_set_event(uint64_t *seed, struct trace_event *event);

void assert_same_event(const struct trace_event *a, const struct trace_event *b);
/* Settles both. */
void assert_same_ledger(struct trace_ledger *a, struct trace_ledger *b);

/* Setup and teardown: a new folder as the current one. */
int enter_scratch(void **state);
int leave_scratch(void **state);
