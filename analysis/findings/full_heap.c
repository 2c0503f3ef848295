/* A heap that was full when allocations failed in it. */
#include "analysis/findings/report.h"

/* Less than all of it, as the driver, other processes and the request itself need room too. */
#define FULL_PERCENT 75

static struct headline make_headline(const struct view *view)
{
    const struct trace_heap_totals *worst = NULL;
    trace_foreach_heap (heap, view->analysis->ledger) {
        if (heap->failures > (worst ? worst->failures : 0) &&
            heap->most_at_failure >= heap->is.size / 100 * FULL_PERCENT)
            worst = heap;
    }
    if (!worst)
        return (struct headline){0};
    return (struct headline){TONE_BAD, "Heap full", percent(worst->most_at_failure, worst->is.size),
                             phrase("of the %s in %s, where %s failed",
                                    show_bytes(worst->is.size).text, heap_title(worst).text,
                                    counted(worst->failures, "allocation").text),
                             .limit = "failures"};
}

const struct finding full_heap_finding = {.headline = make_headline};
