/* Measures captures for the lines of a budget, as `check --init` and `check --update` need it. */
#pragma once

#include "analysis/gate/range.h"
#include "cli/input/input.h"

/* Judges one capture, and adds it to `ranges` and to `also` unless that is NULL. Returns false
 * after saying why no budget can be made from it. */
bool survey_capture(struct input *input, struct budget *budget,
                    const struct symbol_options *symbols, struct ranges *ranges,
                    struct ranges *also);

/* Warns that the budget allows a fault that the runs have, if the range is of one. `who` is "this
 * run" or a test's name. */
void survey_warn_of_fault(const struct range *range, const char *who, size_t others);

/* Says that more runs are better, if there is only one. */
void survey_advise(size_t runs);
