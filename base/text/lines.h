/* The lines of a settings or budget file, as people's editors save them. iconv would load modules
 * into the layer's program, and an INI library would refuse forms that both files accept. */
#pragma once

#include "base/text/slice.h"

/* Writes UTF-8, UTF-16 or Latin-1 as at most 2 * `size` bytes of UTF-8, and returns their end. A
 * byte order mark stays; slice_trim() takes it for a blank. */
char *lines_decode(const void *content, size_t size, char *out);

/* Takes one line off `rest`. It ends with LF, CR or both. */
struct slice lines_next(struct slice *rest);

enum quoting {
    UNQUOTED,
    QUOTED,
    BADLY_QUOTED, /* The quote is not closed, or more than a comment follows. */
};

/* If the text is QUOTED, narrows it to what the quotes hold. */
enum quoting lines_unquote(struct slice *text, const char *comment_starts);
