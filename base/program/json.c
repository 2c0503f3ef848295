#include "base/program/json.h"

#include <inttypes.h>
#include <string.h>

#include "base/program/memory.h"
#include "base/text/log_command.h"
#include "base/text/phrase.h"
#include "base/text/utf8.h"

#define REPLACEMENT_SIZE 3 /* Of U+FFFD. */

json_object *json_put(json_object *parent, const char *key, json_object *value)
{
    int failed =
        key ? json_object_object_add(parent, key, value) : json_object_array_add(parent, value);
    must(failed ? NULL : parent);
    return value;
}

void json_put_null(json_object *parent, const char *key)
{
    json_put(parent, key, NULL);
}

void json_put_bool(json_object *parent, const char *key, bool value)
{
    json_put(parent, key, must(json_object_new_boolean(value)));
}

void json_put_number(json_object *parent, const char *key, uint64_t value)
{
    json_put(parent, key, must(json_object_new_uint64(value)));
}

void json_put_signed(json_object *parent, const char *key, int64_t value)
{
    json_put(parent, key, must(json_object_new_int64(value)));
}

void json_put_ratio(json_object *parent, const char *key, double value)
{
    json_put(parent, key, must(json_object_new_double_s(value, phrase("%.4f", value).text)));
}

void json_put_hex(json_object *parent, const char *key, uint64_t value)
{
    json_put_text(parent, key, phrase("0x%" PRIx64, value).text);
}

void json_put_text(json_object *parent, const char *key, const char *text)
{
    if (!text) {
        json_put_null(parent, key);
        return;
    }
    size_t length = strlen(text), capacity = length * REPLACEMENT_SIZE + 1;
    char *clean = new_array(capacity, 1);
    text_clean(clean, capacity, text, length);
    json_put(parent, key, must(json_object_new_string(clean)));
    free(clean);
}

void json_put_texts(json_object *parent, const char *key, char *const *texts, size_t count)
{
    json_object *array = json_add_array(parent, key);
    for (size_t i = 0; i < count; i++)
        json_put_text(array, NULL, texts[i]);
}

json_object *json_add_object(json_object *parent, const char *key)
{
    return json_put(parent, key, must(json_object_new_object()));
}

json_object *json_add_array(json_object *parent, const char *key)
{
    return json_put(parent, key, must(json_object_new_array()));
}

void json_print(FILE *stream, const char *serialised, int indent)
{
    const char *rest = serialised;
    for (const char *at = serialised; (at = strpbrk(at, "[\n")); at++) {
        if (*at == '[' && !log_command_bracket_at(serialised, at - serialised))
            continue;
        fwrite(rest, 1, at - rest, stream);
        if (*at == '[')
            fputs("\\u005b", stream);
        else
            fprintf(stream, "\n%*s", indent, "");
        rest = at + 1;
    }
    fputs(rest, stream);
}
