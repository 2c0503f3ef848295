#include "cli/symbols/texts.h"

#include <stdlib.h>

#include "trace/util/hash.h"
#include "trace/util/text.h"

struct entry {
    uint32_t number;
    char text[];
};

uint32_t texts_number(struct texts *texts, const char *text)
{
    size_t size = strlen(text) + 1;
    uint64_t key = trace_hash_bytes(0, text, size);
    struct entry *entry;

    for (; (entry = trace_map_get(&texts->by_hash, key)); key++) {
        if (strcmp(entry->text, text) == 0)
            return entry->number;
    }
    entry = new_array(1, sizeof *entry + size);
    entry->number = texts->count;
    memcpy(entry->text, text, size);
    map_put(&texts->by_hash, key, entry);
    *APPEND(texts->at, texts->count) = entry->text;
    return entry->number;
}

const char *texts_keep(struct texts *texts, const char *text)
{
    char clean[TEXTS_MAX + 1];

    trace_text_clean(clean, sizeof clean, text, strlen(text));
    uint32_t number = texts_number(texts, clean);
    return texts->at[number];
}

const char *texts_take(struct texts *texts, char *text)
{
    const char *kept = texts_keep(texts, text);

    free(text);
    return kept;
}

void texts_clear(struct texts *texts)
{
    trace_map_clear(&texts->by_hash, free);
    free(texts->at);
    *texts = (struct texts){0};
}
