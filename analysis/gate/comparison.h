/* Two runs, or two moments of one, side by side: the model that views of `diff` render. */
#pragma once

#include "analysis/gate/verdict.h"
#include "analysis/model/changes.h"
#include "analysis/report/outline.h"

struct judgement {
    const char *what; /* "allocated" or "used" */
    uint64_t old, new;
    bool judged;      /* Whether a tolerance was given... */
    uint64_t allowed; /* ...and how many bytes of growth it comes to. */
};

enum {
    JUDGE_ALLOCATED,
    JUDGE_USED,
};

/* A number on the two sides. */
struct total {
    struct phrase title;
    const char *key;        /* Programs know it by this. NULL if it is only for people. */
    struct figure old, new; /* Borrowed. */
    bool is_main;           /* It is shown even if it is 0 on both sides. */
    bool of_the_run;        /* And not of the moment, so two moments of one run have the same. */
};

struct comparison {
    const struct analysis *old, *new; /* Borrowed. The states compared are their `at`. */
    struct total *totals;
    size_t total_count;
    struct changes changes;
    struct changes merged;          /* The same for people, with similar names as one. */
    struct breakdown *breakdown;    /* NULL until comparison_break_down(). */
    bool is_of_steady_states;       /* The breakdown is, and not of the moments compared. */
    struct judgement judgements[2]; /* Of allocated bytes, and of used ones. */
    bool judged;                    /* Whether either has a tolerance. */
    enum status status;
    char *obstacle; /* Why there is no verdict, or NULL. */

    char **notes; /* Sentences: the GPUs or drivers differ, one side has no stacks, and so on. */
    size_t note_count;
};

/* Both analyses must have their `at`. Either tolerance may be NULL. */
void comparison_make(struct comparison *comparison, struct report *old, struct report *new,
                     const struct amount *const tolerances[2]);

/* What remains of a comparison in a list of many. */
struct comparison_row {
    const char *name; /* Borrowed as the analysis did. */
    struct judgement judgements[2];
    bool judged;
    enum status status;
};

struct comparison_row comparison_row(const struct comparison *comparison);

/* Adds the tree of both sides. Unless a moment was asked for, it is of their steady states, which
 * takes another replay of each. */
void comparison_break_down(struct comparison *comparison, struct report *old, struct report *new);

/* The branches that changed most, in a length that goes with a list of `top` entries. */
struct outline comparison_outline(const struct comparison *comparison, size_t top);

/* Whether anything changed, or there is no verdict. */
bool comparison_is_notable(const struct comparison *comparison);

/* Whether that figure grew past its tolerance. */
bool judgement_exceeds(const struct judgement *judgement);

/* Whether a view for people shows the total. */
bool comparison_shows(const struct comparison *comparison, const struct total *total);

/* Whether both sides are exact, so that they have a difference. */
bool total_is_comparable(const struct total *total);

/* "+1.5 MiB", "-3" or "same". If it is not comparable, "?". */
struct phrase total_change(const struct total *total);

/* The sentence for a comparison that is judged. */
struct phrase comparison_verdict(const struct comparison *comparison);

void comparison_free(struct comparison *comparison);
