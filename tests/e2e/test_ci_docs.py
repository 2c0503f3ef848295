"""Runs the commands and the budget that docs/ci.md shows."""

import os
import re
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import BUILD, SOURCE, need, run, vkrmv
from reports import play

PAGE = (SOURCE / "docs/ci.md").read_text()

# A test must not change the system, so these only check that each package is there already.
STAND_INS = {
    "sudo": 'exec "$@"',
    "apt-get": """[ "$1" = update ] && exit
                  shift 2; dpkg --status "$@" >/dev/null""",
}


def example(heading, language):
    return re.search(rf"## {heading}\n.*?```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def scripts(workflow):
    """The shell scripts of a workflow, each of which is a block scalar."""
    blocks = re.findall(r"^( +)(?:run:|-) \|\n((?:\1  .*\n)+)", workflow, re.MULTILINE)
    return [textwrap.dedent(block) for _, block in blocks]


def shell(script, path, status=0):
    return run("bash", "-e", "-c", script, status=status, env={
        "PATH": f"{path}:{os.environ['PATH']}", "GITHUB_STEP_SUMMARY": "summary.md",
        "VK_ICD_FILENAMES": None,  # As on a runner.
        "CMAKE_BUILD_TYPE": "None",  # Unoptimised, which builds several times faster.
    })


def test_the_budget_in_the_manual_is_valid():
    Path("budget.ini").write_text(example("The budget file", "ini"))
    path = play("allocate m 1MiB; name m texture; free m; submit 20", stacks=1)
    assert "Passed" in vkrmv("check", path, "--budget", "budget.ini").stdout


@pytest.mark.large
def test_the_workflows_pass_a_good_run_and_fail_a_bad_one():
    for program in ("vkcube", "xvfb-run", "cmake", "dpkg"):
        need(program)
    tools = Path("tools").resolve()
    tools.mkdir()
    for name, script in STAND_INS.items():
        (tools / name).write_text(f"#!/bin/sh\n{script}\n")
        (tools / name).chmod(0o755)
    Path("third_party").mkdir()
    Path("third_party/vkrmv").symlink_to(SOURCE)
    shell(example("Start", "sh"), BUILD / "bin")

    budget = Path("gpu-budget.ini").read_text()
    for heading in ("GitHub Actions", "GitLab CI"):
        steps = scripts(example(heading, "yaml"))
        Path("gpu-budget.ini").write_text(budget)
        for step in steps:
            shell(step, tools)
        assert ElementTree.parse("gpu/junit.xml").getroot().get("failures") == "0"

        Path("gpu-budget.ini").write_text("peak = 1KiB")
        [gate] = [step for step in steps if "--budget" in step]
        shell(gate, tools, status=1)
        assert ElementTree.parse("gpu/junit.xml").getroot().get("failures") == "1"
    assert "## vkcube" in Path("summary.md").read_text()
    assert "vkcube" in Path("gpu/report.html").read_text()
