/* The patterns that only the record of touched pages shows. Another camera, resolution or input may
 * touch other pages, so none of them is certain. */
#include "analysis/savings/rules.h"
#include "base/containers/arithmetic.h"

#define FEWEST_BYTES (64 << 10) /* Of less, too much lies in pages that neighbours share. */

/* Commands already tell of one that they never read, or that they stopped using long ago. */
static const struct trace_object_touch *
touch_to_judge(const struct run *run, const struct stay *stay, const struct need *need)
{
    const struct lifetime *row = stay->row;
    if (!need->touch || !row->placed || row->bytes < FEWEST_BYTES ||
        !run_is_long(run, need->born, need->ended))
        return NULL;
    if (!need->is_hidden && (need->level != NEED_READ || run_is_long(run, need->last, need->ended)))
        return NULL;
    return need->touch;
}

/* The smallest levels of an image may be all that is sampled, and lie in a page that it shares. */
static bool is_untouched(const struct lifetime *row, const struct trace_object_touch *touch)
{
    const bool has_levels = lifetime_is_image(row) && row->as.image.mips > 1;
    return !touch->pages.touched_bytes ||
           (!touch->pages.own_touched_bytes && !(has_levels && touch->pages.touched_parts >> 63));
}

static struct spare for_this_view(struct spare spare)
{
    spare.caveat = CAVEAT_VIEW;
    return spare;
}

struct spare judge_untouched(const struct run *run, const struct stay *stay,
                             const struct need *need)
{
    const struct trace_object_touch *touch = touch_to_judge(run, stay, need);
    if (!touch || !is_untouched(stay->row, touch))
        return NO_SPARE;
    return for_this_view(
        spare_beyond(stay, 0, run_step(run, need->ended) - run_step(run, need->born)));
}

struct spare judge_untouched_since(const struct run *run, const struct stay *stay,
                                   const struct need *need)
{
    const struct trace_object_touch *touch = touch_to_judge(run, stay, need);
    if (!touch || touch->pages.active || is_untouched(stay->row, touch))
        return NO_SPARE;
    const struct instant last = {touch->last.place.position, touch->last.place.frame,
                                 touch->last.submit};
    if (!run_is_long(run, last, need->ended))
        return NO_SPARE;
    return (struct spare){
        CAVEAT_VIEW, {last.position, stay->row->to}, .number = run_step(run, last)};
}

struct spare judge_top_levels(const struct run *run, const struct stay *stay,
                              const struct need *need)
{
    const struct trace_object_touch *touch = touch_to_judge(run, stay, need);
    const struct trace_create_image *image = &stay->row->as.image;
    if (!touch || !touch->pages.untouched_levels || is_untouched(stay->row, touch))
        return NO_SPARE;
    const uint32_t count = smaller(touch->pages.untouched_levels, 31);
    const double share = image_texels(image, UINT32_MAX << count) / image_texels(image, UINT32_MAX);
    if (!(share < 1))
        return NO_SPARE;
    return for_this_view(spare_beyond(stay, (uint64_t)(share * (double)stay->row->bytes), count));
}

/* Part of a single texture cannot be left out, but layers and ranges of a buffer can. */
struct spare judge_mostly_untouched(const struct run *run, const struct stay *stay,
                                    const struct need *need)
{
    const struct trace_object_touch *touch = touch_to_judge(run, stay, need);
    const struct lifetime *row = stay->row;
    if (!touch || is_untouched(row, touch) || touch->pages.touched_bytes > row->bytes / 2)
        return NO_SPARE;
    if (lifetime_is_image(row) &&
        (row->as.image.layers < 2 ||
         row->as.image.create_flags & VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT ||
         touch->pages.untouched_levels))
        return NO_SPARE;
    return for_this_view(
        spare_beyond(stay, touch->pages.touched_bytes, touch->pages.touched_bytes));
}
