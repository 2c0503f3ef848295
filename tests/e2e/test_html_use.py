"""What the web page shows of use and of savings."""

from pathlib import Path

import pytest

from browser import in_both_browsers
from harness import MIB, built, capture, report
from reports import play

pytestmark = pytest.mark.large

# One block, with a buffer in each state of use and in the order of the map's legend.
STATES = ("allocate block 16MiB; name block block;" + "".join(
    f"buffer {name} {size}MiB usage=0x83; name {name} {name}; bind {name} block {offset}MiB;"
    for name, size, offset in (("busy", 1, 0), ("idle", 2, 1), ("stale", 3, 3), ("never", 4, 6))) +
    "buffer video 5MiB usage=0x2003; name video video; bind video block 10MiB;"
    "fill stale; repeat 50; fill busy; present; end; label vkrmv:snapshot early;"
    "repeat 200; fill busy; present; end; fill idle; repeat 50; fill busy; present; end;"
    "label vkrmv:snapshot late; destroy busy idle stale never video block")


@in_both_browsers
def test_could_save_follows_the_headlines(page):
    path = capture(built("wasteful"), use=1, stacks=1)
    savings = report(path)["savings"]
    page.open("report", path)
    assert page.each(".card", "e.id")[0] == "savings" and "Could save" in page.tiles()
    certain = [saving for saving in savings if saving["certain"]]
    entries = page.texts("#savings .entry")
    assert len(entries) > len(certain) == 4
    for entry, saving in zip(entries, savings):
        assert all(saving[key] in entry for key in ("evidence", "advice", "site"))
        assert float(entry.split(" MiB")[0]) == pytest.approx(saving["bytes"] / MIB, rel=0.01)
    page.reveal(page.find("#savings button")).click()
    assert " < ".join(page.texts("#details .stack code")).startswith(savings[0]["site"])


def test_lists_and_details_have_usage_and_last_use_as_of_the_moment(page):
    def last_uses():
        return {row["Name"]: row["Last use"] for row in page.rows("#resources")}

    page.open("report", play(STATES, use=1), "--at", "late")
    assert last_uses() == {"busy": "in use", "idle": "frame 250", "stale": "frame 0",
                           "never": "not yet", "video": "unknown"}
    assert page.texts("#largest .use") == [
        "use unknown", "not yet touched", "last touched in frame 0", "last touched in frame 250",
        "in use"]
    page.click("#resources th", "Last use")
    assert list(last_uses()) == ["never", "stale", "idle", "busy", "video"]
    assert page.rows("#resources")[0]["Kind"] == "buffer · vertex"
    page.click("#resources", "idle")
    assert page.facts()["Last use"] == "frame 250 (50 frames ago)"
    assert page.facts()["Details"] == "vertex"
    page.click("#resources", "video")
    assert page.facts()["Last use"].startswith("unknown (video or other work")
    page.click("#choice", 'Snapshot "early"')
    assert last_uses()["idle"] == "not yet"


@in_both_browsers
def test_the_map_is_coloured_by_idleness(page):
    def meanings():
        """Of each strip's colours from left to right, by the legend."""
        legend = dict(page.each("#map .legend > span", "[getComputedStyle(e.firstChild)"
                                ".backgroundColor, e.textContent]"))
        assert len(legend) == len(page.texts("#map .legend > span"))
        return [legend[fill] for _, fill in sorted(page.each(
            ".strip path:not(.alias, .outline)", "[e.getBBox().x, getComputedStyle(e).fill]"))]

    page.open("report", play(STATES, use=1), "--at", "late")
    assert meanings() == ["buffers"]
    page.click("#map", "By idleness")
    page.visit(page.address())
    assert meanings() == ["in use", "idle", "idle for 100 frames or more",
                          "not yet touched by the GPU", "use unknown"]
    page.click("#choice", 'Snapshot "early"')
    assert meanings() == ["in use", "not yet touched by the GPU", "idle", "use unknown"]


def test_without_use_one_line_says_that_it_exists(page):
    page.open("report", play(STATES))
    page.visit(page.address() + "#colour=idleness")
    assert "record with vkrmv run --use" in page.text("#savings")
    assert "idle" not in page.text("#map").lower() and page.texts(".strip .family-2")
    assert "Last use" not in page.texts("#resources th")


def test_use_that_is_left_out_of_the_page_is_unknown(page):
    page.open("report", play(STATES, use=1), "--at", "late")
    written = Path("page.html")
    written.write_text(written.read_text().replace('"uses":', '"dropped":'))
    page.visit(page.address() + "#colour=idleness")
    assert {row["Last use"] for row in page.rows("#resources")} == {"unknown"}
    assert page.each(".strip path:not(.alias, .outline)", "e.classList[0]") == ["use-unknown"]
    page.click("#resources", "busy")
    assert page.facts()["Last use"] == "unknown (left out of this page)"
