"""vkrmv check, and the same limits on vkrmv run."""

from pathlib import Path
from xml.etree import ElementTree

import pytest

import mock
from harness import KIB, MIB, built, capture, layered, outside, report, run, vkrmv
from reports import HOSTILE, leaky, leaky_line, play, words

GAME = """
    allocate small 1MiB type=system; name small readback; allocate x 1 type=system; free small x
    allocate block 8MiB type=invisible; name block level block
    buffer a 2MiB; bind a block 0; name a texture 1
    buffer b 1MiB; bind b block 2MiB; name b texture 2
    destroy a b block
    buffer font 64KiB; back font font-memory; name font font atlas
    submit 20"""


def check(path, *arguments, budget=None, status=0):
    if budget is not None:
        Path("budget.ini").write_text(budget)
        arguments += ("--budget", "budget.ini")
    return vkrmv("check", path, *arguments, status=status)


@pytest.mark.sanitized
@pytest.mark.parametrize("key, actual, culprit", [
    ("peak", 8 * MIB, "texture 1"),
    ("peak-invisible", 8 * MIB, "level block"),
    ("peak-system", MIB + 1, "readback"),
    ("leaked", 64 * KIB, "font atlas"),
    ("allocations", 2, "readback"),
    ("slack", 5 * MIB, "level block"),
])
def test_a_limit_holds_to_the_byte_and_names_its_culprit(key, actual, culprit):
    path = play(GAME)
    assert "Passed" in check(path, f"--max-{key}", actual).stdout
    failed = words(check(path, budget=f"{key} = {actual - 1}", status=1).stdout)
    assert f"FAIL {key}" in failed and culprit in failed
    assert f"{actual:,}" in failed and f"{actual - 1:,}" in failed


@pytest.mark.parametrize("mode", ["leak", "pool"])
def test_a_leak_of_one_buffer_a_frame_fails_and_its_line_is_named(mode):
    done = vkrmv("run", "--max-growth", "1KiB", "--", built("leaky"), mode, 100, status=1)
    assert "growth is 4.00 KiB" in words(done.stderr)
    assert f"leaky.c:{leaky_line()}" in done.stderr and "upload" not in done.stderr


def test_a_program_that_warms_up_and_levels_off_passes():
    assert "Passed" in vkrmv("run", "--max-growth", "0", "--", built("leaky"), "settle", 100).stderr


def test_a_run_that_never_loads_the_layer_has_no_verdict():
    done = vkrmv("run", "--max-peak", "1GiB", "--junit", "j.xml", "--", "true", status=2)
    assert "never loaded" in done.stderr
    assert ElementTree.parse("j.xml").getroot().get("errors") == "1"


def test_run_refuses_a_bad_budget_before_it_starts_the_command():
    Path("budget.ini").write_text("peek = 1GiB")
    done = vkrmv("run", "--budget", "budget.ini", "--", "touch", "started", status=2)
    assert 'budget.ini:1: unknown key "peek"' in done.stderr
    assert not Path("started").exists()


@pytest.mark.sanitized
def test_nothing_passes_by_accident():
    path = play("allocate m 1MiB; submit 3; exit", driver={"gpus": "integrated"})
    Path("empty").mkdir()
    for operand, arguments, budget, cause in [
        (path, [], None, "no limits"),
        (path, ["--tolerance", "5%"], None, "no limits"),
        (path, [], "# peak = 1\n[suppress]\nname = x", "has no limits"),
        (path, ["--budget", "missing.ini"], None, "missing.ini"),
        (path, ["--budget", path], None, "not a text file"),
        (path, ["--budget", "other.ini"], "peak = 1g", "given twice"),
        (path, ["--max-peak", "1,500 MB"], None, '"1,500 MB": ambiguous'),
        (path, ["--max-peak", ""], None, "not a size"),
        (path, ["--max-leaked", "0"], None, "--max-live"),
        (path, ["--max-growth", "0"], None, "has 3 submits"),
        (path, ["--max-peak-invisible", "1g"], None, "has no invisible heap"),
        (path, [], "[site main]\npeak = 1g", "need stacks"),
        (path, [], "live = 0\n[suppress]\nsite = main", "need stacks"),
        (f"{path}@end", ["--max-peak", "1g"], None, "whole run"),
        ("empty", ["--max-peak", "1g"], None, "no capture"),
        ("missing.rmv", ["--max-peak", "1g"], None, "missing.rmv"),
    ]:
        Path("j.xml").write_text('<?xml version="1.0"?>\n<testsuites name="vkrmv" errors="0"/>')
        assert cause in \
            check(operand, *arguments, "--junit", "j.xml", budget=budget, status=2).stderr
        assert ElementTree.parse("j.xml").getroot().get("errors") == "1"
    check(path, "--max-leaked", "0", "--max-live", "1MiB")
    check(path, "--max-leaked", "0", "--max-live", "0", status=1)


def test_an_incomplete_capture_has_no_verdict():
    run(built("play"), "churn 60000; raise 9", env=layered(output="cut.rmv"), status=-9)
    journal = Path("cut.rmv.journal")
    journal.write_bytes(journal.read_bytes()[:16 * KIB])  # Its very end may not be in use yet.
    assert "incomplete" in check(journal, "--max-peak", "1TiB", status=2).stderr
    assert "incomplete" in check(journal, "--init", status=2).stderr
    assert "incomplete" in vkrmv("diff", journal, journal, "--tolerance", "1g", status=2).stderr
    assert "This capture is incomplete" in words(vkrmv("report", journal, status=2).stdout)


def test_a_folded_capture_only_bounds_the_peak_of_a_pattern():
    path = play(GAME + "; churn 150000", output="folded", max_history="1MiB")
    assert "texture 1" in words(check(path, "--max-peak", "1MiB", status=1).stdout)
    check(path, "--max-peak-system", "1MiB", "--max-allocations", "1", status=1)
    assert "max_history" in check(path, budget="[name texture*]\npeak = 7m", status=2).stderr
    check(path, budget="[name texture*]\npeak = 8m")  # No part exceeds the peak of the whole.


@pytest.mark.sanitized
def test_limits_by_name_and_by_site():
    path = play(GAME)
    check(path, budget="[name texture *]\npeak = 3MiB\nleaked = 0")
    failed = words(check(path, budget="[name texture *]\npeak = 2.9MiB", status=1).stdout)
    assert '2 buffers like "texture 1"' in failed and "level block" not in failed
    assert "[name textrue*] matches nothing" in \
        check(path, budget="[name textrue*]\npeak = 0").stderr

    path = leaky("leak", 50)
    check(path, budget="[site upload]\npeak = 64KiB\nleaked = 0\n[site spawn_*]\nleaked = 200KiB")
    check(path, budget="[site upload]\npeak = 63KiB", status=1)
    check(path, budget=f"[site leaky.c:{leaky_line()}]\nleaked = 199KiB", status=1)


@pytest.mark.sanitized
def test_a_known_leak_is_suppressed_but_hides_no_other():
    known = "leaked = 0\n[suppress]\nname = font*\nname = old bug"
    done = check(play(GAME), budget=known)
    assert "64.0 KiB suppressed" in words(done.stdout)
    assert "old bug matches nothing" in done.stderr and "font*" not in done.stderr

    path = play(GAME + "; buffer new 16; bind new font-memory; name new new bug")
    assert "new bug" in words(check(path, budget=known, status=1).stdout)
    path = play("allocate m 1MiB; name m font pool; buffer b 16; bind b m")
    assert "leaked is 16 B" in words(check(path, budget=known, status=1).stdout)
    check(leaky("leak"), budget="leaked = 0\n[suppress]\nsite = spawn_particles")


def test_tolerance_widens_peaks_but_not_leaks_and_flags_override_the_budget():
    path = play(GAME)
    check(path, budget="peak = 4MiB\ntolerance = 100%")
    check(path, "--tolerance", "99%", budget="peak = 4MiB\ntolerance = 100%", status=1)
    check(path, "--max-peak", "8MiB", budget="peak = 1")
    check(path, "--max-leaked", "63KiB", "--tolerance", "1GiB", status=1)
    check(path, "--max-slack", "62.5%")
    check(path, "--max-slack", "62%", status=1)


@pytest.mark.sanitized
def test_init_writes_a_budget_that_the_run_passes_and_a_worse_one_fails():
    path = play(GAME)
    assert "64.0 KiB" in check(path, "--init", "--budget", "b.ini").stderr
    assert check(path, "--init").stdout == Path("b.ini").read_text()
    assert "no verdict" not in words(check(path, "--budget", "b.ini").stdout)
    assert "exists" in check(path, "--init", "--budget", "b.ini", status=2).stderr
    for worse in ("allocate m 10MiB; free m", "buffer b 1"):
        check(play(f"{GAME}; {worse}"), "--budget", "b.ini", status=1)


@pytest.mark.sanitized
def test_junit_has_a_case_for_each_limit_of_each_capture():
    play("allocate m 1KiB; free m", output="all/")
    play(f"allocate m 2MiB; name m {HOSTILE}", output="all/")
    check("all", "--max-peak", "1MiB", "--max-live", "0", "--junit", "out/j.xml", status=1)
    root = ElementTree.parse("out/j.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["4", "1", "0"]
    assert len({(case.get("classname"), case.get("name")) for case in root.iter("testcase")}) == 4
    [failure] = root.iter("failure")
    assert "2,097,152" in failure.get("message") and "1,048,576" in failure.get("message")
    assert '</td><b>*x*|`y` [z](u) & "q"' in words(failure.text)


def test_another_producers_file_is_judged_as_far_as_it_goes():
    path = outside("VKRMV_TEST_SAMPLES") / "amd-v1.13-rdf.rmv"
    check(path, budget="peak = 4GiB\nlive = 5MiB\n[name ui_texture*]\npeak = 800MiB")
    assert "ui_texture" in check(path, budget="[name ui_texture*]\npeak = 799MiB", status=1).stdout
    assert "cannot tell leaked" in check(path, "--max-leaked", "0", status=2).stderr
    check(path, budget=check(path, "--init").stdout)


@pytest.mark.sanitized
def test_a_steady_leak_is_growth_even_when_levels_come_and_go():
    path = capture(built("adventure"), 200, env=mock.driver(), stacks=True)
    found = report(path)
    assert found["growth"]["bytes"] == pytest.approx(found["leaked_bytes"] / found["frames"], 0.02)
    culprits = check(path, "--max-growth=1KiB", status=1).stdout
    assert "spawn_decal" in culprits
    assert "load_level" not in culprits
