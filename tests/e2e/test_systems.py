"""Other systems: older Vulkan headers and loaders, a newer compiler, and AArch64."""

import json
import os
import platform
from pathlib import Path

import pytest

import mock
from harness import BUILD, MIB, SOURCE, built, conda, need, report, run, vkrmv
from installing import ALLOCATE, assert_recorded_once

on_x86_64 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 machine")
LEAK = "allocate a 1MiB; buffer b 4KiB; bind b a"


def build(folder, options, targets, prepare=":"):
    """Builds with warnings as errors. Returns the LD_LIBRARY_PATH that `prepare` has set."""
    script = f"""
        . scripts/lib/packages.sh; . scripts/lib/mesa.sh; . scripts/lib/cross.sh
        . scripts/lib/build.sh
        {prepare}
        build "$0" -DCMAKE_BUILD_TYPE=None -DVKRMV_WERROR=ON "$@"
        echo "${{LD_LIBRARY_PATH:-}}"
    """
    return run("bash", "-euo", "pipefail", "-c", script, folder, *options, cwd=SOURCE,
               env={"TARGETS": targets}).stdout.strip()


def test_run_needs_no_add_layer_path():
    """Loader 1.3.204 does not know that variable."""
    vkrmv("run", "--", "env", "-u", "VK_ADD_LAYER_PATH", built("play"), ALLOCATE)
    assert_recorded_once()


def test_the_layer_does_not_list_the_gpus_again():
    """Loader 1.3.204 would then free the program's handles."""
    env = mock.driver(say_listed=1)
    alone = run(built("play"), ALLOCATE, env=env).stdout.count("GPUs listed")
    under_run = vkrmv("run", "--", built("play"), ALLOCATE, env=env).stdout.count("GPUs listed")
    assert alone == under_run > 0


@pytest.mark.parametrize("given, expected", [
    (None, "/usr/local/share:/usr/share:{ours}"), ("/mine", "/mine:{ours}"),
    ("{ours}:/mine", "{ours}:/mine")])
def test_run_keeps_the_order_of_the_data_folders(given, expected):
    ours = BUILD / "share"
    done = vkrmv("run", "--", "printenv", "XDG_DATA_DIRS", status=2,
                 env={"XDG_DATA_DIRS": given and given.format(ours=ours)})
    assert done.stdout.startswith(expected.format(ours=ours))


@pytest.mark.large
def test_older_headers_give_the_same_layer():
    """Every declaration in backfill.h that these headers call for thus equals the real one."""
    old = os.environ.get("VKRMV_TEST_HEADERS") or conda("vulkan-headers=1.3.231") / "include"
    layers = []
    for name, headers in (("old", old), ("system", "")):
        folder = Path(name).resolve()
        # The compiler's flag drops the headers' unused constants, at less cost than -O1.
        build(folder, [f"-DVKRMV_VULKAN_HEADERS={headers}", "-DCMAKE_C_FLAGS=-ftoplevel-reorder",
                       "-DCMAKE_MODULE_LINKER_FLAGS=-s -Wl,--build-id=none",
                       "-DBUILD_TESTING=ON"],
              "VkLayer_vkrmv_capture vkrmv-probe compat_check")
        [layer] = folder.glob("lib*/**/libVkLayer_vkrmv_capture.so")
        layers.append(layer)
    run("cmp", *layers)


@pytest.mark.large
@on_x86_64
def test_gcc_15_has_no_warning():
    compiler = conda("gcc_impl_linux-64=15") / "bin/x86_64-conda-linux-gnu-gcc"
    system = ("--sysroot=/ -isystem /usr/include/x86_64-linux-gnu -B/usr/lib/x86_64-linux-gnu "
              "-Wl,-rpath-link,/usr/lib/x86_64-linux-gnu")
    folder = BUILD / "gcc15"
    build(folder, [f"-DCMAKE_C_COMPILER={compiler}", f"-DCMAKE_C_FLAGS=-O2 {system}"], "all")
    run(folder / "bin/vkrmv", "run", "--", built("play"), ALLOCATE)
    assert_recorded_once()


@pytest.mark.large
@on_x86_64
def test_aarch64_captures_and_explains_a_program_with_stacks():
    for program in ("apt-get", "clang", "ld.lld", "qemu-aarch64"):
        need(program)
    folder = BUILD / "aarch64"
    libraries = build(folder, ["-DCMAKE_TOOLCHAIN_FILE=cmake/aarch64.cmake", "-DBUILD_TESTING=ON",
                               "-DCMAKE_C_FLAGS=-g1"],
                      "vkrmv VkLayer_vkrmv_capture play mock_driver compat_check",
                      prepare="use_arm64")
    qemu = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-E", f"LD_LIBRARY_PATH={libraries}"]
    command = [*qemu, folder / "bin/vkrmv"]
    run(*command, "run", "-o", "arm.rmv", "--", *qemu, folder / "tests/play", LEAK,
        env={**mock.driver(), "VK_ICD_FILENAMES": folder / "tests/mock_driver.json"})

    entry = report("arm.rmv")
    assert entry["complete"] and entry["leaked"]["allocations"] == {"count": 1, "bytes": MIB}
    text = vkrmv("report", "arm.rmv", "--full").stdout
    assert "main" in text and "play.c:" in text
    [on_arm] = json.loads(run(*command, "report", "arm.rmv", "-f", "json").stdout)["captures"]
    assert on_arm == entry
