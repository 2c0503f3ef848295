#include "cli/options/view.h"

#include <string.h>

#include "base/containers/array.h"
#include "base/program/amount.h"
#include "output/json/json.h"

const struct command_option view_option_table[] = {
    {"format", 'f', "text|json|markdown|html", "What to write (default: as FILE ends, else text)"},
    {"output", 'o', "FILE", "Write there instead of to stdout"},
    {"top", 0, "N", "Entries in each list, or \"all\" (default: 10; 1000 in JSON)"},
    {0},
};

static enum view_format format_for_path(const char *path)
{
    static const char *const endings[] = {".txt", ".json", ".md", ".html"}; /* By view_format. */
    const char *ending = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; ending && i < LENGTH(endings); i++) {
        if (strcmp(ending, endings[i]) == 0)
            return i;
    }
    return VIEW_TEXT;
}

bool view_options_parse(struct view_options *options, const struct arguments *arguments)
{
    *options = (struct view_options){.path = argument(arguments, "output")};
    int format = argument_choice(arguments, "format");
    if (format < 0)
        return false;
    options->format =
        argument(arguments, "format") ? (enum view_format)format : format_for_path(options->path);

    const char *top = argument(arguments, "top");
    struct amount count = {options->format == VIEW_JSON ? JSON_TOP : REPORT_TOP};
    if (top && strcmp(top, "all") == 0) {
        count.value = SIZE_MAX;
    } else if (top && (amount_parse(top, AMOUNT_COUNT, &count) || !count.value)) {
        usage_error(arguments->command, "--top takes a number from 1 up or \"all\", not \"%s\"",
                    top);
        return false;
    }
    options->top = count.value;
    return symbol_options_parse(&options->symbols, arguments);
}
