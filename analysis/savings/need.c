#include "analysis/savings/need.h"

#include "analysis/model/contents.h"
#include "base/containers/arithmetic.h"

const struct caveat_type caveat_types[] = {
#define X(constant, name, sureness, may_be_waste, clause) \
    {name, SURENESS_##sureness, may_be_waste, clause},
    CAVEATS(X)
#undef X
};

struct run run_of(const struct analysis *analysis, bool has_use)
{
    const struct trace_totals *totals = analysis_totals(analysis);
    const bool by_frames = totals->now.frame >= LONG_FRAMES;
    const uint64_t per_frame = by_frames ? totals->submits / totals->now.frame : 0;
    struct steady_sample steady;
    return (struct run){
        .analysis = analysis,
        .has_use = has_use,
        .by_frames = by_frames,
        .steps = by_frames ? totals->now.frame : totals->submits,
        .long_submits = LONG_FRAMES * (per_frame ? per_frame : 1),
        .peak = coverage_peak(&analysis->trends->coverage),
        .steady = analysis_steady(analysis, &steady) ? steady.position : POSITION_NEVER,
    };
}

bool run_is_long(const struct run *run, struct instant from, struct instant to)
{
    return excess_over(to.frame, from.frame) > LONG_FRAMES ||
           excess_over(to.submit, from.submit) > run->long_submits;
}

struct need need_of(const struct run *run, const struct stay *stay)
{
    const struct lifetime *row = stay->row;
    if (!run->has_use)
        return (struct need){NEED_UNRECORDED};
    if (!row->use) /* A range of a sparse resource, or a kind that is not followed. */
        return (struct need){NEED_UNTOUCHED, .is_hidden = true};

    const struct trace_object_use *seen = &row->use->seen;
    return (struct need){
        .level = seen->how & TRACE_USE_READ     ? NEED_READ
                 : trace_use_is_submitted(seen) ? NEED_WRITTEN
                                                : NEED_UNTOUCHED,
        .is_hidden = seen->unknown,
        .born = {row->born, row->frame, row->use->born_submit},
        .first = {seen->first.position, seen->first.frame, seen->first_submit},
        .last = {seen->last.position, seen->last.frame, seen->last_submit},
        .ended = row->use->ended,
        .touch = lifetime_touch(row),
    };
}

/* ---- Who else may need its bytes ------------------------------------------------------------ */

static struct span span_of(const struct stay *stay)
{
    return covered_span(stay->row->offset, stay->row->bytes, stay->allocation->bytes);
}

static uint64_t claimed(const struct stay *stay, enum claim claim, uint64_t from, uint64_t to)
{
    return contents_claimed(stay->allocation->contents, claim, span_of(stay), from, to);
}

static bool is_mapped_after(const struct stay *stay, uint64_t position)
{
    return trace_host_can_read(&stay->row->as) &&
           claimed(stay, CLAIM_MAPPING, position, POSITION_NEVER);
}

/* What other resources make of a gap. An untouched resource leaves nothing for an alias to read,
 * and the bytes that the alias covers stay in the sweep. An opaque buffer is not in the sweep. */
static enum caveat caveat_by_others(const struct stay *stay, bool is_touched, struct gap gap)
{
    const struct span own = span_of(stay);
    const uint64_t aliased = is_touched ? claimed(stay, CLAIM_ALIAS, gap.from, gap.to) : 0;
    const bool is_under_opaque = claimed(stay, CLAIM_OPAQUE, gap.from, gap.to);
    if ((aliased && aliased == own.end - own.start) ||
        (is_under_opaque && trace_host_can_read(&stay->row->as)))
        return CAVEAT_COVERED;
    if (aliased || is_under_opaque)
        return CAVEAT_ALIAS;
    if (claimed(stay, CLAIM_HIDDEN_OPAQUE, gap.from, gap.to) ||
        (is_touched && claimed(stay, CLAIM_HIDDEN_ALIAS, gap.from, gap.to)))
        return CAVEAT_HIDDEN_ALIAS;
    return CAVEAT_NONE;
}

/* Whether a resource that is bound to its bytes after a position may read what it finds there. */
static bool has_heir(const struct stay *stay, uint64_t position)
{
    return lifetime_can_pass_contents(stay->row) &&
           claimed(stay, CLAIM_HEIR, position, POSITION_NEVER);
}

bool need_is_its_own(const struct stay *stay)
{
    return caveat_by_others(stay, true, (struct gap){stay->row->bound, stay->row->to}) ==
           CAVEAT_NONE;
}

bool need_is_readback(const struct stay *stay, const struct need *need)
{
    return need->level == NEED_WRITTEN && is_mapped_after(stay, need->first.position) &&
           contents_most_mapped(stay->allocation->contents) / 2 < stay->row->bytes;
}

/* ---- When it is needed ---------------------------------------------------------------------- */

enum caveat need_gap_throughout(const struct run *run, const struct stay *stay,
                                const struct need *need, struct gap *gap)
{
    const struct lifetime *row = stay->row;
    const bool is_written = need->level == NEED_WRITTEN;
    /* The run may have been stopped before the submit that was to use it. */
    const bool had_no_chance = row->use && row->end == ROW_IS_CURRENT && !is_written &&
                               need->born.submit == need->ended.submit;
    *gap = (struct gap){row->bound, had_no_chance ? row->bound : row->to};
    if (need->is_hidden)
        return CAVEAT_UNKNOWN;

    const enum caveat caveat = caveat_by_others(stay, is_written, *gap);
    if (caveat)
        return caveat;
    if (need_is_readback(stay, need))
        return CAVEAT_READBACK;
    const uint64_t start = run->analysis->start.position;
    if (is_mapped_after(stay, row->bound - 1))
        return CAVEAT_MAPPED;
    if (is_written && has_heir(stay, row->bound))
        return CAVEAT_ALIAS;
    if (is_written && need->first.position < start && lifetime_can_pass_contents(row) &&
        lifetime_has(stay->allocation, TRACE_FLAG_SHARED))
        return CAVEAT_FOLDED;
    return CAVEAT_NONE;
}

/* The doubts that apply alike before the first use and after the last. */
static enum caveat caveat_of_idle_gap(const struct stay *stay, const struct need *need,
                                      struct gap gap)
{
    if (need->is_hidden || gap.from >= gap.to)
        return CAVEAT_UNKNOWN;
    return caveat_by_others(stay, true, gap);
}

enum caveat need_gap_before(const struct run *run, const struct stay *stay, const struct need *need,
                            struct gap *gap)
{
    const struct lifetime *row = stay->row;
    *gap =
        (struct gap){row->bound, need->first.position, !run_is_long(run, need->born, need->first)};
    if (need->born.submit == need->first.submit) /* It was made for the very next submit. */
        gap->to = gap->from;

    const enum caveat caveat = caveat_of_idle_gap(stay, need, *gap);
    if (caveat)
        return caveat;
    if (is_mapped_after(stay, row->bound - 1))
        return CAVEAT_MAPPED;
    const bool may_inherit = row->use->seen.extent.traits & TRACE_TRAIT_READ_FIRST ||
                             !(row->use->seen.how & TRACE_USE_WRITTEN);
    const bool was_filled_by_another =
        has_heir(stay, row->bound - 1) || claimed(stay, CLAIM_OPAQUE_WRITER, gap->from, gap->to);
    return may_inherit && was_filled_by_another ? CAVEAT_ALIAS : CAVEAT_NONE;
}

static bool is_within_pause(uint64_t idle, uint64_t pause)
{
    return pause && idle <= pause + pause / 4;
}

static bool may_return(const struct stay *stay, const struct need *need)
{
    const struct trace_object_use *seen = &stay->row->use->seen;
    return is_within_pause(excess_over(need->ended.frame, need->last.frame), seen->pause_frames) ||
           is_within_pause(excess_over(need->ended.submit, need->last.submit), seen->pause_submits);
}

/* A capture from before waits were recorded shows only this: a program cannot be many presents
 * ahead of its GPU. */
static bool has_surely_run(const struct stay *stay, const struct need *need)
{
    return !(stay->row->use->seen.extent.traits & TRACE_TRAIT_PENDING) &&
           excess_over(need->ended.frame, need->last.frame) > LONG_FRAMES;
}

enum caveat need_gap_after(const struct run *run, const struct stay *stay, const struct need *need,
                           struct gap *gap)
{
    const struct lifetime *row = stay->row;
    const struct trace_work *wait = &row->use->seen.finished;
    const bool was_awaited = wait->place.position;
    const struct instant done =
        was_awaited ? (struct instant){wait->place.position, wait->place.frame, wait->submit}
                    : need->last;

    *gap = (struct gap){done.position + 1, row->to, !run_is_long(run, done, need->ended)};
    /* If the run was stopped, the next frame might have used it. */
    if (gap->is_brief && (!was_awaited || row->end == ROW_IS_CURRENT))
        gap->to = gap->from;

    const enum caveat caveat = caveat_of_idle_gap(stay, need, *gap);
    if (caveat)
        return caveat;
    /* The last use may be dated later than the CPU's last look at what the GPU wrote. */
    const bool is_written = row->use->seen.how & TRACE_USE_WRITTEN;
    if (is_mapped_after(stay, is_written ? need->first.position : need->last.position))
        return CAVEAT_MAPPED;
    if (has_heir(stay, row->bound))
        return CAVEAT_ALIAS;
    if (may_return(stay, need))
        return CAVEAT_RETURNS;
    return was_awaited || has_surely_run(stay, need) ? CAVEAT_NONE : CAVEAT_PENDING;
}

/* ---- Which of its bytes are needed ---------------------------------------------------------- */

/* How much of `length` lies in the parts of a mask. */
static uint64_t length_of_parts(uint64_t length, uint64_t parts)
{
    const uint64_t part = trace_use_part_length(length);
    uint64_t sum = 0;
    for (; parts; parts &= parts - 1) {
        const uint64_t left = excess_over(length, __builtin_ctzll(parts) * part);
        sum += smaller(left, part);
    }
    return sum;
}

/* A vertex buffer is bound without a size. What nothing has written cannot be meant by that. */
uint64_t need_buffer_bytes(const struct lifetime *buffer)
{
    const struct trace_object_use *seen = &buffer->use->seen;
    const bool only_work_fills_it = seen->how & TRACE_USE_WRITTEN && !(seen->how & TRACE_USE_HOST);
    const uint64_t spare_parts =
        seen->extent.unnamed_parts | (only_work_fills_it ? seen->extent.unwritten_parts : 0);
    const uint64_t spare = length_of_parts(trace_use_units(buffer->bytes), spare_parts);
    const uint64_t bytes = excess_over(buffer->bytes, spare * TRACE_USE_UNIT);
    return seen->extent.named_end && seen->extent.named_end < bytes ? seen->extent.named_end
                                                                    : bytes;
}

static double side_at(uint32_t side, uint32_t level)
{
    return side >> level ? side >> level : 1;
}

double image_texels(const struct trace_create_image *image, uint32_t levels)
{
    double texels = 0;
    for (uint32_t level = 0; level < image->mips && level < 32; level++) {
        if (levels >> level & 1)
            texels += side_at(image->width, level) * side_at(image->height, level) *
                      side_at(image->depth, level);
    }
    return texels * image->layers * (image->samples ? image->samples : 1);
}

uint64_t need_unused_layers(const struct lifetime *image)
{
    return length_of_parts(image->as.image.layers, image->use->seen.extent.unnamed_parts);
}

/* Geometry that only the CPU writes is made afresh for each frame. An OpenGL driver lets every
 * texture be drawn to, so there its use or its mips tell. */
bool lifetime_is_content(const struct lifetime *row)
{
    const uint64_t usage = lifetime_usage(row);
    const unsigned how = row->use ? row->use->seen.how : 0;
    if (lifetime_kind(row) == TRACE_KIND_BUFFER)
        return usage & (VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT) &&
               (!lifetime_has(row, TRACE_FLAG_EVER_MAPPED) || how & TRACE_USE_WRITTEN);
    const uint64_t drawn = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_STORAGE_BIT |
                           VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    if (!(usage & VK_IMAGE_USAGE_SAMPLED_BIT) || !(usage & drawn))
        return usage & VK_IMAGE_USAGE_SAMPLED_BIT;
    const bool is_uploaded = how & TRACE_USE_WRITTEN && !(usage & VK_IMAGE_USAGE_STORAGE_BIT);
    return usage & VK_IMAGE_USAGE_TRANSFER_DST_BIT && !(how & TRACE_USE_ATTACHMENT) &&
           (is_uploaded || row->as.image.mips > 1);
}
