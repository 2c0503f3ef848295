/* What `vkrmv watch` shows of a target. */
#pragma once

#include "cli/watch/target.h"

struct screen {
    size_t index, count; /* Which target this is, of how many. */
    const struct tree_view *view;
    bool by_change;
    bool chart_bound; /* The history is of bound bytes rather than allocated ones. */
    char *message;    /* In place of the list of keys; or NULL. */
};

/* Refreshes the target's tree. The less room there is, the less is shown. */
void screen_draw(const struct screen *screen, struct target *target);
