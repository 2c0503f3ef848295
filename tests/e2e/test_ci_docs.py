"""Runs the commands and the budget that docs/ci.md and the guide show."""

import os
import re
import textwrap
from pathlib import Path
from xml.etree import ElementTree

import pytest

import mock
from harness import BUILD, SOURCE, built, need, run, vkrmv
from reports import play, words

PAGE = (SOURCE / "docs/ci.md").read_text() + (SOURCE / "docs/guide.md").read_text()

# A test must not change the system, so this only checks that each package is there already.
APT_GET = """#!/bin/sh
[ "$1" = update ] && exit
shift 2; dpkg --status "$@" >/dev/null
"""


def example(heading, language):
    return re.search(rf"## {heading}\n.*?```{language}\n(.*?)```", PAGE, re.DOTALL)[1]


def scripts(workflow):
    """The shell scripts of a workflow, each of which is a block scalar."""
    blocks = re.findall(r"^( +)- \|\n((?:\1  .*\n)+)", workflow, re.MULTILINE)
    return [textwrap.dedent(block) for _, block in blocks]


def shell(script, path, status=0, driver=None):
    return run("bash", "-e", "-c", script, status=status, env={
        "PATH": f"{path}:{os.environ['PATH']}",
        "VK_ICD_FILENAMES": None,  # As on a runner.
        "CMAKE_BUILD_TYPE": "None",  # Unoptimised, which builds several times faster.
        **(driver or {}),
    })


def test_the_budget_in_the_manual_is_valid():
    Path("budget.ini").write_text(example("The budget file", "ini"))
    path = play("allocate m 1MiB; name m texture; free m; submit 20", stacks=1)
    assert "Passed" in vkrmv("check", path, "--budget", "budget.ini").stdout


def write_suite(grower=None):
    """Each of 100 cases makes a buffer for each submit in one block. One may keep them all."""
    lines = ["cmake_minimum_required(VERSION 3.16)", "project(suite NONE)", "enable_testing()",
             "add_test(NAME no-vulkan COMMAND true)"]
    for number in range(100):
        kept = number == grower
        script = (f"allocate block {16 + number}MiB; repeat {3 if number % 10 == 0 else 16}; "
                  "buffer b%i 64KiB; bind b%i block %iMiB; name b%i particles; submit; "
                  f"{'end; repeat 16; ' * kept}destroy b%i; end; free block")
        commands = " ".join(f'"{command}"' for command in script.split("; "))
        lines.append(f"add_test(NAME case-{number} COMMAND {built('play')} {commands})")
    Path("CMakeLists.txt").write_text("\n".join(lines) + "\n" + example("A test suite", "cmake"))
    run(need("cmake"), "-S", ".", "-B", "build")


def test_a_ctest_suite_fails_and_names_the_one_case_that_grows_inside_its_block():
    first, gate = re.findall(r"```sh\n(.*?)```", PAGE.split("## A test suite")[1], re.DOTALL)[:2]
    write_suite()
    shell(first.replace("1 2 3", "1"), BUILD / "bin", driver=mock.driver())
    write_suite(grower=37)
    run_step, *publish = gate.replace("\\\n", "").splitlines()
    printed = shell(run_step, BUILD / "bin", status=1, driver=mock.driver()).stderr.splitlines()
    assert len(printed) < 80
    assert "case-37: growth is 64.0 KiB/submit" in words(" ".join(printed[-7:]))
    assert "in 1 of 100 captures" in words(" ".join(printed[-2:]))

    failed = ElementTree.parse("gpu/junit.xml").findall(".//testcase[failure]")
    assert {case.get("classname") for case in failed} == {"vkrmv.case-37"}
    for step in publish:
        shell(step, BUILD / "bin", status=int(" check " in step))
    assert "case-37" in Path("gpu/verdict.md").read_text()[:300]
    assert "particles" in Path("gpu/verdict.md").read_text()
    assert "case-37" in vkrmv("report", "--summary", "gpu", "-f", "markdown").stdout[:300]


@pytest.mark.large
def test_the_gitlab_job_passes_a_good_run_and_fails_a_bad_one():
    for program in ("vkcube", "xvfb-run", "cmake", "dpkg"):
        need(program)
    tools = Path("tools").resolve()
    tools.mkdir()
    (tools / "apt-get").write_text(APT_GET)
    (tools / "apt-get").chmod(0o755)
    Path("third_party").mkdir()
    Path("third_party/vkrmv").symlink_to(SOURCE)
    shell(example("Gate it in CI", "sh"), BUILD / "bin")

    steps = scripts(example("GitLab CI", "yaml"))
    for step in steps:
        shell(step, tools)
    assert ElementTree.parse("gpu/junit.xml").getroot().get("failures") == "0"
    assert "vkcube" in Path("gpu/report.html").read_text()

    Path("gpu-budget.ini").write_text("peak = 1KiB")
    [gate] = [step for step in steps if "--budget" in step]
    shell(gate, tools, status=1)
    assert ElementTree.parse("gpu/junit.xml").getroot().get("failures") == "1"
