"""What RMV makes of our captures, according to the independent decoder."""

import random
import signal

import pytest

import mock
from harness import GIB, KIB, MIB, built, report, rmvcheck, run, vkrmv
from reports import play

pytestmark = pytest.mark.decoded

HOUR = 3600 * 10**6  # Ticks.
LEAD_IN = 3008


def from_events(lines, *options):
    run(built("rmv_script"), "events.rmv", *options, input="\n".join(lines))
    return "events.rmv"


def without_remark(path):
    """The decoder's result for a file in which it finds nothing at all to note."""
    return rmvcheck(path, "--fail-on", "note")


def test_dump_gives_a_stack_s_extent_only_if_it_was_recorded():
    lines = vkrmv("dump", from_events(["stack id=1", "stack id=2 extent=2"])).stdout.splitlines()
    assert [line.split()[4:-1] for line in lines[1:]] == [["id=1"], ["id=2", "extent=2"]]


def test_empty_run():
    found = without_remark(play("device"))
    assert (found["peak_allocated"], found["resources"]) == (0, [])


@pytest.mark.sanitized
def test_allocations_are_committed_in_their_heap_with_named_resources():
    sizes = {"local": MIB, "invisible": 300 * MIB, "system": 2 * MIB}
    found = without_remark(play("".join(
        f"allocate {heap} {size} type={heap}; name {heap} {heap} block; buffer b 4096;"
        f"bind b {heap} 64KiB; name b first; name b in {heap};" for heap, size in sizes.items())))
    assert found["heaps"] == {heap: {"size": mock.HEAPS[heap], "allocated": size, "committed": size}
                              for heap, size in sizes.items()}
    named = {row["name"]: row for row in found["resources"]}
    for row in found["allocations"]:
        assert named[f"{row['heap']} block"]["size"] == row["size"]
        assert named[f"in {row['heap']}"]["address"] == row["address"] + 64 * KIB


def test_addresses_are_recycled():
    found = without_remark(play("repeat 300; allocate m 256MiB; free m; end; allocate m 256MiB"))
    assert found["tokens"]["virtual_allocate"] == 301
    assert found["peak_allocated"] == found["heaps"]["invisible"]["committed"] == 256 * MIB


def test_ten_hour_gap():
    path = play(f"allocate a 1MiB; raise {signal.SIGUSR2:d}; allocate b 2MiB",
                env={"LD_PRELOAD": built("libclock_shim.so"), "CLOCK_SHIM_SECONDS": 36000})
    found = rmvcheck(path)
    assert 10 * HOUR < found["duration_ticks"] < 10.1 * HOUR
    assert found["peak_allocated"] == 3 * MIB

    path = from_events(["create_memory size=4096", f"@{10 * HOUR} destroy"])
    assert [rmvcheck(path, "--at", 10 * HOUR + LEAD_IN - early)["allocated"]
            for early in (1, 0)] == [4096, 0]


@pytest.mark.parametrize("container", [[], ["legacy"]], ids=["rdf", "legacy"])
def test_day_long_run_keeps_its_last_twelve_hours(container):
    lines = [f"create_memory handle=1 size={4 * GIB} heap=invisible", "name handle=1 :since dawn"]
    for minute in range(1, 24 * 60 + 1):
        lines += [f"@{minute * HOUR // 60 - 5000} destroy handle=2",
                  f"create_memory handle=2 size={(1500 - minute) * 64 * KIB} heap=system"]
    path = from_events([*lines, f"@{24 * HOUR} snapshot :midnight"], *container)
    found = without_remark(path)
    assert found["snapshots"][1]["time"] == 12 * HOUR + LEAD_IN
    assert [row["name"] for row in found["snapshots"]] == \
        ["vkrmv: this timeline starts 43200.000 s into the run", "midnight",
         "peak of this timeline"]
    assert [row["name"] for row in found["resources"]] == ["since dawn", None]
    assert found["peak_allocated"] == 4 * GIB + 780 * 64 * KIB
    assert report(path)["peak_bytes"] == 4 * GIB + 1499 * 64 * KIB


def test_sizes_that_rmt_cannot_hold():
    sizes = [1, 4 * GIB + 1, 65 * GIB]
    path = from_events(f"create_memory handle={size} size={size} heap=system" for size in sizes)
    assert [row["size"] for row in rmvcheck(path)["allocations"]] == \
        [4 * KIB, 4 * GIB + 4 * KIB, 64 * GIB]
    assert report(path)["peak_bytes"] == sum(sizes)


def random_event(pick):
    """Few handles, so that objects meet in every order, sensible or not."""
    handle, other = f"handle={pick(range(1, 7))}", pick(range(7))
    size = f"size={pick([0, 1, 4096, 100000, MIB])}"
    offset = f"offset={pick([0, 0, 256, 65536])}"
    kind = f"kind={pick(['buffer', 'image'])}"
    return pick([
        f"destroy {handle}; create_memory {handle} {size} heap={pick(list(mock.HEAPS))} "
        f"address={pick([0, 0, GIB, GIB + 8192])}",
        f"create_buffer {handle} kind=buffer {size} flags={pick([0, 0, 8])}",
        f"create_image {handle} kind=image {size} flags={pick([0, 4, 8, 16])}",
        f"create_object {handle} kind=acceleration_structure {size}",
        f"bind {handle} {kind} host={other} {offset}",
        f"bind {handle} kind=acceleration_structure host={other} host_kind=buffer {offset}",
        f"bind_range {handle} {kind} memory={other} {offset} {size} resource_offset={other * 999}",
        f"name {handle} {pick([kind, ''])} :{pick(['', 'a', 'b' * 2000])}",
        f"destroy {handle} {pick([kind, kind, ''])}",
        f"{pick(['map_memory', 'unmap_memory'])} {handle}",
        pick(["snapshot :now"] * 20 + ["destroy_device"]),
    ])


@pytest.mark.sanitized
@pytest.mark.parametrize("seed", range(4))
def test_any_events_give_a_file_that_rmv_reads_rightly(seed):
    pick = random.Random(seed).choice
    lines = [f"@{i * 5} " + random_event(pick).replace(";", f";@{i * 5}") for i in range(4000)]
    lines.insert(seed * 500, "fold")
    path = from_events([*lines, "create_memory handle=99 size=4096"], *["legacy"][:seed % 2])
    ours = report(path, "--at", "end", "--top", "all")["at"]["allocations"]["largest"]
    for heap, row in rmvcheck(path)["heaps"].items():
        pages = sum(max(-(-one["size"] // 4096), 1) for one in ours if one["heap"] == heap)
        assert row["allocated"] == row["committed"] == pages * 4096
