"""The web pages in headless Chromium, and some in Firefox. What they show is compared with the
JSON report."""

import json
import re

import pytest

import mock
from browser import in_both_browsers
from harness import KIB, MIB, built, capture, outside, report, vkrmv
from reports import play

pytestmark = pytest.mark.large

# WebDriver's codes for keys.
TAB, ENTER, SHIFT, ESCAPE, END, HOME, LEFT, RIGHT, DOWN = \
    "\ue004\ue007\ue008\ue00c\ue010\ue011\ue012\ue014\ue015"


@pytest.fixture
def adventure():
    return capture(built("adventure"), 12, env=mock.driver(), stacks=1)


def title(item):
    return item["name"] or f"{item['kind'].replace('_', ' ')} #{item['id']}"


def listed(items):
    return [(title(item), item["bytes"]) for item in items]


def shown(rows):
    return [(row["Name"], row["Size"]) for row in rows]


def headline(path, name):
    """A figure of the text report's summary."""
    return re.search(rf"^ +{name} +(\S+( .?i?B)?)", vkrmv("report", path).stdout, re.M)[1]


def compare_summary(page, path, expected):
    at = expected["at"]
    assert all(page.tiles()[name] == headline(path, name) for name in ("Peak", "Leaked"))
    assert page.sizes("#figures") == [at["slack_bytes"]]
    assert list(zip(page.texts("#largest button"), page.sizes("#largest"))) == \
        listed(at["resources"]["largest"][:8])
    assert page.sizes("#heaps b") == [
        heap["allocations"]["bytes"] for heap in at["vulkan_heaps"] or at["heaps"].values()]
    assert all(page.each("#savings, #leaks", "e.getBoundingClientRect().top < innerHeight - 200"))


def compare_moment(page, at):
    totals = [at["allocated_bytes"], at["resources"]["bytes"]]
    assert page.sizes("#choice") == totals
    page.click("#timeline", "By heap")
    assert sum(page.sizes("#timeline .legend")) == totals[0]
    each_byte_once = sum(group["resources"]["bytes"] for group in at["groups"]["kind"]["largest"])
    assert page.each("#flame .flame > :first-child", "Number(e.value)") == [each_byte_once]
    assert shown(page.all_rows("#resources")) == listed(at["resources"]["largest"])
    assert sorted((row["Size"], row["Slack"] or 0, int(row["Gaps"] or 0), row["Aliased"] or 0)
                  for row in page.all_rows("#map")) == \
        sorted((item["bytes"], item["slack_bytes"], item["gaps"], item["aliased_bytes"])
               for item in at["allocations"]["largest"])


@in_both_browsers
def test_our_capture_at_its_named_moments(page, adventure):
    expected = report(adventure)
    assert expected["at"]["aliased_bytes"] and expected["at"]["gaps"] > 5
    page.open("report", adventure)
    assert page.text("#verdict strong") == (f"{headline(adventure, 'Leaked')} leaked, "
                                            f"{headline(adventure, 'Growth')} of growth per frame.")
    assert page.texts("#leaks small")[0] == expected["leaked_origins"][0]["site"]
    assert len(page.texts(".plot .mark.snapshot")) == 3 and page.texts(".plot .frames")
    compare_summary(page, adventure, expected)
    compare_moment(page, expected["at"])

    page.click("#choice", 'Snapshot "keep"')
    at = report(adventure, "--at", "keep")["at"]
    compare_moment(page, at)
    page.click("#timeline", "By resource kind")
    *kinds, allocated = page.sizes("#timeline .legend")
    assert (sum(kinds[:2]), kinds[2], allocated) == (
        at["live"]["images"]["bytes"], at["live"]["buffers"]["bytes"], at["allocated_bytes"])

    page.click("#leaks", "List all")
    assert page.sizes("#choice") == [expected["leaked"][kind]["bytes"]
                                     for kind in ("allocations", "images")]
    assert {row["Name"][:6] for row in page.all_rows("#resources")} == {"decal_"}


def test_amds_sample(page):
    path = outside("VKRMV_TEST_SAMPLES") / "amd-v1.13-rdf.rmv"
    expected = report(path, "--top", "all")
    page.open("report", path)
    assert "No verdict on leaks" in page.text("#verdict")
    compare_summary(page, path, expected)
    compare_moment(page, expected["at"])

    page.click("#resources", "By format")
    assert {row["Format"]: row["Size"] for row in page.all_rows("#resources")} == {
        group["key"] or "(no format)": group["resources"]["bytes"]
        for group in expected["at"]["groups"]["format"]["largest"]}
    name = expected["snapshots"][-1]["name"]
    page.click("#choice", f'Snapshot "{name}"')
    assert page.sizes("#choice")[0] == report(path, "--at", name)["at"]["allocated_bytes"]


@in_both_browsers
def test_the_table_sorts_filters_groups_and_opens_details(page, adventure):
    at = report(adventure)["at"]
    resources = at["resources"]["largest"]
    page.open("report", adventure)
    page.type("#resources input", "MESH crate")
    crates = [item for item in resources if item["name"].startswith("crate_mesh")]
    assert page.sizes("#resources .status") == [sum(item["bytes"] for item in crates)]
    page.click("#resources th", "Name")
    assert shown(page.all_rows("#resources")) == sorted(listed(crates))
    page.click("#resources th", "Name")
    assert shown(page.rows("#resources"))[0] == max(listed(crates))

    crate = max(crates, key=title)
    page.click("#resources", crate["name"])
    facts = page.facts()
    assert f"({crate['bytes']:,} bytes)" in facts["Size"] and facts["Details"] == "vertex, index"
    assert " < ".join(page.texts("#details .stack code")).startswith(crate["site"])
    assert any("adventure.c:" in place for place in page.texts("#details .stack small"))
    page.click("#details", facts["Memory"])
    assert (crate["name"], crate["offset"]) in [
        (row["Contents"], row["Offset"]) for row in page.all_rows("#details")]

    page.open("report", adventure)
    page.click("#resources", "By site")
    sites = {group["key"]: group["resources"] for group in at["groups"]["site"]["largest"]}
    assert {row["Site"]: row["Size"] for row in page.all_rows("#resources")} == {
        site: tally["bytes"] for site, tally in sites.items() if tally["count"]}
    page.click("#resources", crate["site"])
    assert len(page.all_rows("#resources")) == sites[crate["site"]]["count"]


def test_the_flame_graph_sums_by_call_and_zooms(page, adventure):
    expected = report(adventure)
    page.open("report", adventure, "--at", "frame:3")
    assert page.sizes("#choice")[0] == report(adventure, "--at", "frame:3")["at"]["allocated_bytes"]

    def boxes():
        return dict(page.each(".flame button", "[e.firstChild.textContent, Number(e.value)]"))

    page.click("#flame", "Peak")
    assert boxes()["load_mesh"] == sum(
        item["bytes"] for item in expected["at"]["resources"]["largest"] if "mesh" in item["name"])
    page.click("#flame", "load_mesh")
    assert "load_material" not in boxes() and "main" in boxes()
    page.click("#flame", "Leaked")
    assert boxes()["spawn_decal"] == boxes()["All resources"] == \
        expected["leaked"]["images"]["bytes"]


STORY = ("allocate block 8MiB; name block block; buffer old 2MiB; name old old; bind old block;"
         "buffer stays 1MiB; bind stays block 4MiB; churn 20 256; label vkrmv:snapshot before;"
         "destroy old; name stays renamed; buffer new 1152KiB; name new new; bind new block;"
         "buffer twin 64KiB; name twin twin; bind twin block 4MiB; allocate more 1MiB;"
         "churn 20 256; label vkrmv:snapshot after; churn 20 256; fail-allocate 2048GiB;"
         "churn 20 256; destroy new twin stays block more")


@in_both_browsers
def test_the_pointer_chooses_moments_and_ranges(page):
    path = play(STORY)
    page.open("report", path)
    assert page.text("#verdict strong") == "1 failed allocation."
    page.click("#timeline", "Events")
    page.reveal(page.find(".plot"))

    page.actions().click(page.find(".plot .mark.failure")).perform()
    assert page.text("#map h2") == "Allocations live at failed allocation 1"
    compare_moment(page, report(path, "--at", "failure:1")["at"])

    after, before = page.each(".plot .mark.snapshot", "e")
    page.actions().drag_and_drop(after, before).perform()
    assert page.sizes("#choice") == [MIB, (1152 + 64) * KIB - 2 * MIB]
    assert [(row["Name"], row["Change"], row["Size"]) for row in page.rows("#resources")[:3]] == [
        ("old", "gone", -2 * MIB), ("new", "new", 1152 * KIB), ("twin", "new", 64 * KIB)]
    assert "+1.12 MiB" in page.texts("#resources data"), "1.125 rounds as in the text report"
    assert "43 created" in page.text("#choice")
    page.click("#timeline", "Zoom to the range")
    assert page.texts(".plot .mark.failure") == []
    page.click("#timeline", "Show the whole run")
    assert page.texts(".plot text.failure") == ["2.00 TiB failed"]

    page.click("#failures", "invisible heap")
    assert page.facts()["Result"] == "VK_ERROR_OUT_OF_DEVICE_MEMORY"


def test_the_heaps_card_shows_vulkans_heaps(page):
    page.open("report", play("allocate a 192MiB type=1", driver={"gpus": "two-heaps"}))
    assert page.texts("#heaps li > span:not(.meter)") == [
        "heap 0 (CPU-visible VRAM)", "0 B of 3.75 GiB",
        "heap 1 (CPU-visible VRAM)", "192.0 MiB of 256.0 MiB"]


def test_the_keyboard_reaches_everything(page):
    page.open("report", play(STORY), "--at", "after")

    def press(*keys):
        page.actions().send_keys(*keys).perform()

    def tab_to(selector):
        for _ in range(40):
            press(TAB)
            if page.texts(f"{selector}:focus"):
                return
        pytest.fail(f"Tab does not reach {selector}")

    tab_to(".plot")
    press(END)
    assert page.text("#map h2") == "Allocations live at the end"
    page.actions().key_down(SHIFT).send_keys(HOME, RIGHT).key_up(SHIFT).perform()
    assert page.text("#resources h2") == "Objects that changed in the range"
    tab_to("#choice select")
    press("The p")
    tab_to(".strip")
    press(RIGHT, RIGHT)
    assert page.text("#tip").startswith("slack2.88 MiB at offset 1.12 MiB")
    press(RIGHT, ENTER)
    assert (page.text("#details h2"), page.facts()["Aliases"]) == ("renamed", "twin")
    press(ESCAPE, LEFT)
    assert not page.find("#details").is_displayed() and page.texts(".strip:focus")
    tab_to(".flame button")
    press(DOWN, DOWN, RIGHT, ENTER)
    assert [text.split()[0] for text in page.texts(".flame button")] == ["All", "buffer", "renamed"]


def test_themes_and_narrow_windows(page, adventure):
    page.open("report", adventure)

    def brightness():
        [colour] = page.each("body", "getComputedStyle(e).backgroundColor")
        return int(re.search(r"\d+", colour)[0])

    command = page.driver.execute_cdp_cmd
    for scheme, is_light in ("dark", False), ("light", True):
        command("Emulation.setEmulatedMedia",
                {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        assert (brightness() > 128) == is_light
    page.click(".top", "Dark")
    assert brightness() < 128
    for width in 600, 1024:
        command("Emulation.setDeviceMetricsOverride",
                {"width": width, "height": 700, "deviceScaleFactor": 1, "mobile": False})
        overflow = page.each("html", "e.scrollWidth - e.clientWidth")
        command("Emulation.clearDeviceMetricsOverride", {})
        assert overflow == [0]


def test_names_stay_text(page):
    name = '</script><img src=x onerror="document.title=1"><!-- \\ &amp \\x1b[31m \\xe2\\x80\\xae'
    text = name.replace("\\xe2\\x80\\xae", "\\u202e")
    path = play(f"buffer b 1MiB; back b a; name b {name}; name a {name};"
                f"label vkrmv:snapshot {name}", output="<img src=x>.rmv")
    page.open("report", path)
    page.click("#resources", "</script>")
    for selector in "#largest button", "#map td button", "#resources td button", "#details h2":
        assert page.text(selector) == text
    assert f'Snapshot "{text}"' in page.texts("#choice option") and not page.texts("img")
    page.open("diff", play("device"), path)
    assert page.text("#resources td button") == text and not page.texts("img")


def test_the_policy_stops_any_other_script(page):
    page.open("report", play("device"))
    assert page.text("#verdict strong") == "No leaks and no failed allocations."
    with open("page.html", "a") as file:
        file.write("<script>document.title = 'ran'</script>")
    page.driver.refresh()
    assert page.driver.title == "play: GPU memory"
    assert "Content Security Policy" in "".join(page.console())


def test_several_captures_open_at_the_one_with_a_fault(page):
    play("allocate a 1MiB; free a", output="runs/a.rmv")
    play("repeat 40; allocate a%i 64KiB; present; end; exit", output="runs/b.rmv")
    page.open("report", "runs")
    assert page.text("#verdict strong") == "64.0 KiB of growth per frame."
    assert page.sizes("#growing") == page.sizes("#live") == [40 * 64 * KIB]
    page.click("#live", "List all")
    assert len(page.all_rows("#resources")) == 40, "with no resources, allocations are listed"
    page.click(".top", "1 of 2")
    assert page.tiles()["Peak"] == "1.00 MiB"


def test_a_folded_history_shows_its_peak(page):
    path = play("buffer b 64MiB; back b a; name b early; destroy b a; allocate kept 1MiB;"
                "churn 150000", max_history="1MiB", output="folded.capture")
    page.open("report", path)
    assert "folded" in page.text("#verdict")
    page.click("#choice", "The end")
    page.actions().click(page.reveal(page.find(".plot .folded"))).perform()
    compare_moment(page, report(path)["at"])


def test_a_million_events_fit_and_what_is_left_out_is_said(page, tmp_path):
    path = play("allocate block 256MiB; allocate own 1MiB; buffer whole 1MiB; bind whole own;"
                "repeat 250000; buffer b 512; bind b block %i000; name b particle %i; present; end",
                output="million.capture", stacks=1)
    expected = report(path, "--top", "1")
    resources = expected["at"]["resources"]
    assert expected["events"] > 1_000_000
    page.open("report", path)
    assert (tmp_path / "page.html").stat().st_size < 10_000_000
    assert page.sizes("#choice") == [expected["peak_bytes"], resources["bytes"]]
    assert sum(page.sizes("#resources :is(.notice, .status)")) == resources["bytes"]
    assert page.sizes("#resources .notice")[0] > 0
    assert [row["Used"] for row in page.rows("#map")] == ["?", "100.0%"]
    assert page.each(".flame button:nth-child(-n + 2)", "Number(e.value)") == \
        [resources["bytes"]] * 2
    assert "(left out of this page)" in page.text(".flame")
    assert "moments between events" in page.text("#notes")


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
    assert page.sizes("#figures > :first-child") == [7 * MIB, 8 * MIB, 15 * MIB]
    rows = page.rows("#resources")
    assert [(row["Name or site"], row["Old"], row["New"]) for row in rows] == [
        ("grows", MIB, 9 * MIB), ("comes", "new", 2 * MIB), ("goes", 3 * MIB, "gone")]
    assert sorted(row["Change"] for row in rows + page.rows("#allocations")) == sorted(
        change["new"]["bytes"] - change["old"]["bytes"] for change in expected["changes"])
    page.click("#resources", "Shrank")
    page.click("#resources", "goes")
    assert page.facts()["Matched by"] == "name" and len(page.rows("#resources")) == 1


def test_a_summary_lists_a_suite_and_draws_the_trend_of_a_series(page):
    paths = [play(f"allocate m {size}MiB; {end}", output=f"all/{size}.rmv", label=f"<c{size}>")
             for size, end in ((2, "free m"), (1, ""), (4, "free m"))]
    page.open("report", "--summary", "all")
    assert [row["Capture"] for row in page.rows("#captures")] == ["<c1>", "<c4>", "<c2>"]
    assert "<c1>" in page.text("#verdict") and not page.texts("#trend")

    page.open("report", "--summary", *paths)
    assert [(row["Peak"], row["Change"], row["Growth"]) for row in page.rows("#captures")] == \
        [(2 << 20, "", "unknown"), (1 << 20, -1 << 20, "unknown"), (4 << 20, 3 << 20, "unknown")]
    two, one, four = page.each("#trend circle", "e.cy.baseVal.value")
    assert two - four == pytest.approx(2 * (one - two)) and four < two
    page.click("#trend", "Growth")
    assert not page.texts("#trend circle")


@in_both_browsers
def test_a_diff_shows_the_stack_that_grew_and_numbered_names_as_one(page):
    old, new = (capture(built("adventure"), frames, env=mock.driver(), stacks=1,
                        output=f"{frames}.rmv") for frames in (120, 300))
    page.open("diff", old, new)
    page.reveal(page.find("#allocations td button")).click()
    assert "spawn_decal" in page.texts("#details .stack code")
    [decals] = [row for row in page.all_rows("#resources") if row["Name or site"] == "decal_#"]
    assert decals["Count"] == "0 → 105"
    assert decals["Change"] == page.rows("#allocations")[0]["Change"]

    page.type("#resources input", "decal_#")
    page.click("#resources", "decal_#")
    page.visit(page.address())
    assert page.rows("#resources") == [decals] and page.text("#details h2") == "decal_#"


@in_both_browsers
def test_a_diffs_banner_agrees_with_the_exit_status(page):
    def banners(status, *options):
        """Of each pair."""
        page.open("diff", "old", "new", *options, status=status)
        found = []
        for pair in "1 of 2", "2 of 2":
            page.click(".top", pair)
            found += page.each("#verdict", "e.classList[1] + ' ' + e.innerText.match(/\\w+/)")
        return found

    for side, label, size in ("old", "a", 1), ("new", "a", 1), ("old", "b", 1), ("new", "b", 3):
        play(f"allocate m {size}MiB; free m", output=f"{side}/{label}.rmv", label=label)
    assert banners(0, "--tolerance", "2MiB") == ["good Passed"] * 2
    assert banners(1, "--tolerance", "1MiB") == ["bad Failed"] * 2
    play("device", output="new/c.rmv", label="c")
    assert banners(2, "--tolerance", "2MiB") == ["warning No"] * 2
    assert banners(2, "--tolerance", "1MiB") == ["warning No"] * 2
    assert "Of this pair alone: Failed" in page.text("#verdict")
    assert banners(0) == ["plain Allocated"] * 2


RANGE = ("buffer old 2MiB; name old old; back old m; buffer kept 3MiB; name kept kept; back kept k;"
         "label vkrmv:snapshot start; buffer s 96MiB; name s staging; back s u; destroy s u old m;"
         "buffer l 4MiB; name l late; back l n; destroy-device; device;"
         "buffer new 1MiB; name new new; back new o; label vkrmv:snapshot stop; churn 3")


def drag_between_snapshots(page):
    page.click("#timeline", "Events")
    page.reveal(page.find(".plot"))
    page.actions().drag_and_drop(*page.each(".plot .mark.snapshot", "e")).perform()


@in_both_browsers
def test_a_range_tells_new_gone_passing_and_leaked_apart(page):
    page.open("report", play(RANGE))
    drag_between_snapshots(page)
    assert [(row["Name"], row["Change"], row["Size"]) for row in page.rows("#resources")] == [
        ("staging", "passing", 96 * MIB), ("late", "leaked", 4 * MIB), ("kept", "leaked", 3 * MIB),
        ("old", "gone", -2 * MIB), ("new", "new", MIB)]
    assert page.text("#resources .status") == (
        "Listed: +1.00 MiB in 1 new; −2.00 MiB in 1 gone; 96.0 MiB in 1 passing; "
        "7.00 MiB in 2 leaked")
    assert page.texts("#resources td .loss") == ["−2.00 MiB"]
    page.click("#resources", "staging")
    assert page.facts()["Memory"].startswith("allocation")
    page.actions().send_keys(ESCAPE).perform()
    page.click("#resources", "By kind")
    assert page.rows("#resources") == [
        {"Kind": "buffer", "New": MIB, "Gone": -2 * MIB, "Passing": 96 * MIB, "Leaked": 7 * MIB}]


def test_a_range_with_moments_left_out_says_that_more_may_have_passed(page):
    page.open("report", play("label vkrmv:snapshot a; churn 3000; label vkrmv:snapshot b"))
    drag_between_snapshots(page)
    assert "More may have passed" in page.text("#resources .status")


@in_both_browsers
def test_the_address_holds_what_is_shown(page):
    def view():
        return (page.each("select, input", "e.value"), page.text("#choice p"), page.tiles(),
                page.rows("#resources"), page.text("#resources .status"),
                page.texts("#details:not([hidden])"))

    play("allocate a 1MiB", output="runs/a.rmv")
    play(RANGE, output="runs/b.rmv")
    page.open("report", "runs")
    first = view()
    page.click(".top", "2 of 2")
    drag_between_snapshots(page)
    page.click("#resources", "By name")
    page.type("#resources input", "g buffer")
    page.click("#resources", "staging")
    page.click("#resources td", "staging")
    second, address = view(), page.address()
    assert page.text("#details h2") == "staging" and page.tiles()["Peak"] == "101.0 MiB"

    page.driver.refresh()
    assert view() == second
    page.driver.get("about:blank")
    page.driver.back()
    assert view() == second
    page.driver.back()
    page.address()
    assert view() == first
    page.visit(address)
    assert view() == second
    page.visit(address.split("#")[0] + "#capture=9&at=x&since=3000&by=z&list=y&open=object-99-1")
    assert view() == first


@in_both_browsers
def test_list_all_drops_the_filter_and_takes_the_focus(page, adventure):
    page.open("report", adventure)
    page.type("#resources input", "crate_mesh_#")
    assert {row["Name"][:-2] for row in page.all_rows("#resources")} == {"crate_mesh_"}
    page.click("#resources", "By heap")
    page.click("#resources", "Other")
    page.click("#leaks", "List all")
    assert len(page.rows("#resources")) == 12 and page.texts("#resources:focus")
    assert page.each("#resources :is(input, select)", "e.value") == ["", ""]
    page.type("#resources input", "adventure.c")
    assert len(page.rows("#resources")) == 12
    page.type("#resources input", "x")
    assert page.rows("#resources") == []


def test_leaked_descriptor_sets_are_listed_with_their_count(page):
    path = capture(built("kinds"), "leak", env=mock.driver())
    page.open("report", path)
    page.click("#other-leaks", "List all")
    page.click("#resources", "By kind")
    rows = page.all_rows("#resources")
    assert {row["Kind"].replace(" ", "_"): int(row["Count"]) for row in rows} == {
        kind: tally["count"] for kind, tally in report(path)["leaked_objects"]["kinds"].items()
        if kind not in ("allocation", "buffer", "image")}


@in_both_browsers
def test_a_long_path_keeps_its_end(page):
    name = "/Game/" + "Environment/" * 12 + "rock.ktx"
    page.open("report", play(f"buffer b 1MiB; back b a; name b {name}"))
    assert page.script("""
        return ['#largest', '#leaks', '#resources', '#map'].map((scope) => {
          const text = document.querySelector(`${scope} bdi`);
          const [inner, outer] = [text, text.closest('button')].map(e => e.getBoundingClientRect());
          return inner.left < outer.left && inner.right < outer.right + 1;
        })""") == [True] * 4


@pytest.mark.parametrize("theme", ["Light", "Dark"])
def test_the_flame_graphs_text_has_contrast(page, adventure, theme):
    page.open("report", adventure)
    page.click(".top", theme)
    assert min(page.script("""
        const canvas = new OffscreenCanvas(1, 1).getContext('2d', {willReadFrequently: true});
        const luminance = (...layers) => {
          for (const [fillStyle, globalAlpha] of layers) {
            Object.assign(canvas, {fillStyle, globalAlpha}).fillRect(0, 0, 1, 1);
          }
          const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
            .map((value) => ((value / 255 + 0.055) / 1.055) ** 2.4);
          return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
        };
        return [...document.querySelectorAll('.flame small')].map((text) => {
          const back = [getComputedStyle(text.closest('button')).backgroundColor, 1];
          const {color, opacity} = getComputedStyle(text);
          const ratio = luminance(back, [color, opacity]) / luminance(back);
          return Math.max(ratio, 1 / ratio);
        })""")) > 5.5


def test_a_phone_shows_sizes_and_changes_without_scrolling_sideways(page, adventure):
    def check(*titles):
        assert page.each("html, .card, .scroll", "e.scrollWidth > e.clientWidth").count(True) == 0
        assert set(titles) <= set(page.each("#resources th", "e.offsetWidth > 50 && e.textContent"))
        assert not any(page.each("td.number", "e.scrollWidth > e.clientWidth"))

    command = page.driver.execute_cdp_cmd
    command("Emulation.setDeviceMetricsOverride",
            {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": False})
    try:
        page.open("report", adventure)
        check("Name", "Size")
        page.open("report", play(RANGE, output="range.rmv"))
        drag_between_snapshots(page)
        check("Name", "Change", "Size")
        page.click("#resources", "By name")
        check("New", "Gone", "Passing", "Leaked")
        page.open("diff", "range.rmv", adventure)
        check("Name or site", "New", "Change")
    finally:
        command("Emulation.clearDeviceMetricsOverride", {})
