#include "analysis/model/moment.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "base/program/memory.h"
#include "base/system/clock.h"
#include "base/text/slice.h"
#include "base/text/units.h"

#define SNAPSHOTS_LISTED 5

struct search {
    struct moment *moment;
    const struct trace_capture *capture;
    const struct trace_place *start;
    const struct trace_ledger *end;
    struct error *error;
};

const char *moment_kind_name(enum moment_kind kind)
{
#define X(constant, name) name,
    static const char *const names[] = {MOMENT_KINDS(X)};
#undef X
    return names[kind];
}

/* Whether the text is a number and nothing else. */
static bool is_number(struct slice text, uint64_t *number)
{
    return slice_take_number(&text, number) && !slice_length(text) && *number < UINT64_MAX;
}

/* "1.5s", "200 ms" or "2min"; without a unit, seconds. */
static bool parse_time(struct slice rest, uint64_t *time)
{
    static const struct {
        const char *name;
        uint64_t length;
    } units[] = {{"", NS_PER_SECOND},
                 {"ns", 1},
                 {"us", 1000},
                 {"\u00b5s", 1000},
                 {"ms", 1000000},
                 {"s", NS_PER_SECOND},
                 {"m", 60 * NS_PER_SECOND},
                 {"min", 60 * NS_PER_SECOND},
                 {"h", 3600 * NS_PER_SECOND}};
    uint64_t whole;
    if (!slice_take_number(&rest, &whole))
        return false;
    const char *fraction = rest.at + (*rest.at == '.');
    size_t digits = strspn(fraction, "0123456789");
    const char *unit = fraction + digits + strspn(fraction + digits, " ");

    for (size_t i = 0; i < LENGTH(units); i++) {
        if (strcasecmp(unit, units[i].name) != 0)
            continue;
        uint64_t part = 0;
        while (digits--)
            part = (part + (uint64_t)(fraction[digits] - '0') * units[i].length) / 10;
        return !__builtin_mul_overflow(whole, units[i].length, time) &&
               !__builtin_add_overflow(*time, part, time);
    }
    return false;
}

static int refuse_folded(const struct search *search)
{
    return error_set(search->error, ERANGE,
                     "the moment \"%s\" has been folded away: the history starts at %s, in frame "
                     "%" PRIu64 ". A larger max_history keeps more",
                     search->moment->text, show_duration(search->start->time).text,
                     search->start->frame);
}

static int find_place(const struct search *search, enum moment_kind kind,
                      const struct trace_place *place)
{
    search->moment->kind = kind;
    search->moment->position = place->position;
    bool kept = kind == MOMENT_PEAK || place->position >= search->start->position;
    return kept ? 0 : refuse_folded(search);
}

static int find_frame(const struct search *search, struct slice number)
{
    uint64_t frame, frames = search->end->totals.now.frame;
    if (!is_number(number, &frame))
        return error_set(search->error, EINVAL, "\"%s\" is not a frame; write it like frame:100",
                         search->moment->text);
    if (!frames)
        return error_set(search->error, ERANGE, "there is no frame %" PRIu64 ": nothing presented",
                         frame);
    if (frame >= frames)
        return error_set(search->error, ERANGE,
                         "there is no frame %" PRIu64 ": the last one is frame %" PRIu64, frame,
                         frames - 1);
    search->moment->kind = MOMENT_FRAME;
    search->moment->frames = frame + 1;
    return frame < search->start->frame ? refuse_folded(search) : 0;
}

static int find_time(const struct search *search, uint64_t time)
{
    uint64_t last = capture_duration(search->capture, search->end);
    if (time > last)
        return error_set(search->error, ERANGE, "%s is after the end: the capture lasts %s",
                         search->moment->text, show_duration(last).text);
    search->moment->kind = MOMENT_TIME;
    search->moment->time = time;
    return time < search->start->time ? refuse_folded(search) : 0;
}

static int find_failure(const struct search *search, struct slice number)
{
    uint64_t index;
    if (!is_number(number, &index) || !index)
        return error_set(search->error, EINVAL,
                         "\"%s\" is not a failed allocation; the first is failure:1",
                         search->moment->text);
    if (index > search->end->failure_count)
        return error_set(search->error, ERANGE,
                         "there is no failed allocation %" PRIu64 ": the capture lists %zu", index,
                         search->end->failure_count);
    return find_place(search, MOMENT_FAILURE, &search->end->failures[index - 1]->place);
}

/* Of several with one name, the last. */
static const struct trace_named_moment *snapshot_named(const struct trace_ledger *end,
                                                       const char *name)
{
    for (size_t i = end->snapshot_count; i--;) {
        if (strcmp(end->snapshots[i]->name, name) == 0)
            return end->snapshots[i];
    }
    return NULL;
}

static int refuse_unknown(const struct search *search)
{
    const struct trace_ledger *end = search->end;
    char *known = new_text(end->snapshot_count ? "the snapshots are " : "there are no snapshots");
    for (size_t i = 0; i < end->snapshot_count && i <= SNAPSHOTS_LISTED; i++) {
        char *longer = i == SNAPSHOTS_LISTED
                           ? new_text("%s and %zu more", known, end->snapshot_count - i)
                           : new_text("%s%s\"%s\"", known, i ? ", " : "", end->snapshots[i]->name);
        free(known);
        known = longer;
    }
    error_set(
        search->error, EINVAL,
        "there is no moment \"%s\": use peak, steady, end, a time such as 1.5s, frame:N, failure:N "
        "or a snapshot's name (%s)",
        search->moment->text, known);
    free(known);
    return -1;
}

int moment_find(struct moment *moment, const char *text, const struct trace_capture *capture,
                const struct trace_place *start, const struct trace_ledger *end, uint64_t steady,
                struct error *error)
{
    const struct search search = {moment, capture, start, end, error};
    *moment = moment_at_position(UINT64_MAX);
    moment->is_asked = text != NULL;
    moment->text = text = text ? text : "peak";

    if (strcasecmp(text, "peak") == 0)
        return find_place(&search, MOMENT_PEAK, &end->totals.peak);
    if (strcasecmp(text, "end") == 0)
        return find_place(&search, MOMENT_END, &end->totals.now);
    struct slice rest = slice_of(text);
    if (slice_take(&rest, "frame:"))
        return find_frame(&search, rest);
    if (slice_take(&rest, "failure:"))
        return find_failure(&search, rest);

    slice_take(&rest, "snapshot:");
    const struct trace_named_moment *snapshot = snapshot_named(end, rest.at);
    if (snapshot) {
        moment->snapshot = snapshot->name;
        return find_place(&search, MOMENT_SNAPSHOT, &snapshot->place);
    }
    if (strcasecmp(text, "steady") == 0 && steady)
        return find_place(&search, MOMENT_STEADY, &(struct trace_place){steady});
    if (strcasecmp(text, "steady") == 0)
        return error_set(error, ERANGE, "there is no steady state: nothing presented or submitted");
    uint64_t time;
    return parse_time(slice_of(text), &time) ? find_time(&search, time) : refuse_unknown(&search);
}

char *moment_title(const struct moment *moment)
{
    switch (moment->kind) {
    case MOMENT_TIME:
        return new_text("%s", show_duration(moment->time).text);
    case MOMENT_FRAME:
        return new_text("the end of frame %" PRIu64, moment->frames - 1);
    case MOMENT_SNAPSHOT:
        return new_text("snapshot \"%s\"", moment->snapshot);
    case MOMENT_STEADY:
        return new_text("the steady state");
    case MOMENT_FAILURE:
        return new_text("failed allocation %s", strchr(moment->text, ':') + 1);
    default:
        return new_text("the %s", moment_kind_name(moment->kind));
    }
}
