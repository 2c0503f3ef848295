#include "layer/writer/lifecycle.h"

#include <stdlib.h>
#include <unistd.h>

#include "layer/keyboard/x11.h"
#include "layer/loader/chain.h"
#include "layer/process/guest.h"
#include "layer/process/log.h"
#include "layer/process/process.h"
#include "layer/process/sandbox.h"
#include "layer/process/supervisor.h"
#include "layer/stacks/lock.h"
#include "layer/stacks/stacks.h"
#include "layer/stacks/unwind.h"
#include "layer/touch/touch.h"
#include "layer/tracy/feed.h"
#include "layer/writer/host.h"
#include "layer/writer/hotkey.h"
#include "layer/writer/naming.h"
#include "layer/writer/sampler.h"
#include "layer/writer/threads.h"
#include "layer/writer/triggers.h"
#include "layer/writer/worker.h"
#include "settings/extension.h"
#include "settings/program.h"

static bool configured;

PER_PROCESS static struct {
    pthread_mutex_t lock; /* For the settings and for starting a recorder. Zeros are unlocked. */
    unsigned recorder_count;
    _Atomic pid_t pid; /* 0 until there is an instance. */
    atomic_bool selected, failed, exited;
    bool worker_paused, forbids_threads; /* During a fork: see before_fork(). */
} self;

static void report_unrecorded(const char *why)
{
    log_message(LOG_LEVEL_ERROR, "%s; %s is recorded", why,
                recorder_first() ? "no further GPU" : "nothing");
    supervisor_tell(TRACE_RUN_FAILED, why);
    self.failed = true;
}

/* If this fails, the caller's instance or device goes unrecorded, so no capture is complete. */
static bool lock_for_call(void)
{
    if (guest_lock(&self.lock, GUEST_CALL_WAIT_MS))
        return true;
    supervisor_tell(TRACE_RUN_FAILED, trace_loss_explanation(TRACE_LOSS_BLOCKED));
    worker_stop_recording(TRACE_LOSS_BLOCKED);
    return false;
}

static void configure_locked(const void *chain)
{
    sandbox_accept_filters();
    if (!configured || (!self.recorder_count && chain_find(chain, LAYER_SETTINGS_STRUCTURE_TYPE)))
        process_load_settings(chain);
    configured = true;
    self.selected = process_is_selected();
    if (!self.pid) {
        self.pid = getpid();
        supervisor_tell(self.selected ? TRACE_RUN_LOADED : TRACE_RUN_SKIPPED, program_name().text);
    }
}

bool lifecycle_configure(const void *chain, bool *real_addresses)
{
    const struct guest guest = guest_enter();
    bool selected = *real_addresses = false;
    if (lock_for_call()) {
        configure_locked(chain);
        selected = self.selected;
        *real_addresses = selected && process_settings()->real_addresses;
        pthread_mutex_unlock(&self.lock);
    }
    guest_leave(guest);
    return selected;
}

static int open_journal(struct recorder *recorder, struct error *error)
{
    struct file *file;
    struct trace_info info = {.gpu = recorder->gpu.info};
    host_describe(&info);
    info.process.run_id = supervisor_run_id();
    info.process.all_objects = true;
    info.process.all_failures = true;
    info.process.takes_marks = true;
    info.process.use = recorder->use;
    info.process.touch = process_settings()->touch;
    info.process.stacks = recorder->stacks != NULL;
    recorder->id = info.id;
    if (naming_claim(recorder, &info, &file, error) ||
        trace_journal_create(&recorder->journal, file, &recorder->queue, &info,
                             strrchr(recorder->output, '/') + 1, process_settings()->max_history,
                             error))
        return -1;
    recorder->shared_header = trace_journal_share_header(recorder->journal);

    supervisor_tell(TRACE_RUN_OUTPUT, recorder->output);
    supervisor_tell(TRACE_RUN_JOURNAL, trace_journal_path(recorder->journal));
    log_message(LOG_LEVEL_DEBUG, "recording %s into %s", info.gpu.name,
                trace_journal_path(recorder->journal));
    if (!trace_journal_queue_survives(recorder->journal))
        log_message(LOG_LEVEL_WARNING, "there is no room for the queue beside the journal or in "
                                       "/dev/shm; a crash would lose the last calls");
    return 0;
}

/* Returns NULL with `error` set. */
static struct recorder *create_recorder(const struct gpu *gpu, const struct gpu_identity *identity,
                                        unsigned index, struct error *error)
{
    if (index == MAX_RECORDERS) {
        error_set(error, ERANGE, "at most %d GPUs can be recorded", MAX_RECORDERS);
        return NULL;
    }
    struct recorder *recorder = aligned_alloc(_Alignof(struct recorder), sizeof *recorder);
    if (!recorder) {
        error_set_memory(error);
        return NULL;
    }
    *recorder = (struct recorder){.bit = 1u << index, .gpu = *gpu, .identity = *identity};
    recorder->gpu.info.index = index;
    recorder->queue.reader_wakeups = &worker_wakeups;
    recorder->use = process_settings()->use || process_settings()->touch;
    if (process_settings()->stacks && !(recorder->stacks = stack_table_create()))
        log_message(LOG_LEVEL_WARNING, "out of memory; recording without stacks");
    if (!open_journal(recorder, error))
        return recorder;
    file_close(&recorder->name_claim);
    free(recorder->stacks);
    free(recorder);
    return NULL;
}

/* `tracy` may be NULL. */
static struct recorder *add_recorder_locked(const struct gpu *gpu,
                                            const struct gpu_identity *identity,
                                            const struct tracy_client *tracy)
{
    if (self.failed || self.exited || !self.pid)
        return NULL;
    struct error error;
    struct recorder *recorder = create_recorder(gpu, identity, self.recorder_count, &error);
    if (!recorder) {
        report_unrecorded(error.message);
        return NULL;
    }
    if (!self.recorder_count++)
        triggers_start();
    /* Before any other thread can find the recorder and allocate. */
    if (tracy)
        tracy_feed_start(recorder, tracy);
    for (uint32_t i = 0; i < gpu->heap_count; i++)
        recorder_append(recorder, TRACE_EVENT_VULKAN_HEAP, 0, &gpu->heaps[i], NULL, 0);
    for (uint32_t i = 0; i < gpu->type_count; i++)
        recorder_append(recorder, TRACE_EVENT_MEMORY_TYPE, 0, &gpu->types[i], NULL, 0);
    recorder_add(recorder);
    worker_serve(recorder);
    return recorder;
}

static struct recorder *find_recorder(const struct gpu_identity *identity)
{
    struct recorder *recorder = recorder_first();
    while (recorder && memcmp(&recorder->identity, identity, sizeof *identity) != 0)
        recorder = recorder->next;
    return recorder;
}

struct recorder *lifecycle_recorder(const struct gpu_access *access,
                                    const struct gpu_identity *identity)
{
    if (!lock_for_call()) /* One that is still being started has nobody to drain it. */
        return &recorder_none;
    struct recorder *recorder = find_recorder(identity);
    const bool stacks = process_settings()->stacks, tracy = process_settings()->tracy;
    pthread_mutex_unlock(&self.lock);
    if (recorder)
        return recorder;
    if (!sandbox_allows_open()) {
        if (!self.failed)
            report_unrecorded("the program's seccomp filter might kill it for opening a journal");
        return &recorder_none;
    }

    /* Not under the lock: this may wait for the dynamic linker, while a library's constructor on
     * another thread is creating an instance. */
    if (stacks)
        unwind_prepare();
    struct tracy_client client;
    const bool has_client = tracy && tracy_feed_prepare(&client);
    struct gpu gpu;
    gpu_describe(&gpu, access);
    const char *obstacle = process_settings()->touch ? touch_obstacle(&gpu.info) : NULL;
    if (obstacle) {
        if (!self.failed)
            report_unrecorded(obstacle);
        return &recorder_none;
    }
    if (!lock_for_call())
        return &recorder_none;
    if (!(recorder = find_recorder(identity)))
        recorder = add_recorder_locked(&gpu, identity, has_client ? &client : NULL);
    pthread_mutex_unlock(&self.lock);
    if (!recorder)
        return &recorder_none;
    hotkey_start();
    return recorder;
}

static void before_fork(void)
{
    stacks_before_fork();
    const struct guest guest = guest_enter();
    sampler_pause();
    this_thread.locked_for_fork = guest_lock(&self.lock, GUEST_BRIEF_WAIT_MS);
    /* ThreadSanitizer stops checking the child of a process with several threads, and kills it if
     * it starts one. So ours are not there at the fork, and stay out of such a child. */
    if (tsan_is_present() && this_thread.locked_for_fork) {
        self.forbids_threads = threads_program_has_several() || threads_exists(THREAD_HOTKEY);
        self.worker_paused = !self.exited && worker_pause();
    }
    guest_leave(guest);
}

static void unlock_after_fork(void)
{
    if (this_thread.locked_for_fork)
        pthread_mutex_unlock(&self.lock);
}

static void after_fork_in_parent(void)
{
    const struct guest guest = guest_enter();
    if (this_thread.locked_for_fork && self.worker_paused)
        worker_serve(recorder_first());
    unlock_after_fork();
    sampler_resume();
    guest_leave(guest);
    stacks_after_fork();
}

/* The child has none of the layer's threads, and the journals stay its parent's. If it creates a
 * device, it gets a capture of its own. */
static void after_fork_in_child(void)
{
    const struct guest guest = guest_enter();
    const bool had_instance = self.pid != 0;
    if (self.forbids_threads)
        threads_forbid();
    recorder_disown_all();
    triggers_stop();
    x11_disown();
    tracy_feed_forbid();
    unlock_after_fork();
    process_reset();
    self.pid = had_instance ? getpid() : 0;
    guest_leave(guest);
    stacks_after_fork();
}

static void finish(int status, void *unused)
{
    if (self.pid != getpid())
        return; /* Never used, or a child made without fork()'s handlers. */
    const struct guest guest = guest_enter();
    self.exited = true;
    if (guest_lock(&self.lock, GUEST_BRIEF_WAIT_MS)) /* A thread may be starting a recorder. */
        pthread_mutex_unlock(&self.lock);

    if (recorder_first())
        worker_finish();
    else if (self.selected && !self.failed && !supervisor_exists())
        log_message(LOG_LEVEL_INFO, "%s created no Vulkan device, so there is no capture",
                    program_name().text);
    guest_leave(guest);
}

__attribute__((constructor)) static void on_load(void)
{
    const struct guest guest = guest_enter();
    sandbox_accept_filters();
    supervisor_find();
    log_find_stderr(supervisor_exists());
    process_note_folder();
    if (pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child))
        report_unrecorded("out of memory");
    guest_leave(guest);
}

__attribute__((destructor)) static void on_unload(void)
{
    /* Other libraries' destructors may run after this one and still call Vulkan. glibc runs a
     * handler registered now when they are all done. */
#ifdef __GLIBC__
    if (!on_exit(finish, NULL))
        return;
#endif
    finish(0, NULL);
}
