/* A recorded module's files on this machine: the binary, and perhaps a separate debug file. */
#pragma once

#include "analysis/symbols/place.h"
#include "analysis/symbols/symbols.h"
#include "base/program/texts.h"

struct binary;

/* Only files with the module's build-id are used. For a module without one, only the recorded file
 * is, if it has not changed since the capture began, and the debug file whose checksum it has.
 * Returns NULL, with `why_not` set, if nothing matches. A module that is open already is shared, so
 * all callers must give the same options. */
struct binary *binary_open(const struct trace_code_module *module,
                           const struct trace_process *process,
                           const struct symbol_options *options, const char **why_not);

/* Accepts NULL. */
void binary_close(struct binary *binary);

/* Gives at least one place for an address of the ELF file. Its texts go into `texts`. */
void binary_look_up(struct binary *binary, uint64_t address, struct texts *texts,
                    struct inline_chain *chain);

/* The module's build-id in hexadecimal; empty if it has none. */
struct build_id_text {
    char text[2 * sizeof((struct trace_code_module *)0)->build_id + 1];
} build_id_text(const struct trace_code_module *module);
