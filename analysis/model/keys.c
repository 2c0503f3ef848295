#include "analysis/model/keys.h"

#include "analysis/model/describe.h"
#include "base/program/memory.h"
#include "base/text/slice.h"

/* For texts of which equal ones are the same pointer. */
static struct group_key key_of_pointer(const char *text)
{
    return (struct group_key){{(uintptr_t)text}};
}

struct group_key key_by_name(const struct lifetime *row, const void *data)
{
    return (struct group_key){.text = lifetime_name(row)};
}

struct group_key key_by_similar_name(const struct lifetime *row, const void *data)
{
    return (struct group_key){.text = lifetime_name(row), .ignores_numbers = true};
}

struct group_key key_by_site(const struct lifetime *row, const void *data)
{
    return key_of_pointer(row->stack->path);
}

struct group_key key_by_stack(const struct lifetime *row, const void *data)
{
    return (struct group_key){{(uintptr_t)row->stack->identity}};
}

struct group_key key_by_kind(const struct lifetime *row, const void *data)
{
    return key_of_pointer(lifetime_kind_name(row));
}

struct group_key key_by_format(const struct lifetime *row, const void *data)
{
    return key_of_pointer(lifetime_format(row));
}

struct group_key key_by_heap(const struct lifetime *row, const void *data)
{
    return (struct group_key){{row->heap}};
}

struct group_key key_by_size(const struct lifetime *row, const void *data)
{
    return (struct group_key){{row->bytes}};
}

struct group_key key_by_origin(const struct lifetime *row, const void *data)
{
    struct group_key key = key_by_similar_name(row, NULL);
    key.parts[0] = (uintptr_t)row->stack->identity;
    key.parts[1] = (uintptr_t)lifetime_kind_name(row);
    key.parts[2] = (uintptr_t)kind_detail(row);
    if (row->stack->says_nothing) {
        key.parts[3] = row->bytes;
        key.parts[4] = lifetime_usage(row);
    }
    return key;
}

key_function *grouping_key(enum grouping by)
{
#define X(constant, name) key_by_##name,
    static key_function *const keys[] = {GROUPINGS(X)};
#undef X
    return keys[by];
}

const char *grouping_name(enum grouping by)
{
#define X(constant, name) #name,
    static const char *const names[] = {GROUPINGS(X)};
#undef X
    return names[by];
}

const char *grouping_label(const struct lifetime *row, enum grouping by)
{
    switch (by) {
    case GROUP_BY_NAME:
        return lifetime_name(row);
    case GROUP_BY_SITE:
        return symbol_stack_label(row->stack);
    case GROUP_BY_KIND:
        return lifetime_kind_name(row);
    case GROUP_BY_FORMAT:
        return lifetime_format(row);
    default:
        return trace_heap_name(row->heap);
    }
}

const char *kind_detail(const struct lifetime *row)
{
    return lifetime_is_memory(row) ? trace_heap_name(row->heap) : lifetime_format(row);
}

size_t key_copy_text(const struct group_key *key, char *out, size_t capacity)
{
    size_t length = 0;
    for (const char *at = key->text; at && *at && length < capacity; at++) {
        if (key->length && at == key->text + key->length)
            break;
        if (!key->ignores_numbers || !ascii_is_digit(*at))
            out[length++] = *at;
    }
    return length;
}

char *mask_numbers(const char *name)
{
    char *masked = new_array(strlen(name) + 1, 1), *end = masked;
    for (const char *at = name; *at; at++) {
        if (!ascii_is_digit(*at))
            *end++ = *at;
        else if (!ascii_is_digit(at[1]))
            *end++ = '#';
    }
    return masked;
}

size_t path_folder_length(const char *path)
{
    size_t length = path ? strlen(path) : 0;
    while (length && !strchr(PATH_SEPARATORS, path[length - 1]))
        length--;
    return length;
}

char *mask_file_name(const char *name)
{
    const size_t folder = path_folder_length(name);
    char *file = mask_numbers(name + folder), *masked = new_text("%.*s%s", (int)folder, name, file);
    free(file);
    return masked;
}
