"""Which files a capture gets, and that making them is safe."""

import os
import re
import shutil
import socket
from pathlib import Path

import pytest

from harness import MIB, built, capture, layered, report, run, vkrmv
from life import PLAY, Running, crash, files, messages, outcome
from life import on_mock_driver  # noqa: F401

ONE = "allocate a 1MiB"
DEFAULT = r"play_\d{8}-\d{6}_PID\.rmv"


def peaks():
    return {name: report(name)["peak_bytes"] // MIB for name in files()}


@pytest.mark.parametrize("output, expected", [
    (None, DEFAULT), ("there", f"there/{DEFAULT}"), ("a/b/", f"a/b/{DEFAULT}"),
    ("%e/%p-%r-%h%%.rmv", rf"play/PID-3-{re.escape(socket.gethostname())}%\.rmv"),
    ("two words/é", "two words/é"),
])
def test_patterns_and_folders(output, expected):
    os.mkdir("there")
    done = run(PLAY, ONE, "print %p", env=layered({"PMI_RANK": 3}, output=output))
    [path] = [path for path in Path().rglob("*") if path.is_file()]
    assert re.fullmatch(expected.replace("PID", done.stdout.strip()), str(path))
    assert done.stderr == f"vkrmv: wrote {path.resolve()}\n"


def test_a_literal_name_replaces_an_older_file():
    for size in (1, 2, 3):
        capture(PLAY, f"allocate a {size}MiB", output="c.rmv")
        assert peaks() == {"c.rmv": size}


def test_processes_alive_together_never_share_a_name():
    env = layered(output="c.rmv")
    with Running(PLAY, env=env) as first, Running(PLAY, env=env) as second, \
            Running(PLAY, env=env) as late:
        late.do("sleep 30")  # A process's start is known only to a tick of the clock.
        first.do("allocate a 1MiB; label vkrmv:capture")
        second.do("allocate a 2MiB; label vkrmv:capture")
        second.finish()
        first.finish()
        late.do("allocate a 3MiB")
        late.finish()
    assert peaks() == {"c.rmv": 1, "c.1.rmv": 1, f"c-{second.pid}.rmv": 2,
                       f"c-{second.pid}.1.rmv": 2, f"c-{late.pid}.rmv": 3}


@pytest.mark.parametrize("output", ["c.rmv", "%e_%t.rmv"])
@pytest.mark.parametrize("separator", ["&", ";"], ids=["at once", "one by one"])
def test_several_processes_in_one_second_under_run(output, separator):
    script = "".join(f'"$0" "allocate a {size}MiB" {separator} ' for size in range(1, 7))
    vkrmv("run", "-o", output, "--stacks=no", "sh", "-c", script + "wait", PLAY)
    assert sorted(peaks().values()) == list(range(1, 7))
    for name in files()[1:]:
        os.remove(name)


def test_a_crashed_runs_journal_is_never_replaced():
    for size in (1, 2):
        crash(f"allocate a {size}MiB", "c.rmv")
    crashed = {name: Path(name).read_bytes() for name in files()}
    capture(PLAY, "allocate a 3MiB", output="c.rmv")
    assert {name: Path(name).read_bytes() for name in crashed} == crashed
    vkrmv("recover", ".")
    assert peaks()["c.rmv"] == 3
    assert sorted(peaks().values()) == [1, 2, 3]


@pytest.mark.parametrize("umask, mode", [(0, 0o644), (0o077, 0o600)])
def test_permissions(umask, mode):
    def mode_of(path):
        return os.stat(path).st_mode & 0o7777

    with Running(PLAY, env=layered(output="c.rmv"), umask=umask) as program:
        vkrmv("trigger", program.do(ONE))
        assert mode_of("c.rmv.journal") == 0o600
        program.kill()
    vkrmv("recover", ".", umask=umask)
    assert mode_of("c.1.rmv") == mode_of("c.rmv") == mode


@pytest.mark.parametrize("target_exists", [False, True])
@pytest.mark.parametrize("planted", ["c.rmv", "c.1.rmv", "c.rmv.journal", "now"])
def test_a_planted_link_is_not_followed(planted, target_exists):
    if target_exists:
        Path("victim").write_text("precious")
    os.symlink("victim", planted)
    capture(PLAY, ONE, "label vkrmv:capture", output="c.rmv", trigger_file="now")
    assert Path("victim").read_text() == "precious" if target_exists else "victim" not in files()
    assert os.path.islink(planted) or not target_exists
    [name] = [name for name in files()
              if re.fullmatch(r"c(-\d+)?\.rmv", name) and not os.path.islink(name)]
    assert outcome(name) == ("exit", True, 1, MIB)


def test_a_set_gid_program_ignores_its_environment():
    groups = [65534] if os.geteuid() == 0 else set(os.getgroups()) - {os.getgid()}
    if not groups:
        pytest.skip("making a set-gid program needs root or a second group")
    program = Path(shutil.copy(built("privileged"), ".")).resolve()
    os.chown(program, -1, min(groups))
    program.chmod(0o2750)
    Path("vk_layer_settings.txt").write_text("vkrmv_capture.output = from-file.rmv\n")
    Path("log").touch()
    Path("now").touch()

    done = run(program, status=None, env=layered(output="chosen.rmv", trigger_file="now",
                                                 run_log=Path("log").resolve()))
    program.unlink()
    if done.returncode == 77:
        pytest.skip("set-gid has no effect here")
    [path] = Path().glob("*.rmv")
    assert path.name.startswith("privileged_")
    assert outcome(path) == ("exit", True, 1, 4096)
    assert Path("log").read_text() == "" and Path("now").exists()


def test_marks_go_before_an_extension_in_capitals():
    script = f'"$0" "{ONE}; label vkrmv:capture"; "$0" "{ONE}; print %p"'
    pid = vkrmv("run", "-o", "game.RMV", "sh", "-c", script, PLAY).stdout.strip()
    assert files() == [f"game-{pid}.RMV", "game.1.RMV", "game.RMV"]


WRITERS = {
    "run": ["run", "-o", "link", PLAY, ONE],
    "trigger": ["run", "-o", "t", PLAY, ONE, "label vkrmv:capture"],
    "recover": ["recover", "crashed.journal", "-o", "link"],
    "legacy": ["export", "c", "--to", "rmv-legacy", "-o", "link"],
    "csv": ["export", "c", "--to", "csv", "-o", "link"],
    "report": ["report", "c", "-o", "link"],
    "junit": ["check", "c", "--max-peak", "1GiB", "--junit", "link"],
}


@pytest.mark.parametrize("target", ["pipe", "descriptor", "closed descriptor"])
@pytest.mark.parametrize("writer", WRITERS)
def test_a_link_to_a_stream_is_never_replaced(writer, target):
    capture(PLAY, ONE, output="c")
    crash(ONE, "crashed")
    os.mkfifo("pipe")
    with open("pipe", "r+b", 0) as pipe, open("file", "w") as file:
        os.set_blocking(pipe.fileno(), False)
        number = file.fileno() if target == "descriptor" else 999
        os.symlink("/proc/self/fd", "fd")
        os.symlink("pipe" if target == "pipe" else f"fd/{number}", "stream")
        links = {"link": "stream", "t.1": "stream"}
        for name, leads_to in links.items():
            os.symlink(leads_to, name)
        done = vkrmv(*WRITERS[writer], pass_fds=[file.fileno()], status=None)
        written = pipe.read(1) or Path("file").read_bytes()

    assert {name: os.readlink(name) for name in links} == links and os.path.islink("stream")
    streams = writer in ("csv", "report", "junit") and target != "closed descriptor"
    assert bool(written) == streams
    assert bool(messages(done.stderr, "error")) != streams
    assert done.returncode == (0 if streams or writer == "trigger" else 2)


@pytest.mark.parametrize("target", ["pipe", "/proc/self/fd/{}"])
def test_nor_does_the_rmt_library_replace_one(target):
    os.mkfifo("pipe")
    with open("file", "w") as file:
        os.symlink(target.format(file.fileno()), "link")
        done = run(built("rmt_chaos"), "link", 1, 10, pass_fds=[file.fileno()], status=None)
    assert done.returncode and os.path.islink("link")
    run(built("rmt_chaos"), "file", 1, 10)
