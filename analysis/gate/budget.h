/* Limits, from the command line and from a budget file. docs/ci.md is their reference. */
#pragma once

#include "analysis/findings/report.h"

struct limit {
    bool given;
    struct amount amount;
    bool if_known; /* "0 if known": it applies only where the capture can answer it. */
    bool lifted;   /* "none": it does not apply. */
};

#define LIMIT_IF_KNOWN "if known"
#define LIMIT_NONE "none"

/* A [process PATTERN] section. */
struct budget_process {
    char *pattern;
    struct limit limits[MAX_FIGURES];
    struct limit tolerance;
    bool matched;
};

/* A [name PATTERN] or [site PATTERN] section. */
struct budget_group {
    struct selector selector;
    struct limit limits[MAX_FIGURES];
};

#define BUDGET_MAX_GROUPS 64

/* A zeroed one has no limits. Each limit has the index of its figure. */
struct budget {
    struct limit limits[MAX_FIGURES];
    struct limit tolerance;
    struct budget_group *groups;
    struct budget_process *processes;
    struct suppressions suppressions;
    char **allocators;
    size_t group_count, process_count, allocator_count;
};

/* Each returns NULL, or a static phrase that says what is wrong with the text. */
const char *limit_parse(struct limit *limit, const struct figure_type *type, const char *text);
const char *tolerance_parse(struct limit *tolerance, const char *text);

bool limits_any(const struct limit limits[MAX_FIGURES]);

/* The limits for one capture: [limits], overridden in turn by each section that matches its label
 * or, if none does, its program. The result has `matched` if any does, and no pattern. */
struct budget_process budget_for(struct budget *budget, const struct trace_info *info);

/* A pattern that matches just this name, as it is written in a section's header. For the caller to
 * free. */
char *budget_pattern_of(const char *name);

/* Adds what the file says. Returns 0, or -1 with `error` set: it names the file and the line. */
int budget_read(struct budget *budget, const char *path, struct error *error);

/* The same for a file's content. */
int budget_parse(struct budget *budget, const char *path, const char *content, size_t size,
                 struct error *error);

void budget_free(struct budget *budget);
