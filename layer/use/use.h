/* Recording which buffers and images submitted work uses. See docs/use.md.
 *
 * Each command buffer lists what its commands name. A submit marks those resources, and the queue
 * hears only when one becomes active, is used in a new way or goes idle. */
#pragma once

#include "layer/loader/dispatch.h"

/* Sets device->use, or records that the use of every resource is unknown. */
void use_start(struct device *device, const VkDeviceCreateInfo *info);
void use_stop(struct device *device);

/* The hook for a command, or NULL. */
PFN_vkVoidFunction use_hook(const char *name);
/* The next layer's command or, if there is one and the device has `use`, the hook for it. */
PFN_vkVoidFunction use_lookup(const struct device *device, const char *name);
/* For a device that has `use`, when the program or the loader gets a command of it. One that is
 * newer than this code could use any resource unseen. */
void use_note_lookup(const struct device *device, const char *name);

/* For a device that has `use`: to be called after the event of each submit, or its failure, and
 * after that of each frame. */
void use_after_submit(const struct device *device);
void use_after_frame(const struct device *device);
