/* deep ROUNDS: makes and destroys buffers with 20 frames on the stack, and prints the nanoseconds
 * of a round in the fastest batch. It builds for Linux, and with mingw for Windows. */
#include <stdio.h>
#include <stdlib.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#define DEPTH 20
#define BATCH 1000

#ifdef _WIN32
#include <windows.h>

#define FRAMES_TO_MAIN 5
#define FIND(name) ((PFN_##name)(void (*)(void))GetProcAddress(LoadLibraryA("vulkan-1.dll"), #name))

static double now_ns(void)
{
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    return 1e9 * (double)count.QuadPart / (double)frequency.QuadPart;
}
#else
#include <dlfcn.h>
#include <time.h>

#define FRAMES_TO_MAIN 4
#define FIND(name) ((PFN_##name)dlsym(dlopen("libvulkan.so.1", RTLD_NOW), #name))

static double now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}
#endif

static VkDevice device;
static PFN_vkCreateBuffer create;
static PFN_vkDestroyBuffer destroy;

static __attribute__((noinline)) void run_batch(int depth)
{
    const VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 256,
                                     .usage = VK_BUFFER_USAGE_VERTEX_BUFFER_BIT};
    VkBuffer buffer;

    if (depth < DEPTH)
        run_batch(depth + 1);
    for (int i = 0; depth == DEPTH && i < BATCH; i++) {
        if (create(device, &info, NULL, &buffer) != VK_SUCCESS)
            exit(2);
        destroy(device, buffer, NULL);
    }
    __asm__ volatile(""); /* Not a tail call. */
}

int main(int argc, char **argv)
{
    VkInstanceCreateInfo instance_info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device_info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                      .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    VkInstance instance;
    VkPhysicalDevice gpu;
    double fastest = 1e18;

    if (argc != 2 || FIND(vkCreateInstance)(&instance_info, NULL, &instance) != VK_SUCCESS ||
        FIND(vkEnumeratePhysicalDevices)(instance, &(uint32_t){1}, &gpu) < 0 ||
        FIND(vkCreateDevice)(gpu, &device_info, NULL, &device) != VK_SUCCESS)
        return 2;
    create = FIND(vkCreateBuffer);
    destroy = FIND(vkDestroyBuffer);
    for (long rounds = atol(argv[1]); rounds > 0; rounds -= BATCH) {
        const double start = now_ns();
        run_batch(FRAMES_TO_MAIN + 1);
        const double taken = now_ns() - start;
        fastest = taken < fastest ? taken : fastest;
    }
    FIND(vkDestroyDevice)(device, NULL);
    FIND(vkDestroyInstance)(instance, NULL);
    printf("%.1f\n", fastest / BATCH);
    return 0;
}
