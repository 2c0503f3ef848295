#include "layer/gpu/node.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include <xf86drm.h>

#include "base/containers/array.h"

#define MAX_GPUS 64

bool gpu_node_any_exists(void)
{
    static const char *const paths[] = {DRM_DIR_NAME, "/dev/nvidiactl", "/dev/dxg", "/dev/mali0",
                                        "/dev/kgsl-3d0"};

    for (size_t i = 0; i < LENGTH(paths); i++) {
        if (access(paths[i], F_OK) == 0)
            return true;
    }
    return false;
}

static dev_t device_number(const drmDevice *device, int type)
{
    struct stat status;

    if (!(device->available_nodes & (1 << type)) || stat(device->nodes[type], &status) != 0)
        return 0;
    return status.st_rdev;
}

static bool is_wanted(const drmDevice *device, const struct gpu_node *node)
{
    dev_t render = device_number(device, DRM_NODE_RENDER);

    if (!render)
        return false;
    if (node->render)
        return render == node->render;
    if (!node->has_pci || device->bustype != DRM_BUS_PCI)
        return false;

    const drmPciBusInfo *pci = device->businfo.pci;

    return pci->domain == node->pci_domain && pci->bus == node->pci_bus &&
           pci->dev == node->pci_device && pci->func == node->pci_function;
}

void gpu_node_find(struct gpu_node *node)
{
    drmDevice *devices[MAX_GPUS];

    if (!node->render && !node->has_pci)
        return;

    /* With no flags libdrm leaves the PCI revision unread: reading it would wake every GPU. */
    int count = drmGetDevices2(0, devices, MAX_GPUS);

    if (count > MAX_GPUS) /* Older libdrm returns how many there are, not how many it stored. */
        count = MAX_GPUS;
    for (int i = 0; i < count; i++) {
        if (is_wanted(devices[i], node)) {
            node->render = device_number(devices[i], DRM_NODE_RENDER);
            node->primary = device_number(devices[i], DRM_NODE_PRIMARY);
            snprintf(node->path, sizeof(node->path), "%s", devices[i]->nodes[DRM_NODE_RENDER]);
        }
    }
    if (count > 0)
        drmFreeDevices(devices, count);
}
