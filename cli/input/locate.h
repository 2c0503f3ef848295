/* Finding the layer that belongs to this command, and switching it on for a child. */
#pragma once

#include <limits.h>

#define LOCATE_MANIFEST_64 "VkLayer_vkrmv_capture.json"
#define LOCATE_MANIFEST_32 "VkLayer_vkrmv_capture_32.json"
#define LOCATE_IMPLICIT_LAYER "VK_LAYER_VKRMV_implicit"

struct layer_location {
    char folder[PATH_MAX];   /* holds our explicit manifests, one per word size */
    char manifest[PATH_MAX]; /* the one for this command's word size */
    char library[PATH_MAX];  /* what that manifest names */
};

/* Looks beside the running executable, so it works from the build tree and from any prefix, moved
 * or reached through a link. Returns NULL, or a message (valid until the next call) that names
 * what is missing. */
const char *locate_layer(struct layer_location *location);

/* Finds the library that a manifest names. Returns as locate_layer() does. */
const char *locate_library(const char *manifest, char library[PATH_MAX]);

/* The path of a file that is installed with the layer whose library this is. To be freed. */
char *locate_companion(const char *library, const char *name);

/* The file through which vkconfig 2 or 3 tells the loader what to do, or NULL if it is not there.
 * To be freed. */
char *locate_vkconfig(int version);

/* Changes this process's environment so that programs started from it load that layer, even if
 * another copy is installed. The user's own layers and search paths stay in force; only what would
 * switch our layer off is undone. Doing it twice changes nothing more. Returns NULL, or a static
 * message. */
const char *locate_enable_layer(const struct layer_location *location);
