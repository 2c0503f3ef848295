/* Who owns each byte of one allocation, kept up to date while resources come and go. The rule is
 * that of tree.h. A change costs only as much as it alters. */
#pragma once

#include <stdint.h>

/* A resource, or one range of it. It must not move while it is in a tenancy. */
struct tenant {
    uint64_t offset, size, id; /* For the caller to set, before it is added. */
    uint64_t owned;
    struct tenant *previous, *next; /* By offset, and then the older first. */
    uint64_t reached;               /* Private: how far it and those before it cover. */
};

/* Set `changed` and `data`, and leave the rest zero. */
struct tenancy {
    void (*changed)(void *data, struct tenant *tenant); /* Its `owned` is new. */
    void *data;
    uint64_t size;
    uint64_t owned; /* By all tenants. */
    struct tenant *first;
    void *index; /* Private. */
};

void tenancy_add(struct tenancy *tenancy, struct tenant *tenant);

/* The tenant then owns nothing, which `changed` is not told. */
void tenancy_remove(struct tenancy *tenancy, struct tenant *tenant);

/* Nothing past the size is owned. */
void tenancy_resize(struct tenancy *tenancy, uint64_t size);

/* Does not read the tenants, which may have been freed. An empty tenancy needs no call. */
void tenancy_free(struct tenancy *tenancy);
