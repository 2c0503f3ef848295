#include "layer/writer/converter.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "base/system/futex.h"
#include "layer/process/log.h"
#include "layer/process/process.h"
#include "layer/process/sandbox.h"
#include "layer/process/supervisor.h"
#include "layer/process/tsan.h"
#include "layer/writer/naming.h"
#include "layer/writer/threads.h"
#include "trace/rmv/rmv.h"

#define MAX_JOBS 2048
#define MAX_HOLD_MS 2000 /* Well under the time after which writers give up on a full queue. */
#define FOLD_RETRY_MS 5000
#define LONG_RUN_EVENTS 1000000 /* Writing so many takes a tenth of a second. */

/* An interim file is written when the last device goes, in case the process then dies. */
#define INTERIM_DELAY_MS 100 /* Most programs exit right after, which makes that file needless. */
#define INTERIM_DUTY 10      /* At most a tenth of the time goes on such files. */

struct file_job {
    struct recorder *recorder;
    struct trace_journal_mark mark;
    unsigned number; /* Of the trigger; 0 for the output itself. */
    uint32_t request;
};

/* A ring from the worker to the converter. A job is taken off when it is done. */
static struct file_job jobs[MAX_JOBS];

PER_PROCESS static struct {
    atomic_uint added, done; /* Counts of jobs. */
    bool overrun;
    atomic_bool stopping, pausing;
    atomic_uint wakeups, folds; /* Futexes: for the converter, and for the worker. */
} converter;

static uint64_t now_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

bool converter_wants_file(const struct recorder *recorder)
{
    if (trace_journal_has_content(recorder->journal) || atomic_load(&recorder->queue.header->loss))
        return true;
    for (const struct recorder *other = recorder_first(); other; other = other->next) {
        if (trace_journal_has_content(other->journal))
            return false;
    }
    return recorder == recorder_first();
}

/* `until` is NULL for the final file. `path` changes if that name is found taken. */
static int write_file(struct recorder *recorder, char path[static PATH_MAX],
                      const struct trace_journal_mark *until, enum trace_ending ended,
                      struct error *error)
{
    const struct trace_rmv_options options = {
        .cancel = ended == TRACE_ENDED_RUNNING ? &converter.stopping : NULL,
        /* The compressor's threads would not be hidden from ThreadSanitizer. */
        .parallel = ended == TRACE_ENDED_EXIT && recorder->queue.has_reader && !TSAN_MUST_IGNORE,
        .in_layer = true,
    };
    if (!sandbox_allows_open())
        return error_set(error, EPERM, "the program's seccomp filter might kill it for opening %s",
                         path);
    struct trace_capture *capture = NULL;
    struct file *file = NULL;
    int result = file_make_folders(path);
    if (!result)
        result = file_create_temporary(&file, path, recorder->id);
    if (!result && (trace_journal_view(&capture, recorder->journal, until, ended, error) ||
                    trace_rmv_write(capture, file, &options, NULL, error)))
        result = -error->code;
    if (!result)
        result = naming_publish(recorder, file, ended, path);
    const uint32_t loss = capture ? capture->extent.loss : TRACE_LOSS_NONE;
    trace_capture_close(&capture);
    file_close(&file);
    if (result)
        return error_set_errno(error, -result, "cannot write %s", path);

    supervisor_tell(TRACE_RUN_WROTE, path);
    log_message(ended == TRACE_ENDED_RUNNING ? LOG_LEVEL_DEBUG : LOG_LEVEL_INFO, "wrote %s%s", path,
                loss ? " (incomplete)" : "");
    return 0;
}

static void write_trigger(const struct file_job *job)
{
    char path[PATH_MAX];
    struct error error = {0};
    const int result =
        naming_trigger_path(path, job->recorder, job->number)
            ? write_file(job->recorder, path, &job->mark, TRACE_ENDED_TRIGGER, &error)
            : error_set_errno(&error, ENAMETOOLONG, "cannot name a trigger's file");
    if (result)
        recorder_complain(job->recorder, error.message, "the trigger's snapshot is kept");
    if (job->request)
        trace_journal_answer(job->recorder->journal, job->request, result ? error.code : 0,
                             strrchr(path, '/') + 1);
}

static void write_interim(const struct file_job *job)
{
    struct recorder *recorder = job->recorder;
    struct error error;
    const uint64_t start = now_ns();
    if (atomic_load(&converter.stopping))
        return;
    char path[PATH_MAX];
    memcpy(path, recorder->output, sizeof path);
    if (write_file(recorder, path, &job->mark, TRACE_ENDED_RUNNING, &error))
        log_message(LOG_LEVEL_DEBUG, "%s", error.message); /* The exit tries again. */
    else
        recorder->output_written = true;
    atomic_store(&recorder->next_interim_ns, start + (now_ns() - start) * INTERIM_DUTY);
}

/* Not under a new seccomp filter: a fold frees so much that glibc shrinks its heap, and glibc opens
 * a file in /proc before it does that. */
static bool wants_fold(struct recorder *recorder)
{
    return trace_journal_fill(recorder->journal) != TRACE_JOURNAL_ROOMY &&
           now_ns() >= atomic_load(&recorder->next_fold_ns) && sandbox_allows_open();
}

static void fold(struct recorder *recorder)
{
    /* A job added after this has a later mark; one added before is found below. */
    struct trace_journal_mark limit = trace_journal_end(recorder->journal);
    for (unsigned i = converter.done; i != converter.added; i++) {
        if (jobs[i % MAX_JOBS].recorder == recorder) {
            limit = jobs[i % MAX_JOBS].mark;
            break;
        }
    }

    struct error error;
    if (trace_journal_fold(recorder->journal, &limit, &converter.stopping, &error) &&
        error.code != ECANCELED) {
        recorder_complain(recorder, error.message, "the journal grows past max_history");
        atomic_store(&recorder->next_fold_ns, now_ns() + FOLD_RETRY_MS * NS_PER_MS);
    }
    futex_wake(&converter.folds);
}

/* Folds what needs it and does one job. Returns whether there was a job. */
static bool work(void)
{
    for (struct recorder *recorder = recorder_first(); recorder; recorder = recorder->next) {
        if (!atomic_load(&converter.stopping) && wants_fold(recorder))
            fold(recorder);
    }
    const unsigned done = atomic_load(&converter.done);
    if (done == atomic_load(&converter.added))
        return false;
    const struct file_job *job = &jobs[done % MAX_JOBS];
    if (job->number)
        write_trigger(job);
    else
        write_interim(job);
    atomic_store(&converter.done, done + 1);
    return true;
}

static void run(void)
{
    pthread_setname_np(pthread_self(), "vkrmv-convert");
    /* When the CPUs are all taken, waking this thread must not push one of the program's aside. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    for (;;) {
        const unsigned seen = atomic_load(&converter.wakeups);
        const bool pausing = converter.pausing;
        if (converter.stopping)
            return;
        if (work())
            continue;
        if (pausing)
            return;
        futex_wait(&converter.wakeups, seen, 3600 * 1000);
    }
}

/* Without a thread, the caller does the work. */
static void wake(void)
{
    if (!converter.stopping && !threads_start(THREAD_CONVERTER, run))
        futex_wake(&converter.wakeups);
    else
        while (work())
            continue;
}

void converter_add_job(struct recorder *recorder, unsigned number, uint32_t request)
{
    const unsigned added = atomic_load(&converter.added);
    if (added - atomic_load(&converter.done) < MAX_JOBS) {
        jobs[added % MAX_JOBS] =
            (struct file_job){recorder, trace_journal_end(recorder->journal), number, request};
        atomic_store(&converter.added, added + 1);
        wake();
        return;
    }
    if (!converter.overrun)
        log_message(LOG_LEVEL_WARNING, "triggers come faster than files can be written; some get "
                                       "only their snapshot");
    converter.overrun = true;
    if (request)
        trace_journal_answer(recorder->journal, request, EBUSY, "");
}

static void add_interim_job_if_due(struct recorder *recorder)
{
    const uint64_t went = atomic_load(&recorder->last_device_went_ns), now = now_ns();
    if (!went || now < went + INTERIM_DELAY_MS * NS_PER_MS ||
        now < atomic_load(&recorder->next_interim_ns) ||
        atomic_load(&converter.added) != atomic_load(&converter.done))
        return;
    atomic_store(&recorder->last_device_went_ns, 0);
    if (process_settings()->capture_at_exit && converter_wants_file(recorder))
        converter_add_job(recorder, 0, 0);
}

void converter_poll(struct recorder *recorder)
{
    add_interim_job_if_due(recorder);
    if (!wants_fold(recorder))
        return;

    const uint64_t deadline = now_ns() + MAX_HOLD_MS * NS_PER_MS;
    do {
        const unsigned seen = atomic_load(&converter.folds);
        wake();
        if (trace_journal_fill(recorder->journal) != TRACE_JOURNAL_OVERFULL ||
            atomic_load(&converter.added) != atomic_load(&converter.done))
            return; /* While files are waiting, let the journal grow: don't stall the program. */
        futex_wait(&converter.folds, seen, 20);
    } while (wants_fold(recorder) && now_ns() < deadline);
}

/* The only GPU that was really used gets the plain name, whichever came first. */
static const char *final_path(const struct recorder *recorder)
{
    for (const struct recorder *other = recorder_first(); other; other = other->next) {
        if (other != recorder && converter_wants_file(other))
            return recorder->output;
    }
    return recorder_first()->output;
}

/* `vkrmv run` would write the file once more, with symbols. */
static bool is_left_to_supervisor(struct recorder *recorder)
{
    return trace_journal_end(recorder->journal).position >= LONG_RUN_EVENTS &&
           !recorder_first()->next && supervisor_is_parent();
}

/* Returns whether the journal has served its purpose. */
static bool write_final(struct recorder *recorder)
{
    struct error error;
    if (!process_settings()->capture_at_exit || !converter_wants_file(recorder))
        return true;
    if (is_left_to_supervisor(recorder))
        return false;
    const bool was_complete = !recorder->queue.header->loss;
    char path[PATH_MAX];
    memcpy(path, final_path(recorder), sizeof path);
    int result = write_file(recorder, path, NULL, TRACE_ENDED_EXIT, &error);
    if (!result && was_complete && recorder->queue.header->loss) /* A forked child's, meanwhile. */
        result = write_file(recorder, path, NULL, TRACE_ENDED_EXIT, &error);
    if (!result)
        return true;

    char consequence[PATH_MAX + 64];
    snprintf(consequence, sizeof consequence, "what was recorded is in %s",
             trace_journal_path(recorder->journal));
    recorder_report_loss(recorder, error.message,
                         access(trace_journal_path(recorder->journal), F_OK) ? "the capture is lost"
                                                                             : consequence);
    return false;
}

void converter_finish(void)
{
    atomic_store(&converter.stopping, true);
    futex_wake(&converter.wakeups);
    threads_join(THREAD_CONVERTER);
    while (work())
        continue;

    for (struct recorder *recorder = recorder_first(); recorder; recorder = recorder->next) {
        if (recorder->output_written &&
            (!converter_wants_file(recorder) || final_path(recorder) != recorder->output))
            naming_remove_output(recorder);
    }
    /* The first journal goes last: it holds the plain name until whoever takes it has written. */
    struct recorder *first = recorder_first();
    for (struct recorder *recorder = first->next; recorder; recorder = recorder->next) {
        if (write_final(recorder))
            trace_journal_unlink(recorder->journal);
    }
    if (write_final(first))
        trace_journal_unlink(first->journal);
}

void converter_pause(void)
{
    converter.pausing = true;
    futex_wake(&converter.wakeups);
    threads_join(THREAD_CONVERTER);
    converter.pausing = false;
}
