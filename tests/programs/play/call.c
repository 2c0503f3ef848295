/* Reading the words of a command. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "tests/programs/play/play.h"

void call_parse(struct call *call, char *line)
{
    char *rest = strdup(line);

    CHECK(rest);
    *call = (struct call){.line = line, .split = rest};
    for (char *word; call->count < MAX_WORDS && (word = strsep(&rest, " "));) {
        if (*word)
            call->words[call->count++] = word;
    }
}

void call_finish(struct call *call)
{
    free(call->line);
    free(call->split);
}

const char *call_word(const struct call *call, size_t index)
{
    if (index >= call->count)
        die("'%s' lacks an argument", call->line);
    return call->words[index];
}

uint64_t parse_number(const char *text)
{
    static const char *const units[] = {"", "KiB", "MiB", "GiB"};
    char *unit;
    uint64_t value = strtoull(text, &unit, 0);

    for (size_t i = 0; unit != text && i < COUNT_OF(units); i++) {
        if (strcmp(unit, units[i]) == 0)
            return value << (10 * i);
    }
    die("'%s' is not a number", text);
}

uint64_t call_number(const struct call *call, size_t index)
{
    return parse_number(call_word(call, index));
}

uint64_t call_number_or(const struct call *call, size_t index, uint64_t fallback)
{
    return index < call->count ? call_number(call, index) : fallback;
}

const char *call_text(struct call *call, size_t index)
{
    if (index >= call->count)
        return "";

    char *text = call->line + (call->words[index] - call->split), *out = text;
    for (const char *in = text; *in; out++) {
        if (in[0] == '\\' && in[1] == 'x' && isxdigit(in[2]) && isxdigit(in[3])) {
            *out = (char)strtol((char[]){in[2], in[3], '\0'}, NULL, 16);
            in += 4;
        } else {
            *out = *in++;
        }
    }
    *out = '\0';
    return text;
}

const char *call_option(const struct call *call, const char *key)
{
    size_t length = strlen(key);

    for (size_t i = 1; i < call->count; i++) {
        if (strncmp(call->words[i], key, length) == 0 && call->words[i][length] == '=')
            return call->words[i] + length + 1;
    }
    return NULL;
}

uint64_t call_number_option(const struct call *call, const char *key, uint64_t fallback)
{
    const char *value = call_option(call, key);

    return value ? parse_number(value) : fallback;
}
