/* The options that `report` and `diff` share: what to write, where, and how much. */
#pragma once

#include "cli/options/symbols.h"

/* In the order of --format's choices. */
enum view_format {
    VIEW_TEXT,
    VIEW_JSON,
    VIEW_MARKDOWN,
    VIEW_HTML,
};

struct view_options {
    enum view_format format;
    const char *path; /* Or NULL. */
    size_t top;       /* SIZE_MAX for all. */
    struct symbol_options symbols;
};

/* --format, --output and --top. */
extern const struct command_option view_option_table[];

/* Reads that table and symbol_option_table. Returns false after saying why. Either way the caller
 * frees `symbols`. */
bool view_options_parse(struct view_options *options, const struct arguments *arguments);
