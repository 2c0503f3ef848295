"""The pages of real programs in a browser, at random moments and over random ranges, against the
JSON report and the CSV export."""

import csv
import os
import random
from collections import Counter
from pathlib import Path

import pytest

from harness import VKRMV, outside, report, run
from page_checks import compare_moment, overflows

pytestmark = pytest.mark.large

FOLDER = Path(os.environ.get("VKRMV_TEST_CAPTURES", "/nonexistent"))
CAPTURES = sorted(str(path.relative_to(FOLDER)) for path in FOLDER.rglob("*.rmv")) or ["any"]
SEED = os.environ.get("VKRMV_TEST_SEEDS", "1")

RESOURCES = ("buffer", "image")
FATES = {"never": "never used", "read_written": "read and written"}
LISTED_EVENTS = 150  # A range with so many is compared row by row.


def exported(path):
    """The rows of the CSV that are not descriptor sets, which are most of some captures."""
    done = run("bash", "-c", 'set -o pipefail; "$0" export "$1" --to csv -o - | '
               "{ grep -v ^[0-9]*,descriptor_set, || true; }", VKRMV, path)
    return list(csv.DictReader(done.stdout.splitlines()))


def change_of(row, since, until):
    """The ends are in microseconds."""
    came, went = (row[column] and since * 1000 < int(row[column]) <= until * 1000
                  for column in ("created_ns", "destroyed_ns"))
    return "passed" if came and went else "came" if came else "went" if went else None


def title(row):
    return row["name"] or f"{row['kind'].replace('_', ' ')} #{row['id']}"


def compare_range(page, rows, since, until, row_by_row):
    by_id = {row["id"]: row for row in rows}
    for role, kinds in ("resources", RESOURCES), ("allocations", ("allocation",)):
        page.choose(since=f"{since}us", at=f"{until}us", list=role)
        wanted = [(row, change) for row in rows
                  if row["kind"] in kinds and (change := change_of(row, since, until))]
        counts, sizes = Counter(change for _, change in wanted), Counter()
        for row, change in wanted:
            sizes[change] += int(row["bytes"])
        assert page.each("#objects [data-change]", "[e.dataset.change, Number(e.firstChild.value),"
                         "Number(e.childNodes[1].data.replace(/\\D/g, ''))]") == [
            [change, sizes[change], counts[change]] for change in ("came", "went", "passed")
            if counts[change]]
        if row_by_row and role == "resources":
            assert Counter((shown["Name"], shown["Change"], shown["Size"], shown["Memory"],
                            shown.get("Use", ""), shown["End"].split()[0])
                           for shown in page.all_rows("#objects")) == Counter(
                (title(row), change, int(row["bytes"]),
                 title(by_id[row["memory_id"]]) if row["memory_id"] else "",
                 FATES.get(row["use"], row["use"]), row["state"]) for row, change in wanted)


@pytest.mark.parametrize("name", CAPTURES)
def test_figures_and_lists_equal_the_json_and_the_csv(page, name):
    path = outside("VKRMV_TEST_CAPTURES") / name
    chance = random.Random(SEED + name)
    rows, whole = exported(path), report(path, "--top", "1")
    times = sorted({int(row[column]) // 1000 for row in rows if row["kind"] in RESOURCES
                    for column in ("created_ns", "destroyed_ns") if row[column]} |
                   {0, whole["duration_ns"] // 1000})
    page.open("report", path)

    # One moment lies among the events, which crowd together, and one anywhere.
    moments = [f"{chance.choice(times)}us", f"{chance.randint(0, times[-1])}us"]
    if whole["frames"]:
        moments[1:] = [chance.choice([moments[1], f"frame:{chance.randrange(whole['frames'])}"])]
    for moment in moments:
        page.choose(at=moment)
        compare_moment(page, report(path, "--at", moment, "--top", "all")["at"])

    compare_range(page, rows, *sorted(chance.sample(times, 2)), row_by_row=False)
    short = times[chance.randrange(len(times) - 1):][:LISTED_EVENTS]
    compare_range(page, rows, short[0], short[-1], row_by_row=True)


@pytest.mark.parametrize("name", [name for name in CAPTURES if "/" not in name])
def test_the_first_screen_has_the_answer_and_every_finding_leads_somewhere(page, name):
    with page.sized(1280, 800):
        page.open("report", outside("VKRMV_TEST_CAPTURES") / name)
        assert all(page.each("#verdict, #timeline, #where h2, #ranked h2",
                             "e.getBoundingClientRect().bottom < innerHeight - 150"))
        assert overflows(page) == []
        for index in range(len(page.texts("#ranked .entry"))):
            page.script("document.querySelectorAll('#ranked .entry')[arguments[0]].click()", index)
            assert page.rows("#objects") and "of this finding" in page.text("#objects h2")
    with page.sized(390, 800):
        page.choose(since="0s", at="end")
        assert overflows(page) == []
