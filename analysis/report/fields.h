/* Parts of the JSON that several findings, or report and diff, share. A field that has been
 * released is never renamed or removed. */
#pragma once

#include "analysis/model/analysis.h"
#include "analysis/model/groups.h"
#include "base/program/json.h"

/* A "put" adds a member to the parent, and an "add" returns it too. A "set" fills in an object. */
void json_put_tally(json_object *parent, const char *key, struct trace_tally tally);
void json_set_place(json_object *object, const struct trace_place *place);
void json_set_moment(json_object *object, const struct analysis *analysis);
void json_set_stack(json_object *object, const struct symbol_stack *stack);
void json_set_identity(json_object *object, const struct analysis *analysis);
void json_set_occupancy(json_object *object, const struct occupancy *occupancy);

/* The tallies of the core kinds, under their names in the plural. */
json_object *json_add_kinds(json_object *parent, const char *key,
                            const struct trace_tally *by_kind);

void json_put_item(json_object *parent, const char *key, const struct item *item);

/* The `top` largest of the chosen items, singly or by origin. */
void json_put_items(json_object *parent, const char *key, const struct state *state,
                    item_filter *filter, size_t top);
void json_put_origins(json_object *parent, const char *key, const struct state *state,
                      item_filter *filter, size_t top);
void json_put_groups(json_object *parent, const char *key, struct groups groups); /* Frees them. */
json_object *json_add_origin(json_object *array, const struct item *example,
                             struct trace_tally tally);
