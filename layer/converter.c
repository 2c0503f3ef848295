#include "layer/converter.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "layer/log.h"
#include "layer/naming.h"
#include "layer/process.h"
#include "layer/supervisor.h"
#include "layer/threads.h"
#include "trace/rmv/rmv.h"
#include "trace/util/bell.h"

#define MAX_JOBS 2048
#define MAX_HOLD_MS 2000     /* Well under the time after which writers give up on a full queue. */
#define INTERIM_DELAY_MS 100 /* Most programs exit right after, which makes that file needless. */
#define INTERIM_DUTY 10      /* At most a tenth of the time goes on such files. */
#define FOLD_RETRY_MS 5000

struct job {
    struct recorder *recorder;
    struct trace_journal_mark mark;
    unsigned number; /* Of the trigger; 0 for the output itself. */
    uint32_t request;
};

static struct {
    pthread_t thread;
    bool started, overrun;
    atomic_bool stopping;
    atomic_uint bell, progress;
    /* From the worker to the converter. A job is taken off when it is done. */
    atomic_uint added, done;
    struct job jobs[MAX_JOBS];
} converter;

static uint64_t now_ns(void)
{
    return trace_clock_ns(CLOCK_MONOTONIC);
}

bool converter_wants_file(const struct recorder *recorder)
{
    const struct recorder *other;
    if (trace_journal_has_content(recorder->journal) || atomic_load(&recorder->queue.header->loss))
        return true;
    for (unsigned i = 0; (other = process_recorder_at(i)); i++) {
        if (trace_journal_has_content(other->journal))
            return false;
    }
    return recorder == process_recorder_at(0);
}

/* `until` is NULL for the final file. */
static int write_file(struct recorder *recorder, const char *path,
                      const struct trace_journal_mark *until, enum trace_ending ended,
                      struct trace_error *error)
{
    const struct trace_rmv_options options = {
        .cancel = ended == TRACE_ENDED_RUNNING ? &converter.stopping : NULL,
        .parallel = ended == TRACE_ENDED_EXIT && converter.stopping && recorder->queue.has_reader,
    };
    struct trace_capture *capture = NULL;
    struct trace_file *file = NULL;
    int result = trace_make_folders(path);
    if (!result)
        result = trace_file_create_temporary(&file, path, recorder->id);
    if (!result && (trace_journal_view(&capture, recorder->journal, until, ended, error) ||
                    trace_rmv_write(capture, file, &options, NULL, error)))
        result = -error->code;
    if (!result)
        result = trace_file_publish(file, path);
    const uint32_t loss = capture ? capture->extent.loss : TRACE_LOSS_NONE;
    trace_capture_close(&capture);
    trace_file_close(&file);
    if (result)
        return trace_fail_errno(error, -result, "cannot write %s", path);

    supervisor_tell(TRACE_RUN_WROTE, path);
    log_message(ended == TRACE_ENDED_RUNNING ? LOG_LEVEL_DEBUG : LOG_LEVEL_INFO, "wrote %s%s", path,
                loss ? " (incomplete)" : "");
    return 0;
}

static void write_trigger(const struct job *job)
{
    char path[PATH_MAX];
    struct trace_error error = {0};
    const int result =
        naming_trigger_path(path, job->recorder, job->number)
            ? write_file(job->recorder, path, &job->mark, TRACE_ENDED_TRIGGER, &error)
            : trace_fail_errno(&error, ENAMETOOLONG, "cannot name a trigger's file");
    if (result)
        recorder_complain(job->recorder, error.message, "the trigger's snapshot is kept");
    if (job->request)
        trace_journal_answer(job->recorder->journal, job->request, result ? error.code : 0,
                             strrchr(path, '/') + 1);
}

static void write_interim(const struct job *job)
{
    struct recorder *recorder = job->recorder;
    struct trace_error error;
    const uint64_t start = now_ns();
    if (atomic_load(&converter.stopping))
        return;
    if (write_file(recorder, recorder->output, &job->mark, TRACE_ENDED_RUNNING, &error))
        log_message(LOG_LEVEL_DEBUG, "%s", error.message); /* The exit tries again. */
    else
        recorder->output_written = true;
    atomic_store(&recorder->next_interim_ns, start + (now_ns() - start) * INTERIM_DUTY);
}

static bool wants_fold(struct recorder *recorder)
{
    return trace_journal_fill(recorder->journal) != TRACE_JOURNAL_ROOMY &&
           now_ns() >= atomic_load(&recorder->next_fold_ns);
}

static void fold(struct recorder *recorder)
{
    /* A job added after this has a later mark; one added before is found below. */
    struct trace_journal_mark limit = trace_journal_end(recorder->journal);
    for (unsigned i = atomic_load(&converter.added); i != atomic_load(&converter.done);) {
        const struct job *job = &converter.jobs[--i % MAX_JOBS];
        if (job->recorder == recorder)
            limit = job->mark;
    }

    struct trace_error error;
    if (trace_journal_fold(recorder->journal, &limit, &converter.stopping, &error) &&
        error.code != ECANCELED) {
        recorder_complain(recorder, error.message, "the journal grows past max_history");
        atomic_store(&recorder->next_fold_ns, now_ns() + FOLD_RETRY_MS * TRACE_NS_PER_MS);
    }
    trace_bell_ring(&converter.progress);
}

/* Folds what needs it and does one job. Returns whether there was a job. */
static bool work(void)
{
    struct recorder *recorder;
    for (unsigned i = 0; (recorder = process_recorder_at(i)); i++) {
        if (!atomic_load(&converter.stopping) && wants_fold(recorder))
            fold(recorder);
    }
    const unsigned done = atomic_load(&converter.done);
    if (done == atomic_load(&converter.added))
        return false;
    const struct job *job = &converter.jobs[done % MAX_JOBS];
    (job->number ? write_trigger : write_interim)(job);
    atomic_store(&converter.done, done + 1);
    return true;
}

static void *run(void *unused)
{
    pthread_setname_np(pthread_self(), "vkrmv-convert");
    /* When the CPUs are all taken, waking this thread must not push one of the program's aside. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    for (;;) {
        const unsigned seen = atomic_load(&converter.bell);
        if (atomic_load(&converter.stopping))
            return NULL;
        if (!work())
            trace_bell_wait(&converter.bell, seen, 3600 * 1000);
    }
}

static void wake(void)
{
    if (!converter.started && !atomic_load(&converter.stopping))
        converter.started = !threads_start(&converter.thread, run);
    if (converter.started)
        trace_bell_ring(&converter.bell);
    else
        while (work())
            continue;
}

static void add_job(struct recorder *recorder, unsigned number, uint32_t request)
{
    const unsigned added = atomic_load(&converter.added);
    if (added - atomic_load(&converter.done) < MAX_JOBS) {
        converter.jobs[added % MAX_JOBS] =
            (struct job){recorder, trace_journal_end(recorder->journal), number, request};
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

void converter_write_trigger(struct recorder *recorder, unsigned number, uint32_t request)
{
    add_job(recorder, number, request);
}

static void tend_interim(struct recorder *recorder)
{
    const uint64_t went = atomic_load(&recorder->last_device_went_ns), now = now_ns();
    if (!went || now < went + INTERIM_DELAY_MS * TRACE_NS_PER_MS ||
        now < atomic_load(&recorder->next_interim_ns) ||
        atomic_load(&converter.added) != atomic_load(&converter.done))
        return;
    atomic_store(&recorder->last_device_went_ns, 0);
    if (process_settings()->capture_at_exit && converter_wants_file(recorder))
        add_job(recorder, 0, 0);
}

void converter_tend(struct recorder *recorder)
{
    tend_interim(recorder);
    if (!wants_fold(recorder))
        return;

    const uint64_t deadline = now_ns() + MAX_HOLD_MS * TRACE_NS_PER_MS;
    do {
        const unsigned seen = atomic_load(&converter.progress);
        wake();
        if (trace_journal_fill(recorder->journal) != TRACE_JOURNAL_OVERFULL ||
            atomic_load(&converter.added) != atomic_load(&converter.done))
            return; /* While files are owed, the disk gives way rather than the program. */
        trace_bell_wait(&converter.progress, seen, 20);
    } while (wants_fold(recorder) && now_ns() < deadline);
}

/* The only GPU that was really used gets the plain name, whichever came first. */
static const char *final_path(const struct recorder *recorder)
{
    const struct recorder *other;
    for (unsigned i = 0; (other = process_recorder_at(i)); i++) {
        if (other != recorder && converter_wants_file(other))
            return recorder->output;
    }
    return process_recorder_at(0)->output;
}

/* Returns whether the journal has served its purpose. */
static bool write_final(struct recorder *recorder)
{
    struct trace_error error;
    if (!process_settings()->capture_at_exit || !converter_wants_file(recorder))
        return true;
    if (!write_file(recorder, final_path(recorder), NULL, TRACE_ENDED_EXIT, &error))
        return true;

    char consequence[PATH_MAX + 64];
    snprintf(consequence, sizeof consequence, "what was recorded is in %s",
             trace_journal_path(recorder->journal));
    recorder_complain(recorder, error.message,
                      access(trace_journal_path(recorder->journal), F_OK) ? "the capture is lost"
                                                                          : consequence);
    return false;
}

void converter_finish(void)
{
    atomic_store(&converter.stopping, true);
    trace_bell_ring(&converter.bell);
    if (converter.started)
        pthread_join(converter.thread, NULL);
    while (work())
        continue;

    struct recorder *recorder;
    for (unsigned i = 0; (recorder = process_recorder_at(i)); i++) {
        if (recorder->output_written &&
            (!converter_wants_file(recorder) || final_path(recorder) != recorder->output))
            unlink(recorder->output);
    }
    /* Backwards: the first journal holds the plain name until whoever takes it has written. */
    unsigned count = 0;
    while (process_recorder_at(count))
        count++;
    while (count--) {
        recorder = process_recorder_at(count);
        if (write_final(recorder))
            trace_journal_unlink(recorder->journal);
    }
}

void converter_forget(void)
{
    converter.started = false;
    atomic_store(&converter.stopping, false);
    atomic_store(&converter.done, atomic_load(&converter.added));
}
