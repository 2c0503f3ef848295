/* Limits, from the command line and from a budget file. docs/ci.md is their reference. */
#pragma once

#include "analysis/findings/report.h"
#include "base/text/slice.h"

struct limit {
    bool given;
    struct amount amount;
    bool if_known;  /* "0 if known": it applies only where the capture can answer it. */
    bool lifted;    /* "none": it does not apply. */
    bool is_probe;  /* It is there only to have its figure measured, and needs no culprits. */
    uint64_t steps; /* "40 in 300 frames": a longer run may have more, in proportion. Or 0. */
    unsigned line;  /* Of the budget file; 0 for a flag. */
};

#define LIMIT_IF_KNOWN "if known"
#define LIMIT_NONE "none"

/* A limit on one part: a key such as `alive-images`, or one of a [category NAME] section. */
struct part_limit {
    struct part part;
    size_t index; /* Of the figure. */
    struct limit limit;
};

/* A zeroed one is empty. */
struct part_limits {
    struct part_limit *at;
    size_t count;
};

/* The one for a part and a figure. A missing one is added, and is not `given`. */
struct limit *part_limits_entry(struct part_limits *limits, struct part part, size_t index);

/* Whether a figure can be measured of a part. */
bool part_has_figure(struct part part, const struct figure_type *type);

enum made_on_key {
    MADE_ON_GPU,
    MADE_ON_DRIVER,
    MADE_ON_KEYS,
};

#define MADE_ON "made-on"

/* A line of that section. */
struct made_on {
    enum made_on_key origin;
    char *pattern;
    unsigned line;
};

/* A [process PATTERN] section. */
struct budget_process {
    char *pattern;
    struct limit limits[MAX_FIGURES];
    struct part_limits parts;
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
    struct part_limits parts;
    struct limit tolerance;
    struct budget_group *groups;
    struct budget_process *processes;
    struct suppressions suppressions;
    char **allocators;
    struct made_on *made_on;
    size_t group_count, process_count, allocator_count, made_on_count;
    size_t entry_count; /* Of KEY = VALUE lines. */
    char *text;         /* Of the file, or NULL. */
};

/* Each returns NULL, or a static phrase that says what is wrong with the text. */
const char *limit_parse(struct limit *limit, const struct figure_type *type, const char *text);
const char *tolerance_parse(struct limit *tolerance, const char *text);

/* Whether it has any limit that is not lifted. */
bool budget_binds(const struct budget *budget);

/* The limits for one capture: [limits], overridden in turn by each section that matches its label
 * or, if none does, its program. The result has `matched` if any does, and no pattern. The caller
 * frees its parts. */
struct budget_process budget_for(struct budget *budget, const struct trace_info *info);

/* The key of an origin in [made-on], and what a capture has for it. */
const char *made_on_name(enum made_on_key origin);
const char *made_on_value(enum made_on_key origin, const struct trace_info *info);

/* The budget's first line on an origin, or NULL. */
const struct made_on *budget_made_on(const struct budget *budget, enum made_on_key origin);

/* Whether it has no such line, or one that matches the capture. */
bool budget_fits(const struct budget *budget, enum made_on_key origin,
                 const struct trace_info *info);

/* The value on a line that has been read as KEY = VALUE, with its quotes and without a comment. */
struct slice budget_value_in(struct slice line, bool is_pattern);

/* A pattern that matches just this name, as it is written in a section's header. For the caller to
 * free. */
char *budget_pattern_of(const char *name);

/* Adds what the file says. Returns 0, or -1 with `error` set: it names the file and the line. */
int budget_read(struct budget *budget, const char *path, struct error *error);

/* The same for a file's content. */
int budget_parse(struct budget *budget, const char *path, const char *content, size_t size,
                 struct error *error);

void budget_free(struct budget *budget);
