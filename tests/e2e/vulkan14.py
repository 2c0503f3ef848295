"""The Vulkan 1.4 loader, headers and registry, which scripts/lib/vulkan14.sh provides on first use.
Tests that use them are `large`."""

import functools
import os
import subprocess
from pathlib import Path

import pytest

from harness import BUILD, SOURCE, USER_ENVIRONMENT


@functools.lru_cache(maxsize=None)
def provide():
    return subprocess.run(
        ["bash", "-c", '. scripts/lib/vulkan14.sh && need_vulkan14 "$0"', BUILD],
        cwd=SOURCE, env=USER_ENVIRONMENT, capture_output=True, text=True)


def folder():
    """Where they are. If they cannot be had, that skips the test, but fails it in CI."""
    done = provide()
    if done.returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(done.stderr.strip())
    return Path(done.stdout.strip())


def loader(env=None):
    """`env` plus what makes a program use the 1.4 loader."""
    env = env or {}
    paths = [folder() / "lib", env.get("LD_LIBRARY_PATH", os.environ.get("LD_LIBRARY_PATH"))]
    return {**env, "LD_LIBRARY_PATH": ":".join(str(path) for path in paths if path)}


def headers():
    """The value for -DVKRMV_VULKAN_HEADERS."""
    return folder() / "include"


def registry():
    return folder() / "vk.xml"
