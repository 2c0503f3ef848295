/* Finding the DRM nodes of a Vulkan device. Nothing here opens or wakes a GPU. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct gpu_node {
    /* What Vulkan says. A device number of 0 is unknown. */
    dev_t render, primary;
    bool has_pci;
    uint32_t pci_domain, pci_bus, pci_device, pci_function;

    char path[64]; /* Of the render node. */
};

/* Whether this process can see the device file of any kernel driver for GPUs. */
bool gpu_node_any_exists(void);

/* Sets the path, and the device numbers if only the PCI address was known. Changes nothing if this
 * process sees no such render node. */
void gpu_node_find(struct gpu_node *node);
