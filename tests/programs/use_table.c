/* Prints a line of JSON for each buffer and image of a capture: its use when it was destroyed, or
 * at the end. Names must need no escaping. */
#include <inttypes.h>
#include <stdio.h>

#include "tests/programs/support/check.h"
#include "trace/open.h"
#include "trace/replay/replay.h"

static void print_use(const struct trace_ledger *ledger, const struct trace_object *object)
{
    const struct trace_created *created = &object->as.created;
    const struct trace_object_use use = trace_object_use(ledger, object);

    if (created->kind != TRACE_KIND_BUFFER && created->kind != TRACE_KIND_IMAGE)
        return;
    printf("{\"id\": %" PRIu64 ", \"name\": \"%s\", \"how\": %u, \"unknown\": %u, ", object->id,
           object->name ? object->name : "", use.how, use.unknown);
    printf("\"traits\": %u, ", use.extent.traits);
    printf("\"frames\": [%" PRIu64 ", %" PRIu64 "], \"submits\": [%" PRIu64 ", %" PRIu64 "]}\n",
           use.first.frame, use.last.frame, use.first_submit, use.last_submit);
}

static void follow(void *self, enum trace_change change, const struct trace_object *object)
{
    if (change == TRACE_CHANGE_DESTROYED)
        print_use(((struct trace_consumer *)self)->ledger, object);
}

int main(int argc, char **argv)
{
    struct trace_consumer consumer = {.change = follow};
    const struct trace_object *object;
    struct trace_capture *capture;
    struct trace_replay *replay;
    struct error error;

    CHECK(argc == 2);
    if (trace_capture_open(&capture, argv[1], &error) ||
        trace_replay_open(&replay, capture, &error) ||
        trace_replay_attach(replay, &consumer, &error) ||
        trace_replay_until(replay, TRACE_POSITION_END, &error))
        die("%s", error.message);
    CHECK(capture->info.process.use);
    for (size_t cursor = 0; (object = trace_ledger_next(replay->ledger, &cursor));) {
        if (!trace_object_leaked(object))
            print_use(replay->ledger, object);
    }
    trace_replay_close(&replay);
    trace_capture_close(&capture);
    return 0;
}
