/* Which resources and sets are active, and the events that say so. A set holds its resources for as
 * long as it is active, so that using it again costs the same however large it is. It becomes so
 * only at its second submit after a write, as many programs write a set afresh for each draw. */
#include "layer/use/tracker.h"

#define MAX_PATIENCE (UINT32_C(1) << 30)

static bool has_depth_and_stencil(VkFormat format)
{
    return format >= VK_FORMAT_D16_UNORM_S8_UINT && format <= VK_FORMAT_D32_SFLOAT_S8_UINT;
}

static uint32_t traits_of(const struct tracker *tracker, const struct resource *resource)
{
    const uint16_t how = resource->how;
    uint32_t traits = how & READS_FIRST ? TRACE_TRAIT_READ_FIRST : 0;
    if (how & TRACE_USE_ATTACHMENT && !(how & NEEDS_MEMORY))
        traits |= TRACE_TRAIT_NEVER_LOADED;
    if (has_depth_and_stencil(resource->format) && !(how & USES_STENCIL))
        traits |= TRACE_TRAIT_STENCIL_UNUSED;
    if (how && !resource->activity.active)
        traits |= activity_has_finished(tracker, &resource->activity) ? TRACE_TRAIT_FINISHED
                                                                      : TRACE_TRAIT_PENDING;
    return traits;
}

static void record_state(const struct tracker *tracker, const struct resource *resource)
{
    const struct extent *extent = &resource->extent;
    const struct trace_use event = {
        .handle = resource->object.handle,
        .kind = resource->object.type == BUFFER ? TRACE_KIND_BUFFER : TRACE_KIND_IMAGE,
        .how = resource->how & RECORDED_HOW,
        .unknown = resource->unknown,
        .active = resource->activity.active,
        .unnamed_parts = extent->unnamed_parts,
        .unwritten_parts = extent->unwritten_parts,
        .named_end =
            extent->named_end < extent->length ? (uint64_t)extent->named_end * TRACE_USE_UNIT : 0,
        .unnamed_levels = extent->unnamed_levels,
        .traits = traits_of(tracker, resource),
    };
    recorder_append(tracker->device->recorder, TRACE_EVENT_USE, tracker->device->id, &event, NULL,
                    0);
}

/* Returns whether it was idle. Each time that it comes back it is given twice as long before it
 * goes idle again, up to the length of its pause. So a loop of any length soon adds no events. */
static bool touch(const struct tracker *tracker, struct activity *activity)
{
    const uint64_t gap = tracker->step - activity->last_step;
    activity->last_step = tracker->step;
    activity->last_submit = tracker->submits;
    activity->queues |= 1 << tracker->queue;
    if (activity->active)
        return false;
    if (!activity->patience)
        activity->patience = 1;
    else if (gap > activity->patience && activity->patience < MAX_PATIENCE)
        activity->patience = gap < 2 * activity->patience ? (uint32_t)gap : 2 * activity->patience;
    activity->active = true;
    return true;
}

static bool has_lapsed(const struct activity *activity, uint64_t step)
{
    return step - activity->last_step >= activity->patience;
}

/* What has more patience is looked at less often, so that a long loop costs no more in each step
 * than a short one. It then goes idle up to a quarter of its patience late. */
static int watch_list_of(const struct activity *activity)
{
    const int list = 31 - __builtin_clz(activity->patience / 4 | 1);
    return list < WATCH_LISTS ? list : WATCH_LISTS - 1;
}

static void watch(struct tracker *tracker, struct resource *resource)
{
    if (resource->listed || resource->holds || resource->destroyed)
        return;
    LIST_INSERT_HEAD(&tracker->watched[watch_list_of(&resource->activity)], resource, link);
    resource->listed = true;
}

void resource_unlist(struct resource *resource)
{
    if (resource->listed)
        LIST_REMOVE(resource, link);
    resource->listed = false;
}

void resource_use(struct tracker *tracker, const struct reference *reference)
{
    struct resource *resource = reference->resource;
    if (!resource || resource->destroyed)
        return;
    const struct extent *extent = &resource->extent;
    const bool was_filled = resource->how & TRACE_USE_WRITTEN &&
                            !(extent->unfilled_parts &&
                              extent->unfilled_parts & extent_parts(extent, reference->range));
    const uint16_t how = reference->how & ~(BY_DESCRIPTOR | DYNAMIC_OFFSET | MAY_NOT_FILL |
                                            (was_filled ? READS_FIRST : 0));
    bool changes = how & ~resource->how;
    resource->how |= how;
    if (touch(tracker, &resource->activity)) {
        resource_unlist(resource);
        changes = true;
    }
    if (how & TRACE_USE_WRITTEN && !(reference->how & MAY_NOT_FILL))
        extent_fill(&resource->extent, reference->range);
    if (extent->length || extent->unnamed_levels)
        changes |= extent_name(&resource->extent, reference->range, resource->object.type == BUFFER,
                               how & TRACE_USE_WRITTEN);
    if (changes)
        record_state(tracker, resource);
    if (resource->meter)
        meter_use(tracker, reference);
    watch(tracker, resource);
}

/* No submit marks this moment, so an event must. */
void resource_use_on_host(struct tracker *tracker, const struct reference *reference)
{
    if (reference->resource)
        reference->resource->activity.active = false;
    resource_use(tracker, reference);
}

void resource_make_unknown(struct tracker *tracker, struct resource *resource, uint16_t reason)
{
    if (!resource || resource->destroyed || resource->unknown & reason)
        return;
    resource->unknown |= reason;
    record_state(tracker, resource);
}

/* Where a dynamic descriptor points is known only when its set is bound: see set_use_at(). */
static void descriptor_use(struct tracker *tracker, struct reference descriptor)
{
    if (descriptor.how & DYNAMIC_OFFSET)
        descriptor.range = RANGE_NONE;
    resource_use(tracker, &descriptor);
}

void descriptor_hold(struct tracker *tracker, const struct reference *descriptor)
{
    struct resource *resource = descriptor->resource;
    if (!resource)
        return;
    resource->holds++;
    descriptor_use(tracker, *descriptor);
    if (resource->meter && !(descriptor->how & DYNAMIC_OFFSET))
        meter_hold(descriptor, 1);
}

void descriptor_let_go(struct tracker *tracker, const struct set *set,
                       const struct reference *descriptor)
{
    struct resource *resource = descriptor->resource;
    if (!resource)
        return;
    struct activity *activity = &resource->activity;
    resource->holds--;
    if (activity->last_step < set->activity.last_step)
        activity->last_step = set->activity.last_step;
    if (activity->last_submit < set->activity.last_submit)
        activity->last_submit = set->activity.last_submit;
    activity->queues |= set->activity.queues;
    if (resource->meter && !(descriptor->how & DYNAMIC_OFFSET))
        meter_hold(descriptor, -1);
    watch(tracker, resource);
}

void set_use(struct tracker *tracker, struct set *set)
{
    if (set->is_fresh) {
        set->is_fresh = false;
        set->fresh_in = tracker->submits;
        for (size_t i = 0; i < set->written; i++)
            descriptor_use(tracker, set->descriptors[i]);
        return;
    }
    if (set->fresh_in == tracker->submits || !touch(tracker, &set->activity))
        return;
    LIST_INSERT_HEAD(&tracker->active_sets[watch_list_of(&set->activity)], set, link);
    for (size_t i = 0; i < set->written; i++)
        descriptor_hold(tracker, &set->descriptors[i]);
}

void set_make_idle(struct tracker *tracker, struct set *set)
{
    if (!set->activity.active)
        return;
    set->activity.active = false;
    LIST_REMOVE(set, link);
    for (size_t i = 0; i < set->written; i++)
        descriptor_let_go(tracker, set, &set->descriptors[i]);
}

static void resource_make_idle(struct tracker *tracker, struct resource *resource)
{
    resource_unlist(resource);
    resource->activity.active = false;
    record_state(tracker, resource);
    if (!activity_has_finished(tracker, &resource->activity)) {
        LIST_INSERT_HEAD(&tracker->pending, resource, link);
        resource->listed = true;
    }
}

void resources_note_finished(struct tracker *tracker)
{
    for (struct resource *one = LIST_FIRST(&tracker->pending), *next; one; one = next) {
        next = LIST_NEXT(one, link);
        if (activity_has_finished(tracker, &one->activity)) {
            resource_unlist(one);
            record_state(tracker, one);
        }
    }
}

static void retire_sets(struct tracker *tracker, int list)
{
    for (struct set *set = LIST_FIRST(&tracker->active_sets[list]), *next; set; set = next) {
        next = LIST_NEXT(set, link);
        if (has_lapsed(&set->activity, tracker->step))
            set_make_idle(tracker, set);
    }
}

static void retire_resources(struct tracker *tracker, int list)
{
    for (struct resource *one = LIST_FIRST(&tracker->watched[list]), *next; one; one = next) {
        next = LIST_NEXT(one, link);
        if (one->holds)
            resource_unlist(one);
        else if (has_lapsed(&one->activity, tracker->step))
            resource_make_idle(tracker, one);
    }
}

static bool is_anything_active(const struct tracker *tracker)
{
    for (int list = 0; list < WATCH_LISTS; list++) {
        if (!LIST_EMPTY(&tracker->active_sets[list]) || !LIST_EMPTY(&tracker->watched[list]))
            return true;
    }
    return false;
}

static void end_step(struct tracker *tracker)
{
    /* What another thread has marked must have its submit event within the step. */
    if (!tracker->submits_in_step || tracker->submits_in_progress)
        return;

    const int last_due = __builtin_ctzll(tracker->step | 1 << (WATCH_LISTS - 1));
    for (int list = 0; list <= last_due; list++)
        retire_sets(tracker, list);
    for (int list = 0; list <= last_due; list++)
        retire_resources(tracker, list);
    if (is_anything_active(tracker))
        recorder_append(tracker->device->recorder, TRACE_EVENT_USE_STEP, tracker->device->id,
                        &(struct trace_use_step){0}, NULL, 0);
    if (++tracker->step % TRACE_USE_WINDOW == 0)
        meters_end_window(tracker);
    tracker->submits_in_step = 0;
}

/* A program that creates resources between its submits may be loading, all within one frame. */
void use_after_submit(const struct device *device)
{
    WITH_TRACKER (tracker, device) {
        tracker->submits_in_progress--;
        if (++tracker->submits_in_step >= TRACE_USE_SUBMITS_IN_STEP || !tracker->has_frames ||
            tracker->created_since_submit)
            end_step(tracker);
        tracker->created_since_submit = false;
    }
}

void use_after_frame(const struct device *device)
{
    WITH_TRACKER (tracker, device) {
        tracker->has_frames = true;
        tracker->created_since_submit = false;
        end_step(tracker);
    }
}
