/* What `vkrmv watch` shows of a subject. */
#pragma once

#include "cli/watch/subject.h"

struct screen {
    size_t index, count; /* Which subject this is, of how many. */
    struct ranking ranking;
    bool chart_bound; /* The history is of bound bytes rather than allocated ones. */
    char *message;    /* In place of the list of keys; or NULL. */
};

/* The subject must have been ranked. The less room there is, the less is shown. */
void screen_draw(const struct screen *screen, const struct subject *subject);
