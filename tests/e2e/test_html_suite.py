"""The pages of comparisons, summaries and several captures, in a browser."""

import json
from pathlib import Path

import pytest

import mock
from browser import in_both_browsers
from harness import MIB, built, capture, vkrmv
from page_checks import overflows
from reports import leaky, leaky_line, play

pytestmark = pytest.mark.large


def test_several_reports_open_at_the_one_with_a_fault(page):
    play("allocate a 1MiB; free a", output="runs/a.rmv", label="a")
    play("repeat 40; allocate a%i 64KiB; present; end; exit", output="runs/b.rmv", label="b")
    page.open("report", "runs")
    assert page.text("#verdict strong") == "64.0 KiB of growth per frame."
    assert page.text("#objects [aria-pressed=true]") == "Allocations", "it has no resources"
    page.click("#objects th", "Name")
    page.click("#parts", "a")
    assert page.tiles()["Peak"] == "1.00 MiB" and "objects-sort" not in page.address()
    page.back()
    assert page.text("h1") == "b" and page.texts("#objects [aria-sort=ascending]") == ["Name"]


def test_a_diff_shows_what_grew(page):
    def run(output, extra):
        return play("buffer a 4MiB; name a same; back a m;" + extra, output=output)

    old = run("old.rmv", "buffer b 1MiB; name b grows; back b n; buffer c 3MiB; name c goes;"
                         "back c o")
    new = run("new.rmv", "buffer b 9MiB; name b grows; back b n; buffer c 2MiB; name c comes;"
                         "back c o")
    [expected] = json.loads(vkrmv("diff", old, new, "--format", "json").stdout)["comparisons"]
    page.open("diff", old, new, "--tolerance", "1MiB", status=1)
    assert page.text("#verdict.bad strong").startswith("Failed: allocated bytes changed by +7.00")
    assert page.sizes("#figures > :first-child") == [7 * MIB]
    assert [(row["Name"], row["Change"]) for row in page.rows("#where")[1:4]] == [
        ("grows", 8 * MIB), ("goes", -3 * MIB), ("comes", 2 * MIB)]
    rows = page.rows("#changes")
    assert [(row["Name or site"], row["Old"], row["New"]) for row in rows] == [
        ("grows", MIB, 9 * MIB), ("goes", 3 * MIB, "gone"), ("comes", "new", 2 * MIB)]
    page.click("#changes", "Allocations")
    assert sorted(row["Change"] for row in rows + page.rows("#changes")) == sorted(
        change["new"]["bytes"] - change["old"]["bytes"] for change in expected["changes"])
    page.click("#changes", "Resources")
    page.click("#changes", "Shrank")
    page.click("#changes", "goes")
    assert page.facts()["Matched by"] == "name" and len(page.rows("#changes")) == 1
    with page.sized(390, 800):
        assert overflows(page) == []


@in_both_browsers
def test_a_diff_shows_the_stack_that_grew_and_numbered_names_as_one(page):
    old, new = (capture(built("adventure"), frames, env=mock.driver(), stacks=1,
                        output=f"{frames}.rmv") for frames in (120, 300))
    page.open("diff", old, new)
    page.type("#changes input", "decal_#")
    [decals] = page.rows("#changes")
    assert decals["Count"] == "0 → 105"
    page.click("#changes", "decal_#")
    page.visit(page.address())
    assert page.rows("#changes") == [decals] and page.text("#details h2") == "decal_#"
    assert "spawn_decal" in page.texts("#details .stack code")


def test_a_new_leak_shows_its_stack(page):
    page.open("diff", play("submit 60", output="old.rmv"), leaky("leak", output="new.rmv"))
    assert page.texts("#verdict.bad") and ", new: " in page.texts("#faults b")[0]
    assert page.find("#faults .stack .site").is_displayed()
    assert any(place.endswith(f"leaky.c:{leaky_line()}") for place in page.texts("#faults small"))


@in_both_browsers
def test_a_diff_of_folders_opens_on_what_changed_and_agrees_with_the_exit_status(page):
    def banner(status, *options):
        page.open("diff", "old", "new", *options, status=status)
        assert page.text("h1") == "What changed in b"
        assert page.texts("#parts .branch:has(.tag) .cut") == ["b"]
        return page.each("#whole", "e.classList[1] + ' ' + e.lastChild.innerText")

    for side, label, size in ("old", "a", 1), ("new", "a", 1), ("old", "b", 1), ("new", "b", 3):
        play(f"allocate m {size}MiB; free m", output=f"{side}/{label}.rmv", label=label)
    assert banner(0) == []
    assert banner(0, "--tolerance", "2MiB")[0].startswith("good Passed")
    assert banner(1, "--tolerance", "1MiB")[0].startswith("bad Failed: b ")
    play("device", output="new/c.rmv", label="lonely")
    assert banner(2, "--tolerance", "2MiB")[0].startswith("warning No verdict on new/c.rmv.")
    assert "Failed: b " in banner(2, "--tolerance", "1MiB")[0]


def test_an_offender_in_a_suite_shows_its_site_and_leads_to_its_report(page):
    for number in range(14):
        play("allocate m 1MiB; free m", output=f"all/{number}.rmv", label=f"<test {number}>")
    leaky("leak", output="all/leaky.rmv")
    Path("all/cut.rmv").write_bytes(Path("all/0.rmv").read_bytes()[:100])
    page.open("report", "--summary", "all", status=2)
    rows = page.rows("#captures")
    assert len(rows) == 15 and "spawn_particles < main · objects.c:" in rows[0]["Findings"]
    assert "cut.rmv" in page.text(".notice") and not page.texts("#trend")
    with page.sized(390, 800):
        assert overflows(page) == []
    page.click("#captures", "leaky")
    assert page.texts("#verdict.bad") and page.texts("#ranked .entry")
    page.click(".back", "← All")
    assert page.rows("#captures") == rows


def test_a_series_tells_noise_from_a_rise_and_names_the_commit(page):
    sizes = [1000, 1006, 997, 1003, 999, 1104, 1098, 1102]
    for number, size in enumerate(sizes):
        play(f"buffer b {size * 64}KiB usage=0x80; name b mesh; back b m; repeat 12; present; end;"
             "destroy b m", output=f"runs/{number}.rmv", label=f"c0ffee{number}", command_line=1)
    page.open("report", "--summary", *sorted(Path("runs").iterdir()))
    assert page.texts("#verdict p b") == page.texts(".rises b") == ["c0ffee5"]
    page.click("#trend", "Geometry")
    page.visit(page.address())
    assert [row["Change"] for row in page.rows("#captures")[1:]] == [
        (after - before) * 64 * 1024 for before, after in zip(sizes, sizes[1:])]
    assert page.texts("#captures .tag") == ["noise"] * 4 + ["rise"] + ["noise"] * 2
    page.click("#trend", "Leaked")
    assert not any(row["Change"] for row in page.rows("#captures"))
    page.click("#trend", "Geometry")
    with page.sized(390, 800):
        assert overflows(page) == []
    page.click(".rises", "What changed")
    assert page.rows("#changes")[0]["Name or site"] == "mesh"
