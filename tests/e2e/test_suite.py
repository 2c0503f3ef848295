"""Many captures at once: labels, a budget for each test, summaries, and a real ctest suite."""

import pytest

import mock
from harness import built, layered, run, vkrmv
from reports import play, report, valid_json


@pytest.mark.sanitized
def test_a_label_names_the_file_and_shows_in_every_view():
    play("allocate m 1MiB", output="out/%l.rmv", label="suite/case 37")
    path = "out/suite_case_37.rmv"
    found = report(path)
    assert found["label"] == found["name"] == "suite/case 37"
    assert found["process"]["command"] == [str(built("play")), "allocate m 1MiB"]
    for form in ("text", "markdown", "html"):
        assert "suite/case 37" in vkrmv("report", path, "-f", form).stdout
        assert "suite/case 37" in vkrmv("diff", path, path, "-f", form).stdout


def test_the_command_line_can_be_left_out_is_cut_if_long_and_survives_a_crash():
    found = report(play("allocate secret 1MiB", command_line="false"))
    assert found["label"] is None and found["process"]["command"] is None
    assert "secret" not in vkrmv("report", "capture.rmv").stdout

    script = "submit; " * 200 + "raise 9"
    run(built("play"), script, env=layered(mock.driver(), output="k.rmv", label="é" * 200), status=-9)
    found = report("k.rmv.journal")
    assert found["label"] == "é" * 127
    assert found["process"]["command_cut"] and script.startswith(found["process"]["command"][1])


def test_captures_without_labels_are_told_apart_by_their_arguments():
    for size, name in (("1MiB", "a"), ("2MiB", "b")):
        play(f"allocate m {size}; name m --scene tests/spec/{name}.json", output="all/")
    assert [each["name"] for each in valid_json("report", "all")["captures"]] == \
        ["play 1MiB; --scene a.json", "play 2MiB; --scene b.json"]
