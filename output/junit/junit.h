/* Verdicts as JUnit XML: a suite for each capture, and a case for each limit. A limit that is
 * exceeded is a failure, one that is passed over is skipped, and whatever has no verdict is an
 * error. */
#pragma once

#include <stdio.h>

#include "analysis/gate/comparison.h"
#include "analysis/gate/verdict.h"

/* The outcome of a case is an enum status, or this. */
enum {
    JUNIT_SKIPPED = STATUS_NO_VERDICT + 1,
    JUNIT_OUTCOMES,
};

/* Collects suites, so that a verdict need not outlive its turn. A zeroed one is empty. */
struct junit {
    FILE *suites;
    char *text;
    size_t size;
    size_t cases[JUNIT_OUTCOMES];
    struct interner programs; /* How many captures of each there have been. */
};

void junit_add(struct junit *junit, const struct verdict *verdict);

/* A case for each tolerance. */
void junit_add_comparison(struct junit *junit, const struct comparison *comparison, size_t top);

/* A suite for something that keeps the whole run from a verdict, or from needing one. */
void junit_add_remark(struct junit *junit, int outcome, const char *why);

/* Both write what has been added so far. junit_write() returns false after saying why. */
void junit_print(struct junit *junit, FILE *stream);
bool junit_write(struct junit *junit, const char *path);

#define JUNIT_SEE_MESSAGES "no verdict: the command's messages say why"

/* For a command that has failed. Unless it got to junit_write(), this writes that there is no
 * verdict, so that an older file cannot pass for this run's. */
void junit_replace_stale(const char *path);

void junit_free(struct junit *junit);
