#include "cli/options/symbols.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/program/memory.h"
#include "base/program/message.h"

#define MAX_SITE_DEPTH 64

const struct command_option symbol_option_table[] = {
    {"allocator", 0, "PATTERN", "Skip matching frames when naming a site; may be repeated"},
    {"no-default-allocators", 0, NULL, "Do not skip VMA, wgpu, Zink and the like"},
    {"site-depth", 0, "N", "Function names in a site (default 3)"},
    {"symbol-folder", 0, "FOLDER", "Also look here for binaries and debug files; may be repeated"},
    {0},
};

void symbol_options_add_allocator(struct symbol_options *options, const char *pattern)
{
    *APPEND(options->allocators, options->allocator_count) = pattern;
}

static bool parse_site_depth(struct symbol_options *options, const char *value)
{
    unsigned long depth = value[strspn(value, "0123456789")] ? 0 : strtoul(value, NULL, 10);

    if (depth < 1 || depth > MAX_SITE_DEPTH) {
        say_error("--site-depth takes a number from 1 to %d, not '%s'", MAX_SITE_DEPTH, value);
        return false;
    }
    options->site_depth = depth;
    return true;
}

static bool parse_folder(struct symbol_options *options, const char *value)
{
    struct stat status;

    if (stat(value, &status) != 0 || !S_ISDIR(status.st_mode)) {
        say_error("--symbol-folder: '%s' is not a folder", value);
        return false;
    }
    *APPEND(options->folders, options->folder_count) = value;
    return true;
}

bool symbol_options_parse(struct symbol_options *options, const struct arguments *arguments)
{
    bool good = true;
    options->warn = say_warning;

    for (size_t i = 0; good && i < arguments->option_count; i++) {
        const char *name = arguments->options[i].option->name, *value = arguments->options[i].value;

        if (strcmp(name, "allocator") == 0)
            symbol_options_add_allocator(options, value);
        else if (strcmp(name, "no-default-allocators") == 0)
            options->no_default_allocators = true;
        else if (strcmp(name, "site-depth") == 0)
            good = parse_site_depth(options, value);
        else if (strcmp(name, "symbol-folder") == 0)
            good = parse_folder(options, value);
    }
    return good;
}

void symbol_options_free(struct symbol_options *options)
{
    free(options->allocators);
    free(options->folders);
    *options = (struct symbol_options){0};
}
