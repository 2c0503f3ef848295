#include "analysis/symbols/placeholder.h"

#include "base/text/slice.h"

/* A number and ")" follow each. */
static const char *const starts[] = {
    /* DXVK */
    "Image (",
    "Buffer (",
    "Global buffer (",
    "Video memory (",
    "Mapped video memory (",
    "Cached system memory (",
    "Write-combined system memory (",
    "Unspecified memory (",
    /* vkd3d-proton */
    "Committed Texture (zeroed) (cookie ",
    "Committed Texture (not-zeroed) (cookie ",
    "Committed Texture (cookie ",
    "Placed Texture (cookie ",
    "Reserved Resource (cookie ",
    "Heap (zeroed) (cookie ",
    "Heap (not-zeroed) (cookie ",
    "Heap (cookie ",
    "Chunk (cookie ",
    "GlobalBuffer (cookie ",
    "ImageView (cookie ",
    "BufferView (cookie ",
    "Sampler (cookie ",
};

bool name_is_placeholder(const char *name)
{
    if (!name || !ends_with(name, ")"))
        return false;
    for (size_t i = 0; i < LENGTH(starts); i++) {
        if (!starts_with(name, starts[i]))
            continue;
        const char *number = name + strlen(starts[i]);
        const size_t digits = strspn(number, "0123456789");
        if (digits && strcmp(number + digits, ")") == 0)
            return true;
    }
    return false;
}
