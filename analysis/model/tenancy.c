#include "analysis/model/tenancy.h"

#include <search.h>

#include "analysis/model/contents.h"
#include "analysis/model/tree.h"
#include "base/containers/ranking.h"
#include "base/program/memory.h"

/* Two ranges of one resource may start at the same offset. */
static int compare_tenants(const void *first, const void *second)
{
    const struct tenant *a = first, *b = second;
    if (a->offset != b->offset)
        return GREATER_FIRST(b->offset, a->offset);
    return a->id != b->id ? GREATER_FIRST(b->id, a->id) : GREATER_FIRST((uintptr_t)b, (uintptr_t)a);
}

/* For a search that fails: the last tenant that it passes on the right is the one before. */
static int note_previous(const void *sought, const void *other)
{
    const int order = compare_tenants(sought, other);
    if (order > 0)
        ((struct tenant *)sought)->previous = (struct tenant *)other;
    return order;
}

/* Returns whether the next tenant may be affected. */
static bool give_bytes(struct tenancy *tenancy, struct tenant *tenant)
{
    const struct span span = covered_span(tenant->offset, tenant->size, tenancy->size);
    uint64_t reached = tenant->previous ? tenant->previous->reached : 0;
    const uint64_t owned = span.end - span.start - take_shared(span, &reached);
    const bool moves_on = reached != tenant->reached;
    tenant->reached = reached;
    if (owned != tenant->owned) {
        tenancy->owned += owned - tenant->owned;
        tenant->owned = owned;
        tenancy->changed(tenancy->data, tenant);
    }
    return moves_on;
}

static void give_bytes_from(struct tenancy *tenancy, struct tenant *tenant)
{
    while (tenant && give_bytes(tenancy, tenant))
        tenant = tenant->next;
}

static struct tenant **link_to(struct tenancy *tenancy, const struct tenant *tenant)
{
    return tenant->previous ? &tenant->previous->next : &tenancy->first;
}

void tenancy_add(struct tenancy *tenancy, struct tenant *tenant)
{
    tenant->previous = NULL;
    tfind(tenant, &tenancy->index, note_previous);
    must(tsearch(tenant, &tenancy->index, compare_tenants));
    tenant->next = *link_to(tenancy, tenant);
    *link_to(tenancy, tenant) = tenant;
    if (tenant->next)
        tenant->next->previous = tenant;

    tenant->owned = 0;
    tenant->reached = tenant->previous ? tenant->previous->reached : 0;
    give_bytes_from(tenancy, tenant);
}

void tenancy_remove(struct tenancy *tenancy, struct tenant *tenant)
{
    tdelete(tenant, &tenancy->index, compare_tenants);
    *link_to(tenancy, tenant) = tenant->next;
    if (tenant->next)
        tenant->next->previous = tenant->previous;
    tenancy->owned -= tenant->owned;
    tenant->owned = 0;
    give_bytes_from(tenancy, tenant->next);
}

void tenancy_resize(struct tenancy *tenancy, uint64_t size)
{
    if (size == tenancy->size)
        return;
    tenancy->size = size;
    for (struct tenant *tenant = tenancy->first; tenant; tenant = tenant->next)
        give_bytes(tenancy, tenant);
}

static void leave_alone(void *tenant)
{
}

void tenancy_free(struct tenancy *tenancy)
{
    tdestroy(tenancy->index, leave_alone);
}
