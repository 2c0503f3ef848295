/* The options that `report`, `check` and `diff` share: what to write, where, and how much. */
#pragma once

#include "cli/options/symbols.h"

/* In the order of --format's choices. Each command has the first few. */
enum view_format {
    VIEW_TEXT,
    VIEW_JSON,
    VIEW_MARKDOWN,
    VIEW_HTML,
    VIEW_CSV,
};

struct view_options {
    enum view_format format;
    const char *path;              /* Or NULL. */
    size_t top;                    /* SIZE_MAX for all. */
    bool fit;                      /* Markdown is to fit a comment, as no --top was given. */
    struct symbol_options symbols; /* For the caller to fill in and free. */
};

/* Rows for a command's table of options. */
#define VIEW_FORMAT_OPTION(choices)                                                \
    {                                                                              \
        "format", 'f', choices, "What to write (default: as FILE ends, else text)" \
    }
#define VIEW_OUTPUT_OPTION                                                                 \
    {                                                                                      \
        "output", 'o', "FILE", "Write there instead of to stdout", .writes = WRITES_RESULT \
    }
#define VIEW_TOP_OPTION                                                               \
    {                                                                                 \
        "top", 0, "N", "Entries in each list, or \"all\" (default: 10; 1000 in JSON)" \
    }

/* Reads those options, of which `last` is the last format. Returns false after saying why. */
bool view_options_parse(struct view_options *options, const struct arguments *arguments,
                        enum view_format last);
