#include "cli/options/symbols.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/symbols/debuginfod.h"
#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/program/path.h"

#define MAX_SITE_DEPTH 64

const struct command_option symbol_option_table[] = {
    {"allocator", 0, "PATTERN",
     "Leave matching frames, such as your own wrappers, out of creation sites; may be repeated"},
    {"no-default-allocators", 0, NULL, "Do not skip VMA, wgpu, Zink and the like"},
    {"site-depth", 0, "N", "Function names in a site (default: 3, and more where stacks differ)"},
    {"symbol-folder", 0, "FOLDER", "Also look here for binaries and debug files; may be repeated"},
    {"debuginfod", 0, NULL, "Ask the servers in DEBUGINFOD_URLS for missing debug files"},
    {0},
};

/* Returns STATUS_OK, or another status after saying why. */
static int parse_option(struct symbol_options *options, const char *name, const char *value)
{

    if (strcmp(name, "allocator") == 0) {
        *APPEND(options->allocators, options->allocator_count) = value;
    } else if (strcmp(name, "no-default-allocators") == 0) {
        options->no_default_allocators = true;
    } else if (strcmp(name, "debuginfod") == 0) {
        const char *servers = getenv("DEBUGINFOD_URLS");
        if (!servers || !*servers)
            return say_error("--debuginfod needs the address of a server in DEBUGINFOD_URLS");
        const char *problem = debuginfod_load();
        if (problem)
            return say_error("--debuginfod needs elfutils' client library: %s", problem);
        options->debuginfod = true;
    } else if (strcmp(name, "site-depth") == 0) {
        unsigned long depth = value[strspn(value, "0123456789")] ? 0 : strtoul(value, NULL, 10);
        if (depth < 1 || depth > MAX_SITE_DEPTH)
            return say_error("--site-depth takes a number from 1 to %d, not '%s'", MAX_SITE_DEPTH,
                             value);
        options->site_depth = depth;
    } else if (strcmp(name, "symbol-folder") == 0) {
        if (!path_is_folder(value))
            return say_error("--symbol-folder: '%s' is not a folder", value);
        *APPEND(options->folders, options->folder_count) = value;
    }
    return STATUS_OK;
}

bool symbol_options_parse(struct symbol_options *options, const struct arguments *arguments)
{
    options->warn = say_warning;
    for (size_t i = 0; i < arguments->option_count; i++) {
        if (parse_option(options, arguments->options[i].option->name, arguments->options[i].value))
            return false;
    }
    return true;
}

void symbol_options_free(struct symbol_options *options)
{
    free(options->allocators);
    free(options->folders);
    *options = (struct symbol_options){0};
}
