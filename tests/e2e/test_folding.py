"""Past max_history, old events fold away; totals, the peak and what was live at it stay exact."""

import os

import pytest

from harness import MIB, capture, layered, report, rmvcheck, vkrmv
from life import (PLAY, STEADY, Running, allocations, assert_nothing_lost, outcome, steady_calls,
                  steady_peak, wait_until)
from life import on_mock_driver  # noqa: F401

EARLY_PEAK = ("allocate kept 1MiB; buffer v 1000; bind v kept; name v vertices",
              "allocate huge 64MiB; image i 256 256; bind i huge; name i terrain",
              "label vkrmv:snapshot loading; destroy i; free huge")


def resources(entry):
    return sorted((item["name"], item["size"]) for item in entry["at"]["resources"]["largest"])


@pytest.mark.sanitized
def test_a_peak_that_has_been_folded_away():
    capture(PLAY, *EARLY_PEAK, "churn 100000; label vkrmv:snapshot late; allocate last 2MiB; exit",
            output="c", max_history="1MiB", stacks="true")
    entry = report("c", "--at", "peak")
    assert entry["folded"] and entry["complete"]
    assert allocations(entry) == (100003, 67 * MIB + 100000 * 4096)
    assert entry["created"]["buffers"] == {"count": 100001, "bytes": 1000 + 100000 * 4096}
    assert allocations(entry, "live") == (2, 3 * MIB)
    assert entry["peak_bytes"] == entry["at"]["allocations"]["bytes"] == 65 * MIB
    assert resources(entry) == [("terrain", 256 * 256 * 4), ("vertices", 1000)]
    assert resources(report("c", "--at", "late")) == [("vertices", 1000)]

    refusal = vkrmv("report", "c", "--at", "loading", status=2).stderr
    assert "loading" in refusal and "folded" in refusal


def test_rmv_reads_a_folded_capture():
    capture(PLAY, *EARLY_PEAK, "repeat 40000; name v %i%i%i%i%i%i%i%i; end",
            "label vkrmv:snapshot late; exit", output="c", max_history="1MiB")
    assert report("c")["folded"]
    notice, *names = [snapshot["name"] for snapshot in rmvcheck("c", "--summary")["snapshots"]]
    assert "this timeline starts" in notice
    assert names == ["late", "exit", "peak of this timeline"]


def test_a_peak_that_moves_on_between_folds():
    capture(PLAY, "repeat 4; allocate a%i 1MiB; buffer b 1000; bind b a%i; name b round %i",
            "allocate spike 8MiB; free spike; destroy b; churn 40000; end", "churn 60000",
            output="c", max_history="1MiB")
    entry = report("c", "--at", "peak")
    assert entry["peak_bytes"] == 12 * MIB
    assert entry["at"]["position"] < entry["folded"]["position"]
    assert resources(entry) == [("round 3", 1000)]


def test_the_journal_stays_within_twice_the_setting():
    with Running(PLAY, env=layered(output="c", max_history="1MiB")) as program:
        program.do("repeat 2000; allocate a%i 4096; end; churn 600000")
        # It never shrinks, so this is the most that it has been.
        assert os.path.getsize("c.journal") <= 2 * MIB
        program.finish()
    assert outcome("c") == ("exit", True, 602000, 602000 * 4096)


@pytest.mark.threads
def test_triggers_and_live_readers_during_folds():
    env = layered(output="c", max_history="1MiB")
    with Running(STEADY, "tally", 2, 10**12, env=env) as program:
        assert program.line() == "ready"
        wait_until(lambda: sum(steady_calls()) > 300000)
        for _ in range(2):
            for read in (lambda: "c.journal",
                         lambda: vkrmv("trigger", program.pid).stdout.strip()):
                before = sum(calls // 2 for calls in steady_calls())
                path = read()
                entry = report(path)
                count, _ = allocations(entry)
                # A reader of the journal sees what has been drained; a trigger, every call.
                assert count >= (0 if path == "c.journal" else before)
                assert count <= sum(calls // 2 + 9 for calls in steady_calls())
                assert 30 <= allocations(entry, "live")[0] <= 32
                assert entry["complete"] and entry["peak_bytes"] == steady_peak(2)
        program.kill()
        assert program.stderr.count("\n") == program.stderr.count("vkrmv: wrote") == 2
    entry = report("c.journal")
    assert entry["folded"]
    assert_nothing_lost(entry)
