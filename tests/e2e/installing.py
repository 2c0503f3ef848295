"""Installed copies of the build, and the choice of loader, for the tests of installing."""

import os
from pathlib import Path

import pytest

import vulkan14
from harness import BUILD, MIB, built, need, report, run

ALLOCATE = "allocate a 1MiB; free a"

# Decorates a test that takes `loader` and passes it to with_loader().
both_loaders = pytest.mark.parametrize(
    "loader", ["system", pytest.param("1.4", marks=pytest.mark.large)])


def with_loader(loader, env=None):
    return vulkan14.loader(env) if loader == "1.4" else env or {}


def loader_version(env):
    [probe] = BUILD.glob("lib*/**/vkrmv-probe")
    return tuple(int(part) for part in run(probe, env=env).stdout.split()[1].split("."))


def install(prefix, build=BUILD):
    run("cmake", "--install", build, "--prefix", Path(prefix).resolve())
    return Path(prefix).resolve()


def package(generator, build=BUILD, folder="packages"):
    # With Makefiles, cpack would first spend seconds on finding that everything is built.
    run(need("cpack"), "--config", build / "CPackConfig.cmake", "-G", generator, "-B",
        Path(folder).resolve(), "-D", "CPACK_CMAKE_GENERATOR=Ninja")
    [path] = Path(folder).glob("vkrmv*")
    return path


def user_prefix():
    return Path(os.environ["HOME"]) / ".local"


def write(path, text, encoding="utf-8"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(text.encode(encoding))


def allocate(env=None):
    """Runs a program that makes one allocation of 1 MiB."""
    return run(built("play"), ALLOCATE, env=env)


def files(folder="."):
    """The captures and journals in and below a folder."""
    return sorted(str(path.relative_to(folder)) for path in Path(folder).rglob("*.rmv*"))


def assert_recorded_once(folder="."):
    [name] = files(folder)
    assert report(Path(folder) / name)["created"]["allocations"] == {"count": 1, "bytes": MIB}
