/* A frame loop with a mistake on a known line, for the tests of creation sites.
 *
 *     leaky leak|pool|settle FRAMES
 *
 * `leak` forgets a buffer and its memory in each frame. `pool` forgets a buffer inside one large
 * block. `settle` fills a cache during the first third and then only reuses it. All three also
 * make and destroy a staging buffer in each frame. A frame is a submit, which any driver can do. */
#include <stdlib.h>
#include <string.h>

#include "tests/programs/support/gpu.h"

#define SIZE 4096
#define KEEP_APART __attribute__((noinline))

struct scene {
    struct gpu gpu;
    VkDeviceMemory block;
    int made;
};

static KEEP_APART void upload(struct scene *scene)
{
    VkBuffer staging = gpu_buffer(&scene->gpu, 16 * SIZE, 0);
    VkDeviceMemory memory = gpu_back_buffer(&scene->gpu, staging);
    vkDestroyBuffer(scene->gpu.device, staging, NULL);
    vkFreeMemory(scene->gpu.device, memory, NULL);
}

static KEEP_APART void spawn_particles(struct scene *scene)
{
    VkBuffer buffer = gpu_buffer(&scene->gpu, SIZE, 0); /* The leak. */
    if (scene->block)
        CHECK(vkBindBufferMemory(scene->gpu.device, buffer, scene->block,
                                 (VkDeviceSize)scene->made * SIZE) == VK_SUCCESS);
    else
        gpu_back_buffer(&scene->gpu, buffer);
    scene->made++;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    struct scene scene = {0};
    long frames = strtol(argv[2], NULL, 10);
    long spawning = strcmp(argv[1], "settle") == 0 ? frames / 3 : frames;

    gpu_open(&scene.gpu, NULL);
    if (strcmp(argv[1], "pool") == 0)
        scene.block = gpu_allocate(&scene.gpu, frames * SIZE, 0);
    for (long frame = 0; frame < frames; frame++) {
        if (frame < spawning)
            spawn_particles(&scene);
        upload(&scene);
        gpu_submit(&scene.gpu);
    }
    gpu_close(&scene.gpu);
    return 0;
}
