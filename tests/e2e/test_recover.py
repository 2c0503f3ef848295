"""vkrmv recover never overwrites another capture, and never deletes what it could not convert."""

import contextlib
import os
import shutil
from pathlib import Path

import pytest

from harness import MIB, VKRMV, capture, layered, report, vkrmv
from life import PLAY, Running, crash, files, outcome
from life import on_mock_driver  # noqa: F401

pytestmark = pytest.mark.decoded

ALLOCATE = "allocate a 1MiB"
CRASHED = ("killed", True, 1, MIB)


@pytest.mark.sanitized
@pytest.mark.parametrize("operand", ["c.rmv.journal", "c.rmv", ".", "./"])
def test_ways_to_name_the_journal(operand):
    crash(ALLOCATE, "c.rmv")
    assert Path(vkrmv("recover", operand).stdout.strip()) == Path("c.rmv")
    assert files() == ["c.rmv"]
    assert outcome("c.rmv") == CRASHED


def test_output_and_keep():
    crash(ALLOCATE, "c.rmv")
    assert vkrmv("recover", "c.rmv", "--keep", "-o", "new/").stdout == "new/c.rmv\n"
    assert vkrmv("recover", "c.rmv", "-o", "other.rmv").stdout == "other.rmv\n"
    assert files() == ["new", "other.rmv"]
    assert outcome("new/c.rmv") == outcome("other.rmv") == CRASHED


def test_another_capture_is_never_overwritten():
    capture(PLAY, "allocate a 2MiB", output="c.rmv")
    older = Path("c.rmv").read_bytes()
    crash(ALLOCATE, "c.rmv")
    pid = report("c.rmv.journal")["process"]["pid"]
    for occupied in ("c.rmv", "c.rmv.journal"):
        assert "not a capture of the same run" in \
            vkrmv("recover", "c.rmv.journal", "-o", occupied, status=2).stderr
    assert vkrmv("recover", "c.rmv.journal").stdout == f"c-{pid}.rmv\n"
    assert Path("c.rmv").read_bytes() == older
    assert outcome(f"c-{pid}.rmv") == CRASHED


def test_a_planted_link_is_not_followed():
    crash(ALLOCATE, "c.rmv")
    os.symlink("victim", "c.rmv")
    assert outcome(vkrmv("recover", ".").stdout.strip()) == CRASHED
    assert not Path("victim").exists()


def test_a_journal_stays_if_its_file_cannot_be_written():
    crash(ALLOCATE, "c.rmv")
    Path("file").touch()
    assert "Not a directory" in vkrmv("recover", "c.rmv", "-o", "file/c.rmv", status=2).stderr
    assert outcome("c.rmv.journal") == CRASHED


def test_a_cut_journal_gives_what_it_has_and_stays():
    with Running(PLAY, env=layered(output="c.rmv")) as program:
        vkrmv("trigger", program.do("allocate a 1MiB"))
        sound = os.path.getsize("c.rmv.journal")
        vkrmv("trigger", program.do("allocate b 2MiB"))
        program.kill()
    os.truncate("c.rmv.journal", sound + 30)
    done = vkrmv("recover", "c.rmv.journal", status=2)
    assert "offset" in done.stderr and "is kept" in done.stderr
    assert outcome("c.rmv", status=None) == ("killed", False, 1, MIB)

    shutil.copy("c.2.rmv", "c.rmv")
    assert "holds more of the run" in vkrmv("recover", "c.rmv.journal", status=2).stderr
    assert outcome("c.rmv") == ("trigger", True, 2, 3 * MIB)
    assert Path("c.rmv.journal").exists()


def test_a_folder_with_live_dead_and_false_journals():
    crash(ALLOCATE, "a.rmv")
    crash(ALLOCATE, "z.rmv")
    Path("false.rmv.journal").write_text("not one")
    with Running(PLAY, env=layered(output="live.rmv")) as program:
        program.do("allocate a 1MiB")
        assert "must be a folder" in vkrmv("recover", ".", "-o", "one.rmv", status=2).stderr
        assert "vkrmv trigger" in vkrmv("recover", "live.rmv.journal", status=2).stderr
        assert vkrmv("recover", ".", status=2).stdout == "./a.rmv\n./z.rmv\n"
        assert files() == ["a.rmv", "false.rmv.journal", "live.rmv.journal", "z.rmv"]


def test_nothing_to_recover():
    capture(PLAY, "allocate a 1MiB", output="c.rmv")
    assert "nothing to recover" in vkrmv("recover", ".").stderr
    assert "not a journal" in vkrmv("recover", "c.rmv", status=2).stderr
    assert "No such file" in vkrmv("recover", "missing", status=2).stderr


def recover_at_once(*operands):
    with contextlib.ExitStack() as stack:
        recoveries = [stack.enter_context(Running(VKRMV, "recover", *words)) for words in operands]
        for recovery in recoveries:
            recovery.wait()


def test_several_recoveries_of_one_journal_at_once():
    crash("churn 200000", "c")
    recover_at_once(["c", "--keep", "-o", "a"], ["c", "--keep", "-o", "b"])
    recover_at_once(["."], ["."], ["."])
    assert {name: outcome(name) for name in files()} == \
        dict.fromkeys("abc", ("killed", True, 200000, 200000 * 4096))


def test_recoveries_at_once_that_want_one_name():
    for count in (200000, 200001):
        crash(f"churn {count}", "c")
    recover_at_once(*([name] for name in files()))
    assert sorted(outcome(name)[2] for name in files()) == [200000, 200001]
