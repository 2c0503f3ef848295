/* Events in, tokens out. Tokens are compared as short lines of text, with addresses in KiB. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/unit/rmv/script.h"
#include "trace/replay/replay.h"
#include "trace/rmv/describe.h"

/* Real addresses, so that the text is short. */
#define MEMORY "create_memory handle=1 size=0x10000 address=0x100000 heap=system;"
#define ALLOCATE_TOKENS "allocate 1024+64 heap 2; commit 1024+64; "
#define MEMORY_TOKENS ALLOCATE_TOKENS "heap 1; bind 1 1024+64; "
#define FREE_TOKENS "destroy 1; decommit 1024+64; free 1024; "
#define BUFFER "create_buffer handle=2 kind=buffer size=1024;"
#define BIND "bind handle=2 kind=buffer host=1 offset=2048;"

static void print_token(FILE *out, const struct rmt_token *token)
{
    const struct rmt_virtual_allocate *allocate = &token->virtual_allocate;
    const struct rmt_page_table_update *pages = &token->page_table_update;
    const struct rmt_resource_bind *bind = &token->resource_bind;

    if (token->type == RMT_TOKEN_VIRTUAL_ALLOCATE)
        fprintf(out, "allocate %" PRIu64 "+%" PRIu64 " heap %d%s; ", allocate->address / KIB,
                allocate->size / KIB, allocate->heap_count ? allocate->heaps[0] : RMT_HEAP_NONE,
                allocate->owner ? " by driver" : "");
    else if (token->type == RMT_TOKEN_PAGE_TABLE_UPDATE)
        fprintf(out, "%scommit %" PRIu64 "+%" PRIu64 "; ", pages->unmap ? "de" : "",
                pages->virtual_address / KIB, pages->page_count * 4);
    else if (token->type == RMT_TOKEN_VIRTUAL_FREE)
        fprintf(out, "free %" PRIu64 "; ", token->virtual_free.address / KIB);
    else if (token->type == RMT_TOKEN_CPU_MAP)
        fprintf(out, "%smap %" PRIu64 "; ", token->cpu_map.unmap ? "un" : "",
                token->cpu_map.address / KIB);
    else if (token->type == RMT_TOKEN_RESOURCE_CREATE)
        fprintf(out, "%s %u; ", rmt_resource_type_name(token->resource_create.type),
                token->resource_create.id);
    else if (token->type == RMT_TOKEN_RESOURCE_BIND)
        fprintf(out, "bind %u %" PRIu64 "+%" PRIu64 "; ", bind->id, bind->address / KIB,
                bind->size / KIB);
    else if (token->type == RMT_TOKEN_RESOURCE_DESTROY)
        fprintf(out, "destroy %u; ", token->resource_destroy.id);
    else if (token->type == RMT_TOKEN_USERDATA && token->userdata.kind == RMT_USERDATA_NAME)
        fprintf(out, "name %u %.*s; ", token->userdata.id, (int)token->userdata.size,
                (const char *)token->userdata.data);
    else if (token->type == RMT_TOKEN_MISC)
        fprintf(out, "misc %d; ", token->misc.kind);
}

static struct trace_rmv_result result;
static struct trace_totals totals; /* Of the capture that was converted last. */

/* Closes the capture. */
static struct rmt_reader *convert_with(struct trace_capture *capture,
                                       const struct trace_rmv_options *options)
{
    struct error error;
    struct rmt_reader *reader;
    struct trace_ledger *ledger;

    assert_int_equal(write_capture(capture, scratch_path(), options, &result, &error), 0);
    assert_int_equal(trace_ledger_at(&ledger, capture, TRACE_POSITION_END, &error), 0);
    totals = ledger->totals;
    trace_ledger_destroy(&ledger);
    trace_capture_close(&capture);
    assert_int_equal(rmt_reader_open_path(&reader, scratch_path(), NULL), 0);
    return reader;
}

static struct rmt_reader *convert(const char *script, const struct trace_rmv_options *options)
{
    struct trace_capture *capture = script_open();

    script_add(capture, "%s", script);
    return convert_with(capture, options);
}

static void expect_tokens(struct rmt_reader *reader, const char *expected)
{
    char text[4096] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    struct rmt_token token;

    while (rmt_reader_next(reader, &token, NULL) > 0)
        print_token(out, &token);
    fclose(out);
    rmt_reader_close(&reader);
    assert_string_equal(text, expected);
}

static void expect(const char *script, const char *expected)
{
    expect_tokens(convert(script, NULL), expected);
}

static void test_whole_life(void **state)
{
    expect("", "");
    expect(MEMORY "name handle=1 :block;" BUFFER BIND "name handle=2 kind=buffer :mesh;"
                  "map_memory handle=1; flush; unmap_memory handle=1; submit engine=2; frame;"
                  "destroy handle=2 kind=buffer; destroy handle=1",
           MEMORY_TOKENS "name 1 block; buffer 2; bind 2 1026+1; "
                         "name 2 mesh; map 1024; misc 5; unmap 1024; misc 2; misc 3; "
                         "destroy 2; " FREE_TOKENS);
    assert_int_equal(result.rmt.dropped[0] + result.rmt.clamped, 0);
}

static void test_a_resource_is_bound_once(void **state)
{
    expect(MEMORY BUFFER "name handle=2 kind=buffer :b;" BIND "bind handle=2 kind=buffer host=1",
           MEMORY_TOKENS "buffer 2; name 2 b; bind 2 1026+1; destroy 2; buffer 3; name 3 b; "
                         "bind 3 1024+1; ");
    expect(MEMORY BUFFER BIND "destroy handle=1; destroy handle=2 kind=buffer",
           MEMORY_TOKENS "buffer 2; bind 2 1026+1; " FREE_TOKENS "destroy 2; ");
}

static void test_a_bind_stays_in_its_allocation(void **state)
{
    expect(MEMORY "create_memory handle=3 size=1 address=0x110000 heap=none;" BUFFER
                  "bind handle=2 kind=buffer host=1 offset=0x10000",
           MEMORY_TOKENS "allocate 1088+4 heap 3; heap 2; bind 2 1088+0; buffer 3; ");
    expect("create_memory handle=1 size=0x1040000000 address=0x100000 heap=none;" BUFFER
           "bind handle=2 kind=buffer host=1 offset=0xffffffc00 size=4096",
           "allocate 1024+67108864 heap 3; heap 1; bind 1 1024+67108864; buffer 2; "
           "bind 2 67109887+1; ");
    assert_int_equal(result.rmt.clamped, 2);
    assert_int_equal(totals.peak_bytes, 65 * GIB);
}

static void test_overlapping_address_is_invented(void **state)
{
    expect(MEMORY "create_memory handle=2 kind=driver_memory size=4096 address=0x101000 heap=none",
           MEMORY_TOKENS "allocate 51539607552+4 heap 3 by driver; heap 2; name 2 Driver memory; "
                         "bind 2 51539607552+4; misc_internal 3; bind 3 51539607552+4; ");
}

static void test_sparse_resource_has_addresses_of_its_own(void **state)
{
    expect(MEMORY "create_image handle=2 kind=image flags=8 size=0x100000 address=0x200000;"
                  "bind_range handle=2 kind=image memory=1 size=4096; name handle=2 kind=image :s;"
                  "bind_range handle=2 kind=image size=1024; destroy handle=2 kind=image",
           MEMORY_TOKENS "allocate 2048+1024 heap 3; image 2; bind 2 2048+1024; image 3; "
                         "bind 3 1024+4; name 2 s; name 3 s (part); destroy 3; image 4; "
                         "name 4 s (part); bind 4 1025+3; destroy 4; destroy 2; free 2048; ");
}

static void test_planes_and_nested_resources(void **state)
{
    expect(MEMORY "create_image handle=2 kind=image flags=16;"
                  "bind_range handle=2 kind=image memory=1 size=2048;"
                  "bind_range handle=2 kind=image memory=1 size=1024 offset=4096 "
                  "resource_offset=0x1000000000000;"
                  "destroy handle=2 kind=image",
           MEMORY_TOKENS "image 2; bind 2 1024+2; image 3; bind 3 1028+1; destroy 3; destroy 2; ");
    expect(MEMORY BUFFER BIND "create_object handle=3 kind=acceleration_structure size=1024;"
                              "bind handle=3 kind=acceleration_structure host=2 host_kind=buffer;"
                              "destroy handle=2 kind=buffer",
           MEMORY_TOKENS "buffer 2; bind 2 1026+1; buffer 3; bind 3 1026+1; destroy 3; buffer 4; "
                         "destroy 2; ");
}

static void test_other_kinds(void **state)
{
    expect("create_object kind=pipeline; name kind=pipeline :not shown; create_object kind=shader;"
           "create_object kind=query_pool; create_object kind=query_pool subtype=2;"
           "create_pool kind=descriptor_pool; create_object kind=command_pool;"
           "create_object kind=command_buffer; create_object kind=swapchain;"
           "create_object kind=event; create_object kind=video_session subtype=2;"
           "create_object kind=video_session subtype=0x10000; create_image kind=swapchain_image;"
           "create_object kind=indirect_commands_layout",
           "pipeline 1; pipeline 2; query_heap 3; timestamp 4; descriptor_pool 5; "
           "command_allocator 6; gpu_event 7; video_decoder 8; video_encoder 9; image 10; "
           "indirect_command_generator 11; ");
}

static void test_descriptions_go_both_ways(void **state)
{
    struct rmt_reader *reader = convert(
        "create_image kind=image size=9000 usage=0x17 create_flags=0x10 format=50 width=640 "
        "height=480 depth=1 layers=6 mips=3 samples=4 image_type=1 alignment=256;"
        "create_buffer kind=buffer size=77 usage=0x20082; create_object kind=pipeline stages=0x11;"
        "create_pool kind=descriptor_pool max_sets=4 size_count=2 type1=9 count1=30",
        NULL);
    struct trace_event event = {0};
    struct rmt_token token = next(reader);

    assert_same_token(&token, TOKEN(0, RESOURCE_CREATE, resource_create, 1,
                                    .image = {9000,
                                              RMT_IMAGE_CUBE,
                                              RMT_IMAGE_SHADER_READ | RMT_IMAGE_COLOR_TARGET,
                                              640,
                                              480,
                                              1,
                                              3,
                                              6,
                                              4,
                                              4,
                                              .base_alignment = 256,
                                              256,
                                              1,
                                              1,
                                              {38, {4, 3, 2, 5}},
                                              1,
                                              RMT_TILING_OPTIMAL}));
    trace_event_from_rmt(&token.resource_create, &event);
    assert_int_equal(event.as.create_image.format, 50);
    assert_int_equal(event.as.create_image.usage, 0x14);

    token = next(reader);
    assert_int_equal(token.resource_create.buffer.usage, RMT_BUFFER_DEVICE_ADDRESS | 0x82);
    trace_event_from_rmt(&token.resource_create, &event);
    assert_int_equal(event.as.create_buffer.usage, 0x20082);

    assert_int_equal(next(reader).resource_create.pipeline.stages,
                     RMT_STAGE_VERTEX | RMT_STAGE_FRAGMENT);
    token = next(reader);
    event = (struct trace_event){0};
    trace_event_from_rmt(&token.resource_create, &event);
    assert_int_equal(event.as.create_pool.type1, RMT_DESCRIPTOR_UNIFORM_BUFFER);
    assert_int_equal(event.as.create_pool.count1, 30);
    expect_end(reader);
}

static void test_leaks_stay_until_memory_is_next_allocated(void **state)
{
    expect(MEMORY BUFFER BIND "destroy_device", MEMORY_TOKENS "buffer 2; bind 2 1026+1; ");
    expect(MEMORY BUFFER BIND "destroy_device;" MEMORY,
           MEMORY_TOKENS "buffer 2; bind 2 1026+1; destroy 2; " FREE_TOKENS ALLOCATE_TOKENS
                         "heap 3; bind 3 1024+64; ");
}

static void test_no_id_collects_many_names(void **state)
{
    struct trace_capture *capture = script_open();
    uint32_t names[20] = {0}, binds = 0, last = 0;

    script_add(capture, MEMORY BUFFER BIND);
    for (int i = 0; i < 200; i++)
        script_add(capture, "name handle=1 :%d; name handle=2 kind=buffer :%d", i, i);

    struct rmt_reader *reader = convert_with(capture, NULL);
    for (struct rmt_token token; rmt_reader_next(reader, &token, NULL) > 0;) {
        binds += token.type == RMT_TOKEN_RESOURCE_BIND;
        if (token.type == RMT_TOKEN_USERDATA && token.userdata.kind == RMT_USERDATA_NAME) {
            assert_in_range(token.userdata.id, 1, COUNT_OF(names) - 1);
            assert_in_range(++names[token.userdata.id], 1, 33);
            last += token.userdata.size == 3 && !memcmp(token.userdata.data, "199", 3);
        }
    }
    assert_int_equal(binds, 14);
    assert_int_equal(last, 2);
    rmt_reader_close(&reader);
}

static const char *name_site(void *calls, const struct trace_call_stack *stack)
{
    ++*(int *)calls;
    return "load_level";
}

static void test_sites_name_the_unnamed(void **state)
{
    static const char script[] =
        "module start=0x4141414141414100 end=0x4141414141414200 bias=0x4141414141414000 :/bin/game;"
        "stack id=1 :AAAAAAAA; create_buffer handle=1 kind=buffer stack=1;"
        "name handle=1 kind=buffer :mine; name handle=1 kind=buffer";
    int calls = 0;

    expect(script, "buffer 1; name 1 game+0x141; name 1 mine; name 1 game+0x141; ");
    expect_tokens(convert(script, &(struct trace_rmv_options){.site_name = name_site, &calls}),
                  "buffer 1; name 1 load_level; name 1 mine; name 1 load_level; ");
    assert_int_equal(calls, 1);
}

static void test_a_filled_allocation_takes_the_name_of_its_resource(void **state)
{
#define WITH_SITE                                                                           \
    "stack id=1; create_memory handle=1 size=0x10000 address=0x100000 heap=system stack=1;" \
    "create_buffer handle=2 kind=buffer size=0x10000;"
#define SITE_TOKENS ALLOCATE_TOKENS "heap 1; name 1 load_level; bind 1 1024+64; buffer 2; "
#define FILL "bind handle=2 kind=buffer host=1;"
#define CALL_IT "name handle=2 kind=buffer :decal;"
    int calls = 0;
    const struct trace_rmv_options options = {.site_name = name_site, &calls};

    expect_tokens(convert(WITH_SITE FILL CALL_IT, &options),
                  SITE_TOKENS "bind 2 1024+64; name 2 decal; name 1 decal; ");
    expect_tokens(convert(WITH_SITE CALL_IT FILL, &options),
                  SITE_TOKENS "name 2 decal; bind 2 1024+64; name 1 decal; ");
    expect_tokens(convert(WITH_SITE "name handle=1 :own;" CALL_IT FILL, &options),
                  SITE_TOKENS "name 1 own; name 2 decal; bind 2 1024+64; ");
    /* Used again as a block, it is no longer that resource's. */
    expect_tokens(
        convert(WITH_SITE CALL_IT FILL "destroy handle=2 kind=buffer;" BUFFER BIND, &options),
        SITE_TOKENS "name 2 decal; bind 2 1024+64; name 1 decal; destroy 2; buffer 3; "
                    "bind 3 1026+1; name 1 load_level; ");
}

static void test_a_block_of_the_driver_is_filled_until_something_is_bound(void **state)
{
#define BLOCK \
    "create_memory handle=1 kind=swapchain_memory size=0x10000 address=0x100000 heap=none;"
#define BLOCK_TOKENS                                                                       \
    "allocate 1024+64 heap 3 by driver; heap 1; name 1 Swapchain memory; bind 1 1024+64; " \
    "misc_internal 2; bind 2 1024+64; "
    expect(BLOCK "destroy handle=1 kind=swapchain_memory",
           BLOCK_TOKENS "destroy 2; destroy 1; free 1024; ");
    expect(BLOCK "create_image handle=2 kind=swapchain_image size=0x10000;"
                 "bind handle=2 kind=swapchain_image host=1 host_kind=swapchain_memory",
           BLOCK_TOKENS "image 3; destroy 2; bind 3 1024+64; ");
}

static void check_window(const char *script, const char *note, uint64_t frame_time)
{
    struct rmt_reader *reader = convert(script, NULL);
    const struct rmt_file *contents = rmt_reader_file(reader);

    assert_int_equal(contents->snapshot_count, 3);
    assert_non_null(strstr(contents->snapshots[0].name, note));
    assert_int_equal(contents->snapshots[0].time, RMT_LEAD_IN_TICKS);
    assert_string_equal(contents->snapshots[1].name, "new");
    assert_int_equal(contents->snapshots[1].time, RMT_LEAD_IN_TICKS + frame_time);
    assert_string_equal(contents->snapshots[2].name, "peak");
    expect_tokens(reader, MEMORY_TOKENS "buffer 2; name 2 kept; map 1024; bind 2 1026+1; ");
}

static void test_window_opens_with_what_is_live(void **state)
{
#define BEFORE MEMORY BUFFER BIND "name handle=2 kind=buffer :kept; map_memory handle=1; frame;"
    check_window(BEFORE "@2500000 snapshot :old; fold; @2532000 snapshot :new", " 2.500 s ", 32000);
    check_window(BEFORE "snapshot :old; @86400000000 snapshot :new", " 43200.000 s ", 43200000000);
}

static void test_commits_are_put_off_once_they_cost_too_much(void **state)
{
    struct trace_capture *capture = script_open();
    uint64_t committed = 0;

    for (int i = 0; i < 2000; i++)
        script_add(capture, "create_memory size=0x40000000 heap=system; destroy");
    script_add(capture, "create_memory size=0x40000000 heap=system; snapshot; destroy;"
                        "create_memory size=0x40000000 heap=system");

    struct rmt_reader *reader = convert_with(capture, NULL);
    for (struct rmt_token token; rmt_reader_next(reader, &token, NULL) > 0;)
        committed += token.type == RMT_TOKEN_PAGE_TABLE_UPDATE && !token.page_table_update.unmap;
    assert_int_equal(committed, 1024 + 2);
    rmt_reader_close(&reader);
}

static void test_measured_pages_are_put_off_too(void **state)
{
    struct trace_capture *capture = script_open();
    uint64_t committed = 0, last = 0;

    capture->info.process.residency = TRACE_RESIDENCY_MEASURED;
    script_add(capture, MEMORY);
    for (int i = 0; i < 2000; i++)
        script_add(capture, "page_table address=0x100000 size=0x40000000 heap=system");
    script_add(capture, "snapshot; page_table address=0x100000 size=0x40000000 heap=none;"
                        "page_table address=0x100000 size=0x3000 heap=local");

    struct rmt_reader *reader = convert_with(capture, NULL);
    for (struct rmt_token token; rmt_reader_next(reader, &token, NULL) > 0;) {
        if (token.type != RMT_TOKEN_PAGE_TABLE_UPDATE || token.page_table_update.unmap)
            continue;
        committed++;
        /* The first page of VRAM cannot be given as it is: RMV takes 0 for system memory. */
        last = token.page_table_update.physical_address ? token.page_table_update.page_count : 0;
    }
    assert_int_equal(committed, 1024 + 2);
    assert_int_equal(last, 3);
    rmt_reader_close(&reader);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_whole_life),
        cmocka_unit_test(test_a_resource_is_bound_once),
        cmocka_unit_test(test_a_bind_stays_in_its_allocation),
        cmocka_unit_test(test_overlapping_address_is_invented),
        cmocka_unit_test(test_sparse_resource_has_addresses_of_its_own),
        cmocka_unit_test(test_planes_and_nested_resources),
        cmocka_unit_test(test_other_kinds),
        cmocka_unit_test(test_descriptions_go_both_ways),
        cmocka_unit_test(test_leaks_stay_until_memory_is_next_allocated),
        cmocka_unit_test(test_no_id_collects_many_names),
        cmocka_unit_test(test_sites_name_the_unnamed),
        cmocka_unit_test(test_a_filled_allocation_takes_the_name_of_its_resource),
        cmocka_unit_test(test_a_block_of_the_driver_is_filled_until_something_is_bound),
        cmocka_unit_test(test_window_opens_with_what_is_live),
        cmocka_unit_test(test_commits_are_put_off_once_they_cost_too_much),
        cmocka_unit_test(test_measured_pages_are_put_off_too),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
