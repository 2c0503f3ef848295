"""No output replaces what the user needs, and no failed command leaves an earlier pass."""

import json
import os
import resource
import shutil
import signal
from pathlib import Path

import pytest

import mock
from harness import built, layered, run, vkrmv
from reports import play

FINE = "allocate m 1MiB; submit 12; free m"
CHECK = "check a.rmv --max-peak 1g"
DIFF = "diff a.rmv a.rmv --tolerance 0"
WRITERS = [f"{CHECK} --junit", f"{CHECK} -o", "check a.rmv --init --budget", f"{DIFF} --junit",
           f"{DIFF} -o", "report a.rmv -o", "report a.rmv --summary -o", "export a.rmv --to csv -o",
           "export a.rmv --to rmv-legacy -o", "export a.rmv --to rmv -o",
           "export a.rmv --to ctf -o", "check --bogus --junit"]


@pytest.fixture(autouse=True)
def first_capture(workspace):
    play(FINE, output="a.rmv")


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def is_refused(*words):
    before = contents()
    return vkrmv(*words, status=None).returncode == 2 and contents() == before


@pytest.mark.sanitized
@pytest.mark.parametrize("writer", WRITERS)
def test_no_output_replaces_a_capture_a_program_or_a_budget(writer):
    shutil.copy("a.rmv", "other")
    run(built("play"), f"{FINE}; raise 9", env=layered(mock.driver(), output="k.rmv"), status=-9)
    os.rename("k.rmv.journal", "crashed")
    Path("elf.bin").write_bytes(built("play").read_bytes()[:4096])
    Path("game.exe").write_bytes(b"MZ\x90\0" + bytes(100))
    Path("start.x").write_text("#!/bin/sh\n")
    Path("game.py").write_text("import game\n")
    Path("limits").write_text("peak = 1 GiB\n")
    Path("broken.ini").write_text("peek = 1 GiB\n")
    os.symlink("a.rmv", "soft")
    os.link("a.rmv", "hard")
    for name in [*os.listdir(), "./a.rmv", "missing/../limits"]:
        assert is_refused(*writer.split(), name), name


@pytest.mark.parametrize("words", [
    "check --max-leaked 0 --junit a.rmv b.rmv", "check --junit a.rmv --max-peak 1g",
    "check --max-leaked 0 --junit empty.rmv a.rmv", "check --max-leaked 0 --junit notes a.rmv",
    "check a.rmv --junit --max-peak=1g --max-leaked 0", "check a.rmv --budget empty -o empty",
    "report a.rmv -o new.rmv", "report a.rmv -o x.json -o y.md",
    "run --max-peak 1g --junit -- true",
    "run --max-peak 1g --junit notes true", "run --max-peak 1g --junit notes.xml cat notes.xml",
    "run --max-peak 1g -o new/x --junit ./new/x true"])
def test_a_forgotten_value_or_a_shared_name_touches_nothing(words):
    play(FINE, output="b.rmv")
    for name in ("notes", "notes.xml"):
        Path(name).write_text("mine")
    for name in ("empty", "empty.rmv"):
        Path(name).touch()
    assert is_refused(*words.split())
    os.remove("empty.rmv")


def test_two_outputs_cannot_have_one_name():
    vkrmv(*CHECK.split(), "--junit", "new/x.xml", "-o", "./new//x.xml", status=2)
    assert 'errors="1"' in Path("new/x.xml").read_text()


def test_a_program_that_the_command_builds_is_not_replaced():
    vkrmv("run", "--max-peak", "1g", "--junit", "game", "sh", "-c",
          f'cp "$0" game; ./game "{FINE}"', built("play"), env=mock.driver(), status=2)
    assert Path("game").read_bytes() == built("play").read_bytes()


def test_results_and_exports_can_be_written_again():
    for writer, name in [(f"{CHECK} --junit", "junit"), ("report a.rmv -o", "report"),
                         ("export a.rmv --to rmv-legacy -o", "old.rmv"),
                         ("export a.rmv --to perf -o", "perf.data")]:
        vkrmv(*writer.split(), name)
        vkrmv(*writer.split(), name)
    assert is_refused("export", "old.rmv@end", "--to", "rmv-legacy", "-o", "old.rmv")


def test_an_exported_capture_replaces_no_other_kind_of_file():
    Path("notes").write_text("mine")
    Path("notes.rmv").write_text("mine")
    vkrmv("report", "a.rmv", "-f", "json", "-o", "result")
    for name in ("notes", "notes.rmv", "result"):
        assert is_refused("export", "a.rmv", "--to", "rmv-legacy", "-o", name), name
    Path("empty").touch()
    vkrmv("export", "a.rmv", "--to", "rmv-legacy", "-o", "empty")


def no_room():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def has_no_verdict(path):
    if not path.exists():
        return True
    text = path.read_text()
    if path.suffix == ".json":
        return json.loads(text).get("verdict") == "none"
    return 'errors="1"' in text if path.suffix == ".xml" else "No verdict" in text[:300]


@pytest.mark.sanitized
@pytest.mark.parametrize("words", [
    *(f"{CHECK} -o v.{ending}" for ending in ("txt", "md", "json")),
    *(f"{DIFF} -o v.{ending}" for ending in ("txt", "md", "json", "html")),
    *(f"report a.rmv --summary -o v.{ending}" for ending in ("txt", "md", "json", "html", "csv")),
    "check . --max-peak 1g -o v.md", "diff . . --tolerance 0 -o v.md",
    "diff . . --tolerance 0 -o v.txt",
    "report a.rmv -o v.html", f"{CHECK} --junit v.xml", f"{DIFF} --junit v.xml"])
def test_a_failed_command_leaves_no_earlier_result(words):
    play(FINE, output="b.rmv", label="b")
    command, *rest = words.split()
    *start, flag, name = rest
    for failing, options in [([*rest, "--bogus"], {}), ([*rest, "--site-depth", "0"], {}),
                             ([*start, "--site-depth", flag, name], {}),
                             (["missing.rmv", *rest[1:]], {}), ([*rest, flag, "again"], {}),
                             (rest, {"preexec_fn": no_room})]:
        vkrmv(command, *rest)
        assert not has_no_verdict(Path(name))
        vkrmv(command, *failing, status=2, **options)
        assert has_no_verdict(Path(name)), failing


def test_a_killed_command_leaves_no_earlier_pass():
    vkrmv(*CHECK.split(), "--junit", "v.xml")
    vkrmv("run", "--max-peak", "1g", "--junit", "v.xml", "sh", "-c", "kill -9 $PPID", status=-9,
          env={"TMPDIR": os.getcwd()})
    assert 'errors="1"' in Path("v.xml").read_text()


@pytest.mark.parametrize("words", [
    "check missing --max-peak 1g -o mine.json", "check missing --max-peak 1g --junit mine.xml",
    "check --bogus --junit mine.xml", "diff a.rmv missing --tolerance 0 --junit mine.xml",
    "run --max-peak 1g --junit mine.xml true"])
def test_a_failed_command_leaves_other_files_alone(words):
    Path("mine.json").write_text('{"verdict": "mine"}')
    Path("mine.xml").write_text("<project/>")
    assert is_refused(*words.split())


def test_no_output_passes_if_another_cannot_be_written():
    vkrmv(*DIFF.split(), "-o", "v.html", "--junit", "a.rmv/v.xml", status=2)
    assert has_no_verdict(Path("v.html"))


def test_help_withdraws_nothing():
    vkrmv(*CHECK.split(), "-o", "v.md")
    vkrmv(*CHECK.split(), "-o", "v.md", "--help")
    assert "Passed" in Path("v.md").read_text()
