/* The doctor's section on the queues that crashes have left in /dev/shm. */
#include "cli/doctor/checks.h"

#include <stdbool.h>

#include "base/text/units.h"
#include "cli/doctor/diagnosis.h"
#include "trace/journal/queue_files.h"

static void describe(void *data, const struct trace_queue_file *queue)
{
    bool *any = data;

    if (!*any)
        diagnosis_section("Queues left in shared memory");
    *any = true;
    diagnose(DIAGNOSIS_NOTE, "%s takes %s", queue->path, show_bytes(queue->size).text);
    switch (queue->state) {
    case TRACE_QUEUE_FILE_WAITING:
        diagnose(DIAGNOSIS_DETAIL, "it holds the last calls of %s", queue->journal);
        diagnose(DIAGNOSIS_FIX, "run `vkrmv recover` on that journal");
        break;
    case TRACE_QUEUE_FILE_ORPHAN:
        diagnose(DIAGNOSIS_DETAIL, "its journal %s is gone", queue->journal);
        diagnose(DIAGNOSIS_FIX, "unless that was moved, run `vkrmv recover --remove-orphans .`");
        break;
    case TRACE_QUEUE_FILE_UNKNOWN:
        diagnose(DIAGNOSIS_DETAIL, "it does not say which journal it belongs to");
        diagnose(DIAGNOSIS_FIX,
                 "delete it once nothing is recording and all journals are recovered");
        break;
    }
}

void check_queues(void)
{
    bool any = false;

    trace_queue_files_visit(describe, &any);
}
