"""Gives every test an empty folder, an empty home and lavapipe."""

import os
import platform
from pathlib import Path

import pytest

import harness
from browser import driver_of, page  # noqa: F401 (fixtures)

pytest.register_assert_rewrite("page_checks")

DRIVERS = Path("/usr/share/vulkan/icd.d")
# The beginnings of variables' names. COLUMNS is set even without a terminal, by Python's readline.
NOT_INHERITED = ("VK_", "VKRMV", "XDG_", "DEBUGINFOD", "DISPLAY", "WAYLAND", "COLUMNS", "LINES",
                 "NO_COLOR")


def lavapipe():
    names = (f"lvp_icd.{platform.machine()}.json", "lvp_icd.json")
    return next(DRIVERS / name for name in names if (DRIVERS / name).exists())


@pytest.fixture(autouse=True)
def workspace(request, tmp_path, tmp_path_factory, monkeypatch):
    """The current folder. In a test marked `decoded`, each *.rmv left in it must pass the
    independent decoder, so a file that is damaged on purpose is removed or named otherwise."""
    for name in list(os.environ):
        if name.startswith(NOT_INHERITED) and not name.startswith("VKRMV_TEST_"):
            monkeypatch.delenv(name)
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(home))
    monkeypatch.setenv("VK_ICD_FILENAMES", str(lavapipe()))
    monkeypatch.setenv("VKRMV_TRACEFS", str(home / "tracefs"))  # Never the machine's own.
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    if request.node.get_closest_marker("decoded"):
        for path in tmp_path.rglob("*.rmv"):
            if path.is_file() and not path.is_symlink():
                harness.rmvcheck(path, "--summary")


@pytest.fixture(scope="session")
def x_server():
    with harness.x_server_process() as (_, name):
        yield name


@pytest.fixture
def display(workspace, x_server, monkeypatch):
    """Sets DISPLAY to a private X server."""
    monkeypatch.setenv("DISPLAY", x_server)
