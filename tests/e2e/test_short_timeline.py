"""The layer cuts RMV's timeline of a very busy run. The command makes it whole again."""

from pathlib import Path

import pytest

import mock
import rdf
from harness import built, capture, report, vkrmv

ROUNDS = 1000000  # Of three events each.
WORKLOAD = [built("workload"), "resources", ROUNDS]


def starts_late(path):
    return any(chunk.name == "RmvSnapshotData" and b"timeline starts" in chunk.data
               for chunk in rdf.parse(Path(path).read_bytes()))


def suggests_export(found):
    return any("export --to rmv" in note for note in found["notes"])


def test_an_export_has_the_whole_timeline_and_the_same_figures():
    path = capture(*WORKLOAD, env=mock.driver())
    before = report(path)
    if before["duration_ns"] >= 14e9:
        pytest.skip("the run was too slow here to be cut")
    assert starts_late(path) and suggests_export(before)

    vkrmv("export", path, "--to", "rmv", "-o", "whole.rmv")
    after = report("whole.rmv")
    assert not starts_late("whole.rmv") and not suggests_export(after)
    assert all(after[key] == before[key] for key in ("events", "created", "peak_bytes", "figures"))


def test_run_leaves_the_whole_timeline_of_a_grandchild_without_stacks():
    vkrmv("run", "--stacks=false", "-o", "capture.rmv", "--", "sh", "-c", '"$@"; true', "sh",
          *WORKLOAD, env=mock.driver())
    assert not starts_late("capture.rmv") and not suggests_export(report("capture.rmv"))
