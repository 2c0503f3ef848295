/* What an open vkconfig has told the loader, and where that keeps the layer from recording. */
#include "cli/doctor/checks.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <json-c/json.h>

#include "base/program/memory.h"
#include "cli/doctor/diagnosis.h"
#include "cli/input/locate.h"
#include "settings/settings.h"

/* Each of these takes NULL, and a value of the wrong type, for one that is empty. */
static json_object *member(json_object *object, const char *key)
{
    return json_object_is_type(object, json_type_object) ? json_object_object_get(object, key)
                                                         : NULL;
}

static json_object *element(json_object *array, size_t index)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_get_idx(array, index)
                                                       : NULL;
}

static const char *text_of(json_object *value)
{
    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : "";
}

static bool lists_our_layer(json_object *names)
{
    for (size_t i = 0; element(names, i); i++) {
        if (strcmp(text_of(element(names, i)), SETTINGS_LAYER_NAME) == 0)
            return true;
    }
    return false;
}

static void explain_forced_off(void)
{
    diagnose(DIAGNOSIS_NOTE, "vkconfig forces " SETTINGS_LAYER_NAME " off");
    diagnose(DIAGNOSIS_DETAIL,
             "`vkrmv run` and VKRMV=1 work unless it does so with " LOCATE_IMPLICIT_LAYER " too");
}

static void check_version_2(json_object *root, const char *folder)
{
    json_object *layer = member(root, "layer"), *paths = member(layer, "override_paths");
    bool searches_ours = !element(paths, 0);

    for (size_t i = 0; element(paths, i); i++) {
        char *path = realpath(text_of(element(paths, i)), NULL);

        searches_ours |= path && strcmp(path, folder) == 0;
        free(path);
    }
    if (lists_our_layer(member(layer, "blacklisted_layers"))) {
        explain_forced_off();
    } else if (!searches_ours) {
        diagnose(DIAGNOSIS_NOTE,
                 "its override_paths replace the search for layers, and leave out %s", folder);
        diagnose(DIAGNOSIS_FIX, "use `vkrmv run` or VKRMV=1, or force the layer on in vkconfig");
    }
}

static void check_entry(json_object *entry, const char *folder)
{
    const char *path = text_of(member(entry, "path"));
    json_object *manifest = json_object_from_file(path);

    if (strcmp(text_of(member(entry, "control")), "off") == 0) {
        explain_forced_off();
    } else if (strcmp(text_of(member(member(manifest, "layer"), "library_arch")), "32") == 0) {
        diagnose(DIAGNOSIS_PROBLEM,
                 "vkconfig has chosen the 32-bit layer, and so records no 64-bit program: %s",
                 path);
        diagnose(DIAGNOSIS_FIX,
                 "choose the version in %s/" LOCATE_MANIFEST_64 " there; if both have "
                 "one version, install the 32-bit layer again",
                 folder);
    }
    json_object_put(manifest);
}

/* It has one list of layers for all programs, or one for each. */
static void check_version_3(json_object *root, const char *folder)
{
    json_object *settings = element(member(root, "settings_array"), 0);
    json_object *layers = member(settings ? settings : member(root, "settings"), "layers");

    diagnose(DIAGNOSIS_DETAIL, "loaders before 1.3.251 ignore that file");
    for (size_t i = 0; element(layers, i); i++) {
        if (strcmp(text_of(member(element(layers, i), "name")), SETTINGS_LAYER_NAME) == 0) {
            check_entry(element(layers, i), folder);
            return;
        }
    }
    diagnose(DIAGNOSIS_NOTE, "its configuration does not have the layer");
    diagnose(DIAGNOSIS_FIX, "to switch it on there, add %s to its layer locations", folder);
}

bool check_vkconfig(void)
{
    struct layer_location location;
    const bool located = !locate_layer(&location);
    bool any = false;

    for (int version = 2; version <= 3; version++) {
        char *path = locate_vkconfig(version);
        if (!path)
            continue;

        json_object *root = json_object_from_file(path);
        diagnose(DIAGNOSIS_NOTE, "vkconfig %d decides which layers load, through %s", version,
                 path);
        diagnose(DIAGNOSIS_FIX, "if vkconfig is not running, that file is a leftover: delete it");
        if (located)
            (version == 2 ? check_version_2 : check_version_3)(root, location.folder);
        json_object_put(root);
        free(path);
        any = true;
    }
    return any;
}
