#include "layer/gpu/gpu.h"

#include <stdio.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "layer/gpu/amdgpu.h"
#include "layer/gpu/node.h"
#include "simulator/presence.h"

bool gpu_has_extension(const struct gpu_access *access, const char *name)
{
    for (uint32_t i = 0; i < access->extension_count; i++) {
        if (strcmp(access->extensions[i].extensionName, name) == 0)
            return true;
    }
    return false;
}

/* Fills one structure that extends VkPhysicalDeviceProperties2, if the device knows it. */
static bool get_properties_if(const struct gpu_access *access, bool is_known, void *structure)
{
    VkPhysicalDeviceProperties2 head = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, structure};

    if (!access->GetProperties2 || !is_known)
        return false;
    access->GetProperties2(access->physical, &head);
    return true;
}

static bool get_properties(const struct gpu_access *access, const char *extension, void *structure)
{
    return get_properties_if(access, gpu_has_extension(access, extension), structure);
}

static void describe_identity(struct trace_gpu *info, const struct gpu_access *access)
{
    VkPhysicalDeviceProperties properties;

    access->GetProperties(access->physical, &properties);

    /* The name goes into every view and export, RMV's included. */
    const char *simulated =
        properties.vendorID == AMD_VENDOR_ID ? simulator_gpu_in_process() : NULL;
    if (simulated)
        snprintf(info->name, sizeof(info->name), "simulated %.63s: %.128s", simulated,
                 properties.deviceName);
    else
        snprintf(info->name, sizeof(info->name), "%.255s", properties.deviceName);
    info->simulated = simulated != NULL;
    info->source = TRACE_GPU_FROM_VULKAN;
    info->vendor_id = properties.vendorID;
    info->device_id = properties.deviceID;
    info->device_type = properties.deviceType;
    info->driver_version = properties.driverVersion;
    info->api_version = properties.apiVersion;
}

static void describe_limits(struct trace_gpu *info, const struct gpu_access *access)
{
    VkPhysicalDeviceProperties properties;
    VkPhysicalDeviceMaintenance3Properties third = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
    VkPhysicalDeviceMaintenance4Properties fourth = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES};

    access->GetProperties(access->physical, &properties);
    get_properties_if(access,
                      properties.apiVersion >= VK_API_VERSION_1_1 ||
                          gpu_has_extension(access, VK_KHR_MAINTENANCE_3_EXTENSION_NAME),
                      &third);
    get_properties_if(access,
                      properties.apiVersion >= VK_API_VERSION_1_3 ||
                          gpu_has_extension(access, VK_KHR_MAINTENANCE_4_EXTENSION_NAME),
                      &fourth);
    info->max_allocations = properties.limits.maxMemoryAllocationCount;
    info->max_samplers = properties.limits.maxSamplerAllocationCount;
    info->max_allocation_size = third.maxMemoryAllocationSize;
    info->max_buffer_size = fourth.maxBufferSize;
}

void gpu_describe_driver(struct trace_gpu *info, const struct gpu_access *access)
{
    VkPhysicalDeviceDriverProperties driver = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties properties;

    access->GetProperties(access->physical, &properties);
    if (get_properties_if(access,
                          properties.apiVersion >= VK_API_VERSION_1_2 ||
                              gpu_has_extension(access, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME),
                          &driver)) {
        snprintf(info->driver, sizeof(info->driver), "%.46s%s%.80s", driver.driverName,
                 driver.driverName[0] && driver.driverInfo[0] ? " " : "", driver.driverInfo);
        info->driver_id = driver.driverID;
    }
}

/* Drivers list heaps in any order, so only flags can tell them apart. A heap of which any part can
 * be mapped is all visible: a small window onto VRAM is always a heap of its own. */
static enum trace_heap classify_heap(const VkPhysicalDeviceMemoryProperties *memory, uint32_t index,
                                     VkPhysicalDeviceType device_type)
{
    if (!(memory->memoryHeaps[index].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT))
        return TRACE_HEAP_SYSTEM;
    if (device_type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ||
        device_type == VK_PHYSICAL_DEVICE_TYPE_CPU)
        return TRACE_HEAP_LOCAL; /* It is RAM. */
    for (uint32_t i = 0; i < memory->memoryTypeCount; i++) {
        if (memory->memoryTypes[i].heapIndex == index &&
            (memory->memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT))
            return TRACE_HEAP_LOCAL;
    }
    return TRACE_HEAP_INVISIBLE;
}

static void describe_memory(struct gpu *gpu, const struct gpu_access *access)
{
    VkPhysicalDeviceMemoryProperties memory;

    access->GetMemoryProperties(access->physical, &memory);
    gpu->heap_count = memory.memoryHeapCount;
    gpu->type_count = memory.memoryTypeCount;
    for (uint32_t i = 0; i < VK_MAX_MEMORY_HEAPS; i++) {
        const VkMemoryHeap *heap = &memory.memoryHeaps[i];

        gpu->heaps[i].heap = TRACE_HEAP_NONE;
        if (i < memory.memoryHeapCount) {
            gpu->heaps[i] = (struct trace_vulkan_heap){
                i, heap->size, heap->flags, classify_heap(&memory, i, gpu->info.device_type)};
            gpu->info.heap_size[gpu->heaps[i].heap] += heap->size;
        }
    }
    for (uint32_t i = 0; i < VK_MAX_MEMORY_TYPES; i++) {
        const VkMemoryType *type = &memory.memoryTypes[i];

        gpu->types[i].heap = TRACE_HEAP_NONE;
        if (i < memory.memoryTypeCount)
            gpu->types[i] = (struct trace_memory_type){i, type->heapIndex, type->propertyFlags,
                                                       gpu->heaps[type->heapIndex].heap};
    }
}

static struct gpu_node locate(const struct gpu_access *access)
{
    VkPhysicalDeviceDrmPropertiesEXT drm = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT};
    VkPhysicalDevicePCIBusInfoPropertiesEXT pci = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT};
    bool has_pci = get_properties(access, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME, &pci);

    get_properties(access, VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME, &drm);
    return (struct gpu_node){
        .render = drm.hasRender ? makedev(drm.renderMajor, drm.renderMinor) : 0,
        .primary = drm.hasPrimary ? makedev(drm.primaryMajor, drm.primaryMinor) : 0,
        .has_pci = has_pci,
        .pci_domain = pci.pciDomain,
        .pci_bus = pci.pciBus,
        .pci_device = pci.pciDevice,
        .pci_function = pci.pciFunction,
    };
}

static uint64_t ram_bytes(void)
{
    long pages = sysconf(_SC_PHYS_PAGES);

    return pages > 0 ? (uint64_t)pages * sysconf(_SC_PAGESIZE) : 0;
}

/* The kernel's segments can differ from the driver's heaps, and no allocation may be counted in a
 * segment that does not exist. */
static void follow_segments(struct gpu *gpu)
{
    bool has_invisible = gpu->info.heap_size[TRACE_HEAP_INVISIBLE] != 0;

    for (uint32_t i = 0; i < VK_MAX_MEMORY_HEAPS; i++) {
        if (gpu->heaps[i].heap == TRACE_HEAP_INVISIBLE && !has_invisible)
            gpu->heaps[i].heap = TRACE_HEAP_LOCAL;
    }
    for (uint32_t i = 0; i < VK_MAX_MEMORY_TYPES; i++) {
        bool mappable = gpu->types[i].properties & VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;

        if (gpu->types[i].heap == TRACE_HEAP_LOCAL || gpu->types[i].heap == TRACE_HEAP_INVISIBLE)
            gpu->types[i].heap =
                has_invisible && !mappable ? TRACE_HEAP_INVISIBLE : TRACE_HEAP_LOCAL;
    }
}

static void probe_amdgpu(struct gpu *gpu, const struct gpu_node *node)
{
    char *why = gpu->info.source_note;
    const size_t why_size = sizeof(gpu->info.source_note);
    struct amdgpu_answers answers;

    if (!node->render && !node->has_pci) {
        snprintf(why, why_size, "the Vulkan driver does not say which DRM node it uses");
    } else if (!node->path[0]) {
        snprintf(why, why_size, "its render node is not in /dev/dri");
    } else if (amdgpu_query(node->path, &answers, why, why_size)) {
        amdgpu_describe(&gpu->info, &answers, ram_bytes());
        follow_segments(gpu);
    }
}

void gpu_describe(struct gpu *gpu, const struct gpu_access *access)
{
    struct gpu_node node = locate(access);

    memset(gpu, 0, sizeof(*gpu));
    describe_identity(&gpu->info, access);
    gpu_describe_driver(&gpu->info, access);
    describe_limits(&gpu->info, access);
    describe_memory(gpu, access);
    gpu->has_budget = access->GetMemoryProperties2 &&
                      gpu_has_extension(access, VK_EXT_MEMORY_BUDGET_EXTENSION_NAME);

    gpu_node_find(&node);
    gpu->fdinfo.render = node.render;
    gpu->fdinfo.primary = node.primary;
    if (gpu->info.vendor_id == AMD_VENDOR_ID)
        probe_amdgpu(gpu, &node);
}

static void sample_budget(const struct gpu *gpu, const struct gpu_access *access,
                          struct gpu_sample *whole)
{
    struct trace_sample *sample = &whole->totals;
    VkPhysicalDeviceMemoryBudgetPropertiesEXT heaps = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 head = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2,
                                              &heaps};
    uint64_t budget[TRACE_HEAP_COUNT] = {0}, usage[TRACE_HEAP_COUNT] = {0};

    access->GetMemoryProperties2(access->physical, &head);
    for (uint32_t i = 0; i < gpu->heap_count; i++) {
        if (heaps.heapUsage[i] > INT64_MAX) /* A negative one, as from 32-bit lavapipe. */
            heaps.heapBudget[i] = heaps.heapUsage[i] = 0;
        whole->heaps[i] = (struct trace_heap_sample){i, heaps.heapBudget[i], heaps.heapUsage[i]};
        budget[gpu->heaps[i].heap] += heaps.heapBudget[i];
        usage[gpu->heaps[i].heap] += heaps.heapUsage[i];
        /* No budget at all means that something below ignored the structure. */
        if (heaps.heapBudget[i])
            sample->present |= TRACE_SAMPLE_BUDGET;
    }
    sample->budget_local = budget[TRACE_HEAP_LOCAL];
    sample->usage_local = usage[TRACE_HEAP_LOCAL];
    sample->budget_invisible = budget[TRACE_HEAP_INVISIBLE];
    sample->usage_invisible = usage[TRACE_HEAP_INVISIBLE];
    sample->budget_system = budget[TRACE_HEAP_SYSTEM];
    sample->usage_system = usage[TRACE_HEAP_SYSTEM];
}

struct trace_heap_sample gpu_budget_of_type(const struct gpu *gpu, const struct gpu_access *access,
                                            uint32_t type)
{
    struct gpu_sample sample = {0};

    if (!gpu->has_budget || type >= gpu->type_count)
        return (struct trace_heap_sample){0};
    sample_budget(gpu, access, &sample);
    return sample.heaps[gpu->types[type].vulkan_heap];
}

void gpu_sample(struct gpu *gpu, const struct gpu_access *access, struct gpu_sample *sample)
{
    *sample = (struct gpu_sample){0};
    if (gpu->has_budget)
        sample_budget(gpu, access, sample);
    fdinfo_read(&gpu->fdinfo, &sample->totals);
}
