/* Object names, each stored once and counted. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "trace/ledger/private.h"
#include "trace/util/hash.h"
#include "trace/util/text.h"

#define BLOCK_SIZE 65536

struct name {
    union {
        uint64_t key;
        struct name *next_unused;
    };
    uint32_t users;
    uint16_t steps; /* Its size, in NAME_SIZE_STEP. */
    char text[];
};

struct name_block {
    struct name_block *next;
    _Alignas(struct name) char space[BLOCK_SIZE];
};

static struct name *take_space(struct names *names, size_t length)
{
    const size_t steps = (offsetof(struct name, text) + length) / NAME_SIZE_STEP + 1;
    struct name *name = names->unused[steps];
    if (name) {
        names->unused[steps] = name->next_unused;
        return name;
    }

    if (names->room < steps * NAME_SIZE_STEP) {
        struct name_block *block = malloc(sizeof *block);
        if (!block)
            return NULL;
        block->next = names->blocks;
        names->blocks = block;
        names->room = sizeof block->space;
    }
    names->room -= steps * NAME_SIZE_STEP;
    name = (struct name *)(names->blocks->space + names->room);
    name->users = 0;
    name->steps = (uint16_t)steps;
    return name;
}

int name_acquire(struct names *names, const void *text, size_t size, const char **out)
{
    char clean[TRACE_MAX_TAIL + 1];
    *out = NULL;
    if (size > TRACE_MAX_TAIL || !trace_text_is_plain(text, size)) {
        size = trace_text_clean(clean, sizeof clean, text, size);
        text = clean;
    }
    if (!size)
        return 0;

    uint64_t key = trace_hash_bytes(0, text, size);
    struct name *name;
    while ((name = trace_map_get(&names->by_hash, key)) &&
           (strncmp(name->text, text, size) != 0 || name->text[size]))
        key++;
    if (!name) {
        if (!(name = take_space(names, size)) || !trace_map_put(&names->by_hash, key, name))
            return -ENOMEM;
        name->key = key;
        memcpy(name->text, text, size);
        name->text[size] = 0;
    }
    name->users++;
    *out = name->text;
    return 0;
}

void name_release(struct names *names, const char *text)
{
    struct name *name = text ? (struct name *)(text - offsetof(struct name, text)) : NULL;
    if (!name || --name->users)
        return;
    trace_map_remove(&names->by_hash, name->key);
    name->next_unused = names->unused[name->steps];
    names->unused[name->steps] = name;
}

void names_clear(struct names *names)
{
    trace_map_clear(&names->by_hash, NULL);
    for (struct name_block *block; (block = names->blocks);) {
        names->blocks = block->next;
        free(block);
    }
}
