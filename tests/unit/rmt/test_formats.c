/* Known points of the format table. An end-to-end test walks all of it against vk.xml. */
#include <vulkan/vulkan_core.h>

#include "tests/unit/rmt/support.h"

#define ROW(format, layout, ...)     \
    {                                \
        VK_FORMAT_##format, #format, \
        {                            \
            layout,                  \
            {                        \
                __VA_ARGS__          \
            }                        \
        }                            \
    }

static const struct {
    uint32_t vulkan;
    const char *name;
    struct rmt_format format;
} rows[] = {
    ROW(R8_UNORM, 14, 2, 0, 0, 1),
    ROW(B8G8R8A8_SRGB, 38, 4, 3, 2, 5),
    ROW(R5G6B5_UNORM_PACK16, 8, 4, 3, 2, 1),
    ROW(A1R5G5B5_UNORM_PACK16, 10, 4, 3, 2, 5),
    ROW(R5G5B5A1_UNORM_PACK16, 12, 5, 4, 3, 2),
    ROW(A2B10G10R10_SINT_PACK32, 47, 2, 3, 4, 5),
    ROW(B10G11R11_UFLOAT_PACK32, 41, 2, 3, 4, 1),
    ROW(R16_UNORM, 50, 2, 0, 0, 1),
    ROW(R32G32B32A32_SFLOAT, 83, 2, 3, 4, 5),
    ROW(D32_SFLOAT_S8_UINT, 85, 2, 0, 0, 1),
    ROW(E5B9G9R9_UFLOAT_PACK32, 86, 2, 3, 4, 1),
    ROW(BC1_RGB_SRGB_BLOCK, 88, 2, 3, 4, 1),
    ROW(BC6H_SFLOAT_BLOCK, 98, 2, 3, 4, 1),
    ROW(EAC_R11G11_SNORM_BLOCK, 110, 2, 3, 0, 1),
    ROW(ASTC_10x10_UNORM_BLOCK, 133, 2, 3, 4, 5),
    ROW(ASTC_12x12_SFLOAT_BLOCK, 152, 2, 3, 4, 5),
    ROW(G8_B8R8_2PLANE_420_UNORM, 164, 2, 3, 4, 1),
    ROW(G12X4_B12X4R12X4_2PLANE_444_UNORM_3PACK16, 184, 2, 3, 4, 1),
};

static void test_known_formats(void **state)
{
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct rmt_format format = rmt_format_from_vulkan(rows[i].vulkan);

        assert_string_equal(rmt_vulkan_format_name(rows[i].vulkan), rows[i].name);
        assert_memory_equal(&format, &rows[i].format, sizeof format);
        assert_int_equal(rmt_format_to_vulkan(format), rows[i].vulkan);
    }
    assert_int_equal(rmt_format_to_vulkan((struct rmt_format){32}), VK_FORMAT_R8G8B8A8_UNORM);
    assert_string_equal(rmt_format_name(189), "Y410");
}

static void test_unknown_values(void **state)
{
    assert_int_equal(rmt_format_from_vulkan(VK_FORMAT_D24_UNORM_S8_UINT).layout, 0);
    assert_int_equal(rmt_format_from_vulkan(185).layout, 0);
    assert_int_equal(rmt_format_to_vulkan((struct rmt_format){1}), 0);
    assert_null(rmt_vulkan_format_name(UINT32_MAX));
    assert_null(rmt_format_name(190));
    assert_null(rmt_token_type_name(2));
    assert_null(rmt_resource_type_name(RMT_RESOURCE_TYPE_COUNT));
    assert_string_equal(rmt_resource_type_name(RMT_RESOURCE_WORK_GRAPH), "work_graph");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_known_formats),
        cmocka_unit_test(test_unknown_values),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
