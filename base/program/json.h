/* Building JSON with json-c. With a NULL key, a value is appended to an array. */
#pragma once

#include <stdio.h>

#include <json-c/json.h>
#include <stdbool.h>

/* Takes the value, and returns it. */
json_object *json_put(json_object *parent, const char *key, json_object *value);

void json_put_null(json_object *parent, const char *key);
void json_put_bool(json_object *parent, const char *key, bool value);
void json_put_number(json_object *parent, const char *key, uint64_t value);
void json_put_signed(json_object *parent, const char *key, int64_t value);
void json_put_ratio(json_object *parent, const char *key, double value);
void json_put_hex(json_object *parent, const char *key, uint64_t value);

/* NULL becomes null. Invalid UTF-8 is replaced. */
void json_put_text(json_object *parent, const char *key, const char *text);
void json_put_texts(json_object *parent, const char *key, char *const *texts, size_t count);

/* Each returns the new, empty member. */
json_object *json_add_object(json_object *parent, const char *key);
json_object *json_add_array(json_object *parent, const char *key);

/* Writes a document so that it means the same, and has no command to a CI runner. Its lines after
 * the first are indented by `indent` more columns. */
void json_print(FILE *stream, const char *serialised, int indent);
