"""The benchmark still runs, and is honest about noise. Its figures are not judged here."""

import re
import sys

import pytest

from harness import BUILD, SOURCE, need, run
from series import Series


@pytest.mark.skipif(BUILD != SOURCE / "build", reason="the benchmark measures build/ only")
def test_a_small_benchmark_checks_its_counts_and_reaches_its_verdicts(display):
    need("gfxrecon-convert")
    printed = run(sys.executable, SOURCE / "tests/bench/bench.py", "stacks", "long_runs", "suite",
                  "game", "hour", "commands", "scenes", "lives", "folders", "--earlier", BUILD,
                  "--scale=0.001", "--repeats=1").stdout
    _heading, _rule, *targets = printed.split("### Targets")[1].strip().splitlines()
    assert "| Events folded in an hour of a game | 0 | at most 0 | met |" in targets
    assert sum("/ 0.1.0's |" in row for row in targets) == 2
    for row in targets:
        assert re.fullmatch(r"\| .+ \| .+ \| at most \S+ \| (met|MISSED|undecided) \|", row)


@pytest.mark.parametrize("ours, shown, verdict", [
    ([11, 11, 11, 11, 19], "0.1", "met"),
    ([11, 11, 12, 13, 14], "0.2 (0.1 to 0.3)", "undecided"),
    ([10, 13, 13, 14, 14], "0.3 (0.3 to 0.4)", "MISSED"),
    ([9, 9, 10, 11, 11], "inside the noise of 0.1", "met"),
    ([5, 5, 6, 6, 6], "inside the noise of 0.5", "undecided")])
def test_only_the_whole_spread_meets_a_target_and_no_cost_is_negative(ours, shown, verdict):
    ratio = (Series(ours) - Series([10] * 5)) / 10
    assert (str(ratio), ratio.verdict(0.2)) == (shown, verdict)
