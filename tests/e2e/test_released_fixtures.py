"""A folded capture and a folded journal, both with `use`, as commit 20b22d6 wrote them.

`play` made them on the mock driver. It creates a buffer of 2 MiB that is never used and two of
1 MiB that are only written, holds 32 MiB more in frame 0, makes and frees 10 buffers of 4 KiB in
each of 40 frames, and leaks 3 MiB. For the journal it then allocates 1 MiB, and is killed with that
call in the queue. Long names, set again and again, filled the history until it folded."""

from pathlib import Path

import pytest

import rdf
from harness import FIXTURES, KIB, MIB, report, vkrmv

pytestmark = [pytest.mark.decoded, pytest.mark.sanitized]

CHURN = 40 * 10


def unpack(fixture, path):
    Path(path).write_bytes(rdf.zstd((FIXTURES / fixture).read_bytes(), "-d"))
    return path


def assert_shared_figures(path):
    found = report(path)
    assert (found["label"], found["process"]["command"][0]) == ("fixture", "./game")
    assert found["process"]["command"][1].startswith("buffer idle 2MiB; ")
    assert (found["complete"], found["frames"], found["submits"]) == (True, 41, 41)
    assert found["folded"]["position"] > found["peak"]["position"]
    assert (found["peak_bytes"], found["peak"]["bound_bytes"]) == (36 * MIB, 4 * MIB)
    assert found["at"]["allocations"]["largest"][0]["name"] == "spike"
    assert found["created"]["buffers"] == {"count": CHURN + 3, "bytes": CHURN * 4 * KIB + 4 * MIB}
    assert found["use"]["never_read"] == {"count": 2, "bytes": 2 * MIB}
    assert found["use"]["never_used"] == {"count": CHURN + 1, "bytes": CHURN * 4 * KIB + 2 * MIB}
    assert found["use"]["unknown"] == {"count": 0, "bytes": 0}
    assert found["snapshots"][0]["name"] == "late"
    return found


def test_the_capture():
    found = assert_shared_figures(unpack("folded-use-v1.zst", "folded.rmv"))
    assert (found["ended"], found["events"]) == ("exit", 2676)
    assert (found["leaked_bytes"], found["live_bytes"]) == (3 * MIB, 0)
    leak = found["leaked_origins"][0]["example"]
    assert (leak["name"], leak["site"]) == ("leak", "gpu_allocate < run_allocate < run_block")


@pytest.mark.parametrize("recovered", [False, True])
def test_the_journal(recovered):
    path = unpack("journal-use-v1.zst", "k.rmv.journal")
    if recovered:
        vkrmv("recover", path, "-o", "recovered.rmv")
    found = assert_shared_figures("recovered.rmv" if recovered else path)
    assert (found["ended"], found["events"]) == ("killed", 2655)
    assert found["live"]["allocations"] == {"count": 5, "bytes": 8 * MIB}
