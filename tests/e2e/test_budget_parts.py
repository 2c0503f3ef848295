"""Limits on parts, the room that --init gives them, --baseline, and budgets that no longer fit."""

import os
import re
from pathlib import Path

import pytest

from harness import MIB, vkrmv
from reports import HOSTILE, play, report, valid_json, words

TARGET, TEXTURE = "usage=0x10", "usage=0x4"


def image(name, side, usage, at):
    return (f"image {name} {side} {side} {usage}; name {name} {name};"
            f"bind {name} block {at}MiB;")


def game(output, more="", each_frame="", frames=100, skin=1024, label="game", **options):
    """In one block: a shadow map of 64 MiB, a target of 4 and two textures."""
    return play("allocate block 256MiB type=invisible;" + image("shadow", 4096, TARGET, 0) +
                image("colour", 1024, TARGET, 64) + image("art/rock", 1024, TEXTURE, 80) +
                image("art/skin", skin, TEXTURE, 96) +
                f"{more}; repeat {frames}; {each_frame}; present; end; exit",
                output=output, label=label, **options)


def init(*paths):
    Path("b.ini").unlink(missing_ok=True)
    vkrmv("check", *paths, "--init", "--budget", "b.ini")
    return Path("b.ini").read_text()


def judge(path, *arguments, budget=None, status=1):
    if budget is not None:
        Path("b.ini").write_text(budget)
    [capture] = valid_json("check", path, "--budget", "b.ini", *arguments,
                           status=status)["captures"]
    return {limit["title"]: limit for limit in capture["limits"]}


def exceeded(limits):
    return {title for title, limit in limits.items() if limit["verdict"] == "exceeded"}


def blamed(limit):
    return [re.search('"(.*)"', culprit["text"])[1] for culprit in limit["culprits"]]


@pytest.fixture
def good():
    return [game(f"good/{run}.rmv") for run in range(3)]


@pytest.mark.sanitized
def test_a_category_has_the_figure_of_the_tree_in_a_section_and_as_a_key():
    path = game("c.rmv", "image twin 1024 1024 usage=0x4; bind twin block 80MiB")
    limits = judge(path, budget="Peak Targets = 1GiB\n[category textures]\nused = 1\nlive = 1GiB")
    categories = report(path)["at"]["categories"]
    assert limits["peak [category targets]"]["actual"] == categories["targets"] == 68 * MIB
    assert limits["used [category textures]"]["actual"] == categories["textures"] == 8 * MIB
    assert exceeded(limits) == {"used [category textures]"}


@pytest.mark.parametrize("budget, cause", [
    ("[category slack]\npeak = 1", "held-slack"), ("[category sounds]\npeak = 1", "textures"),
    ("[category driver]\nused = 1", "has peak"), ("[category textures]", "no limit"),
    ("peak-textures = 1\n[category textures]\npeak = 2", "twice"), ("alive-ghosts = 1", "alive-"),
    ("made-images = 4 in frames", "40 in 300 frames"), ("alive-images = 4 in 9 frames", "b.ini:1"),
    ("peak = 1\n[made-on]\ncpu = x", "gpu and driver")])
def test_a_wrong_part_is_refused_with_the_choices(budget, cause):
    Path("b.ini").write_text(budget)
    assert cause in vkrmv("check", play("submit"), "--budget", "b.ini", status=2).stderr


def test_a_process_section_overrides_a_part(good):
    budget = "alive-image = 1\n[category targets]\npeak = 1\n[process game]\npeak-targets = none"
    assert set(judge(good[0], budget=budget)) == {"alive-images"}


CHANGES = {
    "peak [category textures]": dict(more=image("art/more", 1024, TEXTURE, 128)),
    "made-allocations": dict(each_frame="allocate m 4KiB type=invisible; free m"),
    "made-buffers": dict(each_frame="buffer b 16; destroy b"),
    "peak-uncached": dict(more="allocate m 1MiB type=system; buffer b 1MiB; bind b m"),
}


@pytest.mark.parametrize("title", CHANGES)
def test_a_first_budget_notices_a_change_that_the_peak_hides(title, good):
    budget = init(*good)
    assert "tolerance" not in budget and len(budget.splitlines()) < 60
    failed = exceeded(judge(game("new.rmv", **CHANGES[title])))
    assert title in failed and "peak" not in failed


def test_objects_that_are_kept_after_loading_show_though_the_most_alive_is_the_same():
    def run(output, end):
        return game(output, f"repeat 400; buffer b%i 16; end; present; {end}")

    init(run("good.rmv", "repeat 400; destroy b%i; end"))
    assert "kept-buffers" in exceeded(judge(run("bad.rmv", "")))


def test_what_is_made_in_each_frame_may_go_with_the_length_of_the_run():
    def run(output, frames, count):
        return game(output, each_frame="buffer b 16; destroy b;" * count, frames=frames)

    init(run("a.rmv", 100, 2), run("b.rmv", 200, 2))
    judge(run("long.rmv", 1000, 2), status=0)
    judge(run("short.rmv", 50, 2), status=0)
    assert exceeded(judge(run("more.rmv", 1000, 3))) == {"made-buffers"}


def test_each_figure_gets_the_room_that_it_needs(good):
    def room(*paths):
        init(*paths)
        limits = judge(paths[-1], status=0)
        return [limits[f"peak [category {name}]"]["limit"] /
                limits[f"peak [category {name}]"]["actual"]
                for name in ("targets", "textures")]

    assert room(*good) == pytest.approx([1.03, 1.03], abs=0.005)
    assert room(good[0]) == pytest.approx([1.15, 1.15], abs=0.005)
    assert "three runs" in vkrmv("check", good[0], "--init").stderr
    targets, textures = room(*good[:2], game("larger.rmv", skin=1100))
    assert targets < 1.04 and textures > 1.2


@pytest.mark.sanitized
def test_a_failure_names_what_changed_and_never_what_stayed(good):
    init(*good)
    new = game("new.rmv", image("msaa", 2048, TARGET, 128), skin=2048)
    limits = judge(new, "--baseline", *good)
    assert blamed(limits["used"]) == blamed(limits["steady"]) == ["msaa", "art/"]
    assert [each["figure"] for each in limits["used"]["culprits"]] == ["+16.0 MiB", "+12.0 MiB"]
    assert blamed(limits["peak [category targets]"]) == ["msaa"]
    said = vkrmv("check", new, "--budget", "b.ini", "--baseline", "good", status=1).stdout
    assert said.count('"msaa"') == 1 and "shadow" not in said


def test_without_a_baseline_a_total_blames_the_category_that_failed(good):
    init(*good)
    assert blamed(judge(game("new.rmv", skin=2048))["used"]) == ["art/skin", "art/rock"]


def test_what_any_good_run_had_is_no_change(good):
    extra = image("sometimes", 2048, TARGET, 160)
    new = game("new.rmv", extra + image("msaa", 2048, TARGET, 128))
    limits = judge(new, "--baseline", good[0], game("other.rmv", extra), budget="used = 1")
    assert blamed(limits["used"]) == ["msaa"]


def test_a_baseline_takes_the_captures_after_it_but_leaves_something_to_check(good):
    new = game("new.rmv", skin=2048)

    def checked(*arguments):
        found = valid_json("check", "--max-used", "80MiB", *arguments, status=1)["captures"]
        return {Path(each["file"]).name: each["baselines"] for each in found}

    assert checked(new, "--baseline", *good) == {"new.rmv": 3}
    assert checked("--baseline", *good, "--tolerance=0", new) == {"new.rmv": 3}
    assert checked("--baseline", good[0], good[1], new) == {"1.rmv": 0, "new.rmv": 1}
    assert "missing" in vkrmv("check", new, "--max-used", "1", "--baseline", "missing",
                              status=2).stderr


def test_in_a_suite_another_test_is_no_baseline(good):
    game("suite/a.rmv", skin=2048)
    game("suite/b.rmv", skin=2048, label="added")
    done = vkrmv("check", "suite", "--max-used", "80MiB", "--baseline", "good", status=1)
    assert re.findall(r"(\w+)\.rmv: no capture of the baseline", done.stderr) == ["b"]


def test_a_budget_says_when_it_is_stale(good):
    budget = init(*good)
    assert valid_json("check", good[0], "--budget", "b.ini")["stale"] == []
    Path("b.ini").write_text(re.sub(r"(?m)^used = \S+ \S+", "used = 1 GiB", budget)
                             .replace("gpu = Mock", "gpu = Other"))
    elsewhere, loose = valid_json("check", good[0], "--budget", "b.ini")["stale"]
    assert "Other GPU" in elsewhere and "used is 76.0 MiB of 1.00 GiB" in loose
    assert "stale" in words(vkrmv("check", good[0], "--budget", "b.ini", "-f", "markdown").stdout)
    assert vkrmv("check", good[0], "--max-used", "1GiB").stderr == ""
    failed = valid_json("check", good[0], "--budget", "b.ini", "--max-peak", "1", status=1)
    assert failed["stale"] == [elsewhere]


OURS = """# Agreed with the art team.\r
peak = 260 MiB        ; the console's share\r
Max_Used : "{}"  # kept\r
steady = {} if known\r
leaked-objects = none\r
tolerance = 1%\r
[name art/*]   # by hand\r
used = 9 MiB\r
[made-on]\r
gpu = {} # ours\r
"""


@pytest.mark.sanitized
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_update_accepts_a_change_and_keeps_all_else(encoding):
    runs = [game(f"new/{run}.rmv", skin=2048) for run in range(3)]
    Path("real.ini").write_bytes(OURS.format("80 MiB", "1 GiB", "Old").encode(encoding))
    os.chmod("real.ini", 0o640)
    os.symlink("real.ini", "b.ini")
    said = vkrmv("check", *runs, "--update", "--budget", "b.ini").stderr
    wanted = OURS.format("89.8 MiB", "89.8 MiB", "Mock GPU 0")
    wanted = wanted.replace('"89.8 MiB"  #', "89.8 MiB  #")
    assert Path("real.ini").read_bytes().decode("utf-8-sig") == wanted
    assert Path("b.ini").is_symlink() and Path("real.ini").stat().st_mode & 0o777 == 0o640
    assert "b.ini:8" in said and exceeded(judge(runs[0])) == {"used [name art/*]"}
    assert "needs no change" in vkrmv("check", *runs, "--update", "--budget", "b.ini").stderr


def test_update_says_that_it_accepts_a_fault_and_changes_nothing_if_it_cannot_judge():
    Path("b.ini").write_text("leaked = 0\n")
    path = play("allocate m 4KiB")
    Path("cut.rmv").write_bytes(path.read_bytes()[:200])
    vkrmv("check", path, "cut.rmv", "--update", "--budget", "b.ini", status=2)
    assert Path("b.ini").read_text() == "leaked = 0\n"
    assert "4.00 KiB leaked" in vkrmv("check", path, "--update", "--budget", "b.ini").stderr
    assert Path("b.ini").read_text() == "leaked = 4 KiB\n"


def test_each_failure_is_one_annotation_on_its_line_whatever_the_names():
    Path("ci").mkdir()
    Path("ci/a,b.ini").write_text("live = 1GiB\npeak = 1\n")
    path = play(f"allocate m 1MiB; name m \\x0a::error::100% {HOSTILE}; exit", label="a::b\nc")
    done = vkrmv("check", path, "--budget", Path("ci/a,b.ini").resolve(), "--annotate",
                 "-o", "v.md",
                 env={"GITHUB_WORKSPACE": Path.cwd()}, status=1)
    [line] = done.stdout.splitlines()
    assert line.startswith("::error file=ci/a%2Cb.ini,line=2,title=GPU memory of a%3A%3Ab")
    assert "100%25" in line and "\x1b" not in line


def test_a_small_category_over_its_limit_does_not_explain_a_large_excess():
    Path("b.ini").write_text("[limits]\nused = 1 MiB\n[category textures]\npeak = 7 MiB\n")
    assert '"shadow"' in vkrmv("check", game("a.rmv"), "--budget", "b.ini", status=1).stdout


@pytest.mark.parametrize("text, cause", [("[category swapchain]\n", "give it peak\n"),
                                         ('[category "textures]\n', "needs one name")])
def test_a_wrong_category_section_is_told_what_it_may_have(text, cause):
    Path("b.ini").write_text(text)
    assert cause in vkrmv("check", game("a.rmv"), "--budget", "b.ini", status=2).stderr


def test_a_limit_may_be_of_one_frame():
    Path("b.ini").write_text("[limits]\nmade-images = 4 in 1 frame\n")
    vkrmv("check", game("a.rmv"), "--budget", "b.ini")


def test_suppressed_leaks_bring_no_warning_to_a_limit_on_live():
    path = play("allocate a 1MiB; name a known")
    Path("b.ini").write_text("[limits]\nlive = 0\n")
    assert "--max-leaked" in vkrmv("check", path, "--budget", "b.ini").stderr
    Path("b.ini").write_text("[limits]\nlive = 0\n[suppress]\nname = known\n")
    assert "--max-leaked" not in vkrmv("check", path, "--budget", "b.ini").stderr
