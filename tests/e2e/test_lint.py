"""scripts/lint and its check of includes, on made-up trees."""

import shutil
import sys
from pathlib import Path

import pytest

from harness import SOURCE, need, run


def make_tree(*chains):
    """Makes headers from chains such as "a.h > b.h > c.h", where each includes the next."""
    for chain in chains:
        paths = [Path(name) for name in chain.split(" > ")]
        for path in paths:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                path.write_text("#include <stdio.h>\n")
        for source, header in zip(paths, paths[1:]):
            source.write_text(f'{source.read_text()}#include "{header}"\n')


def check(*files, status=1):
    return run(sys.executable, SOURCE / "scripts/lib/check_includes.py", *files,
               status=status).stderr.splitlines()


def test_includes_that_point_down_pass():
    make_tree("cli/a.c > cli/run/a.h > output/a.h > analysis/a.h > trace/a.h > settings/a.h",
              "layer/a.c > layer/hooks/a.h > trace/a.h > base/text/a.h > rmt/a.h > rmt/b.h",
              "analysis/a.h > base/program/a.h > base/program/b.h > base/text/a.h",
              "cli/run/a.h > cli/run/b.h > cli/run/a.h",
              "tests/a.c > layer/hooks/a.h")
    assert check("tests/a.c", Path("cli/a.c").resolve(), status=0) == []


@pytest.mark.parametrize("source, header, reason", [
    ("output/text/a.c", "cli/a.h", "cli is not below output"),
    ("analysis/a.h", "output/a.h", "output is not below analysis"),
    ("layer/a.c", "analysis/a.h", "analysis is not below layer"),
    ("settings/a.def", "trace/a.h", "trace is not below settings"),
    ("rmt/a.c", "base/a.h", "base is not below rmt"),
    ("cli/a.c", "tests/a.h", "tests is not below cli"),
    ("cli/a.c", "layer/hooks/a.h", "layer is only for layer"),
    ("analysis/a.c", "layer/a.h", "layer is only for layer"),
    *((f"{folder}/a.c", "base/program/a.h", "base/program is only for")
      for folder in ("layer", "trace/rmv", "settings", "base", "base/text", "base/programs"))])
def test_a_forbidden_include_is_named_with_its_line(source, header, reason):
    make_tree(f"{source} > {header}")
    [said] = check()
    assert said.startswith(f"{source}:2: includes {header}, but {reason}")


@pytest.mark.parametrize("line", ['#include "../cli/a.h"', "#include <cli/a.h>",
                                  ' #  include "base/../cli/a.h" /* Why. */'])
def test_an_include_is_found_however_it_is_written(line):
    make_tree("cli/a.h", "base/a.c")
    Path("base/a.c").write_text(line)
    [said] = check()
    assert said.startswith("base/a.c:1: includes cli/a.h, but ")


@pytest.mark.parametrize("folders", [
    ["cli", "cli/run"], ["cli/run", "cli/watch"], ["cli/a/b", "cli/a/b/c"],
    ["trace/a", "trace/b", "trace/c"]])
def test_a_circle_is_shown_step_by_step(folders):
    steps = list(zip(folders, folders[1:] + folders[:1]))
    make_tree(*(f"{user}/a.c > {used}/a.h" for user, used in steps))
    said = check()
    assert len(said) == len(steps) and "closes the circle" in said[0]
    for user, used in steps:
        assert f"{user} -> {used}" in said[0]
        assert f"{user}/a.c:2: includes {used}/a.h" in "\n".join(said)


def test_each_circle_is_blamed_on_its_rarest_step():
    for top in "cli", "trace":
        make_tree(f"{top}/a.c > {top}/x/a.h > {top}/a.h", f"{top}/b.c > {top}/x/a.h")
    assert sorted(line.split(":")[0] for line in check() if "closes" in line) == [
        "cli/x/a.h", "trace/x/a.h"]


def test_a_new_top_level_folder_needs_a_place_in_the_order():
    make_tree("extra/a.c")
    [said] = check("extra/a.c")
    assert said.startswith("extra/a.c: is in none of the folders")


@pytest.mark.large
def test_lint_fails_on_an_include():
    need("clang-format")
    shutil.copytree(SOURCE / "scripts", "scripts")
    make_tree("base/a.h", "cli/a.h")
    run("scripts/lint", "base/a.h")
    Path("base/a.h").write_text('#include "cli/a.h"\n')
    assert "base/a.h:1: includes cli/a.h" in run("scripts/lint", "base/a.h", status=1).stderr


def test_lint_does_not_pass_a_tree_in_which_git_lists_nothing():
    shutil.copytree(SOURCE / "scripts", "scripts")
    done = run("scripts/lint", env={"GIT_CEILING_DIRECTORIES": Path.cwd().parent}, status=1)
    assert "lint: git lists no files" in done.stderr
