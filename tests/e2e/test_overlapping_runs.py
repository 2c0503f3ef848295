"""Runs inside, beside and after one another: each is judged on its own captures, all of them."""

import fcntl
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import MIB, VKRMV, capture, in_namespace, layered, report, run, vkrmv
from life import PLAY, Running, crash, faults, files, wait_for, wait_until
from life import on_mock_driver  # noqa: F401
from reports import valid_json

SMALL, LARGE = "allocate a 1MiB", "allocate a 9MiB"
LIMIT = ("--max-peak", "2MiB")


def outer_run(script, status):
    """In the script, $0 is play and $1 is vkrmv."""
    return vkrmv("run", "-o", "out/", *LIMIT, "sh", "-c", f'"$0" "{SMALL}"; {script}; true', PLAY,
                 VKRMV, status=status)


@pytest.mark.sanitized
@pytest.mark.parametrize("inner", [
    f'"$1" run -o in.rmv "$0" "{LARGE}"',
    f'"$1" run -o in.rmv "$0" "{LARGE}; raise 9"',
    f'"$1" run -o in.rmv "$1" run "$0" "{LARGE}; raise 9"',
    f'"$1" run -o in.rmv "$0" "{LARGE}"; "$1" run -o in.rmv "$0" "{SMALL}"',
    f'"$1" run -o in.rmv --wait none sh -c \'"$0" "wait-file go; {LARGE}" &\' "$0"; touch go',
    f'VKRMV_OUTPUT=in.rmv "$0" "{LARGE}; raise 9"; "$1" recover .',
], ids=["exits", "dies", "three deep", "name reused", "outlives the inner run", "recovered"])
def test_an_outer_run_judges_what_runs_below_an_inner_one(inner):
    outer_run(inner, status=1)


def test_an_inner_run_judges_only_its_own_and_converts_its_own_journals():
    inner = f'"$1" run -o in.rmv --max-peak 1MiB sh -c \'"$0" "{SMALL}; raise 9"; sleep 0.3\' "$0"'
    outer_run(f'"$0" "allocate a 2MiB"; {inner} && touch passed', status=0)
    assert files() == ["in.rmv", "out", "passed"]


@pytest.mark.parametrize("ending, status", [("exit", 0), ("raise 9", 137)])
@pytest.mark.parametrize("container", [False, True])
def test_a_capture_keeps_its_name_until_its_run_has_judged_it(ending, status, container):
    command = (VKRMV, "run", "-o", "out/x.rmv", *LIMIT)
    script = f'"$0" "{LARGE}; {ending}"; echo $?; read line; true'
    with Running(*command, "sh", "-c", script, PLAY) as first:
        assert first.line() == str(status)
        for path in Path("out").iterdir():
            os.utime(path, (1, 1))
        second = in_namespace("-rmnpf", 'mount -t proc proc /proc; "$@"') + ("sh",) \
            if container else ()
        run(*second, *command, PLAY, SMALL)
        first.finish(1)
    assert len(files("out")) == 2
    run(*command, PLAY, SMALL)
    assert report("out/x.rmv")["peak_bytes"] == MIB


def test_parallel_runs_with_one_output_all_pass():
    run("xargs", "-P4", "-I{}", VKRMV, "run", "-o", "out/x.rmv", "--stacks=no", *LIMIT, PLAY, SMALL,
        input="run\n" * 100)
    shutil.rmtree("out")


def test_a_run_is_not_troubled_by_a_journal_that_another_is_creating():
    script = f'"$0" "{SMALL}"; touch x.rmv.journal; (sleep 0.2; rm x.rmv.journal) &'
    vkrmv("run", "-o", "x.rmv", "--wait", "none", *LIMIT, "sh", "-c", script, PLAY)


@pytest.mark.parametrize("command", [("check", *LIMIT), ("recover",)])
@pytest.mark.parametrize("written", [0, 4096], ids=["empty", "half of its header"])
def test_nor_is_a_command_that_reads_the_folder(command, written):
    capture(PLAY, SMALL, output="a.rmv")
    crash(SMALL, "b.rmv")
    os.truncate("b.rmv.journal", written)
    os.truncate("b.rmv.journal", 2 * written)
    with open("b.rmv.journal", "r+") as journal:
        fcntl.lockf(journal, fcntl.LOCK_EX, 1)
        with Running(VKRMV, *command, ".") as reader:
            with pytest.raises(subprocess.TimeoutExpired):
                reader.process.wait(0.2)
            os.remove("b.rmv.journal")
            reader.finish()


def test_a_folder_can_be_read_while_processes_come_and_go():
    capture(PLAY, SMALL, output="out/first.rmv")
    script = f'for i in $(seq 150); do "$0" "{SMALL}"; done'
    with Running("sh", "-c", script, PLAY, env=layered(output="out/%p.rmv")) as writer:
        while writer.process.poll() is None:
            vkrmv("report", "--summary", "out")
    shutil.rmtree("out")


def test_a_journal_that_goes_just_after_it_was_opened_is_still_read():
    capture(PLAY, SMALL, output="out/first.rmv")
    with Running(PLAY, env=layered(output="out/second.rmv", capture_at_exit="false")) as program:
        program.do(LARGE)
        with Running(VKRMV, "report", "--summary", "out", env=faults(linger="lingers")) as reader:
            wait_for("lingers")
            program.finish()
            reader.wait()
            assert "9.00 MiB" in reader.process.stdout.read()
    assert files("out") == ["first.rmv"]


@pytest.mark.sanitized
@pytest.mark.parametrize("ending", ["exit", "killed", "recovered", "running"])
def test_a_file_is_out_of_date_although_the_later_runs_process_began_first(ending):
    with Running(PLAY, env=layered(output="g.rmv")) as later:
        later.do("sleep 30")  # A process's start is known only to a tick of the clock.
        vkrmv("run", "-o", "g.rmv", PLAY, SMALL)
        later.do(LARGE)
        if ending != "running":
            later.finish() if ending == "exit" else later.kill()
        if ending == "recovered":
            vkrmv("recover", ".")
        assert "out of date" in vkrmv("check", "g.rmv", *LIMIT, status=2).stderr
        if ending != "running":
            vkrmv("check", *files(), *LIMIT, status=1)
    vkrmv("recover", ".")
    capture(PLAY, SMALL, output="g.rmv")
    vkrmv("check", "g.rmv", *LIMIT)


def test_but_not_for_a_later_process_of_the_same_run():
    vkrmv("run", "-o", "g.rmv", "sh", "-c", f'"$0" "{SMALL}"; "$0" "{LARGE}"', PLAY)
    vkrmv("check", "g.rmv", *LIMIT)


@pytest.mark.parametrize("script, written, operand", [
    ("label vkrmv:capture", "g.1.rmv", "."), ("destroy-device", "g.rmv", "."),
    ("destroy-device", "g.rmv", "g.rmv"),
])
def test_a_process_that_goes_on_is_found_as_running(script, written, operand):
    with Running(PLAY, env=layered(output="g.rmv", sampling=False)) as program:
        program.do(f"{SMALL}; free a; {script}")
        wait_for(written)
        [found] = valid_json("report", operand)["captures"]
        assert found["ended"] == "running"
        program.finish()


def test_watch_lets_go_of_a_process_that_has_ended():
    script = f'"$0" "{SMALL}; touch a; wait-file end" & "$0" "{SMALL}; touch b; wait-file go"; wait'
    with Running("sh", "-c", script, PLAY, env=layered(output="out/")) as launcher:
        wait_for("a"), wait_for("b")
        with Running(VKRMV, "watch", launcher.pid) as watch:
            watch.line()
            Path("go").touch()
            while "state=exit" not in watch.line():
                pass
            wait_until(lambda: len(list(Path("out").glob("*.journal"))) == 1)
            watch.line(), watch.line()
            held = [os.readlink(path) for path in Path(f"/proc/{watch.pid}/fd").iterdir()]
            assert len([path for path in held if ".journal" in path]) == 1
        Path("end").touch()
        launcher.wait()
