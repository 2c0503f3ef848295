"""The figures inside a page, against the JSON report. test_html.py tests what a browser shows."""

import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest

import mock
from harness import MIB, built, capture, outside, report, vkrmv
from reports import play

ID, BYTES, SHAPE, NAME = range(4)
FROM, TO, GONE, HOST, PLACED_AT = range(9, 14)


def page_parts(*arguments):
    page = vkrmv(*arguments, "--format", "html").stdout
    assert len(page.encode()) < 10_000_000
    [data] = re.findall(r'type="application/json">([^<]*)</script>', page)
    return json.loads(data)["parts"]


def live_at(part, stop):
    return [row for row in part.get("spells", []) if row[FROM] <= stop < row[TO]]


def compare_stop(part, stop, at):
    """Every object and sum of a stop equals that of the report at the same moment."""
    texts, heaps = part["texts"], ("local", "invisible", "system", "none")
    expected = [item for role in ("allocations", "resources", "others")
                for item in at[role]["largest"]]
    rows = live_at(part, stop)
    assert sorted((row[ID], row[BYTES], texts[row[NAME]], row[HOST],
                   heaps[part["shapes"][row[SHAPE]][5]],
                   "exported" in texts[part["shapes"][row[SHAPE]][2]]) for row in rows) == \
        sorted((item["id"], item["bytes"], item["name"] or "", item.get("memory", 0), item["heap"],
                "exported" in item["flags"]) for item in expected)

    offsets = {item["id"]: item.get("offset") for item in expected}
    assert all(row[PLACED_AT] - 1 == offsets[row[ID]] for row in rows if row[PLACED_AT])
    tenants = Counter([row[HOST] for row in rows if row[PLACED_AT]] + [
        host for _, _, first, end, host, _ in part.get("ranges", []) if first <= stop < end])
    assert all(tenants[item["id"]] == item["resources"] for item in at["allocations"]["largest"])

    sums = part["sums"][stop]
    assert (sum(sums[:4]), sum(sums[4:8]), sums[8], sums[9]) == (
        at["allocated_bytes"], at["resources"]["bytes"], at["allocations"]["count"],
        at["resources"]["count"])


def compare_stops(path, count):
    [part] = page_parts("report", path)
    stops = part["stops"][:-1]
    # --at names a moment by its time, which the next event may share.
    ends = [i for i in range(1, len(stops) - 1) if stops[i][0] < stops[i + 1][0]]
    compared = 0
    for stop in random.Random(1).sample(ends, min(count, len(ends))):
        at = report(path, "--at", f"{stops[stop][0]}ns", "--top", "all")["at"]
        if at["position"] == stops[stop][1]:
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
    assert {sum(sums[:4]) // MIB for sums in part["sums"]} == {0, 100, 110, 120}


@pytest.mark.sanitized
def test_a_folded_peak_is_a_stop_of_its_own():
    path = play("allocate a 64MiB; buffer b 1MiB; bind b a; name b early; destroy b a;"
                "allocate kept 1MiB; churn 150000", max_history="1MiB", output="folded.capture")
    expected = report(path, "--top", "all")
    [part] = page_parts("report", path)
    assert expected["at"]["position"] < expected["folded"]["position"] == part["stops"][1][1]
    compare_stop(part, 0, expected["at"])


def test_a_run_is_not_called_clean_while_anything_remains():
    def verdict(path):
        [part] = page_parts("report", path)
        return part["texts"][part["verdict"][0][1]]

    assert verdict(play("allocate a 1MiB; exit")).startswith("No verdict on leaks: 1.00 MiB")
    assert verdict(capture(built("tour"), "leaked-commands", env=mock.driver())).endswith(
        "but 1 other object did.")


def test_marks_past_the_limit_are_counted():
    path = play("repeat 300; label vkrmv:snapshot s%i; fail-allocate 2048GiB; end")
    [part] = page_parts("report", path)
    assert any("leaves out 50 failed allocations" in text for text in part["texts"])
    left_out = len(report(path)["snapshots"]) - 250
    assert any(f"leaves out the first {left_out} snapshots" in text for text in part["texts"])


def test_long_names_in_several_captures_share_the_size_limit():
    for name in "ab":
        play("repeat 500; buffer b%i 256; name b%i %i" + "<" * 3000 + "; end; exit",
             output=f"runs/{name}.rmv")
    parts = page_parts("report", "runs", "--at", "end")
    assert len(parts) == 2
    assert all(100 < len(live_at(part, len(part["stops"]) - 2)) < 500 for part in parts)


def test_a_diff_counts_the_changes_it_leaves_out():
    old = play("device", output="old.rmv")
    new = play("repeat 600; buffer b%i 256; name b%i %i" + "<" * 3000 + "; end;"
               "allocate peak 1MiB; exit", output="new.rmv")
    [part] = page_parts("diff", old, new)
    [[count, gained, lost, *_]] = part["rest"]
    assert count > 0 and (len(part["changes"]) + count, gained, lost) == (601, count * 256, 0)


def test_the_page_names_no_other_resource():
    vkrmv("report", play("allocate a 1MiB"), "-o", "page.html")
    page = Path("page.html").read_text()
    assert "default-src 'none'" in page and "unsafe" not in page
    assert set(re.findall(r"""(?:https?:|href=|src=|url\(|@import)[^'>\s]*""", page)) == {
        "http://www.w3.org/2000/svg", 'href="data:,"'}
