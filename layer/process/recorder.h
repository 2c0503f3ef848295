/* A recorder is the capture of one GPU in this process: the queue that hooks append to, and the
 * journal and files behind it. It lasts as long as the process, so any thread may use one at any
 * time, also during and after exit. */
#pragma once

#include <limits.h>

#include "layer/gpu/gpu.h"
#include "trace/journal/writer.h"

#define MAX_RECORDERS 31

/* Tells a GPU from the others, and is the same through every instance. A device UUID would do, but
 * a Vulkan 1.0 instance cannot ask for one. */
struct gpu_identity {
    uint32_t vendor_id, device_id, driver_version;
    uint32_t ordinal; /* Among GPUs that are otherwise alike. */
    char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
};

/* Hears of events on the thread that records them, without their tails or times. Descriptor sets
 * are left out. If `hear` returns true, it holds up other threads until `release`, which comes once
 * the event is queued. So it hears of events in the capture's order. */
struct recorder_listener {
    bool (*hear)(struct recorder_listener *self, const struct trace_event *event);
    void (*release)(void);
};

/* What hooks only read is kept off the cache line that they write. */
// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding)
struct recorder {
    struct trace_queue queue;
    uint32_t bit;                       /* Its own, in thread_state.announced. */
    struct stack_table *stacks;         /* NULL unless stacks are recorded. */
    bool use;                           /* Whether the use of resources is. */
    struct recorder_listener *listener; /* NULL without the setting `tracy`. */
    struct gpu gpu;
    struct gpu_identity identity;
    _Atomic(struct recorder *) next; /* In order of creation. */

    _Alignas(64) _Atomic uint64_t frames;
    atomic_uint device_ids, live_devices;
    atomic_bool allocation_failed;
    _Alignas(8) _Atomic uint64_t last_device_went_ns; /* 0 if a file has been asked for since. */
    atomic_bool complained, reported_loss, sampling;

    struct trace_journal *journal;
    struct file *name_claim; /* A crashed run's journal, locked to hold its name; or NULL. */
    char output[PATH_MAX];
    uint64_t id; /* The capture's. */

    /* For a forked child, whose inherited devices still point here. */
    struct trace_queue_header *shared_header; /* From trace_journal_share_header(); or NULL. */
    const struct recorder *parents_first;     /* NULL in the process that made the recorder. */
    atomic_bool used_after_fork;
    /* These only keep an ancestor's memory reachable, for leak checkers. */
    struct stack_table *inherited_stacks;
    struct recorder *inherited_earlier;

    /* The worker's. */
    unsigned triggers, marks;
    uint64_t sampled_position;
    struct gpu_sample sample;

    /* The converter's. */
    bool output_written;
    _Alignas(8) _Atomic uint64_t next_interim_ns, next_fold_ns;
};

/* Stands in for a GPU that is not being recorded. Its queue is closed. */
extern struct recorder recorder_none;

/* This process's recorders, or NULL. Walking them needs no lock; one thread at a time adds. */
struct recorder *recorder_first(void);
void recorder_add(struct recorder *recorder);

/* In the child of a fork: lets go of the parent's journals. A call on an inherited device then
 * makes the parent's capture incomplete. */
void recorder_disown_all(void);

struct thread_state {
    uint32_t id;
    uint32_t announced; /* The recorders that know this thread's name. */
    struct address_scope *address_scope;
    bool locked_for_fork;
    uint8_t layouts_to_record; /* See hook_AllocateDescriptorSets(). */
};

/* initial-exec: any other model may allocate, and abort if that fails, on a thread's first call. */
extern _Thread_local struct thread_state this_thread __attribute__((tls_model("initial-exec")));

void recorder_announce_thread_slow(struct recorder *recorder) __attribute__((cold));

static inline uint64_t recorder_origin(struct recorder *recorder, uint32_t device)
{
    if (__builtin_expect(!(this_thread.announced & recorder->bit), 0))
        recorder_announce_thread_slow(recorder);
    return trace_record_origin(this_thread.id, device);
}

/* Appends any event. Hooks use RECORD() instead, which is inlined. */
void recorder_append(struct recorder *recorder, enum trace_event_type type, uint32_t device,
                     const void *fields, const void *tail, size_t tail_size);

/* Each reports what went wrong with this capture: the first for trouble that loses no event, and
 * the second for a capture that is incomplete or not written. Only the first of each sort is an
 * error, and nothing is after a loss. The rest is for debugging. */
void recorder_complain(struct recorder *recorder, const char *what, const char *consequence);
void recorder_report_loss(struct recorder *recorder, const char *what, const char *consequence);
