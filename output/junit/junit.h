/* Verdicts as JUnit XML: a suite for each capture, and a case for each limit. A limit that is
 * exceeded is a failure, and whatever has no verdict is an error. */
#pragma once

#include <stdio.h>

#include "analysis/gate/verdict.h"

/* Collects suites, so that a verdict need not outlive its turn. A zeroed one is empty. */
struct junit {
    FILE *suites;
    char *text;
    size_t size;
    size_t cases[STATUS_NO_VERDICT + 1]; /* By status. */
    struct interner programs;            /* How many captures of each there have been. */
};

void junit_add(struct junit *junit, const struct verdict *verdict);

/* A suite for something that keeps the whole run from a verdict. */
void junit_add_refusal(struct junit *junit, const char *why);

/* Writes what has been added so far. Returns false after saying why. */
bool junit_write(struct junit *junit, const char *path);

void junit_free(struct junit *junit);
