#include "layer/hooks/addresses.h"

#include <stdlib.h>

#define EXTENSION VK_EXT_DEVICE_ADDRESS_BINDING_REPORT_EXTENSION_NAME

/* RADV keeps what shaders reach through 32-bit pointers, their code included, in these 4 GiB. */
#define RADV_32_BIT_WINDOW 0xffff8000u
#define SMALLEST_RING (UINT64_C(128) << 10)

/* Whom an event is recorded for. Unlike a struct device, it stays safe to use for ever. */
struct owner {
    struct recorder *recorder;
    uint32_t device;
};

static struct owner owner_of(const struct device *device)
{
    return (struct owner){device->recorder, device->id};
}

/* Reports do not name a heap. These are the heaps that RADV asks the kernel for. */
static enum trace_heap usual_heap(const struct gpu *gpu, const struct address_range *range)
{
    switch (range->type) {
    case VK_OBJECT_TYPE_QUERY_POOL:
    case VK_OBJECT_TYPE_EVENT:
        return TRACE_HEAP_SYSTEM;
    case VK_OBJECT_TYPE_COMMAND_BUFFER:
        return gpu->info.device_type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU ? TRACE_HEAP_SYSTEM
                                                                               : TRACE_HEAP_LOCAL;
    case VK_OBJECT_TYPE_DEVICE: /* The CPU writes shaders and tables, but not rings and scratch. */
        return range->address >> 32 == RADV_32_BIT_WINDOW || range->size < SMALLEST_RING
                   ? TRACE_HEAP_LOCAL
                   : TRACE_HEAP_INVISIBLE;
    case VK_OBJECT_TYPE_DEVICE_MEMORY:
        return TRACE_HEAP_INVISIBLE;
    default:
        return TRACE_HEAP_LOCAL;
    }
}

/* `heap`, or another if this GPU has no such memory. */
static enum trace_heap existing_heap(const struct gpu *gpu, enum trace_heap heap)
{
    if (gpu->info.heap_size[heap])
        return heap;
    return gpu->info.heap_size[TRACE_HEAP_LOCAL] ? TRACE_HEAP_LOCAL : TRACE_HEAP_SYSTEM;
}

static void record_memory(struct owner owner, enum trace_kind kind, enum trace_heap heap,
                          const struct address_range *range)
{
    const struct trace_create_memory event = {
        .handle = range->address,
        .size = range->size,
        .address = range->address,
        .kind = kind,
        .heap = existing_heap(&owner.recorder->gpu, heap),
        .purpose = kind == TRACE_KIND_DRIVER_MEMORY ? range->type : 0,
    };
    recorder_append(owner.recorder, TRACE_EVENT_CREATE_MEMORY, owner.device, &event, NULL, 0);
}

/* An unbind is reported before the address can be reused, so these are in the right order. */
static void record_driver_memory(struct owner owner, const struct address_range *range, bool bind)
{
    if (!bind) {
        recorder_append(owner.recorder, TRACE_EVENT_DESTROY, owner.device,
                        &(struct trace_destroy){range->address, TRACE_KIND_DRIVER_MEMORY}, NULL, 0);
        return;
    }
    record_memory(owner, TRACE_KIND_DRIVER_MEMORY, usual_heap(&owner.recorder->gpu, range), range);
    /* Layers do not wrap dispatchable handles, so a command buffer's is the program's. */
    const struct trace_adopt adopt = {range->address, range->handle, TRACE_KIND_DRIVER_MEMORY,
                                      TRACE_KIND_COMMAND_BUFFER};
    if (range->type == VK_OBJECT_TYPE_COMMAND_BUFFER)
        recorder_append(owner.recorder, TRACE_EVENT_ADOPT, owner.device, &adopt, NULL, 0);
}

/* Buffers and images lie in memory, and are not memory themselves. */
static bool is_resource(VkObjectType type)
{
    return type == VK_OBJECT_TYPE_BUFFER || type == VK_OBJECT_TYPE_IMAGE;
}

static void hold(struct address_ranges *held, const struct address_range *range, bool bind)
{
    unsigned kept = 0;
    if (bind) {
        if (held->count < MAX_HELD_RANGES)
            held->at[held->count++] = *range;
        return;
    }
    for (unsigned i = 0; i < held->count; i++) {
        if (held->at[i].address != range->address || held->at[i].type != range->type)
            held->at[kept++] = held->at[i];
    }
    held->count = kept;
}

static void report_in_scope(struct address_scope *scope, const struct address_range *range,
                            bool bind)
{
    if (!scope->device) {
        if (scope->held && !is_resource(range->type))
            hold(scope->held, range, bind);
        return;
    }
    /* RADV reports on all of an instance's devices once one has asked. */
    if (!scope->device->real_addresses)
        return;

    const bool is_memory = range->type == VK_OBJECT_TYPE_DEVICE_MEMORY;
    const bool own = range->type == scope->type && !scope->size;
    if (own) {
        scope->address = range->address;
        scope->size = range->size;
    }
    if (scope->held && (is_memory || is_resource(range->type))) {
        const unsigned before = scope->held->count;
        hold(scope->held, range, bind);
        if (bind || scope->held->count < before)
            return;
    }
    if (!is_resource(range->type) && !(own && is_memory))
        record_driver_memory(owner_of(scope->device), range, bind);
}

/* With several devices to choose from, a bind is dropped and an unbind goes to them all: memory may
 * then be missed, but none is shown that is gone. */
static void report_to_instance(struct instance *instance, const struct address_range *range,
                               bool bind)
{
    struct owner owners[MAX_REPORTING_DEVICES];
    unsigned count = 0;
    for (unsigned i = 0; i < MAX_REPORTING_DEVICES; i++) {
        owners[count].recorder = atomic_load(&instance->reporting[i].recorder);
        owners[count].device = atomic_load(&instance->reporting[i].id);
        count += owners[count].recorder && owners[count].device;
    }
    for (unsigned i = 0; i < count && (count == 1 || !bind); i++)
        record_driver_memory(owners[i], range, bind);
}

/* From a call that is not hooked, such as vkCmdDraw, or from one of the driver's own threads. */
static void report_out_of_scope(struct instance *instance, const struct address_range *range,
                                bool bind)
{
    const uint64_t handle = range->handle;
    const bool dispatchable = handle && (range->type == VK_OBJECT_TYPE_DEVICE ||
                                         range->type == VK_OBJECT_TYPE_COMMAND_BUFFER);
    const struct device *device = dispatchable ? device_from((void *)(uintptr_t)handle) : NULL;
    if (!device)
        report_to_instance(instance, range, bind);
    else if (device->real_addresses)
        record_driver_memory(owner_of(device), range, bind);
}

/* Runs under a lock of the driver's, so it calls no Vulkan. The report's INTERNAL flag is of no
 * use: RADV sets it on the program's memory and clears it on shader arenas. */
static VKAPI_ATTR VkBool32 VKAPI_CALL on_report(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                VkDebugUtilsMessageTypeFlagsEXT types,
                                                const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                void *instance)
{
    const VkDeviceAddressBindingCallbackDataEXT *report =
        chain_find(data->pNext, VK_STRUCTURE_TYPE_DEVICE_ADDRESS_BINDING_CALLBACK_DATA_EXT);
    if (!report || !report->size || !data->objectCount)
        return VK_FALSE;

    const struct address_range range = {report->baseAddress, report->size,
                                        data->pObjects[0].objectType,
                                        data->pObjects[0].objectHandle};
    const bool bind = report->bindingType == VK_DEVICE_ADDRESS_BINDING_TYPE_BIND_EXT;
    if (this_thread.address_scope)
        report_in_scope(this_thread.address_scope, &range, bind);
    else if (!is_resource(range.type))
        report_out_of_scope(instance, &range, bind);
    return VK_FALSE;
}

void addresses_enter_swapchain(struct address_swapchain *swapchain, struct device *device)
{
    addresses_enter(&swapchain->scope, device, VK_OBJECT_TYPE_SWAPCHAIN_KHR);
    swapchain->scope.held = &swapchain->ranges;
    swapchain->ranges.count = 0;
}

enum trace_heap addresses_swapchain_heap(const struct device *device)
{
    return existing_heap(&device->recorder->gpu, TRACE_HEAP_INVISIBLE);
}

static bool contains(const struct address_range *outer, const struct address_range *inner)
{
    return inner->address - outer->address < outer->size;
}

/* Memory with a buffer in it is where images are copied for another GPU or for the CPU. */
static bool holds_buffer(const struct address_ranges *ranges, const struct address_range *memory)
{
    for (unsigned i = 0; i < ranges->count; i++) {
        if (ranges->at[i].type == VK_OBJECT_TYPE_BUFFER && contains(memory, &ranges->at[i]))
            return true;
    }
    return false;
}

void addresses_record_swapchain(const struct address_swapchain *swapchain, uint64_t handle)
{
    const struct device *device = swapchain->scope.device;
    for (unsigned i = 0; i < swapchain->ranges.count; i++) {
        const struct address_range *memory = &swapchain->ranges.at[i];
        if (memory->type != VK_OBJECT_TYPE_DEVICE_MEMORY)
            continue;
        record_memory(owner_of(device), TRACE_KIND_SWAPCHAIN_MEMORY,
                      holds_buffer(&swapchain->ranges, memory) ? TRACE_HEAP_SYSTEM
                                                               : addresses_swapchain_heap(device),
                      memory);
        const struct trace_adopt adopt = {.handle = memory->address,
                                          .owner = handle,
                                          .kind = TRACE_KIND_SWAPCHAIN_MEMORY,
                                          .owner_kind = TRACE_KIND_SWAPCHAIN};
        recorder_append(device->recorder, TRACE_EVENT_ADOPT, device->id, &adopt, NULL, 0);
    }
}

/* Drivers bind the images in the order of their indices. */
bool addresses_swapchain_image(const struct address_swapchain *swapchain, uint32_t index,
                               struct address_place *place)
{
    const struct address_range *begin = swapchain->ranges.at;
    const struct address_range *end = begin + swapchain->ranges.count, *image = begin;
    for (uint32_t earlier = 0; image < end; image++) {
        if (image->type == VK_OBJECT_TYPE_IMAGE && earlier++ == index)
            break;
    }
    for (const struct address_range *memory = begin; image < end && memory < end; memory++) {
        if (memory->type == VK_OBJECT_TYPE_DEVICE_MEMORY && contains(memory, image)) {
            *place = (struct address_place){memory->address, image->address - memory->address,
                                            image->size};
            return true;
        }
    }
    return false;
}

void addresses_start_instance(struct instance *instance, struct chain_end end)
{
    if (!instance->real_addresses || !end.lookup)
        return;
    instance->loader.handle = end.handle;
    instance->loader.CreateMessenger = (PFN_vkCreateDebugUtilsMessengerEXT)end.lookup(
        end.handle, "vkCreateDebugUtilsMessengerEXT");
    instance->loader.DestroyMessenger = (PFN_vkDestroyDebugUtilsMessengerEXT)end.lookup(
        end.handle, "vkDestroyDebugUtilsMessengerEXT");
}

static bool create_messenger(struct instance *instance)
{
    const VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_DEVICE_ADDRESS_BINDING_BIT_EXT,
        .pfnUserCallback = on_report,
        .pUserData = instance,
    };
    VkDebugUtilsMessengerEXT messenger;
    uint64_t none = 0;
    if (atomic_load(&instance->messenger))
        return true;
    if (!instance->loader.CreateMessenger || !instance->loader.DestroyMessenger ||
        instance->loader.CreateMessenger(instance->loader.handle, &info, NULL, &messenger))
        return false;
    if (!atomic_compare_exchange_strong(&instance->messenger, &none, (uint64_t)messenger))
        instance->loader.DestroyMessenger(instance->loader.handle, messenger, NULL);
    return true;
}

/* Drivers differ in what they report, and when. AMDVLK's images would count as its own memory. */
static bool has_usable_reports(const struct gpu_access *access)
{
    struct trace_gpu info = {0};
    gpu_describe_driver(&info, access);
    return gpu_has_extension(access, EXTENSION) && trace_gpu_reports_are_tried(&info);
}

void addresses_prepare_device(struct address_setup *setup, struct instance *instance,
                              const struct gpu_access *access, const VkDeviceCreateInfo *info)
{
    *setup = (struct address_setup){
        .info = *info,
        .extensions = {info->ppEnabledExtensionNames, info->enabledExtensionCount},
        .feature = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ADDRESS_BINDING_REPORT_FEATURES_EXT,
                    (void *)info->pNext, VK_TRUE},
    };
    addresses_enter(&setup->scope, NULL, VK_OBJECT_TYPE_DEVICE);
    setup->scope.held = &setup->ranges;

    const VkPhysicalDeviceAddressBindingReportFeaturesEXT *chained =
        chain_find(info->pNext, setup->feature.sType);
    if (!instance->real_addresses || !has_usable_reports(access) ||
        (chained && !chained->reportAddressBinding) || !create_messenger(instance))
        return;
    if (!(setup->enabled = extension_list_add(&setup->extensions, EXTENSION)))
        return;
    if (!chained)
        setup->info.pNext = &setup->feature;
}

void addresses_finish_device(struct address_setup *setup, struct device *device)
{
    addresses_leave(&setup->scope);
    free(setup->extensions.owned);
    if (!device || !setup->enabled || device->recorder == &recorder_none)
        return;
    for (unsigned i = 0; i < setup->ranges.count; i++)
        record_driver_memory(owner_of(device), &setup->ranges.at[i], true);
    for (unsigned i = 0; i < MAX_REPORTING_DEVICES; i++) {
        struct reporting_device *slot = &device->instance->reporting[i];
        if (atomic_compare_exchange_strong(&slot->recorder, &(struct recorder *){NULL},
                                           device->recorder)) {
            atomic_store(&slot->id, device->id);
            return;
        }
    }
}

void addresses_release_device(struct device *device)
{
    for (unsigned i = 0; i < MAX_REPORTING_DEVICES; i++) {
        struct reporting_device *slot = &device->instance->reporting[i];
        if (atomic_load(&slot->recorder) == device->recorder &&
            atomic_load(&slot->id) == device->id) {
            atomic_store(&slot->id, 0);
            atomic_store(&slot->recorder, NULL);
            return;
        }
    }
}

void addresses_release_instance(struct instance *instance)
{
    const uint64_t messenger = atomic_load(&instance->messenger);
    if (messenger)
        instance->loader.DestroyMessenger(instance->loader.handle,
                                          (VkDebugUtilsMessengerEXT)messenger, NULL);
}
