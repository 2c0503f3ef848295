/* The table of lifetimes and the aggregator, against the ledger and against counting every byte. */
#include <stdlib.h>
#include <string.h>

#include "analysis/model/short_lives.h"
#include "analysis/model/tree.h"
#include "tests/unit/analysis/world.h"

static void read_model(struct analysis *analysis, struct trace_capture *capture)
{
    analysis_open(analysis, "script", capture, NULL);
    analysis_follow_model(analysis);
    assert_int_equal(analysis_read(analysis), 0);
}

static void finish(struct analysis *analysis)
{
    analysis_close(analysis);
    script_end();
}

static struct trace_capture *play_world(struct world *world, uint64_t steps, uint64_t *seed)
{
    struct trace_capture *capture = script_begin();
    while (steps--)
        world_change(world, seed);
    return capture;
}

static void assert_same_row(const struct lifetime *a, const struct lifetime *b)
{
    assert_int_equal(a->bytes, b->bytes);
    assert_int_equal(a->memory, b->memory);
    assert_int_equal(a->memory ? a->offset : 0, b->offset);
    assert_int_equal(a->placed, b->placed);
    assert_int_equal(a->opaque, b->opaque);
    assert_int_equal(a->heap, b->heap);
    assert_int_equal((a->as.created.flags ^ b->as.created.flags) & ~TRACE_FLAG_SHARED, 0);
    const char *a_name = lifetime_name_then(a), *b_name = lifetime_name_then(b);
    assert_string_equal(a_name ? a_name : "", b_name ? b_name : "");
}

static void assert_same_state(const struct state *a, const struct state *b)
{
    struct row_list left = state_largest(a, is_any_object, NULL, SIZE_MAX);
    struct row_list right = state_largest(b, is_any_object, NULL, SIZE_MAX);
    assert_int_equal(left.count, right.count);
    for (size_t i = 0; i < left.count; i++) {
        assert_int_equal(left.at[i]->id, right.at[i]->id);
        assert_same_row(left.at[i], right.at[i]);
    }
    assert_memory_equal(&a->occupancy, &b->occupancy, sizeof a->occupancy);
    free(left.at);
    free(right.at);
}

static void compare_with_ledger(void *state, const struct trace_ledger *ledger)
{
    struct state *seen = state_of_ledger(ledger, NULL);
    assert_same_state(state, seen);
    state_free(&seen);
}

static void the_peak_and_the_end_are_as_the_ledger_has_them(void **state)
{
    for (uint64_t round = 0, seed = 11; round < 200; round++) {
        struct analysis analysis;
        struct world world = {.may_span = round % 2};
        read_model(&analysis, play_world(&world, round % 50 ? 3 * round : 8000, &seed));
        const struct trace_totals *totals = analysis_totals(&analysis);
        analysis_visit(&analysis, moment_at_position(totals->peak.position), compare_with_ledger,
                       analysis_peak(&analysis));
        analysis_visit(&analysis, moment_at_position(totals->now.position), compare_with_ledger,
                       analysis_end(&analysis));
        assert_int_equal(analysis_replay(&analysis, ""), 0);
        assert_int_equal(analysis_peak(&analysis)->occupancy.size, totals->peak_bytes);
        finish(&analysis);
    }
}

static void every_object_is_in_one_row_or_one_sum(void **state)
{
    for (uint64_t round = 0, seed = 12; round < 40; round++) {
        struct analysis analysis;
        struct trace_capture *capture = play_world(&(struct world){0}, 100 * round, &seed);
        if (round % 2)
            play_destroy_device();
        read_model(&analysis, capture);

        struct trace_tally sums[TRACE_CORE_KINDS] = {0};
        life_sums_foreach (sum, &analysis.lifetimes.sums) {
            for (size_t i = 0; i < sum->batch_count; i++) {
                sums[lifetime_kind(&sum->example)].count += sum->batches[i].tally.count;
                sums[lifetime_kind(&sum->example)].bytes += sum->batches[i].tally.bytes;
            }
        }
        lifetimes_foreach (row, &analysis.lifetimes) {
            if (row->end == ROW_DESTROYED)
                tally_add(&sums[lifetime_kind(row)], row->as.created.size);
        }
        const struct trace_tally *live = analysis_end(&analysis)->kinds;
        const struct trace_tally *leaked = analysis_leaks(&analysis)->kinds;
        for (enum trace_kind kind = 0; kind < LENGTH(sums); kind++) {
            const struct trace_tally created = analysis_totals(&analysis)->created[kind];
            assert_int_equal(sums[kind].count + live[kind].count + leaked[kind].count,
                             created.count);
            assert_int_equal(sums[kind].bytes + live[kind].bytes + leaked[kind].bytes,
                             created.bytes);
        }
        finish(&analysis);
    }
}

static void count_allocations(void *count, struct lifetime *rows, size_t length, uint64_t until)
{
    for (size_t i = 0; i < length; i++) {
        assert_true(rows[i].to < until);
        *(uint64_t *)count += rows[i].role == ROLE_ALLOCATION;
    }
}

static void a_long_run_keeps_few_rows_and_can_replay_the_rest(void **state)
{
    struct analysis analysis;
    uint64_t seed = 13, allocations = 0;
    struct trace_capture *capture = play_world(&(struct world){0}, 300000, &seed);
    capture->info.process.use = true;
    read_model(&analysis, capture);
    assert_false(analysis.lifetimes.has_short_rows);
    const uint64_t created = analysis_totals(&analysis)->created[TRACE_KIND_ALLOCATION].count;
    assert_true(created > 10000);
    assert_in_range(analysis.lifetimes.ended_count, 1, 4000);

    assert_int_equal(short_lives_replay(&analysis, count_allocations, &allocations), 0);
    lifetimes_foreach (row, &analysis.lifetimes)
        allocations += row->role == ROLE_ALLOCATION && row->end != ROW_CHANGED;
    assert_int_equal(allocations, created);
    finish(&analysis);
}

/* The buffer that starts first, and of those the oldest; or -1. */
static int owner_of(const struct world *world, int memory, uint64_t byte)
{
    int owner = -1;
    for (int i = WORLD_SLOTS; i < 2 * WORLD_SLOTS; i++) {
        if (!world_covers(world, i, memory, byte))
            continue;
        const struct world_slot *slot = &world->slots[i],
                                *best = &world->slots[owner < 0 ? i : owner];
        if (slot->offset < best->offset ||
            (slot->offset == best->offset && slot->number <= best->number))
            owner = i;
    }
    return owner;
}

static uint64_t bytes_owned_by_textures(const struct world *world)
{
    uint64_t bytes = 0;
    for (int memory = 0; memory < WORLD_SLOTS; memory++) {
        for (uint64_t byte = 0; byte < world->slots[memory].size; byte++) {
            const int owner = owner_of(world, memory, byte);
            bytes += owner >= 0 && world->slots[owner].matches;
        }
    }
    return bytes;
}

static bool is_placed(const struct lifetime *row, const void *data)
{
    return row->placed;
}

static uint64_t sum_children(const struct group *group)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < group->count; i++)
        bytes += group->children[i]->resources.bytes;
    return bytes;
}

static void each_byte_has_one_owner(void **state)
{
    uint64_t shared = 0;
    for (uint64_t round = 0, seed = 14; round < 300; round++) {
        struct analysis analysis;
        struct world world = {0};
        read_model(&analysis, play_world(&world, 40 + round, &seed));
        const struct state *end = analysis_end(&analysis);
        struct tree tree = {{key_by_name, key_by_size}};
        tree_add_state(&tree, end, is_placed, NULL);

        assert_int_equal(tree.root.resources.bytes, end->occupancy.used);
        assert_int_equal(sum_children(&tree.root), end->occupancy.used);
        for (size_t i = 0; i < tree.root.count; i++)
            assert_int_equal(sum_children(tree.root.children[i]),
                             tree.root.children[i]->resources.bytes);
        const struct group *textures = tree_find(
            &tree, &tree.root, key_by_name(&(struct lifetime){.name = "texture 7"}, NULL));
        assert_int_equal(textures->resources.bytes, bytes_owned_by_textures(&world));
        shared += tree.root.shared;
        tree_clear(&tree);
        finish(&analysis);
    }
    assert_true(shared);
}

static void similar_names_differ_only_in_their_digits(void **state)
{
    static const char *const names[] = {"decal_7", "decal_12", "decal_", "decal 7", "2d_decal_7"};
    struct analysis analysis;
    struct trace_capture *capture = script_begin();
    for (uint64_t i = 0; i < LENGTH(names); i++) {
        play_allocate(i + 1, KIB, TRACE_HEAP_LOCAL);
        play_name(TRACE_KIND_ALLOCATION, i + 1, names[i]);
    }
    read_model(&analysis, capture);

    const struct state *end = analysis_end(&analysis);
    const struct groups exact = groups_find(end, is_allocation, NULL, key_by_name, MOST_BYTES, 9);
    const struct groups similar =
        groups_find(end, is_allocation, NULL, key_by_similar_name, MOST_BYTES, 9);
    assert_int_equal(exact.count, 5);
    assert_int_equal(similar.count, 3);
    assert_int_equal(similar.at[0].allocations.count, 3);
    assert_true(similar.at[0].names_differ);
    free(exact.at);
    free(similar.at);
    finish(&analysis);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_peak_and_the_end_are_as_the_ledger_has_them),
        cmocka_unit_test(every_object_is_in_one_row_or_one_sum),
        cmocka_unit_test(a_long_run_keeps_few_rows_and_can_replay_the_rest),
        cmocka_unit_test(each_byte_has_one_owner),
        cmocka_unit_test(similar_names_differ_only_in_their_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
