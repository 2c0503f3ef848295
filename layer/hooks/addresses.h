/* The driver's addresses and its own memory, from VK_EXT_device_address_binding_report.
 *
 * A report arrives inside the call that causes it, before that call has returned a handle, and
 * names the driver's handle, which a layer below may have wrapped. So reports are matched with the
 * call in progress on the thread, which a hook declares with a scope.
 *
 * Every reported range that is not a buffer, an image, a swapchain's memory or one of the
 * program's allocations is recorded as driver memory, with its address as its handle. */
#pragma once

#include "layer/loader/chain.h"
#include "layer/loader/dispatch.h"

struct address_range {
    uint64_t address, size;
    VkObjectType type; /* Of the object that the driver named. */
    uint64_t handle;   /* Likewise. */
};

#define MAX_HELD_RANGES 64

/* Reports that can be recorded only once the call has returned, in order. Any more are missed. */
struct address_ranges {
    unsigned count;
    struct address_range at[MAX_HELD_RANGES];
};

struct address_scope {
    struct address_scope *outer;
    struct device *device; /* NULL while a device is being created or destroyed. */
    VkObjectType type;     /* Of the object that the call creates or destroys. */
    /* The first range that the driver reported for that object, or zeros. */
    uint64_t address, size;
    struct address_ranges *held;
};

static inline void addresses_enter(struct address_scope *scope, struct device *device,
                                   VkObjectType type)
{
    *scope = (struct address_scope){this_thread.address_scope, device, type};
    this_thread.address_scope = scope;
}

static inline void addresses_leave(struct address_scope *scope)
{
    this_thread.address_scope = scope->outer;
}

/* The scope of a call that creates one swapchain. Left with addresses_leave(&swapchain->scope). */
struct address_swapchain {
    struct address_scope scope;
    struct address_ranges ranges;
};

void addresses_enter_swapchain(struct address_swapchain *swapchain, struct device *device);

/* Records the memory that was reported, if any, as owned by the recorded swapchain `handle`. */
void addresses_record_swapchain(const struct address_swapchain *swapchain, uint64_t handle);

struct address_place {
    uint64_t memory; /* The handle of a TRACE_KIND_SWAPCHAIN_MEMORY. */
    uint64_t offset, size;
};

/* Where image `index` lies in that memory. Returns false if the driver did not say. */
bool addresses_swapchain_image(const struct address_swapchain *swapchain, uint32_t index,
                               struct address_place *place);

/* The heap in which swapchain images are assumed to be. */
enum trace_heap addresses_swapchain_heap(const struct device *device);

/* The loader's end of an instance's chain. The messenger for the reports is created there, past any
 * layer below: the validation layer would take it for the program's, and stop printing. */
struct chain_end {
    VkInstance handle; /* The loader's own, which no layer has wrapped. */
    PFN_vkGetInstanceProcAddr lookup;
};

/* Must precede the return from vkCreateInstance: after it, older loaders answer that lookup with
 * the start of the chain. */
void addresses_start_instance(struct instance *instance, struct chain_end end);

/* Lives from before vkCreateDevice is called down until the device is being recorded. */
struct address_setup {
    VkDeviceCreateInfo info; /* To pass down. */
    bool enabled;
    struct extension_list extensions;
    VkPhysicalDeviceAddressBindingReportFeaturesEXT feature;
    struct address_scope scope;
    struct address_ranges ranges;
};

/* Switches the reports on if the settings ask for them, and this driver's are known to be
 * usable. */
void addresses_prepare_device(struct address_setup *setup, struct instance *instance,
                              const struct gpu_access *access, const VkDeviceCreateInfo *info);

/* `device` is NULL if the creation failed. */
void addresses_finish_device(struct address_setup *setup, struct device *device);

void addresses_release_device(struct device *device);
void addresses_release_instance(struct instance *instance);
