/* The doctor's section on the variables that change what the loader does. */
#include "cli/doctor/checks.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/program/memory.h"
#include "base/text/slice.h"
#include "cli/doctor/diagnosis.h"
#include "settings/settings.h"

static const struct {
    const char *name, *effect;
} variables[] = {
    {"VK_INSTANCE_LAYERS", "switches layers on"},
    {"VK_LOADER_LAYERS_ENABLE", "switches layers on"},
    {"VK_LOADER_LAYERS_DISABLE", "switches layers off; `vkrmv run` makes an exception for its own"},
    {"VK_LAYER_PATH", "replaces the search for layers, and cancels VK_ADD_LAYER_PATH"},
    {"VK_ADD_LAYER_PATH", "adds to the search for layers"},
    {"VK_IMPLICIT_LAYER_PATH", "replaces the search that VKRMV=1 relies on"},
    {"VK_ICD_FILENAMES", "replaces the search for drivers"},
    {"VK_DRIVER_FILES", "replaces the search for drivers"},
    {"VKRMV", "switches the implicit layer on, if it is 1"},
    {"VKRMV_DISABLE", "cancels VKRMV=1, whatever its value"},
    {"MESA_VK_TRACE_FRAME", "is for RADV's tracer; vkrmv's is VKRMV_FRAMES"},
    {"MESA_VK_TRACE_TRIGGER", "is for RADV's tracer; vkrmv's is VKRMV_TRIGGER_FILE"},
};

/* The loader ignores a name it does not know, and the program then runs unrecorded. */
static void check_layer_names(void)
{
    const char *list = getenv("VK_INSTANCE_LAYERS"), *implicit = getenv("VKRMV");

    for (struct slice rest = slice_of(list ? list : ""); rest.at < rest.end;) {
        struct slice item = slice_split(&rest, ":");
        char *name = new_text("%.*s", (int)slice_length(item), item.at);

        if (strcmp(name, SETTINGS_LAYER_NAME) != 0 &&
            (slice_contains(item, "vkrmv") || slice_distance(item, SETTINGS_LAYER_NAME) <= 3)) {
            diagnose(DIAGNOSIS_PROBLEM, "\"%s\" in VK_INSTANCE_LAYERS is not the layer's name",
                     name);
            diagnose(DIAGNOSIS_FIX, "write " SETTINGS_LAYER_NAME ", with `:` between layers");
        }
        free(name);
    }
    if (implicit && *implicit && strcmp(implicit, "0") != 0 && strcmp(implicit, "1") != 0) {
        diagnose(DIAGNOSIS_PROBLEM, "VKRMV=%s does nothing", implicit);
        diagnose(DIAGNOSIS_FIX, "write VKRMV=1; the loader accepts nothing else");
    }
}

void check_environment(void)
{
    bool any = false;

    diagnosis_section("Environment");
    for (size_t i = 0; i < LENGTH(variables); i++) {
        const char *value = getenv(variables[i].name);

        if (value)
            diagnose(DIAGNOSIS_NOTE, "%s=%s %s", variables[i].name, value, variables[i].effect);
        any |= value != NULL;
    }
    check_layer_names();
    any |= check_vkconfig();
    if (!any)
        diagnose(DIAGNOSIS_FINE, "no variable or vkconfig file changes what the loader does");
}
