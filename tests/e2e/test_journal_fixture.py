"""A journal of each released version opens whole. This one was folded, and its process was killed
with two events still in the queue."""

from pathlib import Path

import pytest

import rdf
from harness import FIXTURES, report, vkrmv

pytestmark = pytest.mark.decoded


def names(found):
    return [entry["name"] for kind in ("allocations", "resources")
            for entry in found["at"][kind]["largest"]]


@pytest.mark.sanitized
@pytest.mark.parametrize("recovered", [False, True])
def test_version_1(recovered):
    path = Path("game.rmv.journal")
    path.write_bytes(rdf.zstd((FIXTURES / "journal-v1.zst").read_bytes(), "-d"))
    if recovered:
        vkrmv("recover", path)
        path = Path("game.rmv")

    end = report(path, "--at=end")
    assert (end["process"]["name"], end["gpu"]["name"]) == ("game", "Fixture GPU")
    assert (end["ended"], end["complete"], end["events"], end["frames"]) == ("killed", True, 56, 20)
    assert end["folded"]["position"] == 42
    assert end["peak_bytes"] == 6000000
    assert end["created"]["allocations"] == {"count": 3, "bytes": 6000777}
    assert end["live_origins"][0]["site"] == "game+0x200f"
    assert names(end) == [None, "queued", "albedo", "drained"]
    assert names(report(path, "--at=peak")) == ["staging", None, "albedo"]
