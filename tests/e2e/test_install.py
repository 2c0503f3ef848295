"""Installed copies: prefixes, packages, a fresh clone, the implicit layer and the rmt library."""

import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

from harness import BUILD, LAYER, LAYER_PATH, SOURCE, VKRMV, built, need, report, run, vkrmv
from installing import (ALLOCATE, allocate, assert_recorded_once, both_loaders, files, install,
                        package, user_prefix, with_loader)

BY_NAME = {"VK_INSTANCE_LAYERS": LAYER}


def loaded_layers(*command, env=None):
    """Runs a command, and returns the layer libraries that the dynamic linker initialised."""
    said = run(*command, env={**(env or {}), "LD_DEBUG": "libs"}).stderr
    paths = [line.split("calling init: ")[1] for line in said.splitlines()
             if "calling init: " in line and "libVkLayer_" in line]
    return {Path(path).resolve() for path in paths}


def library_in(prefix):
    [library] = Path(prefix).resolve().glob("lib*/**/libVkLayer_vkrmv_capture.so")
    return library


def assert_captures_vkcube(prefix):
    """With the prefix's own command and layer, and with the loader's ordinary search too."""
    cube = [need("vkcube"), "--c", "5"]
    assert library_in(prefix) in loaded_layers(prefix / "bin/vkrmv", "run", "-o", "run.rmv", "--",
                                               *cube)
    run(*cube, env={**BY_NAME, "XDG_DATA_DIRS": prefix / "share", "VKRMV_OUTPUT": "named.rmv"})
    for name in ("run.rmv", "named.rmv"):
        [entry] = json.loads(
            run(prefix / "bin/vkrmv", "report", name, "--format", "json").stdout)["captures"]
        assert (entry["process"]["name"], entry["frames"], entry["complete"]) == ("vkcube", 5, True)
        assert entry["peak_bytes"] > 0


def test_a_prefix_can_be_moved_and_linked_to(display):
    prefix = install("first").rename("moved é, 100%").resolve()
    assert_captures_vkcube(prefix)
    Path("link").symlink_to(prefix / "bin/vkrmv")
    assert str(library_in(prefix)) in run("./link", "doctor").stdout

    for path in prefix.rglob("*"):
        if path.suffix in (".json", ".pc", ".cmake", ".1", ""):
            if path.is_file() and not path.read_bytes().startswith(b"\x7fELF"):
                assert str(BUILD) not in path.read_text() and "/first" not in path.read_text(), path


def test_deb(display):
    deb = package("DEB")
    depends = run(need("dpkg-deb"), "--field", deb, "Depends").stdout
    for name in ("libvulkan1", "libzstd1", "libdw1", "libc6", "libjson-c", "libtracefs1"):
        assert name in depends
    run("dpkg-deb", "--extract", deb, "root")
    prefix = Path("root/usr").resolve()
    assert not list(prefix.rglob("bundled"))
    assert_captures_vkcube(prefix)
    for name in ("share/man/man1/vkrmv.1", "share/bash-completion/completions/vkrmv",
                 "share/doc/vkrmv/docs/settings.md", "share/doc/vkrmv/LICENSE"):
        assert (prefix / name).is_file()


@pytest.mark.large
def test_clone(display):
    if not (SOURCE / ".git").exists():
        pytest.skip("the sources are not a git checkout")
    run(need("git"), "clone", "--depth", "1", SOURCE.as_uri(), "clone")
    # Unoptimised, which is three times as quick to compile.
    run("cmake", "-S", "clone", "-B", "clone/build", "-DCMAKE_BUILD_TYPE=None")
    run("cmake", "--build", "clone/build", "--parallel", os.cpu_count())
    prefix = install("prefix", "clone/build")
    shutil.rmtree("clone")
    assert_captures_vkcube(prefix)


@both_loaders
@pytest.mark.parametrize("env, recorded", [
    ({}, False),
    (BY_NAME, True),
    ({"VKRMV": 1}, True),
    ({"VKRMV": 1, "VK_LAYER_PATH": "/nonexistent"}, True),
    ({"VKRMV": 1, **BY_NAME}, True),
    ({"VK_LOADER_LAYERS_ENABLE": "*vkrmv*"}, True),
    ({"VKRMV": 0}, False),
    ({"VKRMV": 1, "VKRMV_DISABLE": 1}, False),
], ids=str)
def test_ways_to_switch_on_a_copy_in_the_home_folder(env, recorded, loader):
    install(user_prefix())
    allocate(with_loader(loader, env))
    if recorded:
        assert_recorded_once()
    else:
        assert files() == []


@both_loaders
def test_two_copies_in_one_chain_record_once(loader):
    install(user_prefix())
    allocate(with_loader(loader, {"VKRMV": 1, **BY_NAME,
                                  "VK_LAYER_PATH": LAYER_PATH}))
    assert_recorded_once()


@both_loaders
@pytest.mark.parametrize("search", [None, "VK_ADD_LAYER_PATH", "VK_LAYER_PATH"])
def test_run_uses_its_own_layer_when_another_is_installed(search, loader):
    prefix = install("other" if search else user_prefix())
    other = library_in(prefix)
    env = {search: prefix / "share/vulkan/explicit_layer.d"} if search else {"VKRMV": 1}
    loaded = loaded_layers(VKRMV, "run", "--", built("play"), ALLOCATE,
                           env=with_loader(loader, env))
    assert library_in(BUILD) in loaded and other not in loaded
    assert_recorded_once()


@both_loaders
@pytest.mark.parametrize("search", ["VK_ADD_LAYER_PATH", "VK_LAYER_PATH"])
def test_run_keeps_the_users_layers(search, loader):
    """The validation layer, where only the user's variable leads to it."""
    Path("mine").mkdir()
    shutil.copy("/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json", "mine")
    env = {search: Path("mine").resolve(), "XDG_DATA_DIRS": "/nonexistent",
           "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation"}
    loaded = loaded_layers(VKRMV, "run", "--", built("play"), ALLOCATE,
                           env=with_loader(loader, env))
    assert "libVkLayer_khronos_validation.so" in {path.name for path in loaded}
    assert_recorded_once()


@both_loaders
def test_run_overrides_a_blanket_disable(loader):
    vkrmv("run", "--", built("play"), ALLOCATE,
          env=with_loader(loader, {"VK_LOADER_LAYERS_DISABLE": "~all~"}))
    assert_recorded_once()


def test_run_inside_run_changes_nothing_more():
    def layer_variables(*command):
        lines = vkrmv("run", "--", *command, "env", status=None).stdout.splitlines()
        return sorted(line for line in lines if line.startswith(("VK_", "XDG_")))

    install(user_prefix())
    once = layer_variables()
    assert f"VK_INSTANCE_LAYERS={LAYER}" in once
    assert layer_variables(VKRMV, "run", "--") == once


@pytest.mark.parametrize("finder", ["pkg-config", "cmake"])
def test_an_outside_program_builds_against_the_installed_rmt(finder):
    prefix = install("first").rename("moved").resolve()
    source = shutil.copytree(SOURCE / "tests/fixtures/outside", "outside")
    if finder == "cmake":
        run("cmake", "-S", source, "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
        run("cmake", "--build", "build")
    else:
        [description] = prefix.rglob("rmt.pc")
        flags = run("pkg-config", "--cflags", "--libs", "rmt",
                    env={"PKG_CONFIG_PATH": description.parent}).stdout
        Path("build").mkdir()
        run("cc", "-std=c11", "-Wall", "-Werror", "outside/outside.c", "-o", "build/outside",
            *shlex.split(flags))
    assert run("build/outside", "made.rmv").stdout == "65536 bytes allocated\n"
    assert report("made.rmv")["peak_bytes"] == 65536
