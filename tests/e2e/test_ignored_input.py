"""What a command cannot honour it refuses, and nothing that it was given goes unjudged."""

import shutil
from pathlib import Path

import pytest

from harness import MIB, vkrmv
from reports import play, words


@pytest.fixture(autouse=True)
def captures():
    play("allocate a 1MiB; free a", "small.rmv")
    play("allocate a 64MiB; free a", "large.rmv")


@pytest.mark.parametrize("name", ["small.cap", "OTHER.RMV"])
def test_a_capture_with_an_odd_name_does_not_turn_others_into_baselines(name):
    shutil.copy("small.rmv", name)
    vkrmv("check", "--max-peak", 2 * MIB, "--baseline", "small.rmv", "large.rmv", name, status=1)


@pytest.mark.parametrize("command, cause", [
    ("check small.rmv --max-peak 1 --annotate -f json", "the JSON needs -o"),
    ("check small.rmv --max-peak 1 --junit - -f json", "the JSON needs -o"),
    ("check small.rmv --max-peak 1 -o result.html", "format that cannot be written"),
    ("check small.rmv --max-peak 1 --baseline large.rmv@end", "@MOMENT"),
    ("check small.rmv --init --budget a.ini --budget b.ini", "--budget once"),
    ("report small.rmv -o result.csv", "format that cannot be written"),
    ("report small.rmv -f json --section leaks", "--section is for text"),
    ("report small.rmv --section groups", "needs --group-by")])
def test_what_would_be_ignored_or_garbled_is_refused(command, cause):
    assert cause in vkrmv(*command.split(), status=2).stderr


def test_the_ending_chooses_the_format_in_any_case():
    vkrmv("report", "small.rmv", "-o", "result.JSON")
    assert Path("result.JSON").read_text().startswith("{")


def test_a_damaged_legacy_capture_may_be_replaced():
    vkrmv("export", "small.rmv", "--to", "rmv-legacy", "-o", "old.rmv")
    Path("old.rmv").write_bytes(Path("old.rmv").read_bytes()[:-50])
    vkrmv("run", "--allow-no-vulkan", "-o", "old.rmv", "--", "true")


def test_a_leak_without_memory_is_not_said_to_be_zero():
    play("buffer b 256", "unbound.rmv")
    said = words(vkrmv("check", "small.rmv", "unbound.rmv", "--max-leaked", 0, status=1).stdout)
    assert "leaked is resources without memory (limit 0)" in said
