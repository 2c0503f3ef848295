#include "layer/process.h"
#include "layer/supervisor.h"

#include <stdlib.h>
#include <unistd.h>

#include "layer/converter.h"
#include "layer/guest.h"
#include "layer/log.h"
#include "layer/sampler.h"
#include "layer/stacks/stacks.h"
#include "layer/stacks/unwind.h"
#include "layer/threads.h"
#include "layer/triggers.h"
#include "layer/worker.h"
#include "settings/extension.h"
#include "settings/output.h"
#include "trace/util/hash.h"

#define MAX_WARNINGS 64

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct settings settings;
static char starting_folder[PATH_MAX];
static uint64_t warnings_given[MAX_WARNINGS];
static bool configured;

/* What a forked child starts afresh. */
static struct {
    _Atomic(struct recorder *) recorders[MAX_RECORDERS + 1];
    unsigned recorder_count;
    _Atomic pid_t pid; /* 0 until there is an instance. */
    atomic_bool selected, failed, exited;
    char output[PATH_MAX];
} self;

/* A parent's recorders, which devices inherited from it still point to. */
static struct recorder *volatile inherited[MAX_RECORDERS];

void process_lock(void)
{
    pthread_mutex_lock(&lock);
}

void process_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

const struct settings *process_settings(void)
{
    return &settings;
}

struct recorder *process_recorder_at(unsigned index)
{
    return atomic_load(&self.recorders[index]);
}

static struct output_context path_context(void)
{
    return (struct output_context){
        .folder = *starting_folder ? starting_folder : NULL,
        .pid = getpid(),
        .time = time(NULL),
    };
}

const char *process_output(struct trace_error *error)
{
    const struct output_context context = path_context();
    const int result =
        *self.output ? 0 : output_path(self.output, sizeof self.output, settings.output, &context);
    if (!result)
        return self.output;
    *self.output = 0;
    trace_fail_errno(error, -result, "cannot use the output \"%s\"", settings.output);
    return NULL;
}

static void warn_once(void *context, const char *message)
{
    const uint64_t hash = trace_hash_bytes(0, message, strlen(message)) | 1;
    size_t i = 0;
    while (i < MAX_WARNINGS - 1 && warnings_given[i] && warnings_given[i] != hash)
        i++;
    log_set_level(settings.log_level);
    if (warnings_given[i] != hash && settings_match_process(&settings, output_program_name()))
        log_message(LOG_LEVEL_WARNING, "%s", message);
    warnings_given[i] = hash;
}

static bool has_settings(const VkBaseInStructure *chain)
{
    while (chain && chain->sType != LAYER_SETTINGS_STRUCTURE_TYPE)
        chain = chain->pNext;
    return chain != NULL;
}

bool process_configure(const void *chain, bool *real_addresses)
{
    const struct guest guest = guest_enter();
    process_lock();
    if (!configured || (!self.recorder_count && has_settings(chain))) {
        settings_load(&settings, chain, warn_once, NULL);
        log_set_level(settings.log_level);
        configured = true;
    }
    const bool selected = settings_match_process(&settings, output_program_name());
    self.selected = selected;
    if (!self.pid) {
        self.pid = getpid();
        supervisor_tell(selected ? TRACE_RUN_LOADED : TRACE_RUN_SKIPPED, output_program_name());
    }
    *real_addresses = selected && settings.real_addresses;
    process_unlock();
    guest_leave(guest);
    return selected;
}

static struct recorder *find_recorder(uint64_t identity)
{
    struct recorder *recorder;
    for (unsigned i = 0; (recorder = process_recorder_at(i)) && recorder->identity != identity;)
        i++;
    return recorder;
}

static struct recorder *add_recorder_locked(const struct gpu *gpu, uint64_t identity)
{
    if (self.failed || self.exited || !self.pid)
        return NULL;
    struct recorder *recorder = NULL;
    if (self.recorder_count < MAX_RECORDERS) {
        recorder = recorder_create(gpu, identity, self.recorder_count);
    } else {
        log_message(LOG_LEVEL_ERROR, "only the first %d GPUs are recorded", MAX_RECORDERS);
        supervisor_tell(TRACE_RUN_FAILED, "too many GPUs");
    }
    if (!recorder) {
        self.failed = true;
        return NULL;
    }

    if (!self.recorder_count) {
        const struct output_context context = path_context();
        triggers_start(&settings, &context);
    }
    atomic_store(&self.recorders[self.recorder_count++], recorder);
    worker_serve(recorder);
    return recorder;
}

struct recorder *process_recorder(const struct gpu_access *access, uint64_t identity)
{
    process_lock(); /* One that is still being started has nobody to drain it. */
    struct recorder *recorder = find_recorder(identity);
    const bool stacks = settings.stacks;
    process_unlock();
    if (recorder)
        return recorder;

    /* Not under the lock: this may wait for the dynamic linker, while a library's constructor on
     * another thread is creating an instance. */
    if (stacks)
        unwind_prepare();
    struct gpu gpu;
    gpu_describe(&gpu, access);
    process_lock();
    if (!(recorder = find_recorder(identity)))
        recorder = add_recorder_locked(&gpu, identity);
    process_unlock();
    return recorder ? recorder : &recorder_none;
}

static void before_fork(void)
{
    stacks_before_fork();
    sampler_before_fork();
    process_lock();
}

static void after_fork(void)
{
    process_unlock();
    sampler_after_fork();
    stacks_after_fork();
}

/* The child has none of the layer's threads, and the journals stay its parent's. If it creates an
 * instance, it gets a capture of its own. */
static void after_fork_in_child(void)
{
    for (unsigned i = 0; i < self.recorder_count; i++) {
        struct recorder *recorder = inherited[i] = process_recorder_at(i);
        trace_journal_disown(recorder->journal);
        if (recorder->name_claim)
            trace_file_disown(recorder->name_claim);
        recorder->stacks = NULL;
        recorder->bit = recorder_none.bit;
    }
    const bool had_instance = self.pid != 0;
    memset(&self, 0, sizeof self);
    self.pid = had_instance ? getpid() : 0;
    this_thread.announced = 0;
    threads_forget();
    worker_forget();
    converter_forget();
    sampler_forget();
    triggers_forget();
    after_fork();
}

static void finish(int status, void *unused)
{
    if (self.pid != getpid())
        return; /* Never used, or a child made without fork()'s handlers. */
    const struct guest guest = guest_enter();
    self.exited = true;
    threads_await_lock(&lock); /* Another thread may be starting a recorder. */

    if (process_recorder_at(0))
        worker_finish();
    else if (self.selected && !self.failed && !supervisor_exists())
        log_message(LOG_LEVEL_INFO, "%s created no Vulkan device, so there is no capture",
                    output_program_name());
    guest_leave(guest);
}

__attribute__((constructor)) static void on_load(void)
{
    const struct guest guest = guest_enter();
    supervisor_find();
    if (!getcwd(starting_folder, sizeof starting_folder))
        *starting_folder = 0;
    if (pthread_atfork(before_fork, after_fork, after_fork_in_child)) {
        log_message(LOG_LEVEL_ERROR, "out of memory; nothing is recorded");
        supervisor_tell(TRACE_RUN_FAILED, "out of memory");
        self.failed = true;
    }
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
