"""The scripts say why they fail, and tell a missing package from one that does not exist."""

import os
import shutil
from pathlib import Path

import pytest

import harness
from harness import SOURCE, run

SCRIPTS = SOURCE / "scripts"


def program(name, text):
    """Makes a shell script, and returns variables under which it stands in for `name`."""
    path = Path("bin", name).resolve()
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return {"PATH": f"{path.parent}:{os.environ['PATH']}"}


def distribution(*packages):
    """Variables for a system where nothing is installed, and apt offers these packages."""
    program("dpkg-query", "exit 1")
    program("sudo", 'exec "$@"')
    program("apt-get", f'echo "$@" >> "{Path.cwd()}/apt.log"')
    return program("apt-cache", "\n".join(f"echo '  {name} | 1.0 | here'" for name in packages))


@pytest.mark.parametrize("command", [
    "bench", "demo", "in-debian trixie true", "test", "with-amdgpu apu -- true"])
def test_a_command_that_fails_in_silence_is_named(command):
    name, *arguments = command.split()
    shutil.copytree(SCRIPTS, "scripts")
    env = {**distribution(), "VKRMV_TEST_DEPS": Path("deps").resolve()}
    for silent in ("apt-get", "mkdir"):
        program(silent, "exit 7")
    said = run(f"scripts/{name}", *arguments, env=env, status=7).stderr.splitlines()[-1]
    assert "scripts/lib/" in said and ": stopped with status 7 after: " in said


def want(env):
    return run("bash", "-c", '. "$0/lib/errors.sh"; . "$0/lib/packages.sh"; want_packages g++ rare',
               SCRIPTS, env=env).stderr, Path("apt.log").read_text()


def test_a_package_that_the_distribution_lacks_is_named_and_left_out():
    said, asked = want(distribution("base-files", "g++", "rare-tools"))
    assert "has no package rare;" in said
    assert asked.endswith(" g++\n")


def test_empty_package_lists_excuse_nothing():
    said, asked = want(distribution())
    assert "has no package" not in said
    assert asked.endswith(" g++ rare\n")


@pytest.mark.parametrize("ci, offered, outcome, reason", [
    ("true", [], pytest.skip, "this distribution has no package gfxreconstruct"),
    ("true", ["gfxreconstruct"], pytest.fail, "gfxreconstruct is not installed"),
    ("", ["gfxreconstruct"], pytest.skip, "gfxreconstruct is not installed")])
def test_only_what_cannot_be_installed_is_skipped_in_ci(ci, offered, outcome, reason, monkeypatch):
    monkeypatch.setenv("PATH", distribution("base-files", *offered)["PATH"])
    monkeypatch.setenv("CI", ci)
    monkeypatch.setattr(shutil, "which", lambda name: None)
    monkeypatch.setattr(harness, "unavailable_packages", harness.unavailable_packages.__wrapped__)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception)) as ended:
        harness.need("gfxrecon-convert")
    assert (ended.type, ended.value.msg) == (outcome.Exception, reason)
