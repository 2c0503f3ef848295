/* Allocations: their two mappings. A lavapipe with sparse binding keeps its memory in a shared
 * mapping, which is watched where it is. A CPU driver without sparse binding imports a shared
 * mapping of ours. Any other is not watched. */
#include <stdlib.h>
#include <sys/mman.h>

#include "layer/touch/private.h"

bool driver_needs_imports(const struct instance *instance, VkPhysicalDevice physical)
{
    VkQueueFamilyProperties family = {0};
    uint32_t count = 1;
    instance->next.GetPhysicalDeviceQueueFamilyProperties(physical, &count, &family);
    return !(family.queueFlags & VK_QUEUE_SPARSE_BINDING_BIT);
}

bool touch_prepare_device(const struct instance *instance, const struct gpu_access *access,
                          struct extension_list *extensions)
{
    VkPhysicalDeviceProperties properties;
    access->GetProperties(access->physical, &properties);
    if (properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
        return false;
    return !driver_needs_imports(instance, access->physical) ||
           (gpu_has_extension(access, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME) &&
            extension_list_add(extensions, VK_KHR_EXTERNAL_MEMORY_EXTENSION_NAME) &&
            extension_list_add(extensions, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME));
}

static size_t pages_for(const struct scanner *scanner, uint64_t bytes)
{
    return (size_t)((bytes + scanner->pages.size - 1) / scanner->pages.size);
}

/* Ours has a spare page, as a driver's vector code may read a little past the end. */
static size_t own_length(const struct scanner *scanner, size_t page_count)
{
    return (page_count + 1) * scanner->pages.size;
}

/* Returns whether the allocation is watched now. That fails unless the mapping is a shared one. */
static bool watch(struct scanner *scanner, VkDeviceMemory handle, char *drivers, size_t page_count)
{
    const size_t length = page_count * scanner->pages.size;
    struct watched_memory *memory = calloc(1, sizeof *memory + 2 * page_count);
    char *programs = memory ? mremap(drivers, 0, length, MREMAP_MAYMOVE) : MAP_FAILED;
    if (programs == MAP_FAILED || !map_try_put(&scanner->memories, (uint64_t)handle, memory)) {
        if (programs != MAP_FAILED)
            munmap(programs, length);
        free(memory);
        return false;
    }
    memory->drivers = drivers;
    memory->programs = programs;
    memory->page_count = page_count;
    memory->is_ours = scanner->imports;
    memory->is_exact = pages_watch(&scanner->pages, drivers, page_count);
    memory->to_reset = memory->accesses + page_count;
    return true;
}

static bool try_import(const struct device *device, const VkMemoryAllocateInfo *info,
                       const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    const size_t page_count = pages_for(device->touch, info->allocationSize);
    const size_t length = own_length(device->touch, page_count);
    char *pages = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return false;

    const VkImportMemoryHostPointerInfoEXT import = {
        VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, info->pNext,
        VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT, pages};
    const VkMemoryAllocateInfo ours = {info->sType, &import, length, info->memoryTypeIndex};
    bool is_watched = false;
    if (device->next.AllocateMemory(device->handle, &ours, allocator, memory) == VK_SUCCESS) {
        WITH_SCANNER(scanner, device)
        is_watched = watch(scanner, *memory, pages, page_count);
        if (!is_watched)
            device->next.FreeMemory(device->handle, *memory, allocator);
    }
    if (!is_watched)
        munmap(pages, length);
    return is_watched;
}

/* lavapipe maps an allocation once, and its shaders use the address that it gives out. */
static void watch_in_place(const struct device *device, VkDeviceMemory memory, uint64_t size)
{
    void *drivers;
    if (device->recorder->gpu.info.driver_id != VK_DRIVER_ID_MESA_LLVMPIPE ||
        device->next.MapMemory(device->handle, memory, 0, VK_WHOLE_SIZE, 0, &drivers) != VK_SUCCESS)
        return;
    device->next.UnmapMemory(device->handle, memory);
    WITH_SCANNER(scanner, device)
    watch(scanner, memory, drivers, pages_for(scanner, size));
}

VkResult touch_allocate(const struct device *device, const VkMemoryAllocateInfo *info,
                        const VkAllocationCallbacks *allocator, VkDeviceMemory *memory,
                        bool is_shared)
{
    bool is_wanted = false;
    WITH_SCANNER(scanner, device)
    is_wanted = !is_shared && info->allocationSize <= SIZE_MAX / 2 && scanner_is_running(scanner);
    if (is_wanted && device->touch->imports && try_import(device, info, allocator, memory))
        return VK_SUCCESS;

    const VkResult result = device->next.AllocateMemory(device->handle, info, allocator, memory);
    if (result == VK_SUCCESS && is_wanted && !device->touch->imports)
        watch_in_place(device, *memory, info->allocationSize);
    return result;
}

/* It leaves the table first: a scan must never reset pages that have become someone else's. */
void touch_free(const struct device *device, VkDeviceMemory handle,
                const VkAllocationCallbacks *allocator)
{
    struct watched_memory *memory = NULL;
    WITH_SCANNER(scanner, device)
    {
        memory = map_remove(&scanner->memories, (uint64_t)handle);
        while (memory && !LIST_EMPTY(&memory->resources))
            resource_unbind(LIST_FIRST(&memory->resources));
    }
    device->next.FreeMemory(device->handle, handle, allocator);
    if (!memory)
        return;
    munmap(memory->programs, memory->page_count * device->touch->pages.size);
    if (memory->is_ours)
        munmap(memory->drivers, own_length(device->touch, memory->page_count));
    free(memory);
}

/* A mapping that the program has placed is a third one, and stays as it is. */
void touch_redirect(const struct device *device, VkDeviceMemory handle, void **data)
{
    WITH_SCANNER(scanner, device)
    {
        struct watched_memory *memory = map_get(&scanner->memories, (uint64_t)handle);
        if (!memory)
            continue;
        const uintptr_t offset = (uintptr_t)*data - (uintptr_t)memory->drivers;
        if (offset < memory->page_count * scanner->pages.size)
            *data = memory->programs + offset;
        memory->was_mapped = true;
    }
}
