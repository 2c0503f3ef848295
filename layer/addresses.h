/* The driver's addresses and its own memory, from VK_EXT_device_address_binding_report.
 *
 * A report arrives inside the call that causes it, before that call has returned a handle, and
 * names the driver's handle, which a layer below may have wrapped. So reports are matched with the
 * call in progress on the thread, which a hook declares with a scope. */
#pragma once

#include "layer/chain.h"
#include "layer/dispatch.h"

struct address_scope {
    struct address_scope *outer;
    struct device *device; /* NULL while a device is being created or destroyed. */
    VkObjectType type;     /* Of the object that the call creates or destroys. */
    /* The first range that the driver reported for that object, or zeros. */
    uint64_t address, size;
    struct address_setup *setup;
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

#define MAX_EARLY_RANGES 64

/* Lives from before vkCreateDevice is called down until the device is being recorded. */
struct address_setup {
    VkDeviceCreateInfo info; /* To pass down. */
    bool enabled;
    struct extension_list extensions;
    VkPhysicalDeviceAddressBindingReportFeaturesEXT feature;
    struct address_scope scope;
    struct trace_create_memory early[MAX_EARLY_RANGES]; /* Reported before there was a device. */
    unsigned early_count;
};

/* Switches the reports on, unseen, where the settings ask and the driver can. */
void addresses_prepare_device(struct address_setup *setup, struct instance *instance,
                              const struct gpu_access *access, const VkDeviceCreateInfo *info);

/* `device` is NULL if the creation failed. */
void addresses_finish_device(struct address_setup *setup, struct device *device);

void addresses_release_device(struct device *device);
void addresses_release_instance(struct instance *instance);
