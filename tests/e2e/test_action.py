"""Runs the steps of action.yml as GitHub's runner would, apart from the upload."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import amdgpu
from harness import BUILD, SOURCE, built, missing, run
from reports import play

pytestmark = pytest.mark.large

PLAY = f"{built('play')} 'allocate a 1MiB; name a terrain; free a'"


def load(text):
    try:
        import yaml
    except ImportError:
        missing("python3-yaml")
    return yaml.safe_load(text)


def use_action(status, env=None, **given):
    """Returns the folder that would be uploaded, and the job's summary. Like the upload, it fails
    if an artifact's name is taken."""
    action = load((SOURCE / "action.yml").read_text())
    values = {f"inputs.{name}": given.pop(name, about.get("default", ""))
              for name, about in action["inputs"].items()}
    assert not given
    files = {f"GITHUB_{name}": Path(name).resolve() for name in ("OUTPUT", "PATH", "STEP_SUMMARY")}
    for path in files.values():
        path.write_text("")

    def expand(text):
        return re.sub(r"\$\{\{ (.*?) \}\}", lambda match: values[match[1]], text)

    install, gate, upload = action["runs"]["steps"]
    for step, expected in ((install, 0), (gate, status)):
        assert "${{" not in step["run"]
        run(step["shell"], "-eo", "pipefail", "-c", step["run"], status=expected,
            cwd=expand(step.get("working-directory", ".")),
            env={**files, **(env or {}),
                 **{name: expand(value) for name, value in step["env"].items()},
                 "GITHUB_ACTION_PATH": SOURCE, "RUNNER_TEMP": Path("temp").resolve(),
                 "CMAKE_BUILD_TYPE": "None"})  # Unoptimised, which builds several times faster.
        for line in files["GITHUB_OUTPUT"].read_text().splitlines():
            name, value = line.split("=", 1)
            values[f"steps.install.outputs.{name}"] = value
    assert upload["if"].startswith("always()")
    assert Path(expand(action["outputs"]["junit"]["value"])).exists()
    Path("temp", "artifact " + expand(upload["with"]["name"])).touch(exist_ok=False)
    return Path(expand(upload["with"]["path"])), files["GITHUB_STEP_SUMMARY"].read_text()


def junit(folder, count):
    return int(ElementTree.parse(folder / "junit.xml").getroot().get(count))


@pytest.fixture
def installed():
    """As after an earlier use of the action in the same job."""
    Path("temp/vkrmv").mkdir(parents=True)
    Path("temp/vkrmv/bin").symlink_to(BUILD / "bin")
    Path("temp/vkrmv/built").touch()
    return {"install-packages": "false"}


def test_the_example_in_the_manual_builds_and_passes():
    page = (SOURCE / "docs/ci.md").read_text()
    workflow = load(re.search(r"## The GitHub Action\n.*?```yaml\n(.*?)```", page, re.DOTALL)[1])
    inputs = workflow["jobs"]["gpu-memory"]["steps"][-1]["with"]
    Path(inputs["budget"]).write_text("peak = 64MiB")
    folder, summary = use_action(0, **inputs)
    assert "passed" in summary and "vkcube" in summary
    assert junit(folder, "failures") == 0


@pytest.mark.parametrize("given, peak, status, captures", [
    ({}, "2MiB", 0, 0), ({}, "1KiB", 1, 1), ({"upload-captures": "always"}, "2MiB", 0, 1),
    ({"upload-captures": "never"}, "1KiB", 1, 0)])
def test_captures_are_uploaded_only_after_a_failure_or_on_request(given, peak, status, captures,
                                                                  installed):
    Path("budget.ini").write_text(f"peak = {peak}")
    folder, _ = use_action(status, run=PLAY, budget="budget.ini", **installed, **given)
    assert len(list(folder.rglob("*.rmv"))) == captures
    assert (folder / "junit.xml").exists() and (folder / "summary.md").exists()


def test_a_failed_gate_is_published_and_inputs_stay_text(installed):
    budget = "-a \"$(touch expanded)\" 'b'.ini"
    Path("sub folder").mkdir()
    Path("sub folder", budget).write_text("peak = 1KiB")
    folder, summary = use_action(1, run=f"{PLAY}\n{PLAY}", budget=budget, **installed,
                                 **{"working-directory": "sub folder"})
    assert "failed with status 1" in summary and "terrain" in summary
    assert summary == (folder / "summary.md").read_text()
    assert junit(folder, "failures") == len(list(folder.glob("captures/*.rmv"))) == 2
    assert not list(Path().rglob("expanded"))


@pytest.mark.parametrize("command, status", [("true", 2), (f"{PLAY}; exit 7", 7)],
                         ids=["no capture", "the command fails"])
def test_an_earlier_pass_hides_no_failure(command, status, installed):
    Path("budget.ini").write_text("peak = 2MiB")
    first, _ = use_action(0, run=PLAY, budget="budget.ini", **installed)
    second, summary = use_action(status, run=command, budget="budget.ini", **installed)
    assert first != second and f"failed with status {status}" in summary


def test_a_failure_is_compared_with_the_baseline_if_there_is_one(installed):
    Path("budget.ini").write_text("# Ours.\npeak = 1KiB")
    said = {}
    for baseline in ("missing", "good"):
        _, said[baseline] = use_action(1, run=PLAY, budget="budget.ini", baseline=baseline,
                                       **installed)
        play("allocate m 1; free m", output="good/a.rmv")
    assert ["good capture" in said[each] for each in ("missing", "good")] == [False, True]


def test_the_command_runs_on_a_simulated_gpu(installed):
    Path("budget.ini").write_text("spill = 0")
    _, summary = use_action(1, run=f"{built('play')} 'allocate m 300MiB type=local'",
                            budget="budget.ini", simulate="rx-7600", vram="256MiB",
                            env=amdgpu.finding_radv(), **installed)
    assert "simulated rx-7600 with 256 MiB" in summary
