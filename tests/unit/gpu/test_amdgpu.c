/* From the kernel's answers to segments and adapter, for GPUs that no profile simulates. */
#include "layer/gpu/amdgpu.h"
#include "rmt/rmt.h"
#include "tests/unit/gpu/common.h"
#include "trace/event/event.h"

static struct trace_gpu with_memory(uint64_t vram, uint64_t visible, bool apu, uint64_t ram)
{
    struct trace_gpu info = {0};
    struct amdgpu_answers answers = {
        .memory.vram.total_heap_size = vram,
        .memory.cpu_accessible_vram.total_heap_size = visible,
        .memory.gtt.total_heap_size = 8 * GIB,
        .device.ids_flags = apu ? AMDGPU_IDS_FLAGS_FUSION : 0,
    };

    amdgpu_describe(&info, &answers, ram);
    return info;
}

static void a_small_bar_splits_vram_without_counting_any_twice(void **state)
{
    assert_heap_sizes(with_memory(8176 * MIB, 256 * MIB, false, 0), 256 * MIB, 7936 * MIB, 8 * GIB);
}

static void a_bar_that_covers_nearly_all_vram_leaves_nothing_invisible(void **state)
{
    assert_heap_sizes(with_memory(16368 * MIB, 16368 * MIB, false, 0), 16 * GIB, 0, 8 * GIB);
    assert_heap_sizes(with_memory(12 * GIB, 16 * GIB, false, 0), 12 * GIB, 0, 8 * GIB);
    assert_heap_sizes(with_memory(20 * GIB, 16 * GIB, false, 0), 16 * GIB, 4 * GIB, 8 * GIB);
}

static void a_small_carve_out_is_not_rounded_up(void **state)
{
    assert_heap_sizes(with_memory(64 * MIB, 64 * MIB, true, 0), 64 * MIB, 0, 8 * GIB);
}

static void system_memory_is_no_more_than_ram(void **state)
{
    assert_heap_sizes(with_memory(GIB, GIB, false, 3 * GIB), GIB, 0, 3 * GIB);
    assert_heap_sizes(with_memory(GIB, GIB, false, 32 * GIB), GIB, 0, 8 * GIB);
}

/* Each bandwidth is the one the product is sold with. */
static void bandwidth_follows_the_memory_type(void **state)
{
    static const struct {
        uint32_t kernel_type, mhz, bits, rmt_type, megabytes;
    } gpus[] = {
        {AMDGPU_VRAM_TYPE_GDDR5, 2000, 256, RMT_MEMORY_GDDR5, 256000}, /* RX 580 */
        {AMDGPU_VRAM_TYPE_HBM, 1000, 4096, RMT_MEMORY_HBM, 1024000},   /* Radeon VII */
        {9, 1250, 384, RMT_MEMORY_GDDR6, 960000},                      /* RX 7900 XTX */
        {8, 1600, 128, RMT_MEMORY_DDR4, 51200}, /* Two channels of DDR4-3200 */
        {AMDGPU_VRAM_TYPE_GDDR3, 800, 128, RMT_MEMORY_UNKNOWN, 0},
        {99, 1000, 256, RMT_MEMORY_UNKNOWN, 0},
    };

    for (size_t i = 0; i < LENGTH(gpus); i++) {
        struct trace_gpu info = {0};
        struct amdgpu_answers answers = {
            .device.vram_type = gpus[i].kernel_type,
            .device.max_memory_clock = gpus[i].mhz * UINT64_C(1000),
            .device.vram_bit_width = gpus[i].bits,
        };

        amdgpu_describe(&info, &answers, 0);
        assert_int_equal(info.memory_type, gpus[i].rmt_type);
        assert_int_equal(info.bandwidth, gpus[i].megabytes * UINT64_C(1000000));
    }
}

static void a_family_that_rmv_refuses_is_kept(void **state)
{
    struct trace_gpu info = {0};

    amdgpu_describe(&info, &(struct amdgpu_answers){.device.family = AMDGPU_FAMILY_VI}, 0);
    assert_int_equal(info.family, AMDGPU_FAMILY_VI);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_bar_splits_vram_without_counting_any_twice),
        cmocka_unit_test(a_bar_that_covers_nearly_all_vram_leaves_nothing_invisible),
        cmocka_unit_test(a_small_carve_out_is_not_rounded_up),
        cmocka_unit_test(system_memory_is_no_more_than_ram),
        cmocka_unit_test(bandwidth_follows_the_memory_type),
        cmocka_unit_test(a_family_that_rmv_refuses_is_kept),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
