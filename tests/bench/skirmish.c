/* Makes the calls of a real game's frames, as fast as it can, and prints what it did as JSON.
 *
 *     skirmish FRAMES
 *
 * The pattern is that of Warzone 2100 in a level. Three frames are in flight, each with a command
 * pool and two descriptor pools that it resets. It then allocates 77 sets on average, one by one,
 * from 33 places. Every fourth frame uploads through a named buffer that lives for three. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/system/clock.h"
#include "tests/programs/support/gpu.h"

#define IN_FLIGHT 3
#define POOLS 2
#define PLACES 33
#define MAX_SETS 256
#define UPLOAD_BYTES (64 * KIB)

static struct gpu gpu;
static VkDescriptorSetLayout layout;
static VkDeviceMemory block;
static uint64_t sets, buffers;

static struct frame {
    struct gpu_work work;
    VkDescriptorPool pools[POOLS];
    VkBuffer upload;
} frames[IN_FLIGHT];

/* Each depth gives a stack of its own. */
static __attribute__((noinline)) void allocate_set(VkDescriptorPool pool, unsigned depth)
{
    const VkDescriptorSetAllocateInfo info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                              pool, 1, &layout};
    VkDescriptorSet set;
    if (depth)
        allocate_set(pool, depth - 1);
    else
        CHECK_VK(vkAllocateDescriptorSets(gpu.device, &info, &set));
    sets += !depth;
}

/* Most places take one set. Every third takes one for each thing in view, which now and then
 * changes. */
static void draw(const struct frame *frame, uint64_t number)
{
    for (unsigned place = 0; place < PLACES; place++) {
        const uint64_t in_view = (number / (7 + place) * 2654435761u >> 8) % 9;
        for (uint64_t i = 0; i < (place % 3 ? 1 : 1 + in_view); i++)
            allocate_set(frame->pools[place / 2 % POOLS], place);
    }
}

static void upload(struct frame *frame, uint64_t number)
{
    frame->upload = gpu_buffer(&gpu, UPLOAD_BYTES, 0);
    CHECK_VK(
        vkBindBufferMemory(gpu.device, frame->upload, block, number % IN_FLIGHT * UPLOAD_BYTES));
    gpu_name(&gpu, VK_OBJECT_TYPE_BUFFER, HANDLE(frame->upload), "staging");
    vkCmdFillBuffer(frame->work.commands, frame->upload, 0, VK_WHOLE_SIZE, 0);
    buffers++;
}

static void run_frame(uint64_t number)
{
    const VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    struct frame *frame = &frames[number % IN_FLIGHT];
    for (int i = 0; i < POOLS; i++)
        CHECK_VK(vkResetDescriptorPool(gpu.device, frame->pools[i], 0));
    CHECK_VK(vkResetCommandPool(gpu.device, frame->work.pool, 0));
    vkDestroyBuffer(gpu.device, frame->upload, NULL);
    frame->upload = VK_NULL_HANDLE;

    CHECK_VK(vkBeginCommandBuffer(frame->work.commands, &begin));
    if (number % 4 == 0)
        upload(frame, number);
    draw(frame, number);
    CHECK_VK(vkEndCommandBuffer(frame->work.commands));
    gpu_run(&gpu, frame->work.commands);
    gpu_present(&gpu);
}

static void open_frames(void)
{
    const VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, 1,
                                                  VK_SHADER_STAGE_ALL};
    const VkDescriptorSetLayoutCreateInfo layout_info = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, .bindingCount = 1,
        .pBindings = &binding};
    const VkDescriptorPoolSize size = {binding.descriptorType, MAX_SETS};
    const VkDescriptorPoolCreateInfo pool_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                  .maxSets = MAX_SETS, .poolSizeCount = 1,
                                                  .pPoolSizes = &size};

    CHECK_VK(vkCreateDescriptorSetLayout(gpu.device, &layout_info, NULL, &layout));
    block = gpu_allocate(&gpu, MIB, 0);
    for (struct frame *frame = frames; frame < frames + IN_FLIGHT; frame++) {
        frame->work = gpu_begin(&gpu);
        for (int i = 0; i < POOLS; i++)
            CHECK_VK(vkCreateDescriptorPool(gpu.device, &pool_info, NULL, &frame->pools[i]));
    }
}

static void close_frames(void)
{
    for (struct frame *frame = frames; frame < frames + IN_FLIGHT; frame++) {
        vkDestroyBuffer(gpu.device, frame->upload, NULL);
        vkDestroyCommandPool(gpu.device, frame->work.pool, NULL);
        for (int i = 0; i < POOLS; i++)
            vkDestroyDescriptorPool(gpu.device, frame->pools[i], NULL);
    }
    vkFreeMemory(gpu.device, block, NULL);
    vkDestroyDescriptorSetLayout(gpu.device, layout, NULL);
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    const uint64_t count = strtoull(argv[1], NULL, 10);
    gpu_open(&gpu, NULL);
    open_frames();
    for (uint64_t number = 0; number < count; number++)
        run_frame(number);
    close_frames();
    gpu_close(&gpu);
    printf("{\"sets\": %" PRIu64 ", \"buffers\": %" PRIu64 ", \"returned_s\": %.6f}\n", sets,
           buffers, (double)clock_ns(CLOCK_MONOTONIC) / 1e9);
    return 0;
}
