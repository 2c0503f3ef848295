#include "analysis/gate/rises.h"

#include "analysis/report/noise.h"
#include "base/containers/arithmetic.h"
#include "base/containers/ranking.h"

#define LEVEL_READINGS 15 /* The level is the median of at most so many, from its start. */
#define RATE_NOISE_SHARE 10
#define FEW_FALLS 2
#define MOST_JITTER_PERCENT 5 /* If it is estimated from so few. */
#define LEAST_JITTER_PERCENT 1

/* ---- Reading -------------------------------------------------------------------------------- */

static bool has_course(const struct figure_type *type, bool is_series)
{
    const unsigned total = FIGURE_TOTAL | FIGURE_COMPARED;
    return type->traits & FIGURE_SUMMARY || (is_series && (type->traits & total) == total);
}

static struct reading read_figure(struct report *report, size_t index, bool with_noise)
{
    struct figure figure = *report_figure(report, index);
    const struct view view = report_figure_view(report, index);
    if (with_noise && figure.type->assess)
        figure.type->assess(&view, &figure);
    if (figure.type->traits & FIGURE_RATE)
        figure.noise = figure.value / RATE_NOISE_SHARE;
    return (struct reading){figure.value, figure.noise, figure.per, !figure_is_unknown(&figure),
                            figure_is_exact(&figure)};
}

/* Slack comes and goes by whole blocks, as the peak does. */
static uint64_t noise_of_category(struct report *report, const struct state *steady,
                                  enum category category)
{
    if (category == CATEGORY_SLACK || category == CATEGORY_OPAQUE)
        return read_figure(report, figure_index("peak"), true).noise;
    struct selector selector = {.part = {PART_CATEGORY, category}, .vagueness = steady->vagueness};
    struct view view = report_figure_view(report, figure_index("steady"));
    struct figure figure = {0};
    view.selection = &(struct selection){&selector};
    assess_used_bytes(&view, &figure);
    return figure.noise;
}

static const struct state *find_steady_state(struct analysis *analysis)
{
    struct steady_sample steady;
    struct state *state = NULL;
    if (!analysis_steady(analysis, &steady))
        return NULL;
    analysis_want_state(analysis, moment_at_position(steady.position), &state);
    return analysis_replay(analysis, "revisiting") ? NULL : state;
}

static void add_reading(struct courses *courses, size_t index, struct course like,
                        struct reading reading)
{
    if (index == courses->count)
        *APPEND(courses->at, courses->count) = like;
    size_t length = courses->length;
    *APPEND(courses->at[index].readings, length) = reading;
}

void courses_add(struct courses *courses, struct report *report, bool is_series)
{
    size_t count = 0;
    foreach_figure_type (type, index) {
        if (has_course(type, is_series))
            add_reading(courses, count++, (struct course){type->key, type->title, type->traits},
                        report ? read_figure(report, index, is_series) : (struct reading){0});
    }

    const struct state *steady = report && is_series ? find_steady_state(&report->analysis) : NULL;
    uint64_t bytes[CATEGORY_COUNT];
    if (steady)
        breakdown_categories(steady, bytes);
    for (enum category category = 0; is_series && category < CATEGORY_COUNT; category++) {
        struct reading reading = {0};
        if (steady)
            reading = (struct reading){bytes[category], noise_of_category(report, steady, category),
                                       .is_known = true, .is_exact = true};
        const char *name = category_name(category);
        add_reading(courses, count++, (struct course){name, name}, reading);
    }
    courses->length++;
}

void courses_free(struct courses *courses)
{
    for (size_t i = 0; i < courses->count; i++)
        free(courses->at[i].readings);
    free(courses->at);
}

/* ---- Judging -------------------------------------------------------------------------------- */

static int compare_values(const void *a, const void *b)
{
    return GREATER_FIRST(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* How far chance moves a figure. One that mostly stays exactly the same has no jitter. Chance moves
 * the others both ways, by up to about twice their falls. The largest fall may be a fix, and is
 * passed over; where there are too few for that, it is believed only up to a limit. */
static uint64_t find_jitter(const struct reading *readings, size_t count)
{
    uint64_t *falls = new_array(count + 1, sizeof *falls), least = UINT64_MAX;
    size_t fall_count = 0, steps = 0, moves = 0;
    const struct reading *before = NULL;
    for (const struct reading *reading = readings; reading < readings + count; reading++) {
        if (!reading->is_known)
            continue;
        steps += before != NULL;
        moves += before && reading->value != before->value;
        if (before && reading->value < before->value)
            falls[fall_count++] = before->value - reading->value;
        least = smaller(least, reading->value);
        before = reading;
    }
    qsort(falls, fall_count, sizeof *falls, compare_values);
    const uint64_t fall =
        fall_count > FEW_FALLS ? falls[1] : smaller(falls[0], least / 100 * MOST_JITTER_PERCENT);
    free(falls);
    return 2 * moves > steps ? larger(2 * fall, least / 100 * LEAST_JITTER_PERCENT) : 0;
}

/* The readings since the last rise or fall. Only the first ones make the median, so that a figure
 * that creeps up leaves it behind. */
struct level {
    uint64_t first[LEVEL_READINGS];
    size_t count;
    uint64_t lowest, highest, noise;
};

static void add_to_level(struct level *level, const struct reading *reading)
{
    if (level->count < LEVEL_READINGS) {
        level->first[level->count++] = reading->value;
        qsort(level->first, level->count, sizeof *level->first, compare_values);
    }
    level->lowest = smaller(level->lowest, reading->value);
    level->highest = larger(level->highest, reading->value);
    level->noise = larger(level->noise, reading->noise);
}

static void judge(struct reading *reading, const struct reading *before, const struct level *level,
                  uint64_t jitter)
{
    const uint64_t value = reading->value;
    reading->level = level->first[level->count / 2];
    reading->allowance = larger(level->noise, jitter);
    if (value > level->highest && value - reading->level > reading->allowance)
        reading->movement = MOVEMENT_RISE;
    else if (value < level->lowest && reading->level - value > reading->allowance)
        reading->movement = MOVEMENT_FALL;
    else if (value != before->value)
        reading->movement = MOVEMENT_NOISE;
}

void rises_find(struct reading *readings, size_t count)
{
    const uint64_t jitter = find_jitter(readings, count);
    const struct reading *before = NULL;
    struct level level;
    for (struct reading *reading = readings; reading < readings + count; reading++) {
        if (!reading->is_known)
            continue;
        reading->level = reading->value;
        reading->allowance = larger(reading->noise, jitter);
        if (before)
            judge(reading, before, &level, jitter);
        if (!before || reading->movement > MOVEMENT_NOISE)
            level = (struct level){.lowest = UINT64_MAX};
        add_to_level(&level, reading);
        before = reading;
    }
}
