/* What the table of findings promises: few replays, and views that agree. */
#include <stdlib.h>
#include <string.h>

#include "analysis/gate/verdict.h"
#include "analysis/report/failure.h"
#include "base/containers/hash.h"
#include "output/html/html.h"
#include "output/html/part.h"
#include "output/text/page.h"
#include "tests/unit/analysis/support.h"

/* It grows, leaks, churns and has a failure, so every finding has something to revisit. */
static struct trace_capture *play_eventful_run(void)
{
    struct trace_capture *capture = script_begin();
    for (uint64_t frame = 1; frame <= 60; frame++) {
        play_allocate(frame, KIB, TRACE_HEAP_LOCAL);
        play_buffer(frame, 16, 0);
        play_destroy(TRACE_KIND_BUFFER, frame);
        if (frame == 30)
            play((struct trace_event){TRACE_EVENT_ALLOCATE_FAILED, .as.allocate_failed = {MIB}});
        play((struct trace_event){TRACE_EVENT_FRAME});
    }
    play_destroy_device();
    return capture;
}

/* For the caller to free. */
static char *page_of(struct trace_capture *capture, const char *moment)
{
    struct report report;
    struct html *html = html_open("report", 1);
    report_open(&report, "script", capture, NULL);
    assert_int_equal(report_read_at(&report, moment), 0);
    assert_int_equal(html_add_report(html, &report), 0);

    char *text;
    size_t size;
    FILE *stream = must(open_memstream(&text, &size));
    html_write(html, stream);
    fclose(stream);
    html_close(html);
    report_close(&report);
    return text;
}

static void a_web_page_takes_two_replays(void **state)
{
    static const char *const moments[] = {"peak", "end", "frame:20", "50ms", "failure:1"};
    for (size_t i = 0; i < LENGTH(moments); i++) {
        char *page = page_of(play_eventful_run(), moments[i]);
        assert_int_equal(script_replays, 2);
        assert_non_null(strstr(page, "60.0 KiB leaked, 1.00 KiB of growth per frame, 1 failed"));
        free(page);
        script_end();
    }
}

static void highlights_that_read_alike_show_where_their_stacks_differ(void **state)
{
    const struct symbol_frame one[] = {{"make"}, {"load"}, {"menu"}};
    const struct symbol_frame other[] = {one[0], one[1], {"level"}};
    const struct symbol_stack stacks[] = {{.frames = one, .count = 3},
                                          {.frames = other, .count = 3}};
    struct highlight offered[] = {
        {{ELEMENT_ENTRY, .text = "1 image", .stack = &stacks[0], .depth = 1}, .is_chosen = true},
        {{ELEMENT_ENTRY, .text = "1 buffer", .stack = &stacks[1], .depth = 1}, .is_chosen = true},
        {{ELEMENT_ENTRY, .text = "1 image", .stack = &stacks[1], .depth = 1}, .is_chosen = true},
    };
    struct document document = {0};
    document_highlights(&document, &(struct highlights){offered, LENGTH(offered)});
    assert_int_equal(document.elements[0].depth, 3);
    assert_int_equal(document.elements[1].depth, 1);
    assert_int_equal(document.elements[2].depth, 3);
    document_free(&document);
}

static void the_peak_and_the_end_need_no_second_replay(void **state)
{
    static const char *const moments[] = {"peak", "end"};
    for (size_t i = 0; i < LENGTH(moments); i++) {
        struct report report;
        struct trace_capture *capture = script_begin();
        play_allocate(1, KIB, TRACE_HEAP_LOCAL);
        play_allocate(2, MIB, TRACE_HEAP_LOCAL);
        play_destroy(TRACE_KIND_ALLOCATION, 2);
        play_name(TRACE_KIND_ALLOCATION, 1, "late");
        report_open(&report, "script", capture, NULL);
        assert_int_equal(report_read_at(&report, moments[i]), 0);
        assert_int_equal(report_explain(&report, true), 0);

        const struct state *at = report.analysis.at;
        assert_int_equal(at->occupancy.size, i ? KIB : MIB + KIB);
        assert_int_equal(lifetime_name_then(state_layout(at, 1)->memory) != NULL, i);
        assert_int_equal(script_replays, 1);
        report_close(&report);
        script_end();
    }
}

/* So many short lives take another replay, and the file may have changed by then. */
static void savings_are_unknown_if_their_replay_fails(void **state)
{
    for (unsigned is_damaged = 0; is_damaged < 2; is_damaged++) {
        struct trace_capture *capture = script_begin();
        capture->info.process.use = true;
        play_allocate(1, MIB, TRACE_HEAP_LOCAL);
        for (int i = 0; i < 2 * SHORT_ROWS_KEPT; i++) {
            play_buffer(2, KIB, 0);
            play_bind(2, 1, 0);
            play_destroy(TRACE_KIND_BUFFER, 2);
        }
        play((struct trace_event){TRACE_EVENT_SUBMIT});

        struct report report;
        report_open(&report, "script", capture, NULL);
        assert_int_equal(report_read_at(&report, NULL), 0);
        capture->extent.end_position += is_damaged;
        assert_int_equal(figure_is_exact(report_figure(&report, figure_index("waste"))),
                         !is_damaged);

        struct document document = {0};
        size_t place = 0;
        while (strcmp(section_at(place)->name, "savings") != 0)
            place++;
        report_section(&report, place, &(struct report_options){REPORT_TOP}, &document);
        char *text = page_text_of(&document, 200);
        assert_int_equal(strstr(text, "needs is unknown") != NULL, is_damaged);
        assert_int_equal(strstr(text, "peak of used memory") != NULL, !is_damaged);
        free(text);
        document_free(&document);
        report_close(&report);
        script_end();
    }
}

/* The rows of such a moment come from the ledger, and not from the table of lifetimes. */
static void an_unused_buffer_is_idle_from_the_submit_of_its_birth_at_any_moment(void **state)
{
    struct trace_capture *capture = script_begin();
    capture->info.process.use = true;
    for (int submit = 0; submit < 30; submit++) {
        if (submit == 20)
            play_buffer(1, KIB, 0);
        play((struct trace_event){TRACE_EVENT_SUBMIT});
    }
    static const char *const moments[] = {"25ms", "end"};
    for (size_t i = 0; i < LENGTH(moments); i++) {
        struct report report;
        report_open(&report, "script", capture, NULL);
        assert_int_equal(report_read_at(&report, moments[i]), 0);
        assert_int_equal(report_explain(&report, true), 0);
        assert_int_equal(report.analysis.at->count, 1);
        assert_int_equal(lifetime_idle_after(report.analysis.at->rows[0], true, 5), 25);
        report_close(&report);
    }
    script_end();
}

static void keys_and_places_are_unique(void **state)
{
    foreach_figure_type (type, index) {
        assert_int_equal(figure_index(type->key), index);
        assert_true(!type->help || type->explain);
        assert_true(!(type->traits & FIGURE_FAULT) || type->noun);
        assert_true(!type->companion || figure_type_at(figure_index(type->companion))->help);
    }
    for (size_t place = 1; section_at(place); place++)
        assert_true(section_at(place - 1)->place < section_at(place)->place);
}

static void a_check_that_passes_takes_one_replay(void **state)
{
    static const char text[] = "peak = 1M\npeak-local = 1M\nleaked = 1M\ngrowth = 1M\nallocations "
                               "= 99\n[name a*]\npeak = 1";
    struct budget budget = {0};
    struct verdict verdict = {0};
    assert_int_equal(budget_parse(&budget, "", text, strlen(text), &(struct error){0}), 0);
    report_open(&verdict.report, "script", play_eventful_run(), NULL);
    assert_int_equal(verdict_reach(&verdict, &budget), 0);
    assert_int_equal(verdict.status, STATUS_OK);
    assert_int_equal(script_replays, 1);
    verdict_free(&verdict);
    budget_free(&budget);
    script_end();
}

static bool is_letters(const char *text, size_t size)
{
    while (size && (text[size - 1] | 0x20) >= 'a' && (text[size - 1] | 0x20) <= 'z')
        size--;
    return !size;
}

/* Another name with the same hash after `prefix` zero bytes. The hash adds each word to a state, so
 * a second word can make up for any first. */
static void collide(const char name[17], char other[17], size_t prefix)
{
    uint64_t words[2], seed = 0, start = hash_word(prefix + 16 + 1);
    memcpy(words, name, sizeof words);
    for (size_t i = 0; i < prefix / 8; i++)
        start = hash_word(start);
    other[16] = '\0';
    do {
        uint64_t first;
        for (size_t i = 0; i < 8; i++)
            other[i] = (char)('a' + random_below(&seed, 26));
        memcpy(&first, other, 8);
        const uint64_t second = hash_word(start + words[0]) + words[1] - hash_word(start + first);
        memcpy(other + 8, &second, 8);
    } while (!is_letters(other, 16));
}

static void names_with_equal_hashes_stay_apart(void **state)
{
    static const char name[] = "terrainHeightmap";
    char others[2][17];
    collide(name, others[0], 0);                                  /* As a text... */
    collide(name, others[1], (1 + KEY_PARTS) * sizeof(uint64_t)); /* ...and as a group's key. */
    assert_int_equal(hash_bytes(0, name, 16), hash_bytes(0, others[0], 16));

    struct trace_capture *capture = script_begin();
    for (uint64_t i = 0; i < 3; i++) {
        play_allocate(i + 1, KIB, TRACE_HEAP_LOCAL);
        play_name(TRACE_KIND_ALLOCATION, i + 1, i ? others[i - 1] : name);
    }
    struct part_of_page *part = part_open();
    assert_int_not_equal(part_text(part, name), part_text(part, others[0]));
    json_object_put(part_close(part));

    struct report report;
    report_open(&report, "script", capture, NULL);
    assert_int_equal(report_read(&report), 0);
    const struct state *end = analysis_end(&report.analysis);
    const struct groups groups = groups_find(end, is_allocation, NULL, key_by_name, MOST_BYTES, 9);
    struct changes changes = changes_find(&(struct state){0}, end, false);
    assert_int_equal(groups.count, 3);
    assert_int_equal(changes.count, 3);
    free(groups.at);
    changes_free(&changes);
    report_close(&report);
    script_end();
}

static void an_image_that_gets_its_size_when_bound_counts_it_for_its_stack(void **state)
{
    struct trace_capture *capture = script_begin();
    play((struct trace_event){TRACE_EVENT_STACK, .tail = &(uint64_t){0x1000}, .tail_size = 8,
                              .as.stack = {1}});
    play_allocate(1, MIB, TRACE_HEAP_LOCAL);
    play((struct trace_event){
        TRACE_EVENT_CREATE_IMAGE,
        .as.created = {2, .stack = 1, .kind = TRACE_KIND_IMAGE, .flags = TRACE_FLAG_DISJOINT}});
    play((struct trace_event){TRACE_EVENT_BIND,
                              .as.bind = {2, .size = 96 * KIB, .kind = TRACE_KIND_IMAGE}});
    for (uint64_t plane = 0; plane < 2; plane++)
        play((struct trace_event){TRACE_EVENT_BIND_RANGE,
                                  .as.bind_range = {2, 1, plane * 64 * KIB, 48 * KIB,
                                                    TRACE_PART_OFFSET(plane), TRACE_KIND_IMAGE}});

    struct analysis analysis;
    analysis_open(&analysis, "script", capture, NULL);
    assert_int_equal(analysis_read(&analysis), 0);
    assert_int_equal(analysis.ledger->stacks[0]->created[TRACE_KIND_IMAGE].bytes, 96 * KIB);
    analysis_close(&analysis);
    script_end();
}

/* As in an older capture. The sample's usage may be out of date, so it proves nothing. */
static void a_failure_without_a_budget_is_judged_by_the_last_sample(void **state)
{
    struct trace_capture *capture = script_begin();
    play((struct trace_event){TRACE_EVENT_VULKAN_HEAP, .as.vulkan_heap = {.size = 100 * MIB}});
    play((struct trace_event){TRACE_EVENT_MEMORY_TYPE});
    play_allocate(1, 6 * MIB, TRACE_HEAP_LOCAL);
    play((struct trace_event){TRACE_EVENT_SAMPLE,
                              .as.sample = {TRACE_SAMPLE_BUDGET, 10 * MIB, 9 * MIB}});
    for (uint64_t size = 4 * MIB; size <= 5 * MIB; size += MIB)
        play((struct trace_event){
            TRACE_EVENT_ALLOCATE_FAILED,
            .as.allocate_failed = {size, .result = VK_ERROR_OUT_OF_DEVICE_MEMORY}});

    struct analysis analysis;
    analysis_open(&analysis, "script", capture, NULL);
    assert_int_equal(analysis_read(&analysis), 0);
    assert_int_equal(failure_reason(&analysis, analysis.ledger->failures[0]).cause, CAUSE_UNKNOWN);
    assert_int_equal(failure_reason(&analysis, analysis.ledger->failures[1]).cause, CAUSE_BUDGET);
    analysis_close(&analysis);
    script_end();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_web_page_takes_two_replays),
        cmocka_unit_test(highlights_that_read_alike_show_where_their_stacks_differ),
        cmocka_unit_test(the_peak_and_the_end_need_no_second_replay),
        cmocka_unit_test(savings_are_unknown_if_their_replay_fails),
        cmocka_unit_test(an_unused_buffer_is_idle_from_the_submit_of_its_birth_at_any_moment),
        cmocka_unit_test(keys_and_places_are_unique),
        cmocka_unit_test(a_check_that_passes_takes_one_replay),
        cmocka_unit_test(names_with_equal_hashes_stay_apart),
        cmocka_unit_test(an_image_that_gets_its_size_when_bound_counts_it_for_its_stack),
        cmocka_unit_test(a_failure_without_a_budget_is_judged_by_the_last_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
