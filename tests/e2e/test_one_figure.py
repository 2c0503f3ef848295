"""Every view gives the same figure, also where that is unknown or only a lower bound."""

import csv
import re
from dataclasses import dataclass, field

import pytest

from harness import KIB, MIB, VKRMV, layered, vkrmv
from life import PLAY, Running, on_mock_driver, wait_until  # noqa: F401
from page_data import page_parts
from reports import report, valid_json


@dataclass
class Figure:
    """The truth is between `value` and `most`, which is None without an upper bound."""
    value: int
    most: int | None
    text: str  # As people read it.


def exactly(value, text):
    return Figure(value, value, text)


UNKNOWN = Figure(0, None, "unknown")
ZERO = exactly(0, "0 B")


@dataclass
class Case:
    script: str
    end: str
    figures: dict
    settings: dict = field(default_factory=dict)


CASES = {
    "unknown": Case("allocate m 4MiB; submit 3", "exit", {
        "peak": exactly(4 * MIB, "4.00 MiB"), "leaked": UNKNOWN, "leaked-objects": UNKNOWN,
        "live": exactly(4 * MIB, "4.00 MiB"), "growth": UNKNOWN, "object-growth": UNKNOWN}),
    "partly known": Case("allocate m 4MiB; device 1; allocate n 1MiB; destroy-device", "exit", {
        "leaked": Figure(MIB, None, "1.00 MiB+"), "leaked-objects": Figure(1, None, "1+")}),
    "aliased": Case(
        "allocate m 4MiB; repeat 3; buffer b%i 3MiB; bind b%i m; name b%i tex %i; end; submit 20",
        "destroy-device; exit", {
            "peak": exactly(4 * MIB, "4.00 MiB"), "used": exactly(3 * MIB, "3.00 MiB"),
            "leaked": exactly(4 * MIB, "4.00 MiB"), "leaked-objects": exactly(4, "4"),
            "growth": ZERO}),
    "folded": Case(
        "allocate big 8MiB; free big; churn 150000; allocate m 2MiB; buffer b 1MiB; bind b m;"
        "submit 20; destroy b m", "destroy-device; exit", {
            "peak": exactly(8 * MIB, "8.00 MiB"), "used": Figure(MIB, 8 * MIB, "1.00 MiB+"),
            "leaked": ZERO}, {"max_history": "1MiB"}),
    "killed": Case("repeat 60; allocate m%i 64KiB; present; end", "raise 9", {
        "peak": exactly(60 * 64 * KIB, "3.75 MiB"), "leaked": UNKNOWN,
        "live": exactly(60 * 64 * KIB, "3.75 MiB"), "growth": exactly(64 * KIB, "64.0 KiB"),
        "object-growth": exactly(1, "1")}),
    "only objects grow": Case("repeat 60; buffer a%i 16; present; end", "exit", {
        "growth": ZERO, "object-growth": exactly(1, "1")}),
}

TITLES = {"peak": "Peak", "used": "Used", "leaked": "Leaked", "leaked-objects": "Leaked objects",
          "live": "Live", "growth": "Growth", "object-growth": "Object growth"}
COUNTS = ("leaked-objects", "object-growth")
FAULTS = ("leaked", "leaked-objects", "growth", "object-growth")
COLUMNS = ("peak", "leaked", "growth", "used")


def record_and_watch(case):
    """Returns the fields of the last line of `watch`. The capture is in the folder `out`."""
    with Running(PLAY, env=layered(output="out/game.rmv", **case.settings)) as program:
        program.do(case.script)
        if "max_history" in case.settings:
            wait_until(lambda: report("out")["folded"])
        with Running(VKRMV, "watch", program.pid) as watch:
            watch.line()
            program.process.communicate(case.end + "\n")
            program.process.stdin = None
            return dict(word.split("=") for word in watch.process.stdout.readlines()[-1].split())


def flat_key(key):
    return key.replace("-", "_") + ("" if key in COUNTS else "_bytes")


def markdown_rows(*arguments):
    """The cells of each row of the tables, by the first cell."""
    text = re.sub(r"[*`\\]", "", vkrmv(*arguments, "--format", "markdown").stdout)
    rows = [[cell.strip() for cell in line.split("|")[1:-1]]
            for line in text.splitlines() if line.startswith("|")]
    return {re.sub(" per (frame|submit)$", "", row[0]): row[1:] for row in reversed(rows)}


def check_bounds(measured, wanted):
    assert (measured["value"], measured["most"], measured["exact"]) == \
        (wanted.value, wanted.most, wanted.value == wanted.most)


def check_report(figures):
    found = report("out")
    text = markdown_rows("report", "out")
    page = {row["title"]: row["figure"] for row in page_parts("report", "out")[0]["headlines"]}
    for key, wanted in figures.items():
        check_bounds(found["figures"][key], wanted)
        shown = "none" if wanted == ZERO else wanted.text
        assert text.get(TITLES[key], [shown])[0] == page.get(TITLES[key], shown) == shown
        if key in ("leaked", "growth") and wanted.value:
            assert TITLES[key] in text and TITLES[key] in page
    assert "Peak" in text and {title for title in page if page[title] != "none"} <= set(text)


def check_summary(figures):
    [found] = valid_json("report", "--summary", "out")["captures"]
    [line] = csv.DictReader(vkrmv("report", "--summary", "out", "-f", "csv").stdout.splitlines())
    rows = markdown_rows("report", "--summary", "out")
    cells = dict(zip(rows["Capture"], rows["play"]))
    page = page_parts("report", "--summary", "out")[-1]
    readings = dict(zip((column["key"] for column in page["figures"]), page["readings"]))
    for key, wanted in figures.items():
        check_bounds(found["figures"][key], wanted)
        stated = wanted.value == wanted.most or (key in FAULTS and wanted.value)
        assert found[flat_key(key)] == (wanted.value if stated else None)
        assert line[flat_key(key)] == (str(wanted.value) if stated else "")
        if key in COLUMNS:
            shown = {"unknown": "?", "0 B": "0"}.get(wanted.text, wanted.text)
            assert cells[TITLES[key]].split("/")[0] == shown
            assert [readings[key][column] for column in ("isKnown", "value", "isExact")] == [
                wanted != UNKNOWN, wanted.value, wanted.value == wanted.most]


def check_diff(figures):
    vkrmv("run", "-o", "empty.rmv", "--", PLAY, "submit 20")
    [found] = valid_json("diff", "empty.rmv", "out")["comparisons"]
    text = markdown_rows("diff", "empty.rmv", "out")
    page = {re.sub(" per .*", "", row["title"]): row["now"]
            for row in page_parts("diff", "empty.rmv", "out")[0]["totals"]}
    for key in set(figures) - {"peak", "used"}:  # Those are compared at the moment instead.
        wanted = figures[key]
        check_bounds(found["new"]["figures"][key], wanted)
        assert found["new"][flat_key(key)] == (None if wanted == UNKNOWN else wanted.value)
        if wanted != ZERO:
            assert text[TITLES[key]][1] == page[TITLES[key]] == wanted.text


def check_limits(figures):
    for key, wanted in figures.items():
        def judged(limit, status):
            document = valid_json("check", "out", f"--max-{key}={limit}", status=status)
            return document["captures"][0]["limits"][0]

        at_the_value = judged(wanted.value, 0 if wanted.value == wanted.most else 2)
        check_bounds(at_the_value["figure"], wanted)
        if wanted.value:
            assert judged(wanted.value - 1, 1)["actual"] == wanted.value
        if wanted.most != wanted.value:
            judged(wanted.most or 1 << 60, 0 if wanted.most else 2)


@pytest.mark.sanitized
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_every_view_gives_the_same_figure(case):
    watched = record_and_watch(case)
    for key in set(case.figures) & {"peak", *FAULTS}:
        wanted = case.figures[key]
        assert watched[key.replace("-", "_")].split("/")[0] == \
            ("unknown" if wanted == UNKNOWN else str(wanted.value))
    check_report(case.figures)
    check_summary(case.figures)
    check_diff(case.figures)
    check_limits(case.figures)


def test_no_part_of_an_aliased_block_exceeds_the_whole():
    vkrmv("run", "-o", "a.rmv", "--", PLAY, CASES["aliased"].script)
    for groups in report("a.rmv")["at"]["groups"].values():
        assert sum(group["resources"]["bytes"] for group in groups["largest"]) == 3 * MIB
    with open("budget.ini", "w") as budget:
        budget.write("[name tex*]\npeak = 3MiB\nused = 3MiB\n")
    [found] = valid_json("check", "a.rmv", "--budget", "budget.ini")["captures"]
    assert [limit["actual"] for limit in found["limits"]] == [3 * MIB, 3 * MIB]
