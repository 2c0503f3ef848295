/* Limits, from the command line and from a budget file. docs/ci.md is their reference. */
#pragma once

#include "cli/analysis/amount.h"
#include "cli/gate/selector.h"

/* X(constant, key, form, value in --help, help). The flag is --max-KEY. Heaps go in their order. */
#define LIMITS(X)                                                                              \
    X(PEAK, "peak", SIZE, "SIZE", "Most bytes in live allocations at one time")                \
    X(PEAK_LOCAL, "peak-local", SIZE, "SIZE", "The same in CPU-visible device memory")         \
    X(PEAK_INVISIBLE, "peak-invisible", SIZE, "SIZE", "The same in other device memory")       \
    X(PEAK_SYSTEM, "peak-system", SIZE, "SIZE", "The same in system memory")                   \
    X(LEAKED, "leaked", SIZE, "SIZE", "Bytes still alive when their device was destroyed")     \
    X(LIVE, "live", SIZE, "SIZE", "Bytes alive at the end on a device that was not destroyed") \
    X(GROWTH, "growth", SIZE, "SIZE", "Steady rise per frame (or submit) after warm-up")       \
    X(ALLOCATIONS, "allocations", COUNT, "COUNT", "Most allocations alive at one time")        \
    X(SLACK, "slack", SIZE_OR_PERCENT, "SIZE|PERCENT", "Bytes allocated but unused at the peak")

enum limit_kind {
#define X(constant, key, form, value, help) LIMIT_##constant,
    LIMITS(X)
#undef X
    LIMIT_COUNT
};

struct limit {
    bool given;
    struct amount amount;
};

/* A [name PATTERN] or [site PATTERN] section. It can limit the peak, leaked and live bytes. */
struct budget_group {
    struct selector selector;
    struct limit limits[LIMIT_COUNT];
};

#define BUDGET_MAX_GROUPS 64

/* A zeroed one has no limits. */
struct budget {
    struct limit limits[LIMIT_COUNT];
    struct limit tolerance;
    struct budget_group *groups;
    struct selector *suppressions;
    char **allocators;
    size_t group_count, suppression_count, allocator_count;
};

const char *limit_key(enum limit_kind kind);

/* Each returns NULL, or a static phrase that says what is wrong with the text. */
const char *limit_parse(struct limit *limit, enum limit_kind kind, const char *text);
const char *tolerance_parse(struct limit *tolerance, const char *text);

bool limits_any(const struct limit limits[LIMIT_COUNT]);

/* Adds what the file says. Returns 0, or -1 with `error` set: it names the file and the line. */
int budget_read(struct budget *budget, const char *path, struct trace_error *error);

/* The same for a file's content. */
int budget_parse(struct budget *budget, const char *path, const char *content, size_t size,
                 struct trace_error *error);

void budget_free(struct budget *budget);
