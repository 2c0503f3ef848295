/* A tour of the API: `tour STOP` uses one family of entry points, the way a program would.
 *
 * Objects are named, and moments are marked with snapshots, for tests/e2e/test_api.py to find. What
 * only the driver knows is printed as "KEY NUMBER". Every stop destroys all that it creates, unless
 * it says otherwise. Where a stop runs on real drivers, it is valid Vulkan. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/programs/tour/tour.h"

static const struct stop *const stop_groups[] = {memory_stops, object_stops, pipeline_stops,
                                                 queue_stops, sparse_stops};

void snapshot(struct gpu *gpu, const char *name)
{
    char label[64];

    snprintf(label, sizeof(label), "vkrmv:snapshot %s", name);
    gpu_label(gpu, label);
}

void tell(const char *key, uint64_t value)
{
    printf("%s %" PRIu64 "\n", key, value);
}

static unsigned sightings, probes_made;

const void *probe(const void *next)
{
    static struct mock_probe probes[256];

    if (!getenv("TOUR_PROBES"))
        return next;
    CHECK(probes_made < COUNT_OF(probes));
    struct mock_probe *made = &probes[probes_made++];
    *made = (struct mock_probe){MOCK_PROBE, next, made, &sightings};
    return made;
}

VkDeviceMemory named_memory(const struct gpu *gpu, const char *name, VkDeviceSize size,
                            uint32_t type_bits, const void *next)
{
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
        .pNext = probe(next),
        .allocationSize = size,
        .memoryTypeIndex = gpu_memory_type(gpu, type_bits, 0, 0),
    };
    VkDeviceMemory memory;

    CHECK_VK(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    NAME(gpu, DEVICE_MEMORY, memory, name);
    return memory;
}

VkBuffer named_buffer(const struct gpu *gpu, const char *name, VkBufferCreateInfo info,
                      VkMemoryRequirements *needs)
{
    VkBuffer buffer;

    info.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO;
    info.pNext = probe(info.pNext);
    CHECK_VK(vkCreateBuffer(gpu->device, &info, NULL, &buffer));
    NAME(gpu, BUFFER, buffer, name);
    vkGetBufferMemoryRequirements(gpu->device, buffer, needs);
    return buffer;
}

VkImage named_image(const struct gpu *gpu, const char *name, VkImageCreateInfo info,
                    VkMemoryRequirements *needs)
{
    VkImage image;

    info.pNext = probe(info.pNext);
    CHECK_VK(vkCreateImage(gpu->device, &info, NULL, &image));
    NAME(gpu, IMAGE, image, name);
    if (needs) {
        vkGetImageMemoryRequirements(gpu->device, image, needs);
        tell(name, needs->size);
    }
    return image;
}

static const struct stop *find_stop(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(stop_groups); i++) {
        for (const struct stop *stop = stop_groups[i]; stop->name; stop++) {
            if (strcmp(stop->name, name) == 0)
                return stop;
        }
    }
    die("there is no stop called %s", name);
}

/* Each structure of features has its main one first, which is all that the stops need. */
static const void *chain_features(const struct stop *stop)
{
    static struct {
        VkStructureType sType;
        const void *pNext;
        VkBool32 features[16];
    } links[COUNT_OF(stop->features)];
    const void *chain = NULL;

    for (size_t i = 0; i < COUNT_OF(links) && stop->features[i]; i++) {
        links[i].sType = stop->features[i];
        links[i].pNext = chain;
        links[i].features[0] = VK_TRUE;
        chain = &links[i];
    }
    return chain;
}

int main(int argc, char **argv)
{
    struct gpu gpu;

    CHECK(argc == 2);
    const struct stop *stop = find_stop(argv[1]);
    gpu_open(&gpu, &(struct gpu_options){
                       .api_version = VK_MAKE_API_VERSION(0, 1, stop->minor, 0),
                       .instance_extensions = stop->instance_extensions,
                       .device_extensions = stop->extensions,
                       .instance_next = probe(NULL),
                       .device_next = probe(chain_features(stop)),
                   });
    stop->run(&gpu);
    gpu_close(&gpu);
    tell("probes", probes_made);
    tell("sightings", sightings);
    return 0;
}
