#include "layer/recorder.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "layer/host.h"
#include "layer/log.h"
#include "layer/naming.h"
#include "layer/process.h"
#include "layer/stacks/stacks.h"
#include "layer/supervisor.h"
#include "layer/worker.h"

_Thread_local struct thread_state this_thread;

static struct trace_queue_header closed_header = {.head = TRACE_QUEUE_CLOSED};
struct recorder recorder_none = {.queue.header = &closed_header, .bit = 1u << MAX_RECORDERS};

void recorder_announce_thread_slow(struct recorder *recorder)
{
    char name[17] = "";
    this_thread.id = (uint32_t)syscall(SYS_gettid);
    this_thread.announced |= recorder->bit;
    prctl(PR_GET_NAME, name);
    trace_queue_append_any(&recorder->queue, TRACE_EVENT_THREAD,
                           trace_record_origin(this_thread.id, 0),
                           &(struct trace_thread){this_thread.id}, name, strlen(name));
}

void recorder_append(struct recorder *recorder, enum trace_event_type type, uint32_t device,
                     const void *fields, const void *tail, size_t tail_size)
{
    trace_queue_append_any(&recorder->queue, type, recorder_origin(recorder, device), fields, tail,
                           tail_size);
}

static int open_journal(struct recorder *recorder, struct trace_error *error)
{
    struct trace_file *file;
    struct trace_info info = {.gpu = recorder->gpu.info};
    host_describe(&info);
    info.process.stacks = recorder->stacks != NULL;
    recorder->id = info.id;
    if (naming_claim(recorder, &file, error) ||
        trace_journal_create(&recorder->journal, file, &recorder->queue, &info,
                             strrchr(recorder->output, '/') + 1, process_settings()->max_history,
                             error))
        return -1;

    supervisor_tell(TRACE_RUN_OUTPUT, recorder->output);
    supervisor_tell(TRACE_RUN_JOURNAL, trace_journal_path(recorder->journal));
    log_message(LOG_LEVEL_DEBUG, "recording %s into %s", info.gpu.name,
                trace_journal_path(recorder->journal));
    if (!trace_journal_queue_survives(recorder->journal))
        log_message(LOG_LEVEL_WARNING, "there is no room for the queue beside the journal or in "
                                       "/dev/shm; a crash would lose the last calls");
    return 0;
}

struct recorder *recorder_create(const struct gpu *gpu, uint64_t identity, unsigned index)
{
    struct trace_error error;
    struct recorder *recorder = aligned_alloc(_Alignof(struct recorder), sizeof *recorder);
    if (recorder) {
        *recorder = (struct recorder){.bit = 1u << index, .gpu = *gpu, .identity = identity};
        recorder->gpu.info.index = index;
        recorder->queue.bell = &worker_bell;
        if (process_settings()->stacks && !(recorder->stacks = stack_table_create()))
            log_message(LOG_LEVEL_WARNING, "out of memory; recording without stacks");
        if (!open_journal(recorder, &error))
            return recorder;
        trace_file_close(&recorder->name_claim);
        free(recorder);
    } else {
        trace_fail_memory(&error);
    }
    log_message(LOG_LEVEL_ERROR, "%s; nothing is recorded", error.message);
    supervisor_tell(TRACE_RUN_FAILED, error.message);
    return NULL;
}

void recorder_complain(struct recorder *recorder, const char *what, const char *consequence)
{
    log_message(atomic_exchange(&recorder->complained, true) ? LOG_LEVEL_DEBUG : LOG_LEVEL_ERROR,
                "%s; %s", what, consequence);
}
