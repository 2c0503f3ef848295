"""A capture replaces only a capture or an empty file, and never another test's."""

import os
import shutil
from pathlib import Path

import pytest

import mock
from harness import MIB, VKRMV, capture, layered, report, run, vkrmv
from life import PLAY, Running, crash, files, wait_for
from life import on_mock_driver  # noqa: F401
from reports import valid_json

ONE = "allocate a 1MiB"
TRIGGER = "label vkrmv:capture"


def two_gpus():
    return mock.driver(gpus="discrete,integrated")


def peaks(folder):
    """In MiB, of each file by itself."""
    return sorted(report(path)["peak_bytes"] // MIB for path in Path(folder).iterdir())


@pytest.mark.parametrize("output", ["game", "%e", "link", "notes", "profile.rgp", "k.journal"])
def test_run_refuses_an_output_that_is_not_a_capture(output):
    shutil.copy(PLAY, "game")
    os.symlink("game", "link")
    Path("notes").write_text("mine")
    Path("profile.rgp").write_text("AMD_RDF and more")
    crash(ONE, "k")
    before = {name: Path(name).read_bytes() for name in files()}
    vkrmv("run", "-o", output, "./game", "touch started", ONE, status=2)
    assert {name: Path(name).read_bytes() for name in files()} == before
    vkrmv("recover", ".")


@pytest.mark.parametrize("content", ["", "AMD_RDF cut short"])
@pytest.mark.parametrize("ending, status", [("exit", 0), ("raise 9", 137)])
def test_an_empty_file_or_a_damaged_capture_is_replaced(content, ending, status):
    Path("c.rmv").write_text(content)
    vkrmv("run", "-o", "c.rmv", PLAY, ONE, ending, status=status)
    assert files() == ["c.rmv"] and report("c.rmv")["peak_bytes"] == MIB


def test_recover_replaces_an_empty_file_that_it_is_given():
    crash(ONE, "k.rmv")
    Path("c.rmv").touch()
    vkrmv("recover", "k.rmv", "-o", "c.rmv")
    assert report("c.rmv")["peak_bytes"] == MIB


@pytest.mark.sanitized
@pytest.mark.parametrize("name", ["c", "c.1", "c-gpu1"])
@pytest.mark.parametrize("when", ["before", "meanwhile"])
def test_the_layer_takes_another_name(name, when):
    env = layered(two_gpus(), output="out/c")
    os.mkdir("out")
    mine = Path("out", name)
    if when == "before":
        mine.write_text("mine")
        os.utime(mine, (1, 1))
    with Running(PLAY, env=env) as program:
        program.do(f"{ONE}; device gpu=1; allocate b 2MiB; use 0")
        if when == "meanwhile":
            mine.write_text("mine")
        program.do(TRIGGER)
        program.finish()
    assert mine.read_text() == "mine"
    mine.unlink()
    assert peaks("out") == [1, 1, 2]


def test_run_keeps_a_file_that_took_the_name_of_a_crashed_process():
    script = f'"$0" "{ONE}; touch ready; wait-file c; raise 9" & ' \
             "until [ -e ready ]; do sleep 0.01; done; " \
             "echo mine >new; touch -d @1 new; mv new c; wait"
    vkrmv("run", "-o", "c", "--max-peak", "1", "sh", "-c", script, PLAY, status=1)
    assert Path("c").read_text() == "mine\n"


def test_a_file_that_replaced_an_interim_capture_is_not_deleted():
    with Running(PLAY, env=layered(two_gpus(), output="c")) as program:
        program.do("device; destroy-device")
        os.remove(wait_for("c"))
        Path("c").write_text("mine")
        program.do(f"device gpu=1; {ONE}")
        program.finish()
    assert Path("c").read_text() == "mine"


@pytest.mark.parametrize("command", [[], [VKRMV, "run"]], ids=["layer", "run"])
def test_a_settings_file_destroys_nothing(command):
    mine = [Path.home() / "thesis.txt", Path.home() / ".bashrc"]
    for path in mine:
        path.write_text("mine")
        os.utime(path, (1, 1))
    Path("vk_layer_settings.txt").write_text(
        "vkrmv_capture.trigger_file = ~/thesis.txt\nvkrmv_capture.output = ~/.bashrc\n")
    run(*command, PLAY, ONE, env=layered(), status=2 if command else 0)
    assert [path.read_text() for path in mine] == ["mine", "mine"]


def test_the_doctor_knows_such_an_output():
    Path("notes").write_text("mine")
    assert "not a capture" in vkrmv("doctor", env={"VKRMV_OUTPUT": "notes"}, status=2).stdout


def test_a_trigger_file_with_content_stays_and_triggers_when_it_changes():
    with Running(PLAY, env=layered(output="out/c.rmv", trigger_file="now")) as program:
        program.do(ONE)
        for number in (1, 2):
            Path("new").write_text("go")
            os.utime("new", (number, number))
            os.rename("new", "now")
            wait_for(f"out/c.{number}.rmv")
        program.finish()
    assert Path("now").read_text() == "go"
    assert files("out") == ["c.1.rmv", "c.2.rmv", "c.rmv"]


@pytest.mark.sanitized
@pytest.mark.parametrize("labels", [
    ("blit[w<h]", "blit[w>h]"), ("a b", "a_b"), ("x" * 96 + "1", "x" * 96 + "2"),
    ("é" * 200 + "1", "é" * 200 + "2"), (None, "play"),
], ids=["characters", "space", "96 bytes", "255 bytes", "none"])
def test_two_labels_never_share_a_file_and_each_replaces_its_own(labels):
    for sizes in ((1, 2), (3, 4)):
        for label, size in zip(labels, sizes):
            capture(PLAY, f"allocate a {size}MiB", output="out/%l.rmv", label=label)
        assert peaks("out") == list(sizes)
    assert len({each["label"] for each in valid_json("report", "out")["captures"]}) == 2


def test_nor_does_a_label_take_the_name_of_one_that_crashed():
    run(PLAY, ONE, "raise 9", env=layered(output="%l.rmv", label="a<b"), status=-9)
    capture(PLAY, "allocate a 2MiB", output="%l.rmv", label="a>b")
    vkrmv("recover", ".")
    assert report("a_b.rmv")["label"] == "a<b" and peaks(".") == [1, 2]


@pytest.mark.parametrize("by_label", [False, True])
@pytest.mark.parametrize("order", [1, -1])
def test_a_triggers_file_and_another_tests_capture_never_share_a_name(by_label, order):
    for name, script in [("case", f"{ONE}; {TRIGGER}"), ("case.1", "allocate a 2MiB")][::order]:
        vkrmv("run", "-o", "out/%l.rmv" if by_label else f"out/{name}.rmv", "--label", name, PLAY,
              script)
    assert peaks("out") == [1, 1, 2]
    assert report("out/case.1.rmv")["peak_bytes"] == 2 * MIB
