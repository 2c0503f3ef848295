#include "layer/process/recorder.h"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "layer/process/guest.h"
#include "layer/process/log.h"
#include "layer/process/process.h"
#include "layer/process/supervisor.h"
#include "settings/program.h"
#include "trace/open.h"
#include "trace/rmv/rmv.h"

_Thread_local struct thread_state this_thread;

static struct trace_queue_header closed_header = {.head = TRACE_QUEUE_CLOSED};
struct recorder recorder_none = {.queue.header = &closed_header, .bit = 1u << MAX_RECORDERS};

PER_PROCESS static _Atomic(struct recorder *) first;

/* Keeps a parent's recorders reachable in its child, for leak checkers. */
static struct recorder *volatile inherited;

struct recorder *recorder_first(void)
{
    return first;
}

void recorder_add(struct recorder *recorder)
{
    _Atomic(struct recorder *) *link = &first;
    while (*link)
        link = &(*link)->next;
    *link = recorder;
}

void recorder_disown_all(void)
{
    if (first) {
        first->inherited_earlier = inherited;
        inherited = first;
    }
    for (struct recorder *recorder = first; recorder; recorder = recorder->next) {
        trace_journal_disown(recorder->journal);
        if (recorder->name_claim)
            file_disown(recorder->name_claim);
        if (!recorder->live_devices)
            trace_journal_unshare_header(&recorder->shared_header);
        recorder->inherited_stacks = recorder->stacks;
        recorder->stacks = NULL;
        recorder->bit = 0; /* So every call takes the slow path. */
        recorder->parents_first = first;
    }
    this_thread.announced = 0;
}

/* Whether a capture is the last that any of these recorders will write. */
static bool is_final_file_of(const struct trace_capture *capture, const struct recorder *recorder)
{
    while (recorder && recorder->id != capture->info.id)
        recorder = recorder->next;
    return recorder && capture->extent.ended != TRACE_ENDED_RUNNING;
}

static void mark_file_incomplete(const char *path, const struct recorder *recorders)
{
    struct error error;
    struct trace_capture *capture;
    struct file *file = NULL;
    if (trace_capture_open(&capture, path, &error))
        return;
    if (is_final_file_of(capture, recorders) && !capture->extent.loss) {
        capture->extent.loss = TRACE_LOSS_FORK;
        if (file_create_temporary(&file, path, capture->info.id + getpid()) ||
            trace_rmv_write(capture, file, &(struct trace_rmv_options){.in_layer = true}, NULL,
                            &error) ||
            file_publish(file, path))
            log_message(LOG_LEVEL_ERROR, "cannot mark %s as incomplete", path);
    }
    file_close(&file);
    trace_capture_close(&capture);
}

/* The parent's capture lacks this call. The loss is noted in its journal first, and the parent
 * looks there again after writing its final file. So one of the two marks that file. */
static void report_inherited_call(struct recorder *recorder)
{
    if (atomic_exchange(&recorder->used_after_fork, true))
        return;
    const struct guest guest = guest_enter();
    if (recorder->shared_header)
        trace_queue_note_loss(recorder->shared_header, TRACE_LOSS_FORK);
    supervisor_tell(TRACE_RUN_FAILED, "it used a device that it inherited across fork()");
    log_message(LOG_LEVEL_ERROR,
                "process %d uses a device that it inherited across fork(), which cannot be "
                "recorded; %s is incomplete",
                (int)getpid(), recorder->output);
    /* Every name is tried, since a GPU's final file may take the first recorder's name. */
    for (const struct recorder *named = recorder->parents_first; named; named = named->next)
        mark_file_incomplete(named->output, recorder->parents_first);
    guest_leave(guest);
}

void recorder_announce_thread_slow(struct recorder *recorder)
{
    if (recorder->parents_first) {
        report_inherited_call(recorder);
        return;
    }
    char name[17] = "";
    this_thread.id = (uint32_t)syscall(SYS_gettid);
    this_thread.announced |= recorder->bit;
    prctl(PR_GET_NAME, name);
    program_cut_thread_name(name);
    tsan_ignore_begin();
    trace_queue_append_any(&recorder->queue, TRACE_EVENT_THREAD,
                           trace_record_origin(this_thread.id, 0),
                           &(struct trace_thread){this_thread.id}, name, strlen(name));
    tsan_ignore_end();
}

static bool tell_listener(struct recorder *recorder, enum trace_event_type type, uint32_t device,
                          const void *fields)
{
    struct trace_event event = {type, this_thread.id, device};
    memcpy(&event.as, fields, trace_event_layouts[type].size);
    return !recorder->parents_first && recorder->listener->hear(recorder->listener, &event);
}

void recorder_append(struct recorder *recorder, enum trace_event_type type, uint32_t device,
                     const void *fields, const void *tail, size_t tail_size)
{
    const uint64_t origin = recorder_origin(recorder, device);
    tsan_ignore_begin();
    const bool held = recorder->listener && tell_listener(recorder, type, device, fields);
    trace_queue_append_any(&recorder->queue, type, origin, fields, tail, tail_size);
    if (held)
        recorder->listener->release();
    tsan_ignore_end();
}

static void complain(atomic_bool *has_said, const char *what, const char *consequence)
{
    log_message(atomic_exchange(has_said, true) ? LOG_LEVEL_DEBUG : LOG_LEVEL_ERROR, "%s; %s", what,
                consequence);
}

void recorder_complain(struct recorder *recorder, const char *what, const char *consequence)
{
    complain(&recorder->complained, what, consequence);
}

void recorder_report_loss(struct recorder *recorder, const char *what, const char *consequence)
{
    recorder->complained = true;
    complain(&recorder->reported_loss, what, consequence);
}
