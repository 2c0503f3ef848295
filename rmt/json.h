/* Just enough JSON to pick values out of a document without allocating. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The text from a value's start to the document's end. `at` is NULL for a value that is missing. */
struct rmt_json {
    const char *at, *end;
};

/* NULL if `document` starts with a well-formed value, or else where it stops being one. Only a
 * document that passes may be given to the functions below. */
const char *rmt_json_find_error(struct rmt_json document);

/* Follows a path such as "gpus.0.name", in which 0 stands for the first element of an array. */
struct rmt_json rmt_json_find(struct rmt_json value, const char *path);

/* 0 if the value is missing, negative or not a number. Drops any fraction, and saturates. */
uint64_t rmt_json_number(struct rmt_json value);

/* Copies a string, unescaped and cut to fit. Any other value gives an empty one. */
void rmt_json_string(struct rmt_json value, char *to, size_t capacity);
