"""The advice under "Could save" is true: following it gains what it says, and harms nothing."""

import csv
import io
from pathlib import Path

import pytest

import mock
from harness import KIB, MIB, built, capture, layered, run, vkrmv
from reports import report, valid_json, words

CERTAIN = {"kept_after_last_use": 8 * MIB, "never_used": 4 * MIB,
           "created_before_first_use": 3 * MIB, "never_read": 2 * MIB}


def wasteful(*fixes, use="true"):
    """What it rendered, and its report."""
    name = "-".join(("wasteful", *fixes)) + ".rmv"
    done = run(built("wasteful"), *fixes, env=layered(output=name, use=use, stacks=1))
    return done.stdout, report(name)


def gains(entry, certain=None):
    return {saving["pattern"]: saving["bytes"] for saving in entry["savings"]
            if certain in (None, saving["certain"])}


def accused(path, certain=True):
    return {saving["example"]["name"]: saving["pattern"] for saving in report(path)["savings"]
            if saving["certain"] == certain}


def play(script, use="true", **options):
    return capture(built("play"), script, use=use, **options)


def buffers(*names, size="1MiB"):
    return "".join(f"buffer {n} {size}; back {n} {n}-memory; name {n} {n};" for n in names)


# Two buffers that are both needed in every submit.
BUSY = buffers("ping", "pong", size="4KiB") + "repeat 50; copy ping pong; copy pong ping; end;"


def check(path, *arguments, status=0):
    done = vkrmv("check", path, *arguments, status=status)
    return words(done.stdout + done.stderr)


@pytest.mark.sanitized
def test_the_certain_savings_add_up_to_the_lowest_peak():
    rendered, before = wasteful()
    assert gains(before, certain=True) == CERTAIN
    assert before["use"]["waste_bytes"] == sum(CERTAIN.values())
    assert before["use"]["never_used"] == {"count": 1, "bytes": 4 * MIB}

    still_rendered, after = wasteful(*CERTAIN)
    assert still_rendered == rendered
    assert after["peak_used_bytes"] == before["use"]["lowest_peak_used_bytes"]
    assert gains(after, certain=True) == {}

    change = valid_json("diff", before["file"], after["file"])["comparisons"][0]
    assert "17.0 MiB" in words(vkrmv("diff", before["file"], after["file"]).stdout)
    assert [change[side]["waste_bytes"] for side in ("old", "new")] == [17 * MIB, 0]


@pytest.mark.parametrize("pattern, figure, gain", [
    *((pattern, "peak_used_bytes", gain) for pattern, gain in CERTAIN.items()),
    ("idle_at_peak", "peak_used_bytes", MIB),
    ("could_share", "peak_used_bytes", 5 * MIB),
    ("empty_blocks", "peak_bytes", 6 * MIB),
    ("uncompressed_textures", "peak_used_bytes", 6 * MIB),
])
def test_the_peak_falls_by_what_was_predicted(pattern, figure, gain):
    use = "false" if pattern in ("empty_blocks", "uncompressed_textures") else "true"
    rendered, before = wasteful(use=use)
    still_rendered, after = wasteful(pattern, use=use)
    assert still_rendered == rendered
    assert gains(before)[pattern] == before[figure] - after[figure] == gain
    assert pattern not in gains(after)


def test_advice_whose_gain_the_driver_or_the_allocator_decides():
    """The props fit in less than a block, and lavapipe has no lazily allocated memory."""
    patterns = {"pinned_blocks": 12 * MIB, "tiny_allocations": 0, "could_be_transient": MIB}
    rendered, before = wasteful()
    still_rendered, after = wasteful(*patterns)
    assert still_rendered == rendered
    assert patterns.items() <= gains(before, certain=False).items()
    assert not patterns.keys() & gains(after).keys()
    assert before["peak_bytes"] - after["peak_bytes"] == 16 * MIB - 16 * KIB
    assert before["most_allocations"] - after["most_allocations"] == 99 + 3


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_advice_comes_right_after_the_headlines(form):
    _, entry = wasteful()
    text = words(vkrmv("report", entry["file"], "--full", "-f", form).stdout)
    order = [text.index(part) for part in (
        "Peak", "would fall from", "Possible:", "last touched in submit 0 of 401",
        "Destroy it as soon as", "Slack that lasts", "Last touched")]
    assert order == sorted(order)


def test_without_use_one_line_says_that_it_exists_and_waste_has_no_verdict():
    path = play(buffers("unused") + BUSY, use="false")
    assert report(path)["use"] is None
    assert vkrmv("report", path, "--full").stdout.count("--use") == 1
    assert "use was not recorded" in check(path, "--max-waste", "1GiB", status=2)


def test_waste_is_limited_and_suppressed():
    path = play(buffers("spare", "forgotten") + BUSY)
    check(path, "--max-waste", "2MiB")
    assert "never touched in a life of 100 submits" in check(path, "--max-waste", "1MiB", status=1)
    assert "--max-waste" in check(path, "--max-peak", "1GiB")
    assert "waste = " in vkrmv("check", path, "--init").stdout

    Path("budget.ini").write_text("waste = 1 MiB\n[suppress]\nname = spare\n")
    assert "matches nothing" not in check(path, "--budget", "budget.ini")
    blamed = check(path, "--budget", "budget.ini", "--max-waste", "0", status=1)
    assert "forgotten" in blamed and '"spare"' not in blamed


def test_bytes_under_a_used_alias_are_no_saving():
    path = play("allocate block 4MiB; buffer used 1MiB; bind used block; buffer alias 3MiB;"
                "bind alias block; name alias alias; buffer twin 3MiB; bind twin block;"
                "name twin twin;" + buffers("sink", size="4KiB")
                + "repeat 50; copy used sink; copy sink used; end")
    assert report(path)["use"]["waste_bytes"] == 2 * MIB


def test_what_one_alias_writes_another_may_read():
    path = play("allocate block 1MiB; buffer writer 1MiB; buffer reader 1MiB; bind writer block;"
                "bind reader block;" + BUSY + "fill writer; copy reader ping; copy ping pong")
    assert accused(path) == {}


@pytest.mark.sanitized
def test_aliases_are_weighed_among_more_short_lives_than_keep_their_rows():
    """Halfway through the run, an unused buffer lies partly over one that has long been needed."""
    twins = ("repeat 4500; buffer a 4KiB; buffer b 4KiB; bind a block 8MiB; bind b block 8MiB;"
             "fill a; copy b sink; destroy a b; end;")
    path = play(buffers("sink", size="4KiB") + "map sink-memory; allocate block 16MiB;"
                "buffer base 4MiB; bind base block; buffer top 4KiB; bind top block 15MiB;"
                "fill base; copy base top; copy top sink;" + twins +
                "buffer spare 4MiB; bind spare block 3MiB; name spare spare; copy base sink;"
                "destroy spare;" + twins + "copy base top; copy top sink")
    entry = report(path)
    assert entry["peak_used_bytes"] == 7 * MIB + 8 * KIB
    assert gains(entry, certain=True) == {"never_used": 3 * MIB - 4 * KIB}  # The twins remain.


def test_the_cpu_may_need_what_is_mapped():
    path = play(buffers("readback", "scratch") + "map readback-memory; map scratch-memory;"
                "fill readback;" + BUSY)
    assert accused(path) == {}
    assert accused(path, certain=False) == {"scratch": "never_used"}


def test_what_can_be_used_unseen_is_left_out_and_said_to_be():
    path = play("buffer video 1MiB usage=0x2000; back video memory;" + BUSY)
    entry = report(path)
    assert (entry["use"]["unknown"], entry["savings"]) == ({"count": 1, "bytes": MIB}, [])
    assert "Not judged: 1 resource" in words(vkrmv("report", path, "--full").stdout)
    check(path, "--max-waste", "0", status=2)
    check(path, "--max-waste", "1MiB")


def test_a_capture_that_cannot_be_followed_accuses_nothing_and_passes_nothing():
    path = play(buffers("a") + "buffer b 4; submit 20", env=mock.driver(handles="same"))
    assert accused(path) == {}
    assert "What the GPU needs is unknown" in words(vkrmv("report", path, "--full").stdout)
    check(path, "--max-waste", "1GiB", status=2)


def test_a_saving_away_from_the_peak_gains_nothing_there():
    path = play(buffers("early") + "destroy early early-memory;"
                + buffers("large", "sink", size="8MiB")
                + "repeat 20; copy large sink; copy sink large; end")
    [saving] = [each for each in report(path)["savings"] if each["certain"]]
    assert (saving["bytes"], saving["frees_bytes"]) == (0, MIB)
    check(path, "--max-waste", "0")


def test_advice_survives_a_kill_and_folding():
    script = buffers("staging", "unused") + BUSY + \
        "copy staging ping; churn 100000; repeat 50; copy ping pong; copy pong ping; end; raise 9"
    run(built("play"), script, status=-9,
        env=layered(output="c", use="true", max_history="1MiB"))
    [journal] = Path().glob("c*")
    assert report(journal)["folded"]
    assert accused(journal).items() >= {"staging": "kept_after_last_use",
                                        "unused": "never_used"}.items()
    check(journal, "--max-waste", "1000KiB", status=1)
    assert "folded" in check(journal, "--max-waste", "2054KiB", status=2)  # Below the peak.


def test_csv_has_the_use_of_each_resource():
    path = play(buffers("source", "target", "unused") + "submit 3; copy source target; submit 3")
    rows = csv.DictReader(io.StringIO(vkrmv("export", path, "--to", "csv").stdout))
    assert {row["name"]: (row["use"], row["first_use_submit"], row["last_use_submit"])
            for row in rows if row["kind"] == "buffer"} == {
        "source": ("read", "3", "3"), "target": ("written", "3", "3"), "unused": ("never", "", "")}


def test_an_example_says_where_it_lies():
    path = play("allocate block 16MiB; buffer b 4MiB; bind b block 8MiB; name b spare; submit 20;"
                "destroy b block")
    entry = report(path)
    [example] = [saving["example"] for saving in entry["savings"]
                 if saving["pattern"] == "never_used"]
    assert (example["memory"], example["offset"]) == (
        entry["at"]["allocations"]["largest"][0]["id"], 8 * MIB)


def test_the_first_screen_says_what_is_freed_at_the_peak_if_that_is_less():
    path = play("buffer s 64MiB; back s m; copy s s from=1024; destroy s m;"
                f"{buffers('spare', size='8MiB')} submit 30; destroy spare spare-memory")
    [saving] = [saving for saving in report(path)["savings"] if saving["pattern"] == "never_used"]
    assert (saving["bytes"], saving["steady_bytes"]) == (0, 8 * MIB)
    assert "0 B of it at the peak" in words(vkrmv("report", path).stdout)
