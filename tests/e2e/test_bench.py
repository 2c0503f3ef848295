"""The benchmark still runs. Its figures are not judged here."""

import sys

import pytest

from harness import BUILD, SOURCE, need, run


@pytest.mark.skipif(BUILD != SOURCE / "build", reason="the benchmark measures build/ only")
def test_a_small_benchmark_checks_its_counts_and_reaches_its_verdicts():
    need("gfxrecon-convert")
    printed = run(sys.executable, SOURCE / "tests/bench/bench.py", "stacks", "reading", "long_runs",
                  "--scale=0.001", "--repeats=1").stdout
    verdicts = [line for line in printed.splitlines() if line.endswith(("| met |", "| MISSED |"))]
    assert len(verdicts) == 10
