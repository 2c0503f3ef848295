"""What accumulates, what may be a cache, and what is made again and again, as the user sees it.
tests/unit/analysis/test_growth.c has the seeded runs."""

import os
import signal

import pytest

from harness import KIB, MIB, VKRMV, layered, vkrmv
from life import PLAY, Running, on_mock_driver, wait_until  # noqa: F401
from reports import play, report, valid_json, words

NO_GROWTH = ("--max-growth", "0", "--max-object-growth", "0")


def screen(path):
    return words(vkrmv("report", path).stdout)


def brief(entries):
    return [(each["kind"], each["count"], each["bytes"], each["generations"]) for each in entries]


def levels(count, left_behind="", menu=""):
    """Each level loads and frees three buffers. At exit the engine frees `fog`, if it is left."""
    return f"""repeat {count}; repeat 3; buffer t%i 4MiB; back t%i m%i; end; {left_behind}
        present 100; repeat 3; destroy t%i m%i; end; present 20; {menu}; end;"""


FOG = "image fog%i 2048 2048; name fog%i fog %i; back fog%i air%i"


@pytest.mark.sanitized
def test_a_leak_at_each_level_is_one_entry_although_the_exit_is_clean():
    path = play(levels(6, FOG) + "repeat 6; destroy fog%i air%i; end")
    entry = report(path)
    assert brief(entry["accumulating"]) == [("image", 6, 96 * MIB, 6)]
    assert entry["accumulating"][0]["with"] == {"allocation": 6}
    assert (entry["leaked_bytes"], entry["growth"]["bytes"]) == (0, 16 * MIB // 120 + 1)
    rhythm = "one 16.0 MiB image \"fog 5\" stays behind, 6 times, about every 120 frames"
    assert rhythm in screen(path)
    assert rhythm in words(vkrmv("check", path, "--max-growth", "0", status=1).stdout)


def test_too_few_generations_fail_nothing_and_say_how_long_to_run():
    path = play(levels(3, FOG) + "repeat 3; destroy fog%i air%i; end")
    entry = report(path)
    assert (entry["accumulating"], brief(entry["filling"])) == ([], [("image", 3, 48 * MIB, 3)])
    assert entry["filling"][0]["steps_to_tell"] == 600
    assert "no steady growth" in screen(path) and "run for 600 frames" in screen(path)
    assert "may be a leak" in vkrmv("check", path, *NO_GROWTH).stderr


def test_survivors_that_the_gpu_no_longer_uses_need_fewer_generations():
    def verdict(use):
        script = f"repeat 3; buffer b%i 1MiB; back b%i m%i; fill b%i; present 50; end; {use}"
        return len(report(play(script, use=1))["accumulating"])

    assert (verdict(""), verdict("repeat 3; fill b%i; end; present")) == (1, 0)


@pytest.mark.parametrize("name, rhythm", [("menu%i", "visits"), ("%i", "visits"), ("", None)])
def test_snapshots_with_like_names_are_visits_to_one_place(name, rhythm):
    """The returns are too uneven for the frames alone to decide."""
    def visit(number):
        return f"label vkrmv:snapshot {name.replace('%i', str(number))};" if name else ""

    script = visit(0) + "".join(
        f"allocate m{number} {number}MiB; present {frames}; {visit(number)}"
        for number, frames in enumerate((10, 200, 40), 1))
    found = report(play(script))["accumulating"]
    assert [each["rhythm"] for each in found] == ([rhythm] if rhythm else [])


def test_two_visits_are_compared_and_ask_for_more():
    [entry] = report(play("present 9; label vkrmv:snapshot menu1; allocate m 1MiB; present 9;"
                          "label vkrmv:snapshot menu2; present"))["filling"]
    assert (entry["bytes"], entry["place"], entry["visits_to_tell"]) == (MIB, "menu#", 4)


def test_descriptor_sets_keep_their_births_in_one_pool():
    entry = report(play("pool 0 1000; repeat 100; sets 0 2; present; end"))
    assert brief(entry["accumulating"]) == [("descriptor_set", 200, 0, 100)]
    assert (entry["growth"]["bytes"], entry["object_growth"]["count"]) == (0, 2)
    vkrmv("check", play("pool 0 1000; repeat 100; sets 0 2; present; reset-pool 0; end"),
          *NO_GROWTH)


def test_memory_that_is_freed_before_its_resources_at_exit_still_follows_them():
    entry = report(play("repeat 50; buffer b%i 64KiB; back b%i m%i; present; end;"
                        "repeat 50; destroy m%i b%i; end"))
    assert brief(entry["accumulating"]) == [("buffer", 50, 50 * 64 * KIB, 50)]


SOAK = "repeat 12; allocate m%i 1MiB; churn 20000; {} 50; end"


@pytest.mark.parametrize("step", ["present", "submit"])
def test_a_soak_test_is_judged_over_its_whole_length(step):
    entry = report(play(SOAK.format(step), max_history="1MiB"))
    assert entry["folded"]
    assert brief(entry["accumulating"]) == [("allocation", 12, 12 * MIB, 12)]
    assert entry["growth"]["bytes"] == MIB // 50 + 1


def test_watch_has_the_same_verdict_after_folding_has_overtaken_it(on_mock_driver):  # noqa: F811
    with Running(PLAY, env=layered(max_history="1MiB", output="c.rmv")) as program:
        program.do("allocate first 1")
        with Running(VKRMV, "watch", program.pid) as watch:
            watch.line()
            os.kill(watch.pid, signal.SIGSTOP)
            program.do(SOAK.format("present"))
            wait_until(lambda: report("c.rmv.journal")["folded"])
            os.kill(watch.pid, signal.SIGCONT)
            program.finish()
            while "state=exit" not in (line := watch.line()):
                continue
            watch.wait()
    assert f" growth={report('c.rmv')['growth']['bytes']}/frame " in line


CHUNKS = "repeat 20; allocate chunk%i 64MiB; present 2; {}; present 49; end"


@pytest.mark.sanitized
def test_repeated_work_has_its_rhythm_and_a_row_in_diff():
    bad = play(CHUNKS.format("free chunk%i"), output="bad.rmv")
    good = play("allocate chunk 64MiB; present 1020", output="good.rmv")
    [entry] = report(bad)["repeated"]
    assert (entry["count"], entry["bytes"], entry["period"]) == (17, 17 * 64 * MIB, 51)
    assert "one 64.0 MiB allocation is made and destroyed about every 51 frames" in screen(bad)
    [comparison] = valid_json("diff", good, bad)["comparisons"]
    assert [comparison[side]["repeated_objects"] for side in ("old", "new")] == [0, 17]
    assert "Repeated work" in vkrmv("diff", good, bad).stdout


@pytest.mark.parametrize("script, kinds", [
    ("repeat 100; buffer b 4MiB; back b m; present; destroy b m; end", ["buffer"]),
    ("allocate m 8MiB; repeat 100; buffer b 1MiB; bind b m; present; destroy b; end", []),
    ("pool 0 9; repeat 100; sets 0 9; present; reset-pool 0; end", []),
    ("repeat 9; allocate m 4MiB; present; free m; end; present 100", []),  # Only loading.
    ("repeat 100; allocate m%i 4MiB; present; end; repeat 100; free m%i; end", []),  # A leak.
])
def test_only_what_is_costly_and_goes_on_is_repeated_work(script, kinds):
    assert [each["kind"] for each in report(play(script))["repeated"]] == kinds


def test_very_many_objects_of_a_kind_are_shown_though_they_go_again():
    path = play("repeat 3000; sampler; end; repeat 20; present; end; destroy-device")
    assert report(path)["most_alive"]["sampler"] == 3000
    assert "3,000 samplers are alive at once" in screen(path)
    assert "alive at once" not in screen(play("repeat 300; sampler; end"))
