"""The amdgpu probe and the sampled totals, on RADV over the simulated node."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

import amdgpu
import harness
from harness import GIB, MIB, built, capture, report

pytestmark = [pytest.mark.decoded, pytest.mark.large]

RAM = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE")
SYSTEM = min(8 * GIB, RAM)
SMALL_BAR = {"local": 256 * MIB, "invisible": 16 * GIB - 256 * MIB}
ONE_OF_EACH = ("allocate a 64MiB type=invisible; allocate b 16MiB type=local;"
               "allocate c 4MiB type=system")
SLACK = MIB  # More than RADV allocates for itself in an idle device.


def play(script, **options):
    return capture(built("play"), script, env=amdgpu.node(**options))


def adapter(path):
    """What RMV's device page shows: the first GPU of the file's SystemInfo chunk."""
    text = path.read_bytes().decode("latin-1")
    return json.JSONDecoder().raw_decode(text, text.index('{"gpus":'))[0]["gpus"][0]


def clocks(low, high):
    return {"min": low * 10**6, "max": high * 10**6}


def bytes_by_heap(entry):
    return {heap: figures["created"]["bytes"] for heap, figures in entry["heaps"].items()
            if figures["created"]["count"]}


@pytest.mark.sanitized
@pytest.mark.parametrize("profile, vram, allocated", [
    ("discrete", SMALL_BAR, {"invisible": 64 * MIB, "local": 16 * MIB}),
    ("rebar", {"local": 16 * GIB, "invisible": 0}, {"local": 80 * MIB}),
    ("apu", {"local": 512 * MIB, "invisible": 0}, {"local": 80 * MIB}),
])
def test_each_profile_gives_its_segments(profile, vram, allocated):
    path = play(ONE_OF_EACH, profile=profile)
    entry = report(path)
    assert entry["gpu"]["source"] == "amdgpu"
    assert entry["gpu"]["heaps"] == {**vram, "system": SYSTEM}
    assert bytes_by_heap(entry) == {**allocated, "system": 4 * MIB}
    segments = harness.rmvcheck(path, "--summary")["heaps"]
    assert {heap: segments[heap]["size"] for heap in segments} == entry["gpu"]["heaps"]


@pytest.mark.parametrize("profile, chip, ids, engine, memory, bus", [
    ("discrete", "NAVI21", (143, 0x73bf, 0xc1), (500, 2250), (96, 1000),
     ("GDDR6", 16, 256, 512000)),
    ("rebar", "NAVI21", (143, 0x73bf, 0xc1), (500, 2250), (96, 1000), ("GDDR6", 16, 256, 512000)),
    ("apu", "REMBRANDT", (146, 0x1681, 0xc8), (200, 2200), (1000, 2400), ("DDR5", 4, 128, 153600)),
])
def test_each_profile_gives_its_adapter(profile, chip, ids, engine, memory, bus):
    gpu = adapter(play("allocate a 1MiB", profile=profile))
    assert chip in gpu["name"]
    assert gpu["asic"] == {"ids": dict(zip(("family", "device", "revision"), ids)),
                           "engineClockHz": clocks(*engine)}
    assert gpu["memory"] == {"type": bus[0], "memOpsPerClock": bus[1], "busBitWidth": bus[2],
                             "bandwidthBytesPerSec": bus[3] * 10**6, "memClockHz": clocks(*memory)}


def test_a_vulkan_1_0_program_is_probed_and_sampled_too():
    entry = report(play("instance minor=0; allocate a 1MiB"))
    assert (entry["gpu"]["source"], entry["addresses"]) == ("amdgpu", "driver")
    assert entry["sampled"]["heaps"]


@pytest.mark.parametrize("fault, reason", [
    ("no-node", "its render node is not in /dev/dri"),
    ("no-permission", "cannot open /dev/dri/renderD128: Permission denied"),
    ("other-driver", "the kernel driver is radeon, not amdgpu"),
    ("device-query", "device query failed: Input/output error"),
    pytest.param("memory-query", "memory query failed", marks=pytest.mark.sanitized),
])
def test_a_failed_probe_falls_back_on_vulkan_and_says_why(fault, reason):
    path = play(ONE_OF_EACH, fault=fault)
    entry = report(path)
    assert (entry["gpu"]["source"], entry["gpu"]["device_id"]) == ("vulkan", 0x73bf)
    assert entry["gpu"]["heaps"] == {**SMALL_BAR, "system": 8 * GIB}
    assert bytes_by_heap(entry) == {"invisible": 64 * MIB, "local": 16 * MIB, "system": 4 * MIB}
    assert any(reason in note for note in entry["notes"])
    # The true family is unknown, and RMV is told one that it opens.
    assert (entry["gpu"]["family"], adapter(path)["asic"]["ids"]["family"]) == (0, 143)


def test_another_vendor_is_described_from_vulkan_with_no_complaint():
    entry = report(capture(built("play"), "allocate a 1MiB", env=amdgpu.new_lavapipe()))
    assert (entry["gpu"]["source"], entry["addresses"]) == ("vulkan", "invented")
    assert entry["gpu"]["heaps"]["local"] > 0 == entry["gpu"]["heaps"]["invisible"]
    assert not any("Vulkan's properties" in note for note in entry["notes"])
    assert list(entry["sampled"]) == ["heaps"] and list(entry["sampled"]["heaps"]) == ["local"]


@pytest.mark.sanitized
def test_budget_and_fdinfo_are_sampled():
    sampled = report(play(ONE_OF_EACH))["sampled"]
    for heap, allocated in [("invisible", 64 * MIB), ("local", 16 * MIB), ("system", 4 * MIB)]:
        assert 0 <= sampled["heaps"][heap]["highest_usage_bytes"] - allocated < SLACK
        assert sampled["heaps"][heap]["lowest_budget_bytes"] > 128 * MIB
    assert 0 <= sampled["resident_vram_bytes"] - 80 * MIB < SLACK
    assert 0 <= sampled["resident_gtt_bytes"] - 4 * MIB < SLACK
    assert sampled["evicted_vram_bytes"] == 0


def test_what_does_not_fit_in_vram_shows_as_evicted():
    script = "allocate a 256MiB type=local; allocate b 384MiB type=local"
    sampled = report(play(script, profile="apu"))["sampled"]
    assert 0 <= sampled["resident_vram_bytes"] - 384 * MIB < SLACK
    assert sampled["evicted_vram_bytes"] == 256 * MIB


@pytest.mark.parametrize("profile", ["discrete", "rebar"], ids=["before Linux 6.14", "from 6.14"])
def test_a_spill_into_gtt_is_eviction_on_every_kernel(profile):
    script = "repeat 8; allocate a%i 256MiB; end"
    sampled = report(play(script, profile=profile, fault="crowded"))["sampled"]
    assert sampled["evicted_vram_bytes"] == 7 * 256 * MIB


def test_without_fdinfo_there_is_no_figure_for_residency():
    assert list(report(play(ONE_OF_EACH, fault="no-fdinfo"))["sampled"]) == ["heaps"]


def test_the_worker_samples_while_the_program_runs():
    env = harness.environment(harness.layered(amdgpu.node(), output="capture.rmv"))
    command = [built("play"), "allocate a 1GiB; print ready; wait; free a"]
    deadline = time.monotonic() + harness.TIMEOUT
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as game:
        assert game.stdout.readline() == b"ready\n"
        while report("capture.rmv.journal")["sampled"].get("resident_vram_bytes", 0) < GIB:
            assert time.monotonic() < deadline
            time.sleep(0.05)
    assert game.returncode == 0
    assert report(Path("capture.rmv"))["sampled"]["resident_vram_bytes"] >= GIB
