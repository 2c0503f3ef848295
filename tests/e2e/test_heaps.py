"""Vulkan's own heaps and memory types, failed allocations, and which drivers are believed."""

import json

import pytest

import amdgpu
from harness import FIXTURES, GIB, MIB, built, capture, run, vkrmv
from reports import play, report, valid_json, words

TWO_HEAPS, TILER = {"gpus": "two-heaps"}, {"gpus": "tiler"}
# The mock's heaps never fill, so what is to fail is larger than it allows.
SMALL_HEAP = {**TWO_HEAPS, "max_allocation": 64 * MIB}
FILL_AND_FALL_BACK = ("repeat 4; allocate a%i 64MiB type=1; end;"
                      "repeat 12; fail-allocate 65MiB type=1; allocate b%i 64MiB type=0; end;"
                      "repeat 4; free a%i; end; repeat 12; free b%i; end")
ATTACHMENT = 30965760
DRIVER_IDS = {"AMDVLK": 2, "RADV": 3, "NVIDIA": 4, "ANV": 6, "Turnip": 18}


def text(*arguments, **options):
    return words(vkrmv(*arguments, **options).stdout)


def heaps(entry, *keys):
    return [tuple(heap[key] for key in keys) for heap in entry["vulkan_heaps"]]


def test_a_small_heap_that_fills_is_not_hidden_by_a_large_one():
    path = play(FILL_AND_FALL_BACK, driver=SMALL_HEAP)
    entry = report(path)
    assert heaps(entry, "index", "size", "device_local", "peak_bytes", "failures") == [
        (0, 3840 * MIB, True, 768 * MIB, 0), (1, 256 * MIB, True, 256 * MIB, 12)]
    assert [kind["vulkan_heap"] for kind in entry["memory_types"]] == [0, 1]
    assert entry["heaps"]["local"]["peak_bytes"] == GIB
    shown = text("report", "--full", path)
    assert "Heap full 256.0 MiB allocated in heap 1 (CPU-visible VRAM), 100%" in shown
    assert "1 CPU-visible VRAM 256.0 MiB 4 0 B 256.0 MiB 256.0 MiB 100%" in shown
    assert "25%" not in shown and "Over size" not in shown


def test_failures_are_listed_limited_and_compared():
    path = play(FILL_AND_FALL_BACK, driver=SMALL_HEAP, stacks=1)
    passed = text("check", path, "--max-leaked", 0)
    assert "Failed 12 allocations (--max-failures)" in passed and "Heap full" in passed
    assert "not limited" not in text("check", path, "--max-failures", 12)
    failed = text("check", path, "--max-failures", 11, "--tolerance", "50%", status=1)
    assert "65.0 MiB VK_ERROR_OUT_OF_DEVICE_MEMORY in heap 1 (CPU-visible VRAM)" in failed
    assert "run_fail_allocate" in failed and "and 6 more" in failed
    assert "failures = 12 " in text("check", path, "--init")

    fixed = play("allocate a 64MiB type=1; free a", "fixed.rmv", TWO_HEAPS)
    shown = text("diff", fixed, path)
    assert "Failed 0 12 +12" in shown
    assert "In heap 1 (CPU-visible VRAM) 64.0 MiB 256.0 MiB" in shown
    assert valid_json("diff", fixed, path)["comparisons"][0]["new"]["failures"] == 12


def test_a_failure_in_an_empty_heap_does_not_make_it_full():
    shown = text("report", "--full", play("fail-allocate 1GiB type=1", driver=SMALL_HEAP))
    assert "Failed 1 allocation" in shown and "Heap full" not in shown


def test_heaps_are_exact_when_folded():
    script = "allocate big 300MiB type=1; fail-allocate 2GiB type=1; free big; churn 300000;" \
             "allocate last 1MiB type=1"
    path = play(script, "folded.rmv", {**TWO_HEAPS, "max_allocation": GIB},
                max_history="1MiB")
    entry = report(path)
    shown = text("check", path, "--max-peak", "1GiB")
    assert entry["folded"]
    assert heaps(entry, "peak_bytes", "over_size_bytes", "failures") == [
        (4096, 0, 0), (300 * MIB, 44 * MIB, 1)]
    assert entry["at"]["vulkan_heaps"][1]["allocations"]["bytes"] == 300 * MIB
    assert "Over size 44.0 MiB heap 1 (CPU-visible VRAM) has 256.0 MiB" in shown


def test_lazily_allocated_memory_is_marked():
    script = f"allocate a {ATTACHMENT} type=%d; buffer b 1MiB; bind b a; destroy b a"
    eager, lazy = (play(script % kind, f"{kind}.rmv", TILER) for kind in (0, 1))
    at = report(lazy)["at"]
    assert at["lazy"] == {"count": 1, "bytes": ATTACHMENT}
    assert [at[group]["largest"][0]["flags"] for group in ("allocations", "resources")] == \
        [["lazy"], ["lazy"]]
    assert "Lazily allocated: 1 allocation (29.5 MiB)" in text("report", "--full", lazy)
    assert report(eager)["at"]["lazy"]["bytes"] == 0
    assert "Lazily" not in text("report", "--full", eager)
    assert "Lazily allocated 0 B 29.5 MiB" in text("diff", eager, lazy)
    assert "Over size" not in text("report", play("allocate a 5GiB type=1", driver=TILER))


def test_a_released_capture_does_not_say_how_full_its_heaps_are():
    entry = report(FIXTURES / "capture-v1.rmv")
    assert entry["vulkan_heaps"] is entry["memory_types"] is entry["at"]["vulkan_heaps"] is None
    assert "How full they are is unknown" in text("report", "--full", FIXTURES / "capture-v1.rmv")


@pytest.mark.parametrize("driver", DRIVER_IDS)
def test_only_tried_drivers_are_asked_for_addresses_and_none_is_believed_unheard(driver):
    path = play("allocate a 1MiB; name a block", driver={"driver_id": DRIVER_IDS[driver]})
    events = [json.loads(line) for line in run(built("inventory"), path).stdout.splitlines()]
    assert [each["real_addresses"] for each in events if each.get("event") == "create_device"] == \
        [driver in ("RADV", "NVIDIA")]
    entry = report(path)
    assert entry["addresses"] == "invented"
    assert any("Addresses are invented" in note for note in entry["notes"])


def on_radv(script, profile, **settings):
    return capture(built("play"), script, env=amdgpu.node(profile), **settings)


@pytest.mark.large
def test_an_apu_inside_its_budget_is_healthy():
    path = on_radv("repeat 16; allocate a%i 64MiB type=local; end", "apu")
    [heap] = [each for each in report(path)["vulkan_heaps"] if each["device_local"]]
    assert heap["peak_bytes"] == GIB and round(heap["size"] / GIB, 2) == 5.67
    assert heap["sampled"]["highest_usage_bytes"] >= GIB
    assert heap["sampled"]["samples_over_budget"] == 0
    shown = text("report", "--full", path)
    assert "5.67 GiB 18%" in shown
    assert not any(alarm in shown for alarm in ("200%", "Evicted", "Over "))


@pytest.mark.large
def test_a_heap_over_its_budget_is_a_headline():
    path = on_radv("repeat 17; allocate a%i 1GiB type=local; end", "rebar")
    shown = text("check", path, "--max-peak", "20GiB")
    assert "Over size 1.00 GiB heap 1 (CPU-visible VRAM)" in shown
    assert "Over budget 1.00 GiB in heap 1 (CPU-visible VRAM) at the worst sample" in shown


@pytest.mark.large
def test_sampling_can_be_switched_off():
    entry = report(on_radv("allocate a 1MiB", "discrete", sampling="false"))
    assert entry["sampled"] == {"heaps": {}} and heaps(entry, "sampled") == [(None,)] * 3
