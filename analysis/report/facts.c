#include "analysis/report/facts.h"

#include <string.h>

#include "analysis/model/describe.h"
#include "base/program/memory.h"

static struct fact *add(struct fact *parent, const char *key, struct fact value)
{
    struct fact *fact = new_array(1, sizeof *fact);
    *fact = value;
    fact->key = key ? must(strdup(key)) : NULL;
    return *APPEND(parent->as.members.at, parent->as.members.count) = fact;
}

struct fact *fact_record(struct fact *parent, const char *key)
{
    return add(parent, key, (struct fact){FACT_RECORD});
}

struct fact *fact_list(struct fact *parent, const char *key)
{
    return add(parent, key, (struct fact){FACT_LIST});
}

void fact_nothing(struct fact *parent, const char *key)
{
    add(parent, key, (struct fact){FACT_NOTHING});
}

void fact_flag(struct fact *parent, const char *key, bool flag)
{
    add(parent, key, (struct fact){FACT_FLAG, .as.number = flag});
}

void fact_number(struct fact *parent, const char *key, uint64_t number)
{
    add(parent, key, (struct fact){FACT_NUMBER, .as.number = number});
}

void fact_signed(struct fact *parent, const char *key, int64_t number)
{
    add(parent, key, (struct fact){FACT_SIGNED, .as.signed_number = number});
}

void fact_ratio(struct fact *parent, const char *key, double ratio)
{
    add(parent, key, (struct fact){FACT_RATIO, .as.ratio = ratio});
}

void fact_text(struct fact *parent, const char *key, const char *text)
{
    if (text)
        add(parent, key, (struct fact){FACT_TEXT, .as.text = must(strdup(text))});
    else
        fact_nothing(parent, key);
}

void fact_tally(struct fact *parent, const char *key, struct trace_tally tally)
{
    add(parent, key, (struct fact){FACT_TALLY, .as.tally = tally});
}

void fact_place(struct fact *parent, const char *key, struct trace_place place)
{
    add(parent, key, (struct fact){FACT_PLACE, .as.place = place});
}

void fact_occupancy(struct fact *parent, const char *key, struct occupancy occupancy)
{
    add(parent, key, (struct fact){FACT_OCCUPANCY, .as.occupancy = occupancy});
}

void fact_stack(struct fact *parent, const char *key, const struct symbol_stack *stack)
{
    add(parent, key, (struct fact){FACT_STACK, .as.stack = stack});
}

void fact_object(struct fact *parent, const char *key, const struct lifetime *row,
                 const struct state *state)
{
    add(parent, key, (struct fact){FACT_OBJECT, .as.object = {row, state}});
}

struct fact *fact_kinds(struct fact *parent, const char *key, const struct trace_tally *by_kind)
{
    struct fact *kinds = fact_record(parent, key);
    for (enum trace_kind kind = 0; kind < TRACE_CORE_KINDS; kind++)
        fact_tally(kinds, plural(2, trace_kind_name(kind)).text, by_kind[kind]);
    return kinds;
}

void fact_largest(struct fact *parent, const char *key, const struct state *state,
                  row_filter *filter, size_t top)
{
    const struct row_list rows = state_largest(state, filter, NULL, top);
    struct fact *record = fact_record(parent, key);
    fact_tally(record, NULL, rows.all);
    struct fact *largest = fact_list(record, "largest");
    for (size_t i = 0; i < rows.count; i++)
        fact_object(largest, NULL, rows.at[i], state);
    free(rows.at);
}

struct fact *fact_origin(struct fact *list, const struct lifetime *example,
                         const struct state *state, struct trace_tally tally)
{
    struct fact *origin = fact_record(list, NULL);
    fact_text(origin, "kind", lifetime_kind_name(example));
    fact_tally(origin, NULL, tally);
    fact_object(origin, "example", example, state);
    fact_stack(origin, NULL, example->stack);
    return origin;
}

void fact_origins(struct fact *parent, const char *key, struct groups groups)
{
    struct fact *list = fact_list(parent, key);
    for (const struct group *group = groups.at; group < groups.at + groups.count; group++) {
        struct fact *origin = fact_origin(list, group->largest, groups.state, group_tally(group));
        if (group->shared)
            fact_number(origin, "shared_bytes", group->shared);
    }
    free(groups.at);
}

void fact_clear(struct fact *fact)
{
    if (fact->type == FACT_RECORD || fact->type == FACT_LIST) {
        for (size_t i = 0; i < fact->as.members.count; i++) {
            fact_clear(fact->as.members.at[i]);
            free(fact->as.members.at[i]);
        }
        free(fact->as.members.at);
    } else if (fact->type == FACT_TEXT) {
        free(fact->as.text);
    }
    free(fact->key);
    *fact = (struct fact){0};
}
