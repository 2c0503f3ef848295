#include "analysis/model/provenance.h"

#include <string.h>

struct identity analysis_identity(const struct analysis *analysis)
{
    struct identity identity = {analysis->path, analysis->name, analysis->capture};
    if (analysis->ledger) {
        identity.is_read = true;
        identity.has_real_addresses = analysis_has_real_addresses(analysis);
        memcpy(identity.application, analysis->ledger->application, sizeof identity.application);
    }
    return identity;
}

const char *translator_name(enum trace_translator translator)
{
    static const char *const names[TRACE_TRANSLATOR_COUNT] = {
        [TRACE_TRANSLATOR_DXVK] = "DXVK",
        [TRACE_TRANSLATOR_VKD3D] = "vkd3d",
        [TRACE_TRANSLATOR_WINED3D] = "wined3d",
    };
    return names[translator];
}

struct phrase analysis_translators(const struct analysis *analysis)
{
    struct phrase names = {""};
    for (enum trace_translator i = 0; i < TRACE_TRANSLATOR_COUNT; i++) {
        if (analysis->ledger->translators >> i & 1)
            phrase_append(&names, translator_name(i));
    }
    return names;
}

bool analysis_heaps_match_rmvs(const struct analysis *analysis)
{
    const struct trace_memory *memory = &analysis->ledger->memory;
    bool match = memory->heap_count;
    for (uint32_t i = 0; i < memory->type_count; i++) {
        const struct trace_heap_totals *heap = trace_ledger_heap(analysis->ledger, i);
        match &= trace_heap_is_alone(analysis->ledger, heap) &&
                 memory->types[i].is.heap == heap->is.heap;
    }
    return match;
}

bool analysis_has_real_addresses(const struct analysis *analysis)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    const struct trace_memory *memory = &analysis->ledger->memory;
    const bool any = memory->with_address || totals->created[TRACE_KIND_DRIVER_MEMORY].count;
    return analysis_is_foreign(analysis) || (any && !memory->without_address);
}
