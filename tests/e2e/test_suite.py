"""Many captures at once: labels, a budget for each test, and summaries."""

import csv
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

import mock
from harness import KIB, MIB, built, layered, run, vkrmv
from reports import play, report, valid_json, words


def case(label, size, more="", folder="all"):
    return play(f"allocate m {size}; submit 20; free m; {more}", output=f"{folder}/", label=label)


def check(*arguments, budget, status=0):
    Path("budget.ini").write_text(budget)
    found = valid_json("check", *arguments, "--budget", "budget.ini", status=status)
    return {each["name"]: each["verdict"] for each in found["captures"]}


def entries(budget):
    """Its lines that are in force, without their comments."""
    bare = (re.sub(r"(^| +)# .*", "", line) for line in budget.splitlines())
    return [line for line in bare if line]


@pytest.mark.sanitized
def test_a_label_names_the_file_and_shows_in_every_view():
    play("allocate m 1MiB", output="out/%l.rmv", label="suite/case 37", command_line=1)
    path = "out/suite_case_37.rmv"
    found = report(path)
    assert found["label"] == found["name"] == "suite/case 37"
    assert found["process"]["command"] == [str(built("play")), "allocate m 1MiB"]
    for form in ("text", "markdown", "html"):
        assert "suite/case 37" in vkrmv("report", path, "-f", form).stdout
        assert "suite/case 37" in vkrmv("diff", path, path, "-f", form).stdout


def test_the_command_line_can_be_left_out_is_cut_if_long_and_survives_a_crash():
    found = report(play("allocate secret 1MiB"))
    assert found["label"] is None and found["process"]["command"] == [str(built("play"))]
    assert "secret" not in vkrmv("report", "capture.rmv", "--full").stdout

    script = "submit; " * 200 + "raise 9"
    run(built("play"), script, env=layered(mock.driver(), output="k.rmv", label="é" * 200,
                                           command_line=1), status=-9)
    found = report("k.rmv.journal")
    assert re.fullmatch("é{119}~[0-9a-f]{16}", found["label"])
    assert found["process"]["command_cut"] and script.startswith(found["process"]["command"][1])


def test_captures_without_labels_are_told_apart_by_their_arguments():
    for size, name in (("1MiB", "a"), ("2MiB", "b")):
        play(f"allocate m {size}; name m --scene tests/spec/{name}.json", output="all/",
             command_line=1)
    assert [each["name"] for each in valid_json("report", "all")["captures"]] == \
        ["play 1MiB; --scene a.json", "play 2MiB; --scene b.json"]


@pytest.mark.sanitized
def test_process_sections_override_limits_and_flags_override_both():
    for label, size in (("small", "1MiB"), ("big-1", "4MiB"), ("big-2", "8MiB"), (None, "2MiB")):
        case(label, size)
    budget = "peak = 1MiB\n[process big-*]\npeak = 4MiB\n"
    assert check("all", budget=budget, status=1) == \
        {"small": "passed", "big-1": "passed", "big-2": "exceeded", "play": "exceeded"}
    for last in ("peak = none", "tolerance = 100%"):
        check("all", budget=f"{budget}[process play]\npeak = 2MiB\n[process big-2]\n{last}")
    assert check("all", "--max-peak", "2MiB", budget=budget, status=1)["big-1"] == "exceeded"
    assert check("all", budget="[process big-*]\npeak = 8MiB", status=2)["small"] == "none"

    Path("budget.ini").write_text("peak = 1g\n[process bgi-*]\npeak = 0")
    said = vkrmv("check", "all", "--budget", "budget.ini").stderr
    assert "[process bgi-*] matches nothing" in said


@pytest.mark.sanitized
def test_a_limit_if_known_is_passed_over_and_counted_but_still_applies_elsewhere():
    play("allocate m 1MiB; submit 3; exit", output="short.rmv")
    play("repeat 40; allocate m%i 4KiB; submit; end", output="grows.rmv")
    done = vkrmv("check", "short.rmv", "--max-growth", "0 if known", "--junit", "j.xml")
    assert "1 limit passed over" in words(done.stdout)
    assert "has 3 submits" in ElementTree.parse("j.xml").find(".//skipped").get("message")

    found = valid_json("check", "short.rmv", "grows.rmv", "--max-growth", "0/frame if known",
                       status=1)
    [[short], [grows]] = [each["limits"] for each in found["captures"]]
    assert (short["verdict"], short["actual"]) == ("skipped", None)
    assert (grows["verdict"], grows["actual"], grows["per"]) == ("exceeded", 4 * KIB, "submit")
    assert grows["culprits"]

    play("allocate m 1MiB; device 1; allocate n 1MiB; destroy-device; exit")
    vkrmv("check", "capture.rmv", "--max-leaked", "0 if known", status=1)
    vkrmv("check", "capture.rmv", "--max-leaked", "1MiB", status=2)


def test_a_refusal_replaces_older_json_too():
    vkrmv("check", case("a", "1MiB"), "--max-peak", "1g", "-o", "verdict.json")
    vkrmv("check", "missing.rmv", "--max-peak", "1g", "-o", "verdict.json", status=2)
    assert '"verdict": "none"' in Path("verdict.json").read_text()
    assert "no limits" in valid_json("check", "missing.rmv", status=2)["errors"][0]


@pytest.mark.parametrize("words", [
    "check a --max-peek 1", "check a --max-peak 1 --format xml", "check",
    "diff a b --tolerance 5x", "run --max-peak 1 --wait never"])
def test_a_mistake_in_the_command_replaces_an_older_junit_file(words):
    vkrmv("check", case("a", "1MiB"), "--max-peak", "1g", "--junit", "j.xml")
    vkrmv(*words.split(), "--junit", "j.xml", *(["true"] if "run" in words else []), status=2)
    assert 'errors="1"' in Path("j.xml").read_text()


def test_a_test_without_vulkan_passes_only_if_that_is_allowed():
    allowed = ("run", "--allow-no-vulkan", "--max-peak", "1KiB", "--junit", "j.xml")
    vkrmv(*allowed, "true")
    assert ElementTree.parse("j.xml").getroot().get("skipped") == "1"
    vkrmv(*allowed, "sh", "-c", "exit 7", status=7)
    vkrmv(*allowed, built("play"), "allocate m 1MiB", env=mock.driver(), status=1)
    vkrmv(*allowed, "--process", "other", built("play"), "submit", env=mock.driver(), status=2)


@pytest.mark.sanitized
def test_init_gives_each_label_a_section_whatever_its_characters():
    labels = ["a*", "ab", "a?", "a[1]", "a] # b", "a] ;b", "back\\slash\\", '"quoted"', "=x", ": x",
              " pad ", "two\nlines", "no\u00a0break", "\u201cé\u201d", "limits"]
    for number, label in enumerate(labels):
        case(label, (number + 1) * MIB, "buffer leak 1" if label == "ab" else "")
    budget = vkrmv("check", "all", "--init").stdout
    Path("budget.ini").write_text(budget)
    found = valid_json("check", "all", "--budget", "budget.ini")
    assert {each["label"]: each["limits"][0]["limit"] for each in found["captures"]} == \
        pytest.approx({label: 1.15 * MIB * number for number, label in enumerate(labels, 1)}, 0.01)

    play("allocate m 2MiB; free m", output="new/", label="short")
    case("leaky", "1MiB", "buffer leak 1", folder="new")
    assert check("new", budget=budget, status=1) == {"short": "passed", "leaky": "exceeded"}


@pytest.mark.sanitized
def test_init_allows_for_what_differs_between_runs():
    def rerun(folder, count, leak, size="16MiB"):
        case("test", size, f"repeat {count}; allocate s%i 1KiB; end; "
             f"repeat {count}; free s%i; end; allocate leak {leak}", folder)

    rerun("runs", 7, 16)
    rerun("runs", 7, 32)
    budget = vkrmv("check", "runs", "--init").stdout
    assert "# leaked = 32 B # Unsteady: from 16 B to 32 B in 2 runs" in words(budget)
    rerun("same", 8, 48)
    check("same", budget=budget)
    rerun("more", 7, 16, 16 * MIB * 6 // 5)
    check("more", budget=budget, status=1)


def test_init_does_not_count_on_what_a_killed_process_had_left():
    for output, left in (("first.rmv", "1MiB"), ("second.rmv", "2MiB")):
        run(built("play"), f"allocate m 8MiB; free m; allocate n {left}; raise 9", status=-9,
            env=layered(mock.driver(), output=output))
    check("second.rmv.journal", budget=vkrmv("check", "first.rmv.journal", "--init").stdout)
    [row] = valid_json("report", "--summary", "first.rmv.journal")["captures"]
    assert (row["live_bytes"], row["leaked_bytes"]) == (MIB, None)


def test_init_keeps_an_even_growth_but_not_what_may_be_loading():
    play("repeat 40; allocate m%i 4KiB; submit; end")
    assert "growth = 4 KiB" in entries(vkrmv("check", "capture.rmv", "--init").stdout)
    play("; ".join(f"allocate m{i} {i * i % 17 + i}KiB; submit" for i in range(1, 80)))
    assert re.search(r"# growth = .*loading", vkrmv("check", "capture.rmv", "--init").stdout)


@pytest.mark.sanitized
def test_a_summary_has_a_suite_worst_first_and_a_series_in_order():
    for label, size, more in (("c1", 2, ""), ("=c2", 1, "allocate leak 16"), ("c3", 3, "")):
        play(f"allocate m {size}MiB; free m; {more}", output="all/%l.rmv", label=label)
    series = ["all/c1.rmv", "all/_c2.rmv", "all/c3.rmv"]

    def labels(*arguments):
        return [each["label"] for each in valid_json("report", "--summary", *arguments)["captures"]]

    assert labels("all") == labels(*series, "--order", "worst") == ["=c2", "c3", "c1"]
    assert labels(*series) == labels("all", "--order", "given") == ["c1", "=c2", "c3"]
    assert "c3 3.00 MiB +2.00 MiB" in words(vkrmv("report", "--summary", *series).stdout)

    vkrmv("report", "--summary", "all", "-o", "all.csv")
    worst = next(csv.DictReader(Path("all.csv").read_text().splitlines()))
    assert [worst[key] for key in ("label", "peak_bytes", "leaked_bytes", "growth_bytes")] == \
        ["'=c2", str(MIB), "16", ""]
    assert "--summary" in vkrmv("report", *series, status=2).stderr


def test_markdown_fits_a_comment_and_keeps_what_matters_most():
    for number in range(70):
        play("allocate m 1MiB; " + "free m" * (number != 50), output="all/",
             label=f"case-{number}-" + "<&" * 120)
    for command, status in ((("report", "--summary", "all"), 0), (("report", "all"), 0),
                            (("check", "all", "--max-peak", "1"), 1)):
        text = vkrmv(*command, "-f", "markdown", status=status).stdout
        assert 60000 < len(text) <= 65536 and "left out" in text.splitlines()[-1]
        assert "case-50-" in text or "--summary" not in command


@pytest.mark.sanitized
def test_diff_pairs_by_label_then_command_line_then_file_name():
    for side, scale in (("old", 1), ("new", 2)):
        play(f"allocate m {scale}MiB", output=f"{side}/", label="labelled")
        play("allocate same 3MiB", output=f"{side}/", command_line=1)
        play(f"allocate m {4 * scale}MiB", output=f"{side}/named.rmv")
    found = valid_json("diff", "old", "new")
    assert [each["change_bytes"] for each in found["comparisons"]] == [MIB, 0, 4 * MIB]

    done = vkrmv("diff", "old", "new", "--tolerance", "2MiB", "--junit", "j.xml", status=1)
    assert "2 of 3 captures changed" in done.stdout
    root = ElementTree.parse("j.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "0"]

    play("allocate m 1", output="new/", label="added")
    vkrmv("diff", "old", "new", "--tolerance", "1g", "--junit", "j.xml", status=2)
    assert ElementTree.parse("j.xml").getroot().get("errors") == "1"
    shutil.rmtree("new")
    vkrmv("diff", "old", "new", "--tolerance", "1g", "--junit", "j.xml", status=2)
    assert ElementTree.parse("j.xml").getroot().get("tests") == "1"
