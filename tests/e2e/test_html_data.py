"""The figures inside a page, against the JSON report. The other test_html files use a browser."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest

import mock
from harness import MIB, SOURCE, built, capture, outside, report, vkrmv
from page_data import page_parts
from reports import play, words


def items_at(part, tick):
    """The phases that cover a tick, each with its life and shape."""
    phases, items = iter(part["phases"]), []
    for life in part["lives"]:
        items += [{**life, **part["shapes"][phase["shape"]], **phase}
                  for phase in (next(phases) for _ in range(life["phases"]))
                  if phase["from"] <= tick < phase["from"] + phase["span"]]
    return items


def compare_sums(part, items, at):
    categories = Counter()
    for item in items:
        categories[part["categories"][item["category"]]["name"]] += item["owned"]
    assert +categories == +Counter(at["categories"])
    for role in "allocations", "resources":
        assert [sum(item[key] for item in items if item["role"] == role)
                for key in ("count", "bytes")] == [at[role]["count"], at[role]["bytes"]]


def compare_tick(part, tick, at):
    """Every object and sum at a tick equals that of the report at the same moment."""
    items = items_at(part, tick)
    compare_sums(part, items, at)
    expected = {item["id"]: item for role in ("allocations", "resources", "others")
                for item in at[role]["largest"] if item["kind"] != "descriptor_set"}
    objects = [item for item in items if item["role"] != "ranges"]
    assert sorted(item["id"] for item in objects) == sorted(expected)
    for item in objects:
        wanted = expected[item["id"]]
        assert (item["bytes"], item["memory"], "exported" in item["description"]) == (
            wanted["bytes"], wanted.get("memory", 0), "exported" in wanted["flags"])
        assert wanted["name"] in (None, part["texts"][item["name"]])
        assert item["offset"] in (-1, wanted.get("offset"))

    tenants = Counter(item["memory"] for item in items if item["offset"] >= 0)
    assert all(tenants[item["id"]] == item["resources"] for item in at["allocations"]["largest"])


def moments_of(path, part, count):
    """Random ticks, and the report of each. --at names a moment by its time, which the next event
    may share."""
    ticks = list(enumerate(part["ticks"]))[part["about"][0]["firstTick"]:-1]
    found = [(index, at) for index, tick in random.Random(1).sample(ticks, min(count, len(ticks)))
             for at in [report(path, "--at", f"{tick['time']}us", "--top", "all")["at"]]
             if at["position"] == tick["position"]]
    assert found
    return found


def compare_ticks(path, count):
    [part] = page_parts("report", path)
    for index, at in moments_of(path, part, count):
        compare_tick(part, index, at)


@pytest.mark.sanitized
@pytest.mark.parametrize("stop", ["sparse-buffer", "sparse-images", "planes", "external", "video",
                                  "structure", "swapchains"])
def test_moments_of_unusual_objects_equal_the_report(stop):
    compare_ticks(capture(built("tour"), stop, env=mock.driver()), 40)


def test_moments_of_amds_sample_equal_the_report():
    compare_ticks(outside("VKRMV_TEST_SAMPLES") / "amd-v1.1-legacy.rmv", 8)


@pytest.mark.sanitized
@pytest.mark.parametrize("seed", range(3))
def test_aliases_that_come_and_go_own_what_the_report_says(seed):
    chance = random.Random(seed)
    script, live = ["allocate block 16MiB"], []
    for i in range(150):
        if live and chance.random() < 0.4:
            script.append(f"destroy {live.pop(chance.randrange(len(live)))}")
        else:
            live.append(f"b{i}")
            script.append(f"buffer b{i} {chance.randint(1, 8)}MiB usage={1 << chance.randrange(8)};"
                          f"bind b{i} block {chance.randrange(8)}MiB")
    compare_ticks(play(";".join(script)), 30)


def with_little_room(path):
    """The part of a capture with a fault. The more captures a page has, the less room each gets."""
    others = [play("device", output=f"{i}.rmv") for i in range(80)]
    return page_parts("report", "--summary", path, *others)[0]


@pytest.mark.sanitized
def test_a_condensed_history_keeps_its_spikes_and_exact_sums():
    path = play(
        "repeat 3; churn 2000; allocate spike 1%i0MiB; free spike; repeat 1500;"
        "buffer b%j.%i 4KiB; back b%j.%i a%j.%i; name b%j.%i kept %i; present; end; end")
    part, whole = with_little_room(path), report(path)
    assert len(part["ticks"]) < whole["events"] / 8
    assert any(not life["id"] for life in part["lives"])
    for index, at in moments_of(path, part, 10):
        compare_sums(part, items_at(part, index), at)
    assert {phase["bytes"] // MIB for phase in part["phases"] if phase["span"]} >= {100, 110, 120}

    lasts, phases = [], iter(part["phases"])
    for life in part["lives"]:
        lasts.append([next(phases) for _ in range(life["phases"])][-1])
    buffers = [last for last in lasts if part["shapes"][last["shape"]]["kind"] == "buffer"]
    assert {key: sum(last[key] for last in buffers) for key in ("count", "bytes")} == \
        whole["created"]["buffers"]


@pytest.mark.sanitized
def test_a_folded_peak_is_a_tick_of_its_own():
    path = play("allocate a 64MiB; buffer b 1MiB; bind b a; name b early; destroy b a;"
                "allocate kept 1MiB; churn 150000", max_history="1MiB", output="folded.capture")
    expected = report(path, "--top", "all")
    [part] = page_parts("report", path)
    assert expected["at"]["position"] < expected["folded"]["position"]
    assert expected["folded"]["position"] == part["ticks"][1]["position"]
    compare_tick(part, 0, expected["at"])


@pytest.mark.parametrize("moment", ["frame:77", "a time", "middle"])
def test_the_moment_that_is_asked_for_is_a_tick(moment):
    path = play("repeat 150; churn 3; allocate a%i 4KiB; present; end;"
                "label vkrmv:snapshot middle; repeat 150; churn 3; free a%i; present; end")
    moment = f"{report(path)['peak']['time_ns'] // 2}ns" if moment == "a time" else moment
    at = report(path, "--at", moment, "--top", "all")["at"]
    [part] = page_parts("report", path, "--at", moment)
    asked = part["about"][0]["askedTick"]
    assert part["ticks"][asked]["position"] == at["position"]
    compare_tick(part, asked, at)


def test_the_pages_sections_are_those_of_the_text():
    path = play("buffer idle 2KiB; repeat 60; churn 2; present; end")
    [part] = page_parts("report", path)
    text = words(vkrmv("report", path, "--full").stdout)
    assert {"unbound", "churn"} <= {element["section"] for element in part["elements"]}
    assert all(element["text"] in text for element in part["elements"])


def test_a_run_is_not_called_clean_while_anything_remains():
    def verdict(path):
        return page_parts("report", path)[0]["verdict"]

    assert verdict(play("allocate a 1MiB; exit")).startswith("No verdict on leaks")
    assert verdict(capture(built("tour"), "leaked-commands", env=mock.driver())) == (
        "1 leaked object.")


def test_marks_past_the_limit_are_counted():
    path = play("repeat 1100; label vkrmv:snapshot s%i; end")
    [part] = page_parts("report", path)
    marked = sum(mark["type"] == "snapshot" for mark in part["marks"])
    assert any(f"leaves out the first {1100 - marked} snapshots" in note["text"]
               for note in part["notes"])


def test_labelled_tests_are_a_suite_and_commits_a_series():
    def is_series(*labels):
        for label in labels:
            play("allocate a 1MiB; free a", output=f"{labels[0]}/{label}.rmv", label=label,
                 command_line=1)
        return page_parts("report", "--summary", labels[0])[-1]["about"][0]["isSeries"]

    assert not is_series("shadows", "water")
    assert is_series("1a2b3c4", "99ffee0") and is_series("v1.9", "v1.10")


@pytest.mark.sanitized
@pytest.mark.parametrize("command", ["report new", "report --summary new", "diff old new"])
def test_a_damaged_capture_does_not_cost_the_others_their_page(command):
    for side in "old", "new":
        for label in "a", "b":
            play("allocate m 1MiB; free m", output=f"{side}/{label}.rmv", label=label)
    Path("new/a.rmv").write_bytes(Path("new/a.rmv").read_bytes()[:100])
    parts = page_parts(*command.split(), status=2)
    assert any(part["kind"] == "absence" and part["file"] == "new/a.rmv" for part in parts)
    assert any(part["name"] == "b" and part["stacks"] for part in parts)


def test_the_page_names_no_other_resource():
    vkrmv("report", play("allocate a 1MiB"), "-o", "page.html")
    page = Path("page.html").read_text()
    assert "default-src 'none'" in page and "unsafe" not in page
    assert set(re.findall(r"""(?:https?:|href=|src=|url\(|@import)[^'>\s]*""", page)) == {
        "http://www.w3.org/2000/svg", 'href="data:,"'}


def test_the_scripts_can_share_one_scope():
    """Of two functions with one name, the later would silently replace the other."""
    names = Counter(name for path in (SOURCE / "output/html/page").glob("*.js") for name in
                    re.findall(r"^(?:export )?(?:async )?(?:function|class|const|let) (\w+)",
                               path.read_text(), re.M))
    assert max(names.values()) == 1
