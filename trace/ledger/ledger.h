/* The ledger: every live or leaked object, and the totals of the run, at one moment. Events are
 * applied to it in order. One that refers to an unknown object changes nothing, as the program may
 * be at fault. Memory follows the objects, not the events. Not thread-safe.
 *
 * The structures are for reading. All texts are valid UTF-8. */
#pragma once

#include "base/containers/intern.h"
#include "trace/event/event.h"
#include "trace/event/use.h"
#include "trace/ledger/pages.h"

struct trace_tally {
    uint64_t count, bytes;
};

static inline void tally_add(struct trace_tally *tally, uint64_t bytes)
{
    tally->count++;
    tally->bytes += bytes;
}

/* The fields of the event that created an object. `created` is valid for every kind. */
union trace_creation {
    struct trace_created created;
    struct trace_create_memory memory;
    struct trace_create_buffer buffer;
    struct trace_create_image image;
    struct trace_create_object object;
    struct trace_create_pool pool;
    struct {
        struct trace_created created;
        uint64_t resource_offset;
    } range;
};

struct trace_object {
    uint32_t number; /* Its slot in the ledger, which a later object may get. */
    uint32_t space;  /* Private: its device and kind of handle, beside the handle for lookups. */

    union trace_creation as;
    uint64_t id; /* Counts from 1 in order of creation, and is never reused. 0 for a range. */
    uint64_t time, frame;
    uint64_t
        submit; /* The number of submits before it, or UINT64_MAX if a checkpoint lacks that. */
    uint32_t thread, device;
    const char *name; /* Or NULL. Equal names are the same pointer while any object has them. */

    /* What it is bound into: memory, or a buffer. NULL if nothing, or if that is gone. A sparse,
     * disjoint or session resource is not bound itself: it owns ranges, which are. */
    struct trace_object *host;
    uint64_t offset; /* In the host. */
    struct trace_object *first_tenant, *next_tenant, *previous_tenant;

    struct trace_object *owner; /* What it dies with, or NULL. */
    struct sorted *parts;       /* What dies with it, or NULL. See trace_foreach_part(). */
    uint64_t range_bytes;       /* The sum of those that are ranges. */

    uint64_t set_count;                      /* Of a descriptor pool: the sets that it holds. */
    union {                                  /* Private, and NULL for other objects. */
        struct trace_young_sets *young_sets; /* Of a descriptor pool. */
        struct trace_set_member *members;    /* Of a group of descriptor sets. */
    };

    /* Private: the next older object with the same handle, or the next unused one. */
    struct trace_object *older;
};

struct trace_code_module {
    struct trace_module segment;
    uint32_t index; /* In ledger->modules. */
    uint8_t build_id[32];
    char path[];
};

struct trace_stack_frame {
    uint64_t address;                       /* A return address. */
    const struct trace_code_module *module; /* NULL for generated code. */
};

struct trace_call_stack {
    uint32_t id, depth;
    uint32_t index;         /* In ledger->stacks, and the same in every replay of the capture. */
    uint32_t modules_known; /* How many had been recorded before it. */
    bool cut;               /* Frames may be missing. */
    uint32_t extent;        /* As recorded: enum trace_stack_extent, which may say why. */
    /* Over the whole run, by kind: allocations, buffers and images. */
    struct trace_tally created[TRACE_CORE_KINDS];
    struct trace_stack_frame frames[]; /* Innermost first. */
};

struct trace_place {
    uint64_t position, time, frame;
};

/* A submit, or a use outside one. */
struct trace_work {
    struct trace_place place;
    uint64_t submit; /* The number of submits before it. */
};

/* What is known of the pages of a buffer or image, in a capture with `touch`. */
struct trace_object_touch {
    struct trace_touch pages; /* The latest event. */
    /* If any page is touched: the scan that first found one, and a moment after the last touch. */
    struct trace_work first, last;
};

/* What is known of the use of a buffer or image. Stored on disk: new fields go at the end. */
struct trace_object_use {
    uint32_t how, unknown; /* TRACE_USE_ and TRACE_UNKNOWN_ bits, gathered over its life. */
    uint64_t active;       /* Whether it still counts as used by every submit. */
    /* Valid if trace_use_is_submitted(). `first` may be earlier than the truth and `last` later. */
    struct trace_place first, last;
    uint64_t first_submit, last_submit; /* The number of submits before each. */

    /* When the program had seen the last use finish, or later. Zeros if that is not known. */
    struct trace_work finished;
    uint32_t pause_frames, pause_submits; /* The longest after which it was used again. */
    struct trace_use_extent extent;
    struct trace_use_amounts amounts;
    struct trace_object_touch touch;
};

/* Which bytes of an allocation the CPU can reach, in a capture with use. Stored on disk. */
struct trace_mapping {
    uint64_t start, end;           /* Of the latest mapping. */
    uint64_t ever_start, ever_end; /* Around all mappings so far. */
};

enum trace_use_class {
    TRACE_USE_CLASS_NEEDED,
    TRACE_USE_CLASS_NEVER_USED, /* By submitted work. The CPU may have. */
    TRACE_USE_CLASS_NEVER_READ, /* Written, and never in mapped memory. */
    TRACE_USE_CLASS_UNKNOWN,    /* It has an `unknown` bit, whatever else was seen. */
    TRACE_USE_CLASS_COUNT
};

/* Means nothing without the ledger's `records_use`. */
struct trace_use_totals {
    /* Buffers and images that were ever bound and are destroyed. The leaked are not among them. */
    struct trace_tally destroyed[TRACE_USE_CLASS_COUNT];
    uint64_t all_unknown;           /* TRACE_UNKNOWN_ bits that apply to every resource. */
    struct trace_work latest, step; /* The latest work; and that as of the latest `use_step`. */
};

struct trace_named_moment {
    struct trace_place place;
    enum trace_trigger trigger;
    char name[];
};

/* A failed vkAllocateMemory, or another failed call from which the program has not recovered. */
struct trace_failure {
    struct trace_place place;
    enum trace_event_type type; /* ALLOCATE_FAILED or CALL_FAILED. The other's fields are zeros. */
    struct trace_allocate_failed allocation;
    struct trace_call_failed call;
    struct trace_failure_state state;

    /* Of either type: */
    uint64_t size;
    uint32_t stack;
    int32_t result;
    uint64_t allocated; /* Bytes in live allocations at the time. */
    uint32_t thread, device;
    char command[64];
    char name[]; /* The subject's. May be empty. */
};

static inline bool trace_failure_is_allocation(const struct trace_failure *failure)
{
    return failure->type == TRACE_EVENT_ALLOCATE_FAILED;
}

static inline bool trace_failure_is_of_sets(const struct trace_failure *failure)
{
    return failure->call.kind == TRACE_KIND_DESCRIPTOR_SET;
}

#define TRACE_MAX_FAILURES 1024     /* The first so many are listed; all are counted. */
#define TRACE_MAX_OPEN_FAILURES 256 /* Listed besides. Past that, the oldest becomes final. */

/* The most that a ledger holds at once of objects and ranges, of stacks, and of snapshots. */
#ifndef TRACE_MAX_OBJECTS
#define TRACE_MAX_OBJECTS (1u << 24)
#endif

/* Exact for the whole run, folded or not. Stored on disk: new fields go at the end. */
struct trace_totals {
    struct trace_place now; /* `frame` is the number of frames that have ended. */
    uint64_t objects;       /* The last id given. */
    uint64_t submits;
    uint64_t failures; /* Calls, with those that are open and without those recovered from. */
    uint64_t devices, devices_destroyed, devices_with_addresses;

    /* By kind. A leaked object is no longer live. Ranges are not counted. What is live or leaked
     * counts with trace_object_counted_size(). */
    struct trace_tally created[TRACE_KIND_COUNT], live[TRACE_KIND_COUNT], leaked[TRACE_KIND_COUNT];
    struct trace_tally never_bound[TRACE_CORE_KINDS]; /* Destroyed without ever being bound. */

    /* From here on, only the program's own allocations count. */
    struct trace_tally imported; /* Over the run. */
    struct trace_tally heap_created[TRACE_HEAP_COUNT], heap_live[TRACE_HEAP_COUNT];
    uint64_t heap_peak[TRACE_HEAP_COUNT]; /* Each heap's own maximum. */
    uint64_t most_allocations;            /* Live at one time. */
    uint64_t bound; /* Sum of what is bound into live allocations: aliases count twice. */
    uint64_t peak_bytes, peak_bound;
    /* The first moment with peak_bytes allocated and, among those, the most bytes bound. Names
     * given before either figure falls are part of it. */
    struct trace_place peak;
    uint64_t at_peak; /* Whether neither has fallen since. */

    struct trace_sample sample;     /* The latest; `present` is 0 if there was none. */
    struct trace_sample sample_max; /* The greatest value of each field. */

    struct trace_use_totals use;
    uint64_t plain_events; /* Those of trace_event_is_plain(). */
    /* The latest `use_wait`, and the latest after which no work was left. */
    struct trace_work latest_wait, latest_full_wait;
    uint64_t recovered_failures;
};

#define TRACE_MAX_VULKAN_HEAPS 16
#define TRACE_MAX_MEMORY_TYPES 32

struct trace_heap_totals {
    struct trace_vulkan_heap is;
    struct trace_tally live;
    uint64_t peak;
    uint64_t backed, peak_backed;       /* The same without lazily allocated memory. */
    uint64_t failures, most_at_failure; /* The second: of `backed`, when one of them happened. */
    /* Of the driver's samples: */
    uint64_t samples, samples_over; /* The second: those with more usage than budget. */
    uint64_t highest_usage, lowest_budget, most_over;
};

struct trace_type_totals {
    struct trace_memory_type is;
    uint64_t live, peak; /* Bytes. */
};

/* The program's allocations by Vulkan's heaps and memory types, where the capture records those.
 * Exact for the whole run, folded or not. Stored on disk: new fields go at the end. */
struct trace_memory {
    uint32_t heap_count, type_count;
    struct trace_heap_totals heaps[TRACE_MAX_VULKAN_HEAPS];
    struct trace_type_totals types[TRACE_MAX_MEMORY_TYPES];
    /* Allocations whose address the driver did and did not report. Older checkpoints lack these,
     * and what was freed before such a one is not counted. */
    uint64_t with_address, without_address;
};

/* Where objects live, and the index from device, kind and handle to the newest of them. */
struct trace_store {
    struct store_slab *slabs;
    struct trace_object *unused;
    struct store_slot *slots;
    size_t slab_count, slot_count, indexed;
    struct trace_object *last_created; /* NULL once it has gone. */
    struct trace_consumer *consumers;  /* Their states grow with the slabs. */
};

struct trace_ledger {
    struct trace_totals totals;
    struct trace_memory memory;
    struct trace_pages pages;
    uint64_t imported_bytes; /* The part of the live allocated bytes that imports count. */

    /* In order of appearance. */
    struct trace_code_module **modules;
    struct trace_call_stack **stacks;
    struct trace_named_moment **snapshots; /* Of the folded ones, only the last 1024. */
    struct trace_failure **failures;
    size_t module_count, stack_count, snapshot_count, failure_count;
    uint64_t translators;  /* Of all devices, as in struct trace_create_device. */
    bool records_use;      /* From the capture's info, in a replay. */
    char application[256]; /* VkApplicationInfo's name at the last device that had one. */

    /* Private to the ledger and the replay: */
    struct trace_store store;
    struct interner names;
    struct interner sources; /* Each struct trace_memory_source, with its live allocations. */
    struct map stacks_by_id, threads;
    struct map uses;        /* struct trace_object_use, by the id of the object. */
    struct map mappings;    /* struct trace_mapping, likewise. */
    struct map set_members; /* By the handle of a descriptor set that is in a group. */
    struct trace_object *unsettled_pools, *unannounced_pool; /* See young_sets.c. */
    bool restoring;                                          /* Inside a checkpoint. */
    struct trace_restore restore;
    struct trace_failure *open_failures[TRACE_MAX_OPEN_FAILURES]; /* Oldest first. */
    size_t open_failure_count;
};

/* Returns NULL when out of memory. */
struct trace_ledger *trace_ledger_create(void);
void trace_ledger_destroy(struct trace_ledger **ledger);

/* Returns 0, -ENOMEM, -E2BIG past TRACE_MAX_OBJECTS, or -EINVAL for an event that no layer writes.
 * After an error the ledger can only be destroyed. */
int trace_ledger_apply(struct trace_ledger *ledger, const struct trace_event *event);

/* The same for several events of the history, while no failure is open. Their times must not go
 * back. */
int trace_ledger_apply_sets(struct trace_ledger *ledger, const struct trace_set_run *run);

/* Whether the index of objects has outgrown the processor's cache. */
static inline bool trace_ledger_is_large(const struct trace_ledger *ledger)
{
    return ledger->store.indexed > 32768;
}

/* For a large ledger: starts to fetch the place in its index that a coming event will fill. */
void trace_ledger_prefetch(const struct trace_ledger *ledger, const struct trace_event *event);

/* New descriptor sets count in the totals at once, but become objects only when they must. This
 * makes objects of them all: call it before looking at the objects. The end of a replay does, and
 * so does each peak. Returns as trace_ledger_apply() does. */
int trace_ledger_settle(struct trace_ledger *ledger);

/* Names the present moment without an event. `time` is shown for it, unless it is before the last
 * event. Returns as trace_ledger_apply() does. */
int trace_ledger_add_snapshot(struct trace_ledger *ledger, const char *name, uint64_t time);
void trace_ledger_remove_last_snapshot(struct trace_ledger *ledger);

/* The live and leaked objects, oldest first and without ranges, in an array for the caller to
 * free. Returns NULL when out of memory. */
struct trace_object **trace_ledger_list(const struct trace_ledger *ledger, size_t *count);

/* The same objects in no particular order. Start with *cursor at 0; NULL ends the walk. */
struct trace_object *trace_ledger_next(const struct trace_ledger *ledger, size_t *cursor);

#define trace_foreach_tenant(tenant, object) \
    for (struct trace_object *tenant = (object)->first_tenant; tenant; tenant = tenant->next_tenant)

/* Each returns NULL if there is none. Of several objects with one handle, the newest is found. */
struct trace_object *trace_ledger_find(const struct trace_ledger *ledger, uint32_t device,
                                       uint32_t kind, uint64_t handle);
const struct trace_call_stack *trace_ledger_stack(const struct trace_ledger *ledger, uint32_t id);
const char *trace_ledger_thread_name(const struct trace_ledger *ledger, uint32_t thread);

#define trace_foreach_heap(heap, ledger)                                \
    for (const struct trace_heap_totals *heap = (ledger)->memory.heaps; \
         heap < (ledger)->memory.heaps + (ledger)->memory.heap_count; heap++)

/* The Vulkan heap of a memory type, or NULL if that is not recorded. */
const struct trace_heap_totals *trace_ledger_heap(const struct trace_ledger *ledger, uint32_t type);

/* Whether no other Vulkan heap counts in the same one of RMV's. */
bool trace_heap_is_alone(const struct trace_ledger *ledger, const struct trace_heap_totals *heap);

/* Whether the driver backs the memory only if it has to, as for a tiler's transient attachments. */
static inline bool trace_memory_is_lazy(const struct trace_create_memory *memory)
{
    return memory->properties & 0x10; /* VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT */
}

/* What an allocation was imported from or exported as: a file, or with zeros the host's address
 * space. Allocations that overlap in one source are the same memory. */
struct trace_memory_source {
    uint64_t file_system, inode;
};

static inline bool trace_memory_has_source(const struct trace_create_memory *memory)
{
    return memory->inode || memory->host_pointer;
}

static inline bool trace_object_has_source(const struct trace_object *object)
{
    return object->as.created.kind == TRACE_KIND_ALLOCATION &&
           trace_memory_has_source(&object->as.memory);
}

static inline struct trace_memory_source
trace_memory_source(const struct trace_create_memory *memory)
{
    return (struct trace_memory_source){memory->file_system, memory->inode};
}

/* Where the allocation lies in its source. A file is always imported from its start. */
static inline struct span trace_memory_source_span(const struct trace_create_memory *memory)
{
    return (struct span){memory->host_pointer, memory->host_pointer + memory->size};
}

/* Its size, less the bytes that count under another allocation of the same source. */
static inline uint64_t trace_object_counted_size(const struct trace_object *object)
{
    const bool is_allocation = object->as.created.kind == TRACE_KIND_ALLOCATION;
    return object->as.created.size - (is_allocation ? object->as.memory.shared : 0);
}

/* The memory the object is or lies in, through a buffer or its first range if need be; or NULL. */
const struct trace_object *trace_object_memory(const struct trace_object *object);

static inline bool trace_object_is_range(const struct trace_object *object)
{
    return object->as.created.kind == TRACE_KIND_RANGE;
}

/* For an owner that has parts: the next one, or NULL. The first comes after NULL. */
struct trace_object *trace_part_after(const struct trace_object *owner,
                                      const struct trace_object *part);

static inline struct trace_object *trace_first_part(const struct trace_object *owner)
{
    return owner->parts ? trace_part_after(owner, NULL) : NULL;
}

/* Oldest first, but ranges by their offset. What owns ranges owns nothing else. */
#define trace_foreach_part(part, owner)                             \
    for (struct trace_object *part = trace_first_part(owner); part; \
         part = trace_part_after(owner, part))
#define trace_foreach_range(range, owner)                      \
    for (struct trace_object *range = trace_first_part(owner); \
         range && trace_object_is_range(range); range = trace_part_after(owner, range))

/* The resource that a tenant stands for: the owner of a range, otherwise the tenant itself. */
static inline const struct trace_object *trace_tenant_resource(const struct trace_object *tenant)
{
    return trace_object_is_range(tenant) ? tenant->owner : tenant;
}

static inline bool trace_object_leaked(const struct trace_object *object)
{
    return object->as.created.flags & TRACE_FLAG_LEAKED;
}

/* Whether it stands for unnamed descriptor sets of one pool and one stack, made between the same
 * two frames or submits. Its handle and time are those of the first. */
static inline bool trace_object_is_group(const struct trace_object *object)
{
    return object->as.created.kind == TRACE_KIND_DESCRIPTOR_SET && object->as.object.count;
}

/* How many Vulkan objects it stands for: more than one only for a group of descriptor sets. */
static inline uint64_t trace_object_count(const struct trace_object *object)
{
    return trace_object_is_group(object) ? object->as.object.count : 1;
}

/* Its size, plus that of the memory that it or its parts own, as a swapchain or command pool
 * does. */
uint64_t trace_object_bytes(const struct trace_object *object);

/* Whether it is a buffer over the whole of an allocation that it shares with smaller resources. The
 * program then hands out slices of it that Vulkan never sees, as DXVK does. */
bool trace_object_is_opaque(const struct trace_object *object);

static inline bool trace_object_has_use(const struct trace_object *object)
{
    const uint32_t kind = object->as.created.kind;
    return kind == TRACE_KIND_BUFFER || kind == TRACE_KIND_IMAGE;
}

/* The bytes of an image with optimal tiling mean nothing to the CPU, mapped or not. */
static inline bool trace_host_can_read(const union trace_creation *resource)
{
    return resource->created.kind != TRACE_KIND_IMAGE || resource->image.tiling != 0;
}

/* The use of a buffer or image up to now. */
struct trace_object_use trace_object_use(const struct trace_ledger *ledger,
                                         const struct trace_object *object);
/* For an allocation that was ever mapped. It is the whole of it where the capture does not tell. */
struct trace_mapping trace_memory_mapping(const struct trace_ledger *ledger,
                                          const struct trace_object *memory);
/* Of the buffers and images that were ever bound, destroyed or not. */
struct trace_tally trace_use_tally(const struct trace_ledger *ledger,
                                   enum trace_use_class of_class);
enum trace_use_class trace_use_classify(const struct trace_object_use *use);

static inline bool trace_use_is_submitted(const struct trace_object_use *use)
{
    return use->how & ~TRACE_USE_HOST;
}
