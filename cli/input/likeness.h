/* Finds the captures that are like a given one, by sorting them. */
#pragma once

#include "cli/input/input.h"

/* A likeness is a set of these. */
enum {
    SAME_LABEL = 1 << 0,   /* Or neither has one. */
    SAME_PROGRAM = 1 << 1, /* Ranks of one MPI job, and the GPUs of one process, are told apart. */
    SAME_FILE_NAME = 1 << 2,
    SAME_ARGUMENTS = 1 << 3,    /* As far as the stored arguments show. */
    HAS_LABEL = 1 << 4,         /* A capture without one is like no other, nor like itself. */
    HAS_ALL_ARGUMENTS = 1 << 5, /* The same for one whose arguments were not all stored. */
};

struct likeness_index {
    const struct input **sorted;
    size_t count;
    unsigned likeness;
};

/* Borrows the inputs. */
struct likeness_index likeness_index(const struct inputs *inputs, unsigned likeness);
void likeness_free(struct likeness_index *index);

/* Finds up to `most` that are like `input`, which may be one of them. Returns how many. */
size_t likeness_find(const struct likeness_index *index, const struct input *input,
                     const struct input **found, size_t most);
