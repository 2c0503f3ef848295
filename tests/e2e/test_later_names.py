"""An object that has no name at the moment shown goes by the one that it gets later."""

from pathlib import Path

import pytest

import rdf
from harness import outside, report, vkrmv
from reports import play

pytestmark = pytest.mark.sanitized

UNNAMED = "allocate m 4MiB; buffer b 4096; bind b m; label vkrmv:snapshot early"
PEAK = "allocate spike 8MiB; free spike"
NAMED = "name m block; name b vertices"


def names(path, moment):
    at = report(path, "--at", moment)["at"]
    return [row["name"] for kind in ("allocations", "resources") for row in at[kind]["largest"]]


@pytest.mark.parametrize("rest", ["exit", "destroy b; free m", "destroy b; free m; churn 5000"])
def test_at_the_peak_and_at_another_moment(rest):
    path = play(f"{UNNAMED}; {PEAK}; {NAMED}; name b renamed; {rest}")
    assert names(path, "peak") == [None, "block", "vertices"]
    assert names(path, "early") == ["block", "vertices"]


def test_a_name_at_the_moment_is_kept():
    path = play(f"{UNNAMED}; name b first; {PEAK}; {NAMED}")
    assert names(path, "peak") == [None, "block", "first"]


def test_a_later_object_with_the_same_handle_lends_no_name():
    path = play(f"{UNNAMED}; {PEAK}; destroy b; buffer b 4096; name b other",
                driver={"handles": "same"})
    assert names(path, "peak") == [None, None, None]


def test_at_a_folded_peak():
    path = play(f"{UNNAMED}; {PEAK}; churn 100000; {NAMED}", max_history="1MiB")
    assert report(path)["folded"]
    assert names(path, "peak") == [None, "block", "vertices"]


def test_a_diff_names_what_grew():
    old = play(f"{UNNAMED}; {PEAK}; {NAMED}", "old.rmv")
    new = play(f"{UNNAMED.replace('4096', '2MiB')}; {PEAK}; {NAMED}", "new.rmv")
    assert "vertices" in vkrmv("diff", old, new).stdout


def test_a_limit_matches_an_object_only_while_it_has_the_name():
    path = play("allocate late 2MiB; allocate m 4MiB; name m texture now; free m; "
                "name late texture later")
    Path("budget").write_text("[name texture*]\npeak = 4MiB\n")
    vkrmv("check", path, "--budget", "budget")

    Path("budget").write_text("[name texture*]\npeak = 3MiB\n")
    culprits = vkrmv("check", path, "--budget", "budget", status=1).stdout.split("Seen")[0]
    assert "texture now" in culprits and "texture later" not in culprits


def test_a_crash_dump_is_opened_only_when_it_is_named():
    sample = outside("VKRMV_TEST_SAMPLES") / "amd-v1.13-rdf.rmv"
    chunks = rdf.parse(sample.read_bytes())
    Path("crash.rgd").write_bytes(rdf.build([*chunks, rdf.Chunk("DDEvent", bytes(64))]))
    assert report("crash.rgd")["peak_bytes"] == report(sample)["peak_bytes"]
    vkrmv("report", ".", status=2)
