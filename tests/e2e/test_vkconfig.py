"""The layer, switched on and configured through the files that vkconfig 2 and 3 write."""

import json
import os
from pathlib import Path

import pytest

from harness import LAYER, LAYER_ON, LAYER_PATH, MIB, VKRMV, built, in_namespace, report, run, vkrmv
from installing import (ALLOCATE, allocate, assert_recorded_once, both_loaders, files,
                        loader_version, user_prefix, with_loader, write)

MANIFEST = LAYER_PATH / "VkLayer_vkrmv_capture.json"


def features():
    return json.loads(MANIFEST.read_text())["layer"]["features"]


def vkconfig_file(name):
    return user_prefix() / "share/vulkan" / name


def write_settings(**changed):
    """vkconfig writes every setting of every layer that is on, each under a comment."""
    text = "# VK_LAYER_KHRONOS_validation\n\nkhronos_validation.report_flags = error,warn\n"
    for row in features()["settings"]:
        value = changed.pop(row["key"], row["default"])
        text += (f"\n# {row['label']}\n# =====================\n# <LayerIdentifier>.{row['key']}\n"
                 f"# {row['description']}\nvkrmv_capture.{row['key']} = "
                 f"{value if isinstance(value, str) else json.dumps(value)}\n")
    assert not changed
    write(vkconfig_file("settings.d/vk_layer_settings.txt"), text)


def vkconfig2(on, **extra):
    write(vkconfig_file("implicit_layer.d/VkLayer_override.json"), json.dumps({
        "file_format_version": "1.1.2",
        "layer": {
            "name": "VK_LAYER_LUNARG_override", "type": "GLOBAL", "api_version": "1.3.283",
            "implementation_version": "1", "description": "LunarG Override Layer",
            "override_paths": [str(LAYER_PATH)],
            "component_layers": [LAYER] if on else [], "blacklisted_layers": [] if on else [LAYER],
            "disable_environment": {"DISABLE_VK_LAYER_LUNARG_override": "1"}, **extra}}))


def vkconfig3(on, manifest=MANIFEST, **extra):
    layers = [{"name": LAYER, "path": str(manifest), "treat_as_implicit_manifest": False,
               "control": "on" if on else "off"}, {"control": "unordered_layer_location"}]
    write(vkconfig_file("loader_settings.d/vk_loader_settings.json"), json.dumps(
        {"file_format_version": "1.0.0", "settings_array": [{"layers": layers, **extra}]}))


def obeys(vkconfig, loader):
    return vkconfig is vkconfig2 or loader_version(with_loader(loader)) >= (1, 3, 251)


@both_loaders
@pytest.mark.parametrize("vkconfig", [vkconfig2, vkconfig3])
def test_toggle(vkconfig, loader):
    write_settings(output="configured.rmv", log_level="warning")
    vkconfig(on=False)
    allocate(with_loader(loader))
    assert files() == []

    vkconfig(on=True)
    assert "vkrmv" not in allocate(with_loader(loader)).stderr
    if obeys(vkconfig, loader):
        assert files() == ["configured.rmv"]
        assert_recorded_once()
    else:
        assert files() == []
        assert "ignore that file" in vkrmv("doctor").stdout


@both_loaders
def test_toggle_for_one_program(loader):
    vkconfig = vkconfig3 if obeys(vkconfig3, loader) else vkconfig2
    vkconfig(on=True, app_keys=[str(built("play"))])
    run(built("layer_settings"), env=with_loader(loader))
    assert files() == []
    allocate(with_loader(loader))
    assert_recorded_once()


@both_loaders
@pytest.mark.parametrize("vkconfig", [vkconfig2, vkconfig3])
def test_run_records_once_while_vkconfig_has_the_layer_on(vkconfig, loader):
    write_settings(output="~/configured.rmv")
    vkconfig(on=True)
    vkrmv("run", "-o", "run.rmv", "--", built("play"), ALLOCATE, env=with_loader(loader))
    assert_recorded_once()
    assert files(os.environ["HOME"]) == []


@both_loaders
@pytest.mark.parametrize("vkconfig", [vkconfig2, vkconfig3])
@pytest.mark.parametrize("changed", [{}, {"log_level": "warning"}], ids=["defaults", "changed"])
def test_run_keeps_its_stacks_while_vkconfig_is_open(vkconfig, changed, loader):
    write_settings(**changed)
    vkconfig(on=True)
    vkrmv("run", "-o", "run.rmv", "--", built("leaky"), "leak", 3, env=with_loader(loader))
    assert "leaky.c:" in vkrmv("report", "run.rmv").stdout


def test_a_file_of_only_defaults_does_not_hide_the_users():
    write_settings()
    write("vk_layer_settings.txt", "vkrmv_capture.output = mine.rmv\n")
    allocate(LAYER_ON)
    assert files() == ["mine.rmv"]
    assert "has only defaults" in vkrmv("doctor").stdout


@both_loaders
def test_run_gets_past_a_search_path_that_leaves_the_layer_out(loader):
    """As version 2's Validation configuration has."""
    vkconfig2(on=True, component_layers=["VK_LAYER_KHRONOS_validation"],
              override_paths=["/usr/share/vulkan/explicit_layer.d"])
    done = vkrmv("run", "-o", "run.rmv", "--", built("play"), ALLOCATE,
                 env=with_loader(loader, {"VK_LOADER_DEBUG": "layer"}))
    assert 'Inserted device layer "VK_LAYER_KHRONOS_validation"' in done.stderr
    assert_recorded_once()
    assert "override_paths replace" in vkrmv("doctor", env=with_loader(loader)).stdout


def test_doctor_notices_that_version_3_has_chosen_the_32_bit_layer():
    narrow = Path("narrow.json").resolve()
    write(narrow, MANIFEST.read_text().replace('"library_arch": "64"', '"library_arch": "32"'))
    vkconfig3(on=True, manifest=narrow)
    assert "has chosen the 32-bit layer" in vkrmv("doctor", status=2).stdout


@pytest.mark.parametrize("command", [[], [VKRMV, "run", "--"]], ids=["launcher", "run"])
def test_a_program_started_in_a_read_only_folder_writes_to_the_home_folder(command):
    write_settings()
    vkconfig2(on=True)
    Path("bin").mkdir()
    read_only = in_namespace("-rm", 'mount -t tmpfs -o ro none bin; cd bin; exec "$0" "$@"')
    folder = Path(os.environ["HOME"]) / "vkrmv"
    said = run(*read_only, *command, built("play"), ALLOCATE).stderr
    assert said.count("cannot write in") == 1 and str(folder) in said
    assert_recorded_once(folder)
    assert "captures go to ~/vkrmv/" in run(*read_only, VKRMV, "doctor").stdout


@both_loaders
def test_doctor_explains_a_layer_that_vkconfig_forces_off(loader):
    vkconfig = vkconfig3 if obeys(vkconfig3, loader) else vkconfig2
    vkconfig(on=False)
    said = vkrmv("doctor", env=with_loader(loader)).stdout
    assert f"vkconfig forces {LAYER} off" in said and "`vkrmv run` loads it" in said

    vkconfig2(on=False, blacklisted_layers=[LAYER, "VK_LAYER_VKRMV_implicit"])
    vkconfig_file("loader_settings.d/vk_loader_settings.json").unlink(missing_ok=True)
    said = vkrmv("doctor", env=with_loader(loader), status=2).stdout
    assert "do not force the layer off" in said and "decides which layers load" in said


@pytest.mark.parametrize("label, endings", [
    ("Capture at exit", ["exit"]),
    ("Capture on trigger", ["trigger"]),
    ("Leak hunt", ["exit", "trigger"]),
])
def test_preset(label, endings):
    [preset] = [preset for preset in features()["presets"] if preset["label"] == label]
    values = {row["key"]: row["value"] for row in preset["settings"]}
    home = Path(os.environ["HOME"])

    script = "allocate a 1MiB"
    if "trigger" in endings:
        assert f"touch {values['trigger_file']}" in preset["description"]
        script += f"; touch {os.path.expanduser(values['trigger_file'])}"
        script += f"; wait-file {home}/vkrmv/game.1.rmv"
    # The preset's folder, but a name that the program can wait for.
    write_settings(**{**values, "output": values["output"] + "game.rmv"})
    vkconfig2(on=True)
    run(built("play"), script)
    reports = [report(path) for path in home.glob("vkrmv/*")]
    assert sorted(entry["ended"] for entry in reports) == endings
    assert {entry["peak_bytes"] for entry in reports} == {MIB}
