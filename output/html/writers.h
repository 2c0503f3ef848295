/* What the files of this folder share. */
#pragma once

#include "analysis/model/history.h"
#include "output/html/html.h"
#include "output/html/part.h"

/* ---- html.c ---- */

/* What the page knows of a part without unpacking it. */
struct part_heading {
    const char *kind; /* As for html_open(), or "absence". */
    const char *name, *file;
    enum tone tone;
    const char *verdict;
    enum status status;
};

/* Closes the part, which may be NULL. Returns its JSON, to which more can be added. */
json_object *html_add_part(struct html *html, struct part_of_page *part,
                           struct part_heading heading);

/* In phases, for one history. */
size_t html_room(const struct html *html);

/* "a, b and 3 more": the names of the parts with a status. */
struct phrase html_names_with(const struct html *html, enum status status);

void html_set_verdict(struct html *html, enum tone tone, const char *text);

const char *tone_name(enum tone tone);

/* NULL is an empty text. */
void put_printable(json_object *parent, const char *key, const char *text);

/* ---- history.c, trees.c and findings.c ---- */

void history_write(struct part_of_page *part, const struct history *history);

/* An origin stands for the phases that lie on the same branches of every tree. A zeroed one is
 * empty. */
struct origins {
    struct breakdown_example *examples;
    size_t count;
    struct interner by_key;
};

/* For a phase that is in the tree: returns its origin. */
uint64_t origins_add(struct origins *origins, const struct history *history,
                     const struct history_life *life, const struct phase *phase);

/* Writes the trees that the reader can choose, and frees the origins. */
void origins_write(struct part_of_page *part, struct origins *origins,
                   const struct trace_ledger *ledger);

/* Writes the branches of a comparison, with their sums. */
void breakdown_write(struct part_of_page *part, const struct breakdown *breakdown,
                     const struct trace_ledger *ledger);

/* The report must have been explained. `lead` gets the text and site of its worst fault. */
void findings_write(struct part_of_page *part, struct report *report, const struct history *history,
                    json_object *lead);
