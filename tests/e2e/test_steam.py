"""A stand-in for Steam's container, pressure-vessel, in which a folder that is not shared is lost.

The real one also shares /tmp. This one does not, since the tests' folders are there.
"""

import os
import shlex
from pathlib import Path

import pytest

from harness import BUILD, MIB, VKRMV, bubblewrap, report, vkrmv
from installing import ALLOCATE, assert_recorded_once, files
from life import PLAY, Running, wait_until
from life import on_mock_driver  # noqa: F401

SHARED = "PRESSURE_VESSEL_FILESYSTEMS_RW"


@pytest.fixture
def container(workspace, monkeypatch):
    """The start of a command that runs a program in it, from the game's own folder."""
    os.mkdir("game")
    monkeypatch.chdir("game")
    start = [*bubblewrap(), "--unsetenv", "VK_LAYER_PATH", "--dev-bind", "/dev", "/dev",
             "--bind", "/proc", "/proc"]
    for folder in ("/usr", "/etc", "/bin", "/lib", "/lib64", str(BUILD)):
        start += ["--ro-bind-try", folder, folder]
    script = f"""
        IFS=:
        for path in $HOME $PWD ${SHARED}; do set -- --bind "$path" "$path" "$@"; done
        exec {shlex.join(start)} "$@"
    """
    return ("sh", "-fec", script, "container")


@pytest.mark.parametrize("output", ["new/", "new/c.rmv", "new/%e/%p.rmv"])
def test_a_capture_reaches_a_folder_that_is_not_shared_by_default(container, workspace, output):
    temporary = workspace / "run/user"
    temporary.mkdir(parents=True)
    vkrmv("run", "-o", f"{workspace}/data/{output}", "--", *container, PLAY, ALLOCATE,
          env={"TMPDIR": temporary})
    assert_recorded_once(workspace / "data")


def test_the_users_own_shared_folders_stay(container, workspace):
    mods = workspace / "my mods"
    mods.mkdir()
    vkrmv("run", "--allow-no-vulkan", "--", *container, "touch", mods / "seen", env={SHARED: mods})
    assert (mods / "seen").exists()


def test_a_trigger_file_in_a_new_folder_reaches_the_game(container, workspace):
    trigger = workspace / "triggers/now"
    with Running(VKRMV, "run", "-o", "c.rmv", "--trigger-file", trigger, "--", *container,
                 PLAY) as game:
        game.do("allocate a 1MiB")
        trigger.touch()
        wait_until(Path("c.1.rmv").exists)
        game.finish()
    assert report("c.1.rmv")["peak_bytes"] == MIB


def test_a_capture_that_is_lost_in_the_container_gets_a_hint(container, workspace):
    """The list of shared folders cannot hold a name with a colon."""
    done = vkrmv("run", "-o", workspace / "a:b/c.rmv", "--", *container, PLAY, ALLOCATE, status=2)
    assert "is gone" in done.stderr and "container shares" in done.stderr
    assert files(workspace) == []
