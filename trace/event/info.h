/* What a capture says about its process, machine and GPU. Stored on disk as it stands here: new
 * fields take the place of `reserved`, and zero means unknown. Texts are NUL-terminated. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum trace_gpu_source {
    TRACE_GPU_FROM_VULKAN,
    TRACE_GPU_FROM_AMDGPU,
    TRACE_GPU_FROM_FILE, /* Another producer's capture. */
};

struct trace_gpu {
    char name[256];
    char driver[128];      /* Name and version, for people. */
    char source_note[128]; /* Why an AMD GPU is described from Vulkan's properties. */
    uint64_t heap_size[3]; /* By enum trace_heap. */
    uint64_t bandwidth;    /* Bytes a second. */
    uint32_t source;       /* enum trace_gpu_source */
    uint32_t vendor_id, device_id, revision;
    uint32_t family;      /* The kernel's true one, whatever RMV is told. */
    uint32_t device_type; /* VkPhysicalDeviceType */
    uint32_t driver_version, api_version;
    uint32_t engine_min_mhz, engine_max_mhz, memory_min_mhz, memory_max_mhz;
    uint32_t memory_type; /* RMT's enumeration. */
    uint32_t memory_ops_per_clock, bus_bits;
    uint32_t index;               /* Among the GPUs the process used, in order of first use. */
    uint32_t driver_id;           /* VkDriverId */
    uint32_t max_allocations;     /* maxMemoryAllocationCount */
    uint64_t max_allocation_size; /* maxMemoryAllocationSize */
    uint64_t max_buffer_size;
    uint32_t max_samplers; /* maxSamplerAllocationCount */
    uint32_t simulated;    /* Whether it is that of `vkrmv run --simulate`. Its name says so too. */
    uint8_t reserved[128];
};

/* How the capture knows which heap each page is in. */
enum trace_residency {
    TRACE_RESIDENCY_ASSUMED,    /* From the memory type. */
    TRACE_RESIDENCY_MEASURED,   /* It has `page_table` events. */
    TRACE_RESIDENCY_INCOMPLETE, /* The same, but some may be missing. */
};

struct trace_process {
    char name[256];
    char path[1024]; /* Of the executable. */
    char host[72];
    char os[128];
    char cpu[64];
    uint64_t ram;
    uint64_t start_monotonic; /* CLOCK_MONOTONIC at the capture's time 0, in nanoseconds. */
    uint64_t start_realtime;  /* CLOCK_REALTIME at the same instant. */
    uint32_t pid;
    uint32_t logical_cores;
    int32_t rank, local_rank, node_rank; /* MPI's; -1 if none. */
    uint32_t stacks;                     /* Whether stacks were asked for. */
    uint32_t all_objects;                /* Whether views, samplers and the like are recorded. */
    uint32_t use;                        /* Whether the use of buffers and images is recorded. */
    uint32_t physical_cores, cpu_mhz;
    uint32_t residency;         /* enum trace_residency */
    uint32_t omitted_arguments; /* See trace_info_omitted_arguments(). */
    uint64_t run_id;            /* Of the outermost `vkrmv run` (trace/run_lock.h), or 0. */
    uint32_t all_failures;      /* Whether `call_failed` events are recorded. */
    uint32_t takes_marks;       /* Whether its layer understands `vkrmv trigger --mark`. */
    uint32_t touch;             /* Whether `touch` events are recorded. Then `use` is set too. */
    uint8_t reserved[156];
};

/* What tells a capture from others of the same program. The first release stored none of it. */
struct trace_identity {
    char label[256];
    char command[980];     /* The program and the stored arguments, each with its NUL. */
    uint16_t command_size; /* 0 if they were not stored. */
    uint16_t command_cut;  /* Whether they did not all fit. */
};

struct trace_info {
    uint64_t id; /* Random; the same in a journal and in every file written from it. */
    struct trace_process process;
    struct trace_gpu gpu;
    struct trace_identity identity;
};

_Static_assert(sizeof(struct trace_info) == 3808, "on-disk layout");

/* Makes every text terminated and valid UTF-8. For an info read from a file or from a driver. */
void trace_info_clean(struct trace_info *info);

/* The label, else the program's name. Empty if neither is known. */
const char *trace_info_name(const struct trace_info *info);

/* How many arguments were left out of the stored command line because they might be secret. */
unsigned trace_info_omitted_arguments(const struct trace_info *info);

/* The argument after `previous`, or the first for NULL. Past the last, NULL. */
const char *trace_next_argument(const struct trace_info *info, const char *previous);

/* Whether both are known to have had the same arguments after the program's name, or both stored no
 * command line. False if either left some out. */
bool trace_same_arguments(const struct trace_info *a, const struct trace_info *b);

/* Whether nothing that is stored shows that their arguments differed. */
bool trace_arguments_may_match(const struct trace_info *a, const struct trace_info *b);

const char *trace_gpu_source_name(uint32_t source);
const char *trace_residency_name(uint32_t residency);

/* Whether the driver's address reports have been tried, and mean what the layer takes them to. */
bool trace_gpu_reports_are_tried(const struct trace_gpu *gpu);
