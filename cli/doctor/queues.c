#include "cli/doctor/checks.h"

#include <stdbool.h>

#include "cli/doctor/findings.h"
#include "cli/util/units.h"
#include "trace/journal/queue_files.h"

static void describe(void *data, const struct trace_queue_file *queue)
{
    bool *any = data;

    if (!*any)
        finding_section("Queues left in shared memory");
    *any = true;
    finding(FINDING_NOTE, "%s takes %s", queue->path, show_bytes(queue->size).text);
    switch (queue->state) {
    case TRACE_QUEUE_FILE_WAITING:
        finding(FINDING_DETAIL, "it holds the last calls of %s", queue->journal);
        finding(FINDING_FIX, "run `vkrmv recover` on that journal");
        break;
    case TRACE_QUEUE_FILE_ORPHAN:
        finding(FINDING_DETAIL, "its journal %s is gone", queue->journal);
        finding(FINDING_FIX, "unless that was moved, run `vkrmv recover --remove-orphans .`");
        break;
    case TRACE_QUEUE_FILE_UNKNOWN:
        finding(FINDING_DETAIL, "it does not say which journal it belongs to");
        finding(FINDING_FIX, "delete it once nothing is recording and all journals are recovered");
        break;
    }
}

void check_queues(void)
{
    bool any = false;

    trace_queue_files_visit(describe, &any);
}
