"""Through the real layer: what RMV is given, and sizes, handles and times at the edges."""

import json
import signal

import pytest

import mock
from harness import GIB, KIB, MIB, built, capture, layered, report, rmvcheck, run, vkrmv
from reports import play

pytestmark = pytest.mark.decoded

PAGE = 4 * KIB


def tally(entry):
    return entry["count"], entry["bytes"]


def tallies(group):
    return [tally(group[kind]) for kind in ("allocations", "buffers", "images")]


@pytest.mark.sanitized
def test_rmv_shows_each_allocation_committed_in_its_heap_with_its_resources():
    sizes = {"local": 1 * MIB, "invisible": 2 * MIB, "system": 3 * MIB}
    seen = rmvcheck(play("".join(f"""
        allocate m {size} type={heap}
        buffer b 1000; name b {heap} buffer; bind b m 256
        image i 64 64; bind i m 64KiB; name i {heap} image
    """ for heap, size in sizes.items()) + "exit"))

    assert seen["heaps"] == {heap: {"size": mock.HEAPS[heap], "allocated": size, "committed": size}
                             for heap, size in sizes.items()}
    resources = {each["name"]: each for each in seen["resources"]}
    assert sorted(each["heap"] for each in seen["allocations"]) == sorted(sizes)
    for allocation in seen["allocations"]:
        heap, base = allocation["heap"], allocation["address"]
        assert allocation["committed"] == [size * (each == heap) for each, size in sizes.items()]
        for kind, offset, size in (("buffer", 256, 1000), ("image", 64 * KIB, 16 * KIB)):
            resource = resources[f"{heap} {kind}"]
            assert [resource[key] for key in ("type", "allocation", "address", "size")] == \
                   [kind, base, base + offset, size]


def test_300_allocations_of_256_mib_on_lavapipe():
    path = capture(built("play"), "repeat 300; allocate m 256MiB; free m; end")
    assert tally(report(path)["created"]["allocations"]) == (300, 75 * GIB)
    seen = rmvcheck(path)
    assert report(path)["peak_bytes"] == seen["peak_allocated"] == 256 * MIB
    assert seen["tokens"]["virtual_allocate"] == 300 and seen["allocated"] == 0


@pytest.mark.sanitized
def test_an_empty_run():
    path = play("device")
    figures = report(path)
    assert (figures["complete"], figures["ended"], figures["peak_bytes"]) == (True, "exit", 0)
    assert tallies(figures["created"]) == [(0, 0)] * 3
    assert rmvcheck(path)["allocations"] == []


def test_a_gap_of_ten_hours():
    path = play(f"allocate a 1MiB; raise {signal.SIGUSR2:d}; allocate b 2MiB; exit",
                env={"LD_PRELOAD": built("libclock_shim.so"), "CLOCK_SHIM_SECONDS": 36000})
    assert report(path)["peak_bytes"] == 3 * MIB
    seen = rmvcheck(path)
    assert 36000 <= seen["duration_ticks"] / seen["frequency"] < 36000 + 300
    assert seen["allocated"] == 3 * MIB
    assert rmvcheck(path, "--at", seen["duration_ticks"] // 2)["allocated"] == 1 * MIB


@pytest.mark.parametrize("size", [1, PAGE + 1, 4 * GIB + 1, 64 * GIB, 65 * GIB])
def test_the_report_is_exact_at_any_size(size):
    path = play(f"allocate m {size}; buffer b {size}; bind b m; exit", driver={"gpus": "huge"})
    figures = report(path)
    assert figures["peak_bytes"] == size
    assert tallies(figures["live"]) == [(1, size), (1, size), (0, 0)]
    # RMT counts pages, and has room for 64 GiB of them in an allocation.
    assert rmvcheck(path)["peak_allocated"] == min(-(-size // PAGE) * PAGE, 64 * GIB)


def test_an_image_past_4_gib():
    figures = report(play("image i 16384 16384 layers=5; back i m", driver={"gpus": "huge"}))
    assert tallies(figures["leaked"]) == [(1, 5 * GIB), (0, 0), (1, 5 * GIB)]


@pytest.mark.sanitized
@pytest.mark.parametrize("handles", ["reused", "per-type", "same"])
def test_one_handle_value_for_several_types_and_devices(handles):
    done = run(built("play"), """
        device; allocate m0 1MiB; buffer b0 100; image i0 8 8; bind b0 m0; bind i0 m0 4KiB
        device; allocate m1 2MiB; buffer b1 200; image i1 16 16; bind b1 m1; bind i1 m1 4KiB
        handle m0; handle b0; handle i0; handle m1; handle b1; handle i1
        destroy b0 i1; use 0; destroy-device; exit
    """, env=layered(mock.driver(handles=handles), output="capture.rmv"))
    assert len(set(done.stdout.split())) == (6 if handles == "reused" else 1)
    figures = report("capture.rmv")
    assert tallies(figures["leaked"]) == [(1, 1 * MIB), (0, 0), (1, 256)]
    assert tallies(figures["live"]) == [(1, 2 * MIB), (1, 200), (0, 0)]


def test_one_handle_value_for_several_objects_of_a_type():
    figures = report(play("""
        repeat 5; allocate m%i 1MiB; buffer b%i 100; bind b%i m%i; end
        destroy b0 b1 b2 m0 m1
    """, handles="same"))
    assert figures["peak_bytes"] == 5 * MIB
    assert tallies(figures["leaked"]) == [(3, 3 * MIB), (2, 200), (0, 0)]


def captures_by_gpu(script):
    run(built("play"), script, env=layered(mock.driver(gpus="discrete,integrated"), output="out/"))
    entries = json.loads(vkrmv("report", "out", "--format", "json").stdout)["captures"]
    return sorted((entry["gpu"]["name"], entry["gpu"]["heaps"], entry["peak_bytes"])
                  for entry in entries)


@pytest.mark.sanitized
def test_each_gpu_has_one_capture_for_all_its_devices():
    assert captures_by_gpu("""
        device gpu=0; allocate a 1MiB; device gpu=1; allocate b 2MiB
        instance; device gpu=0; allocate c 4MiB
    """) == [("Mock GPU 0", mock.HEAPS, 5 * MIB),
             ("Mock GPU 1", {"local": 4 * GIB, "invisible": 0, "system": 0}, 2 * MIB)]


def test_a_gpu_on_which_nothing_was_created_has_no_capture():
    [(name, _, peak)] = captures_by_gpu("device gpu=0; device gpu=1; allocate b 2MiB")
    assert (name, peak) == ("Mock GPU 1", 2 * MIB)
