"""Memory bugs of the kinds that people report, each with its right answer."""

from pathlib import Path

import pytest

from harness import KIB, MIB, vkrmv
from reports import play, report, valid_json, words


def check(path, *arguments, budget=None, status=0):
    if budget is not None:
        Path("budget.ini").write_text(budget)
        arguments += ("--budget", "budget.ini")
    done = vkrmv("check", path, *arguments, status=status)
    return words(done.stdout + done.stderr)


def text(path, *arguments):
    return words(vkrmv("report", path, "--full", *arguments).stdout)


def rise(step, count=100, size="64KiB"):
    """A script that keeps one allocation for each step, and one that frees them all."""
    return (f"repeat {count}; allocate m%i {size}; {step}; end;", f"repeat {count}; free m%i; end;")


def test_a_rise_after_the_last_present_is_growth_per_submit():
    path = play("present 120;" + "".join(rise("submit")))
    growth = report(path)["growth"]
    assert (growth["bytes"], growth["per"], growth["steps"]) == (64 * KIB, "submit", 100)
    assert "over the 100 submits after the last present" in text(path)
    assert "64.0 KiB/submit" in check(path, "--max-growth", "1KiB", status=1)


@pytest.mark.parametrize("clock", ["present 50", "submit 50", "present 50; submit 3"])
def test_a_rise_after_every_clock_has_stopped_never_passes(clock):
    path = play(f"{clock};" + "".join(rise("sleep 0")))
    assert report(path)["growth"]["overrun_bytes"] == 100 * 64 * KIB
    assert "Growth unknown" in text(path)
    assert "6.25 MiB after its frames" in check(path, "--max-growth", "1GiB", status=2)
    assert "100 allocations after" in check(path, "--max-object-growth", "9", status=2)


def test_what_each_frame_makes_for_itself_is_no_rise_after_the_last():
    frame = "repeat 30; allocate m%i 4KiB; end; repeat 30; free m%i; end;"
    check(play(f"repeat 20; {frame} present; end; {frame}"), "--max-growth", "0",
          "--max-object-growth", "0")


@pytest.mark.parametrize("step, unit", [("submit", "submit"), ("present", "frame")])
def test_a_long_rise_that_is_freed_later_is_mentioned_and_fails_nothing(step, unit):
    path = play("present 20;" + "".join(rise(step, 150)) + "present 100")
    freed = report(path)["freed_rise"]
    assert (freed["bytes"], freed["per"], freed["to_bytes"]) == (64 * KIB, unit, 150 * 64 * KIB)
    assert "A long rise that was freed later" in text(path)
    check(path, "--max-growth", "0")


def test_aliases_grow_once_and_their_origin_counts_each_byte_once():
    path = play("allocate block 1GiB; repeat 60; buffer a%i 1MiB; buffer b%i 1MiB;"
                "bind a%i block %iMiB; bind b%i block %iMiB; present; end; exit", stacks=1)
    entry = report(path)
    assert [entry["growth"]["bytes"], *(row["growth_bytes"] for row in entry["growth"]["origins"]),
            entry["peak_used_bytes"]] == [MIB, MIB, 60 * MIB]
    assert sum(group["resources"]["bytes"]
               for group in entry["at"]["groups"]["site"]["largest"]) == 60 * MIB


def test_growth_rows_are_of_what_grows():
    leak = "repeat 100; allocate {}%i 4KiB; present; end;".format
    path = play("allocate large 64MiB;" + leak("a") + "allocate level 900MiB type=system;" +
                leak("b") + "exit")
    [row] = report(path)["growth"]["origins"]
    assert (row["growth_bytes"], row["example"]["bytes"]) == (4 * KIB, 4 * KIB)


def test_buffers_that_never_get_memory_grow_in_number():
    path = play("repeat 90; buffer b%i 256; present 3; end; repeat 90; destroy b%i; end")
    assert report(path)["object_growth"]["kinds"]["buffer"]["rate"] == pytest.approx(1 / 3, 0.01)
    assert "1 buffer about every 3 frames" in text(path)
    assert "no growth" not in text(path).lower()
    assert "FAIL object-growth 1/frame" in check(path, "--max-object-growth", "0", status=1)


def test_a_passing_check_lists_what_it_saw_and_had_no_limit_for():
    path = play(rise("present")[0])
    unlimited = check(path, "--max-peak", "1GiB").split("Seen, and not limited")[1]
    assert "(--max-leaked)" in unlimited and "(--max-growth)" in unlimited
    assert "not limited" not in check(path, "--max-leaked", "1GiB", "--max-growth", "1GiB")


def test_a_limit_on_a_count_blames_the_most_objects_first():
    path = play("repeat 3; allocate t%i 8MiB; name t%i terrain %i; end;"
                "repeat 50; allocate m%i 256; name m%i material %i; end")
    for limit in ("allocations", "leaked-objects"):
        said = check(path, f"--max-{limit}", "40", status=1)
        assert said.index('allocations like "material') < said.index("terrain")
    check(path, budget="leaked-objects = 3\n[suppress]\nname = material*")


PINNED = """
    repeat 8; allocate block%i 16MiB; buffer kept%i 1MiB; bind kept%i block%i; name kept%i menu %i
        buffer level%i 15MiB; bind level%i block%i 1MiB; end
    present 50; repeat 8; destroy level%i; end; present {}; repeat 8; destroy kept%i block%i; end"""


@pytest.mark.sanitized
def test_slack_that_lasts_is_found_with_the_survivors_that_pin_it():
    path = play(PINNED.format(200))
    held = report(path)["held_slack"]
    assert (held["bytes"], held["steps"], held["of_steps"]) == (120 * MIB, 200, 250)
    assert [(row["count"], row["bytes"]) for row in held["survivors"]] == [(8, 8 * MIB)]
    assert "1.00 MiB: menu 0" in check(path, "--max-held-slack", "90%", status=1)
    assert "(--max-held-slack)" in check(path, "--max-slack", "10%")
    check(play(PINNED.format(3)), "--max-held-slack", "0")
    check(play("allocate a 1MiB; submit 3"), "--max-held-slack", "1GiB", status=2)


def shadow_map(size, output="capture.rmv"):
    return play("allocate block 64MiB; name block pool; buffer tiny 4KiB; name tiny constants;"
                f"bind tiny block; buffer map {size}; name map shadow map; bind map block 1MiB;"
                "present 20; destroy tiny map block", output=output)


@pytest.mark.sanitized
def test_a_resource_that_grows_inside_its_block_is_caught_by_used():
    old, new = shadow_map("4MiB", "old.rmv"), shadow_map("16MiB", "new.rmv")
    vkrmv("check", old, "--init", "--budget", "made.ini")
    assert "FAIL used 16.0 MiB" in check(new, "--budget", "made.ini", status=1)
    vkrmv("diff", old, new, "--tolerance", "0")
    said = vkrmv("diff", old, new, "--tolerance", "0", "--used-tolerance", "10%", status=1).stdout
    assert "used bytes changed by +12.0 MiB" in words(said)
    [comparison] = valid_json("diff", old, new, "--used-tolerance", "12MiB")["comparisons"]
    assert (comparison["verdict"], comparison["new"]["used_bytes"]) == ("passed", 16 * MIB + 4096)
    check(new, budget="[name constants]\nused = 4KiB")
    check(new, budget="[name constants]\nused = 4095", status=1)


@pytest.mark.sanitized
def test_a_buffer_over_a_shared_block_is_opaque():
    path = play("allocate block 64MiB; buffer all 64MiB; name all Global buffer; bind all block;"
                "buffer texture 3MiB; bind texture block 1MiB; allocate own 2MiB;"
                "buffer whole 2MiB; bind whole own; present 20; destroy texture; present;"
                "destroy all block whole own")
    entry = report(path)
    at = entry["at"]
    assert [at[f"{key}_bytes"] for key in ("used", "opaque", "slack", "aliased")] == [
        5 * MIB, 61 * MIB, 0, 0]
    assert entry["peak_used_bytes"] == 5 * MIB
    assert "Global buffer" not in text(path).split("Command:")[0]
    for limit in ("slack", "held-slack"):
        assert "cannot be seen" in check(path, f"--max-{limit}", "60MiB", status=2)
        check(path, f"--max-{limit}", "61MiB")
    vkrmv("check", path, "--init", "--budget", "made.ini")
    check(path, "--budget", "made.ini")


def test_the_first_format_gives_no_verdict_on_objects_that_it_did_not_record():
    path = Path(__file__).parents[1] / "fixtures/capture-v1.rmv"
    assert not report(path)["leaked_objects"]["all_kinds"]
    assert "did not record views" in check(path, "--max-leaked-objects", "1000", status=2)
