"""Each source of settings, through the real loader, and everything the one table drives."""

import json
import os
import re
import socket
from pathlib import Path

import jsonschema
import pytest

from harness import BUILD, LAYER, LAYER_ON, LAYER_PATH, SOURCE, built, layered, outside, run, vkrmv
from installing import (allocate, assert_recorded_once, both_loaders, files, loader_version,
                        user_prefix, with_loader, write)
from reports import play

MANIFEST = LAYER_PATH / "VkLayer_vkrmv_capture.json"


def manifest_settings():
    return json.loads(MANIFEST.read_text())["layer"]["features"]["settings"]


def as_text(value):
    return value if isinstance(value, str) else json.dumps(value)


@pytest.mark.parametrize("variable", ["VKRMV_OUTPUT", "VK_VKRMV_CAPTURE_OUTPUT"])
def test_environment(variable):
    allocate({**LAYER_ON, variable: "new folder/named.rmv"})
    assert files() == ["new folder/named.rmv"]
    assert_recorded_once()


@pytest.mark.parametrize("place", ["working folder", "variable", "variable's folder", "vkconfig"])
def test_file(place):
    path, env = {
        "working folder": ("vk_layer_settings.txt", {}),
        "variable": ("a/mine.txt", {"VK_LAYER_SETTINGS_PATH": "a/mine.txt"}),
        "variable's folder": ("a/vk_layer_settings.txt", {"VK_LAYER_SETTINGS_PATH": "a"}),
        "vkconfig": (user_prefix() / "share/vulkan/settings.d/vk_layer_settings.txt", {}),
    }[place]
    write(path, "vkrmv_capture.output = named.rmv\n")
    allocate({**LAYER_ON, **env})
    assert files() == ["named.rmv"]


@pytest.mark.sanitized
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_file_saved_on_windows(encoding):
    write("vk_layer_settings.txt", "vkrmv_capture.output =  ~/Mes données/jeu.rmv \r\n"
          "vkrmv_capture.log_level=WARNING\r\n  vkrmv_capture.max_history\t= 1.5 GiB\r\n", encoding)
    assert "vkrmv" not in allocate(LAYER_ON).stderr
    assert files(os.environ["HOME"]) == ["Mes données/jeu.rmv"]


@pytest.mark.sanitized
@pytest.mark.parametrize("lines, encoding, refused_line", [
    (["[name été]", "peak = 1"], "utf-16", None), (["[name été]", "peak = 1"], "utf-16-le", 1),
    (["# été", "[name *t*] ; été", "peak = '1' # l'été"], "cp1252", None),
    (["# été", "[name été]", "peak = 1"], "cp1252", 2),
    (["peak = 1", "[name a # é]", "peak = 1"], "cp1252", 2),
    (["peak = 1", "[suppress]", "name = Buffer #é"], "cp1252", 3),
    (["peak = 1", "[suppress]", 'name = "a ; é"'], "cp1252", 3)])
def test_a_budget_in_another_encoding_is_read_or_refused_at_its_line(lines, encoding, refused_line):
    path = play("allocate m 1MiB; buffer b 4KiB; bind b m; name b été; destroy b m")
    write("budget.ini", "\r\n".join(lines), encoding)
    done = vkrmv("check", path, "--budget", "budget.ini", status=2 if refused_line else 1)
    assert bool(re.search(f"budget.ini:{refused_line}: .*UTF-8", done.stderr)) == bool(refused_line)


@pytest.mark.sanitized
@both_loaders
def test_program(loader):
    env = with_loader(loader, LAYER_ON)
    # Older loaders refuse an instance extension they have not heard of.
    enable = ["--enable-extension"] if loader_version(with_loader(loader)) >= (1, 3, 272) else []
    run(built("layer_settings"), *enable, "output=off.rmv", "capture_at_exit=false", env=env)
    run(built("layer_settings"), *enable, "output=on.rmv", "capture_at_exit=true", env=env)
    assert files() == ["on.rmv"]
    assert_recorded_once()


def test_environment_beats_file_beats_program():
    write("vk_layer_settings.txt", "vkrmv_capture.output = file.rmv\n")
    run(built("layer_settings"), "output=program.rmv", env=LAYER_ON)
    assert files() == ["file.rmv"]
    run(built("layer_settings"), "output=program.rmv", env=layered(output="variable.rmv"))
    assert files() == ["file.rmv", "variable.rmv"]


def test_mistakes_warn_once_however_many_instances_and_the_default_applies():
    write("vk_layer_settings.txt", "vkrmv_capture.ouput = lost.rmv\n")
    script = "allocate a 1MiB; free a; destroy-instance; instance; device"
    said = run(built("play"), script, env=layered(capture_at_exit="maybe")).stderr
    assert said.count("vkrmv_capture.ouput") == 1
    assert said.count('VKRMV_CAPTURE_AT_EXIT = "maybe"') == 1
    [name] = files()
    assert re.fullmatch(r"play_\d{8}-\d{6}_\d+\.rmv", name)


def test_log_level_none_hides_mistakes_that_come_before_it():
    write("vk_layer_settings.txt", "vkrmv_capture.ouput = x\nvkrmv_capture.log_level = none\n")
    assert "vkrmv" not in allocate(LAYER_ON).stderr


def test_process():
    assert "vkrmv" not in allocate(layered(process="vkcube,pla")).stderr
    assert files() == []
    allocate(layered(process="vkcube, PL*"))
    assert_recorded_once()


def test_placeholders():
    done = run(built("play"), "allocate a 1MiB; print %p",
               env=layered({"OMPI_COMM_WORLD_RANK": 3}, output="%h/%e-%r-%p.rmv"))
    assert files() == [f"{socket.gethostname()}/play-3-{done.stdout.strip()}.rmv"]


def test_manifests_are_valid_for_vkconfig():
    schema = json.loads(outside("VKRMV_TEST_SCHEMA").read_text())
    manifests = list(BUILD.glob("share/vulkan/*_layer.d/*.json"))
    assert len(manifests) == 2
    for path in manifests:
        jsonschema.Draft7Validator(schema).validate(json.loads(path.read_text()))
    assert json.loads(MANIFEST.read_text())["layer"]["name"] == LAYER


def test_manifest_agrees_with_the_parser():
    shown = re.findall(r"^ +(\w+) +(\S+) +default$", vkrmv("doctor").stdout, re.MULTILINE)
    assert shown == [(row["key"], as_text(row["default"]) or "none") for row in manifest_settings()]

    [level] = [row for row in manifest_settings() if row["type"] == "ENUM"]
    defaults = {row["env"]: as_text(row["default"]) for row in manifest_settings()}
    for flag in level["flags"]:
        said = allocate({**LAYER_ON, **defaults, level["env"]: flag["key"]}).stderr
        assert "no such setting" not in said and "(using " not in said


def test_run_has_a_flag_for_every_setting():
    flags = re.findall(r"--[a-z-]+", vkrmv("run", "--help").stdout)
    assert {"--" + row["key"].replace("_", "-") for row in manifest_settings()} <= set(flags)


def test_the_reference_in_the_docs_is_the_table():
    reference = Path(BUILD / "settings-reference.md")
    assert reference.read_text() in (SOURCE / "docs/settings.md").read_text(), \
        f"copy {reference} into docs/settings.md"
