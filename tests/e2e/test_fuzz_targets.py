"""The fuzz targets, built without libFuzzer, on their seeds and on inputs that once failed."""

from pathlib import Path

import pytest

import seeds
from harness import BUILD, FIXTURES, SOURCE, built, need, run

READ_CAPTURES = {"rmv", "chunk", "journal"}


@pytest.mark.sanitized
def test_every_target_accepts_its_seeds_and_survives_past_findings():
    need("zstd")
    seeded = set()
    for target, data in seeds.make(BUILD):
        seeded.add(f"fuzz_{target}")
        Path("input").write_bytes(data)
        printed = run(built(f"fuzz_{target}"), "input").stdout
        # A seed that is refused as damaged would never lead the fuzzer to the commands.
        assert ("</html>" in printed) == (target in READ_CAPTURES), target
    assert seeded == {source.stem for source in SOURCE.glob("tests/fuzz/fuzz_*.c")}

    for finding in FIXTURES.glob("fuzz_*/*"):
        run(built(finding.parent.name), finding)
