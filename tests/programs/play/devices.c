/* Commands for instances, devices and queues. */
#include "tests/programs/play/play.h"

enum {
    MAX_SLOTS = 64
};

/* A slot is free again once its
 * instance or device is destroyed. */
static struct gpu instances[MAX_SLOTS], devices[MAX_SLOTS];
static struct gpu *instance = instances, *device = devices;

static void create_instance(uint32_t api_version)
{
    for (instance = instances; instance->instance; instance++)
        CHECK(instance + 1 < instances + MAX_SLOTS);
    gpu_create_instance(instance, &(struct gpu_options){.api_version = api_version});
}

static void create_device(uint32_t index)
{
    if (!instance->instance)
        create_instance(0);
    for (device = devices; device->device; device++)
        CHECK(device + 1 < devices + MAX_SLOTS);
    *device = *instance;
    gpu_create_device(device, &(struct gpu_options){.index = index});
}

struct gpu *current_gpu(void)
{
    if (!device->device)
        create_device(0);
    return device;
}

static void close_instance(struct gpu *closing)
{
    for (size_t i = 0; i < MAX_SLOTS; i++) {
        if (devices[i].device && devices[i].instance == closing->instance)
            gpu_destroy_device(&devices[i]);
    }
    gpu_destroy_instance(closing);
}

void close_gpus(void)
{
    for (size_t i = 0; i < MAX_SLOTS; i++) {
        if (instances[i].instance)
            close_instance(&instances[i]);
    }
}

static void run_instance(struct call *call)
{
    create_instance(VK_MAKE_API_VERSION(0, 1, call_number_option(call, "minor", 1), 0));
}

static void run_device(struct call *call)
{
    create_device(call_number_option(call, "gpu", 0));
}

static void run_use(struct call *call)
{
    uint64_t slot = call_number(call, 1);

    CHECK(slot < MAX_SLOTS && devices[slot].device);
    device = &devices[slot];
    for (instance = instances; instance->instance != device->instance;)
        instance++;
}

static void run_destroy_device(struct call *call)
{
    gpu_destroy_device(current_gpu());
}

static void run_destroy_instance(struct call *call)
{
    close_instance(instance);
}

static void run_submit(struct call *call)
{
    for (uint64_t left = call_number_or(call, 1, 1); left; left--)
        gpu_submit(current_gpu());
}

static void run_present(struct call *call)
{
    for (uint64_t left = call_number_or(call, 1, 1); left; left--)
        gpu_present(current_gpu());
}

static void run_label(struct call *call)
{
    gpu_label(current_gpu(), call_text(call, 1));
}

const struct command device_commands[] = {
    {"instance", "[minor=1]: a new instance, of Vulkan 1.MINOR", run_instance},
    {"device", "[gpu=0]: a new device, which becomes the current one", run_device},
    {"use", "NUMBER: makes a device current. Each takes the lowest free number", run_use},
    {"destroy-device", "destroys the current device", run_destroy_device},
    {"destroy-instance", "destroys the current instance and its devices", run_destroy_instance},
    {"submit", "[COUNT]", run_submit},
    {"present", "[COUNT]: needs the mock driver, or Mesa 24 or later", run_present},
    {"label", "TEXT: inserts a queue label", run_label},
    {0},
};
