/* A finding is one subject that a capture can be asked about, such as its leaks. Each is a file in
 * analysis/findings/ that fills in a struct finding, and a row of the table there. It reads the
 * model, and knows of no other finding and of no format. */
#pragma once

#include <stdlib.h>

#include "analysis/model/breakdown.h"
#include "analysis/report/culprits.h"
#include "analysis/report/facts.h"
#include "analysis/report/figure.h"
#include "analysis/report/highlights.h"
#include "base/program/memory.h"

#define LIMIT_CULPRITS 6    /* Entries that explain an excess. */
#define HIGHLIGHT_ENTRIES 3 /* That a finding offers for the first screen. */
#define HIGHLIGHT_DEPTH 2

/* The objects of one pattern or part in a budget, followed through the first replay. */
struct selection {
    struct selector *selector;
    struct coverage surely;
    struct coverage possibly; /* With what the selector only might match. Only by site. */
};

/* What a finding is asked about, and how much it is to say. */
struct view {
    struct analysis *analysis;
    const struct trace_totals *totals; /* At the end. */
    const struct finding *finding;
    void *data;             /* The finding's own. */
    struct figure *figures; /* The finding's own, of the whole run. See view_figure(). */

    const struct state *at; /* The moment that is shown. Figures do not depend on it. */
    const char *moment;     /* Its title. */
    size_t top, few;        /* Entries in a list, and in one of lesser interest. */
    size_t depth;           /* Frames under an entry. */
    unsigned groupings;     /* A bit for each enum grouping that was asked for. */
    struct breakdown_keys tree;
    size_t lines; /* For the rows of an overview, if the room is limited. Else 0. */

    /* A limit may ask about only some of the objects. */
    struct selection *selection;             /* Or NULL. */
    const struct suppressions *suppressions; /* Or NULL. */
    bool has_companion; /* The same objects have a limit on the figure's companion. */
};

enum section_role {
    SECTION_DETAIL,
    SECTION_LISTING,  /* It lists objects, heaps or moments, which a page lets its reader browse. */
    SECTION_OVERVIEW, /* A listing that is on the first screen. */
};

struct section {
    const char *name; /* NULL ends a list. */
    unsigned place;   /* The sections of all findings go in the order of these numbers. */
    enum section_role role;
    void (*write)(const struct view *view, struct document *document);
    void (*revisit)(const struct view *view); /* Asks for moments that only it needs. Or NULL. */
};

/* Any member may be zero. */
struct finding {
    const struct figure_type *figures;
    const struct section *sections;

    /* Offers its worst culprits for the first screen. */
    void (*highlights)(const struct view *view, struct highlights *highlights);

    /* Adds to the record of the capture, and to that of the moment. */
    void (*facts)(const struct view *view, struct fact *capture, struct fact *at);

    /* The size of its own data for one capture, which starts as zeros. */
    size_t data_size;
    void (*prepare)(void *data, struct analysis *analysis); /* Before the first replay. */
    void (*revisit)(const struct view *view); /* Asks for the moments that its sections need. */
    void (*release)(void *data);
};

/* Measures a figure of the view's objects. */
void view_measure(const struct view *view, const struct figure_type *type, struct figure *figure);

/* One of the finding's own figures, for the whole run. It is measured when first asked for. */
const struct figure *view_figure(const struct view *view, size_t index);

/* The objects that the filter chooses among those that the view asks about. */
struct scope view_scope(const struct view *view, row_filter *filter);

/* The part that the view asks about. Its type is PART_NONE for a pattern, or for the whole. */
static inline struct part view_part(const struct view *view)
{
    return view->selection ? view->selection->selector->part : (struct part){0};
}

/* Bounds a figure of a selection by `most`, which counts what the selector only might match. */
void figure_bound_by_stacks(struct figure *figure, uint64_t most, const struct selector *selector);

/* For a fault that was looked for and not seen: a headline that says so, or else why it cannot. */
void figure_announce_none(struct figure *figure, const char *remark);

/* For a figure that cannot exceed the peak, and that is measured on the history alone. */
void figure_bound_if_folded(struct figure *figure, const struct analysis *analysis);

/* For a figure that counts objects of every kind, which some captures lack. */
void figure_note_missing_kinds(struct figure *figure, const struct analysis *analysis);

#define AS_HISTORY_IS_FOLDED "part of the history is folded; record with a larger max_history"
#define AS_BYTES_ARE_OPAQUE \
    "a buffer spans blocks that it shares, and whether its bytes are in use cannot be seen"

/* Lists the origins of a scope in a state: by their number if the figure is a count. */
void explain_scope(const struct view *view, const struct figure *figure, const struct state *state,
                   struct scope scope, size_t depth, struct document *document);
