"""The figures inside a page, against the JSON report. test_html.py tests what a browser shows."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest

import mock
from harness import MIB, built, capture, outside, report, vkrmv
from reports import page_parts, play, words

PLAIN_KINDS = ("fence", "semaphore", "image_view")  # Those that these programs make.


def live_at(part, stop, name="versions"):
    return [row for row in part[name] if row["from"] <= stop < row["to"]]


def compare_stop(part, stop, at):
    """Every object and sum of a stop equals that of the report at the same moment."""
    shapes, heaps = part["shapes"], ("local", "invisible", "system", "none")
    expected = [item for role in ("allocations", "resources", "others")
                for item in at[role]["largest"] if item["kind"] not in PLAIN_KINDS]
    rows = live_at(part, stop)
    assert sorted((row["id"], row["bytes"], row["name"], row["host"],
                   heaps[shapes[row["shape"]]["heap"]],
                   "exported" in shapes[row["shape"]]["description"]) for row in rows) == \
        sorted((item["id"], item["bytes"], item["name"] or "", item.get("memory", 0), item["heap"],
                "exported" in item["flags"]) for item in expected)

    offsets = {item["id"]: item.get("offset") for item in expected}
    placed = [row for row in rows if row["placed"]]
    assert all(row["offset"] == offsets[row["id"]] for row in placed)
    tenants = Counter(row["host"] for row in placed + live_at(part, stop, "ranges"))
    assert all(tenants[item["id"]] == item["resources"] for item in at["allocations"]["largest"])

    sums = part["stops"][stop]
    assert (sum(sums["heaps"]), sum(sums["families"]), sums["allocations"], sums["resources"]) == (
        at["allocated_bytes"], at["resources"]["bytes"], at["allocations"]["count"],
        at["resources"]["count"])


def compare_stops(path, count):
    [part] = page_parts("report", path)
    stops = part["stops"][:-1]
    # --at names a moment by its time, which the next event may share.
    ends = [i for i in range(1, len(stops) - 1) if stops[i]["time"] < stops[i + 1]["time"]]
    compared = 0
    for stop in random.Random(1).sample(ends, min(count, len(ends))):
        at = report(path, "--at", f"{stops[stop]['time']}ns", "--top", "all")["at"]
        if at["position"] == stops[stop]["position"]:
            compare_stop(part, stop, at)
            compared += 1
    assert compared
    return part


@pytest.mark.sanitized
@pytest.mark.parametrize("stop", ["sparse-buffer", "sparse-images", "planes", "external", "video",
                                  "structure", "swapchains"])
def test_moments_of_unusual_objects_equal_the_report(stop):
    compare_stops(capture(built("tour"), stop, env=mock.driver()), 40)


def test_moments_of_amds_sample_equal_the_report():
    compare_stops(outside("VKRMV_TEST_SAMPLES") / "amd-v1.1-legacy.rmv", 8)


def test_a_long_history_keeps_its_spikes_and_is_exact_where_it_stops():
    path = play("repeat 3; churn 1500; allocate spike 1%i0MiB; free spike;"
                "repeat 40; allocate a%j.%i 4KiB; name a%j.%i kept %i; present; end; end")
    part = compare_stops(path, 8)
    assert len(part["stops"]) < report(path)["events"] / 4
    assert {sum(stop["heaps"]) // MIB for stop in part["stops"]} == {0, 100, 110, 120}


@pytest.mark.sanitized
def test_a_folded_peak_is_a_stop_of_its_own():
    path = play("allocate a 64MiB; buffer b 1MiB; bind b a; name b early; destroy b a;"
                "allocate kept 1MiB; churn 150000", max_history="1MiB", output="folded.capture")
    expected = report(path, "--top", "all")
    [part] = page_parts("report", path)
    assert expected["at"]["position"] < expected["folded"]["position"]
    assert expected["folded"]["position"] == part["stops"][1]["position"]
    compare_stop(part, 0, expected["at"])


@pytest.mark.parametrize("moment", ["frame:777", "a time", "middle"])
def test_the_moment_that_is_asked_for_is_a_stop(moment):
    path = play("repeat 1500; churn 3; allocate a%i 4KiB; present; end;"
                "label vkrmv:snapshot middle; repeat 1500; churn 3; free a%i; present; end")
    moment = f"{report(path)['peak']['time_ns'] // 2}ns" if moment == "a time" else moment
    at = report(path, "--at", moment, "--top", "all")["at"]
    [part] = page_parts("report", path, "--at", moment)
    asked = part["history"][0]["asked"]
    assert part["stops"][asked]["position"] == at["position"]
    compare_stop(part, asked, at)


def test_the_pages_sections_are_those_of_the_text():
    path = play("buffer idle 2KiB; repeat 60; churn 2; present; end")
    [part] = page_parts("report", path)
    text = words(vkrmv("report", path, "--full").stdout)
    assert {"Never bound to memory", "Churn: objects destroyed soon after they were created"} <= {
        block["text"] for block in part["elements"] if block["isHeading"]}
    assert all(block["text"] in text for block in part["elements"])


def test_views_and_the_like_are_kept_only_if_they_leak():
    def kinds(*arguments):
        [part] = page_parts("report", capture(built("kinds"), *arguments, env=mock.driver()))
        return {(part["shapes"][row["shape"]]["kind"], row["from"] == len(part["stops"]) - 1)
                for row in part["versions"]}

    assert not {"descriptor_set", "sampler"} & {kind for kind, _ in kinds("sets", 20, 5)}
    assert {is_leak for kind, is_leak in kinds("leak") if kind == "sampler"} == {True}


def test_a_run_is_not_called_clean_while_anything_remains():
    def verdict(path):
        [part] = page_parts("report", path)
        return part["verdict"][0]["text"]

    assert verdict(play("allocate a 1MiB; exit")).startswith("No verdict on leaks")
    assert verdict(capture(built("tour"), "leaked-commands", env=mock.driver())) == (
        "1 leaked object.")


def test_marks_past_the_limit_are_counted():
    path = play("repeat 300; label vkrmv:snapshot s%i; fail-allocate 2048GiB; end")
    [part] = page_parts("report", path)
    assert any("leaves out 50 failed allocations" in note["text"] for note in part["notes"])
    left_out = len(report(path)["snapshots"]) - 250
    assert any(f"leaves out the first {left_out} snapshots" in note["text"]
               for note in part["notes"])


def test_long_names_in_several_captures_share_the_size_limit():
    for name in "ab":
        play("repeat 500; buffer b%i 256; name b%i %i" + "<" * 3000 + "; end; exit",
             output=f"runs/{name}.rmv")
    parts = page_parts("report", "runs", "--at", "end")
    assert len(parts) == 2
    assert all(100 < len(live_at(part, len(part["stops"]) - 2)) < 500 for part in parts)


def test_a_diff_counts_the_changes_it_leaves_out():
    old = play("device", output="old.rmv")
    names = (f"{chr(97 + i // 26)}{chr(97 + i % 26)}" + "<" * 3000 for i in range(600))
    new = capture(built("play"), *(f"buffer b 256; name b {name}" for name in names),
                  "allocate peak 1MiB; exit", env=mock.driver(), output="new.rmv")
    [part] = page_parts("diff", old, new)
    [rest] = part["rest"]
    assert len(part["changes"]) == 601 - rest["count"] < 601
    assert (rest["gained"], rest["lost"]) == (rest["count"] * 256, 0)


def test_the_page_names_no_other_resource():
    vkrmv("report", play("allocate a 1MiB"), "-o", "page.html")
    page = Path("page.html").read_text()
    assert "default-src 'none'" in page and "unsafe" not in page
    assert set(re.findall(r"""(?:https?:|href=|src=|url\(|@import)[^'>\s]*""", page)) == {
        "http://www.w3.org/2000/svg", 'href="data:,"'}
