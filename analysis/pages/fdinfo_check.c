#include "analysis/pages/fdinfo_check.h"

#include "base/system/clock.h"

/* A sample is not read at one instant, so it may match any moment this near to its time. */
#define NEAR_NS (500 * NS_PER_MS)

/* For the kernel's own memory, such as the tables themselves: this much, and a 50th of the rest. */
#define TOLERANCE_BYTES (UINT64_C(16) << 20)
#define TOLERANCE_PARTS 50

static struct extremes mapped_now(const struct fdinfo_check *check)
{
    const uint64_t *bytes = check->consumer.ledger->pages.bytes;
    const uint64_t vram = bytes[TRACE_HEAP_LOCAL] + bytes[TRACE_HEAP_INVISIBLE];
    return (struct extremes){{vram, bytes[TRACE_HEAP_SYSTEM]}, {vram, bytes[TRACE_HEAP_SYSTEM]}};
}

static void widen(struct extremes *extremes, struct extremes more)
{
    for (enum pool pool = 0; pool < POOL_COUNT; pool++) {
        if (more.low[pool] < extremes->low[pool])
            extremes->low[pool] = more.low[pool];
        if (more.high[pool] > extremes->high[pool])
            extremes->high[pool] = more.high[pool];
    }
}

/* Sets how far the pending sample is from what was mapped around its time, or 0 if that is within
 * the tolerance. */
static void measure_pending(struct fdinfo_check *check)
{
    const struct extremes *mapped = &check->around_pending;
    struct disagreement *pending = &check->pending;
    pending->bytes = 0;
    for (enum pool pool = 0; pool < POOL_COUNT; pool++) {
        const uint64_t sampled = pending->sampled[pool];
        const uint64_t off = sampled < mapped->low[pool]    ? mapped->low[pool] - sampled
                             : sampled > mapped->high[pool] ? sampled - mapped->high[pool]
                                                            : 0;
        if (off > TOLERANCE_BYTES + sampled / TOLERANCE_PARTS && off > pending->bytes)
            pending->bytes = off;
    }
}

/* No later update can explain the pending sample, so its disagreement counts. */
static void confirm_pending(void *self)
{
    struct fdinfo_check *check = self;
    if (check->pending.bytes > check->worst.bytes)
        check->worst = check->pending;
    check->pending.bytes = 0;
}

/* Together, `earlier` and `recent` reach back at least NEAR_NS. */
static void pass_time(void *self, const struct trace_event *event)
{
    struct fdinfo_check *check = self;
    if (event->time - check->pending.place.time > NEAR_NS)
        confirm_pending(check);
    if (event->time - check->recent_since < NEAR_NS)
        return;
    check->earlier =
        event->time - check->recent_since < 2 * NEAR_NS ? check->recent : mapped_now(check);
    check->recent = mapped_now(check);
    check->recent_since = event->time;
}

static void follow(void *self, const struct trace_event *event)
{
    struct fdinfo_check *check = self;
    const struct trace_sample *sample = &event->as.sample;
    const struct extremes now = mapped_now(check);

    if (event->type == TRACE_EVENT_PAGE_TABLE) {
        widen(&check->recent, now);
        widen(&check->around_pending, now);
        if (check->pending.bytes)
            measure_pending(check);
    } else if (sample->present & TRACE_SAMPLE_RESIDENT) {
        check->samples++;
        if (check->pending.bytes)
            return;
        check->pending = (struct disagreement){check->consumer.ledger->totals.now,
                                               {sample->resident_vram, sample->resident_gtt},
                                               {now.low[POOL_VRAM], now.low[POOL_GTT]}};
        check->around_pending = check->earlier;
        widen(&check->around_pending, check->recent);
        measure_pending(check);
    }
}

void fdinfo_check_open(struct fdinfo_check *check)
{
    check->consumer =
        (struct trace_consumer){.before = pass_time,
                                .after = follow,
                                .finish = confirm_pending,
                                .events = TRACE_EVENT_BIT(PAGE_TABLE) | TRACE_EVENT_BIT(SAMPLE)};
}
