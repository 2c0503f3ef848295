#include "cli/options/view.h"

#include <string.h>

#include "base/containers/array.h"
#include "base/program/amount.h"
#include "base/program/path.h"
#include "output/json/json.h"

static enum view_format format_for_path(const char *path)
{
    static const char *const endings[] = {[VIEW_TEXT] = ".txt",
                                          [VIEW_JSON] = ".json",
                                          [VIEW_MARKDOWN] = ".md",
                                          [VIEW_HTML] = ".html",
                                          [VIEW_CSV] = ".csv"};
    for (size_t i = 0; path && i < LENGTH(endings); i++) {
        if (path_has_ending(path, endings[i]))
            return i;
    }
    return VIEW_TEXT;
}

bool view_options_parse(struct view_options *options, const struct arguments *arguments,
                        enum view_format last)
{
    *options = (struct view_options){.path = argument(arguments, "output")};
    int format = argument_choice(arguments, "format");
    if (format < 0)
        return false;
    options->format =
        argument(arguments, "format") ? (enum view_format)format : format_for_path(options->path);
    if (options->format > last) {
        usage_error(arguments->command,
                    "%s is named as a format that cannot be written here; choose another name, or "
                    "give --format",
                    options->path);
        return false;
    }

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
    options->fit = !top;
    return true;
}
