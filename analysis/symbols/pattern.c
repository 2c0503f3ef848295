/* Matching wildcard patterns against names, frames and stacks. */
#include <stdlib.h>
#include <string.h>

#include "analysis/symbols/symbols.h"
#include "base/program/memory.h"

static const char *next_character(const char *text)
{
    do
        text++;
    while ((*text & 0xc0) == 0x80);
    return text;
}

bool pattern_matches(const char *pattern, const char *text)
{
    /* Only the last star is ever retried, which keeps the time quadratic at worst. */
    const char *after_star = NULL, *retry = NULL;

    while (*text) {
        bool escaped = pattern[0] == '\\' && pattern[1];

        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == '?') {
            pattern++;
            text = next_character(text);
        } else if (pattern[escaped] == *text) {
            pattern += 1 + escaped;
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = retry = next_character(retry);
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

bool any_pattern_matches(const char *const *patterns, size_t count, const char *text)
{
    for (size_t i = 0; i < count; i++) {
        if (pattern_matches(patterns[i], text))
            return true;
    }
    return false;
}

static bool path_matches(const char *pattern, const char *path)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        if (pattern_matches(pattern, slash + 1))
            return true;
    }
    return pattern_matches(pattern, path);
}

static bool line_matches(const char *pattern, const struct symbol_frame *frame)
{
    char *place = new_text("%s:%u", frame->file, frame->line);
    bool matches = path_matches(pattern, place);

    free(place);
    return matches;
}

bool symbol_frame_matches(const struct symbol_frame *frame, const char *pattern)
{
    if (pattern_matches(pattern, frame->label) ||
        (frame->module && pattern_matches(pattern, frame->module)))
        return true;
    if (!frame->file)
        return false;
    return path_matches(pattern, frame->file) ||
           (strchr(pattern, ':') && !strstr(pattern, "::") && line_matches(pattern, frame));
}

bool symbol_stack_matches(const struct symbol_stack *stack, const char *pattern)
{
    for (size_t i = 0; i < stack->count; i++) {
        if (symbol_frame_matches(&stack->frames[i], pattern))
            return true;
    }
    return stack->site && pattern_matches(pattern, stack->site);
}
