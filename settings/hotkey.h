/* A key with its modifiers, as in `F12` or `Ctrl+Shift+M`. Keys are X11's keysyms. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/text/slice.h"

#define HOTKEY_MODIFIER_COUNT 4

struct hotkey_modifier {
    const char *name;
    uint32_t left, right; /* The keysyms of its two keys. */
};

extern const struct hotkey_modifier hotkey_modifiers[HOTKEY_MODIFIER_COUNT];

/* All zeros is no key. */
struct hotkey {
    uint32_t keysym;    /* For a letter, that of its lower case. */
    uint32_t modifiers; /* Bit n stands for hotkey_modifiers[n]. */
};

/* Returns NULL, or a static phrase saying what is wrong; `key` is then unchanged. */
const char *hotkey_parse(struct slice text, struct hotkey *key);

/* Writes what hotkey_parse() reads, cut to fit `size`. */
void hotkey_format(const struct hotkey *key, char *text, size_t size);
