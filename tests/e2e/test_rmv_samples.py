"""Other producers' captures give the figures that RMV gives."""

import json
from collections import Counter
from pathlib import Path

import pytest

from harness import MIB, outside, report, rmvcheck, vkrmv

AMD = ["amd-v1.1-legacy", "amd-v1.13-rdf"]
RADV = [f"radv25-navi21-{name}" for name in ("small", "pagetables", "vkcube")]
NANOSECONDS_PER_TICK = 100  # In AMD's.


def sample(name):
    return outside("VKRMV_TEST_SAMPLES") / f"{name}.rmv"


def resources(moment):
    return [row for group in ("resources", "others") for row in moment[group]["largest"]]


@pytest.mark.sanitized
@pytest.mark.parametrize("name", AMD)
def test_figures_of_rmv_s_backend(name):
    wanted = json.loads(sample(name).with_suffix(".json").read_text())
    found = report(sample(name))
    assert found["gpu"]["name"] == wanted["adapter"]["name"]
    assert found["gpu"]["device_id"] == wanted["adapter"]["device"]
    assert list(found["gpu"]["heaps"].values()) == [row["size"] for row in wanted["segments"][:3]]
    assert found["duration_ns"] == wanted["duration_ticks"] * NANOSECONDS_PER_TICK
    assert found["peak_bytes"] == wanted["peak_allocated"]
    created = [*found["created"].values(), *(k["created"] for k in found["other_kinds"].values())]
    assert created[0]["count"] == wanted["total_allocations"]
    assert sum(kind["count"] for kind in created[1:]) == wanted["total_resources"]
    assert {row["name"]: row["time_ns"] for row in found["snapshots"]} == \
        {row["name"]: row["time"] * NANOSECONDS_PER_TICK for row in wanted["snapshots"]}

    for state in wanted["states"].values():
        seconds = f"{state['at'] // 10**7}.{state['at'] % 10**7:07}s"
        moment = report(sample(name), "--at", seconds, "--top", "all")["at"]
        assert moment["allocations"]["count"] == state["allocation_count"]
        assert len(resources(moment)) == state["resource_count"]
        assert (moment["allocated_bytes"], moment["used_bytes"], moment["slack_bytes"]) == \
            (state["allocated"], state["bound"], state["unbound"])
        for heap, row in state["heaps"].items():
            assert moment["heaps"][heap]["used_bytes"] == row["bound"]
            assert moment["heaps"][heap]["allocations"] == \
                {"count": row["allocations"], "bytes": row["allocated"]}


@pytest.mark.parametrize("name", AMD + RADV)
def test_objects_are_those_of_the_independent_decoder(name):
    ticks, moment = (["--at", 66501742], "6.6501742s") if name in AMD else ([], "end")
    wanted = rmvcheck(sample(name), "--fail-on", "fatal", *ticks)
    found = report(sample(name), "--at", moment, "--top", "all")["at"]
    assert {(int(row["address"], 16), row["size"], row["heap"])
            for row in found["allocations"]["largest"]} == \
        {(row["address"], row["size"], row["heap"]) for row in wanted["allocations"]}
    assert len(resources(found)) == wanted["resource_count"]
    assert Counter((int(row["address"], 16), row["size"], row["name"])
                   for row in resources(found) if row.get("memory")) == \
        Counter((row["address"], row["size"], row["name"])
                for row in wanted["resources"] if row["allocation"])


def test_radv_s_allocations_take_their_heap_s_name():
    found = report(sample(RADV[0]), "--at", "end", "--top", "all")["at"]
    assert (found["allocations"]["count"], found["allocated_bytes"]) == (12, 76857344)
    assert {row["name"]: row["size"] for row in found["allocations"]["largest"] if row["name"]} == \
        {"vram block": 64 * MIB, "upload block": 4 * MIB}


@pytest.mark.parametrize("name", AMD)
def test_cut_sample_is_refused_with_an_offset(name):
    Path("cut").write_bytes(sample(name).read_bytes()[:200000])
    assert "damaged at offset" in vkrmv("report", "cut", status=2).stderr
