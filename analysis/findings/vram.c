/* What the card pays: the program's allocations in device-local heaps, with its swapchains and the
 * driver's own memory. Also what the driver counts beyond that. */
#include <vulkan/vulkan_core.h>

#include "analysis/findings/report.h"
#include "analysis/report/noise.h"
#include "base/containers/arithmetic.h"

/* An unexplained amount is worth a headline from this much, if it is also a tenth of what is
 * seen. */
#define WORTH_SHOWING (UINT64_C(16) << 20)

enum {
    VRAM,
    DRIVER,
    UNEXPLAINED,
};

/* The most at one time. Of folded history only the peak and the totals are left. */
static uint64_t most_in(const struct view *view, enum memory_side side)
{
    const struct analysis *analysis = view->analysis;
    uint64_t most = analysis->trends->sides[side].most.value, at_peak = 0;
    if (!analysis_is_folded(analysis))
        return most;
    state_foreach_layout (layout, analysis_peak(view->analysis))
        at_peak += side_of_heap(layout->memory->heap) == side ? layout->occupancy.size : 0;
    return larger(at_peak, most);
}

static bool sees_driver_memory(const struct view *view)
{
    return view->totals->created[TRACE_KIND_DRIVER_MEMORY].count ||
           analysis_is_foreign(view->analysis);
}

static void measure_vram(const struct view *view, struct figure *figure)
{
    const uint64_t system = most_in(view, SIDE_SYSTEM);
    const struct peak seen = view->analysis->trends->sides[SIDE_VRAM].most;
    figure->value = most_in(view, SIDE_VRAM);
    if (seen.value && seen.value == figure->value)
        figure->position = seen.position;
    if (!sees_driver_memory(view))
        figure_at_least(figure, "the driver does not report its own memory");
    if (analysis_is_folded(view->analysis))
        figure_at_least(figure, AS_HISTORY_IS_FOLDED);

    struct phrase remark =
        phrase("at its highest, %s", sees_driver_memory(view)
                                         ? "with swapchain and driver"
                                         : "without the driver's own, which is unseen");
    if (system)
        remark = phrase("%s; %s of system memory", remark.text, show_bytes(system).text);
    if (figure->value)
        figure_announce(figure, TONE_STRONG, "%s", remark.text);
}

/* The driver's highest total, from the kernel if that was read. */
static uint64_t sampled_in(const struct trace_sample *most, enum memory_side side)
{
    if (most->present & TRACE_SAMPLE_RESIDENT)
        return side == SIDE_VRAM ? most->resident_vram : most->resident_gtt;
    if (side == SIDE_SYSTEM)
        return most->usage_system;

    /* The two heaps may have had their highs at different times. */
    return larger(most->usage_local, most->usage_invisible);
}

/* Highs are compared, as a sample may be a little early or late. So are sums, as the kernel moves
 * memory between the two sides. */
static void measure_unexplained(const struct view *view, struct figure *figure)
{
    const struct analysis *analysis = view->analysis;
    const struct trace_sample *most = &view->totals->sample_max;
    const uint64_t seen = most_in(view, SIDE_VRAM) + most_in(view, SIDE_SYSTEM);
    const uint64_t in_vram = sampled_in(most, SIDE_VRAM), in_system = sampled_in(most, SIDE_SYSTEM);
    const bool has_moved = most->evicted_vram || analysis_is_of_apu(analysis);
    const uint64_t sampled = has_moved ? larger(in_vram, in_system) : in_vram + in_system;

    /* A software driver gives the usage of the whole machine. */
    if (!(most->present & (TRACE_SAMPLE_RESIDENT | TRACE_SAMPLE_BUDGET)) ||
        analysis->capture->info.gpu.device_type == VK_PHYSICAL_DEVICE_TYPE_CPU)
        figure_at_least(figure, "the driver gave no total for the process");
    else if (analysis_is_folded(analysis))
        figure_at_least(figure, AS_HISTORY_IS_FOLDED);
    else if (sampled > seen)
        figure->value = sampled - seen;
    if (figure->value >= WORTH_SHOWING && figure->value >= seen / 10)
        figure_announce(figure, TONE_WARNING,
                        "of the driver's total of %s belongs to no object that it reported",
                        show_bytes(sampled).text);
}

static bool is_in_vram(const struct lifetime *row, const void *data)
{
    return side_of_heap(row->heap) == SIDE_VRAM &&
           (row->role == ROLE_RESOURCE || lifetime_is_memory(row));
}

static void explain_vram(const struct view *view, const struct figure *figure,
                         struct document *document)
{
    explain_scope(view, figure, figure->state, view_scope(view, is_in_vram), view->depth / 2,
                  document);
}

static void measure_driver(const struct view *view, struct figure *figure)
{
    const struct peak most = view->analysis->trends->most_driver_memory;
    figure->value = most.value;
    if (most.value)
        figure->position = most.position;
    if (!view->totals->created[TRACE_KIND_DRIVER_MEMORY].count)
        figure_at_least(figure, "the driver does not report its own memory");
    if (analysis_is_folded(view->analysis))
        figure_bound(figure, view->totals->created[TRACE_KIND_DRIVER_MEMORY].bytes,
                     AS_HISTORY_IS_FOLDED);
}

static bool is_drivers(const struct lifetime *row, const void *data)
{
    return lifetime_kind(row) == TRACE_KIND_DRIVER_MEMORY;
}

static void explain_driver(const struct view *view, const struct figure *figure,
                           struct document *document)
{
    explain_scope(view, figure, figure->state, view_scope(view, is_drivers), view->depth / 2,
                  document);
}

/* The driver's memory goes with how much a frame happens to record. */
static void assess_driver(const struct view *view, struct figure *figure)
{
    figure->noise = figure->value / 4 + (UINT64_C(1) << 20);
}

static void add_facts(const struct view *view, struct fact *capture, struct fact *at)
{
    struct fact *record = fact_record(capture, "vram");
    fact_number(record, "peak_bytes", view_figure(view, VRAM)->value);
    fact_number(record, "system_peak_bytes", most_in(view, SIDE_SYSTEM));
}

static const struct figure_type figures[] = {
    [VRAM] = {"vram", "VRAM", "Most VRAM at one time, with swapchains and the driver's",
              AMOUNT_SIZE, FIGURE_COMPARED | FIGURE_TOTAL | FIGURE_AT_A_PEAK, measure_vram,
              explain_vram, assess_allocated_bytes},
    [DRIVER] = {"driver", "Driver memory", "Most of the driver's own memory at one time",
                AMOUNT_SIZE, FIGURE_COMPARED, measure_driver, explain_driver, assess_driver},
    [UNEXPLAINED] = {"unexplained", "Unexplained", NULL, AMOUNT_SIZE, 0, measure_unexplained},
    {0},
};

const struct finding vram_finding = {
    .figures = figures,
    .facts = add_facts,
};
