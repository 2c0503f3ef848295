"""The 32-bit layer beside the 64-bit one, read by the 64-bit command."""

import json
import platform
import shutil
import signal
from pathlib import Path

import pytest

from conftest import lavapipe
from harness import BUILD, GIB, LAYER, MIB, SOURCE, need, report, run
from installing import (ALLOCATE, allocate, assert_recorded_once, files, install, package,
                        user_prefix)

pytestmark = [pytest.mark.decoded, pytest.mark.large,
              pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 machine")]

BUILD32 = BUILD / "i386"
PLAY32 = BUILD32 / "tests/play"
BUILD_SCRIPT = """
    . scripts/lib/packages.sh; . scripts/lib/mesa.sh; . scripts/lib/cross.sh
    use_i386
    cmake -S . -B "$0" -DCMAKE_TOOLCHAIN_FILE=cmake/i386.cmake -DCMAKE_BUILD_TYPE=None \\
        -DVKRMV_WERROR=ON -DBUILD_TESTING=ON -DCMAKE_RULE_MESSAGES=OFF >&2
    cmake --build "$0" --parallel "$(nproc)" \\
        --target VkLayer_vkrmv_capture vkrmv-probe play mock_driver >&2
    echo "$LD_LIBRARY_PATH"
"""


@pytest.fixture(scope="module")
def env32():
    """Builds for 32 bits, and gives the variables that such a program needs: its libraries, and the
    mock driver beside lavapipe. Each word size ignores the other's."""
    need("apt-get")
    done = run("flock", f"{BUILD32}.lock", "bash", "-euo", "pipefail", "-c", BUILD_SCRIPT, BUILD32,
               cwd=SOURCE)
    assert PLAY32.read_bytes()[:5] == b"\x7fELF\x01"
    return {"LD_LIBRARY_PATH": done.stdout.strip(),
            "VK_ICD_FILENAMES": f"{BUILD32}/tests/mock_driver.json:{lavapipe()}"}


@pytest.fixture
def prefix(env32):
    install(user_prefix(), BUILD32)
    return install(user_prefix())


@pytest.mark.parametrize("switch", [{"VK_INSTANCE_LAYERS": LAYER}, {"VKRMV": 1}], ids=str)
def test_each_word_size_loads_its_own_layer(switch, prefix, env32):
    run(PLAY32, ALLOCATE, env={**env32, **switch, "VKRMV_OUTPUT": "32/"})
    allocate({**switch, "VKRMV_OUTPUT": "64/"})
    assert_recorded_once("32")
    assert_recorded_once("64")


def test_vkconfig_3_prefers_the_64_bit_manifest(prefix):
    """It ignores library_arch, and takes the highest version of a name."""
    versions = {}
    for path in prefix.glob("share/vulkan/*/*.json"):
        layer = json.loads(path.read_text())["layer"]
        version = [int(part) for part in layer["api_version"].split(".")]
        versions[layer["name"], layer["library_arch"]] = version
    assert len(versions) == 4
    assert all(versions[name, "32"] < versions[name, "64"] for name, _ in versions)


def test_run_keeps_sizes_that_need_more_than_32_bits(prefix, env32):
    run(prefix / "bin/vkrmv", "run", "-o", "big.rmv", "--", PLAY32,
        "allocate a 5GiB; buffer b 0x100000100; bind b a; name b terrain; present 3", env=env32)
    entry = report("big.rmv")
    assert (entry["peak_bytes"], entry["frames"]) == (5 * GIB, 3)
    assert entry["leaked"]["buffers"] == {"count": 1, "bytes": 0x100000100}
    assert "terrain" in run(prefix / "bin/vkrmv", "report", "big.rmv").stdout


def test_the_journal_of_a_killed_program_is_read(prefix, env32):
    run(PLAY32, f"churn 1000; allocate a 1MiB; raise {signal.SIGKILL:d}", status=-signal.SIGKILL,
        env={**env32, "VKRMV": 1, "VKRMV_OUTPUT": "killed.rmv"})
    assert files() == ["killed.rmv.journal"]
    entry = report("killed.rmv.journal")
    assert (entry["ended"], entry["complete"]) == ("killed", True)
    assert entry["created"]["allocations"]["count"] == 1001
    assert entry["live"]["allocations"] == {"count": 1, "bytes": MIB}


def test_the_report_says_that_stacks_end_in_a_32_bit_wine(prefix, env32):
    shutil.copy(PLAY32, "ntdll.so")
    done = run(prefix / "bin/vkrmv", "run", "--", "./ntdll.so", ALLOCATE, env=env32)
    assert "this is a 32-bit Windows program" in " ".join(done.stderr.split())


def test_doctor_tries_both(prefix, env32):
    said = run(prefix / "bin/vkrmv", "doctor", env=env32).stdout
    wide, narrow = said.split("The layer for 32-bit programs")
    assert "captured llvmpipe" in wide and "captured Mock GPU" in narrow
    assert narrow.count("loads it") == 3

    said = run(prefix / "bin/vkrmv", "doctor", env={**env32, "VK_ICD_FILENAMES": lavapipe()},
               status=2).stdout
    assert "no 32-bit Vulkan driver works" in said and "mesa-vulkan-drivers:i386" in said


def test_the_package_shares_no_file_with_the_64_bit_one(env32):
    deb = package("DEB", BUILD32)
    assert run("dpkg-deb", "--field", deb, "Architecture").stdout == "i386\n"
    run("dpkg-deb", "--extract", deb, "root")
    narrow = {path.relative_to("root/usr") for path in Path("root").rglob("*") if path.is_file()}
    wide = install("wide")
    assert not any((wide / path).exists() for path in narrow)

    run(PLAY32, ALLOCATE, env={**env32, "XDG_DATA_DIRS": Path("root/usr/share").resolve(),
                               "VKRMV": 1})
    assert_recorded_once()
