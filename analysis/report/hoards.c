#include "analysis/report/hoards.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/report/culprits.h"
#include "analysis/report/rhythm.h"
#include "base/program/memory.h"
#include "base/text/units.h"

#define PLACE_LENGTH 60

uint64_t whole_rate(double rate)
{
    const double whole = ceil(rate * (1 - 1e-12));
    return whole < (double)UINT64_MAX ? (uint64_t)whole : UINT64_MAX - 1;
}

static struct phrase quote_place(const struct place *place)
{
    return phrase("\"%s\"", shortened(place->mask, PLACE_LENGTH).text);
}

struct phrase hoard_what_would_tell(const struct accumulation *all, const struct hoard *hoard)
{
    const struct pile *pile = hoard->pile;
    if (pile->place)
        return phrase("visit %s %s", quote_place(pile->place).text,
                      counted(pile->wanted, "time").text);
    return phrase("run for %s", counted(pile->wanted, axis_unit(&all->run.lives.axis)).text);
}

/* ", 6 times, about every 120 frames" */
static struct phrase describe_rhythm(const struct pile *pile, const char *unit)
{
    const struct generations *generations = &pile->generations;
    const struct rate rate = generations_rate(generations);
    const struct phrase period = describe_period(rate_period(&rate), unit);
    const struct phrase times = counted(generations->count, "time");
    switch (pile->type) {
    case PILE_ONE_RETURN:
    case PILE_FEW_VISITS:
    case PILE_AT_VISITS:
        return phrase(" between visits to %s, %s", quote_place(pile->place).text, times.text);
    case PILE_AT_RESIZES:
        return phrase(" when render targets are made anew, %s from %s %s to %s", times.text, unit,
                      show_count(generations->at[0].step).text,
                      show_count(generations->at[generations->count - 1].last_step).text);
    case PILE_SLOWING:
        return phrase(", %s, less and less often", times.text);
    default:
        return rate_period(&rate) < 1.5 ? phrase(" %s, %s", period.text, times.text)
                                        : phrase(", %s, %s", times.text, period.text);
    }
}

/* "; with them 6 allocations, 12 image views" */
static struct phrase describe_followers(const struct hoard *hoard)
{
    struct phrase list = {""};
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        if (hoard->followers[kind] && trace_kind_is_own(kind))
            phrase_append(&list, counted(hoard->followers[kind], trace_kind_name(kind)).text);
    }
    return list.text[0] ? phrase("; with them %s", list.text) : list;
}

static const char *remark_on(const struct pile *pile)
{
    if (pile->type == PILE_AGING)
        return ". The oldest have begun to go";
    if (pile->example.is_block)
        return ". Nothing in these blocks piles up, so their room may not be used again";
    return pile->is_unused ? ". The GPU no longer uses them" : "";
}

static char *describe_pile(const struct accumulation *all, const struct hoard *hoard)
{
    const struct pile *pile = hoard->pile;
    const char *unit = axis_unit(&all->run.lives.axis);
    char *objects, *text;
    if (pile->type == PILE_ENLARGED) {
        objects = describe_objects(1, &pile->example);
        text = new_text("one %s is replaced by ever larger ones, which gain %s a %s", objects,
                        show_bytes(whole_rate(rate_bytes(&pile->rate))).text, unit);
    } else {
        bool is_one;
        objects = describe_each_time((struct trace_tally){pile->tally.count, hoard->bytes},
                                     pile->generations.count, &pile->example, &is_one);
        text = new_text("%s %s behind%s%s%s", objects, is_one ? "stays" : "stay",
                        describe_rhythm(pile, unit).text, describe_followers(hoard).text,
                        remark_on(pile));
    }
    free(objects);
    return text;
}

void document_hoard(struct document *document, const struct accumulation *all,
                    const struct hoard *hoard, size_t depth)
{
    const struct pile *pile = hoard->pile;
    char *text = describe_pile(all, hoard);
    document_entry(document,
                   (hoard->bytes ? show_bytes(hoard->bytes) : show_count(pile->tally.count)).text,
                   "%s%s", text,
                   pile_accumulates(pile)
                       ? ""
                       : phrase(". To tell, %s", hoard_what_would_tell(all, hoard).text).text);
    document_objects(document, &pile->example,
                     (struct trace_tally){pile->tally.count, hoard->bytes}, depth);
    for (size_t i = 0; i < pile->kept.count; i++)
        document_id(document, pile->kept.at[i]->row->id);
    free(text);
}

void fact_hoard(struct fact *list, const struct accumulation *all, const struct hoard *hoard)
{
    static const char *const rhythms[] = {
        [PILE_ONE_RETURN] = "visits",      [PILE_FEW_VISITS] = "visits",
        [PILE_SLOWING] = "slowing",        [PILE_AGING] = "steady",
        [PILE_FEW_GENERATIONS] = "steady", [PILE_STEADY] = "steady",
        [PILE_AT_VISITS] = "visits",       [PILE_AT_RESIZES] = "resizes",
        [PILE_ENLARGED] = "enlarged",
    };
    const struct pile *pile = hoard->pile;
    const struct rate rate = generations_rate(&pile->generations);
    const uint64_t count = pile->type == PILE_ENLARGED ? 1 : pile->tally.count;
    struct fact *record =
        fact_origin(list, &pile->example, NULL, (struct trace_tally){count, hoard->bytes});
    fact_text(record, "name", lifetime_name(&pile->example));
    fact_number(record, "generations", pile->generations.count);
    fact_text(record, "rhythm", rhythms[pile->type]);
    fact_text(record, "per", axis_unit(&all->run.lives.axis));
    fact_ratio(record, "period", rate_period(&rate));
    fact_flag(record, "unused", pile->is_unused);
    if (pile->place)
        fact_text(record, "place", pile->place->mask);
    if (!pile_accumulates(pile))
        fact_number(record, pile->place ? "visits_to_tell" : "steps_to_tell", pile->wanted);

    struct fact *with = fact_record(record, "with");
    for (enum trace_kind kind = 0; kind < TRACE_KIND_COUNT; kind++) {
        if (hoard->followers[kind])
            fact_number(with, trace_kind_name(kind), hoard->followers[kind]);
    }
}
