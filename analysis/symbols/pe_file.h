/* A recorded Windows module's file on this machine. */
#pragma once

#include "analysis/symbols/place.h"
#include "analysis/symbols/symbols.h"
#include "base/program/texts.h"

struct pe_file;

/* As binary_open(). The folders come before the recorded path, as a copy may have its PDB.
 * `capture_start` is in real time. */
struct pe_file *pe_file_open(const struct trace_code_module *module, uint64_t capture_start,
                             const struct symbol_options *options, const char **why_not);

/* Accepts NULL. */
void pe_file_close(struct pe_file *file);

/* As debug_info_look_up(), for an offset from the module's start. Without debug information or a
 * symbol table, only exported functions have names. */
void pe_file_look_up(struct pe_file *file, uint64_t rva, struct texts *texts,
                     struct inline_chain *chain);
