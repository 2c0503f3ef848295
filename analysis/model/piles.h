/* Puts the test of survivors to every origin of a run. */
#pragma once

#include "analysis/model/survivors.h"

/* A zeroed one is empty. */
struct piles {
    struct pile *at;
    size_t count;
};

/* No life is in two of them. Each knows its pile. */
struct piles piles_find(struct run_outline *run);

void piles_free(struct piles *piles);
