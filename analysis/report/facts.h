/* What a finding knows, as typed values under keys, for programs to read. output/json renders them,
 * and the keys are the released names of its fields, so none is ever renamed or removed.
 *
 * A fact borrows its rows, states and stacks. Each function adds one to a record, under a key, or
 * to a list, with a NULL key. In a record, a NULL key merges a fact's members into the record. */
#pragma once

#include "analysis/model/tree.h"

enum fact_type {
    FACT_RECORD,
    FACT_LIST,
    FACT_NOTHING, /* It is unknown, or does not apply. */
    FACT_FLAG,
    FACT_NUMBER,
    FACT_SIGNED,
    FACT_RATIO,
    FACT_TEXT,
    FACT_TALLY,
    FACT_PLACE,
    FACT_OCCUPANCY,
    FACT_STACK,
    FACT_OBJECT,
};

/* A zeroed one is an empty record. */
struct fact {
    enum fact_type type;
    char *key;
    union {
        struct {
            struct fact **at;
            size_t count;
        } members;
        uint64_t number; /* Also a flag. */
        int64_t signed_number;
        double ratio;
        char *text;
        struct trace_tally tally;
        struct trace_place place;
        struct occupancy occupancy;
        const struct symbol_stack *stack;
        struct {
            const struct lifetime *row;
            const struct state *state; /* Or NULL: then its memory and layout are not told. */
        } object;
    } as;
};

/* These two return the new, empty member. */
struct fact *fact_record(struct fact *parent, const char *key);
struct fact *fact_list(struct fact *parent, const char *key);

void fact_nothing(struct fact *parent, const char *key);
void fact_flag(struct fact *parent, const char *key, bool flag);
void fact_number(struct fact *parent, const char *key, uint64_t number);
void fact_signed(struct fact *parent, const char *key, int64_t number);
void fact_ratio(struct fact *parent, const char *key, double ratio);
void fact_text(struct fact *parent, const char *key, const char *text); /* NULL is nothing. */
void fact_tally(struct fact *parent, const char *key, struct trace_tally tally);
void fact_place(struct fact *parent, const char *key, struct trace_place place);
void fact_occupancy(struct fact *parent, const char *key, struct occupancy occupancy);
void fact_stack(struct fact *parent, const char *key, const struct symbol_stack *stack);
void fact_object(struct fact *parent, const char *key, const struct lifetime *row,
                 const struct state *state);

/* The tallies of the core kinds, under their names in the plural. Returns the record. */
struct fact *fact_kinds(struct fact *parent, const char *key, const struct trace_tally *by_kind);

/* The `top` largest of the chosen objects, with the tally of all. */
void fact_largest(struct fact *parent, const char *key, const struct state *state,
                  row_filter *filter, size_t top);

/* Some objects of one origin, with an example. Returns the record. */
struct fact *fact_origin(struct fact *list, const struct lifetime *example,
                         const struct state *state, struct trace_tally tally);

/* A list of those. Frees the groups. */
void fact_origins(struct fact *parent, const char *key, struct groups groups);

/* Frees its members, and not the fact itself. */
void fact_clear(struct fact *fact);
