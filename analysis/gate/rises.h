/* One program over many commits: which changes of a figure are more than chance. */
#pragma once

#include "analysis/findings/report.h"

enum movement {
    MOVEMENT_NONE, /* It is the same, the first, or unknown. */
    MOVEMENT_NOISE,
    MOVEMENT_FALL,
    MOVEMENT_RISE,
};

/* One figure of one capture. */
struct reading {
    uint64_t value;
    uint64_t noise;  /* As in a figure. */
    const char *per; /* Of a rate. */
    bool is_known, is_exact;

    /* From rises_find(): the level that it is judged by, and how far from that is chance. */
    enum movement movement;
    uint64_t level, allowance;
};

/* A figure of the whole run, or a category at the steady state, in each capture. */
struct course {
    const char *key, *title;
    unsigned traits; /* Those of its figure. A category has none. */
    struct reading *readings;
};

/* A zeroed one is empty. */
struct courses {
    struct course *at;
    size_t count;
    size_t length; /* The number of captures. */
};

/* Adds a capture that has been read, or with NULL one whose figures are unknown. It has those of a
 * summary. For a series it has the other totals too, and the categories, which take a replay. */
void courses_add(struct courses *courses, struct report *report, bool is_series);

/* Judges each reading by those before it. */
void rises_find(struct reading *readings, size_t count);

void courses_free(struct courses *courses);
