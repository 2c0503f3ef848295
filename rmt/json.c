#include "rmt/json.h"

#include <stdbool.h>
#include <string.h>

#define MAX_DEPTH 64

static char peek(const struct rmt_json *json)
{
    return (char)(json->at && json->at < json->end ? *json->at : '\0');
}

static bool is_one_of(char character, const char *set)
{
    return character && strchr(set, character);
}

static bool is_space(char character)
{
    return character == ' ' || character == '\t' || character == '\r' || character == '\n';
}

/* Skips white space, then `character` if it is next. */
static bool accept(struct rmt_json *json, char character)
{
    while (is_space(peek(json)))
        json->at++;
    if (!character || peek(json) != character)
        return false;
    json->at++;
    return true;
}

static bool skip_string(struct rmt_json *json)
{
    if (!accept(json, '"'))
        return false;
    for (bool escaped = false; peek(json); json->at++) {
        if (*json->at == '"' && !escaped)
            return accept(json, '"');
        escaped = *json->at == '\\' && !escaped;
    }
    return false;
}

static bool skip_value(struct rmt_json *json, unsigned depth)
{
    bool object = accept(json, '{');

    if (object || accept(json, '[')) {
        char close = object ? '}' : ']';

        if (accept(json, close))
            return true;
        do {
            if (depth == MAX_DEPTH || (object && !(skip_string(json) && accept(json, ':'))) ||
                !skip_value(json, depth + 1))
                return false;
        } while (accept(json, ','));
        return accept(json, close);
    }
    if (peek(json) == '"')
        return skip_string(json);

    const char *start = json->at;
    while (is_one_of(peek(json), "0123456789+-.Etruefalsn"))
        json->at++;
    return json->at > start;
}

const char *rmt_json_find_error(struct rmt_json document)
{
    return skip_value(&document, 0) ? NULL : document.at;
}

/* Moves to the value under one key. */
static bool enter(struct rmt_json *json, const char *key, size_t size)
{
    if (key[0] == '0')
        return accept(json, '[') && !accept(json, ']');
    if (!accept(json, '{') || accept(json, '}'))
        return false;
    do {
        accept(json, '\0');
        const char *name = json->at + 1;
        skip_string(json);
        bool found = (size_t)(json->at - name) == size + 1 && !memcmp(name, key, size);
        accept(json, ':');
        if (found)
            return true;
        skip_value(json, 0);
    } while (accept(json, ','));
    return false;
}

struct rmt_json rmt_json_find(struct rmt_json value, const char *path)
{
    while (*path) {
        size_t size = strcspn(path, ".");

        if (!enter(&value, path, size))
            return (struct rmt_json){0};
        path += size + (path[size] == '.');
    }
    return value;
}

uint64_t rmt_json_number(struct rmt_json value)
{
    uint64_t number = 0;

    for (accept(&value, '\0'); is_one_of(peek(&value), "0123456789"); value.at++) {
        if (__builtin_mul_overflow(number, 10, &number) ||
            __builtin_add_overflow(number, *value.at - '0', &number))
            return UINT64_MAX;
    }
    return number;
}

static uint32_t take_hex(struct rmt_json *json)
{
    uint32_t code = 0;

    for (int i = 0; i < 4 && is_one_of(peek(json), "0123456789abcdefABCDEF"); i++, json->at++)
        code = code << 4 | (*json->at <= '9' ? *json->at - '0' : (*json->at | 0x20) - 'a' + 10);
    return code;
}

/* The character that an escape stands for. Its backslash has been taken. */
static uint32_t take_escape(struct rmt_json *json)
{
    static const char letters[] = "bfnrt", meanings[] = "\b\f\n\r\t";
    char letter = *json->at++;

    if (letter != 'u')
        return (uint8_t)(is_one_of(letter, letters) ? meanings[strchr(letters, letter) - letters]
                                                    : letter);

    uint32_t code = take_hex(json);
    if ((code & 0xfc00) != 0xd800 || json->end - json->at < 2 || memcmp(json->at, "\\u", 2) != 0)
        return code;
    json->at += 2;
    return 0x10000 + ((code & 0x3ff) << 10 | (take_hex(json) & 0x3ff));
}

static size_t put_utf8(char *to, uint32_t code)
{
    size_t size = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;

    for (size_t i = size - 1; i > 0; i--, code >>= 6)
        to[i] = (char)(0x80 | (code & 0x3f));
    to[0] = (char)(size == 1 ? code : 0xff00u >> size | code);
    return size;
}

void rmt_json_string(struct rmt_json value, char *to, size_t capacity)
{
    bool is_string = accept(&value, '"');
    size_t length = 0;

    while (is_string && *value.at != '"' && length + 4 < capacity) {
        char byte = *value.at++;

        if (byte == '\\')
            length += put_utf8(to + length, take_escape(&value));
        else
            to[length++] = byte;
    }
    to[length] = '\0';
}
