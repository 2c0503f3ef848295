/* Which resources and sets are active, and the events that say so. A set holds its resources for as
 * long as it is active, so that using it again costs the same however large it is. */
#include "layer/use/tracker.h"

/* What comes back within so many steps is given longer before it goes idle again. */
#define MAX_PATIENCE 64
/* A program that has presented may go on without. */
#define MAX_SUBMITS_IN_FRAME 256

static void record_state(const struct tracker *tracker, const struct resource *resource)
{
    const struct trace_use event = {
        .handle = resource->object.handle,
        .kind = resource->object.type == BUFFER ? TRACE_KIND_BUFFER : TRACE_KIND_IMAGE,
        .how = resource->how,
        .unknown = resource->unknown,
        .active = resource->activity.active,
    };
    recorder_append(tracker->device->recorder, TRACE_EVENT_USE, tracker->device->id, &event, NULL,
                    0);
}

/* Returns whether it was idle. */
static bool touch(struct activity *activity, uint64_t step)
{
    const uint64_t gap = step - activity->last_step;
    activity->last_step = step;
    if (activity->active)
        return false;
    if (!activity->patience)
        activity->patience = 1;
    else if (gap > activity->patience && gap <= MAX_PATIENCE)
        activity->patience = gap < 2 * activity->patience ? (uint32_t)gap : 2 * activity->patience;
    activity->active = true;
    return true;
}

static bool has_lapsed(const struct activity *activity, uint64_t step)
{
    return step - activity->last_step >= activity->patience;
}

static void watch(struct tracker *tracker, struct resource *resource)
{
    if (resource->watched || resource->holds || resource->destroyed)
        return;
    LIST_INSERT_HEAD(&tracker->watched, resource, link);
    resource->watched = true;
}

void resource_unwatch(struct resource *resource)
{
    if (resource->watched)
        LIST_REMOVE(resource, link);
    resource->watched = false;
}

void resource_use(struct tracker *tracker, struct resource *resource, uint16_t how)
{
    if (!resource || resource->destroyed)
        return;
    if (touch(&resource->activity, tracker->step) || how & ~resource->how) {
        resource->how |= how;
        record_state(tracker, resource);
    }
    watch(tracker, resource);
}

/* No submit marks this moment, so an event must. */
void resource_use_on_host(struct tracker *tracker, struct resource *resource, uint16_t how)
{
    if (resource)
        resource->activity.active = false;
    resource_use(tracker, resource, how);
}

void resource_make_unknown(struct tracker *tracker, struct resource *resource, uint16_t reason)
{
    if (!resource || resource->destroyed || resource->unknown & reason)
        return;
    resource->unknown |= reason;
    record_state(tracker, resource);
}

void descriptor_hold(struct tracker *tracker, const struct descriptor *descriptor)
{
    if (descriptor->resource)
        descriptor->resource->holds++;
    resource_use(tracker, descriptor->resource, descriptor->how);
}

void descriptor_let_go(struct tracker *tracker, const struct set *set,
                       const struct descriptor *descriptor)
{
    struct resource *resource = descriptor->resource;
    if (!resource)
        return;
    resource->holds--;
    if (resource->activity.last_step < set->activity.last_step)
        resource->activity.last_step = set->activity.last_step;
    watch(tracker, resource);
}

void set_use(struct tracker *tracker, struct set *set)
{
    if (!set || !touch(&set->activity, tracker->step))
        return;
    LIST_INSERT_HEAD(&tracker->active_sets, set, link);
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

static void end_step(struct tracker *tracker)
{
    /* What another thread has marked must have its submit event within the step. */
    if (!tracker->submits_in_step || tracker->submits_in_progress)
        return;

    for (struct set *set = LIST_FIRST(&tracker->active_sets), *next; set; set = next) {
        next = LIST_NEXT(set, link);
        if (has_lapsed(&set->activity, tracker->step))
            set_make_idle(tracker, set);
    }
    for (struct resource *one = LIST_FIRST(&tracker->watched), *next; one; one = next) {
        next = LIST_NEXT(one, link);
        if (one->holds) {
            resource_unwatch(one);
        } else if (has_lapsed(&one->activity, tracker->step)) {
            resource_unwatch(one);
            one->activity.active = false;
            record_state(tracker, one);
        }
    }
    if (!LIST_EMPTY(&tracker->active_sets) || !LIST_EMPTY(&tracker->watched))
        recorder_append(tracker->device->recorder, TRACE_EVENT_USE_STEP, tracker->device->id,
                        &(struct trace_use_step){0}, NULL, 0);
    tracker->step++;
    tracker->submits_in_step = 0;
}

void use_after_submit(const struct device *device)
{
    WITH_TRACKER (tracker, device) {
        tracker->submits_in_progress--;
        if (++tracker->submits_in_step >= (tracker->has_frames ? MAX_SUBMITS_IN_FRAME : 1))
            end_step(tracker);
    }
}

void use_after_frame(const struct device *device)
{
    WITH_TRACKER (tracker, device) {
        tracker->has_frames = true;
        end_step(tracker);
    }
}
