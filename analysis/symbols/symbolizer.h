/* Functions and lines of a Windows file, from llvm-symbolizer (DWARF and PDB) or else from
 * binutils' addr2line (DWARF). The tool runs beside us until it is closed. */
#pragma once

#include "analysis/symbols/place.h"
#include "base/program/texts.h"

struct symbolizer;

/* Returns NULL if no tool is installed. */
struct symbolizer *symbolizer_open(const char *path);

/* Accepts NULL. */
void symbolizer_close(struct symbolizer *symbolizer);

/* As debug_info_look_up(). A function without a line may be only the nearest that the tool
 * knows. */
void symbolizer_look_up(struct symbolizer *symbolizer, uint64_t address, struct texts *texts,
                        struct inline_chain *chain);
