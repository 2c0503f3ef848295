/* Limits, from the command line and from a budget file. docs/ci.md is their reference. */
#pragma once

#include "analysis/findings/report.h"

struct limit {
    bool given;
    struct amount amount;
};

/* A [name PATTERN] or [site PATTERN] section. */
struct budget_group {
    struct selector selector;
    struct limit limits[MAX_LIMITS];
};

#define BUDGET_MAX_GROUPS 64

/* A zeroed one has no limits. Limits are in the order of limit_type_at(). */
struct budget {
    struct limit limits[MAX_LIMITS];
    struct limit tolerance;
    struct budget_group *groups;
    struct suppressions suppressions;
    char **allocators;
    size_t group_count, allocator_count;
};

/* Each returns NULL, or a static phrase that says what is wrong with the text. */
const char *limit_parse(struct limit *limit, const struct limit_type *type, const char *text);
const char *tolerance_parse(struct limit *tolerance, const char *text);

bool limits_any(const struct limit limits[MAX_LIMITS]);

/* Adds what the file says. Returns 0, or -1 with `error` set: it names the file and the line. */
int budget_read(struct budget *budget, const char *path, struct error *error);

/* The same for a file's content. */
int budget_parse(struct budget *budget, const char *path, const char *content, size_t size,
                 struct error *error);

void budget_free(struct budget *budget);
