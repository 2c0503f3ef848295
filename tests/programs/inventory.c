/* Prints a line of JSON for each event of a capture, and for the whole ledger at each snapshot and
 * at the end, for tests that need more than the report shows. Names must need no escaping. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/programs/support/check.h"
#include "trace/open.h"
#include "trace/replay/replay.h"

static void print_name(const char *key, const struct trace_object *object)
{
    if (object && object->name)
        printf("\"%s\": \"%s\", ", key, object->name);
    else
        printf("\"%s\": null, ", key);
}

static void print_fields(const struct trace_event *event)
{
    for (const struct trace_field *field = trace_event_layouts[event->type].fields; field->name;
         field++) {
        uint64_t value = trace_field_value(event, field);

        printf("\"%s\": ", field->name);
        if (field->shown == TRACE_SHOWN_KIND)
            printf("\"%s\", ", trace_kind_name(value));
        else if (field->shown == TRACE_SHOWN_HEAP)
            printf("\"%s\", ", trace_heap_name(value));
        else
            printf(field->shown == TRACE_SHOWN_SIGNED ? "%" PRId64 ", " : "%" PRIu64 ", ", value);
    }
}

/* Each is [the name of the memory, the offset in it, the size]. */
static void print_ranges(const struct trace_object *object)
{
    const char *separator = "";

    trace_foreach_range (part, object) {
        printf("%s[\"%s\", %" PRIu64 ", %" PRIu64 "]", separator,
               part->host->name ? part->host->name : "", part->offset, part->as.created.size);
        separator = ", ";
    }
}

static void print_object(const struct trace_object *object)
{
    struct trace_event event = {.type = trace_kind_create_event(object->as.created.kind)};

    memcpy(&event.as, &object->as, trace_event_layouts[event.type].size);
    printf("{");
    print_fields(&event);
    print_name("name", object);
    print_name("host", object->host);
    print_name("owner", object->owner);
    printf("\"offset\": %" PRIu64 ", \"ranges\": [", object->offset);
    print_ranges(object);
    printf("]}");
}

static void print_ledger(const struct trace_ledger *ledger, const char *moment)
{
    size_t count;
    struct trace_object **objects = trace_ledger_list(ledger, &count);

    CHECK(objects);
    printf("{\"moment\": \"%s\", \"frame\": %" PRIu64 ", \"objects\": [", moment,
           ledger->totals.now.frame);
    for (size_t i = 0; i < count; i++) {
        printf("%s", i ? ", " : "");
        print_object(objects[i]);
    }
    printf("]}\n");
    free(objects);
}

int main(int argc, char **argv)
{
    struct trace_capture *capture;
    struct trace_replay *replay;
    struct error error;
    int stepped;

    CHECK(argc == 2);
    if (trace_capture_open(&capture, argv[1], &error) ||
        trace_replay_open(&replay, capture, &error))
        die("%s", error.message);
    while ((stepped = trace_replay_step(replay, &error)) > 0) {
        const struct trace_ledger *ledger = replay->ledger;

        printf("{");
        print_fields(replay->event);
        printf("\"event\": \"%s\"}\n", trace_event_layouts[replay->event->type].name);
        if (replay->event->type == TRACE_EVENT_SNAPSHOT)
            print_ledger(ledger, ledger->snapshots[ledger->snapshot_count - 1]->name);
    }
    if (stepped < 0)
        die("%s", error.message);
    print_ledger(replay->ledger, "end");
    trace_replay_close(&replay);
    trace_capture_close(&capture);
    return 0;
}
