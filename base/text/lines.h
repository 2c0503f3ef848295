/* The lines of a settings or budget file, as people's editors save them. An INI library would
 * refuse forms that both files accept. */
#pragma once

#include "base/system/error.h"
#include "base/text/slice.h"

#define LINES_NOT_UTF8 "not UTF-8 text; save the file as UTF-8"

/* Converts UTF-16 that starts with a byte-order mark to UTF-8. Anything else, and whatever cannot
 * be converted, is copied unchanged, so the caller must check what it uses. Writes at most 2 *
 * `size` bytes, and returns their end. UTF-8's own mark stays; slice_trim() takes it for a
 * blank. */
char *lines_decode(const void *content, size_t size, char *out);

/* Whether the text is valid UTF-8. */
bool lines_is_utf8(struct slice text);

/* For an INI file. Refuses the first line that has a NUL, or that is not UTF-8 before its comment.
 * Returns 0, or -1 with `error` set to "PATH:LINE: ...". */
int lines_check_ini(struct slice text, const char *path, struct error *error);

/* Takes one line off `rest`. It ends with LF, CR or both. */
struct slice lines_next(struct slice *rest);

enum quoting {
    UNQUOTED,
    QUOTED,
    BADLY_QUOTED, /* The quote is not closed, or more than a comment follows. */
};

/* If the text is QUOTED, narrows it to what the quotes hold. */
enum quoting lines_unquote(struct slice *text, const char *comment_starts);
