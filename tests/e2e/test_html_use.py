"""What the web page shows of use and of savings."""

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
    "repeat 240; fill busy; present; end; fill idle; repeat 10; fill busy; present; end;"
    "label vkrmv:snapshot late; destroy busy idle stale never video block")


def test_each_saving_leads_to_its_advice_and_its_objects(page):
    path = capture(built("wasteful"), use=1, stacks=1)
    savings = report(path)["savings"]
    page.open("report", path)
    page.click("#section-savings", "and ")
    entries = page.each("#section-savings .entry", "e")
    assert len(entries) == len(savings) > 4 and "Could save" in page.tiles()
    for entry, saving in zip(entries, savings):
        page.reveal(entry).click()
        assert all(saving[key] in page.text(".finding") for key in ("evidence", "advice", "site"))
        assert len(page.all_rows("#objects")) == saving["objects"]["count"]
    page.click("#ranked .entries", "8.00 MiB")
    assert any(saving["advice"] in page.text(".finding") for saving in savings)


def test_lists_and_details_have_the_use_as_of_the_moment(page):
    def uses():
        return {row["Name"]: row["Use"] for row in page.rows("#objects")}

    page.open("report", play(STATES, use=1), "--at", "late")
    assert uses() == {"busy": "in use", "idle": "idle since frame 290", "never": "never used",
                      "stale": "idle since frame 0", "video": "unknown"}
    page.click("#objects td", "idle")
    assert page.facts()["Use in its life"] == "written in frame 290"
    page.click("#objects td", "video")
    assert page.facts()["Use in its life"].startswith("unknown (video or other work")
    page.click("#choice", 'Snapshot "early"')
    assert (uses()["idle"], uses()["never"]) == ("not used yet", "never used")
    page.click("#objects", "never used")
    assert list(uses()) == ["never"]
    page.click("#choice", "The whole run")
    assert uses() == {"busy": "written", "idle": "written", "stale": "written",
                      "never": "never used", "video": "unknown"}


def test_the_tree_has_the_idle_bytes_and_does_not_call_unknown_ones_used(page):
    page.open("report", play(STATES, use=1), "--at", "early")
    page.click("#where td", "geometry")
    assert {row["Name"]: row["Idle"] for row in page.rows("#where")} == {
        "busy": "", "idle": 2 * MIB, "stale": 3 * MIB, "never": 4 * MIB}
    page.click(".trail", "All")
    assert {row["Name"]: row["Idle"] for row in page.rows("#where")}["video"] == "unknown"


@in_both_browsers
def test_the_map_is_coloured_by_use(page):
    def meanings():
        """Of the strip's colours from left to right, by the legend."""
        legend = dict(page.each("#map .legend .swatch",
                                "[getComputedStyle(e).backgroundColor, e.parentNode.textContent]"))
        assert len(legend) == len(page.texts("#map .legend .swatch"))
        return [legend[fill] for _, fill in sorted(page.each(
            ".strip path:not(.outline)", "[e.getBBox().x, getComputedStyle(e).fill]"))]

    page.open("report", play(STATES, use=1), "--at", "late")
    assert meanings()[0] == "geometry"
    page.click("#map", "By use")
    page.visit(page.address())
    assert meanings() == ["in use", "idle", "long idle", "never used", "unknown"]
    page.click("#choice", 'Snapshot "early"')
    assert meanings() == ["in use", "not used yet", "long idle", "never used", "unknown"]


def test_without_use_one_line_says_that_it_exists(page):
    page.open("report", play(STATES))
    page.choose(colour="use")
    assert "record with vkrmv run --use" in page.text("#ranked")
    assert "idle" not in page.text("#map .legend") and page.texts(".strip .for-geometry")
    assert "Use" not in page.texts("#objects th")
