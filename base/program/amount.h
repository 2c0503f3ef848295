/* A size, a count or a percentage, as people type them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum amount_form {
    AMOUNT_SIZE,
    AMOUNT_COUNT,
    AMOUNT_SIZE_OR_PERCENT,
};

struct amount {
    uint64_t value; /* For a percentage, millionths of the whole. */
    bool percent;
};

/* Returns NULL, or a static phrase that says what is wrong, as size_parse() does. */
const char *amount_parse(const char *text, enum amount_form form, struct amount *amount);

/* The amount itself, or that share of `whole`, rounded down. */
uint64_t amount_of(const struct amount *amount, uint64_t whole);
