/* What the simulated node cannot stage: two GPUs, late times, and exact durations. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "analysis/pages/displaced.h"
#include "analysis/pages/fdinfo_check.h"
#include "analysis/pages/merge.h"
#include "tests/unit/analysis/support.h"
#include "trace/open.h"

#define START (100000 * MILLISECOND) /* The capture's, on the kernel's clock. */
#define AT(milliseconds) (START + (uint64_t)((milliseconds) * (double)MILLISECOND))
#define BASE (UINT64_C(1) << 47)
#define VRAM PTE_VALID
#define SYSTEM (PTE_VALID | PTE_SYSTEM)
#define THREAD 7

static struct trace_capture *script, *merged;
static struct analysis analysis;
static struct displacement displaced;
static struct fdinfo_check fdinfo;

/* The device is created at 1 ms, so the first event of a test comes at 2 ms. */
static int begin(void **state)
{
    script = script_begin();
    script->info.process.start_monotonic = START;
    displaced = (struct displacement){0};
    fdinfo = (struct fdinfo_check){0};
    analysis = (struct analysis){0};
    return 0;
}

static int end(void **state)
{
    displacement_free(&displaced);
    analysis_close(&analysis);
    trace_capture_close(&merged);
    script_end();
    return 0;
}

static void allocate(uint64_t handle, uint64_t offset, uint64_t size, unsigned flags)
{
    play((struct trace_event){TRACE_EVENT_CREATE_MEMORY, THREAD,
                              .as.create_memory = {handle, size, 0xffff800000000000 + offset,
                                                   .flags = flags, .heap = TRACE_HEAP_INVISIBLE}});
}

static void map_pages(uint64_t offset, uint64_t size, enum trace_heap heap)
{
    play((struct trace_event){TRACE_EVENT_PAGE_TABLE,
                              .as.page_table = {BASE + offset, size, .heap = heap}});
}

static void pass(unsigned milliseconds)
{
    script->extent.end_time += milliseconds * MILLISECOND;
}

static void analyse(struct trace_capture *capture)
{
    analysis_open(&analysis, "script", capture, NULL);
    displacement_attach(&displaced, &analysis);
    fdinfo_check_open(&fdinfo);
    analysis_attach(&analysis, &fdinfo.consumer);
    assert_int_equal(analysis_read(&analysis), 0);
}

/* Returns 0 or an errno value. */
static int merge(struct page_update *updates, size_t count, struct page_gap gap)
{
    char path[] = "/tmp/vkrmv-test-XXXXXX";
    const struct page_log log = {updates, &gap, count, gap.to != 0};
    struct error error = {0};
    assert_int_equal(close(mkstemp(path)), 0);
    trace_capture_close(&merged);
    if (!pages_merge(script, &log, path, NULL, &error))
        assert_int_equal(trace_capture_open(&merged, path, &error), 0);
    unlink(path);
    return error.code;
}

static void only_the_address_space_of_this_gpu_and_process_counts(void **state)
{
    struct page_update updates[] = {
        {AT(0.5), BASE, 8 * MIB, 0, SYSTEM, 1, THREAD}, /* Its other GPU. */
        {AT(1.5), BASE, 8 * MIB, 254 * MIB, VRAM, 2, THREAD},
        {AT(1.6), BASE, 8 * MIB, 0, SYSTEM, 3, THREAD + 1},       /* Another process. */
        {AT(2.5), BASE + 7 * MIB, MIB, 0, SYSTEM, 2, THREAD + 2}, /* A worker of the kernel's. */
        {AT(9), BASE, 8 * MIB, 0, 0, 2, THREAD},                  /* After the end. */
    };
    allocate(1, 0, 8 * MIB, 0);
    pass(1);
    assert_int_equal(merge(updates, LENGTH(updates), (struct page_gap){0}), 0);
    analyse(merged);
    const uint64_t expected[] = {2 * MIB, 5 * MIB, MIB};
    assert_memory_equal(analysis.ledger->pages.bytes, expected, sizeof expected);
    assert_int_equal(displaced.list[0].duration, MILLISECOND / 2);

    assert_int_equal(merge(updates + 2, 2, (struct page_gap){0}), ENODATA);
}

static void a_free_that_is_timed_late_does_not_get_the_next_pages(void **state)
{
    struct page_update updates[] = {{AT(1.5), BASE, MIB, 512 * MIB, VRAM, 1, THREAD},
                                    {AT(2.3), BASE, MIB, 0, 0, 1, THREAD},
                                    {AT(2.4), BASE, MIB, 0, SYSTEM, 1, THREAD}};
    allocate(1, 0, MIB, 0);
    play((struct trace_event){TRACE_EVENT_DESTROY, THREAD, .as.destroy = {1}});
    pass(1);
    assert_int_equal(merge(updates, LENGTH(updates), (struct page_gap){0}), 0);
    analyse(merged);
    assert_int_equal(analysis.ledger->pages.bytes[TRACE_HEAP_SYSTEM], MIB);
    assert_int_equal(displaced.count, 0);
}

static void only_a_gap_in_its_time_makes_a_capture_incomplete(void **state)
{
    struct page_update update = {AT(1.5), BASE, MIB, 0, VRAM, 1, THREAD};
    const struct page_gap gaps[] = {{1, 2}, {AT(3), AT(4)}, {1, AT(0)}, {AT(1.9), AT(4)}};
    allocate(1, 0, MIB, 0);
    for (size_t i = 0; i < LENGTH(gaps); i++) {
        assert_int_equal(merge(&update, 1, gaps[i]), 0);
        assert_int_equal(merged->info.process.residency,
                         i < 2 ? TRACE_RESIDENCY_MEASURED : TRACE_RESIDENCY_INCOMPLETE);
    }
}

static void many_updates_fill_many_batches(void **state)
{
    static struct page_update updates[50000];
    for (uint64_t i = 0; i < LENGTH(updates); i++)
        updates[i] = (struct page_update){
            AT(1.5) + 40 * i, BASE + i * 4 * KIB, 4 * KIB, 0, SYSTEM, 1, THREAD};
    allocate(1, 0, LENGTH(updates) * 4 * KIB, 0);
    play_buffer(2, MIB, 0);
    pass(1);
    assert_int_equal(merge(updates, LENGTH(updates), (struct page_gap){0}), 0);
    analyse(merged);
    assert_int_equal(analysis_totals(&analysis)->now.position, 3 + LENGTH(updates));
    assert_int_equal(displaced.most_bytes, LENGTH(updates) * 4 * KIB);
}

static void a_resource_is_displaced_while_it_covers_system_pages(void **state)
{
    map_pages(0, 4 * MIB, TRACE_HEAP_INVISIBLE);
    allocate(1, 0, 4 * MIB, 0);
    for (uint64_t i = 0; i < 3; i++) {
        play_buffer(10 + i, MIB, 0);
        play_bind(10 + i, 1, i * MIB);
    }
    map_pages(MIB + 256 * KIB, 3 * MIB, TRACE_HEAP_SYSTEM); /* At 10 ms, and past its end. */
    play_destroy(TRACE_KIND_BUFFER, 12);
    map_pages(0, 4 * MIB, TRACE_HEAP_LOCAL);
    pass(100);
    map_pages(MIB, 4 * KIB, TRACE_HEAP_SYSTEM);
    pass(5);
    analyse(script);

    assert_int_equal(displaced.most_bytes, 3 * MIB - 256 * KIB);
    assert_int_equal(displaced.worst.time, 10 * MILLISECOND);
    assert_int_equal(displaced.resources.count, 2);
    const uint64_t expected[][4] = {{11, 768 * KIB, 7 * MILLISECOND, 2}, {12, MIB, MILLISECOND, 1}};
    for (size_t i = 0; i < LENGTH(expected); i++) {
        const struct displaced *record = &displaced.list[i];
        const uint64_t found[] = {record->row.as.created.handle, record->most_bytes,
                                  record->duration, record->stays};
        assert_memory_equal(found, expected[i], sizeof found);
        assert_int_equal(record->first.time, 10 * MILLISECOND);
    }
}

static void imports_are_left_out_and_unmapped_memory_is_unknown(void **state)
{
    map_pages(0, MIB, TRACE_HEAP_SYSTEM);
    allocate(1, 0, MIB, TRACE_FLAG_IMPORTED);
    allocate(2, MIB, 2 * MIB, 0);
    allocate(3, 3 * MIB, MIB, 0);
    play((struct trace_event){TRACE_EVENT_SUBMIT});
    map_pages(3 * MIB, MIB, TRACE_HEAP_INVISIBLE);
    allocate(4, 4 * MIB, MIB, 0); /* The kernel may wait for the next submit. */
    pass(1);
    analyse(script);
    assert_int_equal(displaced.count, 0);
    assert_int_equal(displaced.unmapped.bytes, 2 * MIB);
}

static void sample_gtt(uint64_t bytes)
{
    play((struct trace_event){TRACE_EVENT_SAMPLE,
                              .as.sample = {TRACE_SAMPLE_RESIDENT, .resident_gtt = bytes}});
}

static void a_sample_may_be_a_little_early_or_late(void **state)
{
    sample_gtt(300 * MIB);
    map_pages(0, 300 * MIB, TRACE_HEAP_SYSTEM);
    pass(2000);
    map_pages(0, 300 * MIB, TRACE_HEAP_NONE);
    sample_gtt(300 * MIB);
    pass(2000);
    sample_gtt(15 * MIB);
    sample_gtt(100 * MIB);
    pass(2000);
    map_pages(0, 100 * MIB, TRACE_HEAP_SYSTEM);
    analyse(script);
    assert_int_equal(fdinfo.samples, 4);
    assert_int_equal(fdinfo.worst.bytes, 100 * MIB);
}

int main(void)
{
#define SCRIPTED(name) cmocka_unit_test_setup_teardown(name, begin, end)
    const struct CMUnitTest tests[] = {
        SCRIPTED(only_the_address_space_of_this_gpu_and_process_counts),
        SCRIPTED(a_free_that_is_timed_late_does_not_get_the_next_pages),
        SCRIPTED(only_a_gap_in_its_time_makes_a_capture_incomplete),
        SCRIPTED(many_updates_fill_many_batches),
        SCRIPTED(a_resource_is_displaced_while_it_covers_system_pages),
        SCRIPTED(imports_are_left_out_and_unmapped_memory_is_unknown),
        SCRIPTED(a_sample_may_be_a_little_early_or_late),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
