#include "settings/frames.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/text/slice.h"

#define NOT_FRAMES "not a frame set; write it like 100, 100,500 or 100-5-200 (first, count, step)"
#define STRING_OF(token) #token
#define TEXT_OF(macro) STRING_OF(macro)

static const char *parse_range(struct slice text, struct frame_range *range)
{
    uint64_t numbers[] = {0, 1, 1};
    size_t given = 0;

    do {
        text = slice_trim(text);
        if (!slice_take_number(&text, &numbers[given++]))
            return NOT_FRAMES;
        text = slice_trim(text);
    } while (given < LENGTH(numbers) && slice_take(&text, "-"));
    if (text.at != text.end)
        return NOT_FRAMES;

    uint64_t count = numbers[1], length;
    *range = (struct frame_range){.first = numbers[0], .last = UINT64_MAX, .step = numbers[2]};
    if (!range->step)
        return "a frame set's step cannot be 0";
    if (count && (__builtin_mul_overflow(count - 1, range->step, &length) ||
                  __builtin_add_overflow(range->first, length, &range->last)))
        return "too large a frame number";
    return NULL;
}

/* `1,000` is frames 1 and 0 to the grammar, and never to the person who typed it. */
static bool has_leading_zero(struct slice item)
{
    return slice_length(item) >= 3 && item.at[0] == '0' && ascii_is_digit(item.at[1]) &&
           ascii_is_digit(item.at[2]);
}

const char *frame_set_parse(const char *text, struct frame_set *set)
{
    const char *separator = strchr(text, ',') ? "," : ":";
    unsigned count = 0;

    set->count = 0;
    for (struct slice rest = slice_of(text); rest.at < rest.end;) {
        struct slice item = slice_split(&rest, separator);
        struct frame_range range;

        if (count && *separator == ',' && has_leading_zero(item))
            return "a comma separates frames; write thousands without one";
        if (!slice_length(slice_trim(item)))
            continue;
        const char *problem = parse_range(item, &range);
        if (problem)
            return problem;
        if (count == FRAME_SET_MAX)
            return "more than " TEXT_OF(FRAME_SET_MAX) " items; use FIRST-COUNT-STEP";
        set->ranges[count++] = range;
    }
    set->count = count;
    return NULL;
}

void frame_set_format(const struct frame_set *set, char *text, size_t size)
{
    size_t used = 0;

    if (size)
        *text = '\0';
    for (unsigned i = 0; i < set->count && used < size; i++) {
        const struct frame_range *range = &set->ranges[i];
        uint64_t count =
            range->last == UINT64_MAX ? 0 : (range->last - range->first) / range->step + 1;

        used += snprintf(text + used, size - used, "%s%" PRIu64, i ? "," : "", range->first);
        if (count != 1 && used < size)
            used += snprintf(text + used, size - used, "-%" PRIu64 "-%" PRIu64, count, range->step);
    }
}
