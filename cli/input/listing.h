/* The files and journals beside captures that were named. Each folder is read only once. */
#pragma once

#include "base/containers/intern.h"
#include "base/system/error.h"

struct listed_journal {
    const char *path;
    uint64_t id, start_realtime;
    bool ended;
    const struct listed_journal *next_with_id, *next_with_output;
};

struct listed_file {
    char *path;                     /* It begins like the path that was asked about. */
    struct listed_journal *journal; /* For a *.journal file that could be read; else NULL. */
    char *problem;                  /* For one that could not: why. Else NULL. */
};

struct listing {
    struct listed_file *files; /* Sorted by path. */
    size_t count;
    struct map by_id;
    struct interner by_output;
};

/* A zeroed one is empty. */
struct listings {
    struct listing **at;
    size_t count;
    struct interner by_folder;
};

/* The folder that holds `path`. One that cannot be read is empty. */
const struct listing *listings_beside(struct listings *listings, const char *path);
void listings_clear(struct listings *listings);

/* The first of the journals that have this id, or that are to become a file of this name. NULL if
 * there is none. */
const struct listed_journal *listing_journals_with_id(const struct listing *listing, uint64_t id);
const struct listed_journal *listing_journals_with_output(const struct listing *listing,
                                                          const char *name);

/* Steps through the files whose paths start with `prefix`, from `previous` = NULL until NULL. */
const struct listed_file *listing_next(const struct listing *listing, const char *prefix,
                                       const struct listed_file *previous);
