"""Forks, exit handlers, reloading, threads, and other things that programs do to themselves."""

import os
from pathlib import Path

import pytest

import mock
from harness import MIB, VKRMV, built, capture, layered, report, run, vkrmv
from life import (AWKWARD, PLAY, Running, allocations, faults, files, messages, outcome, stalled,
                  wait_for, wait_until)
from life import on_mock_driver  # noqa: F401
from reports import words

# With these handles the mock takes no lock, which a fork could leave locked.
LOCK_FREE = mock.driver(handles="same")
MANY = 200000  # As in awkward.c.


def scene(name, env=None, **settings):
    return run(AWKWARD, name, env=layered(env, output="c.rmv", **settings))


def with_pairs(pairs):
    """The outcome of a scene that made so many small allocations."""
    return "exit", True, 1 + pairs, MIB + pairs * 4096


def assert_pairs_and_discard(pairs):
    """For captures that are too large for the independent decoder."""
    assert outcome("c.rmv") == with_pairs(pairs)
    os.remove("c.rmv")


@pytest.mark.parametrize("stacks", ["false", "true"])
@pytest.mark.parametrize("name", ["fork_and_exit", "fork_and_exec"])
def test_a_forked_child_leaves_its_parents_capture_alone(name, stacks):
    done = scene(name, LOCK_FREE, stacks=stacks)
    assert files() == ["c.rmv"]
    assert len(messages(done.stderr)) == 1
    assert_pairs_and_discard(int(done.stdout))


@pytest.mark.parametrize("stacks", ["false", "true"])
def test_a_forked_child_with_its_own_instance_gets_its_own_capture(stacks):
    assert_pairs_and_discard(int(scene("fork_own_instance", LOCK_FREE, stacks=stacks).stdout))
    assert len(files()) == 10
    for name in files():
        assert outcome(name) == ("exit", True, 3, 3 * 4096)
        assert name == f"c-{report(name)['process']['pid']}.rmv"
    for name in files()[1:]:
        os.remove(name)


@pytest.mark.parametrize("stacks", ["false", "true"])
def test_children_may_use_and_destroy_a_busy_parents_device(stacks):
    scene("fork_parents_device", LOCK_FREE, stacks=stacks)
    assert files() == ["c.rmv"]
    assert outcome("c.rmv", status=None)[:2] == ("exit", False)
    os.remove("c.rmv")


def assert_no_verdict_for_the_fork(path):
    verdict = vkrmv("check", path, "--max-peak", "2MiB", status=2)
    assert "a forked child used a device" in words(verdict.stdout + verdict.stderr)
    assert outcome(path, status=None)[1:] == (False, 1, MIB)


@pytest.mark.parametrize("copy_on_write", [None, 1])
@pytest.mark.parametrize("parent", ["waits", "exits", "vanishes"])
def test_a_call_on_an_inherited_device_leaves_no_verdict(parent, copy_on_write):
    done = run(built("heir"), parent,
               env=layered(faults(copy_on_write=copy_on_write), output="c.rmv"))
    assert done.stdout == "done\n" and "inherited across fork" in done.stderr
    if parent == "vanishes":
        assert_no_verdict_for_the_fork("c.rmv.journal")
        vkrmv("recover", ".", status=2)
    assert_no_verdict_for_the_fork("c.rmv")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become another user")
def test_a_daemon_that_gives_up_its_privileges_still_marks_the_journal():
    assert run(built("heir"), "vanishes", "nobody", env=layered(output="c.rmv")).stdout == "done\n"
    vkrmv("recover", ".", status=2)
    assert_no_verdict_for_the_fork("c.rmv")


@pytest.mark.parametrize("parent", ["waits", "exits", "vanishes"])
def test_run_gives_no_verdict_after_a_call_on_an_inherited_device(parent):
    done = vkrmv("run", "-o", "c.rmv", "--max-peak", "2MiB", built("heir"), parent, status=2)
    assert done.stdout == "done\n"
    assert "was not recorded: it used a device that it inherited" in words(done.stderr)


@pytest.mark.parametrize("copy_on_write", [None, 1])
@pytest.mark.parametrize("parent", ["exits", "vanishes"])
def test_run_waits_for_a_daemon_that_has_yet_to_use_its_inherited_device(parent, copy_on_write):
    with Running(VKRMV, "run", "-o", "c.rmv", "--max-peak", "2MiB", built("heir"), parent,
                 env=faults(copy_on_write=copy_on_write)) as runner:
        wait_until(lambda: "waiting for process" in runner.stderr
                   or runner.process.poll() is not None)
        runner.finish(status=2)
    assert_no_verdict_for_the_fork("c.rmv")


@pytest.mark.parametrize("copy_on_write", [None, 1])
def test_a_call_on_an_inherited_device_during_recovery_is_not_missed(copy_on_write):
    with Running(built("heir"), "vanishes",
                 env=layered(faults(copy_on_write=copy_on_write), output="c.rmv")) as daemon:
        daemon.wait()
        with stalled("stall") as stall, \
                Running(VKRMV, "recover", "c.rmv", env=faults(stall="stall")) as recovery:
            wait_until(lambda: any(Path().glob(".vkrmv-*.tmp")))
            daemon.finish()
            assert daemon.line() == "done"
            stall.close()
            recovery.wait(status=2)
    assert_no_verdict_for_the_fork("c.rmv")


def test_a_child_that_outlives_its_killed_parent_does_not_keep_the_journal_live():
    with Running(PLAY, "allocate a 1MiB; fork; print ready; wait; end",
                 env=layered(output="c.rmv")) as parent:
        parent.line()
        parent.kill()
        vkrmv("recover", "c.rmv")
    assert outcome("c.rmv") == ("killed", True, 1, MIB)


def test_a_child_made_without_fork_handlers_may_exit():
    scene("fork_without_handlers")
    assert files() == ["c.rmv"]
    assert outcome("c.rmv") == with_pairs(5)


@pytest.mark.parametrize("name", ["exit_handler", "own_destructor", "library_destructor"])
def test_calls_made_on_the_way_out_are_recorded(name):
    scene(name)
    assert outcome("c.rmv") == with_pairs(7)
    assert allocations(report("c.rmv"), "leaked") == (1, MIB)


def test_the_process_ends_with_its_last_thread():
    scene("end_main_thread")
    assert outcome("c.rmv") == with_pairs(7)


def test_exit_from_a_signal_handler():
    for _ in range(5):
        pairs = int(scene("exit_in_signal_handler", LOCK_FREE).stdout)
        assert outcome("c.rmv") in (with_pairs(pairs), with_pairs(pairs + 1))
        assert files() == ["c.rmv"]
        os.remove("c.rmv")


def test_exit_while_the_same_thread_holds_the_layers_lock():
    run(PLAY, "allocate a 1MiB; touch now; device gpu=1; exit 1",
        env=layered({**faults(exit="now"), **mock.driver(gpus="discrete,huge")}, output="c.rmv"))
    assert outcome("c.rmv") == with_pairs(0)


@pytest.mark.parametrize("name", ["cancel_thread", "keep_errno"])
def test_a_call_that_waits_for_room_is_no_cancellation_point_and_keeps_errno(name):
    run(AWKWARD, name, env=layered(output="c", max_history="1MiB", stacks="true"))
    assert outcome("c") == with_pairs(MANY)


def test_signals_do_not_go_to_the_layers_threads():
    scene("wait_for_signal")
    assert outcome("c.rmv") == with_pairs(0)


def test_closing_descriptors_it_does_not_own():
    scene("close_descriptors")
    assert Path("own").read_bytes() == b""
    assert_pairs_and_discard(5 + MANY)


def test_descriptors_are_not_passed_to_other_programs():
    listing = "allocate a 1MiB; exec ls /proc/self/fd"
    assert run(PLAY, listing, env=layered()).stdout == run(PLAY, listing).stdout


def test_changing_folder():
    os.mkdir("elsewhere")
    capture(PLAY, "instance; chdir elsewhere; allocate a 1MiB; label vkrmv:capture; chdir /",
            output="c.rmv")
    assert files() == ["c.1.rmv", "c.rmv", "elsewhere"]
    assert files("elsewhere") == []


def test_reloading_the_loader_100_times_gives_one_capture_and_few_rewrites():
    capture(built("reload"), 100, 20, env=faults(count="written"), output="c.rmv")
    entry = report("c.rmv")
    assert (entry["devices"], entry["devices_destroyed"]) == (100, 100)
    assert outcome("c.rmv") == ("exit", True, 2000, 2000 * 4096)
    # One at the exit, and at most one for each tenth of a second before.
    assert len(Path("written").read_text()) <= 1 + entry["duration_ns"] // 10**8
    assert files() == ["c.rmv", "written"]


def test_the_file_is_written_when_the_last_device_goes_and_again_at_exit():
    with Running(PLAY, env=layered(output="c.rmv")) as program:
        program.do("allocate a 1MiB; destroy-instance")
        assert outcome(wait_for("c.rmv")) == ("running", True, 1, MIB)
        program.do("allocate b 2MiB; destroy-instance")
        wait_until(lambda: outcome("c.rmv") == ("running", True, 2, 3 * MIB))
        program.do("allocate c 4MiB")
        program.kill()
    vkrmv("recover", ".")
    assert files() == ["c.rmv"]
    assert outcome("c.rmv") == ("killed", True, 3, 7 * MIB)


@pytest.mark.sanitized
def test_overlapping_instances_share_a_capture():
    entry = report(capture(
        PLAY, "instance; device; allocate a 1MiB; instance; device; allocate b 2MiB",
        "use 0; destroy-instance; use 1; allocate c 4MiB; free b; exit",
        env=mock.driver(handles="per-type")))
    assert files() == ["capture.rmv"]
    assert allocations(entry) == (3, 7 * MIB)
    assert allocations(entry, "leaked") == (1, MIB)
    assert allocations(entry, "live") == (1, 4 * MIB)
    assert entry["peak_bytes"] == 6 * MIB


@pytest.mark.threads
@pytest.mark.parametrize("stacks", ["false", "true"])
def test_16_threads_that_reuse_handles(stacks):
    capture(PLAY, "threads 16; allocate kept%t 1MiB; churn 5000; end", output="c", stacks=stacks,
            max_history="1MiB")
    entry = report("c")
    assert entry["complete"]
    assert allocations(entry) == (16 * 5001, 16 * (MIB + 5000 * 4096))
    assert entry["created"]["buffers"] == {"count": 16 * 5000, "bytes": 16 * 5000 * 4096}
    # A free recorded after another thread's create would be charged to the wrong object.
    assert allocations(entry, "leaked") == (16, 16 * MIB)
    assert entry["leaked"]["buffers"]["count"] == 0
    assert 16 * MIB < entry["peak_bytes"] <= 16 * (MIB + 4096)


@pytest.mark.threads
def test_thousands_of_short_lived_threads():
    capture(PLAY, "repeat 250; threads 8; churn 1; end; end", output="c", stacks="true")
    assert outcome("c") == ("exit", True, 2000, 2000 * 4096)
    assert allocations(report("c"), "leaked") == (0, 0)


@pytest.mark.threads
def test_threads_that_trigger_while_others_allocate():
    capture(PLAY, "threads 4; repeat 3; churn 500; label vkrmv:capture t%t.%i; end; end",
            output="c", max_history="1MiB")
    assert outcome("c") == ("exit", True, 6000, 6000 * 4096)
    counts = [outcome(f"c.{number}")[2] for number in range(1, 13)]
    assert counts == sorted(counts) and counts[-1] == 6000
