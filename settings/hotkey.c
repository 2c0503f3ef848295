#include "settings/hotkey.h"

#include <stdio.h>

#include "base/text/phrase.h"

const struct hotkey_modifier hotkey_modifiers[HOTKEY_MODIFIER_COUNT] = {
    {"Ctrl", 0xffe3, 0xffe4},
    {"Alt", 0xffe9, 0xffea},
    {"Shift", 0xffe1, 0xffe2},
    {"Super", 0xffeb, 0xffec},
};

/* A row with a count stands for that many keys, whose names end in a number from `first` on. */
static const struct key_row {
    const char *name;
    uint32_t keysym, first, count;
} keys[] = {
    {"F", 0xffbe, 1, 24},    {"KP_", 0xffb0, 0, 10},  {"Print", 0xff61},
    {"Pause", 0xff13},       {"Scroll_Lock", 0xff14}, {"Insert", 0xff63},
    {"Delete", 0xffff},      {"Home", 0xff50},        {"End", 0xff57},
    {"Page_Up", 0xff55},     {"Page_Down", 0xff56},   {"Menu", 0xff67},
    {"Escape", 0xff1b},      {"Tab", 0xff09},         {"Return", 0xff0d},
    {"BackSpace", 0xff08},   {"space", ' '},          {"KP_Add", 0xffab},
    {"KP_Subtract", 0xffad}, {"KP_Multiply", 0xffaa}, {"KP_Divide", 0xffaf},
    {"KP_Enter", 0xff8d},
};

/* 0 if there is no such key. */
static uint32_t find_keysym(struct slice name)
{
    if (slice_length(name) == 1 && *name.at > ' ' && *name.at <= '~')
        return (uint32_t)ascii_lower(*name.at); /* ASCII's characters are their own keysyms. */
    for (const struct key_row *row = keys; row < keys + LENGTH(keys); row++) {
        struct slice rest = name;
        uint64_t number = 0;
        if (!slice_take(&rest, row->name) || (row->count && !slice_take_number(&rest, &number)))
            continue;
        if (rest.at == rest.end && (!row->count || number - row->first < row->count))
            return row->keysym + (uint32_t)(number - row->first);
    }
    return 0;
}

/* Steps past a modifier and its `+`. Returns its bit, or 0. */
static uint32_t take_modifier(struct slice *text)
{
    struct slice rest = *text, word = slice_trim(slice_split(&rest, "+"));
    if (slice_is(word, "Control")) /* as X11 spells it */
        word = slice_of("Ctrl");
    for (unsigned i = 0; i < HOTKEY_MODIFIER_COUNT; i++) {
        if (slice_is(word, hotkey_modifiers[i].name)) {
            *text = slice_trim(rest);
            return 1u << i;
        }
    }
    return 0;
}

const char *hotkey_parse(struct slice text, struct hotkey *key)
{
    struct hotkey parsed = {0};
    if (!slice_is(text, "") && !slice_is(text, "none") && !slice_is(text, "off")) {
        for (uint32_t bit; (bit = take_modifier(&text));)
            parsed.modifiers |= bit;
        if (!(parsed.keysym = find_keysym(text)))
            return "not a key; try F12, Pause, Shift+F1 or Ctrl+Alt+M";
    }
    *key = parsed;
    return NULL;
}

static struct phrase key_name(uint32_t keysym)
{
    for (const struct key_row *row = keys; row < keys + LENGTH(keys); row++) {
        if (keysym - row->keysym < row->count)
            return phrase("%s%u", row->name, keysym - row->keysym + row->first);
        if (keysym == row->keysym)
            return phrase("%s", row->name);
    }
    return phrase("%c", (char)keysym);
}

void hotkey_format(const struct hotkey *key, char *text, size_t size)
{
    struct phrase whole = key_name(key->keysym);
    for (unsigned i = HOTKEY_MODIFIER_COUNT; i-- > 0;) {
        if (key->modifiers >> i & 1)
            whole = phrase("%s+%s", hotkey_modifiers[i].name, whole.text);
    }
    snprintf(text, size, "%s", whole.text);
}
