/* The keys by which the aggregator can sum objects.
 *
 * A name is compared whole. Two names are *similar* if they are equal without their digits, as
 * "decal_7" and "decal_12" are, and the objects of one origin have similar names. */
#pragma once

#include "analysis/model/lifetime.h"

#define PATH_SEPARATORS "/\\" /* In the names of assets. */

#define KEY_PARTS 5

/* What the objects of a group have in common. Any member may be zero. */
struct group_key {
    uint64_t parts[KEY_PARTS]; /* Numbers, or pointers that are compared as such. */
    const char *text;          /* Compared by its letters. */
    size_t length;             /* If not 0, only so many of them. */
    bool ignores_numbers;      /* In the text. */
};

/* A key is equal for the rows of one group, also across the states of one capture. */
typedef struct group_key key_function(const struct lifetime *row, const void *data);

/* The keys that users can ask for, as X(constant, name). */
#define GROUPINGS(X) X(NAME, name) X(SITE, site) X(KIND, kind) X(FORMAT, format) X(HEAP, heap)

enum grouping {
#define X(constant, name) GROUP_BY_##constant,
    GROUPINGS(X)
#undef X
    GROUPING_COUNT,
};

#define X(constant, name) key_function key_by_##name;
GROUPINGS(X)
#undef X

key_function key_by_similar_name, key_by_size;
key_function key_by_stack; /* All its frames, but for those in allocators. */

/* Objects that one line of the program made for one purpose. They have the same stack and kind, the
 * same format or heap, and similar names. If the stack says nothing, they also have the same size
 * and usage. Leaks and culprits are listed this way. */
key_function key_by_origin;

key_function *grouping_key(enum grouping by);
const char *grouping_name(enum grouping by);

/* The row's name, site, kind, format or heap, or NULL if it has none. */
const char *grouping_label(const struct lifetime *row, enum grouping by);

/* What tells a row from others of its kind: the heap of memory, or the format of an image. */
const char *kind_detail(const struct lifetime *row);

/* Writes the key's text as it is compared, without a NUL, and returns its length. */
size_t key_copy_text(const struct group_key *key, char *out, size_t capacity);

/* "decal_#" for "decal_12": how similar names are shown. For the caller to free. */
char *mask_numbers(const char *name);

/* The length of a path up to and with its last separator. NULL has 0. */
size_t path_folder_length(const char *path);

/* The same as mask_numbers(), but a path keeps the numbers in its folders. */
char *mask_file_name(const char *name);
