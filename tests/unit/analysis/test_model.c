/* The model against slow and obvious ways of getting the same figures. */
#include <stdlib.h>
#include <string.h>

#include "analysis/gate/verdict.h"
#include "analysis/model/provenance.h"
#include "base/containers/ranking.h"
#include "base/containers/sorted.h"
#include "output/text/text.h"
#include "tests/unit/analysis/world.h"

#define BLOCK 200 /* Bytes: few enough to count one by one. */

static void explain(struct report *report, struct trace_capture *capture, const char *moment)
{
    report_open(report, "script", capture, NULL);
    assert_int_equal(report_read_at(report, moment), 0);
    assert_int_equal(report_explain(report, true), 0);
}

static void finish(struct report *report)
{
    report_close(report);
    script_end();
}

static int compare_numbers(const void *a, const void *b)
{
    return GREATER_FIRST(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void ranking_gives_what_sorting_gives(void **state)
{
    uint64_t seed = 1, ranked[300], sorted[300];
    for (int round = 0; round < 2000; round++) {
        size_t count = random_below(&seed, LENGTH(ranked)), limit = random_below(&seed, 40);
        for (size_t i = 0; i < count; i++)
            ranked[i] = sorted[i] = round % 4 ? random_below(&seed, 100) : i;
        qsort(sorted, count, sizeof *sorted, compare_numbers);
        size_t kept = rank_first(ranked, count, sizeof *ranked, limit, compare_numbers);
        assert_int_equal(kept, limit < count ? limit : count);
        assert_memory_equal(ranked, sorted, kept * sizeof *ranked);
    }
}

static struct occupancy count_bytes(const int cover[BLOCK])
{
    struct occupancy counted = {BLOCK};
    uint64_t gap = 0;
    for (int i = 0; i < BLOCK; i++) {
        counted.used += cover[i] > 0;
        counted.aliased += cover[i] > 1;
        gap = cover[i] ? 0 : gap + 1;
        counted.gaps += gap == 1;
        if (gap > counted.largest_gap)
            counted.largest_gap = gap;
    }
    return counted;
}

static void a_layout_agrees_with_counting_every_byte(void **state)
{
    for (uint64_t round = 0, seed = 2; round < 300; round++) {
        int cover[BLOCK] = {0};
        struct trace_capture *capture = script_begin();
        play_allocate(1, BLOCK, TRACE_HEAP_LOCAL);
        for (uint64_t buffer = 1; buffer <= round % 9; buffer++) {
            uint64_t offset = random_below(&seed, BLOCK + 10), size = 1 + random_below(&seed, 70);
            play_buffer(buffer, size, 0);
            play_bind(buffer, 1, offset); /* Some run past the end, as a faulty program's may. */
            for (uint64_t i = offset; i < offset + size && i < BLOCK; i++)
                cover[i]++;
        }

        struct report report;
        explain(&report, capture, "end");
        struct occupancy counted = count_bytes(cover);
        assert_memory_equal(&report.analysis.at->heaps[TRACE_HEAP_LOCAL].occupancy, &counted,
                            sizeof counted);
        const struct layout *layout = report.analysis.at->layouts;
        for (const struct placement *at = layout->at; at < layout->at + layout->count; at++) {
            bool shared = false;
            for (uint64_t i = at->offset; i < at->offset + at->size && i < BLOCK; i++)
                shared |= cover[i] > 1;
            assert_int_equal(at->aliased, shared);
        }
        finish(&report);
    }
}

/* Phases of few and of many intervals, most of them short, so that blocks come, go and are
 * spanned. */
static void intervals_cover_what_counting_every_byte_gives(void **state)
{
    static uint64_t starts[600], ends[600];
    static int cover[8000];
    struct interval_pool pool = {0};
    struct intervals set = {0};
    uint64_t seed = 5, covered = 0;
    for (int round = 0; round < 200000; round++) {
        const size_t i = random_below(&seed, LENGTH(starts));
        const bool adding = starts[i] == ends[i], filling = round % 20000 < 10000;
        if (adding && (i < 2 || (filling && i >= 8))) {
            starts[i] = random_below(&seed, LENGTH(cover));
            const uint64_t room = LENGTH(cover) - starts[i];
            ends[i] = starts[i] + random_below(&seed, i < 12 || room < 9 ? room + 1 : 9);
        }
        (adding ? intervals_add : intervals_remove)(&pool, &set, starts[i], ends[i]);
        for (uint64_t byte = starts[i]; byte < ends[i]; byte++)
            covered += adding ? !cover[byte]++ : -!--cover[byte];
        if (!adding)
            ends[i] = starts[i];
        assert_int_equal(set.covered, covered);
        if (round % 7001 == 7000) { /* A copy goes on in its place. */
            struct interval_pool old = pool;
            pool = (struct interval_pool){0};
            assert_in_range(old.count, 0, 1);
            set = intervals_copy(&pool, &old, set);
            interval_pool_free(&old);
        }
    }
    assert_int_equal(pool.count, 1);

    intervals_add(&pool, &set, 0, UINT64_MAX);
    assert_true(set.covered == UINT64_MAX);
    intervals_remove(&pool, &set, 0, UINT64_MAX);
    assert_int_equal(set.covered, covered);
    interval_pool_free(&pool);
}

static void intervals_that_move_on_leave_no_blocks_behind(void **state)
{
    const uint64_t live = 500, rounds = 50000;
    for (unsigned variant = 0; variant < 4; variant++) {
        const uint64_t flip = variant % 2 ? 0xfffff : 0, length = variant / 2 ? 3 : 4;
        struct interval_pool pool = {0};
        struct intervals set = {0};
        for (uint64_t i = 0; i < rounds; i++) {
            const uint64_t new = (i ^ flip) * 4, old = ((i - live) ^ flip) * 4;
            intervals_add(&pool, &set, new, new + length - (i % 3 == 0));
            if (i >= live)
                intervals_remove(&pool, &set, old, old + length - ((i - live) % 3 == 0));
        }
        assert_in_range(pool.sets[0]->count, 2, live / 10);
        interval_pool_free(&pool);
    }
}

/* The whole of the matching allocations, and what matching buffers cover in others. A buffer that
 * spans its memory may be opaque, so the world has none. */
static uint64_t matching_bytes(const struct world *world)
{
    uint64_t bytes = 0;
    for (int memory = 0; memory < WORLD_SLOTS; memory++) {
        for (uint64_t byte = 0; byte < world->slots[memory].size; byte++) {
            bool held = world->slots[memory].matches;
            for (int i = WORLD_SLOTS; i < 2 * WORLD_SLOTS; i++)
                held |= world->slots[i].matches && world_covers(world, i, memory, byte);
            bytes += held;
        }
    }
    return bytes;
}

static void the_peak_of_a_pattern_agrees_with_summing_after_every_event(void **state)
{
    static const char text[] = "[name texture*]\npeak = 0";
    for (uint64_t round = 0, seed = 3; round < 100; round++) {
        struct trace_capture *capture = script_begin();
        uint64_t peak = 0;
        for (int device = 0; device < 2; device++) {
            struct world world = {0};
            for (int step = 0; step < 150; step++) {
                world_change(&world, &seed);
                peak = matching_bytes(&world) > peak ? matching_bytes(&world) : peak;
            }
            play_destroy_device();
        }

        struct budget budget = {0};
        struct verdict verdict = {0};
        report_open(&verdict.report, "script", capture, NULL);
        assert_int_equal(budget_parse(&budget, "", text, strlen(text), &(struct error){0}), 0);
        assert_int_equal(verdict_reach(&verdict, &budget), 0);
        assert_int_equal(verdict.checks[0].figure.value, peak);
        assert_true(peak <= analysis_totals(&verdict.report.analysis)->peak_bytes);
        verdict_free(&verdict);
        budget_free(&budget);
        script_end();
    }
}

static void used_and_opaque_bytes_agree_with_the_layouts_at_the_end(void **state)
{
    uint64_t opaque = 0;
    for (uint64_t round = 0, seed = 6; round < 300; round++) {
        struct trace_capture *capture = script_begin();
        struct world world = {.may_span = true};
        for (uint64_t step = 0; step < round; step++)
            world_change(&world, &seed);

        struct report report;
        explain(&report, capture, "end");
        const struct coverage *coverage = &report.analysis.trends->coverage;
        assert_int_equal(coverage->used, report.analysis.at->occupancy.used);
        assert_int_equal(coverage->opaque, report.analysis.at->occupancy.opaque);
        opaque += coverage->opaque;
        finish(&report);
    }
    assert_true(opaque);
}

static void a_sparse_buffer_weighs_what_is_backed(void **state)
{
    struct trace_capture *capture = script_begin();
    play_allocate(1, MIB, TRACE_HEAP_INVISIBLE);
    play_buffer(1, MIB * MIB, TRACE_FLAG_SPARSE);
    for (uint64_t page = 0; page < 3; page++)
        play((struct trace_event){
            TRACE_EVENT_BIND_RANGE,
            .as.bind_range = {1, 1, page * 128 * KIB, 64 * KIB, page * MIB, TRACE_KIND_BUFFER}});

    struct report report;
    explain(&report, capture, NULL);
    assert_int_equal(report.analysis.at->resources.bytes, 3 * (64 * KIB));
    assert_int_equal(report.analysis.at->occupancy.used, 3 * (64 * KIB));
    assert_int_equal(report.analysis.at->occupancy.gaps, 3);
    assert_int_equal(analysis_end(&report.analysis)->counted_bytes, MIB);
    finish(&report);
}

static void a_time_holds_every_event_up_to_it(void **state)
{
    static const struct {
        const char *text;
        uint64_t allocations;
    } times[] = {{"0", 0},      {"1999us", 0},    {"2ms", 1},   {"2.5 MS", 1},
                 {"0.005s", 4}, {"0.0001min", 5}, {"0.011", 10}};
    struct trace_capture *capture = script_begin();
    for (uint64_t handle = 1; handle <= 10; handle++)
        play_allocate(handle, 1, TRACE_HEAP_LOCAL);
    for (size_t i = 0; i < LENGTH(times); i++) {
        struct report report;
        explain(&report, capture, times[i].text);
        assert_int_equal(report.analysis.at->count, times[i].allocations);
        report_close(&report);
    }
    script_end();
}

static void budget_eviction_and_memory_apart_are_reported(void **state)
{
    struct trace_capture *capture = script_begin();
    play((struct trace_event){TRACE_EVENT_CREATE_MEMORY,
                              .as.create_memory = {9, 3 * MIB, .kind = TRACE_KIND_DRIVER_MEMORY}});
    play((struct trace_event){
        TRACE_EVENT_CREATE_MEMORY,
        .as.create_memory = {1, MIB, .kind = TRACE_KIND_ALLOCATION, .flags = TRACE_FLAG_IMPORTED}});
    /* The greatest usage is under the greatest budget, and yet one sample was over. */
    static const uint64_t samples[][3] = {{100, 80, 0}, {50, 60, 10}, {100, 20, 0}};
    for (size_t i = 0; i < LENGTH(samples); i++)
        play((struct trace_event){TRACE_EVENT_SAMPLE,
                                  .as.sample = {TRACE_SAMPLE_BUDGET | TRACE_SAMPLE_EVICTED,
                                                samples[i][0] * MIB, samples[i][1] * MIB,
                                                .evicted_vram = samples[i][2] * MIB}});

    struct report report;
    char *text;
    size_t size;
    explain(&report, capture, NULL);
    struct page page = {must(open_memstream(&text, &size)), 100, .markdown = true};
    struct document document = {0};
    report_document(&document, &report, &(struct report_options){REPORT_TOP}, ALL_SECTIONS);
    page_flush(&page, &document);
    fclose(page.stream);

    static const char *const wanted[] = {
        "**Peak** | **1.00 MiB**",  "**Over budget** | **10.0 MiB**",
        "Evicted | 10.0 MiB",       "**80.0 MiB** | 50.0 MiB | 1 of 3",
        "Driver memory | 3.00 MiB", "imported: 1 allocation (1.00 MiB)"};
    for (size_t i = 0; i < LENGTH(wanted); i++) {
        if (!strstr(text, wanted[i]))
            fail_msg("no \"%s\" in:\n%s", wanted[i], text);
    }
    free(text);
    finish(&report);
}

/* Checks the notes of a device with address reports and this one block of memory. */
static void assert_notes(enum trace_kind kind, uint64_t address, const char *driver, bool real,
                         const char *wanted)
{
    struct trace_capture *capture = script_begin();
    snprintf(capture->info.gpu.driver, sizeof capture->info.gpu.driver, "%s", driver);
    play((struct trace_event){TRACE_EVENT_CREATE_DEVICE, .as.create_device.real_addresses = 1});
    play((struct trace_event){TRACE_EVENT_CREATE_MEMORY,
                              .as.create_memory = {1, MIB, address, .kind = kind}});
    struct report report;
    explain(&report, capture, NULL);
    bool found = false;
    for (size_t i = 0; i < report.analysis.note_count; i++)
        found |= strstr(report.analysis.notes[i], wanted) != NULL;
    assert_true(found);
    assert_int_equal(analysis_has_real_addresses(&report.analysis), real);
    assert_int_equal(report.analysis.warning_count > 0, strcmp(driver, "AMD open-source") == 0);
    finish(&report);
}

static void only_addresses_that_arrived_are_the_drivers(void **state)
{
    assert_notes(TRACE_KIND_ALLOCATION, 0, "Intel", false, "Addresses are invented");
    assert_notes(TRACE_KIND_ALLOCATION, 4096, "NVIDIA 580", true, "own memory is not seen");
    assert_notes(TRACE_KIND_DRIVER_MEMORY, 4096, "radv Mesa", true, "are the driver's,");
    assert_notes(TRACE_KIND_DRIVER_MEMORY, 4096, "AMD open-source", true, "never tried");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranking_gives_what_sorting_gives),
        cmocka_unit_test(a_layout_agrees_with_counting_every_byte),
        cmocka_unit_test(the_peak_of_a_pattern_agrees_with_summing_after_every_event),
        cmocka_unit_test(intervals_cover_what_counting_every_byte_gives),
        cmocka_unit_test(intervals_that_move_on_leave_no_blocks_behind),
        cmocka_unit_test(used_and_opaque_bytes_agree_with_the_layouts_at_the_end),
        cmocka_unit_test(a_sparse_buffer_weighs_what_is_backed),
        cmocka_unit_test(a_time_holds_every_event_up_to_it),
        cmocka_unit_test(only_addresses_that_arrived_are_the_drivers),
        cmocka_unit_test(budget_eviction_and_memory_apart_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
