"""vkrmv report."""

import json
import re
import unicodedata
from pathlib import Path

import jsonschema
import pytest

import mock
from harness import KIB, MIB, SOURCE, built, capture, layered, need, outside, run, vkrmv
from reports import HOSTILE, leaky, leaky_line, on_terminal, play, report, valid_json, words

LEVEL = """
    allocate block 8MiB type=invisible; name block level block
    buffer a 1MiB; bind a block 0; name a terrain
    buffer b 2MiB; bind b block 4MiB; name b props
    buffer c 1MiB; bind c block 5MiB; name c props
    present; label vkrmv:snapshot loaded
    allocate staging 3MiB type=system; buffer s 3MiB; bind s staging; name s upload
    image unused 64 64; present
    destroy s staging unused c; present
    destroy a b block"""


def tally(count, size):
    return {"count": count, "bytes": size}


def names(entry):
    return [item["name"] for item in entry["at"]["resources"]["largest"] if item["name"]]


@pytest.mark.parametrize("name", ["report", "diff"])
def test_the_schemas_are_well_formed(name):
    jsonschema.Draft202012Validator.check_schema(
        json.loads((SOURCE / f"json/{name}.schema.json").read_text()))


@pytest.mark.sanitized
def test_the_peak_is_explained():
    entry = report(play(LEVEL))
    assert (entry["peak_bytes"], entry["frames"], entry["ended"]) == (11 * MIB, 3, "exit")
    assert entry["created"]["buffers"] == tally(4, 7 * MIB)
    assert entry["leaked_bytes"] == entry["live_bytes"] == 0
    assert entry["never_bound"]["images"]["count"] == 1
    assert entry["gpu"]["heaps"] == mock.HEAPS
    assert names(entry) == ["upload", "props", "terrain", "props"]

    block = entry["at"]["allocations"]["largest"][0]
    assert (block["name"], block["heap"], block["resources"]) == ("level block", "invisible", 3)
    assert (block["used_bytes"], block["aliased_bytes"], block["gaps"]) == (3 * MIB, MIB, 2)
    assert (block["largest_gap_bytes"], block["fragmentation"]) == (3 * MIB, 0.4)
    assert entry["at"]["heaps"]["system"]["allocations"] == tally(1, 3 * MIB)
    by_name = {group["key"]: group for group in entry["at"]["groups"]["name"]["largest"]}
    assert by_name["props"]["resources"] == tally(2, 2 * MIB)
    assert by_name["props"]["shared_bytes"] == MIB
    assert by_name["level block"]["allocations"] == tally(1, 8 * MIB)


def test_the_text_leads_with_peak_leaks_resources_and_heaps():
    path = play(LEVEL + "; image lost 64 32; back lost m")
    text = words(vkrmv("report", path, "--full", "-g", "name").stdout)
    order = [text.index(part) for part in ("Peak", "Leaked:", "64x32 R8G8B8A8_UNORM",
                                           "Largest resources", "Heaps", "By name", "assumed")]
    assert order == sorted(order)
    assert "2.00 MiB 2 props" in text
    assert "8.00 MiB 38% 3 40% 1.00 MiB VRAM level block" in text


@pytest.mark.sanitized
@pytest.mark.parametrize("moment, expected", [
    ("loaded", ["props", "terrain", "props"]),
    ("snapshot:loaded", ["props", "terrain", "props"]),
    ("frame:1", ["upload", "props", "terrain", "props"]),
    ("frame:2", ["props", "terrain"]),
    ("end", []),
    ("0s", []),
])
def test_moments(moment, expected):
    path = play(LEVEL)
    assert names(report(path, "--at", moment)) == expected
    assert names(report(f"{path}@{moment}")) == expected


def test_a_moment_that_does_not_exist_is_refused_by_name():
    path = play(LEVEL)
    for moment, cause in [("menu", 'the snapshots are "loaded"'),
                          ("frame:3", "last one is frame 2"),
                          ("frame:x", "not a frame"), ("5h", "after the end"),
                          ("failure:1", "no failed allocation 1")]:
        done = vkrmv("report", path, "--at", moment, status=2)
        assert cause in done.stderr and not done.stdout
    assert "not both" in vkrmv("report", f"{path}@end", "--at", "peak", status=2).stderr


@pytest.mark.sanitized
def test_a_folded_capture_keeps_its_peak_and_refuses_what_is_gone():
    path = play(LEVEL + "; churn 150000; present", output="folded", max_history="1MiB")
    entry = report(path)
    assert entry["folded"]["position"] > entry["peak"]["position"]
    assert names(entry) == ["upload", "props", "terrain", "props"]
    assert entry["created"]["allocations"]["count"] == 150002
    assert "are folded" in words(vkrmv("report", path).stdout)
    for moment in ("loaded", "frame:0", "0s"):
        assert f'"{moment}" has been folded away' in \
            vkrmv("report", f"{path}@{moment}", status=2).stderr


def test_leaked_is_apart_from_live_and_memory_is_counted_once():
    entry = report(play("""
        allocate m 1MiB; buffer inside 4096; bind inside m
        allocate freed 1MiB; buffer orphan 1000; bind orphan freed; free freed
        destroy-device; device; allocate kept 64KiB; buffer loose 7; exit"""))
    assert entry["leaked"]["buffers"] == tally(2, 5096)
    assert entry["leaked_bytes"] == MIB  # The memory of the orphan was freed.
    assert entry["live"]["allocations"] == tally(1, 64 * KIB)
    assert entry["live_bytes"] == 64 * KIB
    assert [origin["bytes"] for origin in entry["live_origins"]] == [64 * KIB, 7]


def test_a_failed_allocation_shows_what_was_live():
    path = play("allocate hog 200MiB type=local; name hog hog; fail-allocate 100GiB type=local;"
                "free hog; allocate later 1GiB; free later", driver={"max_allocation": 1 << 30})
    [failure] = report(path)["failures"]["first"]
    assert failure["result_name"] == "VK_ERROR_OUT_OF_DEVICE_MEMORY"
    assert (failure["heap"], failure["allocated_bytes"]) == ("local", 200 * MIB)
    assert [origin["example"]["name"] for origin in failure["live_origins"]] == ["hog"]
    assert report(f"{path}@failure:1")["at"]["allocated_bytes"] == 200 * MIB
    assert '100.0 GiB failed 200.0 MiB 1 allocation "hog"' in \
        words(vkrmv("report", path, "--full").stdout)


@pytest.mark.sanitized
def test_growth_and_churn_name_their_sites():
    entry = report(leaky("pool"))
    growth = entry["growth"]
    assert (growth["per"], growth["allocated_bytes"], growth["bytes"]) == ("submit", 0, 4096)
    [origin] = growth["origins"]
    assert origin["growth_bytes"] == 4096
    assert ("spawn_particles", leaky_line()) in \
        [(at["function"], at["line"]) for at in origin["stack"]]
    assert entry["churn"]["buffers"] == tally(60, 60 * 64 * KIB)
    assert [(site["kind"], "upload" in [at["function"] for at in site["stack"]])
            for site in entry["churn"]["sites"]] == [("allocation", True), ("buffer", True)]


def test_the_list_of_churn_counts_the_sites_that_it_leaves_out():
    make = "allocate m 4096; free m; buffer b 4096; back b m; image i 4 4; destroy b m i"
    path = play(f"repeat 50; {make}; submit; end; {make}; churn 50; submit 20", stacks=1)
    sites = len(report(path, "--full")["churn"]["sites"])
    text = vkrmv("report", path, "--section", "churn", "--top", 1).stdout
    assert sites > 1 and f"and {sites - 1} more" in text


def test_growth_is_per_frame_where_the_program_presents():
    growth = report(play("repeat 30; allocate m%i 1000; submit 3; present; end"))["growth"]
    assert (growth["per"], growth["steps"], growth["bytes"]) == ("frame", 30, 1000)


def test_a_killed_process_is_said_to_be():
    run(built("play"), "allocate m 1MiB; raise 9", env=layered(output="k.rmv"), status=-9)
    entry = report("k.rmv.journal")
    assert (entry["ended"], entry["complete"], entry["live_bytes"]) == ("killed", True, MIB)
    assert "killed" in vkrmv("report", ".").stdout


def test_top_limits_lists_but_not_sums_and_output_follows_the_ending():
    path = play("repeat 30; allocate m%i 1KiB; name m%i n%i; end")
    allocations = report(path, "--top", "4")["at"]["allocations"]
    assert (len(allocations["largest"]), allocations["count"]) == (4, 30)
    assert "n29" not in vkrmv("report", path, "--full").stdout
    assert "n29" in vkrmv("report", path, "--top", "all").stdout
    assert "--top" in vkrmv("report", path, "--top", "0", status=2).stderr
    assert not vkrmv("report", path, "-o", "out/r.md").stdout
    assert Path("out/r.md").read_text().startswith("## play")


def test_a_folder_gives_every_process():
    for size in (1, 2):
        play(f"allocate m {size}MiB", output="all/")
    assert [entry["peak_bytes"] for entry in valid_json("report", "all")["captures"]] == \
        [MIB, 2 * MIB]


def columns(line):
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in line)


@pytest.mark.sanitized
@pytest.mark.parametrize("options", [[], ["--full"]], ids=["screen", "full"])
def test_text_fits_the_terminal_and_honours_no_color(options):
    path = play(LEVEL + f"; buffer w 64MiB; back w m; name w {'纹理' * 60}; name m {'long ' * 60};"
                "repeat 20; allocate g%i 1MiB; present; end", stacks=1)
    for width in (40, 60, 80, 132):
        text = on_terminal("report", path, *options, columns=width, env={"NO_COLOR": 1})
        assert "\x1b" not in text
        assert width - 10 <= max(map(columns, text.splitlines())) <= width
    coloured = on_terminal("report", path, *options, columns=132)
    assert "\x1b[1;31mLeaked" in coloured
    assert re.sub(r"\x1b\[[\d;]*m", "", coloured) == text
    assert "\x1b" not in vkrmv("report", path, *options).stdout


def test_long_work_shows_progress_only_on_a_terminal():
    path = play("churn 110000", output="long")
    assert re.search(r"reading: [\d,]+ events \(\d+%\)\r\x1b\[K", on_terminal("report", path))
    assert not vkrmv("report", path).stderr


@pytest.mark.sanitized
@pytest.mark.parametrize("options", [[], ["--full"]], ids=["screen", "full"])
def test_names_stay_text(options):
    path = play(f"buffer b 4096; back b m; name b {HOSTILE}; label vkrmv:snapshot {HOSTILE}")
    assert names(report(path))[0].startswith('</td><b>*x*|`y` [z](u) & "q" @me \x1b[31m \ufffd')
    text = vkrmv("report", path, *options, env={"COLUMNS": 200}).stdout
    assert "\\x1b[31m" in text and "\x1b" not in text and "\u202e" not in text

    markdown = vkrmv("report", path, *options, "--format", "markdown").stdout
    assert "&lt;b&gt;\\*x\\*&#124;\\`y\\` \\[z\\](u)" in markdown
    assert not re.search(r"</?(b|td)>|@me|\x1b", markdown)
    for table in re.findall(r"(?:^\|.*\n)+", markdown, re.MULTILINE):
        assert len({row.count("|") for row in table.splitlines()}) == 1


@pytest.mark.sanitized
@pytest.mark.parametrize("sample", ["amd-v1.1-legacy", "amd-v1.13-rdf"])
def test_amds_samples_give_rmvs_figures(sample):
    folder = outside("VKRMV_TEST_SAMPLES")
    path, known = folder / f"{sample}.rmv", json.loads((folder / f"{sample}.json").read_text())
    entry = report(path, "--top", "3")
    assert (entry["producer"], entry["ended"], entry["gpu"]["source"]) == \
        ("other", "unknown", "file")
    assert entry["peak_bytes"] == known["peak_allocated"]
    end = known["states"]["end"]
    assert entry["live"]["allocations"] == tally(end["allocation_count"], end["allocated"])

    for name, state in known["states"].items():
        moment = "end" if name == "end" else f"{state['at'] * 10**9 // known['frequency']}ns"
        at = report(path, "--at", moment, "--top", "1")["at"]
        assert (at["allocated_bytes"], at["used_bytes"]) == (state["allocated"], state["bound"])
        assert at["resources"]["count"] + at["others"]["count"] == state["resource_count"]
        for heap, figures in state["heaps"].items():
            assert at["heaps"][heap]["allocations"] == \
                tally(figures["allocations"], figures["allocated"])


def test_radvs_capture_is_explained():
    path = outside("VKRMV_TEST_SAMPLES") / "radv25-navi21-small.rmv"
    assert report(path)["live"]["allocations"] == tally(12, 76857344)
    assert "1024x1024 R8G8B8A8_UNORM, 11 mips, color, sampled albedo" in \
        words(vkrmv("report", path, "--full", env={"COLUMNS": 120}).stdout)


@pytest.mark.large
def test_glmark2s_leak_is_shown_with_size_format_and_stack(display):
    zink = {"LIBGL_ALWAYS_SOFTWARE": 1, "MESA_LOADER_DRIVER_OVERRIDE": "zink",
            "GALLIUM_DRIVER": "zink"}
    path = capture(need("glmark2"), "--validate", "-s", "320x240", "-b", "texture", "-b", "shadow",
                   env=zink, stacks=1)
    entry = report(path)
    [image] = [origin for origin in entry["leaked_origins"] if origin["kind"] == "image"]
    example = image["example"]
    assert entry["leaked_bytes"] == image["bytes"] == example["width"] * example["height"] * 4
    assert "glmark2" in [frame["module"] for frame in image["stack"]]

    leaks = words(vkrmv("report", path, "--section", "leaks").stdout.split("Leaked:")[1])
    assert f"{image['bytes'] / MIB:.2f} MiB 1 image" in leaks
    assert f"{example['width']}x{example['height']} {example['format']}" in leaks
    assert image["site"].split(" < ")[0] in leaks
    vkrmv("check", path, "--max-leaked", "0", status=1)


@pytest.mark.parametrize("flags", [[], ["--format", "markdown"]])
def test_faults_come_before_advice_in_the_full_report(flags):
    path = play("repeat 20; allocate m%i 1MiB; present; end; fail-allocate 2048GiB; destroy-device")
    text = vkrmv("report", path, "--full", *flags).stdout
    headings = re.findall(r"^(?:#+ )?(Leaked|Accumulating|Failed|Could save)\b", text, re.MULTILINE)
    assert headings == ["Leaked", "Accumulating", "Failed", "Could save"]


def test_growth_is_also_given_for_a_turn_of_several_swapchains():
    path = play("device; device; repeat 40; use 0; allocate m%i 64KiB; present; use 1; present;"
                "end")
    entry = report(path)
    assert entry["swapchains_in_turn"] == 2 and entry["growth"]["bytes"] == 32 * KIB
    assert "64.0 KiB per turn of 2 swapchains" in words(vkrmv("report", path).stdout)
