"""What the tests of triggers, deaths and faults share. They run on the mock driver."""

import contextlib
import fcntl
import itertools
import os
import signal
import struct
import subprocess
import threading
import time
from pathlib import Path

import pytest

import mock
from harness import TIMEOUT, built, environment, layered, report, run

PLAY, STEADY, AWKWARD = built("play"), built("steady"), built("awkward")
STEADY_LIVE = 16


@pytest.fixture(autouse=True)
def on_mock_driver(workspace, monkeypatch):
    """A module that imports this runs every test on the mock driver."""
    for name, value in mock.driver().items():
        monkeypatch.setenv(name, str(value))


def faults(**options):
    """Variables that preload tests/shims/faults: faults(threads=0)."""
    return {"LD_PRELOAD": built("libfaults.so"),
            **{f"FAULT_{key.upper()}": value for key, value in options.items()}}


@contextlib.contextmanager
def stalled(path):
    """Holds up the writes of a layer that runs with faults(stall=path). Yields the
    locked file, so that it can be closed early."""
    with open(path, "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield file


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)


def wait_for(path):
    wait_until(Path(path).exists)
    return path


def files(folder="."):
    """The names in a folder, hidden ones too."""
    return sorted(os.listdir(folder))


def messages(text, level=""):
    return [line for line in text.splitlines() if line.startswith(f"vkrmv: {level}")]


def allocations(entry, state="created"):
    figures = entry[state]["allocations"]
    return figures["count"], figures["bytes"]


def outcome(path, **options):
    """How a capture ended, whether it is complete, and its allocations' count and bytes."""
    entry = report(path, **options)
    return entry["ended"], entry["complete"], *allocations(entry)


def crash(script, output):
    """Runs a script for `play` and kills it, which leaves the journal of `output`."""
    run(PLAY, script, "raise 9", env=layered(output=output), status=-9)


def snapshots(path):
    return [snapshot["name"] for snapshot in report(path)["snapshots"]]


def default_signals():
    """A test runner in the background, or under nohup, ignores these and would pass that on."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


class Running:
    """A program in a session of its own, all of which is killed when the `with` block ends."""

    def __init__(self, *command, env=None, **options):
        self.errors = os.memfd_create("stderr")
        self.process = subprocess.Popen(
            [str(word) for word in command], env=environment(env), stdin=subprocess.PIPE,
            stdout=subprocess.PIPE, stderr=self.errors, text=True, start_new_session=True,
            preexec_fn=default_signals, **options)
        self.pid = self.process.pid

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        try:
            os.killpg(self.pid, signal.SIGKILL)
        except ProcessLookupError:
            pass
        self.process.communicate()
        os.close(self.errors)

    @property
    def stderr(self):
        return os.pread(self.errors, 1 << 20, 0).decode(errors="replace")

    def line(self):
        """The next line. A program that stays silent for too long is killed."""
        watchdog = threading.Timer(TIMEOUT, os.killpg, (self.pid, signal.SIGKILL))
        watchdog.start()
        try:
            line = self.process.stdout.readline()
        finally:
            watchdog.cancel()
            watchdog.join()
        assert line, f"the program has ended\n{self.stderr}"
        return line.strip()

    def do(self, script):
        """Has `play` run a script, and returns its pid when it has."""
        self.process.stdin.write(f"{script}; print %p\n")
        self.process.stdin.flush()
        return int(self.line())

    def wait(self, status=0):
        assert self.process.wait(TIMEOUT) == status, self.stderr

    def finish(self, status=0):
        """Ends its input, and waits."""
        self.process.stdin.close()
        self.process.stdin = None
        self.wait(status)

    def kill(self):
        self.process.kill()
        self.wait(-signal.SIGKILL)


def steady_calls(tally="tally"):
    """How many calls have returned on each thread of `steady`."""
    return [calls for calls, in struct.iter_unpack("=Q56x", Path(tally).read_bytes())]


def steady_figures(calls):
    """The created and the remaining allocations after so many calls on each thread."""
    created = [min(count, STEADY_LIVE + (count - STEADY_LIVE) // 2) for count in calls]
    left = [min(count, STEADY_LIVE - count % 2) for count in calls]
    return tuple((sum(counts), sum(count * 4096 * (t + 1) for t, count in enumerate(counts)))
                 for counts in (created, left))


def steady_peak(threads):
    return steady_figures([STEADY_LIVE] * threads)[1][1]


def assert_nothing_lost(entry, tally="tally"):
    """Every call of `steady` that returned is there, and at most one more on each thread."""
    calls = steady_calls(tally)
    left = tuple(map(sum, zip(allocations(entry, "live"), allocations(entry, "leaked"))))
    possible = map(steady_figures, itertools.product(*((count, count + 1) for count in calls)))
    assert (allocations(entry), left) in list(possible), calls
    # No thread frees before all have warmed up.
    assert entry["peak_bytes"] == min(steady_peak(len(calls)), allocations(entry)[1])
    assert entry["complete"]
