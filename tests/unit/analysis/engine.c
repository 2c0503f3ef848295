#include "tests/unit/analysis/engine.h"

#include <stdlib.h>
#include <vulkan/vulkan_core.h>

#define SLOTS_IN_BLOCK 8
#define BLOCK_HANDLES (UINT64_C(1) << 32)

struct resource {
    bool is_image, is_gone;
    uint64_t due; /* 1 + the frame in which it is to be destroyed, or 0. */
    size_t slot;
};

static struct {
    struct engine_options options;
    struct resource *things; /* Each has its index as its handle. */
    thing *released;
    bool *slots; /* Whether each is taken. */
    size_t count, released_count, first_released, slot_count;
    uint64_t frame, known_stacks;
} engine;

struct trace_capture *engine_start(struct engine_options options)
{
    engine = (__typeof__(engine)){options};
    engine.options.seed *= 1000003;
    APPEND(engine.things, engine.count)->is_gone = true;
    struct trace_capture *capture = script_begin();
    capture->info.process.all_objects = true;
    play((struct trace_event){TRACE_EVENT_MODULE, .tail = "game", .tail_size = 4,
                              .as.module = {.end = 0x100000}});
    return capture;
}

uint64_t pick(uint64_t bound)
{
    return random_below(&engine.options.seed, bound);
}

static uint32_t stack_of(unsigned line)
{
    const uint64_t address = 0x1000 * (uint64_t)line;
    assert_in_range(line, 1, 63);
    if (!engine.options.has_stacks)
        return 0;
    if (!(engine.known_stacks >> line & 1))
        play((struct trace_event){TRACE_EVENT_STACK, .tail = &address, .tail_size = sizeof address,
                                  .as.stack = {line, TRACE_STACK_WHOLE}});
    engine.known_stacks |= UINT64_C(1) << line;
    return line;
}

static void allocate(uint64_t handle, uint64_t size, uint32_t stack)
{
    play((struct trace_event){TRACE_EVENT_CREATE_MEMORY,
                              .as.create_memory = {handle, size, .stack = stack,
                                                   .kind = TRACE_KIND_ALLOCATION,
                                                   .heap = TRACE_HEAP_INVISIBLE}});
}

static size_t take_slot(uint32_t stack)
{
    size_t slot = 0;
    while (slot < engine.slot_count && engine.slots[slot])
        slot++;
    if (slot == engine.slot_count) {
        APPEND(engine.slots, engine.slot_count);
        if (slot % SLOTS_IN_BLOCK == 0)
            allocate(BLOCK_HANDLES + slot / SLOTS_IN_BLOCK, SLOTS_IN_BLOCK * ENGINE_LARGEST, stack);
    }
    engine.slots[slot] = true;
    return slot;
}

/* Gives memory to the resource that has just been created. */
static thing add_thing(enum trace_kind kind, uint64_t size, uint32_t stack)
{
    struct trace_bind bind = {engine.count, engine.count, .kind = kind,
                              .host_kind = TRACE_KIND_ALLOCATION};
    struct resource resource = {kind == TRACE_KIND_IMAGE};
    assert_in_range(size, 1, ENGINE_LARGEST);
    if (engine.options.has_blocks) {
        resource.slot = take_slot(stack);
        bind.host = BLOCK_HANDLES + resource.slot / SLOTS_IN_BLOCK;
        bind.offset = resource.slot % SLOTS_IN_BLOCK * ENGINE_LARGEST;
    } else {
        allocate(bind.host, size, stack);
    }
    play((struct trace_event){TRACE_EVENT_BIND, .as.bind = bind});
    *APPEND(engine.things, engine.count) = resource;
    return (thing)bind.handle;
}

thing make_buffer(unsigned line, uint64_t size)
{
    const uint32_t stack = stack_of(line);
    play((struct trace_event){TRACE_EVENT_CREATE_BUFFER,
                              .as.create_buffer = {engine.count, size, .stack = stack,
                                                   .kind = TRACE_KIND_BUFFER,
                                                   .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT}});
    return add_thing(TRACE_KIND_BUFFER, size, stack);
}

thing make_target(unsigned line, uint64_t size)
{
    const uint32_t stack = stack_of(line);
    play((struct trace_event){
        TRACE_EVENT_CREATE_IMAGE,
        .as.create_image = {engine.count, size, .stack = stack, .kind = TRACE_KIND_IMAGE,
                            .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT, .mips = 1}});
    play((struct trace_event){
        TRACE_EVENT_CREATE_OBJECT,
        .as.create_object = {engine.count, .stack = stack, .kind = TRACE_KIND_IMAGE_VIEW}});
    return add_thing(TRACE_KIND_IMAGE, size, stack);
}

static void destroy(thing what)
{
    struct resource *resource = &engine.things[what];
    if (resource->is_gone)
        return;
    resource->is_gone = true;
    if (resource->is_image)
        play_destroy(TRACE_KIND_IMAGE_VIEW, what);
    play_destroy(resource->is_image ? TRACE_KIND_IMAGE : TRACE_KIND_BUFFER, what);
    if (engine.options.has_blocks)
        engine.slots[resource->slot] = false;
    else
        play_destroy(TRACE_KIND_ALLOCATION, what);
}

void release(thing what)
{
    if (!engine.options.lag) {
        destroy(what);
        return;
    }
    engine.things[what].due = engine.frame + engine.options.lag;
    *APPEND(engine.released, engine.released_count) = what;
}

void end_frame(void)
{
    play((struct trace_event){TRACE_EVENT_SUBMIT});
    if (engine.options.presents)
        play((struct trace_event){TRACE_EVENT_FRAME});
    engine.frame++;
    while (engine.first_released < engine.released_count &&
           engine.things[engine.released[engine.first_released]].due <= engine.frame)
        destroy(engine.released[engine.first_released++]);
}

void engine_stop(unsigned frames)
{
    for (thing what = 0; what < engine.count; what++)
        destroy(what);
    for (size_t slot = 0; slot < engine.slot_count; slot += SLOTS_IN_BLOCK)
        play_destroy(TRACE_KIND_ALLOCATION, BLOCK_HANDLES + slot / SLOTS_IN_BLOCK);
    while (frames--)
        end_frame();
    play_destroy_device();
    free(engine.things);
    free(engine.released);
    free(engine.slots);
}
