"""The command's frame: help, version, usage errors, CAPTURE operands and dump."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness import VKRMV, built, capture, commands, vkrmv

pytestmark = pytest.mark.sanitized


def test_version():
    assert re.fullmatch(r"vkrmv \d+\.\d+\.\d+\n", vkrmv("--version").stdout)


def test_every_command_has_help_that_fits_a_terminal():
    assert commands() == ("run report check diff export watch trigger recover dump doctor").split()
    for name in commands():
        text = vkrmv(name, "--help").stdout
        assert text.startswith(f"Usage: vkrmv {name} ")
        assert text == vkrmv("help", name).stdout
        assert max(map(len, text.splitlines())) <= 80, name


@pytest.mark.parametrize("arguments, message", [
    ([], "Usage: vkrmv COMMAND"),
    (["reprot"], "unknown command 'reprot'"),
    (["dump"], "dump needs CAPTURE"),
    (["dump", "a", "b"], "unexpected argument 'b'"),
    (["dump", "-x", "a"], "unknown option -x"),
    (["report", "a", "--form", "json"], "unknown option --form"),
    (["report", "a", "--format"], "--format needs a value"),
    (["report", "--help=me"], "--help takes no value"),
    (["dump", "absent.rmv"], "absent.rmv: cannot open: No such file"),
    (["dump", "."], "no capture"),
    (["dump", "/dev/null"], "not a regular file"),
    (["dump", "\x1b[2J"], r"\x1b[2J: cannot open"),
])
def test_misuse_is_status_2_and_names_the_cause(arguments, message):
    done = vkrmv(*arguments, status=2)
    assert message in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize("words", ["run --tokn=abc true", "report --form=abc a", "--tokn=abc",
                                   "run --allow-no-vulkan=abc true"])
def test_the_value_of_a_wrong_option_is_not_shown(words):
    [option] = [word for word in words.split() if "=" in word]
    errors = vkrmv(*words.split(), status=2).stderr
    assert option.split("=")[0] in errors and "abc" not in errors


def test_dump_has_a_line_for_each_event_and_keeps_names_as_text():
    path = capture(built("play"), r'allocate m 4096; buffer b 100; bind b m; name b a"b\x0a\x1b[0m',
                   "destroy b; free m")
    heading, *lines = vkrmv("dump", path).stdout.splitlines()
    assert 'process="play"' in heading and "ended=exit complete=true" in heading
    events = [line.split()[1] for line in lines if not line.split()[1].endswith("sample")]
    assert events == ["thread", "vulkan_heap", "memory_type", "create_device", "create_memory",
                      "create_buffer", "bind", "name", "destroy", "destroy", "destroy_device",
                      "snapshot"]
    assert any(line.endswith(r'text="a\"b\x0a\x1b[0m"') for line in lines)
    times = [float(line.split()[0]) for line in lines]
    assert times == sorted(times)


def test_a_folder_means_the_latest_capture_of_each_process():
    for name in ("first", "second"):
        capture(built("play"), "allocate m 1; label vkrmv:capture", output=f"out/{name}.rmv")
    assert len(list(Path("out").iterdir())) == 4
    files = re.findall(r'^# file="(.*?)"', vkrmv("dump", "out").stdout, re.M)
    assert files == ["out/first.rmv", "out/second.rmv"]


def test_a_name_with_an_at_sign_is_a_file_before_it_is_a_moment():
    shutil.move(capture(built("play"), "allocate m 1"), "user@host.rmv")
    vkrmv("report", "user@host.rmv")
    vkrmv("report", "user@host.rmv@end")
    assert "other@host.rmv: cannot open" in vkrmv("report", "other@host.rmv", status=2).stderr


def test_a_full_standard_output_is_an_error():
    path = capture(built("play"), "allocate m 1")
    with open("/dev/full", "w") as full:
        done = subprocess.run([VKRMV, "dump", path], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert "No space left" in done.stderr
