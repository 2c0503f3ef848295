"""When the layer cannot have what it needs, the program runs on, and the capture says so."""

import itertools
import os
import re
import resource
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, KIB, MIB, environment, layered, need, report, run, vkrmv
from life import PLAY, Running, allocations, faults, files, messages, outcome, stalled, wait_until
from life import on_mock_driver  # noqa: F401

SCRIPT = "allocate a 1MiB; churn 10; print done"
SCRIPT_OUTCOME = ("exit", True, 11, MIB + 10 * 4096)


def only_error(stderr):
    [message] = messages(stderr, "error") + messages(stderr, "warning")
    return message


def assert_true_beginning(path, least, most):
    """The capture is marked, and is `allocate 1MiB; churn` up to some call, with none missing."""
    entry = report(path, status=None)
    count, size = allocations(entry)
    assert not entry["complete"]
    assert least <= count - 1 < most and size == MIB + (count - 1) * 4096
    assert allocations(entry, "live") in ((1, MIB), (2, MIB + 4096))
    assert entry["peak_bytes"] == MIB + 4096
    verdict = vkrmv("check", path, "--max-peak", "1GiB", status=2)
    assert "incomplete" in verdict.stdout + verdict.stderr


@pytest.mark.parametrize("output, cause", [
    ("file/c.rmv", "Not a directory"),
    ("/proc/self/c.rmv", "No such file or directory"),  # Not even root can write here.
    ("pipe", "not a regular file"),
    ("x" * 300, "File name too long"),
])
def test_an_output_that_cannot_be_written(output, cause):
    Path("file").touch()
    os.mkfifo("pipe")
    done = run(PLAY, SCRIPT, "device; allocate b 1MiB", env=layered(output=output))
    assert done.stdout == "done\n"
    assert cause in only_error(done.stderr)
    assert cause in vkrmv("run", "-o", output, PLAY, SCRIPT, status=2).stderr.splitlines()[-1]
    assert files() == ["file", "pipe"]


def test_a_folder_that_vanishes_is_made_again():
    with Running(PLAY, env=layered(output="out/c.rmv")) as program:
        program.do("allocate a 1MiB")
        shutil.rmtree("out")
        assert "deleted" in vkrmv("trigger", program.pid, status=2).stderr
        program.do("churn 10")
        program.finish()
    assert outcome("out/c.rmv") == SCRIPT_OUTCOME


def test_a_folder_that_vanishes_for_good():
    with Running(PLAY, env=layered(output="out/c.rmv")) as program:
        program.do("allocate a 1MiB")
        shutil.rmtree("out")
        Path("out").touch()
        program.finish()
        assert "the capture is lost" in only_error(program.stderr)


def test_a_disk_that_is_full_from_the_start():
    Path("full").touch()
    done = run(PLAY, SCRIPT, env=layered(faults(full="full"), output="c.rmv"))
    assert "No space left" in only_error(done.stderr)
    assert files() == ["full"]


@pytest.mark.parametrize("room_at_exit", [False, True])
def test_a_disk_that_fills(room_at_exit):
    with Running(PLAY, env=layered(faults(full="full"), output="c")) as program:
        program.do("allocate a 1MiB; churn 1000")
        Path("full").touch()
        program.do("churn 200000")
        wait_until(lambda: "No space left" in program.stderr)
        if room_at_exit:
            os.remove("full")
        program.finish()
        assert "incomplete" in only_error(program.stderr)
    if not room_at_exit:
        assert files() == ["c.journal", "full"]
        assert "incomplete" in vkrmv("recover", "c.journal", status=2).stderr
        os.remove("full")
    assert files() == ["c"]
    assert_true_beginning("c", 1000, 201000)


def test_a_disk_that_fills_only_for_the_final_file_loses_nothing():
    with Running(PLAY, env=layered(faults(full="full"), output="c.rmv")) as program:
        program.do("allocate a 1MiB; churn 10")
        vkrmv("trigger", program.pid)  # So that the history has been written.
        os.truncate("c.rmv.journal", 16 * MIB)
        Path("full").touch()
        assert "No space left" in vkrmv("trigger", program.pid, status=2).stderr
        program.finish()
    vkrmv("recover", "c.rmv.journal")
    assert files() == ["c.1.rmv", "c.rmv", "full"]
    assert outcome("c.rmv") == SCRIPT_OUTCOME


@pytest.mark.parametrize("limit", [0, 4 * KIB, 20 * KIB, 100 * KIB, MIB])
def test_a_file_size_limit_raises_no_signal(limit):
    done = run(PLAY, "allocate a 1MiB; churn 200000; print done", env=layered(output="c"),
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert done.stdout == "done\n"
    [error] = messages(done.stderr, "error")
    assert "File too large" in error
    if limit < 8 * KIB:
        assert files() == []
    else:
        [left] = files()
        assert_true_beginning(left, 1, 200000)


def test_a_stderr_that_cannot_be_written_raises_no_signal():
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.call([PLAY, "allocate a 1MiB"], stderr=writer,
                           env=environment(layered(output="c.rmv"))) == 0
    os.close(writer)
    assert outcome("c.rmv") == ("exit", True, 1, MIB)


def test_no_thread_and_a_short_run():
    done = run(PLAY, "allocate a 1MiB; label vkrmv:capture; churn 10",
               env=layered(faults(threads=0), output="c.rmv"))
    assert "cannot start a thread" in only_error(done.stderr)
    assert outcome("c.1.rmv") == ("trigger", True, 1, MIB)
    assert outcome("c.rmv") == SCRIPT_OUTCOME


def test_no_thread_and_a_long_run():
    done = run(PLAY, "allocate a 1MiB; churn 100000",
               env=layered(faults(threads=0), output="c.rmv", max_history="1MiB"))
    cause, loss = messages(done.stderr, "error")
    assert "cannot start a thread" in cause and "the capture is incomplete" in loss
    assert_true_beginning("c.rmv", 100, 100000)


def test_one_thread_does_the_work_of_two():
    run(PLAY, "churn 100000; label vkrmv:capture; churn 100000",
        env=layered(faults(threads=1), output="c", max_history="1MiB"))
    assert outcome("c.1") == ("trigger", True, 100000, 100000 * 4096)
    assert outcome("c") == ("exit", True, 200000, 200000 * 4096)
    assert report("c")["folded"]


def test_a_stalled_worker_holds_up_neither_the_program_nor_its_exit():
    with stalled("stall"):
        done = run(PLAY, "allocate a 1MiB; churn 100000; print done",
                   env=layered(faults(stall="stall"), output="c.rmv", max_history="1MiB"))
    assert done.stdout == "done\n"
    assert "c.rmv.journal" in only_error(done.stderr)
    assert "the queue stayed full" in vkrmv("recover", ".", status=2).stderr
    assert_true_beginning("c.rmv", 100, 100000)


def test_a_listening_hotkey_does_not_pass_for_a_stalled_workers_progress(display):
    with stalled("stall"):
        done = run(PLAY, "allocate a 1MiB; sleep 300; print done",
                   env=layered(faults(stall="stall"), output="c.rmv", trigger_key="F12"))
    assert done.stdout == "done\n" and "writing has stalled" in only_error(done.stderr)


def test_a_worker_that_is_only_late_loses_nothing():
    env = layered(faults(stall="stall"), output="c", max_history="1MiB")
    with Running(PLAY, "wait; allocate a 1MiB; print started; churn 10000", env=env) as program:
        with stalled("stall"):
            print(file=program.process.stdin, flush=True)
            program.line()
            wait_until(lambda: Path(f"/proc/{program.pid}/stat").read_text().split()[2] == "S")
        program.wait()
    assert outcome("c") == ("exit", True, 10001, MIB + 10000 * 4096)


def queue_of(program):
    [path] = set(re.findall("/dev/shm/vkrmv-.*", Path(f"/proc/{program.pid}/maps").read_text()))
    return Path(path)


@pytest.mark.parametrize("killed", [False, True])
def test_the_queue_is_in_shared_memory_on_a_copy_on_write_file_system(killed):
    env = layered(faults(copy_on_write=1, stall="stall"), output="c.rmv")
    with Running(PLAY, env=env) as program:
        with stalled("stall"):  # So that the calls are in the queue alone.
            program.do("allocate a 1MiB; churn 10")
            queue = queue_of(program)
            assert queue.stat().st_mode & 0o777 == 0o600
            if killed:
                program.kill()
        vkrmv("recover", ".") if killed else program.finish()
    assert outcome("c.rmv") == ("killed" if killed else "exit", *SCRIPT_OUTCOME[1:])
    assert not queue.exists()


def test_a_crashed_journal_without_its_queue_is_incomplete_and_kept():
    env = layered(faults(copy_on_write=1, stall="stall"), output="c.rmv")
    with Running(PLAY, env=env) as program:
        program.do("allocate a 1MiB")
        vkrmv("trigger", program.pid)
        with stalled("stall"):
            program.do("churn 10")
            queue = queue_of(program)
            program.kill()
    shutil.move(queue, "queue")
    assert "queue file is gone" in vkrmv("recover", "c.rmv.journal", status=2).stderr
    assert outcome("c.rmv", status=None) == ("killed", False, 1, MIB)

    shutil.move("queue", queue)
    vkrmv("recover", "c.rmv.journal")
    assert outcome("c.rmv") == ("killed", *SCRIPT_OUTCOME[1:])
    assert not queue.exists() and not Path("c.rmv.journal").exists()


@pytest.mark.parametrize("killed", [False, True])
def test_a_queue_with_no_file_to_live_in(killed):
    done = run(PLAY, SCRIPT, "raise 9" if killed else "", status=-9 if killed else 0,
               env=layered(faults(copy_on_write=1, no_shm=1), output="c.rmv"))
    assert "a crash would lose" in only_error(done.stderr)
    if killed:
        assert not report("c.rmv.journal", status=None)["complete"]
    else:
        assert outcome("c.rmv") == SCRIPT_OUTCOME


def test_the_faults_cover_every_allocator_that_the_layer_imports():
    def names(*arguments):
        lines = run(need("nm"), "-D", *arguments).stdout.splitlines()
        return {line.split()[-1].split("@")[0] for line in lines}
    [layer] = BUILD.glob("lib*/**/libVkLayer_vkrmv_capture.so")
    allocators = {name for name in names("-u", layer)
                  if re.search("(?<!f)alloc|memalign|str.?dup|asprintf|mmap", name)}
    assert allocators and allocators <= names("--defined-only", faults()["LD_PRELOAD"])


@pytest.mark.parametrize("persists, stride", [(None, 1), (1, 5)], ids=["once", "from then on"])
def test_each_allocation_of_the_layers_may_fail(persists, stride):
    script = ("allocate a 1MiB; buffer b 1000; bind b a; name b vertices; image i 64 64; back i m",
              "label vkrmv:capture; churn 10; print done")
    whole = (12, MIB + 64 * 64 * 4 + 10 * 4096)
    reported = set()  # Finding symbols is slow, so captures with the same events get one report.
    for number in itertools.count(1, stride):
        env = faults(allocation=number, persists=persists, reached="reached")
        done = run(PLAY, *script, env=layered(env, output="out/c.rmv", stacks="true"))
        print(number, done.stderr)
        assert done.stdout == "done\n"
        assert len(messages(done.stderr, "error")) <= 2, "at most a complaint, and a loss"

        # The settings are the first to need memory, and fall back on their defaults.
        made = [path for path in Path().rglob("*") if path.is_file() and path.name != "reached"]
        final = [path for path in made if not path.name.endswith(".1.rmv")]
        if final:
            dump = vkrmv("dump", final[0]).stdout
            sizes = list(map(int, re.findall(r" create_memory .*? size=(\d+)", dump)))
            assert (len(sizes), sum(sizes)) == whole and "complete=true" in dump and len(final) == 1
            events = tuple(re.findall(r"^[\d.]+ (\w+)", dump, re.MULTILINE))
            if events not in reported:
                reported.add(events)
                entry = report(final[0], status=None)
                assert allocations(entry) == whole and entry["complete"]
        else:
            assert "nothing is recorded" in done.stderr
        if [path.suffix for path in made] != [".rmv", ".rmv"]:
            assert "memory" in "".join(messages(done.stderr, "error"))
        for path in made:
            path.unlink()
        if not Path("reached").exists():
            break
        os.remove("reached")
    assert number > 20


def test_allocations_that_fail_in_a_fold_lose_nothing():
    for number in range(1, 10):
        env = faults(allocation=number, reached="reached", thread="vkrmv-convert")
        done = run(PLAY, "allocate a 1MiB; churn 100000; wait-file reached",
                   env=layered(env, output="c", max_history="1MiB"))
        print(number, done.stderr)
        assert outcome("c") == ("exit", True, 100001, MIB + 100000 * 4096)
        os.remove("reached")
