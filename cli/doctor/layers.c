/* The doctor's sections on the layer of each word size, from runs of the probe. */
#include "cli/doctor/checks.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <vulkan/vulkan_core.h>

#include "base/program/memory.h"
#include "base/text/phrase.h"
#include "cli/doctor/diagnosis.h"
#include "cli/doctor/probe_run.h"
#include "cli/input/input.h"
#include "settings/settings.h"
#include "trace/event/event.h"

#define INSTALL_WHERE_SEARCHED "install with --prefix ~/.local or /usr/local, or from the package"

/* The layer of one word size. */
struct installed_layer {
    int bits;
    const struct layer_location *location;
    char library[PATH_MAX];
    char *probe;
    bool old_loader; /* It may lack VK_ADD_LAYER_PATH. */
};

/* Repeats what the loader and the layer had to say. */
static void show_complaints(const struct probe_result *result)
{
    for (size_t i = 0; i < result->line_count; i++) {
        const char *line = result->lines[i], *error = probe_match(line, "error");

        if (error || probe_match(line, "vkrmv:"))
            diagnose(DIAGNOSIS_DETAIL, "%s%s", error ? "loader: " : "", error ? error : line);
    }
}

/* Whether the probe could be started and found a loader. */
static bool check_start(const struct installed_layer *layer, const struct probe_result *result)
{
    const char *why;

    if ((why = probe_fact(result, "not-started"))) {
        diagnose(DIAGNOSIS_PROBLEM, "cannot run %s: %s", layer->probe, why);
        diagnose(DIAGNOSIS_FIX, "%s",
                 layer->bits == 32 && access(layer->probe, X_OK) == 0
                     ? "install the 32-bit C library (Debian: libc6:i386)"
                     : "put that right, or install vkrmv again");
        return false;
    }
    if ((why = probe_fact(result, "no-loader"))) {
        diagnose(DIAGNOSIS_PROBLEM, "there is no %d-bit Vulkan loader: %s", layer->bits, why);
        diagnose(DIAGNOSIS_FIX, "install it (Debian: libvulkan1%s)",
                 layer->bits == 32 ? ":i386" : "");
        return false;
    }
    if (probe_fact(result, "loader"))
        diagnose(DIAGNOSIS_FINE, "Vulkan loader %s", probe_fact(result, "loader"));
    return true;
}

/* Whether the probe ran to its end with a working driver. */
static bool check_driver(const struct installed_layer *layer, const struct probe_result *result)
{
    const char *failed = probe_fact(result, "failed");
    const char *code = failed ? strchr(failed, ' ') : NULL;

    if (result->signal || !probe_fact(result, "done")) {
        diagnose(DIAGNOSIS_PROBLEM, "a minimal Vulkan program %s (%s)",
                 result->signal == SIGALRM ? "hangs" : "dies",
                 result->signal ? strsignal(result->signal) : "it exits early");
        show_complaints(result);
        diagnose(DIAGNOSIS_FIX,
                 "if vulkaninfo does too, the driver or another layer is at fault; if "
                 "not, report this as a bug of vkrmv's");
        return false;
    }
    /* The loader says the same of a layer that it cannot open, which check_loaded() explains. */
    if (probe_fact(result, "gpu") || (code && atoi(code) == VK_ERROR_LAYER_NOT_PRESENT))
        return true;
    diagnose(DIAGNOSIS_PROBLEM, "no %d-bit Vulkan driver works%s%s", layer->bits,
             failed ? "; the call and its result: " : "", failed ? failed : "");
    show_complaints(result);
    diagnose(DIAGNOSIS_FIX,
             "install your GPU's driver (Debian: mesa-vulkan-drivers%s, which also has "
             "one that needs no GPU), and check VK_ICD_FILENAMES and VK_DRIVER_FILES",
             layer->bits == 32 ? ":i386" : "");
    return false;
}

/* The library that the probe loaded if it is not this layer's, or NULL. To be freed. */
static char *other_copy(const struct installed_layer *layer, const struct probe_result *result)
{
    const char *loaded = probe_fact(result, "loaded");
    char *path = loaded ? realpath(loaded, NULL) : NULL;

    if (path && strcmp(path, layer->library) != 0)
        return path;
    free(path);
    return NULL;
}

static bool check_loaded(const struct installed_layer *layer, const struct probe_result *result)
{
    char *other = other_copy(layer, result);

    if (other) {
        diagnose(DIAGNOSIS_PROBLEM, "`vkrmv run` loads another copy of the layer: %s", other);
        diagnose(DIAGNOSIS_FIX, "close vkconfig, or remove that copy, or use the vkrmv beside it");
        free(other);
        return true;
    }
    if (probe_fact(result, "loaded")) {
        diagnose(DIAGNOSIS_FINE, "`vkrmv run` loads it");
        return true;
    }
    bool is_listed = probe_fact(result, "found " SETTINGS_LAYER_NAME);
    diagnose(DIAGNOSIS_PROBLEM, "under `vkrmv run`, the loader %s",
             is_listed ? "finds the layer but does not load it" : "does not find the layer");
    show_complaints(result);
    if (is_listed)
        diagnose(DIAGNOSIS_FIX, "install what `ldd %s` misses, or install vkrmv again",
                 layer->library);
    else
        diagnose(DIAGNOSIS_FIX,
                 "if vkconfig is in use, close it, or add %s to its layer locations "
                 "and do not force the layer off",
                 layer->location->folder);
    return false;
}

static void check_way(const struct installed_layer *layer, enum probe_way way, const char *name,
                      const char *fix)
{
    struct probe_result result;

    probe_run(&result, layer->probe, layer->location, way);
    char *other = other_copy(layer, &result);
    if (other)
        diagnose(DIAGNOSIS_NOTE, "%s loads another copy: %s", name, other);
    else if (probe_fact(&result, "loaded"))
        diagnose(DIAGNOSIS_FINE, "%s loads it", name);
    else
        diagnose(DIAGNOSIS_NOTE, "%s does not load it", name);
    if (other || !probe_fact(&result, "loaded"))
        diagnose(DIAGNOSIS_FIX, "%s", fix);
    free(other);
    probe_result_free(&result);
}

static void check_other_ways(const struct installed_layer *layer)
{
    char *fix = getenv("VK_LAYER_PATH")
                    ? new_text("add %s to VK_LAYER_PATH", layer->location->folder)
                    : new_text("set %s=%s, or " INSTALL_WHERE_SEARCHED,
                               layer->old_loader ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH",
                               layer->location->folder);
    struct probe_result result;

    check_way(layer, PROBE_BY_VARIABLE, "VK_INSTANCE_LAYERS=" SETTINGS_LAYER_NAME, fix);
    free(fix);
    check_way(layer, PROBE_IMPLICIT, "VKRMV=1",
              getenv("VKRMV_DISABLE") ? "unset VKRMV_DISABLE" : INSTALL_WHERE_SEARCHED);

    probe_run(&result, layer->probe, layer->location, PROBE_AS_IS);
    if (probe_fact(&result, "loaded"))
        diagnose(DIAGNOSIS_NOTE, "it is switched on already, for every program started from here");
    probe_result_free(&result);
}

static size_t count_gpus(const struct probe_result *result)
{
    size_t count = 0;

    for (size_t i = 0; i < result->line_count; i++) {
        const char *failed = probe_match(result->lines[i], "failed");

        if (failed)
            diagnose(DIAGNOSIS_NOTE, "a GPU could not be used; the call and its result: %s",
                     failed);
        count += probe_match(result->lines[i], "gpu") != NULL;
    }
    return count;
}

static void describe_amdgpu(const struct trace_gpu *gpu)
{
    diagnose(DIAGNOSIS_DETAIL,
             "from amdgpu: chip 0x%04x, revision 0x%02x, family %u, engine %u MHz", gpu->device_id,
             gpu->revision, gpu->family, gpu->engine_max_mhz);
    diagnose(DIAGNOSIS_DETAIL, "memory %u MHz, %u-bit bus, %s/s", gpu->memory_max_mhz,
             gpu->bus_bits, show_bytes(gpu->bandwidth).text);
}

static void describe_gpu(const struct trace_gpu *gpu)
{
    diagnose(DIAGNOSIS_FINE, "captured %s%s%s", gpu->name, *gpu->driver ? ", driver " : "",
             gpu->driver);
    diagnose(DIAGNOSIS_DETAIL, "heaps: %s local, %s invisible, %s system",
             show_bytes(gpu->heap_size[TRACE_HEAP_LOCAL]).text,
             show_bytes(gpu->heap_size[TRACE_HEAP_INVISIBLE]).text,
             show_bytes(gpu->heap_size[TRACE_HEAP_SYSTEM]).text);
    if (gpu->source == TRACE_GPU_FROM_AMDGPU) {
        describe_amdgpu(gpu);
    } else if (*gpu->source_note) {
        diagnose(DIAGNOSIS_NOTE, "an AMD GPU, but described from Vulkan alone: %s",
                 gpu->source_note);
        diagnose(DIAGNOSIS_FIX, "for exact heaps and clocks, get access to /dev/dri/renderD* (the "
                                "group `render`; in a container, pass the device in)");
    } else {
        diagnose(DIAGNOSIS_DETAIL, "from Vulkan's properties, as this is not amdgpu");
    }
}

/* Describes the GPUs from the captures in `folder`, of which there should be `expected`. */
static void check_gpus(const char *folder, size_t expected)
{
    struct inputs inputs = {0};

    if (!inputs_open(&inputs, folder)) {
        diagnose(DIAGNOSIS_PROBLEM, "the layer loads, but leaves no capture that can be read");
        diagnose(DIAGNOSIS_FIX, "run a program with VKRMV_LOG_LEVEL=debug to see why");
        return;
    }
    for (size_t i = 0; i < inputs.count; i++)
        describe_gpu(&inputs.at[i].capture->info.gpu);
    /* Two drivers for one GPU may share a capture, so this is no more than a note. */
    if (inputs.count < expected)
        diagnose(DIAGNOSIS_NOTE, "Vulkan lists %zu GPUs, which gave %zu captures", expected,
                 inputs.count);
    inputs_close(&inputs);
}

static void check_layer(struct installed_layer *layer)
{
    struct probe_result result;

    diagnose(DIAGNOSIS_FINE, "%s", layer->library);
    layer->probe = locate_companion(layer->library, "vkrmv-probe");
    probe_run(&result, layer->probe, layer->location, PROBE_AS_RUN);
    if (check_start(layer, &result) && check_driver(layer, &result) &&
        check_loaded(layer, &result)) {
        const char *loader = probe_fact(&result, "loader");

        layer->old_loader = loader && strverscmp(loader, "1.3.207") < 0;
        check_other_ways(layer);
        if (probe_fact(&result, "vkrmv:")) {
            diagnose(DIAGNOSIS_PROBLEM, "the layer reports an error");
            show_complaints(&result);
        }
        check_gpus(result.folder, count_gpus(&result));
    }
    probe_result_free(&result);
    free(layer->probe);
}

static void check_word_size(const struct layer_location *location, int bits, const char *name)
{
    struct installed_layer layer = {.bits = bits, .location = location};
    char *manifest = new_text("%s/%s", location->folder, name);
    const char *problem;

    diagnosis_section(phrase("The layer for %d-bit programs", bits).text);
    if (access(manifest, F_OK) != 0) {
        diagnose(DIAGNOSIS_NOTE, "not installed, so %d-bit programs are not recorded", bits);
        diagnose(DIAGNOSIS_FIX, "if you have any, install a %d-bit build into the same prefix%s",
                 bits, bits == 32 ? " (-DCMAKE_TOOLCHAIN_FILE=cmake/i386.cmake)" : "");
    } else if ((problem = locate_library(manifest, layer.library))) {
        diagnose(DIAGNOSIS_PROBLEM, "%s", problem);
        diagnose(DIAGNOSIS_FIX, "install it again");
    } else {
        check_layer(&layer);
    }
    free(manifest);
}

void check_layers(void)
{
    struct layer_location location;
    const char *problem = locate_layer(&location);

    if (problem) {
        diagnosis_section("The layer");
        diagnose(DIAGNOSIS_PROBLEM, "%s", problem);
        diagnose(DIAGNOSIS_FIX, "install vkrmv again, and move its prefix only as a whole");
        return;
    }
    check_word_size(&location, 64, LOCATE_MANIFEST_64);
    check_word_size(&location, 32, LOCATE_MANIFEST_32);
}
