#include "base/program/texts.h"

#include <stdlib.h>

#include "base/text/utf8.h"

uint32_t texts_number(struct texts *texts, const char *text)
{
    const char *copy = intern(&texts->interner, text, strlen(text), sizeof(uint32_t));
    uint32_t *count_then = intern_value(copy);

    if (!*count_then) {
        *APPEND(texts->at, texts->count) = copy;
        *count_then = texts->count;
    }
    return *count_then - 1;
}

const char *texts_keep(struct texts *texts, const char *text)
{
    char clean[TEXTS_MAX + 1];

    text_clean(clean, sizeof clean, text, strlen(text));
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
    intern_clear(&texts->interner);
    free(texts->at);
    *texts = (struct texts){0};
}
