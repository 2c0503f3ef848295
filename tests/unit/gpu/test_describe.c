/* The heap layouts and extension sets of drivers that cannot run here, over the simulated node. */
#include <stdlib.h>
#include <string.h>

#include "layer/gpu/gpu.h"
#include "tests/unit/gpu/common.h"

enum {
    ON_DEVICE = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
    MAPPABLE = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
    VRAM = VK_MEMORY_HEAP_DEVICE_LOCAL_BIT,
    AMD = 0x1002,
    NVIDIA = 0x10de,
};

/* Stands behind the VkPhysicalDevice. A zero `render_minor` or `pci_bus` hides that extension. */
struct driver {
    uint32_t vendor;
    VkPhysicalDeviceType type;
    VkPhysicalDeviceMemoryProperties memory;
    uint32_t render_minor, pci_bus;
    uint64_t budget[VK_MAX_MEMORY_HEAPS], usage[VK_MAX_MEMORY_HEAPS];
    uint32_t api_version;
    bool without_properties2, without_driver_extension;
};

static const VkPhysicalDeviceMemoryProperties small_bar = {
    4,
    {{0, 1}, {ON_DEVICE, 0}, {MAPPABLE, 1}, {ON_DEVICE | MAPPABLE, 2}},
    3,
    {{8 * GIB, VRAM}, {24 * GIB}, {246 * MIB, VRAM}},
};
static const VkPhysicalDeviceMemoryProperties large_bar = {
    3,
    {{ON_DEVICE, 1}, {MAPPABLE, 0}, {ON_DEVICE | MAPPABLE, 1}},
    2,
    {{24 * GIB}, {8 * GIB, VRAM}},
};

static VKAPI_ATTR void VKAPI_CALL get_properties(VkPhysicalDevice physical,
                                                 VkPhysicalDeviceProperties *properties)
{
    const struct driver *driver = (const struct driver *)physical;

    *properties = (VkPhysicalDeviceProperties){.apiVersion = driver->api_version,
                                               .vendorID = driver->vendor,
                                               .deviceID = 7,
                                               .deviceType = driver->type,
                                               .deviceName = "GPU"};
}

static VKAPI_ATTR void VKAPI_CALL get_properties2(VkPhysicalDevice physical,
                                                  VkPhysicalDeviceProperties2 *properties)
{
    const struct driver *driver = (const struct driver *)physical;

    for (VkBaseOutStructure *next = properties->pNext; next; next = next->pNext) {
        if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRM_PROPERTIES_EXT) {
            VkPhysicalDeviceDrmPropertiesEXT *drm = (void *)next;

            assert_int_not_equal(driver->render_minor, 0);
            drm->hasRender = VK_TRUE;
            drm->renderMajor = 226;
            drm->renderMinor = driver->render_minor;
        } else if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT) {
            assert_int_not_equal(driver->pci_bus, 0);
            ((VkPhysicalDevicePCIBusInfoPropertiesEXT *)next)->pciBus = driver->pci_bus;
        } else if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES) {
            assert_true(driver->api_version >= VK_API_VERSION_1_1);
        } else {
            VkPhysicalDeviceDriverProperties *names = (void *)next;

            assert_int_equal(next->sType, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES);
            memcpy(names->driverName, "name", sizeof("name"));
            memcpy(names->driverInfo, "1.2", sizeof("1.2"));
        }
    }
}

static VKAPI_ATTR void VKAPI_CALL get_memory(VkPhysicalDevice physical,
                                             VkPhysicalDeviceMemoryProperties *memory)
{
    *memory = ((const struct driver *)physical)->memory;
}

static VKAPI_ATTR void VKAPI_CALL get_memory2(VkPhysicalDevice physical,
                                              VkPhysicalDeviceMemoryProperties2 *memory)
{
    const struct driver *driver = (const struct driver *)physical;
    VkPhysicalDeviceMemoryBudgetPropertiesEXT *heaps = memory->pNext;

    memcpy(heaps->heapBudget, driver->budget, sizeof(driver->budget));
    memcpy(heaps->heapUsage, driver->usage, sizeof(driver->usage));
}

/* Describes the driver's GPU and, unless `sample` is NULL, samples it. */
static struct gpu describe(struct driver driver, struct trace_sample *sample)
{
    VkExtensionProperties extensions[4] = {{VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME},
                                           {VK_EXT_MEMORY_BUDGET_EXTENSION_NAME}};
    struct gpu gpu;
    struct gpu_access access = {
        .physical = (VkPhysicalDevice)&driver,
        .GetProperties = get_properties,
        .GetMemoryProperties = get_memory,
        .GetProperties2 = driver.without_properties2 ? NULL : get_properties2,
        .GetMemoryProperties2 = driver.without_properties2 ? NULL : get_memory2,
        .extensions = extensions,
        .extension_count = LENGTH(extensions),
    };

    if (driver.without_driver_extension)
        extensions[0] = (VkExtensionProperties){""};
    if (driver.render_minor)
        extensions[2] = (VkExtensionProperties){VK_EXT_PHYSICAL_DEVICE_DRM_EXTENSION_NAME};
    if (driver.pci_bus)
        extensions[3] = (VkExtensionProperties){VK_EXT_PCI_BUS_INFO_EXTENSION_NAME};
    gpu_describe(&gpu, &access);
    if (sample) {
        struct gpu_sample whole;

        gpu_sample(&gpu, &access, &whole);
        for (uint32_t i = 0; i < gpu.heap_count && whole.totals.present; i++) {
            assert_int_equal(whole.heaps[i].budget, driver.budget[i]);
            assert_int_equal(whole.heaps[i].usage, driver.usage[i]);
        }
        *sample = whole.totals;
    }
    return gpu;
}

/* `expected` has a letter for each type: Local, Invisible or System. */
static void assert_types(const struct gpu *gpu, const char *expected)
{
    char letters[VK_MAX_MEMORY_TYPES + 1] = "";

    for (size_t i = 0; i < VK_MAX_MEMORY_TYPES; i++)
        letters[i] = "LIS"[gpu->types[i].heap];
    assert_string_equal(letters, expected);
}

static void the_driver_is_named_without_its_extension_from_vulkan_1_2(void **state)
{
    struct driver driver = {.memory = small_bar, .without_driver_extension = true};

    driver.api_version = VK_API_VERSION_1_1;
    assert_string_not_equal(describe(driver, NULL).info.driver, "name 1.2");
    driver.api_version = VK_API_VERSION_1_2;
    assert_string_equal(describe(driver, NULL).info.driver, "name 1.2");
}

static void a_small_bar_has_all_three_heaps(void **state)
{
    struct gpu gpu = describe((struct driver){NVIDIA, .memory = small_bar}, NULL);

    assert_heap_sizes(gpu.info, 246 * MIB, 8 * GIB, 24 * GIB);
    assert_types(&gpu, "SISL");
    assert_int_equal(gpu.types[3].properties, ON_DEVICE | MAPPABLE);
    assert_string_equal(gpu.info.name, "GPU");
    assert_string_equal(gpu.info.driver, "name 1.2");
}

static void with_a_large_bar_unmappable_types_are_local_too(void **state)
{
    struct gpu gpu = describe((struct driver){NVIDIA, .memory = large_bar}, NULL);

    assert_heap_sizes(gpu.info, 8 * GIB, 0, 24 * GIB);
    assert_types(&gpu, "LSL");
}

static void an_integrated_gpu_has_no_invisible_heap(void **state)
{
    struct gpu gpu =
        describe((struct driver){0x8086, VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU, small_bar}, NULL);

    assert_heap_sizes(gpu.info, 8 * GIB + 246 * MIB, 0, 24 * GIB);
    assert_types(&gpu, "SLSL");
}

static void another_vendor_is_not_probed_and_needs_no_excuse(void **state)
{
    struct gpu gpu = describe((struct driver){NVIDIA, .memory = small_bar, 128}, NULL);

    assert_int_equal(gpu.info.source, TRACE_GPU_FROM_VULKAN);
    assert_int_equal(gpu.info.device_id, 7);
    assert_string_equal(gpu.info.source_note, "");
}

static void the_node_is_found_by_number_or_by_pci_address(void **state)
{
    const struct driver drivers[] = {{AMD, .memory = small_bar, .render_minor = 128},
                                     {AMD, .memory = small_bar, .pci_bus = 3}};

    for (size_t i = 0; i < LENGTH(drivers); i++) {
        struct gpu gpu = describe(drivers[i], NULL);

        assert_int_equal(gpu.info.source, TRACE_GPU_FROM_AMDGPU);
        assert_int_equal(gpu.info.device_id, 0x73bf);
        assert_string_equal(gpu.info.source_note, "");
        assert_int_not_equal(gpu.fdinfo.render, 0);
    }
}

static void the_node_of_another_gpu_is_never_taken(void **state)
{
    const struct driver drivers[] = {
        {AMD, .memory = small_bar, .render_minor = 129, .pci_bus = 3},
        {AMD, .memory = small_bar, .pci_bus = 4},
        {AMD, .memory = small_bar},
        {AMD, .memory = small_bar, .render_minor = 128, .without_properties2 = true},
    };

    for (size_t i = 0; i < LENGTH(drivers); i++) {
        struct gpu gpu = describe(drivers[i], NULL);

        assert_int_equal(gpu.info.source, TRACE_GPU_FROM_VULKAN);
        assert_heap_sizes(gpu.info, 246 * MIB, 8 * GIB, 24 * GIB);
        assert_non_null(strstr(gpu.info.source_note, "node"));
    }
}

static void types_follow_the_kernels_segments_where_the_driver_hides_them(void **state)
{
    struct gpu gpu = describe((struct driver){AMD, .memory = large_bar, 128}, NULL);

    assert_types(&gpu, "ISL");
}

static void budgets_are_summed_by_rmv_heap(void **state)
{
    struct driver driver = {NVIDIA, .memory = small_bar, .budget = {100, 20, 3},
                            .usage = {40, 5, 1}};
    struct trace_sample sample;

    describe(driver, &sample);
    assert_memory_equal(&sample,
                        (&(struct trace_sample){TRACE_SAMPLE_BUDGET, 3, 1, 100, 40, 20, 5}),
                        sizeof(sample));

    driver.type = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
    describe(driver, &sample);
    assert_int_equal(sample.budget_local, 103);
    assert_int_equal(sample.usage_local, 41);
}

static void a_budget_that_was_not_filled_in_is_absent(void **state)
{
    struct trace_sample sample;

    describe((struct driver){NVIDIA, .memory = small_bar}, &sample);
    assert_int_equal(sample.present, 0);
    describe(
        (struct driver){NVIDIA, .memory = small_bar, .budget = {1}, .without_properties2 = true},
        &sample);
    assert_int_equal(sample.present, 0);

    /* Nor is one believed that comes with a negative usage. */
    describe((struct driver){NVIDIA, .memory = small_bar, .budget = {100}, .usage = {UINT64_MAX}},
             &sample);
    assert_int_equal(sample.present, 0);
    assert_int_equal(sample.usage_invisible, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_driver_is_named_without_its_extension_from_vulkan_1_2),
        cmocka_unit_test(a_small_bar_has_all_three_heaps),
        cmocka_unit_test(with_a_large_bar_unmappable_types_are_local_too),
        cmocka_unit_test(an_integrated_gpu_has_no_invisible_heap),
        cmocka_unit_test(another_vendor_is_not_probed_and_needs_no_excuse),
        cmocka_unit_test(the_node_is_found_by_number_or_by_pci_address),
        cmocka_unit_test(the_node_of_another_gpu_is_never_taken),
        cmocka_unit_test(types_follow_the_kernels_segments_where_the_driver_hides_them),
        cmocka_unit_test(budgets_are_summed_by_rmv_heap),
        cmocka_unit_test(a_budget_that_was_not_filled_in_is_absent),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
