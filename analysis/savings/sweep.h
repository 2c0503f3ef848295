/* What the used bytes would have been through the run, had some resources been absent for some of
 * it. Each byte counts once, so an alias that stays keeps its bytes; and the peak may move. */
#pragma once

#include "analysis/model/coverage.h"
#include "analysis/savings/stays.h"

/* A resource is absent from one position up to, but not, another, if the edit is applied; or all
 * but its first `kept` bytes are. That lies within its stay. No two absences of one stay that
 * overlap are ever applied together. */
struct absence {
    const struct stay *stay;
    uint32_t edit;
    uint64_t from, to;
    uint64_t kept;
};

/* Bytes of a block that become covered, or stop being covered. */
struct sweep_change {
    uint64_t position;
    uint64_t start, end;
    uint64_t bytes; /* How many of them no alias covers, in the run as it was. */
    uint64_t level; /* The used bytes after it, with the edits that have been kept. */
    uint32_t block, edit;
    bool covers;
    bool is_alone; /* Its block never has aliases, so sizes can simply be added. */
};

/* A stretch of the run. A zeroed one is empty. */
struct sweep_changes {
    struct sweep_change *at; /* For the owner to free. */
    size_t count;
};

/* Adds the changes of the stays and the absences, and sorts them all. None can be added later. */
void sweep_list_changes(struct sweep_changes *changes, const struct stays *stays,
                        const struct absence *absences, size_t absence_count);

/* What is covered of some blocks that have aliases. A zeroed one has none. */
struct sweep_covers {
    struct block_cover *at; /* By block. */
    size_t count;
    struct interval_pool pool;
};

/* Takes `actual`, the covers of the run as it was, through the next stretch, and notes the `bytes`
 * of its changes. Sweeps rely on those for the blocks that their edits leave alone. */
void sweep_measure(struct sweep_covers *actual, struct sweep_changes changes);

void sweep_covers_clear(struct sweep_covers *covers);

/* One pass through the run with some edits applied. It starts with all but `steady` zeroed. */
struct sweep {
    uint64_t steady; /* The position of the steady state. */
    uint64_t at_steady;
    struct peak peak;
    uint64_t frees; /* The most by which it is below the kept level at any one position. */

    /* Private. */
    uint64_t level;
    struct sweep_covers edited;
};

/* Call for each stretch, with `actual` as it is at the start of that. `applied` has an entry for
 * each edit. */
void sweep_prepare(struct sweep *sweep, const struct sweep_covers *actual,
                   struct sweep_changes changes, const bool *applied);

/* Goes through that stretch, once it has been measured. With `keep`, the levels that it finds are
 * stored in the changes, for later sweeps to compare with. */
void sweep_run(struct sweep *sweep, struct sweep_changes changes, const bool *applied, bool keep);

/* Leaves only its results. */
void sweep_end(struct sweep *sweep);
