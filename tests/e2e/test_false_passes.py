"""Captures on which a limit cannot be judged give no verdict, in every format."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness import MIB, built, capture, layered, need, run, vkrmv
from life import PLAY, Running, on_mock_driver, wait_until  # noqa: F401
from reports import report, valid_json


def assert_no_verdict(*arguments):
    assert valid_json("check", *arguments, "--junit", "j.xml", status=2)["verdict"] == "none"
    assert ElementTree.parse("j.xml").getroot().get("errors") == "1"
    for form in ("text", "markdown"):
        assert "No verdict" in vkrmv("check", *arguments, "--format", form, status=2).stdout


@pytest.mark.parametrize("key", ["leaked", "peak", "used"])
@pytest.mark.parametrize("strip", [[], ["--strip-debug"]], ids=["no symbols", "no lines"])
def test_a_site_limit_does_not_pass_on_frames_that_could_hide_the_function(key, strip):
    shutil.copy(built("leaky"), "leaky")
    Path("budget.ini").write_text(f"[site spawn_particles]\n{key} = 0\n")
    vkrmv("run", "-o", "named.rmv", "--budget", "budget.ini", "./leaky", "leak", 30, status=1)
    run(need("strip"), *strip, "leaky")
    capture("./leaky", "leak", 30, output="stripped.rmv", stacks=1)
    done = vkrmv("check", "stripped.rmv", "--budget", "budget.ini", status=None)
    assert done.returncode in (1, 2)
    if not strip:
        assert_no_verdict("stripped.rmv", "--budget", "budget.ini")


def test_a_process_that_is_still_running_has_no_verdict():
    vkrmv("run", "-o", "before.rmv", "--", PLAY, "allocate m 1MiB; free m")
    with Running(PLAY, env=layered(output="live/game.rmv")) as program:
        program.do("allocate m 1MiB; submit 12; free m")
        wait_until(lambda: report("live")["submits"] == 12)
        assert_no_verdict("live", "--max-peak", "1GiB")
        vkrmv("check", "live", "--init", status=2)
        vkrmv("diff", "before.rmv", "live", "--tolerance", "1GiB", status=2)
        vkrmv("diff", "before.rmv", "live")
        assert report("live")["peak_bytes"] == MIB
        program.finish()
    vkrmv("check", "live", "--max-peak", "1GiB")
