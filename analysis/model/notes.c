/* The sentences that say what a capture lacks, and what is assumed of it. */
#include "analysis/model/analysis.h"

#include "analysis/model/provenance.h"
#include "base/program/memory.h"
#include "base/system/clock.h"
#include "base/text/units.h"
#include "trace/rmv/rmv.h"

#define NOTE(...) (*APPEND(analysis->notes, analysis->note_count) = new_text(__VA_ARGS__))

static bool has_stack_that_is(const struct trace_ledger *ledger, enum trace_stack_extent extent)
{
    for (size_t i = 0; i < ledger->stack_count; i++) {
        if (ledger->stacks[i]->extent == extent)
            return true;
    }
    return false;
}

static void write_warnings(struct analysis *analysis)
{
    const struct trace_extent *extent = &analysis->capture->extent;

    if (!analysis_is_complete(analysis))
        NOTE("This capture is incomplete: %s. Its figures stop where recording did.",
             trace_loss_explanation(extent->loss));
    else if (extent->ended == TRACE_ENDED_KILLED)
        NOTE("The process was killed or crashed. What it held then counts as live, not leaked.");
    else if (extent->ended == TRACE_ENDED_RUNNING)
        NOTE("The process had not ended when this was read or written: it is the run so far.");
    else if (extent->ended == TRACE_ENDED_TRIGGER)
        NOTE("A trigger wrote this file: it is the run up to that moment.");
    if (analysis->capture->info.gpu.simulated)
        NOTE("The GPU was simulated: sizes are the real driver's, but nothing was drawn or "
             "computed.");
    if (analysis->capture->info.process.residency >= TRACE_RESIDENCY_INCOMPLETE)
        NOTE("Residency is incomplete: page-table events were dropped, so pages may be missing or "
             "shown in the wrong heap.");
    if (analysis->trends && trends_swapchains(analysis->trends) > 1)
        NOTE("%u swapchains are presented in turn, and each present counts as a frame.",
             trends_swapchains(analysis->trends));
    if (analysis_totals(analysis)->created[TRACE_KIND_DRIVER_MEMORY].count &&
        analysis_totals(analysis)->devices_with_addresses &&
        !trace_gpu_reports_are_tried(&analysis->capture->info.gpu))
        NOTE("An older vkrmv recorded this with the address reports of a driver on which they "
             "were never tried. What it shows as the driver's own memory may be wrong.");
    if (has_stack_that_is(analysis->ledger, TRACE_STACK_WINE_32_BIT))
        NOTE("Stacks end at Wine's ntdll.so: this is a 32-bit Windows program, and only 64-bit "
             "Windows code is followed.");
    if (has_stack_that_is(analysis->ledger, TRACE_STACK_WINE_UNKNOWN))
        NOTE("Some stacks end at Wine's ntdll.so: the way in which this Wine saves the Windows "
             "caller was not recognised.");
    if (analysis_is_folded(analysis))
        NOTE("The first %s events (%s) are folded. The peak, totals and leaks cover the whole run; "
             "repeated work, used bytes%s and lasting slack cover the rest.",
             show_count(extent->first_position).text, show_duration(analysis->start.time).text,
             analysis->capture->info.process.residency ? ", residency" : "");
}

static void write_assumptions(struct analysis *analysis)
{
    const struct trace_capture *capture = analysis->capture;
    const struct trace_totals *totals = analysis_totals(analysis);

    if (analysis_is_foreign(analysis)) {
        NOTE("Another tool wrote this file. Allocations are its virtual allocations, the driver's "
             "included, each in its preferred heap. It has no stacks, and cannot tell leaked from "
             "live.");
        return;
    }
    const char *addresses = analysis_has_real_addresses(analysis) ? "are the driver's"
                            : analysis->ledger->memory.with_address
                                ? "are the driver's for some allocations and invented for others"
                                : "are invented";
    NOTE("Sizes, offsets and lifetimes are measured. Addresses %s, and residency %s.", addresses,
         capture->info.process.residency == TRACE_RESIDENCY_ASSUMED
             ? "in RMV is assumed from the memory type"
             : "is measured, from the kernel's page tables");
    if (!analysis_has_all_objects(analysis))
        NOTE("An older vkrmv recorded this, without views, samplers, fences, descriptor sets and "
             "the like.");
    if (!totals->created[TRACE_KIND_DRIVER_MEMORY].count)
        NOTE("The driver's own memory is not seen, as %s.", analysis->ledger->memory.with_address
                                                                ? "it reported only the program's"
                                                                : "no addresses were reported");
    if (capture->info.gpu.source_note[0])
        NOTE("The GPU is described from Vulkan's properties: %s.", capture->info.gpu.source_note);
    if (capture->short_timeline)
        NOTE("RMV shows only the last %s events of this file, or up to %s after 'vkrmv export --to "
             "rmv'; this report reads all of it.",
             show_count(capture->short_timeline).text, show_count(TRACE_RMT_MAX_EVENTS).text);
    else if ((totals->now.position - analysis->start.position > TRACE_RMT_MAX_EVENTS &&
              totals->now.position - totals->plain_events > TRACE_RMT_MAX_EVENTS) ||
             totals->now.time - analysis->start.time > TRACE_RMT_MAX_HOURS * 3600 * NS_PER_SECOND)
        NOTE("RMV shows only the last %s events or %d hours of this capture; this report reads all "
             "of it.",
             show_count(TRACE_RMT_MAX_EVENTS).text, TRACE_RMT_MAX_HOURS);
    if (!capture->info.process.stacks && !analysis_has_stacks(analysis))
        NOTE("No stacks were recorded. To see where objects are created, use vkrmv run or set "
             "VKRMV_STACKS=1.");
}

void analysis_write_notes(struct analysis *analysis)
{
    write_warnings(analysis);
    analysis->warning_count = analysis->note_count;
    write_assumptions(analysis);
}
