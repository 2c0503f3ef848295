#include "analysis/savings/rules.h"

/* ---- Evidence ------------------------------------------------------------------------------- */

#define DESCRIBE(name) \
    static struct phrase name(const struct run *run, const struct evidence *evidence)

static const char *unit_of(const struct run *run)
{
    return run->by_frames ? "frame" : "submit";
}

/* "3", or "1 to 3" */
DESCRIBE(span_of_numbers)
{
    if (evidence->lowest == evidence->highest)
        return phrase("%s", show_count(evidence->lowest).text);
    return phrase("%s to %s", show_count(evidence->lowest).text,
                  show_count(evidence->highest).text);
}

/* "frames 1 to 3 of 600" */
DESCRIBE(steps_of_run)
{
    return phrase("%s %s of %s",
                  plural(evidence->lowest == evidence->highest ? 1 : 2, unit_of(run)).text,
                  span_of_numbers(run, evidence).text, show_count(run->steps).text);
}

DESCRIBE(lives)
{
    if (!evidence->highest)
        return phrase("a life of less than a %s", unit_of(run));
    return phrase("%s of %s %s", evidence->lowest == evidence->highest ? "a life" : "lives",
                  span_of_numbers(run, evidence).text,
                  plural(evidence->highest, unit_of(run)).text);
}

/* Defines the words of one pattern, as the arguments of phrase(). */
#define EVIDENCE(name, ...)         \
    DESCRIBE(name)                  \
    {                               \
        return phrase(__VA_ARGS__); \
    }

// clang-format off
EVIDENCE(never_used, "never touched in %s", lives(run, evidence).text)
EVIDENCE(never_read, "written and never read in %s", lives(run, evidence).text)
EVIDENCE(kept, "last touched in %s, and kept after that", steps_of_run(run, evidence).text)
EVIDENCE(never_sampled, "never sampled, and only copied, last in %s",
         steps_of_run(run, evidence).text)
EVIDENCE(early, "first touched in %s, and created well before", steps_of_run(run, evidence).text)
EVIDENCE(idle, "idle around the peak, for at least %s of %s", show_count(evidence->lowest).text,
         counted(run->steps, unit_of(run)).text)
EVIDENCE(untouched, "with no page read or written once it was filled, in %s",
         lives(run, evidence).text)
EVIDENCE(mostly_untouched, "with only %s of %s read or written once it was filled",
         show_bytes(evidence->sum).text, show_bytes(evidence->bytes).text)
EVIDENCE(top_levels, "with %s top mip %s never sampled", span_of_numbers(run, evidence).text,
         plural(evidence->highest, "level").text)
EVIDENCE(partly_used, "with only %s of %s used by commands", show_bytes(evidence->sum).text,
         show_bytes(evidence->bytes).text)
EVIDENCE(oversized, "through which at most %s usually passes in %d %s",
         show_bytes(evidence->sum).text, TRACE_USE_WINDOW, plural(2, unit_of(run)).text)
EVIDENCE(stencil, "whose stencil nothing clears, loads or reads")
EVIDENCE(layers, "with %s %s that nothing reads or draws to", span_of_numbers(run, evidence).text,
         plural(evidence->highest, "layer").text)
EVIDENCE(levels, "with %s %s that nothing reads or draws to", span_of_numbers(run, evidence).text,
         plural(evidence->highest, "mip level").text)
EVIDENCE(transient, "only ever an attachment that is %s",
         evidence->highest ? "stored and never loaded" : "neither loaded nor stored")
EVIDENCE(uncompressed, "not compressed")
EVIDENCE(wide_depth, "with more than 16 bits a texel, though shaped like a shadow map")
EVIDENCE(uncompacted, "with %s of acceleration structures that are built once and never compacted",
         show_bytes(evidence->sum).text)
EVIDENCE(system_memory, "read from system memory in every %s while VRAM is free", unit_of(run))
EVIDENCE(uncached, "read back from a memory type that the CPU does not cache")
EVIDENCE(shareable, "never needed together with the target %s", evidence->partner.text)
EVIDENCE(duplicates, "with the name, format and size of an earlier one that is still alive")
EVIDENCE(staging, "staging that piles up beyond %s", show_bytes(evidence->highest).text)

/* ---- The table ------------------------------------------------------------------------------ */

#define BY_USE PATTERN_NEEDS_USE
#define BY_SEEN_USE (PATTERN_NEEDS_USE | PATTERN_JUDGES_HIDDEN)
#define SMALLER_BUFFER (PATTERN_OF_BUFFERS | PATTERN_SHRINKS)
#define SMALLER_IMAGE (PATTERN_OF_IMAGES | PATTERN_SHRINKS)
#define ON_DEMAND "This run did not show it: load it on demand."

const struct pattern_type pattern_types[] = {
    [PATTERN_NEVER_USED] = {"never_used", BY_SEEN_USE, judge_never_used, NULL, never_used,
        "Create it on demand, when it is first needed.", ON_DEMAND},
    [PATTERN_NEVER_READ] = {"never_read", BY_SEEN_USE, judge_never_read, NULL, never_read,
        "Drop it and the work that writes it, or make it on demand.", ON_DEMAND},
    [PATTERN_KEPT] = {"kept_after_last_use", BY_SEEN_USE, judge_kept, NULL, kept,
        "Destroy it as soon as that work has finished, and make it again on demand.",
        "This run did not show it again: let it go then, and load it on demand."},
    [PATTERN_NEVER_SAMPLED] = {"kept_after_last_use", BY_SEEN_USE | PATTERN_OF_IMAGES,
        judge_never_sampled, NULL, never_sampled, ON_DEMAND},
    [PATTERN_EARLY] = {"created_before_first_use", BY_SEEN_USE, judge_early, NULL, early,
        "Create it just before the first use.", "Load it on demand."},
    [PATTERN_IDLE] = {"idle_at_peak", BY_USE, judge_idle, NULL, idle,
        "Free it for that stretch, and make it again afterwards."},
    [PATTERN_UNTOUCHED] = {"untouched", BY_SEEN_USE, judge_untouched, NULL, untouched,
        "Create it on demand, or free it once it has served.", ON_DEMAND},
    [PATTERN_UNTOUCHED_SINCE] = {"kept_after_last_use", BY_SEEN_USE, judge_untouched_since, NULL,
        kept, "Let it go then, and make it again on demand."},

    [PATTERN_PARTLY_USED] = {"partly_used", BY_USE | SMALLER_BUFFER, judge_partly_used, NULL,
        partly_used, "Start smaller, and grow on demand."},
    [PATTERN_OVERSIZED] = {"oversized_buffers", BY_USE | SMALLER_BUFFER, judge_oversized, NULL,
        oversized, "Size it for a usual frame, and shrink it again after a heavy one."},
    [PATTERN_UNUSED_STENCIL] = {"unused_stencil", BY_USE | SMALLER_IMAGE, judge_stencil, NULL,
        stencil, "Use a depth format without stencil."},
    [PATTERN_UNUSED_LAYERS] = {"unused_layers", BY_USE | SMALLER_IMAGE, judge_layers, NULL,
        layers, "Create it with fewer layers."},
    [PATTERN_UNUSED_LEVELS] = {"unused_mip_levels", BY_USE | SMALLER_IMAGE, judge_levels, NULL,
        levels, "Leave those levels out, or include them in its view."},
    [PATTERN_TRANSIENT] = {"could_be_transient", BY_USE | PATTERN_OF_IMAGES, judge_transient,
        NULL, transient,
        "Do not store it. On a tiled GPU, use TRANSIENT_ATTACHMENT and lazily allocated memory."},
    [PATTERN_MOSTLY_UNTOUCHED] = {"mostly_untouched", BY_SEEN_USE | PATTERN_SHRINKS,
        judge_mostly_untouched, NULL, mostly_untouched,
        "Start smaller, and load its parts on demand."},
    [PATTERN_TOP_LEVELS] = {"unsampled_mip_levels", BY_SEEN_USE | SMALLER_IMAGE, judge_top_levels,
        NULL, top_levels,
        "At this camera and resolution it could be smaller: stream those levels, or drop them."},

    [PATTERN_UNCOMPRESSED] = {"uncompressed_textures", SMALLER_IMAGE, judge_uncompressed, NULL,
        uncompressed, "If the contents are fixed, use a BC or ASTC format."},
    [PATTERN_WIDE_DEPTH] = {"wide_shadow_maps", SMALLER_IMAGE, judge_wide_depth, NULL, wide_depth,
        "If its range allows, use D16_UNORM."},
    [PATTERN_UNCOMPACTED] = {"uncompacted_structures", BY_SEEN_USE | SMALLER_BUFFER,
        judge_uncompacted,
        NULL, uncompacted,
        "Build with ALLOW_COMPACTION and copy in COMPACT mode. That is taken to save half."},
    [PATTERN_SYSTEM_MEMORY] = {"in_system_memory", BY_SEEN_USE | PATTERN_MOVES, judge_system_memory,
        NULL, system_memory, "Put it in a DEVICE_LOCAL memory type."},
    [PATTERN_UNCACHED] = {"uncached_readback", PATTERN_MOVES, judge_uncached, NULL, uncached,
        "Put it in a HOST_CACHED memory type, which the CPU reads many times faster."},

    [PATTERN_SHAREABLE] = {"could_share", BY_USE, NULL, search_shareable, shareable,
        "Bind both to the same memory."},
    [PATTERN_DUPLICATES] = {"duplicates", 0, NULL, search_duplicates, duplicates,
        "If the contents are the same, load each once and share it."},
    [PATTERN_STAGING] = {"staging_at_peak", 0, NULL, search_staging, staging,
        "Upload in batches of that size: submit, wait, and free or reuse the staging."},

    [PATTERN_PINNED] = {"pinned_blocks",
        .advice = "Use smaller blocks, give what lives long its own, or defragment."},
    [PATTERN_EMPTY] = {"empty_blocks", .advice = "Free a block that has stayed empty for long."},
    [PATTERN_TINY] = {"tiny_allocations",
        .advice =
            "Suballocate from larger blocks: drivers round each up, and some allow only 4,096."},
};
// clang-format on

static void judge_stay(const struct search *search, const struct stay *stay)
{
    const struct need need = need_of(search->run, stay);
    const uint32_t kind = lifetime_kind(stay->row);
    const unsigned unfit = (kind == TRACE_KIND_BUFFER ? 0 : PATTERN_OF_BUFFERS) |
                           (kind == TRACE_KIND_IMAGE ? 0 : PATTERN_OF_IMAGES) |
                           (need.level == NEED_UNRECORDED ? PATTERN_NEEDS_USE : 0);
    for (enum pattern pattern = 0; pattern < PATTERN_SHAREABLE; pattern++) {
        const struct pattern_type *type = &pattern_types[pattern];
        if (type->traits & unfit || (need.is_hidden && (type->traits & BY_SEEN_USE) == BY_USE))
            continue;
        const struct spare spare = type->judge(search->run, stay, &need);
        const bool pages_tell = spare.caveat == CAVEAT_UNKNOWN && need.touch;
        if (spare.gap.from < spare.gap.to && !pages_tell)
            search->visit(search->data, pattern, stay, &spare);
    }
}

void patterns_find(const struct search *search)
{
    for (size_t i = 0; i < search->stays->count; i++)
        judge_stay(search, &search->stays->at[i]);
    for (const struct pattern_type *type = pattern_types; type < pattern_types + PATTERN_COUNT;
         type++) {
        if (type->search && (search->run->has_use || !(type->traits & PATTERN_NEEDS_USE)))
            type->search(search);
    }
}

bool patterns_may_apply_without_use(const struct lifetime *row)
{
    return row->placed && (lifetime_is_image(row) || lifetime_has(row, TRACE_FLAG_EVER_MAPPED) ||
                           (row->name && row->bytes >= SMALLEST_DUPLICATE));
}
