/* Which frames of a stack name its site. */
#pragma once

#include "analysis/symbols/symbols.h"
#include "base/program/texts.h"

/* Whether one of the built-in patterns of allocators matches this module or function. */
bool is_default_allocator(const char *text);

/* Sets `is_allocator` and `is_runtime`. */
void classify_frame(struct symbol_frame *frame, const struct symbol_options *options);

/* Sets `site` and `site_frame` from the frames. */
void find_site(struct symbol_stack *stack, const struct symbol_options *options,
               struct texts *texts);

/* Whether the frame is one that sites are named after. */
bool is_programs_frame(const struct symbol_frame *frame);

/* After find_site(): sets `path`, `says_nothing` and `outermost`. `callers` is the tree of all
 * paths so far. */
void find_path(struct symbol_stack *stack, const struct symbol_options *options,
               struct interner *callers, struct texts *texts);
