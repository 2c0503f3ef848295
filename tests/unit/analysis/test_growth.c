/* Seeded runs of programs with and without a leak, each in an engine with random habits and noise.
 * VKRMV_TEST_SEEDS=FIRST,COUNT tries other seeds, and prints the share of each scenario. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/unit/analysis/engine.h"

#define MOST_HELD 1024

/* The callers. What is made by LEAK is the culprit. */
enum {
    LEAK = 1,
    START,
    STREAM,
    TRANSIENT,
    LEVEL,
    CACHE,
};

static uint64_t any_size(void)
{
    return (1 + pick(16)) * 64 * KIB;
}

/* ---- What goes on beside the scenario ------------------------------------------------------- */

static struct {
    thing slots[MOST_HELD];
    uint64_t slot_count, period; /* One slot is replaced in so many frames. */
    bool has_transients;
} noise;

static void start_noise(uint64_t slots, uint64_t period)
{
    noise.slot_count = slots;
    noise.period = period;
    noise.has_transients = pick(2);
    for (uint64_t i = 0; i < slots; i++)
        noise.slots[i] = make_buffer(START, any_size());
}

static void frames(uint64_t count)
{
    while (count--) {
        if (noise.slot_count && !pick(noise.period)) {
            thing *slot = &noise.slots[pick(noise.slot_count)];
            release(*slot);
            *slot = make_buffer(STREAM, any_size());
        }
        if (noise.has_transients && !pick(3))
            release(make_buffer(TRANSIENT, any_size()));
        end_frame();
    }
}

/* Loads a level over a few frames and plays it. All but `leaked` of its things are released. */
static void play_level(unsigned line, uint64_t things, uint64_t length, uint64_t leaked)
{
    thing level[64];
    for (uint64_t i = 0; i < things; i++) {
        level[i] = make_buffer(line, 4 * MIB);
        frames(i % 4 == 3);
    }
    frames(length);
    for (uint64_t i = leaked; i < things; i++)
        release(level[i]);
}

/* ---- Leaks ---------------------------------------------------------------------------------- */

static void each_frame(void)
{
    for (uint64_t left = 100 + pick(300); left--; frames(1))
        make_buffer(LEAK, 4 * KIB);
}

static void now_and_then(void)
{
    for (uint64_t left = 600; left--; frames(1)) {
        if (!pick(20))
            make_buffer(LEAK, any_size());
    }
}

static void from_late_on(void)
{
    frames(200 + pick(200));
    for (uint64_t left = 100; left--; frames(2))
        make_buffer(LEAK, 4 * KIB);
}

static void after_loading_by_the_same_code(void)
{
    for (uint64_t left = 50 + pick(100); left--; frames(left % 2))
        make_buffer(LEAK, any_size());
    for (uint64_t left = 30; left--; frames(20))
        make_buffer(LEAK, 64 * KIB);
}

static void each_level(void)
{
    for (uint64_t left = 5 + pick(6); left--; frames(pick(20))) {
        make_target(LEAK, 2 * MIB);
        play_level(LEVEL, 6 + pick(24), 60 + pick(60), 0);
    }
}

static void behind_a_loader(void)
{
    for (uint64_t left = 6 + pick(7); left--;)
        play_level(LEAK, 8 + pick(16), 50 + pick(30), 1);
}

static void each_level_and_then_a_menu(void)
{
    each_level();
    frames(100 + pick(300));
}

static void each_frame_and_then_a_menu(void)
{
    thing level[32];
    for (size_t i = 0; i < LENGTH(level); i++)
        level[i] = make_buffer(LEVEL, 4 * MIB);
    for (uint64_t left = 400; left--; frames(1))
        make_buffer(LEAK, 4 * KIB);
    for (size_t i = 0; i < LENGTH(level); i++)
        release(level[i]);
    frames(50 + pick(250));
}

static void resize(bool leaks)
{
    thing target = make_target(START, 2 * MIB);
    frames(100 + pick(300));
    for (uint64_t left = 8 + pick(30); left--; frames(1 + pick(3))) {
        if (!leaks)
            release(target);
        target = make_target(LEAK, MIB + any_size());
    }
    frames(pick(400));
}

static void in_a_burst_of_resizes(void)
{
    resize(true);
}

static void in_one_enlarged_buffer(void)
{
    thing buffer = 0;
    for (uint64_t i = 1; i < 200; i++, frames(3)) {
        const thing larger = make_buffer(LEAK, i * 16 * KIB);
        release(buffer);
        buffer = larger;
    }
}

/* ---- Sound programs ------------------------------------------------------------------------- */

static void only_noise(void)
{
    frames(100 + pick(1000));
}

static void slow_slots(void)
{
    start_noise(64 << pick(3), 5 + pick(30));
    frames(200 + pick(800));
}

static void levels(void)
{
    for (uint64_t left = 3 + pick(10); left--; frames(pick(20)))
        play_level(LEVEL, 6 + pick(24), 40 + pick(120), 0);
}

static void ever_larger_levels(void)
{
    for (uint64_t i = 0, count = 4 + pick(9); i < count; i++)
        play_level(LEVEL, 6 + 4 * i, 60, 0);
}

static void ever_larger_buffers(void)
{
    for (uint64_t i = 1, count = 4 + pick(12); i <= count; i++) {
        const thing level = make_buffer(LEVEL, i * 256 * KIB);
        frames(50);
        release(level);
    }
}

static void cache_that_fills_at_once(void)
{
    const uint64_t period = 1 + pick(10), count = 200 / period;
    for (uint64_t i = 0; i < count; i++, frames(period))
        make_buffer(CACHE, 256 * KIB);
    frames(80 + pick(600));
}

/* Each request is for a random one of a fixed set, so misses get rarer. */
static void cache_that_fills_by_chance(void)
{
    bool has[128] = {0};
    const uint64_t size = 24 + pick(100), period = 1 + pick(2);
    for (uint64_t left = size * (3 + pick(5)); left--; frames(period)) {
        const uint64_t wanted = pick(size);
        if (!has[wanted])
            make_buffer(CACHE, any_size());
        has[wanted] = true;
    }
}

/* A few entries are in much demand, and the one that was used longest ago makes room. */
static void cache_that_evicts(void)
{
    struct {
        thing held;
        uint64_t used;
    } entries[200] = {0};
    uint64_t room = 20 + pick(40);
    for (uint64_t now = 1; now < 800; now++, frames(1)) {
        const uint64_t wanted = pick(1 + pick(1 + pick(LENGTH(entries))));
        size_t oldest = wanted;
        entries[wanted].used = now;
        if (entries[wanted].held)
            continue;
        for (size_t i = 0; !room && i < LENGTH(entries); i++)
            oldest = entries[i].held && entries[i].used < entries[oldest].used ? i : oldest;
        release(entries[oldest].held);
        entries[oldest].held = 0;
        entries[wanted].held = make_buffer(CACHE, any_size());
        room -= room != 0;
    }
}

static void random_lifetimes(void)
{
    thing alive[MOST_HELD];
    uint64_t count = 0;
    const uint64_t life = 20 + pick(100);
    for (uint64_t left = 900; left--; frames(1)) {
        if (!pick(4))
            alive[count++] = make_buffer(CACHE, any_size());
        for (uint64_t i = 0; i < count; i++) {
            if (!pick(life)) {
                release(alive[i]);
                alive[i] = alive[--count];
            }
        }
    }
}

static void piles_that_each_level_frees(void)
{
    thing pile[MOST_HELD];
    for (uint64_t left = 3 + pick(6); left--;) {
        const uint64_t count = 40 + pick(30);
        for (uint64_t i = 0; i < count; i++, frames(2))
            pile[i] = make_buffer(LEVEL, any_size());
        for (uint64_t i = 0; i < count; i++)
            release(pile[i]);
    }
}

static void a_few_late_loads(void)
{
    for (uint64_t left = 3 + pick(3); left--; frames(1 + pick(300)))
        make_buffer(CACHE, any_size());
}

static void sound_resizes(void)
{
    resize(false);
}

/* ---- Running them --------------------------------------------------------------------------- */

struct scenario {
    const char *name;
    void (*play)(void);
    bool needs_stacks; /* Without them, it cannot be told from the noise. */
};

#define SCENARIO(name, ...)      \
    {                            \
#name, name, __VA_ARGS__ \
    }

static const struct scenario leaks[] = {
    SCENARIO(each_frame),
    SCENARIO(now_and_then, true),
    SCENARIO(from_late_on),
    SCENARIO(after_loading_by_the_same_code, true),
    SCENARIO(each_level),
    SCENARIO(behind_a_loader, true),
    SCENARIO(each_level_and_then_a_menu),
    SCENARIO(each_frame_and_then_a_menu, true),
    SCENARIO(in_a_burst_of_resizes),
    SCENARIO(in_one_enlarged_buffer, true),
};

static const struct scenario sound[] = {
    SCENARIO(only_noise),
    SCENARIO(slow_slots),
    SCENARIO(levels),
    SCENARIO(ever_larger_levels),
    SCENARIO(ever_larger_buffers),
    SCENARIO(cache_that_fills_at_once),
    SCENARIO(cache_that_fills_by_chance),
    SCENARIO(cache_that_evicts),
    SCENARIO(random_lifetimes),
    SCENARIO(piles_that_each_level_frees),
    SCENARIO(a_few_late_loads),
    SCENARIO(sound_resizes),
};

/* A leak must be the only entry, and have bytes. A sound run must have none. */
static bool is_judged_right(const struct scenario *scenario, uint64_t seed, bool has_leak)
{
    uint64_t habits = seed * 7919;
    const struct engine_options options = {
        seed, .has_stacks = random_below(&habits, 4) || (has_leak && scenario->needs_stacks),
        .has_blocks = random_below(&habits, 2), .presents = random_below(&habits, 4),
        .lag = 2 * random_below(&habits, 2)};
    struct trace_capture *capture = engine_start(options);
    start_noise(pick(4) ? 12 << pick(3) : 0, 4 + pick(10));
    scenario->play();
    engine_stop(pick(4) ? 0 : 2);

    struct analysis analysis;
    analysis_open(&analysis, "script", capture, NULL);
    analysis_follow_model(&analysis);
    assert_int_equal(analysis_read(&analysis), 0);
    const struct accumulation *all = analysis_accumulation(&analysis);
    bool is_right = all->sure_count == has_leak;
    if (has_leak && is_right)
        is_right = accumulation_bytes(all) > 0 &&
                   all->hoards[0].pile->example.role == ROLE_RESOURCE &&
                   all->hoards[0].pile->example.as.created.stack == (options.has_stacks ? LEAK : 0);
    analysis_close(&analysis);
    script_end();
    return is_right;
}

/* At most so many in a hundred runs of all may be wrong, and three times as many of any one. */
static void assert_mostly_right(const struct scenario *all, size_t count, bool has_leak,
                                unsigned percent)
{
    const char *chosen = getenv("VKRMV_TEST_SEEDS");
    char *comma = NULL;
    const uint64_t first = chosen ? strtoull(chosen, &comma, 10) : 0;
    const uint64_t seeds = comma && *comma ? strtoull(comma + 1, NULL, 10) : 40;
    uint64_t total = 0, worst = 0;
    for (const struct scenario *scenario = all; scenario < all + count; scenario++) {
        uint64_t wrong = 0;
        for (uint64_t seed = first; seed < first + seeds; seed++)
            wrong += !is_judged_right(scenario, seed, has_leak);
        if (chosen || wrong)
            print_message("%s: %d of %d wrong\n", scenario->name, (int)wrong, (int)seeds);
        total += wrong;
        worst = wrong > worst ? wrong : worst;
    }
    assert_in_range(100 * total, 0, percent * seeds * count);
    assert_in_range(100 * worst, 0, 3 * percent * seeds);
}

static void leaks_are_found_with_their_culprit(void **state)
{
    assert_mostly_right(leaks, LENGTH(leaks), true, 5);
}

static void sound_programs_are_left_alone(void **state)
{
    assert_mostly_right(sound, LENGTH(sound), false, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(leaks_are_found_with_their_culprit),
        cmocka_unit_test(sound_programs_are_left_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
