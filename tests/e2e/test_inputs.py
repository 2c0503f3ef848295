"""Which captures a file's or a folder's name stands for: none is passed over, and none is stale."""

import os
import resource
from pathlib import Path

import pytest

from harness import MIB, capture, layered, report, run, vkrmv
from life import PLAY, Running, crash, files, wait_for
from life import on_mock_driver  # noqa: F401
from reports import words

SMALL, LARGE = "allocate a 1MiB", "allocate a 9MiB"
LIMIT = ("--max-peak", "2MiB")


def assert_outdated(output, journal):
    for command in (["check", *LIMIT, "--junit", "r.xml"], ["check", "--init"], ["report"],
                    ["diff", "--tolerance", "0", output]):
        done = vkrmv(*command, output, status=2)
        assert "out of date" in done.stderr and journal in done.stderr
        assert command[0] != "check" or done.stdout == ""
    assert "not of the latest run" in Path("r.xml").read_text()


@pytest.mark.sanitized
@pytest.mark.parametrize("output", ["g.rmv", "out/g"])
@pytest.mark.parametrize("in_the_way", [False, True])
def test_a_later_run_that_crashed_leaves_no_verdict(output, in_the_way):
    if in_the_way:
        crash(LARGE, output)
    capture(PLAY, SMALL, output=output)
    vkrmv("check", output, *LIMIT)
    before = set(Path().rglob("*.journal"))
    crash(LARGE, output)
    [journal] = set(Path().rglob("*.journal")) - before
    assert_outdated(output, str(journal))
    os.symlink(output, "latest")
    assert_outdated("latest", str(journal))
    vkrmv("check", journal, *LIMIT, status=1)


def test_nor_does_one_that_is_still_recording():
    capture(PLAY, SMALL, output="g.rmv")
    with Running(PLAY, env=layered(output="g.rmv")) as program:
        program.do(LARGE)
        assert_outdated("g.rmv", "g.rmv.journal")


@pytest.mark.parametrize("journal", ["g.rmv.journal", "g-123-2.rmv.journal"])
def test_nor_does_a_journal_that_cannot_be_read_unless_it_is_older(journal):
    capture(PLAY, SMALL, output="g.rmv")
    Path(journal).touch()
    assert_outdated("g.rmv", journal)
    os.utime(journal, (0, 0))
    vkrmv("check", "g.rmv", *LIMIT)


def test_another_outputs_journal_does_not_matter():
    capture(PLAY, SMALL, output="g.rmv")
    crash(LARGE, "g-2.rmv")
    Path("game.rmv.journal").touch()
    assert vkrmv("check", "g.rmv", *LIMIT).stderr == ""


def crash_after_the_first_file():
    with Running(PLAY, env=layered(output="g.rmv")) as program:
        program.do(f"{SMALL}; destroy-device")
        wait_for("g.rmv")
        program.do(f"device; {LARGE}")
        program.kill()


def test_the_rest_of_the_same_run_is_judged():
    capture(PLAY, SMALL, output="baseline.rmv")
    crash_after_the_first_file()
    assert "g.rmv.journal is read" in vkrmv("check", "g.rmv", *LIMIT, status=1).stderr
    assert report("g.rmv")["peak_bytes"] == 9 * MIB
    assert vkrmv("check", "g.rmv", "--init").stdout == \
        vkrmv("check", "g.rmv.journal", "--init").stdout
    vkrmv("diff", "baseline.rmv", "g.rmv", "--tolerance", "1MiB", status=1)


@pytest.mark.parametrize("operand", ["g.rmv", "."])
def test_the_first_part_of_a_run_does_not_stand_in_for_its_cut_journal(operand):
    crash_after_the_first_file()
    os.truncate("g.rmv.journal", 8192)
    vkrmv("check", operand, *LIMIT, status=2)


@pytest.mark.parametrize("output", ["game.RMV", "game", "game.capture"])
@pytest.mark.parametrize("ending", ["exit", "raise 9"])
def test_a_folder_has_every_process_whatever_the_output_is_called(output, ending):
    capture(PLAY, SMALL, output="other.rmv")
    with Running(PLAY, env=layered(output=output)) as first:
        first.do(SMALL)
        run(PLAY, LARGE, ending, env=layered(output=output), status=None)
        first.finish()
    assert "1 of 3 limits exceeded" in words(vkrmv("check", ".", *LIMIT, status=1).stdout)


def test_other_files_in_a_folder_are_passed_over():
    capture(PLAY, SMALL, output="g.rmv")
    Path("log").write_text("text")
    Path("system.journal").write_text("not one of ours")
    for name in ("profile.rgp", ".vkrmv-0000000000000001.tmp"):
        Path(name).write_text("AMD_RDF and no capture")
    os.mkfifo("pipe")
    assert report(".")["peak_bytes"] == MIB


@pytest.mark.parametrize("count, limit",
                         [(60, 50), pytest.param(1100, 1024, marks=pytest.mark.large)])
def test_more_captures_than_descriptors(count, limit):
    def lower_limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))

    script = f'for i in $(seq {count}); do "$0" "{SMALL}"; done'
    flags = ("-o", "out/%p", "--stacks=no", *LIMIT)
    done = vkrmv("run", *flags, "sh", "-c", script, PLAY, preexec_fn=lower_limit)
    assert f"Passed: {count:,} limits" in words(done.stderr)
    for _ in range(30):
        crash(SMALL, "out/%p.rmv")
    total = len(files("out"))
    assert total == count + 30
    done = vkrmv("check", "out", *LIMIT, preexec_fn=lower_limit)
    assert f"Passed: {total:,} limits" in words(done.stdout)
    assert vkrmv("report", "out", "--format", "json", preexec_fn=lower_limit).stdout == \
        vkrmv("report", "out", "--format", "json").stdout


def test_many_captures_without_stored_symbols_share_their_binaries():
    def lower_limits():
        resource.setrlimit(resource.RLIMIT_NOFILE, (50, 50))
        resource.setrlimit(resource.RLIMIT_AS, (128 * MIB, 128 * MIB))

    for test in range(60):
        capture(PLAY, LARGE, output="out/%p.rmv", stacks=1, label=f"test {test}")
    for *command, status in (["report", "-f", "json", 0], ["check", *LIMIT, "-f", "json", 1]):
        done = vkrmv(*command, "out", status=status, preexec_fn=lower_limits)
        assert done.stderr == "" and done.stdout.count("play.c") >= 60
        assert done.stdout == vkrmv(*command, "out", status=status).stdout
