#include "base/text/size.h"

#include <string.h>

#include "base/text/slice.h"

#define NOT_A_SIZE "not a size; write it like 4096, 512MiB, 1.5 GB or 2g"
#define TOO_LARGE "too large a size"
#define AMBIGUOUS \
    "ambiguous, as the comma may mark thousands or decimals; leave it out, or write a point"

/* Only these can mark thousands. The first two can also mark decimals. */
static const char *const marks[] = {".",      ",",      "_",      "'",     " ",
                                    "\u00a0", "\u202f", "\u2009", "\u2019"};
enum {
    POINT,
    COMMA,
    NO_MARK = -1
};

#define MAX_GROUPS 8

/* Runs of digits, each after the first with the mark before it. */
struct number {
    unsigned count;
    struct slice digits[MAX_GROUPS];
    int mark[MAX_GROUPS];
};

/* Steps past a mark only if a digit follows it. */
static int take_mark(struct slice *text)
{
    for (int mark = 0; mark < (int)LENGTH(marks); mark++) {
        struct slice rest = *text;

        if (slice_take(&rest, marks[mark]) && rest.at < rest.end && ascii_is_digit(*rest.at)) {
            *text = rest;
            return mark;
        }
    }
    return NO_MARK;
}

static void take_number(struct slice *text, struct number *number)
{
    int mark = NO_MARK;

    do {
        const char *start = text->at;

        while (text->at < text->end && ascii_is_digit(*text->at))
            text->at++;
        number->digits[number->count] = (struct slice){start, text->at};
        number->mark[number->count++] = mark;
    } while (number->count < MAX_GROUPS && (mark = take_mark(text)) != NO_MARK);
}

/* Whether the first `count` runs read as one number grouped in thousands. */
static bool is_grouped(const struct number *number, unsigned count)
{
    size_t leading = slice_length(number->digits[0]);

    if (leading < 1 || leading > 3 || *number->digits[0].at == '0')
        return false;
    for (unsigned i = 1; i < count; i++) {
        if (slice_length(number->digits[i]) != 3 || number->mark[i] != number->mark[1])
            return false;
    }
    return true;
}

/* Takes the decimals, if any, off the end of `number`. */
static const char *split_fraction(struct number *number, uint64_t unit, struct slice *fraction)
{
    unsigned last = number->count - 1;
    int mark = number->mark[last];

    if (last == 1 && mark == COMMA && is_grouped(number, 2))
        return unit == 1 ? NULL : AMBIGUOUS; /* Bytes have no decimals. */
    if (last == 1 && mark == POINT && is_grouped(number, 2) && unit == 1)
        return "ambiguous, as the point may mark thousands or decimals; leave it out";
    if ((mark == POINT || mark == COMMA) && (last == 1 || mark != number->mark[1]))
        *fraction = number->digits[--number->count];
    return number->count == 1 || is_grouped(number, number->count) ? NULL : NOT_A_SIZE;
}

/* The bytes in one of `name`, or 0. */
static uint64_t unit_size(struct slice name)
{
    static const struct {
        uint64_t bytes;
        const char *names[5];
    } units[] = {
        {1, {"", "b", "byte", "bytes"}},
        {1000, {"kb", "kilobyte", "kilobytes"}},
        {1000000, {"mb", "megabyte", "megabytes"}},
        {1000000000, {"gb", "gigabyte", "gigabytes"}},
        {1000000000000, {"tb", "terabyte", "terabytes"}},
        {UINT64_C(1) << 10, {"k", "ki", "kib", "kibibyte", "kibibytes"}},
        {UINT64_C(1) << 20, {"m", "mi", "mib", "mebibyte", "mebibytes"}},
        {UINT64_C(1) << 30, {"g", "gi", "gib", "gibibyte", "gibibytes"}},
        {UINT64_C(1) << 40, {"t", "ti", "tib", "tebibyte", "tebibytes"}},
    };

    for (size_t i = 0; i < LENGTH(units); i++) {
        for (size_t j = 0; j < LENGTH(units[i].names) && units[i].names[j]; j++) {
            if (slice_is(name, units[i].names[j]))
                return units[i].bytes;
        }
    }
    return 0;
}

/* 0.DIGITS times `unit`, rounded to the nearest. Exact for any number of digits. */
static uint64_t scale_fraction(struct slice digits, uint64_t unit)
{
    uint64_t halves = 0;

    while (digits.end > digits.at)
        halves = (halves + 2 * unit * (uint64_t)(*--digits.end - '0')) / 10;
    return (halves + 1) / 2;
}

const char *size_parse(const char *text, uint64_t *bytes)
{
    struct slice rest = slice_trim(slice_of(text)), fraction = {text, text};
    struct number number = {0};

    if (slice_take(&rest, "-"))
        return "a size cannot be negative";
    slice_take(&rest, "+");
    take_number(&rest, &number);
    if (number.count == 1 && !slice_length(number.digits[0]))
        return NOT_A_SIZE;

    uint64_t unit = unit_size(slice_trim(rest));
    if (!unit)
        return "unknown unit; use B, KiB, MiB, GiB, TiB, or kB, MB, GB, TB";
    const char *problem = split_fraction(&number, unit, &fraction);
    if (problem)
        return problem;
    if (unit == 1 && strspn(fraction.at, "0") < slice_length(fraction))
        return "a fraction of a byte; is the unit missing?";

    uint64_t total = 0;
    for (unsigned i = 0; i < number.count; i++) {
        uint64_t group = 0;

        if ((slice_length(number.digits[i]) && !slice_take_number(&number.digits[i], &group)) ||
            __builtin_mul_overflow(total, 1000, &total) ||
            __builtin_add_overflow(total, group, &total))
            return TOO_LARGE;
    }
    if (__builtin_mul_overflow(total, unit, &total) ||
        __builtin_add_overflow(total, scale_fraction(fraction, unit), &total))
        return TOO_LARGE;
    *bytes = total;
    return NULL;
}
