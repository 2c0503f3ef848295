"""`vkrmv doctor` on a healthy installation, and on each way of breaking one."""

import os
import re
import shutil
from pathlib import Path

import pytest

import amdgpu
import mock
from harness import LAYER, LAYER_ON, run, vkrmv
from installing import both_loaders, install, user_prefix, with_loader, write


def problems(said):
    """Each problem with the lines under it. Some advice must follow the last of a run of them."""
    found = re.findall(r"^  PROBLEM .*\n(?:(?:  PROBLEM | {10}).*\n)*", said, re.MULTILINE)
    assert all("->" in text for text in found), said
    return "".join(found)


@pytest.mark.sanitized
@both_loaders
def test_healthy_copy_in_the_home_folder(loader):
    prefix = install(user_prefix())
    said = run(prefix / "bin/vkrmv", "doctor", env=with_loader(loader)).stdout
    for way in ("`vkrmv run`", f"VK_INSTANCE_LAYERS={LAYER}", "VKRMV=1"):
        assert f"ok      {way} loads it" in said
    assert "captured llvmpipe" in said
    assert "32-bit programs are not recorded" in said
    assert "switched on already" not in said


def test_build_tree_is_told_how_to_be_found():
    said = vkrmv("doctor", env={"XDG_DATA_DIRS": "/nonexistent"}).stdout
    assert f"{LAYER} does not load it" in said
    [folder] = re.findall(r"set VK_ADD_LAYER_PATH=(.*?), or", said)
    assert f"{LAYER} loads it" in vkrmv("doctor", env={"VK_ADD_LAYER_PATH": folder}).stdout
    assert "switched on already" in vkrmv("doctor", env=LAYER_ON).stdout


def test_another_copy_is_named():
    prefix = install(user_prefix())
    assert f"VKRMV=1 loads another copy: {prefix}/lib" in vkrmv("doctor").stdout


def test_every_gpu_is_listed():
    said = vkrmv("doctor", env=mock.driver(gpus="discrete,huge")).stdout
    assert said.count("ok      captured ") == 2
    assert "256.0 MiB local, 15.8 GiB invisible, 8.00 GiB system" in said


@pytest.mark.large
def test_amdgpu_facts():
    said = vkrmv("doctor", env=amdgpu.node("discrete")).stdout
    assert "from amdgpu: chip 0x73bf" in said and "256-bit bus" in said
    said = vkrmv("doctor", env=amdgpu.node("discrete", fault="no-permission")).stdout
    assert "described from Vulkan alone" in said and "the group `render`" in said


@both_loaders
@pytest.mark.parametrize("pattern, content, diagnosis", [
    ("libVkLayer*", None, "cannot find the layer's library"),
    ("libVkLayer*", "not a library", "finds the layer but does not load it"),
    ("VkLayer_vkrmv_capture.json", "{", "is damaged"),
    ("VkLayer_vkrmv_capture.json", None, "cannot read the layer's manifest"),
    ("vkrmv-probe", None, "cannot run"),
])
def test_damaged_installation(pattern, content, diagnosis, loader):
    prefix = install("prefix")
    [path] = prefix.rglob(pattern)
    path.unlink()
    if content:
        path.write_text(content)
    assert diagnosis in problems(
        run(prefix / "bin/vkrmv", "doctor", env=with_loader(loader), status=2).stdout)


@pytest.mark.parametrize("signal, diagnosis", [("SEGV", "dies (Segmentation"), ("ALRM", "hangs")])
def test_driver_that_crashes_or_hangs(signal, diagnosis):
    prefix = install("prefix")
    [probe] = prefix.rglob("vkrmv-probe")
    probe.write_text(f"#!/bin/sh\nulimit -c 0\nkill -{signal} $$\n")
    assert diagnosis in problems(run(prefix / "bin/vkrmv", "doctor", status=2).stdout)


def test_command_copied_out_of_its_prefix():
    Path("elsewhere").mkdir()
    copy = shutil.copy(install("prefix") / "bin/vkrmv", "elsewhere")
    assert "link to it instead" in problems(run(copy, "doctor", status=2).stdout)


def test_prefix_that_the_loader_cannot_search():
    said = run(install("a:b") / "bin/vkrmv", "doctor", status=2).stdout
    assert "':' in its path" in problems(said)


def test_broken_loader():
    write("broken/libvulkan.so.1", "not a library")
    said = vkrmv("doctor", env={"LD_LIBRARY_PATH": Path("broken").resolve()}, status=2).stdout
    assert "no 64-bit Vulkan loader" in problems(said)


@pytest.mark.parametrize("env, diagnosis", [
    ({"VK_ICD_FILENAMES": "/nonexistent.json"}, "no 64-bit Vulkan driver works"),
    ({"VK_INSTANCE_LAYERS": "VK_LAYER_vkrmv_capture"}, "is not the layer's name"),
    ({"VK_INSTANCE_LAYERS": f"a,{LAYER}"}, "with `:` between layers"),
    ({"VKRMV": "true"}, "write VKRMV=1"),
    ({"VKRMV_FRAME": "5"}, "did you mean VKRMV_FRAMES?"),
    ({"VKRMV_MAX_HISTORY": "1,500 MB"}, "ambiguous"),
    ({"VKRMV_OUTPUT": f"{__file__}/a/b.rmv"}, f"cannot write {__file__}/a/b.rmv: Not a directory"),
    ({"TMPDIR": "/nonexistent"}, "/nonexistent/vkrmv-doctor"),
])
def test_mistakes_in_the_environment(env, diagnosis):
    assert diagnosis in problems(vkrmv("doctor", env=env, status=2).stdout)


def test_settings_are_shown_with_their_source():
    first = user_prefix() / "share/vulkan/settings.d/vk_layer_settings.txt"
    write(first, "\nvkrmv_capture.max_history = 2g\nvkrmv_capture.process = \x1b[31m\n")
    write("vk_layer_settings.txt", "vkrmv_capture.stacks = true\n")
    said = vkrmv("doctor", env={"VK_VKRMV_CAPTURE_FRAMES": "7"}).stdout
    rows = [line.split() for line in said.splitlines()]
    assert ["max_history", "2GiB", f"{first}:2"] in rows
    assert ["frames", "7", "VK_VKRMV_CAPTURE_FRAMES"] in rows
    assert ["stacks", "false", "default"] in rows
    assert f"{Path.cwd()}/vk_layer_settings.txt is not read" in said
    assert "\x1b" not in said


def test_sources_line_up_after_values_that_are_not_ascii():
    said = vkrmv("doctor", env={"VKRMV_LABEL": "Menü", "VKRMV_STACKS": "true"}).stdout
    label, stacks = (next(line.index(variable) for line in said.splitlines() if variable in line)
                     for variable in ("VKRMV_LABEL", "VKRMV_STACKS"))
    assert label == stacks


def test_a_run_that_may_leave_no_capture_is_noted_unless_it_has_a_hotkey():
    env = {**LAYER_ON, "VKRMV_CAPTURE_AT_EXIT": "false"}
    assert "no trigger is set" in vkrmv("doctor", env=env).stdout
    with_key = vkrmv("doctor", env={**env, "VKRMV_TRIGGER_KEY": "F12"}, status=None).stdout
    assert "F12" in with_key and "no trigger is set" not in with_key


def test_it_leaves_the_users_files_alone():
    Path("scratch 100%p").mkdir()
    Path("trigger").touch()
    vkrmv("doctor", env={**LAYER_ON, "VKRMV_TRIGGER_FILE": "trigger", "VKRMV_OUTPUT": "out/",
                         "TMPDIR": Path("scratch 100%p").resolve()})
    assert sorted(os.listdir()) == ["scratch 100%p", "trigger"]
    assert os.listdir("scratch 100%p") == []
