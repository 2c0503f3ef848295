/* Which frames of a stack name its site. */
#pragma once

#include "analysis/symbols/symbols.h"
#include "base/program/texts.h"

bool is_allocator_frame(const struct symbol_frame *frame, const struct symbol_options *options);

/* Sets `site` and `site_frame` from the frames. */
void find_site(struct symbol_stack *stack, const struct symbol_options *options,
               struct texts *texts);
