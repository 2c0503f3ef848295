"""The files that a capture or a binary names are believed only if they belong to it, and none can
hang the reader. test_wine.py has the same for Windows programs."""

import os
import shutil
from pathlib import Path

import pytest

import mock
from harness import SOURCE, capture, need, report, run

SITE = "allocate < make_texture < load_level"


def build(*flags, output="game"):
    run("gcc", "-O2", "-g", *flags, "-I", SOURCE, SOURCE / "tests/programs/stacks/game.c",
        "-o", output, "-lvulkan")


def record():
    capture("./game", env=mock.driver(), stacks=True)


def site(*options):
    return next(origin["site"] for origin in report("capture.rmv", *options)["leaked_origins"]
                if origin["kind"] == "allocation")


def replace_by_pipe(path):
    Path(path).unlink(missing_ok=True)
    os.mkfifo(path)


def split_off_debug_file():
    run(need("objcopy"), "--only-keep-debug", "game", "game.debug")
    run("objcopy", "--strip-all", "--add-gnu-debuglink=game.debug", "game")


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_the_debug_file_of_an_older_build_is_not_believed(build_id):
    os.mkdir("old")
    build(f"-Wl,--build-id={build_id}", "-Dload_level=imposter", output="old/game")
    run(need("objcopy"), "--only-keep-debug", "old/game", "old/game.debug")
    build(f"-Wl,--build-id={build_id}")
    split_off_debug_file()
    record()
    assert site() == SITE

    os.remove("game.debug")
    assert site("--symbol-folder", "old").startswith("game+0x")
    os.symlink("old/game.debug", "game.debug")
    assert site().startswith("game+0x")
    replace_by_pipe("game.debug")
    assert site().startswith("game+0x")
    os.remove("game")
    os.symlink("old/game", "game")
    assert site().startswith("game+0x")


@pytest.mark.parametrize("version", [4, 5])
def test_a_pipe_for_split_debug_information_is_not_opened(version):
    build("-gsplit-dwarf", f"-gdwarf-{version}")
    record()
    assert site() == SITE
    [split] = Path().glob("*.dwo")
    replace_by_pipe(split)
    replace_by_pipe("game.dwp")
    assert site().startswith("load_level < ")
    os.mkdir("moved")  # Now it is found by the folder that it was compiled in.
    os.rename("game", "moved/game")
    assert site("--symbol-folder", "moved").startswith("load_level < ")


def test_a_dwz_file_is_used_only_if_it_is_the_right_one():
    for name, flags in ("other", ["-Dload_level=imposter_of_it"]), ("game", []):
        build(*flags, output=name)
        shutil.copy(name, "twin")
        run(need("dwz"), "-m", f"{name}.alt", name, "twin")
    record()
    assert site() == SITE
    os.replace("other.alt", "game.alt")
    assert site().startswith("load_level < ")
    replace_by_pipe("game.alt")
    assert site().startswith("load_level < ")
