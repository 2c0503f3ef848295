/* A history as the lists that page/history.js reads. */
#include "output/html/writers.h"

struct writing {
    struct part_of_page *part;
    const struct history *history;
    const struct trace_ledger *ledger;
    uint64_t *shapes; /* The index in the part of each of the history's. */
    struct origins origins;
};

/* Rounded up, so that an event is at or before a whole microsecond exactly if it was. */
static uint64_t microseconds(uint64_t time)
{
    return time / 1000 + (time % 1000 != 0);
}

static void write_words(struct part_of_page *part)
{
    for (enum category category = 0; category < CATEGORY_COUNT; category++)
        part_add(part, "categories",
                 CELLS(TEXT(part, "name", category_name(category)),
                       {"isBeside", category > CATEGORY_SLACK}));
#define X(constant, name) part_add(part, "uses", CELLS(TEXT(part, "name", name)));
    HISTORY_USES(X)
#undef X
}

static void write_ticks(const struct writing *writing)
{
    const struct history *history = writing->history;
    for (size_t i = 0; i < history->tick_count; i++) {
        const struct history_tick *tick = &history->ticks[i];
        const uint64_t step = history->by_submits ? tick->submits : tick->place.frame;
        part_add(writing->part, "ticks",
                 CELLS({"position", tick->place.position}, {"time", microseconds(tick->place.time)},
                       {"step", step}, {"workLag", step - tick->work},
                       {"endsStep", tick->ends_step}, {"hasGap", tick->has_gap}));
    }
}

/* A sum has the mask of its names. */
static void write_phase(struct writing *writing, const struct history_life *life,
                        const struct phase *phase)
{
    const char *name = NULL;
    if (phase->name) {
        const struct lifetime example = history_example(writing->history, life, phase);
        name = lifetime_name(&example);
    }
    char *mask = name && !life->id ? mask_file_name(name) : NULL;
    const uint64_t origin = phase->is_in_tree
                                ? origins_add(&writing->origins, writing->history, life, phase)
                                : NO_INDEX;
    part_add(writing->part, "phases",
             CELLS({"from", phase->from}, {"span", phase->to - phase->from},
                   {"count", phase->count}, {"bytes", phase->bytes}, {"owned", phase->owned},
                   {"memory", phase->memory}, {"offset", phase->placed ? phase->offset : NO_INDEX},
                   {"name", part_text(writing->part, mask ? mask : name)},
                   {"shape", writing->shapes[phase->shape]}, {"origin", origin},
                   {"category", phase->category}, {"use", phase->use}, {"lastUse", phase->last_use},
                   {"idleAfter", phase->idle_after}));
    free(mask);
}

/* What the GPU did with it in its whole life. */
static const char *describe_fate(const struct history_life *life)
{
    static const char *const words[] = {"never used", "read", "written", "read and written"};
    if (!life->last.use)
        return NULL;
    return life->last.use == HISTORY_USE_UNKNOWN
               ? "unknown"
               : words[life->how & (TRACE_USE_READ | TRACE_USE_WRITTEN)];
}

static const char *remark_on_use(const struct history_life *life)
{
    if (life->unknown)
        return trace_use_unknown_reason(life->unknown);
    return life->how == TRACE_USE_HOST ? "the CPU may have used it" : NULL;
}

static uint64_t write_thread(const struct writing *writing, uint32_t thread)
{
    const char *name = trace_ledger_thread_name(writing->ledger, thread);
    if (!thread)
        return 0;
    return part_text(writing->part,
                     (name ? phrase("%s (%u)", name, thread) : phrase("%u", thread)).text);
}

/* How much earlier than its tick something was. That is mostly nothing, which takes no room. */
static struct trace_place lead_of(const struct history *history, const struct history_life *life,
                                  uint32_t index, uint64_t time, uint64_t frame)
{
    if (!life->id || index == TICK_NEVER)
        return (struct trace_place){0};
    const struct trace_place *place = &history->ticks[index].place;
    return (struct trace_place){0, microseconds(place->time) - microseconds(time),
                                place->frame - frame};
}

/* The last phase of a life says how it ended, and so may cover no tick. */
static void write_life(struct writing *writing, const struct history_life *life, uint64_t thread)
{
    static const char *const ends[] = {
        [ROW_IS_CURRENT] = "live", [ROW_DESTROYED] = "destroyed", [ROW_LEAKED] = "leaked"};
    const struct history *history = writing->history;
    struct part_of_page *part = writing->part;
    size_t count = life->phase_count;
    for (size_t i = 0; i < count; i++)
        write_phase(writing, life, &life->phases[i]);
    if (!count || !phases_are_alike(&life->phases[count - 1], &life->last)) {
        struct phase last = life->last;
        last.to = last.from;
        write_phase(writing, life, &last);
        count++;
    }

    const struct lifetime example = history_example(history, life, &life->last);
    const struct trace_place birth =
        lead_of(history, life, life->born, life->birth_time, life->birth_frame);
    const struct trace_place death =
        lead_of(history, life, life->died, life->death_time, life->death_frame);
    part_add(
        part, "lives",
        CELLS({"id", life->id}, {"phases", count}, {"born", life->born},
              {"span", life->died == TICK_NEVER ? NO_INDEX : life->died - life->born},
              {"end", part_text(part, ends[life->end])}, {"holder", life->holder},
              {"stack", part_stack(part, example.stack)}, {"thread", thread},
              {"handleHigh", life->handle >> 32}, {"handleLow", (uint32_t)life->handle},
              {"birthLead", birth.time}, {"birthFrameLead", birth.frame}, {"deathLead", death.time},
              {"deathFrameLead", death.frame}, {"fate", part_text(part, describe_fate(life))},
              {"useRemark", part_text(part, remark_on_use(life))}, {"firstUse", life->first_use},
              {"lastUse", life->last_use}, {"touched", life->touched}));
}

void history_write(struct part_of_page *part, const struct history *history)
{
    struct writing writing = {part, history, history->analysis->ledger};
    writing.shapes = new_array(history->shape_count + 1, sizeof *writing.shapes);
    for (size_t i = 0; i < history->shape_count; i++)
        writing.shapes[i] = part_shape(part, history->shapes[i], writing.ledger);

    /* The label of a site tells it from all that have been looked up, so they all are first. */
    for (size_t i = 0; i < history->life_count; i++)
        history_example(history, history->lives[i], &history->lives[i]->last);

    write_words(part);
    write_ticks(&writing);
    uint64_t thread = 0;
    for (size_t i = 0; i < history->life_count; i++) {
        if (!i || history->lives[i]->thread != history->lives[i - 1]->thread)
            thread = write_thread(&writing, history->lives[i]->thread);
        write_life(&writing, history->lives[i], thread);
    }
    origins_write(part, &writing.origins, writing.ledger);
    free(writing.shapes);
}
