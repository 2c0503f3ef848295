"""A journal of each released version opens whole. The first was folded, and its process was
killed with two events still in the queue. The second has compressed batches of descriptor sets."""

from pathlib import Path

import pytest

import rdf
from harness import FIXTURES, report, vkrmv

pytestmark = pytest.mark.decoded


def unpacked(fixture, recovered):
    path = Path("game.rmv.journal")
    path.write_bytes(rdf.zstd((FIXTURES / fixture).read_bytes(), "-d"))
    if not recovered:
        return path
    vkrmv("recover", path)
    return Path("game.rmv")


def names(found):
    return [entry["name"] for kind in ("allocations", "resources")
            for entry in found["at"][kind]["largest"]]


@pytest.mark.sanitized
@pytest.mark.parametrize("recovered", [False, True])
def test_version_1(recovered):
    path = unpacked("journal-v1.zst", recovered)
    end = report(path, "--at=end")
    assert (end["process"]["name"], end["gpu"]["name"]) == ("game", "Fixture GPU")
    assert (end["ended"], end["complete"], end["events"], end["frames"]) == ("killed", True, 56, 20)
    assert end["folded"]["position"] == 42
    assert end["peak_bytes"] == 6000000
    assert end["created"]["allocations"] == {"count": 3, "bytes": 6000777}
    assert end["live_origins"][0]["site"] == "game+0x200f"
    assert names(end) == [None, "queued", "albedo", "drained"]
    assert names(report(path, "--at=peak")) == ["staging", None, "albedo"]


@pytest.mark.sanitized
@pytest.mark.parametrize("recovered", [False, True])
def test_version_2(recovered):
    found = report(unpacked("journal-v2.zst", recovered))
    assert (found["ended"], found["complete"], found["frames"]) == ("killed", True, 100)
    assert found["peak_bytes"] == 1 << 20
    assert vkrmv("dump", ".").stdout.count(" allocate_set ") == 100 * 64 + 5
