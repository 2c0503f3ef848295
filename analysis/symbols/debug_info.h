/* Functions, inlining and lines from DWARF. */
#pragma once

#include <libelf.h>

#include "analysis/symbols/place.h"
#include "base/program/texts.h"

struct debug_info;

/* Returns NULL if the file has none, or its dwz file is of another build. `elf` is the file at
 * `path`, and must outlive the result. */
struct debug_info *debug_info_open(Elf *elf, const char *path);

/* Accepts NULL. */
void debug_info_close(struct debug_info *info);

/* Fills in what is known. `chain` must hold one empty place. Its texts go into `texts`. */
void debug_info_look_up(struct debug_info *info, uint64_t address, struct texts *texts,
                        struct inline_chain *chain);
