"""The tarball in a home folder, on a system like a Steam Deck's: read-only, with only a driver."""

import json
import os
import platform
import re
import shutil
from pathlib import Path

import pytest

import mock
from harness import MIB, SOURCE, bubblewrap, built, need, run
from installing import ALLOCATE, assert_recorded_once, package

OLDEST_GLIBC = "2.36"  # Debian 12's, as docs/installing.md says.
GLIBC = r"ld-linux.*|lib(c|m)\.so\.6"
# What any Mesa needs as well.
LAYER_MAY_NEED = rf"{GLIBC}|libdrm\.so\.2|libzstd\.so\.1"
SYSTEM_HAS = rf"{LAYER_MAY_NEED}|libz\.so\.1|libresolv\.so\.2"
HOME = "/home/deck"


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tarball")
    tarball = package("TGZ", folder=folder)
    run("tar", "-C", folder, "-xf", tarball)
    return folder / tarball.name.removesuffix(".tar.gz")


def binaries(prefix):
    return [path for path in prefix.rglob("*")
            if path.is_file() and path.read_bytes().startswith(b"\x7fELF")]


def headers(binary):
    return run(need("objdump"), "-p", binary).stdout


def with_libraries(*files):
    listed = run("ldd", *files).stdout
    return {*map(str, files), *re.findall(r"(/\S+) \(0x", listed)}


def system_libraries(*names):
    folder = Path(re.search(r"libc\.so\.6 => (\S+)", run("ldd", built("play")).stdout)[1]).parent
    return [folder / name for name in names]


def bare_system(prefix, driver):
    """The start of a command that runs in a read-only root with nothing but the loader, a driver,
    `play`, the libraries that these and Mesa need, and the tarball."""
    Path("home").mkdir()
    shutil.copy(built("play"), "home/game")
    name = json.loads(Path(driver).read_text())["ICD"]["library_path"]
    [library] = [Path(driver).parent / name] if "/" in name else system_libraries(name)
    command = [*bubblewrap(), "--dev", "/dev", "--bind", "/proc", "/proc", "--tmpfs", "/tmp",
               "--bind", "home", HOME, "--bind", prefix, f"{HOME}/vkrmv", "--chdir", HOME]
    always = system_libraries("libvulkan.so.1", "libdrm.so.2", "libzstd.so.1", "libz.so.1",
                              "libm.so.6", "libresolv.so.2")
    for path in sorted({str(driver), *with_libraries(library, built("play"), *always)}):
        command += ["--ro-bind", path, path]
    return [*command, "--remount-ro", "/", "--clearenv", "--setenv", "HOME", HOME,
            "--setenv", "VK_ICD_FILENAMES", driver]


def test_it_works_where_it_is_unpacked(prefix):
    run(prefix / "bin/vkrmv", "run", "--", built("play"), ALLOCATE)
    assert_recorded_once()


def test_each_library_is_brought_along_or_comes_with_mesa(prefix):
    bundled = {path.name for path in prefix.glob("lib*/**/bundled/*")}
    assert not any(re.fullmatch(SYSTEM_HAS, name) for name in bundled)
    for binary in binaries(prefix):
        listed = headers(binary)
        needed = set(re.findall(r"NEEDED +(\S+)", listed))
        if binary.name == "vkrmv" or binary.name in bundled:
            assert all(re.fullmatch(SYSTEM_HAS, name) for name in needed - bundled), binary
        else:  # These run in the user's program, or stand for it.
            assert all(re.fullmatch(LAYER_MAY_NEED, name) for name in needed), binary
            assert not re.search("RPATH|RUNPATH", listed), binary


def test_the_licences_come_along(prefix):
    need("dpkg-query")
    names = {path.name.split("_")[0] for path in (prefix / "share/doc/vkrmv/bundled").iterdir()}
    assert names >= {"elfutils", "json-c", "bzip2", "xz-utils", "LGPL-3"}


def test_it_needs_no_newer_glibc_than_the_manual_says(prefix):
    assert f"glibc {OLDEST_GLIBC} or later" in (SOURCE / "docs/installing.md").read_text()
    if platform.libc_ver()[1] != OLDEST_GLIBC:
        pytest.skip(f"the figure is for a build on glibc {OLDEST_GLIBC}")
    versions = {int(minor) for binary in binaries(prefix)
                for minor in re.findall(r"GLIBC_2\.(\d+)", headers(binary))}
    assert max(versions) <= int(OLDEST_GLIBC.split(".")[1])


@pytest.mark.large
@pytest.mark.parametrize("driver", ["mock", "lavapipe"])
def test_in_a_bare_read_only_system(prefix, driver):
    """Lavapipe needs some of the libraries that the tarball brings. The mock driver needs none."""
    variables = mock.driver() if driver == "mock" else os.environ
    command = [*bare_system(prefix, variables["VK_ICD_FILENAMES"]), "vkrmv/bin/vkrmv"]
    run(*command, "doctor")
    run(*command, "run", "-o", "game.rmv", "--", "./game", "allocate a 1MiB")
    [entry] = json.loads(run(*command, "report", "game.rmv", "-f", "json").stdout)["captures"]
    assert entry["complete"] and entry["leaked"]["allocations"] == {"count": 1, "bytes": MIB}
    assert "play.c:" in run(*command, "report", "game.rmv", "--full").stdout
    run(*command, "check", "game.rmv", "--max-leaked", "0", status=1)
    assert "Read-only" in run(*command, "report", "game.rmv", "-o", "/report.txt", status=2).stderr

    refused = run(*command, "run", "--page-tables", "--", "./game", "touch started", status=2)
    assert "libtracefs1" in refused.stderr and not Path("home/started").exists()
