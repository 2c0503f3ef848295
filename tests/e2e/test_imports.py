"""A buffer counts once however often it is imported, and imported memory has no slack."""

import random
from pathlib import Path

import pytest

import amdgpu
import mock
from harness import MIB, built, capture, report, rmvcheck, vkrmv

pytestmark = [pytest.mark.decoded, pytest.mark.sanitized]

PLANES = "import a x 12; bind a 0 6; import b x 12; bind b 8 2"


def record(steps, env=None, **settings):
    """On the mock, unless `env` selects a driver. An empty one selects lavapipe."""
    return capture(built("importer"), *steps.split("; "),
                   env=mock.driver() if env is None else env, **settings)


def figures(path, moment="end"):
    """The count of allocations; and the allocated, used and slack MiB."""
    at = report(path, "--at", moment)["at"]
    assert at["allocations"]["bytes"] == at["allocated_bytes"] == \
        sum(heap["allocations"]["bytes"] for heap in at["heaps"].values())
    return (at["allocations"]["count"],
            *(at[f"{key}_bytes"] / MIB for key in ("allocated", "used", "slack")))


@pytest.mark.parametrize("first, used", [("a", 2), ("b", 6)])
def test_a_file_counts_once_whichever_import_is_freed_first(first, used):
    path = record(f"file x 12; {PLANES}; free {first}")
    found = report(path)
    assert figures(path, "peak") == (2, 12, 8, 0)
    assert figures(path) == (1, 12, used, 0)
    assert (found["peak_bytes"], found["live_bytes"]) == (12 * MIB, 12 * MIB)
    assert (found["peak_used_bytes"], found["at"]["gaps"]) == (8 * MIB, 0)
    assert found["imported"] == {"count": 2, "bytes": 24 * MIB}


@pytest.mark.parametrize("driver", [
    pytest.param(dict, id="lavapipe"),
    pytest.param(amdgpu.node, id="radv", marks=pytest.mark.large)])
def test_memory_that_the_program_exported_and_imports_again(driver):
    path = record("allocate m 12; bind m 0 1; export m x; " + PLANES +
                  "; snapshot all; free m; snapshot imports; free a; free b", driver())
    assert figures(path, "all") == (3, 12, 8, 4)  # The program's own allocation has slack.
    assert figures(path, "imports") == (2, 12, 8, 0)
    assert figures(path) == (0, 0, 0, 0)
    assert (report(path)["peak_bytes"], report(path)["peak_used_bytes"]) == (12 * MIB, 8 * MIB)


def test_overlapping_host_memory():
    path = record("host a 4 8; bind a 0 4; host b 0 8; bind b 2 4; host c 20 1; snapshot all; "
                  "free b", {})
    assert figures(path, "all") == (3, 13, 6, 0)
    assert figures(path) == (2, 9, 4, 0)


@pytest.mark.parametrize("steps", [
    "file x 4; import a x 4; file x 4; import b x 4",
    "event x; import a x 4; event x; import b x 4",
    "disk x; import a x 4; disk x; import b x 4",
    "allocate a 4; export a x; allocate c 1; export c y; free c; import b y 4",  # A device node.
    "file x 4; file y 4; forbid; import a x 4; import b y 4"])
def test_different_buffers_are_never_taken_for_one(steps):
    assert figures(record(steps))[:2] == (2, 8)


def test_the_bytes_move_to_the_heap_of_the_import_that_is_left():
    path = record("file x 4; import a x 4 0; import b x 4 1; free a")
    heaps = report(path, "--at", "end")["at"]["heaps"]
    assert [heaps[name]["allocations"]["bytes"] for name in ("invisible", "system")] == [0, 4 * MIB]
    vkrmv("check", path, "--max-peak", "4MiB")


@pytest.mark.parametrize("steps, live", [(f"{PLANES}; destroy", 0),
                                         (f"import c x 12; device; {PLANES}; destroy", 12)])
def test_a_leaked_buffer_counts_once(steps, live):
    path = record(f"file x 12; {steps}")
    found = report(path)
    assert (found["leaked_bytes"], found["live_bytes"]) == (12 * MIB, live * MIB)
    assert figures(path, "peak")[1:] == (12, 8, 0)
    vkrmv("check", path, "--max-leaked", "12MiB", "--max-live", "12MiB")
    vkrmv("check", path, "--max-leaked", "11MiB", status=1)


@pytest.mark.parametrize("limit", ["peak", "live"])
@pytest.mark.parametrize("pattern", ["a", "b", "?"])
def test_a_limit_by_name_counts_the_buffer_for_any_of_its_imports(limit, pattern):
    path = record(f"file x 12; {PLANES}")
    for size, status in ((12, 0), (11, 1)):
        Path("budget").write_text(f"[name {pattern}]\n{limit} = {size}MiB\n")
        vkrmv("check", path, "--budget", "budget", status=status)


def test_the_slack_limits_pass_whatever_lies_in_imports():
    path = record("event x; import a x 32; file y 32; import b y 32; bind b 0 32; bind b 1 1; "
                  "submits 100")
    vkrmv("check", path, "--max-slack", "0", "--max-held-slack", "0")
    assert figures(path) == (2, 64, 1, 0)


def test_folding_keeps_what_is_shared():
    path = record(f"file x 12; {PLANES}; device; import c x 12; import d x 12; destroy; device; "
                  "import e x 16; host f 0 2; host g 1 2; allocate m 8; free m; churn; "
                  "snapshot late; free e; free f; submits 100", max_history="1MiB")
    found = report(path)
    assert found["folded"]["position"] > found["peak"]["position"]
    assert (found["leaked_bytes"], found["live_bytes"]) == (12 * MIB, 14 * MIB)
    assert found["held_slack"]["bytes"] == 0
    assert figures(path, "peak") == (6, 27, 8, 8)
    assert figures(path, "late") == (5, 19, 8, 0)
    assert figures(path) == (3, 14, 8, 0)
    rmvcheck(path)


def test_random_overlaps_add_up_to_their_union():
    chance = random.Random(1)
    steps, live, expected = [], {}, []
    for step in range(300):
        letter = chance.choice("abcdefgh")
        if live.pop(letter, None):
            steps.append(f"free {letter}")
        else:
            start, size = chance.randrange(40), chance.randrange(2, 20)
            offset = chance.randrange(size - 1)
            steps += [f"host {letter} {start} {size}", f"bind {letter} {offset} 1"]
            live[letter] = (range(start, start + size), start + offset)
        steps.append(f"snapshot s{step}")
        expected.append((len(live), len(set().union(*(span for span, _ in live.values()))),
                         len({used for _, used in live.values()}), 0))
    path = record("; ".join(steps))
    assert [figures(path, f"s{step}") for step in range(0, 300, 15)] == expected[::15]
    assert report(path)["peak_bytes"] == max(row[1] for row in expected) * MIB
    assert report(path)["peak_used_bytes"] == max(row[2] for row in expected) * MIB


@pytest.mark.large
def test_the_simulated_kernel_knows_every_export_of_a_buffer():
    path = record("allocate m 64; export m x; export m y; import a x 64" +
                  "; submits 1; sleep 200" * 4, amdgpu.node())
    sampled = report(path)["sampled"]
    assert (sampled["resident_vram_bytes"] // MIB, sampled["resident_gtt_bytes"] // MIB) == (64, 0)
