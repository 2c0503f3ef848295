#include "cli/export/bytes.h"

#include <stdlib.h>

#include "cli/util/memory.h"

void bytes_reserve(struct bytes *bytes, size_t more)
{
    bytes->capacity = 2 * (bytes->size + more);
    bytes->at = must(realloc(bytes->at, bytes->capacity));
}

void put_text(struct bytes *bytes, const char *text)
{
    put_bytes(bytes, text ? text : "", text ? strlen(text) + 1 : 1);
}

void put_zeros(struct bytes *bytes, size_t count)
{
    for (; count > 8; count -= 8)
        put_word(bytes, 0);
    put_number(bytes, 0, count);
}

void bytes_drain(struct bytes *bytes, FILE *stream)
{
    if (bytes->size)
        fwrite(bytes->at, 1, bytes->size, stream);
    bytes->size = 0;
}
