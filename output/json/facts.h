/* The facts of findings, and the parts of the model that they hold, as JSON. A "put" adds a member
 * to the parent, and a "set" fills in an object. */
#pragma once

#include "analysis/report/facts.h"
#include "analysis/report/figure.h"
#include "base/program/json.h"

/* The members of a record. */
void json_set_facts(json_object *object, const struct fact *record);

void json_put_tally(json_object *parent, const char *key, struct trace_tally tally);
void json_set_place(json_object *object, const struct trace_place *place);
void json_set_stack(json_object *object, const struct symbol_stack *stack);
void json_set_figure(json_object *object, const struct figure *figure);
