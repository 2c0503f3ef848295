#include "cli/run/simulation.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vulkan_core.h>

#include "base/program/memory.h"
#include "base/program/message.h"
#include "base/text/size.h"
#include "cli/doctor/probe_run.h"
#include "cli/input/variables.h"
#include "simulator/profiles.h"

#define OLDEST_MESA 25
#define MOST_VRAM_MIB (1 << 20)

static bool choose_gpu(const char *name)
{
    const struct profile *profile = profile_find(name);
    if (profile) {
        variable_set(SIMULATOR_GPU_VARIABLE, profile->name);
        return true;
    }
    say_error("--simulate \"%s\": there is no such GPU. These are the ones:", name);
    for (size_t i = 0; profile_at(i); i++)
        fprintf(stderr, "  %-21s %s\n", profile_at(i)->name, profile_at(i)->description);
    return false;
}

static bool choose_vram(const struct arguments *arguments)
{
    const char *text = argument(arguments, "vram");
    uint64_t bytes = 0;
    unsetenv(SIMULATOR_VRAM_VARIABLE);
    if (!text)
        return true;

    const char *problem = size_parse(text, &bytes);
    const uint64_t mib = (bytes >> 20) / PROFILE_VRAM_STEP_MIB * PROFILE_VRAM_STEP_MIB;
    if (!problem && (!mib || mib > MOST_VRAM_MIB))
        problem = "it must be from 256 MiB to 1 TiB";
    if (problem) {
        usage_error(arguments->command, "--vram \"%s\": %s", text, problem);
        return false;
    }
    if (mib << 20 != bytes)
        say_warning("RADV counts VRAM in steps of %d MiB, so the GPU gets %" PRIu64 " MiB",
                    PROFILE_VRAM_STEP_MIB, mib);
    char *number = new_text("%" PRIu64, mib);
    variable_set(SIMULATOR_VRAM_VARIABLE, number);
    free(number);
    return true;
}

static void use_only(const char *driver)
{
    static const char *const other_choices[] = {
        "VK_ADD_DRIVER_FILES",
        "VK_LOADER_DRIVERS_SELECT",
        "VK_LOADER_DRIVERS_DISABLE",
        "RADV_FORCE_FAMILY",
        "AMDGPU_GPU_ID",
        "DRI_PRIME",
        "MESA_VK_DEVICE_SELECT",
    };
    for (size_t i = 0; i < LENGTH(other_choices); i++)
        unsetenv(other_choices[i]);
    variable_set("VK_DRIVER_FILES", driver);
    variable_set("VK_ICD_FILENAMES", driver); /* For loaders before 1.3.207. */

    /* No display server can take the node's buffers, so frames are presented through the CPU. */
    variable_add(LIST_BACK, "MESA_VK_WSI_DEBUG", "sw", ",");

    /* OpenGL would get a real GPU from the display server, or run on the node and draw nothing. */
    variable_set("__GLX_VENDOR_LIBRARY_NAME", "mesa");
    if (!getenv("MESA_LOADER_DRIVER_OVERRIDE")) /* Such as Zink, which goes through Vulkan. */
        variable_set("LIBGL_ALWAYS_SOFTWARE", "1");

    /* AddressSanitizer otherwise ends a program in which it is not the first library. */
    variable_add(LIST_FRONT, "ASAN_OPTIONS", "verify_asan_link_order=0", ":");
}

static bool switch_on(const struct layer_location *layer)
{
    char *node = locate_companion(layer->library, "libvkrmv_simulated_node.so");
    char *driver = locate_companion(layer->library, "simulated-driver.json");
    bool is_on = false;
    if (access(node, R_OK) || access(driver, R_OK)) {
        say_error("the simulator is not installed: %s or %s is missing", node, driver);
    } else if (strpbrk(node, " :")) {
        say_error("LD_PRELOAD cannot hold %s, which has a space or ':'; move vkrmv's prefix", node);
    } else {
        variable_add(LIST_BACK, "LD_PRELOAD", node, ":");
        use_only(driver);
        is_on = true;
    }
    free(node);
    free(driver);
    return is_on;
}

/* The most specific error that the probe printed. */
static const char *complaint_of(const struct probe_result *result)
{
    static const char *const words[] = {"not-started", "no-loader", "vkrmv:", "error", "failed"};
    for (size_t i = 0; i < LENGTH(words); i++) {
        if (probe_fact(result, words[i]))
            return probe_fact(result, words[i]);
    }
    return result->signal ? strsignal(result->signal) : "it offers no device";
}

static bool radv_works(const struct layer_location *layer)
{
    char *probe = locate_companion(layer->library, "vkrmv-probe");
    struct probe_result result;
    probe_run(&result, probe, layer, PROBE_GPUS);

    const char *text = probe_fact(&result, "version");
    const uint32_t version = text ? (uint32_t)strtoul(text, NULL, 10) : 0;
    const bool works = VK_API_VERSION_MAJOR(version) >= OLDEST_MESA;
    if (!works) {
        char *why = text ? new_text("this system has %u.%u", VK_API_VERSION_MAJOR(version),
                                    VK_API_VERSION_MINOR(version))
                         : new_text("none started on this GPU (%s)", complaint_of(&result));
        say_error(
            "--simulate needs RADV from Mesa %d or later, and %s. Install "
            "mesa-vulkan-drivers on Debian 13, Debian 12's backports, Ubuntu 24.04 or Fedora, "
            "or vulkan-radeon on Arch",
            OLDEST_MESA, why);
        free(why);
    }
    probe_result_free(&result);
    free(probe);
    return works;
}

bool simulation_prepare(const struct arguments *arguments, const struct settings *settings)
{
    const char *name = argument(arguments, "simulate");
    if (!name && argument(arguments, "vram")) {
        usage_error(arguments->command, "--vram needs --simulate; to limit VRAM, use --max-vram");
        return false;
    }
    if (!name)
        return true;
    if (argument(arguments, "page-tables")) {
        usage_error(arguments->command, "a simulated GPU has no page tables for --page-tables");
        return false;
    }
    if (settings->touch) {
        usage_error(arguments->command,
                    "a simulated GPU runs no work, so the setting touch would see nothing; "
                    "give --touch=false, or leave --simulate out");
        return false;
    }

    struct layer_location layer;
    const char *problem = locate_layer(&layer);
    if (problem)
        say_error("%s", problem);
    return !problem && choose_gpu(name) && choose_vram(arguments) && switch_on(&layer) &&
           radv_works(&layer);
}
