/* Whether the program fits on the GPU: how far it goes beyond the memory that the GPU offers, and
 * what finds no room. */
#include <vulkan/vulkan_core.h>

#include "analysis/findings/report.h"
#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"

/* A part of the GPU's memory, at its fullest. */
struct space {
    const char *name;
    enum trace_heap first, last; /* RMV's heaps that it consists of. */
    uint64_t size;
    struct peak most;
};

static bool includes(const struct space *space, enum trace_heap heap)
{
    return space->first <= heap && heap <= space->last;
}

static uint64_t excess_of(const struct space *space)
{
    return space->size ? excess_over(space->most.value, space->size) : 0;
}

/* Its size is what Vulkan tells the program. Of folded history only each heap's peak is left. */
static struct space sized(const struct view *view, struct space space)
{
    trace_foreach_heap (heap, view->analysis->ledger) {
        if (!includes(&space, heap->is.heap))
            continue;
        space.size += heap->is.size;
        if (heap->peak_backed > space.most.value)
            space.most = (struct peak){heap->peak_backed, view->totals->peak.position};
    }
    return space;
}

static struct space vram_of(const struct view *view)
{
    return sized(view, (struct space){"VRAM", TRACE_HEAP_LOCAL, TRACE_HEAP_INVISIBLE,
                                      .most = view->analysis->trends->sides[SIDE_VRAM].most});
}

/* VRAM, unless another part is further over its size. */
static struct space fullest(const struct view *view)
{
    const struct trends *trends = view->analysis->trends;
    const struct space others[] = {
        sized(view, (struct space){"CPU-visible VRAM", TRACE_HEAP_LOCAL, TRACE_HEAP_LOCAL,
                                   .most = trends->heap_peaks[TRACE_HEAP_LOCAL]}),
        sized(view, (struct space){"system memory", TRACE_HEAP_SYSTEM, TRACE_HEAP_SYSTEM,
                                   .most = trends->sides[SIDE_SYSTEM].most}),
    };
    struct space worst = vram_of(view);
    for (size_t i = 0; i < LENGTH(others); i++) {
        if (excess_of(&others[i]) > excess_of(&worst))
            worst = others[i];
    }
    return worst;
}

static uint64_t failed_allocations(const struct view *view)
{
    uint64_t count = 0;
    trace_foreach_heap (heap, view->analysis->ledger)
        count += heap->failures;
    return count;
}

/* Folded history may have had all allocations, swapchains and driver memory in one heap at once. */
static void bound_folded(const struct view *view, struct figure *figure)
{
    const struct trace_tally *created = view->totals->created;
    const uint64_t beside =
        created[TRACE_KIND_DRIVER_MEMORY].bytes + created[TRACE_KIND_SWAPCHAIN_MEMORY].bytes;
    const uint64_t *peaks = view->totals->heap_peak;
    struct space vram = vram_of(view);
    struct space system = sized(view, (struct space){"", TRACE_HEAP_SYSTEM, TRACE_HEAP_SYSTEM});
    vram.most.value = peaks[TRACE_HEAP_LOCAL] + peaks[TRACE_HEAP_INVISIBLE] + beside;
    system.most.value = peaks[TRACE_HEAP_SYSTEM] + beside;
    const uint64_t most = larger(excess_of(&vram), excess_of(&system));
    if (most > figure->value)
        figure_bound(figure, most, AS_HISTORY_IS_FOLDED);
}

static void note_doubts(const struct view *view, struct figure *figure)
{
    const struct analysis *analysis = view->analysis;
    if (analysis->capture->info.gpu.device_type == VK_PHYSICAL_DEVICE_TYPE_CPU)
        figure_at_least(figure, "a software driver has no VRAM; record with vkrmv run --simulate");
    if (!analysis->ledger->memory.heap_count)
        figure_at_least(figure, "the capture does not record Vulkan's heaps");
    if (!view->totals->created[TRACE_KIND_DRIVER_MEMORY].count)
        figure_at_least(figure, "the driver does not report its own memory");
    if (!analysis_is_complete(analysis))
        figure_at_least(figure, "the capture is incomplete");
    if (failed_allocations(view))
        figure_at_least(figure, "%s failed, so the program wanted more than it got",
                        counted(failed_allocations(view), "allocation").text);
    if (analysis_is_folded(analysis))
        bound_folded(view, figure);
}

static void measure(const struct view *view, struct figure *figure)
{
    const struct analysis *analysis = view->analysis;
    const bool is_simulated = analysis->capture->info.gpu.simulated;
    const struct space space = fullest(view);
    figure->value = excess_of(&space);
    if (figure->value)
        figure->position = space.most.position;

    /* The simulated kernel also knows the memory that RADV does not report. */
    const bool by_kernel = !figure->value && is_simulated && !analysis_is_of_apu(analysis) &&
                           view->totals->sample_max.evicted_vram;
    if (by_kernel)
        figure->value = view->totals->sample_max.evicted_vram;
    note_doubts(view, figure);

    /* A real card is shared with other programs, so staying within it proves little. */
    if (!is_simulated)
        return;
    figure->absence = figure_is_exact(figure) ? "spill" : NULL;
    if (by_kernel)
        figure_announce(figure, TONE_BAD,
                        "it does not fit: with the driver's unreported memory, VRAM was full");
    else if (figure->value)
        figure_announce(figure, TONE_BAD, "it does not fit: it needs %s of %s, and there is %s",
                        show_bytes(space.most.value).text, space.name, show_bytes(space.size).text);
    else if (!figure_is_exact(figure))
        figure_announce(figure, TONE_WARNING, "%s", figure->reason);
    else
        figure_announce(figure, TONE_STRONG, "it fits: it needs %s of the %s of VRAM (%s)",
                        show_bytes(space.most.value).text, show_bytes(space.size).text,
                        percent(space.most.value, space.size).text);
}

/* ---- What spills ---------------------------------------------------------------------------- */

/* The memory of a space that was allocated after the space was full. */
struct overflow {
    const struct state *state;
    struct space space;
    uint64_t since; /* The id of the first such memory, or UINT64_MAX. */
};

static int compare_births(const void *first, const void *second)
{
    const struct lifetime *a = *(const struct lifetime *const *)first;
    const struct lifetime *b = *(const struct lifetime *const *)second;
    return GREATER_FIRST(b->id, a->id);
}

static struct overflow find_overflow(const struct view *view, const struct state *state)
{
    struct overflow overflow = {state, fullest(view), UINT64_MAX};
    const struct lifetime **memories = new_array(state->layout_count + 1, sizeof(void *));
    size_t count = 0;
    state_foreach_layout (layout, state) {
        if (includes(&overflow.space, layout->memory->heap))
            memories[count++] = layout->memory;
    }
    qsort(memories, count, sizeof(void *), compare_births);
    uint64_t bytes = 0;
    for (size_t i = 0; i < count && bytes <= overflow.space.size; i++) {
        bytes += memories[i]->bytes;
        if (bytes > overflow.space.size)
            overflow.since = memories[i]->id;
    }
    free(memories);
    return overflow;
}

/* Resources stand for the allocations that they lie in. */
static bool has_no_room(const struct lifetime *row, const void *data)
{
    const struct overflow *overflow = data;
    if (!includes(&overflow->space, row->heap))
        return false;
    if (row->role == ROLE_RESOURCE)
        return row->memory >= overflow->since;
    return lifetime_is_memory(row) && row->id >= overflow->since &&
           (row->role != ROLE_ALLOCATION || !state_layout(overflow->state, row->id)->count);
}

static void list_overflow(const struct view *view, struct overflow overflow, size_t depth,
                          struct document *document)
{
    document_groups(
        document, view->analysis,
        groups_find(overflow.state, has_no_room, &overflow, key_by_origin, MOST_BYTES, view->top),
        depth);
}

static void write_culprits(const struct view *view, const struct state *state,
                           struct document *document)
{
    const struct overflow overflow = find_overflow(view, state);
    const bool is_seen = overflow.since != UINT64_MAX;
    document_line(document, TONE_FAINT, "%s",
                  is_seen ? "This came when there was no room left. A kernel may move out older "
                            "memory in its place."
                          : "What had no room was the driver's, or is in the folded history.");
    list_overflow(view, overflow, view->depth / 2, document);
}

static void explain(const struct view *view, const struct figure *figure, struct document *document)
{
    write_culprits(view, figure->state, document);
}

struct spill {
    struct state *state; /* At the worst moment, if the report shows that something spills. */
};

static void revisit(const struct view *view)
{
    const struct figure *figure = view_figure(view, 0);
    if (figure->tone == TONE_BAD)
        analysis_want_state(view->analysis, moment_at_position(figure->position),
                            &((struct spill *)view->data)->state);
}

static void write_section(const struct view *view, struct document *document)
{
    const struct spill *spill = view->data;
    if (!spill->state)
        return;
    document_heading(document, "What does not fit");
    write_culprits(view, spill->state, document);
}

static void offer(const struct view *view, struct highlights *highlights)
{
    const struct spill *spill = view->data;
    struct document entries = {0};
    if (spill->state)
        list_overflow(view, find_overflow(view, spill->state), view->depth, &entries);
    highlights_offer(highlights, "spill", "No room", URGENCY_FAULT, &entries);
}

static const struct figure_type figures[] = {
    {"spill", "Spill", "Bytes beyond the VRAM or system memory that the GPU offers", AMOUNT_SIZE,
     FIGURE_FAULT | FIGURE_COMPARED | FIGURE_AT_A_PEAK, measure, explain,
     .noun = "too much for the GPU", .subject = "whether it fits"},
    {0},
};

static const struct section sections[] = {
    {"spill", 2, SECTION_DETAIL, write_section},
    {0},
};

const struct finding spill_finding = {
    .figures = figures,
    .sections = sections,
    .highlights = offer,
    .data_size = sizeof(struct spill),
    .revisit = revisit,
};
