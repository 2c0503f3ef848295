"""Arguments stay out of everything that vkrmv writes, and tests are still not mixed up."""

import os
import shutil
from pathlib import Path

import pytest

from harness import MIB, VKRMV, capture, layered, report, run, vkrmv
from page_data import all_text
from life import PLAY, files
from life import on_mock_driver  # noqa: F401
from reports import valid_json

ONE = "allocate a 1MiB"
SECRET = "hunter2"


def assert_secret_is_not_in(*texts):
    """Nor is it in the name or the bytes of any file, or in any view of the captures."""
    for path in Path("out").iterdir():
        texts += (path.name, path.read_bytes().decode("latin-1"), vkrmv("dump", path).stdout,
                  *(vkrmv("report", path, "--full", "-f", form).stdout
                    for form in ("json", "markdown")))
    assert not [text for text in texts if SECRET in text]


@pytest.mark.sanitized
def test_only_arguments_that_name_files_are_stored():
    script = ("submit", "submit 2", "submit 3", f"name a --token={SECRET}", "print submit")
    Path("submit").touch()
    os.mkdir("submit 2")
    done = vkrmv("run", "-o", "c.rmv", PLAY, ONE, *script[:3], script[4], f"repeat 0; {script[3]}",
                 "end")
    assert report("c.rmv")["process"]["command"] == [str(PLAY), "submit"]
    assert SECRET not in done.stderr + all_text("report", "c.rmv", "-f", "html")

    vkrmv("run", "-o", "c.rmv", "--command-line", PLAY, ONE, *script)
    assert report("c.rmv")["process"]["command"] == [str(PLAY), ONE, *script]


def test_a_journal_does_not_depend_on_an_omitted_argument():
    def identity(secret):
        run(PLAY, ONE, f"print {secret}", "raise 9", env=layered(output="out/%p"), status=-9)
        assert_secret_is_not_in()
        [path] = Path("out").iterdir()
        header = path.read_bytes()[:4096]
        vkrmv("recover", path)
        shutil.rmtree("out")
        return header[-1240:]  # struct trace_identity

    assert identity(SECRET) == identity("other")


@pytest.mark.parametrize("title, name", [
    (f"game {SECRET}", "game"),
    (f"game --password {SECRET}", "game"),
    (f"./game https://me:{SECRET}@host/{SECRET}", "game"),
    (f"game: worker {SECRET}", "play"),
    (f"token={SECRET}", "play"),
    (f"My Games/My Game - Deluxe {SECRET}", "My Game - Deluxe"),
    (rf"C:\My Games\Game.exe /password {SECRET}", "Game.exe"),
])
def test_a_rewritten_title_gives_only_the_program(title, name):
    os.mkdir("My Games")
    Path("My Games/My Game - Deluxe").touch()
    script = f'(exec -a "$TITLE" "$0" "{ONE}"); cat "$VKRMV_RUN_LOG"'
    done = vkrmv("run", "-o", "out/", "bash", "-c", script, PLAY, env={"TITLE": title})
    assert report("out")["process"]["name"] == name
    assert_secret_is_not_in(done.stdout, done.stderr)


def test_nor_does_a_thread_that_is_named_after_the_title():
    run("bash", "-c", f'exec -a "$TITLE" "$0" "name-thread $TITLE; {ONE}"', PLAY,
        env=layered({"TITLE": f"game {SECRET}"}, output="out/"))
    assert_secret_is_not_in()


@pytest.mark.parametrize("command", [f"./game --token {SECRET}", f"TOKEN={SECRET}"])
def test_a_command_that_cannot_start_is_not_quoted_whole(command):
    done = run(VKRMV, "run", "--max-peak", "1", "--junit", "j.xml", command, status=127)
    assert SECRET not in done.stderr + Path("j.xml").read_text()


def suite(folder, *tests, **settings):
    for arguments in tests:
        capture(PLAY, *arguments, output=f"{folder}/", **settings)


@pytest.mark.sanitized
def test_tests_that_cannot_be_told_apart_are_not_paired_and_do_not_share_a_name():
    suite("old", [ONE], ["allocate a 2MiB"])
    suite("new", ["allocate a 2MiB"], [ONE])
    assert "--label" in vkrmv("diff", "old", "new", status=2).stderr
    assert sorted(each["name"] for each in valid_json("report", "old")["captures"]) == \
        [f"play ({name})" for name in files("old")]


@pytest.mark.parametrize("old_stores_all", [False, True])
def test_tests_are_paired_by_the_files_that_they_name(old_stores_all):
    Path("submit 1").touch()
    Path("submit 2").touch()
    suite("old", [ONE, "submit 1"], ["allocate a 8MiB", "submit 2"], command_line=old_stores_all)
    suite("new", ["allocate a 9MiB", "submit 2"], [ONE, "submit 1"])
    assert [each["change_bytes"] for each in valid_json("diff", "old", "new")["comparisons"]] == \
        [0, MIB]
    assert "--label" in vkrmv("diff", "old", "new").stderr
