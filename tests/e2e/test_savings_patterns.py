"""Each kind of waste gets its advice with the right figure, and its sound twin gets none."""

from pathlib import Path

import pytest

import amdgpu
import mock
from harness import KIB, MIB, built, capture, layered, run, vkrmv
from reports import report

FRAMES = "repeat 40; submit; present; end;"


def play(script, use="true", **options):
    return capture(built("play"), script, use=use, **options)


def buffer(name, size="8MiB", usage=0):
    return f"buffer {name} {size} usage={usage}; back {name} {name}-memory; name {name} {name};"


def inside(name, size, offset=0):
    return f"buffer {name} {size}; bind {name} block {offset}; name {name} {name};"


SINK = buffer("sink", "256")
# In each step the sink is read, so that it is needed.
BUSY = "repeat 30; copy sink sink to=4; end;"


def savings(path, *patterns):
    return [each for each in report(path)["savings"] if not patterns or each["pattern"] in patterns]


def advice(path):
    """The first entry of each name: its pattern, its doubt or whether it is certain, its bytes."""
    return {each["example"]["name"]: (each["pattern"], each["doubt"] or each["certain"],
                                      each["bytes"]) for each in reversed(savings(path))}


def withheld(path):
    return {each["doubt"]: each["objects"]["bytes"] for each in report(path)["use"]["withheld"]}


def waste_status(path, limit):
    return vkrmv("check", path, "--max-waste", limit, status=None).returncode


@pytest.mark.sanitized
@pytest.mark.parametrize("scenario, pattern, at_peak, at_steady", [
    ("own_mips", "never_read", 21 * MIB // 16, 21 * MIB // 16),
    ("levels", "unused_mip_levels", 5 * MIB // 16, 5 * MIB // 16),
    ("layers", "unused_layers", 5 * MIB, 5 * MIB),
    ("stored_depth", "could_be_transient", MIB, MIB),
    ("stencil", "unused_stencil", MIB, MIB),  # Lavapipe gives such a texel eight bytes.
    ("scratch", "oversized_buffers", 0, 16 * MIB - 256 * KIB),
    ("uniforms", "partly_used", 15 * MIB, 15 * MIB),
    ("vertices", "partly_used", 14 * MIB, 14 * MIB),
    ("fences", "kept_after_last_use", 30 * MIB, None),
    ("timeline", "kept_after_last_use", 30 * MIB, None),
    ("structures", "uncompacted_structures", 4 * MIB, 4 * MIB),
])
def test_what_commands_leave_unused(scenario, pattern, at_peak, at_steady):
    def found(*arguments):
        path = capture(built("spares"), scenario, *arguments, use="true",
                       env=mock.driver() if scenario == "structures" else None)
        return [each for each in savings(path) if each["pattern"] != "uncompressed_textures"]

    [saving] = found()
    assert (saving["pattern"], saving["bytes"]) == (pattern, at_peak)
    assert at_steady in (None, saving["steady_bytes"])
    assert saving["certain"] == (pattern in ("never_read", "kept_after_last_use"))
    assert found("sound") == []


def test_content_is_to_be_loaded_on_demand_and_use_removes_no_advice():
    with_use = savings(capture(built("spares"), "own_mips", use="true"))
    [without] = savings(capture(built("spares"), "own_mips"))
    assert "on demand" in with_use[0]["advice"]
    assert (with_use[1]["pattern"], with_use[1]["bytes"]) == (without["pattern"], without["bytes"])


def test_a_ring_is_judged_by_what_passes_through_it():
    """Each step takes the next of its 64 parts, so four steps need four."""
    steps = "".join(f"copy ring sink from={i % 64 * 256 * KIB};" for i in range(130))
    [saving] = savings(play(SINK + buffer("ring", "16MiB") + "map ring-memory; map sink-memory;"
                            + steps))
    assert (saving["pattern"], saving["steady_bytes"]) == ("oversized_buffers", 15 * MIB)


def test_what_is_read_through_a_buffer_over_its_block_is_withheld_and_counted():
    path = play(SINK + "allocate block 8MiB;" + inside("all", "8MiB") + inside("mesh", "4MiB")
                + "fill mesh; repeat 30; copy all sink; end;" + BUSY)
    assert (advice(path), withheld(path)) == ({}, {"covered": 4 * MIB})


def test_doubt_about_an_alias_covers_only_what_it_overlaps():
    path = play(SINK + "allocate block 32MiB;" + inside("log", "8MiB") + inside("head", "256")
                + inside("apart", "4MiB", "8MiB") + inside("unfilled", "256", "16MiB")
                + "fill log; fill apart; repeat 30; copy head sink; copy unfilled sink; end;"
                "destroy head unfilled;" + BUSY)
    assert advice(path) == {"log": ("never_read", "alias", 8 * MIB - 256),
                            "apart": ("never_read", True, 4 * MIB)}


def test_a_later_buffer_may_read_what_an_earlier_one_left():
    path = play(SINK + "allocate block 16MiB;" + inside("writer", "8MiB") + "fill writer;"
                "destroy writer;" + inside("heir", "1MiB") + "fill heir size=4;"
                "repeat 30; copy heir sink from=512KiB; copy sink sink to=4; end")
    assert advice(path)["writer"] == ("never_read", "alias", 7 * MIB)


@pytest.mark.parametrize("script, pattern", [
    ("fill mesh; destroy mesh;" + inside("all", "8MiB") + "copy all sink;", "never_read"),
    (inside("all", "8MiB") + "fill all; submit 20; copy mesh sink size=256; fill mesh;",
     "created_before_first_use")], ids=["reads later", "writes earlier"])
def test_contents_may_pass_through_a_buffer_over_the_block(script, pattern):
    path = play(SINK + "allocate block 8MiB;" + inside("resident", "256", "4MiB")
                + inside("mesh", "4MiB") + script + BUSY)
    assert [each["doubt"] for each in savings(path, pattern)] == ["alias"]


MAPPED_BLOCK = (SINK + "allocate block 16MiB;" + inside("far", "8MiB", "8MiB")
                + inside("near", "2MiB") + "map block size=256; fill far;")


def test_doubt_about_a_mapping_covers_only_its_range():
    assert advice(play(MAPPED_BLOCK + BUSY)) == {"far": ("never_read", True, 8 * MIB),
                                                 "near": ("never_used", "mapped", 2 * MIB)}


def test_what_lies_in_a_block_that_is_mapped_whole_is_possible():
    path = play(MAPPED_BLOCK.replace("size=256", "").replace("16MiB", "64MiB") + BUSY)
    assert advice(path)["far"] == ("never_read", "mapped", 8 * MIB)
    assert waste_status(path, 0) == 0


@pytest.mark.parametrize("before, after, sureness", [
    ("", "", "mapped"), ("", "submit 5; unmap source-memory;", "mapped"),
    ("unmap source-memory;", "", True),
    ("unmap source-memory;", "submit 5; map source-memory; unmap source-memory;", "mapped")])
def test_the_cpu_may_need_it_if_it_is_mapped_after_its_last_use(before, after, sureness):
    path = play(SINK + buffer("source") + f"map source-memory; {before} copy source sink; {after}"
                + BUSY)
    [saving] = savings(path, "kept_after_last_use")
    assert (saving["doubt"] or saving["certain"]) == sureness


@pytest.mark.parametrize("pause, sureness", [(30, "returns"), (5, True)])
def test_what_has_come_back_after_as_long_a_pause_may_again(pause, sureness):
    path = play(SINK + buffer("table") + f"fill table; copy table sink; submit {pause};"
                "copy table sink;" + BUSY)
    [saving] = savings(path, "kept_after_last_use")
    assert (saving["doubt"] or saving["certain"]) == sureness


@pytest.mark.parametrize("length", [30, 3000])
@pytest.mark.parametrize("overlap, old_size", [(2, 8), (15, 1)])
def test_an_overlap_at_the_peak_is_found_however_long_the_run(length, overlap, old_size):
    path = play(SINK + buffer("old", f"{old_size}MiB") + "fill old; copy old sink;"
                f"submit {overlap};" + buffer("new", "16MiB") + "destroy old old-memory; fill new;"
                f"repeat {length}; copy new sink; end", env=mock.driver())
    assert advice(path)["old"] == ("kept_after_last_use", True, old_size * MIB)


def test_what_was_in_use_when_the_run_was_stopped_is_not_kept_too_long():
    path = play(SINK + buffer("target") + "fill target; repeat 20; copy target sink; end;"
                + buffer("next") + "exit")
    assert [each for each in savings(path) if each["certain"]] == []


def test_an_overlap_that_comes_again_is_one_entry():
    path = play(SINK + buffer("level0") + "fill level0;" + "".join(
        f"repeat 20; copy level{i} sink; end; submit;" + buffer(f"level{i + 1}")
        + f"destroy level{i} level{i}-memory; fill level{i + 1};" for i in range(4))
        + "copy level4 sink; copy sink sink to=4")
    [saving] = savings(path, "kept_after_last_use")
    assert (saving["bytes"], saving["certain"]) == (8 * MIB, True)


@pytest.mark.parametrize("before", ["", FRAMES])
def test_loading_counts_as_time_within_one_frame(before):
    path = play(SINK + before + "repeat 16; buffer staging%i 1MiB; back staging%i memory%i;"
                "map memory%i; unmap memory%i; copy staging%i sink size=256; end;"
                "repeat 16; destroy staging%i memory%i; end;" + FRAMES, env=mock.driver())
    [saving] = savings(path, "kept_after_last_use")
    assert (saving["bytes"], saving["steady_bytes"], saving["certain"]) == (15 * MIB, 0, True)


@pytest.mark.parametrize("use", ["true", "false"])
def test_staging_that_piles_up(use):
    path = play(SINK + "repeat 40; buffer staging%i 4MiB; back staging%i memory%i; map memory%i;"
                "end; repeat 40; copy staging%i sink; end;"
                "repeat 40; destroy staging%i memory%i; end; submit 500", use, env=mock.driver())
    [saving] = savings(path, "staging_at_peak")
    assert (saving["bytes"], saving["steady_bytes"]) == (160 * MIB - 16 * MIB, 0)


def test_a_run_that_never_submits_gets_no_advice_from_use():
    path = play(buffer("unused"))
    assert (savings(path), waste_status(path, "1GiB")) == ([], 2)


def test_waste_passes_only_if_unknown_bytes_could_not_change_that():
    path = play(SINK + buffer("video", usage=0x2000) + buffer("unused", "1MiB") + BUSY)
    assert withheld(path) == {"unknown": 8 * MIB}
    assert [waste_status(path, limit) for limit in ("0", "1MiB", "8MiB", "9MiB")] == [1, 2, 2, 0]


def test_entries_are_merged_by_folder_ranked_and_worth_a_hundredth():
    def image(name, side):
        return f"image {name} {side} {side} format=43 usage=5; back {name} m; name {name} {name};"

    path = play(SINK + image("ui/a.png", 256) + image("ui/b.png", 256) + image("sky/a.png", 256)
                + buffer("crumb", "1KiB") + buffer("spare", "1MiB") + BUSY, env=mock.driver())
    assert [(each["example"]["name"], each["objects"]["count"], each["bytes"], each["steady_bytes"])
            for each in savings(path)] == [
        ("spare", 1, MIB, MIB), ("ui/a.png", 2, 512 * KIB, 512 * KIB),
        ("sky/a.png", 1, 256 * KIB, 256 * KIB)]
    assert report(path)["use"]["waste_bytes"] == MIB + 769 * KIB
    assert "crumb" in vkrmv("check", path, "--max-waste", 0, status=1).stdout


def test_duplicates_are_alive_together_and_alike():
    path = play("repeat 4; image a%i 256 256; back a%i m; name a%i brick.png; end;"
                "image b 256 256 format=43; back b m; name b brick.png;"
                "repeat 3; image c 256 256; back c n; name c wood.png; submit 9; destroy c n; end",
                use="false", env=mock.driver())
    [saving] = savings(path, "duplicates")
    assert (saving["objects"]["count"], saving["bytes"]) == (3, 768 * KIB)


@pytest.mark.parametrize("count, expected", [(3, []), (6, [5 * MIB])])
def test_a_working_buffer_for_each_frame_in_flight_is_no_duplicate(count, expected):
    path = play(f"repeat {count};" + buffer("particles", "1MiB", 0x20) + "end; submit 20", "false",
                env=mock.driver())
    assert [each["bytes"] for each in savings(path, "duplicates")] == expected


def test_a_wide_shadow_map():
    path = play("image map 2048 2048 format=126 usage=0x24; back map m;"
                "image scene 2048 1024 format=126 usage=0x24; back scene n; submit 20",
                use="false", env=mock.driver())
    assert [(each["pattern"], each["bytes"]) for each in savings(path)] == [
        ("wide_shadow_maps", 8 * MIB)]


def test_one_block_that_a_small_resource_keeps_shows_where_that_was_made():
    path = play("allocate block 64MiB;" + inside("opener", "48MiB") + "image icon 64 64;"
                "bind icon block 48MiB; submit 5; destroy opener; submit 50", use="false",
                stacks=1, env=mock.driver())
    [saving] = savings(path)
    assert (saving["pattern"], saving["bytes"], saving["steady_bytes"]) == (
        "pinned_blocks", 0, 64 * MIB - 16 * KIB)
    assert "run_image" in saving["site"]


@pytest.mark.parametrize("script, expected", [
    ("allocate block 64MiB; submit 100; free block", ["empty_blocks"]),
    ("submit 50; allocate block 64MiB; submit 2; free block; submit 50", []),
    ("allocate block 64MiB; repeat 20; submit 5;" + inside("a", "60MiB") + "submit; destroy a; end",
     []),
    ("allocate block 64MiB; repeat 100;" + inside("a", "1MiB") + "submit; destroy a; end", []),
], ids=["forgotten", "freed soon", "refilled", "passed through"])
def test_only_a_block_that_stays_empty_is_to_be_freed(script, expected):
    path = play(script, "false", env=mock.driver())
    assert [each["pattern"] for each in savings(path)] == expected


@pytest.mark.parametrize("gpus, memory, expected", [
    ("discrete", "system", [8 * MIB]), ("discrete", "invisible", []), ("integrated", "0", [])])
def test_what_every_frame_reads_from_system_memory(gpus, memory, expected):
    path = play(f"allocate block 8MiB type={memory}; buffer mesh 8MiB usage=0x83; bind mesh block;"
                + SINK + "fill mesh; repeat 30; copy mesh sink size=8MiB; present; end",
                env=mock.driver(gpus=gpus))
    assert [each["misplaced_bytes"] for each in savings(path, "in_system_memory")] == expected


@pytest.mark.large
@pytest.mark.parametrize("memory, expected", [("system", [8 * MIB]), ("cached", [])])
def test_readback_from_an_uncached_type(memory, expected):
    path = play(f"allocate block 8MiB type={memory};" + inside("frame", "8MiB")
                + "repeat 20; fill frame; map block; unmap block; end", env=amdgpu.node())
    assert [each["misplaced_bytes"] for each in savings(path)] == expected


def test_ranges_mappings_pauses_and_waits_survive_folding():
    script = (MAPPED_BLOCK + buffer("pool", "16MiB") + buffer("table", "4MiB")
              + buffer("done", "1MiB")
              + "unmap block; fill done; copy done sink; fill pool size=1MiB; fill table;"
              "submit 300; copy table sink; submit 5; churn 60000;" + buffer("late", "32MiB")
              + "fill late; repeat 30; copy pool sink; copy late sink; copy sink sink to=4; end;"
              "raise 9")
    found = []
    for name, history in ("whole", "1GiB"), ("folded", "1MiB"):
        run(built("play"), script, status=-9,
            env=layered(mock.driver(), output=name, use="true", max_history=history))
        [journal] = Path().glob(f"{name}*")
        assert bool(report(journal)["folded"]) == (name == "folded")
        found.append(advice(journal))
    assert found[0] == {
        "pool": ("partly_used", False, 15 * MIB), "far": ("never_read", True, 8 * MIB),
        "table": ("kept_after_last_use", "returns", 4 * MIB),
        "near": ("never_used", "mapped", 2 * MIB), "done": ("kept_after_last_use", True, MIB)}
    # An alias that came and went in the folded part would have left no trace.
    assert found[1] == {**found[0], "far": ("never_read", "folded", 8 * MIB)}
