#include "base/program/amount.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/program/memory.h"
#include "base/text/size.h"

#define WHOLE 1000000

/* Percentages and counts are read as sizes, so that all numbers follow the same rules. */
static const char *parse_percent(const char *text, size_t length, struct amount *amount)
{
    char *size = new_text("%.*s MB", (int)length, text);
    uint64_t millions = 0;
    const char *problem = size_parse(size, &millions);
    free(size);
    if (problem)
        return "not a percentage; write it like 5% or 2.5%";
    *amount = (struct amount){millions / 100, true};
    return NULL;
}

static bool has_letter(const char *text)
{
    while (*text && !isalpha((unsigned char)*text))
        text++;
    return *text;
}

const char *amount_parse(const char *text, enum amount_form form, struct amount *amount)
{
    size_t length = strlen(text);
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    bool percent = length && text[length - 1] == '%';

    if (percent && form == AMOUNT_SIZE_OR_PERCENT)
        return parse_percent(text, length - 1, amount);
    *amount = (struct amount){0};
    if (form != AMOUNT_COUNT)
        return percent ? "a percentage means nothing here; give a size"
                       : size_parse(text, &amount->value);
    if (has_letter(text) || size_parse(text, &amount->value))
        return "not a count; write a whole number, like 4096";
    return NULL;
}

uint64_t amount_of(const struct amount *amount, uint64_t whole)
{
    if (!amount->percent)
        return amount->value;
    uint64_t high, low;
    if (__builtin_mul_overflow(whole / WHOLE, amount->value, &high) ||
        __builtin_mul_overflow(whole % WHOLE, amount->value, &low) ||
        __builtin_add_overflow(high, low / WHOLE, &high))
        return UINT64_MAX;
    return high;
}
