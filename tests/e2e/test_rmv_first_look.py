"""What a newcomer sees in RMV, and what becomes of the snapshots edited there."""

import json
import os
import struct
from pathlib import Path

import pytest

import amdgpu
from harness import MIB, capture, need, rmvcheck, vkrmv
from reports import play, report

pytestmark = pytest.mark.decoded

STAGES = ("allocate a 1MiB; label vkrmv:snapshot menu; sleep 20; allocate b 2MiB; sleep 20;"
          "label vkrmv:snapshot level; allocate c 4MiB; sleep 20; free a b c")


def snapshots(path):
    return {row["name"]: row["time"] for row in rmvcheck(path, "--summary")["snapshots"]}


def at_snapshot(path, name):
    return rmvcheck(path, "--at", snapshots(path)[name])


def rdf_index(raw):
    start, size = struct.unpack_from("<QQ", raw, 16)
    return start, raw[start:start + size]


def edit_in_rmv(path, add=None, delete=()):
    """As RMV saves: new chunks go over the old index, and a last one lists those that are left.
    To rename is to add and delete."""
    raw = Path(path).read_bytes()
    start, index = rdf_index(raw)
    names, body = [*snapshots(path), *(add or {})], bytearray(raw[:start])
    left = [place for place, name in enumerate(names) if name not in delete]
    chunks = [(b"RmvSnapshotData", b"", struct.pack("<128sQII", name.encode(), time, len(name), 1))
              for name, time in (add or {}).items()]
    chunks.append((b"RmvSnapshotIndex", struct.pack("<HHI", len(left), 0, 1),
                   struct.pack(f"<{len(left)}H", *left)))
    for name, header, data in chunks:
        index += struct.pack("<16s4xI5Q", name, 1, len(body), len(header), len(body) + len(header),
                             len(data), 0)
        body += header + data
    struct.pack_into("<QQ", body, 16, len(body), len(index))
    Path(path).write_bytes(body + index)


def allocated_at(path, moment):
    return report(path, "--at", moment)["at"]["allocated_bytes"]


def test_a_clean_program_has_a_snapshot_with_something_in_it(display):
    path = capture(need("vkcube"), "--c", 5)
    assert list(snapshots(path)) == ["exit", "peak"]  # RMV selects the last.
    found = at_snapshot(path, "peak")
    bound = [row for row in found["resources"] if row["type"] in ("buffer", "image")]
    assert sum(row["size"] for row in bound) >= report(path)["peak_bytes"] > 0


@pytest.mark.sanitized
def test_the_peak_and_the_leaks_are_snapshots_of_bare_allocations_too():
    path = play("allocate a 64MiB; allocate b 128MiB; free a; allocate c 1MiB; free c;"
                "destroy-device; device; allocate d 2MiB; free d; destroy-device")
    assert list(snapshots(path)) == ["leaks", "exit", "peak"]
    for name, sizes in ("peak", [64 * MIB, 128 * MIB]), ("leaks", [128 * MIB]):
        found = at_snapshot(path, name)
        assert found["allocated"] == sum(sizes)
        assert sorted(row["size"] for row in found["resources"]) == sizes
    assert [row["name"] for row in report(path)["snapshots"]] == ["exit"]


def test_an_allocation_that_one_resource_fills_is_not_named_after_its_stack():
    found = rmvcheck(play("image i 256 256; name i decal_00; back i m", stacks=1))
    assert {row["type"]: row["name"] for row in found["resources"]} == \
        {"heap": "decal_00", "image": "decal_00"}


@pytest.mark.large
def test_the_drivers_blocks_are_not_unbound(display):
    path = capture(need("vkcube"), "--c", 3, env=amdgpu.node())
    found = at_snapshot(path, "peak")
    filled = {row["address"] for row in found["resources"] if row["type"] != "heap"}
    blocks = [row["address"] for row in found["resources"]
              if row["name"] in ("Driver memory", "Swapchain memory")]
    assert len(blocks) > 3 and set(blocks) <= filled


def test_a_freed_address_is_not_used_again_while_others_are_free():
    """RMV finds a resource's history by its address."""
    path = play("repeat 4; allocate m 1MiB; label vkrmv:snapshot %i; free m; churn 100 1MiB; end")
    addresses = {at_snapshot(path, str(i))["allocations"][0]["address"] for i in range(4)}
    assert len(addresses) == 4


@pytest.mark.sanitized
def test_snapshots_edited_in_rmv_are_moments():
    path = play(STAGES)
    times = snapshots(path)
    edit_in_rmv(path, delete=["menu", "level", "peak"], add={
        "loading": times["level"] - 10000, "cave": times["level"], "worst": times["peak"]})
    expected = {"loading": 3 * MIB, "cave": 3 * MIB, "worst": 7 * MIB, "exit": 0}

    vkrmv("export", path, "--to", "rmv-legacy", "-o", "legacy.rmv")
    for one in path, "legacy.rmv":
        assert [row["name"] for row in report(one)["snapshots"]] == list(expected)
        for name, size in expected.items():
            assert allocated_at(one, name) == at_snapshot(one, name)["allocated"] == size
    assert "menu" in vkrmv("report", path, "--at", "menu", status=2).stderr
    assert "+4.00 MiB" in vkrmv("diff", f"{path}@cave", f"{path}@worst").stdout


def test_the_device_page_has_the_processor():
    raw = play("device").read_bytes()
    [(at, size)] = [(at, size) for name, at, size in struct.iter_unpack(
        "<16s24xQQ8x", rdf_index(raw)[1]) if name.startswith(b"SystemInfo")]
    [cpu] = json.loads(raw[at:at + size].rstrip(b"\0"))["cpus"]
    assert 0 < cpu["numPhysicalCores"] <= cpu["numLogicalCores"] == os.cpu_count()
    assert 100 < cpu["speed"]["max"] < 10000


@pytest.mark.large
def test_the_legacy_container_has_the_bandwidth_in_mebibytes():
    path = play("device", env=amdgpu.node())
    vkrmv("export", path, "--to", "rmv-legacy", "-o", "legacy.rmv")
    exact = int(path.read_bytes().split(b'"bandwidthBytesPerSec":')[1].split(b",")[0])
    raw = Path("legacy.rmv").read_bytes()
    adapter = raw.index(report(path)["gpu"]["name"].encode())
    assert struct.unpack_from("<I", raw, adapter + 160) == (round(exact / MIB),) and exact
