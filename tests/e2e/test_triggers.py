"""Every trigger. Only the tests of `frames` present."""

import os
import signal
import sys
from pathlib import Path

import pytest

import mock
from harness import GIB, MIB, VKRMV, capture, layered, report, rmvcheck, run, vkrmv
from life import (AWKWARD, PLAY, Running, allocations, faults, files, messages, outcome, snapshots,
                  stalled, wait_for)
from life import on_mock_driver  # noqa: F401

pytestmark = pytest.mark.decoded

OUTSIDE = {
    "file": lambda pid: Path("now").touch(),
    "signal": lambda pid: os.kill(pid, signal.SIGUSR1),
    "command": lambda pid: vkrmv("trigger", pid),
}


def live_at(path, moment):
    return report(path, "--at", moment)["at"]["allocations"]["bytes"]


def rmv_snapshots(path):
    return [snapshot["name"] for snapshot in rmvcheck(path, "--summary")["snapshots"]]


@pytest.mark.sanitized
@pytest.mark.threads
@pytest.mark.parametrize("kind", OUTSIDE)
def test_a_trigger_from_outside(kind):
    env = layered(output="c.rmv", trigger_file="now", trigger_signal="USR1")
    with Running(PLAY, env=env) as program:
        for number in (1, 2):
            OUTSIDE[kind](program.do(f"allocate a{number} {number}MiB"))
            program.do(f"wait-file c.{number}.rmv")
        program.do("allocate last 4MiB")
        program.finish()

    assert files() == ["c.1.rmv", "c.2.rmv", "c.rmv"]
    assert outcome("c.1.rmv") == ("trigger", True, 1, MIB)
    assert outcome("c.2.rmv") == ("trigger", True, 2, 3 * MIB)
    assert outcome("c.rmv") == ("exit", True, 3, 7 * MIB)
    assert snapshots("c.1.rmv") == [f"{kind} 1"]
    assert snapshots("c.rmv") == [f"{kind} 1", f"{kind} 2", "exit"]
    assert [live_at("c.rmv", f"{kind} {number}") for number in (1, 2)] == [MIB, 3 * MIB]


@pytest.mark.parametrize("frames, ends", [("0", [0]), ("7,2", [2, 7]), ("1-3-4", [1, 5, 9]),
                                          ("10", [])])
def test_frames(frames, ends):
    capture(PLAY, "repeat 10; allocate a%i 1MiB; present; end", output="c.rmv", frames=frames)
    assert files() == [f"c.{number + 1}.rmv" for number in range(len(ends))] + ["c.rmv"]
    for number, frame in enumerate(ends, 1):
        assert outcome(f"c.{number}.rmv") == ("trigger", True, frame + 1, (frame + 1) * MIB)
        assert report(f"c.{number}.rmv")["frames"] == frame + 1
    assert snapshots("c.rmv") == [f"frame {frame}" for frame in ends] + ["exit"]


@pytest.mark.sanitized
def test_labels():
    capture(PLAY, "allocate a 1MiB; label vkrmv:snapshot menu; allocate b 2MiB",
            "label vkrmv:capture  level 1; allocate c 4MiB; label vkrmv:capture",
            "label vkrmv:captured; label shadow pass; label vkrmv:snapshot", output="c.rmv")
    assert files() == ["c.1.rmv", "c.2.rmv", "c.rmv"]
    assert outcome("c.1.rmv") == ("trigger", True, 2, 3 * MIB)
    assert snapshots("c.1.rmv") == ["menu", "level 1"]
    assert snapshots("c.rmv") == ["menu", "level 1", "label", "snapshot", "exit"]
    assert live_at("c.rmv", "menu") == MIB
    assert rmv_snapshots("c.rmv") == [*snapshots("c.rmv")[:-1], "leaks", "exit", "peak"]


def test_only_the_first_failed_allocation_triggers():
    capture(PLAY, "allocate a 1MiB; fail-allocate 2GiB; free a; fail-allocate 3GiB",
            env=mock.driver(max_allocation=GIB), output="c.rmv")
    assert files() == ["c.1.rmv", "c.rmv"]
    assert allocations(report("c.1.rmv"), "live") == (1, MIB)
    assert snapshots("c.rmv") == ["allocation failed", "exit"]


def test_rmv_gets_the_last_1021_snapshots_and_vkrmv_all():
    capture(PLAY, "repeat 1100; allocate a%i 4096; label vkrmv:snapshot s%i; end", output="c.rmv")
    names = [f"s{number}" for number in range(1100)] + ["exit"]
    assert snapshots("c.rmv") == names
    assert live_at("c.rmv", "s0") == 4096
    assert rmv_snapshots("c.rmv") == [*names[-1021:-1], "leaks", "exit", "peak"]


def test_without_capture_at_exit_a_clean_exit_leaves_only_what_triggers_wrote():
    capture(PLAY, "allocate a 1MiB", capture_at_exit="false")
    assert files() == []
    capture(PLAY, "allocate a 1MiB; label vkrmv:capture; allocate b 1MiB", output="c.rmv",
            capture_at_exit="false")
    assert files() == ["c.1.rmv"]
    assert outcome("c.1.rmv") == ("trigger", True, 1, MIB)


def test_without_capture_at_exit_a_crash_still_leaves_everything():
    vkrmv("run", "-o", "c.rmv", "--capture-at-exit=no", PLAY, "allocate a 1MiB; raise 6",
          status=134)
    assert outcome("c.rmv") == ("killed", True, 1, MIB)


def test_a_trigger_just_before_the_exit_is_not_missed():
    capture(PLAY, "allocate a 1MiB; touch now; raise 10; exit", output="c.rmv", trigger_file="now",
            trigger_signal="USR1")
    assert files() == ["c.1.rmv", "c.2.rmv", "c.rmv"]


def test_the_program_does_not_wait_for_the_file():
    with Running(PLAY, env=layered(faults(stall="stall"), output="c.rmv")) as program:
        with stalled("stall"):
            program.do("allocate a 1MiB; label vkrmv:capture; churn 100")
            assert not Path("c.1.rmv").exists()
        program.finish()
    assert outcome("c.1.rmv") == ("trigger", True, 1, MIB)


def test_no_handler_is_installed_unless_asked_for():
    run(PLAY, "allocate a 1MiB; raise 10", env=layered(), status=-signal.SIGUSR1)


@pytest.mark.parametrize("scene", ["handle_signal_early", "handle_signal_late"])
def test_a_handler_of_the_programs_is_left_alone(scene):
    done = run(AWKWARD, scene, env=layered(output="c.rmv", trigger_signal="USR1"))
    [warning] = messages(done.stderr, "warning")
    assert "handles signal 10 itself" in warning
    assert files() == ["c.rmv"]


@pytest.mark.parametrize("kind", ["folder", "pipe", "link to a pipe", "link to a descriptor"])
def test_a_trigger_file_that_must_not_be_deleted_triggers_once(kind):
    os.mkdir("kinds")
    os.mkdir("kinds/folder")
    os.mkfifo("kinds/pipe")
    os.symlink("kinds/pipe", "kinds/link to a pipe")
    os.symlink("/proc/self/fd/2", "kinds/link to a descriptor")
    os.rename(f"kinds/{kind}", "now")
    with Running(PLAY, env=layered(output="c.rmv", trigger_file="now")) as program:
        program.do("allocate a 1MiB")
        wait_for("c.1.rmv")
        program.finish()
        assert "triggers only once" in program.stderr
    assert files() == ["c.1.rmv", "c.rmv", "kinds", "now"]


def test_the_command_names_its_snapshot_and_prints_each_gpus_file():
    env = layered(mock.driver(gpus="discrete,integrated"), output="odd\nname/c.rmv")
    with Running(PLAY, env=env) as program:
        pid = program.do("allocate a 1MiB; device gpu=1; allocate b 2MiB")
        printed = vkrmv("trigger", pid, "boss fight \N{SNOWMAN}").stdout
        first, second = (Path(f"odd\nname/{name}.1.rmv").resolve() for name in ("c", "c-gpu1"))
        assert printed in (f"{first}\n{second}\n", f"{second}\n{first}\n")
        assert [outcome(path)[3] for path in (first, second)] == [MIB, 2 * MIB]
        assert snapshots(first) == snapshots(second) == ["boss fight \N{SNOWMAN}"]
        program.finish()


def test_commands_at_the_same_time_each_get_their_file():
    with Running(PLAY, env=layered(output="c.rmv")) as program:
        pid = program.do("allocate a 1MiB")
        done = run("sh", "-c", 'for n in a b c; do "$0" trigger "$1" $n & done; wait', VKRMV, pid)
        program.finish()
    assert sorted(snapshots(path)[-1] for path in done.stdout.splitlines()) == ["a", "b", "c"]


@pytest.mark.parametrize("kind", OUTSIDE)
def test_triggers_reach_a_program_through_run_and_a_launcher(kind):
    with Running(VKRMV, "run", "-o", "c.rmv", "--trigger-file", "now", "--trigger-signal", "USR1",
                 "sh", "-c", f"cd / && {PLAY} && true") as runner:
        runner.do("allocate a 1MiB")
        OUTSIDE[kind](runner.pid)
        wait_for("c.1.rmv")
        runner.finish()
    assert snapshots("c.rmv") == [f"{kind} 1", "exit"]


@pytest.mark.sanitized
def test_a_mark_is_a_snapshot_without_a_file():
    with Running(VKRMV, "run", "-o", "c.rmv", PLAY) as runner:
        runner.do("allocate a 1MiB")
        assert '"menu1"' in vkrmv("trigger", "--mark", runner.pid, "menu1").stderr
        runner.do("allocate b 2MiB")
        vkrmv("trigger", "--mark", "--name", "menu2", runner.pid)
        assert '"mark 3"' in vkrmv("trigger", runner.pid, "--mark").stderr
        vkrmv("trigger", runner.pid)
        runner.finish()
    assert files() == ["c.1.rmv", "c.rmv"]
    assert snapshots("c.rmv") == ["menu1", "menu2", "mark 3", "command 1", "exit"]
    assert [live_at("c.rmv", name) for name in ("menu1", "menu2")] == [MIB, 3 * MIB]


def test_a_mark_reaches_each_gpu_and_survives_a_kill():
    env = layered(mock.driver(gpus="discrete,integrated"), output="c.rmv")
    with Running(PLAY, env=env) as program:
        pid = program.do("allocate a 1MiB; device gpu=1; allocate b 2MiB")
        said = vkrmv("trigger", "--mark", pid, "boss \x1b[31m").stderr
        assert len(messages(said, "marked")) == 2 and "\x1b" not in said
        os.kill(pid, signal.SIGKILL)
    vkrmv("recover", ".")
    assert [snapshots(path) for path in files()] == [["boss \x1b[31m"]] * 2


def test_a_mark_is_refused_once_recording_has_stopped():
    with Running(PLAY, env=layered(output="c.rmv")) as program:
        pid = program.do("allocate a 1MiB; fork; allocate b 1MiB; _exit; end")
        assert "recording has stopped" in vkrmv("trigger", "--mark", pid, status=2).stderr
        program.finish()
    assert "mark 1" not in snapshots("c.rmv")


def test_the_command_says_why_it_cannot():
    def refusal(*arguments):
        return vkrmv("trigger", *arguments, status=2).stderr

    assert "not a process id" in refusal("game")
    assert "not a process id" in refusal("0")
    assert "no process 2147483647" in refusal(2**31 - 1)
    assert "255 bytes" in refusal(os.getpid(), "n" * 256)
    assert "not both" in refusal("--mark", "--name", "a", os.getpid(), "b")
    with Running(sys.executable, "-c", "input()") as other:
        assert "without the layer" in refusal(other.pid)


def test_the_command_ends_when_the_program_dies_first():
    with Running(PLAY, env=layered(faults(kill="file:2"), output="c.rmv")) as program:
        assert "ended before" in vkrmv("trigger", program.do("allocate a 1MiB"), status=2).stderr
    vkrmv("recover", ".")
    assert files() == ["c.rmv"]
    assert snapshots("c.rmv") == ["command 1"]
