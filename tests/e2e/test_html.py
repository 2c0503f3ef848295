"""The page of a report in headless Chromium, and in part in Firefox."""

import re

import pytest

import mock
from browser import END, ENTER, ESCAPE, HOME, LEFT, RIGHT, SHIFT, TAB, in_both_browsers
from harness import KIB, MIB, built, capture, outside, report, run, vkrmv
from page_checks import compare_moment, names_and_sizes, overflows, title
from reports import play

pytestmark = pytest.mark.large

STORY = ("allocate block 8MiB; name block block; buffer old 2MiB; name old old; bind old block;"
         "buffer stays 1MiB; bind stays block 4MiB; churn 20 256; label vkrmv:snapshot before;"
         "destroy old; name stays renamed; buffer new 1152KiB; name new new; bind new block;"
         "buffer twin 64KiB; name twin twin; bind twin block 4MiB; allocate more 1MiB;"
         "churn 20 256; label vkrmv:snapshot after; churn 20 256; fail-allocate 2048GiB;"
         "churn 20 256; destroy new twin stays block more")

RANGE = ("buffer old 2MiB; name old old; back old m; buffer kept 3MiB; name kept kept; back kept k;"
         "label vkrmv:snapshot start; buffer s 96MiB; name s staging; back s u; name u upload;"
         "destroy s u old m; buffer l 4MiB; name l late; back l n; destroy-device; device;"
         "buffer new 1MiB; name new new; back new o; label vkrmv:snapshot stop; churn 3;"
         "destroy new o")


@pytest.fixture
def adventure():
    return capture(built("adventure"), 40, env=mock.driver(), stacks=1)


def at_of(path, moment):
    return report(path, "--at", moment, "--top", "all")["at"]


def headline(path, name):
    """A figure of the text report's summary."""
    return re.search(rf"^ +{name} +(\S+( .?i?B)?)", vkrmv("report", path).stdout, re.M)[1]


def drag_between_snapshots(page):
    page.click("#timeline", "Events")
    page.reveal(page.find(".plot"))
    page.actions().drag_and_drop(*page.each(".plot .mark.snapshot", "e")).perform()


# ---- The first screen


@in_both_browsers
def test_our_capture_at_its_named_moments(page, adventure):
    page.open("report", adventure)
    assert page.text("#verdict strong") == (f"{headline(adventure, 'Leaked')} leaked, "
                                            f"{headline(adventure, 'Growth')} of growth per frame.")
    assert all(page.tiles()[name] == headline(adventure, name) for name in ("Peak", "Leaked"))
    compare_moment(page, at_of(adventure, "steady"))
    for label, moment in ("The peak", "peak"), ('Snapshot "keep"', "keep"):
        page.click("#choice", label)
        compare_moment(page, at_of(adventure, moment))
    page.type("#choice input", f"frame 3{ENTER}")
    compare_moment(page, at_of(adventure, "frame:3"))
    page.type("#choice input", f"frame 9999{ENTER}")
    assert page.each("#choice input", "e.validity.valid") == [False]
    assert "frame 3" in page.text("#where h2")


def test_a_snapshot_without_a_name_is_not_taken_for_the_readers_choice(page):
    run(built("rmv_script"), "unnamed.rmv",
        input="create_memory handle=1 size=4096 kind=allocation; snapshot;"
              "create_memory handle=2 size=8192 kind=allocation")
    page.open("report", "unnamed.rmv")
    assert "the peak" in page.text("#where h2")


def test_amds_sample(page):
    path = outside("VKRMV_TEST_SAMPLES") / "amd-v1.13-rdf.rmv"
    page.open("report", path, "--at", "peak")
    assert "No verdict on leaks" in page.text("#verdict")
    at = at_of(path, "peak")
    compare_moment(page, at)
    assert page.texts("#heaps li") and not page.texts("#heaps .meter"), "their sizes are unknown"

    page.click("#objects", "By format")
    assert {row["Format"]: row["Size"] for row in page.all_rows("#objects")} == {
        group["key"] or "none": group["resources"]["bytes"]
        for group in at["groups"]["format"]["largest"]}


def test_the_heaps_are_vulkans(page):
    page.open("report", play("allocate a 192MiB type=1", driver={"gpus": "two-heaps"}))
    assert page.texts("#heaps li > span:not(.meter)") == [
        "heap 0 (CPU-visible VRAM)", "0 B of 3.75 GiB",
        "heap 1 (CPU-visible VRAM)", "192.0 MiB of 256.0 MiB"]


@in_both_browsers
def test_the_picture_opens_down_to_one_resource_and_its_line(page, adventure):
    at = at_of(adventure, "peak")
    page.open("report", adventure, "--at", "peak")
    areas = dict(page.each(".treemap > .cell", "[e.className.match(/for-(\\S+)/)[1],"
                                               "e.offsetWidth * e.offsetHeight]"))
    assert areas["textures"] / sum(areas.values()) == pytest.approx(
        at["categories"]["textures"] / at["allocated_bytes"], abs=0.01)

    page.script("document.querySelector('.cell.for-geometry').click()")
    page.click("#where table", "crate_mesh_#")
    crates = [item for item in at["resources"]["largest"] if item["name"].startswith("crate_mesh")]
    assert sorted(names_and_sizes(page.rows("#where"))) == sorted(
        (item["name"], item["bytes"]) for item in crates)
    page.click("#where table", crates[0]["name"])
    assert re.search(r"load_mesh · objects\.c:\d+$", page.facts()["Made in"])
    page.back()
    assert not page.find("#details").is_displayed() and "crate_mesh" in page.text(".trail")
    page.click(".trail", "All")
    assert page.sizes(".trail") == [at["allocated_bytes"]]


@pytest.mark.parametrize("tree", ["heap,category,name", "site", "source", "format"])
def test_each_tree_has_the_commands_first_branches(page, adventure, tree):
    page.open("report", adventure)
    page.choose(at="peak", tree=tree)
    branches = report(adventure, "--tree", tree, "--top", "all")["at"]["tree"]["children"]
    shown = [size for name, size in page.categories().items() if name != "swapchain"]
    assert sorted(shown) == sorted(branch["bytes"] for branch in branches)


def test_what_accumulates_is_a_line_and_leads_to_its_objects(page):
    page.open("report", play(
        "allocate block 64MiB; buffer big 32MiB; bind big block 32MiB; repeat 60; buffer b%i 64KiB;"
        "name b%i decal %i; bind b%i block 0x%i0000; present; end; repeat 60; destroy b%i; end;"
        "destroy big block"))
    [line] = page.each(".rise", "e.getAttribute('d')")
    heights = [float(y) for y in re.findall(r"V([\d.]+)", line)]
    assert len(heights) > 50 and heights == sorted(heights, reverse=True)

    page.type("#objects input", "big")
    page.click("#ranked .entries", "")
    names = [row["Name"] for row in page.all_rows("#objects")]
    assert len(names) > 50 and all(name.startswith("decal ") for name in names)
    assert page.texts("#objects:focus") and "of this finding" in page.text("#map h2")
    assert len(page.texts(".strip .faded")) == 1 and page.texts(".strip [class^=for-]")
    page.back()
    assert len(page.rows("#objects")) <= 1


def test_and_more_opens_every_list(page):
    names = [f"{first}{second}" for first in "abcde" for second in "vwxyz"]
    page.open("report", play(";".join(f"allocate {n} 1MiB; name {n} {n}" for n in names)))
    assert len(page.texts("#section-leaks .entry")) == 3
    page.click("#section-leaks", "and 22 more")
    page.visit(page.address())
    assert len(page.texts("#section-leaks .entry")) == 25
    page.reveal(page.find("#section-leaks .entry:last-child")).click()
    [row] = page.rows("#objects")
    assert row["Name"] in page.text(".finding") and row["End"].startswith("leaked")


def test_leaked_objects_without_memory_are_listed(page):
    path = capture(built("kinds"), "leak", env=mock.driver())
    page.open("report", path)
    page.choose(since="0s", at="end", list="others", end="leaked", group="kind")
    rows = page.all_rows("#objects")
    assert {row["Kind"].replace(" ", "_"): int(row["Count"]) for row in rows} == {
        kind: tally["count"] for kind, tally in report(path)["leaked_objects"]["kinds"].items()
        if kind not in ("allocation", "buffer", "image", "descriptor_set")}


def test_a_finding_with_too_many_objects_says_that_its_list_is_cut(page):
    page.open("report", play("allocate m 1MiB; repeat 262200; buffer b 256; bind b m; end"))
    page.click("#ranked .entries", "262,200")
    assert page.texts(".finding p.dim") == [
        "There are too many of these, so the list has only 262,144."]


def test_descriptor_sets_are_said_to_be_in_no_list(page):
    page.open("report", play("pool 0 1000; repeat 200; sets 0 1; present; end; exit"))
    page.click("#ranked .entries", "")
    assert "descriptor set" in page.text(".finding > p:first-child")
    assert "escriptor sets" in page.text(".finding p.dim")


# ---- Moments and ranges


@in_both_browsers
def test_the_pointer_chooses_moments_and_ranges(page):
    path = play(STORY)
    page.open("report", path)
    assert page.text("#verdict strong") == "1 failed allocation."
    page.click("#timeline", "Events")
    page.reveal(page.find(".plot"))

    page.actions().click(page.find(".plot .mark.failure")).perform()
    assert page.text("#map h2") == "Allocations at failed allocation 1"
    compare_moment(page, at_of(path, "failure:1"))

    drag_between_snapshots(page)
    assert page.sizes("#choice") == [MIB]
    assert [(row["Name"], row["Change"], row["Size"]) for row in page.rows("#objects")[:3]] == [
        ("old", "went", 2 * MIB), ("new", "came", 1152 * KIB), ("twin", "came", 64 * KIB)]
    assert "1.12 MiB" in page.texts("#objects data"), "1.125 rounds as in the text report"
    page.click("#timeline", "Zoom in")
    assert page.texts(".plot .mark.failure") == []
    page.click("#timeline", "Zoom out")
    assert page.texts(".plot text.failure") == ["2.00 TiB failed"]


def test_a_moment_can_be_chosen_where_nothing_happens(page):
    path = play("allocate a 1MiB; sleep 400; allocate b 1MiB; free a b")
    page.open("report", path)
    page.drag(page.find(".plot"), 0.6)
    chosen = re.search(r"at=([\d.]+s)", page.address())[1]
    assert float(chosen[:-1]) * 1e9 / report(path)["duration_ns"] == pytest.approx(0.57, abs=0.03)
    compare_moment(page, at_of(path, chosen))


@in_both_browsers
def test_a_range_lists_what_came_went_and_passed_and_filters_it(page):
    def names():
        return [row["Name"] for row in page.rows("#objects")]

    page.open("report", play(RANGE))
    drag_between_snapshots(page)
    assert [(row["Name"], row["Change"], row["Size"], row["End"].split()[0])
            for row in page.rows("#objects")] == [
        ("staging", "passed", 96 * MIB, "destroyed"), ("late", "passed", 4 * MIB, "leaked"),
        ("kept", "went", 3 * MIB, "leaked"), ("old", "went", 2 * MIB, "destroyed"),
        ("new", "came", MIB, "destroyed")]
    assert page.sizes("#objects .status") == [MIB, 5 * MIB, 100 * MIB, -4 * MIB]
    page.click("#objects", "leaked")
    assert names() == ["late", "kept"]
    page.click("#objects", "went")
    assert names() == ["kept"]
    page.click("#objects", "Any end")
    page.click("#objects", "Any change")
    page.type("#objects input", "upload")
    assert names() == ["staging"] and page.rows("#objects")[0]["Memory"] == "upload"


def test_a_folded_history_shows_its_peak(page):
    path = play("buffer b 64MiB; back b a; name b early; destroy b a; allocate kept 1MiB;"
                "churn 150000", max_history="1MiB", output="folded.capture")
    page.open("report", path)
    assert "folded" in page.text("#verdict")
    page.click("#choice", "The end")
    page.actions().click(page.reveal(page.find(".plot .folded"))).perform()
    compare_moment(page, at_of(path, "peak"))


def test_a_long_run_has_exact_sums_and_says_that_they_are_sums(page, tmp_path):
    path = play("allocate block 256MiB; label vkrmv:snapshot first; repeat 400000; buffer b 512;"
                "bind b block; name b particle %i; present; destroy b; end;"
                "label vkrmv:snapshot last; free block", output="long.capture", stacks=1)
    page.open("report", path)
    assert (tmp_path / "page.html").stat().st_size < 10_000_000
    page.choose(since="first", at="last")
    assert page.text("#objects [data-change=passed]").endswith(" in 400,000 resources passed")
    assert page.sizes("#objects [data-change=passed]") == [400_000 * 512]
    assert "sums" in page.text("#objects .notice") and "moments" in page.text("#notes")


# ---- Lists, the map and the details


@in_both_browsers
def test_the_list_sorts_filters_groups_and_opens_details(page, adventure):
    at = at_of(adventure, "peak")
    page.open("report", adventure, "--at", "peak")
    page.type("#objects input", "MESH_# crate")
    crates = [item for item in at["resources"]["largest"] if item["name"].startswith("crate_mesh")]
    listed = sorted((item["name"], item["bytes"]) for item in crates)
    assert page.sizes("#objects .status") == [sum(size for _, size in listed)]
    page.click("#objects th", "Name")
    assert names_and_sizes(page.all_rows("#objects")) == listed
    page.click("#objects th", "Name")
    assert names_and_sizes(page.rows("#objects"))[0] == listed[-1]

    crate = max(crates, key=title)
    page.click("#objects", crate["name"])
    facts = page.facts()
    assert f"({crate['bytes']:,} bytes)" in facts["Size"] and facts["Details"] == "vertex, index"
    assert " < ".join(page.texts("#details .stack code")).startswith(crate["site"])
    page.click("#details", facts["Memory"])
    assert (crate["name"], crate["offset"]) in [
        (row["Contents"], row["Offset"]) for row in page.all_rows("#details")]

    page.choose(at="peak", group="site")
    sites = {group["key"]: group["resources"] for group in at["groups"]["site"]["largest"]}
    assert sorted(row["Size"] for row in page.all_rows("#objects")) == sorted(
        tally["bytes"] for tally in sites.values() if tally["count"])
    page.click("#objects td", crate["site"])
    assert len(page.all_rows("#objects")) == sites[crate["site"]]["count"]


def test_a_thin_resource_can_be_pointed_at(page):
    page.open("report", play(
        "allocate block 256MiB; buffer big 128MiB; bind big block; buffer a 256; name a first;"
        "bind a block 128MiB; buffer b 256; name b second; bind b block 131200KiB;"
        "allocate peak 1MiB; destroy big a b block peak"))
    page.drag(page.find(".strip"), 0.498)
    assert page.text("#details h2") == "first"
    page.actions().send_keys(ESCAPE).perform()
    page.drag(page.find(".strip"), 0.49, 0.51)
    start, end = map(int, re.search(r"strip=\d+:(\d+):(\d+)", page.address()).groups())
    page.drag(page.find(".strip"), (131200 * KIB - start) / (end - start))
    assert page.text("#details h2") == "second"


def test_the_keyboard_reaches_everything(page):
    page.open("report", play(STORY), "--at", "after")

    def press(*keys):
        page.actions().send_keys(*keys).perform()

    def tab_to(selector):
        for _ in range(80):
            press(TAB)
            if page.texts(f"{selector}:focus"):
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab_to(".plot")
    press(END)
    assert page.text("#map h2") == "Allocations at the end"
    page.actions().key_down(SHIFT).send_keys(HOME, RIGHT).key_up(SHIFT).perform()
    assert page.text("#objects h2").startswith("Objects that came, went or passed")
    tab_to("#choice select")
    press("The p")
    tab_to("#where td button")
    press(ENTER)
    assert page.text(".trail:focus").startswith("All›slack")
    tab_to(".strip")
    press(RIGHT, RIGHT)
    assert page.text("#tip").startswith("slack2.88 MiB at offset 1.12 MiB")
    press(RIGHT, ENTER)
    assert (page.text("#details h2"), page.facts()["Aliases"]) == ("renamed", "twin")
    press(ESCAPE, LEFT)
    assert not page.find("#details").is_displayed() and page.texts(".strip:focus")


# ---- Everywhere


@in_both_browsers
def test_the_address_holds_what_is_shown(page, adventure):
    def view():
        return (page.each("select, input", "e.value"), page.each("button", "e.ariaPressed"),
                page.each("html", "e.dataset.theme"), page.each("main > div", "e.innerText"))

    page.open("report", adventure)
    first = view()
    page.choose(since="0s", at="peak")
    for scope, label in ((".top", "Dark"), ("#timeline", "Heap"), ("#timeline", "Zoom in"),
                         ("#where", "Format"), ("#where td", ""), ("#objects", "came"),
                         ("#objects th", "Name"), ("#objects", "Next"), ("#objects td", "")):
        page.click(scope, label)
    second, address = view(), page.address()
    assert page.facts() and "16–" in page.text("#objects .pager")

    page.driver.refresh()
    page.settle()
    assert view() == second
    page.back()
    assert not page.facts() and "16–" in page.text("#objects .pager")
    page.visit(address)
    assert view() == second
    page.visit(address.split("#")[0] + "#capture=9&at=x&since=3000&group=z&list=y&open=99999&"
               "branch=-1&finding=r99&objects-page=x&objects-sort=y&strip=1:2&from=end&to=peak")
    assert view() == first


def test_themes_follow_the_system_until_one_is_chosen(page):
    def is_light():
        [colour] = page.each("body", "getComputedStyle(e).backgroundColor")
        return int(re.search(r"\d+", colour)[0]) > 128

    page.open("report", play("device"))
    for scheme in "dark", "light":
        page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})
        assert is_light() == (scheme == "light")
    page.click(".top", "Dark")
    assert not is_light()


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_the_pictures_text_has_contrast(page, adventure, theme):
    page.open("report", adventure)
    page.click(".top", theme)
    assert min(page.script("""
        const canvas = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
        const luminance = (fillStyle) => {
          Object.assign(canvas, {fillStyle}).fillRect(0, 0, 1, 1);
          const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
            .map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
          return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
        };
        return [...document.querySelectorAll('.cell')].map((cell) => {
          const {color, backgroundColor} = getComputedStyle(cell);
          const ratio = luminance(color) / luminance(backgroundColor);
          return Math.max(ratio, 1 / ratio);
        })""")) > 4.5


@pytest.mark.parametrize("width", [390, 700, 1100])
def test_every_row_keeps_its_name_in_a_narrow_window(page, width):
    with page.sized(width, 800):
        page.open("report", capture(built("wasteful"), use=1, stacks=1))
        for view in {}, {"since": "0s", "at": "end"}, {"since": "0s", "at": "end", "group": "site"}:
            page.choose(**view)
            assert overflows(page) == []


@in_both_browsers
def test_a_name_is_cut_so_that_the_part_that_differs_stays(page):
    long = "Environment_" * 12
    names = {"rock.ktx": f"/Game/{long}/rock.ktx", "north": f"{long}north_{long}",
             "south": f"{long}south_{long}", "day/": f"/{long}/day/{long}/sky.ktx",
             "night/": f"/{long}/night/{long}/sky.ktx"}
    page.open("report", play(";".join(f"buffer b{i} 1MiB; back b{i} a{i}; name b{i} {name}"
                                      for i, name in enumerate(names.values()))))
    tails = page.texts("#objects td:first-child .tail")
    assert all(tail.startswith(part) for tail, part in zip(tails, names, strict=True))
    assert all(page.each("#objects td:first-child .tail", "e.offsetWidth > 40 && e.offsetLeft +"
                         "e.offsetWidth <= e.closest('td').offsetWidth"))


def test_names_stay_text(page):
    name = '</script><img src=x onerror="document.title=1"><!-- \\ &amp \\x1b[31m \\xe2\\x80\\xae'
    text = name.replace("\\xe2\\x80\\xae", "\\u202e")
    path = play(f"buffer b 1MiB; back b a; name b {name}; name a {name};"
                f"label vkrmv:snapshot {name}", output="<img src=x>.rmv")
    page.open("report", path)
    page.click("#objects", "</script>")
    for selector in "#map td button", "#objects td:first-child button", "#details h2":
        assert page.text(selector) == text
    assert f'Snapshot "{text}"' in page.texts("#choice option") and not page.texts("img")
    page.open("diff", play("device"), path)
    assert page.text("#changes td button") == text and not page.texts("img")


def test_the_policy_stops_any_other_script(page):
    page.open("report", play("device"))
    assert page.text("#verdict strong") == "No leaks and no failed allocations."
    with open("page.html", "a") as file:
        file.write("<script>document.title = 'ran'</script>")
    page.driver.refresh()
    page.settle()
    assert page.driver.title == "play: GPU memory"
    assert "Content Security Policy" in "".join(page.console())
