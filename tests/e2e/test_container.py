"""As in Docker: files on overlayfs, and 64 MiB of /dev/shm, in a namespace of the test's own."""

import ctypes
import os
import re
import signal
from pathlib import Path

import pytest

from harness import MIB, VKRMV, layered, need, run
from life import PLAY, Running, faults, files, outcome, stalled, wait_until
from life import on_mock_driver  # noqa: F401
from reports import words

SET_UP = """
mount -t tmpfs -o size=64m shm /dev/shm
mount -t tmpfs layers layers
mkdir layers/lower layers/upper layers/work
mount -t overlay -o lowerdir=layers/lower,upperdir=layers/upper,workdir=layers/work overlay job
cd job
"""
IN_DELETE = 0x200
WORK = "allocate a 1MiB; churn 10"
CRASHED = ("killed", True, 11, MIB + 10 * 4096)


class Container:
    def __init__(self, pid):
        self.enter = (need("nsenter"), "-t", pid, "-U", "-m", "-w", "--preserve-credentials")
        self.job, self.shm = Path(f"/proc/{pid}/cwd"), Path(f"/proc/{pid}/root/dev/shm")

    def run(self, *command, **options):
        return run(*self.enter, *command, **options)

    def start(self, *command, **options):
        return Running(*self.enter, *command, **options)

    def crash(self, output):
        self.run(PLAY, WORK, "raise 9", env=layered(output=output), status=-signal.SIGKILL)

    def used(self):
        room = os.statvfs(self.shm)
        return (room.f_blocks - room.f_bfree) * room.f_bsize

    def outcomes(self):
        return [outcome(self.job / name) for name in files(self.job)]


@pytest.fixture
def container(workspace):
    os.mkdir("layers")
    os.mkdir("job")
    shell = (need("unshare"), "-rm", "sh", "-ec")
    trial = run(*shell, SET_UP, status=None)
    if trial.returncode:
        pytest.skip(f"cannot mount in a namespace here: {trial.stderr}")
    with Running(*shell, SET_UP + "echo ready; exec cat") as holder:
        assert holder.line() == "ready"
        yield Container(holder.pid)


def test_fifty_processes_at_once_leave_the_job_its_room_and_lose_nothing(container):
    script = f'for i in $(seq 50); do "$0" "{WORK}; print %p; wait-file never" & done; wait'
    with container.start(VKRMV, "run", "-o", "c.rmv", "--stacks=no", "sh", "-c", script,
                         PLAY) as runner:
        pids = [int(runner.line()) for _ in range(50)]
        assert len(files(container.shm)) == 50
        (container.shm / "the job's").write_bytes(bytes(40 * MIB))
        for pid in pids:
            os.kill(pid, signal.SIGKILL)
        runner.wait()
    assert container.outcomes() == [CRASHED] * 50
    assert files(container.shm) == ["the job's"]


def test_processes_that_die_one_after_another_are_finished_while_the_job_runs(container):
    script = f'for i in $(seq 30); do "$0" "{WORK}; raise 9"; done; echo done; read line'
    with container.start(VKRMV, "run", "-o", "c.rmv", "--stacks=no", "--max-peak", "2MiB",
                         "sh", "-c", script + " || true", PLAY) as runner:
        assert runner.line() == "done"
        assert container.used() < 16 * MIB
        wait_until(lambda: not list(container.job.glob("*.journal")))
        assert container.outcomes() == [CRASHED] * 30
        assert files(container.shm) == []
        runner.finish()
        assert "Passed: 30 limits met" in words(runner.stderr)


def test_a_small_queue_loses_nothing_when_it_wraps(container):
    container.run(VKRMV, "run", "-o", "c.rmv", PLAY, "churn 100000; raise 9", status=137)
    assert container.outcomes() == [("killed", True, 100000, 100000 * 4096)]


def test_only_orphaned_queues_are_removed_and_only_on_request(container):
    container.crash("deleted.rmv")
    [orphan] = files(container.shm)
    (container.job / "deleted.rmv.journal").unlink()
    container.crash("elsewhere/waiting.rmv")
    (container.shm / "vkrmv-0000000000000001.queue").write_bytes(bytes(8192))
    with container.start(PLAY, env=layered(output="live.rmv")) as program:
        program.do(WORK)
        (container.job / "live.rmv.journal").unlink()
        before = files(container.shm)

        said = container.run(VKRMV, "doctor").stdout
        assert len(re.findall(r"\.queue takes", said)) == 3
        assert re.search(rf"{orphan} takes .*\n.*/deleted.rmv.journal is gone", said)
        assert re.search(r"the last calls of .*/waiting.rmv.journal", said)
        assert "does not say which journal" in said

        said = container.run(VKRMV, "recover", ".").stderr
        assert re.findall(r"vkrmv-\w+\.queue", said) == [orphan]
        assert files(container.shm) == before
        container.run(VKRMV, "recover", ".", "--remove-orphans")
        assert set(files(container.shm)) == set(before) - {orphan}
    container.run(VKRMV, "recover", "elsewhere")
    assert outcome(container.job / "elsewhere/waiting.rmv") == CRASHED


def test_a_journal_that_was_moved_keeps_its_queue(container):
    container.crash("old/c.rmv")
    container.run("mv", "old/c.rmv.journal", ".")
    container.run(VKRMV, "recover", "old")
    container.run(VKRMV, "recover", ".", "--keep", "--remove-orphans", status=2)
    container.run(VKRMV, "recover", ".", "-o", "c.rmv.journal", "--remove-orphans", status=2)
    container.run(VKRMV, "recover", ".", "--remove-orphans")
    assert outcome(container.job / "c.rmv") == CRASHED
    assert files(container.shm) == []


def test_a_queue_is_removed_before_its_journal(container):
    container.crash("c.rmv")
    libc = ctypes.CDLL(None)
    with open(libc.inotify_init(), "rb", 0) as deletions:
        for folder in (container.job, container.shm):
            assert libc.inotify_add_watch(deletions.fileno(), bytes(folder), IN_DELETE) > 0
        container.run(VKRMV, "recover", ".")
        assert re.findall(rb"\.(queue|journal)", deletions.read(4096)) == [b"queue", b"journal"]


def test_a_recovery_that_died_between_the_two_is_completed(container, workspace):
    stall = workspace / "stall"
    with container.start(PLAY, env=layered(faults(stall=stall), output="c.rmv")) as program:
        with stalled(stall):  # So that the calls are in the queue alone.
            program.do(WORK)
            program.kill()
    container.run(VKRMV, "recover", ".", "--keep")
    [queue] = container.shm.iterdir()
    queue.unlink()
    assert container.run(VKRMV, "recover", ".").stdout == "./c.rmv\n"
    assert container.outcomes() == [CRASHED]
