"""Every recorded call that returned survives the death of the process."""

import itertools
import os
import random
import signal
import time
from pathlib import Path

import pytest

import conftest
from harness import MIB, layered, report, run, vkrmv
from life import (PLAY, STEADY, Running, allocations, assert_nothing_lost, crash, faults, files,
                  outcome, stalled, steady_calls, wait_until)
from life import on_mock_driver  # noqa: F401

pytestmark = pytest.mark.decoded

WORK = "allocate kept 1MiB; buffer b 1000; bind b kept; name b last words; churn 100"
DEATHS = {
    "SIGKILL": ("raise 9", -9),
    "SIGTERM": ("raise 15", -15),
    "SIGSEGV": ("raise 11", -11),
    "abort": ("raise 6", -6),
    "_exit": ("_exit 3", 3),
    "exec": ("exec true", 0),
}
KILL_ROUNDS = int(os.environ.get("VKRMV_TEST_KILL_ROUNDS", 100))


def assert_work(path):
    entry = report(path, "--at", "end")
    assert (entry["ended"], entry["complete"]) == ("killed", True)
    assert allocations(entry) == (101, MIB + 100 * 4096)
    assert allocations(entry, "live") == (1, MIB)
    assert entry["peak_bytes"] == MIB + 4096
    assert [item["name"] for item in entry["at"]["resources"]["largest"]] == ["last words"]


@pytest.mark.parametrize("death", DEATHS)
def test_the_journal_is_read_directly_and_recovered_later(death):
    last, status = DEATHS[death]
    run(PLAY, WORK, last, env=layered(output="c.rmv"), status=status)
    assert files() == ["c.rmv.journal"]
    assert_work("c.rmv.journal")
    assert vkrmv("recover", "c.rmv.journal").stdout == "c.rmv\n"
    assert files() == ["c.rmv"]
    assert_work("c.rmv")


@pytest.mark.parametrize("death", DEATHS)
def test_run_finishes_the_capture(death):
    last, status = DEATHS[death]
    vkrmv("run", "-o", "c.rmv", PLAY, WORK, last, status=128 - status if status < 0 else status)
    assert files() == ["c.rmv"]
    assert_work("c.rmv")


def test_a_real_driver_dies_alike():
    vkrmv("run", "-o", "c.rmv", PLAY, WORK, "raise 9", status=137,
          env={"VK_ICD_FILENAMES": conftest.lavapipe()})
    assert_work("c.rmv")


def test_every_command_reads_a_journal():
    crash(WORK, "c.rmv")
    journal = "c.rmv.journal"
    before = Path(journal).read_bytes()
    assert vkrmv("dump", journal).stdout.count(" create_memory ") == 101
    vkrmv("check", journal, "--max-peak", MIB + 4096)
    vkrmv("check", journal, "--max-peak", MIB + 4095, status=1)
    vkrmv("diff", journal, journal, "--tolerance", "0")
    vkrmv("export", journal, "--to", "csv", "-o", "c.csv")
    assert "last words" in Path("c.csv").read_text()
    assert_work(".")
    assert Path(journal).read_bytes() == before


def test_a_program_that_execs_another_gets_both_captures():
    Path("second").write_text("allocate b 2MiB")
    with open("second") as script:
        vkrmv("run", "-o", "out/c.rmv", PLAY, "allocate a 1MiB", f"exec {PLAY}", stdin=script)
    first, second = sorted(Path("out").iterdir(), key=lambda path: len(path.name))
    assert outcome(first) == ("killed", True, 1, MIB)
    assert outcome(second) == ("exit", True, 1, 2 * MIB)


@pytest.mark.threads
@pytest.mark.parametrize("threads", [2, 8])
def test_exit_while_other_threads_allocate(threads):
    done = run(STEADY, "tally", threads, 2000, "exit", env=layered(output="c.rmv"))
    before_exit = [int(line) for line in done.stdout.split()]
    path = "c.rmv"

    recorded = [0] * threads
    sizes = {}
    for line in vkrmv("dump", path).stdout.splitlines()[1:]:
        _, event, *fields = line.split()
        if event in ("create_memory", "destroy"):
            fields = dict(field.split("=") for field in fields)
            if event == "create_memory":
                sizes[fields["thread"]] = int(fields["size"])
            recorded[sizes[fields["thread"]] // 4096 - 1] += 1
    assert recorded[0] == 2000
    for least, count, most in zip(before_exit, recorded, steady_calls(), strict=True):
        assert least <= count <= most + 1
    entry = report(path)
    assert (entry["ended"], entry["complete"]) == ("exit", True)
    assert allocations(entry, "live")[0] == sum(16 - count % 2 for count in recorded)
    assert files() == ["c.rmv", "tally"]
    os.remove(path)  # Its size is left to chance.


def kill_from_outside(chance, threads, env):
    with Running(STEADY, "tally", threads, 10**12, env=env) as program:
        assert program.line() == "ready"
        enough = chance.randrange(150000)
        wait_until(lambda: sum(steady_calls()) > enough)
        time.sleep(chance.random() * 0.003)
        program.kill()


def kill_at_step(phase, steps, calls):
    def kill(chance, threads, env):
        step = chance.randint(1, steps)
        run(STEADY, "tally", threads, calls // threads // 2 * 2,
            env={**env, **faults(kill=f"{phase}:{step}")}, status=-signal.SIGKILL)
    return kill


KILLERS = {
    "anywhere": kill_from_outside,
    "draining": kill_at_step("drain", 120, 10**12),
    "folding": kill_at_step("fold", 9, 10**12),
    "final_writing": kill_at_step("file", 8, 60000),
}


@pytest.mark.parametrize("moment", KILLERS)
def test_seeded_kills_lose_nothing(moment):
    for seed in range(KILL_ROUNDS // len(KILLERS)):
        print("seed", seed)
        chance = random.Random(f"{moment} {seed}")
        queue_outside = seed % 3 == 2
        env = layered(faults(copy_on_write=1) if queue_outside else {}, output="out/c.rmv",
                      max_history="1MiB")
        KILLERS[moment](chance, chance.randint(1, 4), env)

        vkrmv("recover", "out")
        assert files("out") == ["c.rmv"]
        assert_nothing_lost(report("out/c.rmv"))
        os.remove("out/c.rmv")


def test_a_kill_at_each_step_of_the_exit():
    for step in itertools.count(1):
        done = run(STEADY, "tally", 1, 100, status=None,
                   env=layered(faults(kill=f"file:{step}", copy_on_write=1), output="out/c.rmv"))
        vkrmv("recover", "out")
        assert files("out") == ["c.rmv"]
        assert outcome("out/c.rmv") == ("exit", True, 58, 58 * 4096)
        os.remove("out/c.rmv")
        if done.returncode == 0:
            break
    assert step > 5  # Writes, the renaming, and the removal of queue and journal.


def test_a_torn_last_batch_is_made_good_from_the_queue():
    # The worker is held up, and then dies in the middle of a batch.
    env = layered(faults(kill="tear:1", stall="stall"), output="c.rmv")
    with Running(PLAY, env=env) as program:
        with stalled("stall"):
            program.do("churn 2000")
        program.wait(-signal.SIGKILL)
    vkrmv("recover", "c.rmv.journal")
    assert outcome("c.rmv") == ("killed", True, 2000, 2000 * 4096)
