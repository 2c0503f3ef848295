/* Object names, each stored once and counted. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "trace/ledger/private.h"
#include "trace/util/hash.h"
#include "trace/util/text.h"

struct name {
    uint64_t key;
    uint32_t users;
    char text[];
};

int name_acquire(struct ledger *ledger, const void *text, size_t size, const char **out)
{
    char clean[TRACE_MAX_TAIL + 1];
    size = trace_text_clean(clean, sizeof clean, text, size);
    *out = NULL;
    if (!size)
        return 0;

    uint64_t key = trace_hash_bytes(0, clean, size);
    struct name *name;
    while ((name = trace_map_get(&ledger->names, key)) && strcmp(name->text, clean) != 0)
        key++;
    if (!name) {
        name = malloc(offsetof(struct name, text) + size + sizeof(uint32_t));
        if (!name || !trace_map_put(&ledger->names, key, name)) {
            free(name);
            return -ENOMEM;
        }
        name->key = key;
        name->users = 0;
        memcpy(name->text, clean, size + 1);
    }
    name->users++;
    *out = name->text;
    return 0;
}

void name_release(struct ledger *ledger, const char *text)
{
    if (!text)
        return;
    struct name *name = (struct name *)(text - offsetof(struct name, text));
    if (!--name->users)
        free(trace_map_remove(&ledger->names, name->key));
}
