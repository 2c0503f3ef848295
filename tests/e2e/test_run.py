"""vkrmv run: its flags, its exit status, and how it passes on signals and the terminal."""

import fcntl
import os
import pty
import re
import shlex
import shutil
import signal
import subprocess
import sys
import termios
from pathlib import Path

import pytest

import mock
from harness import MIB, TIMEOUT, VKRMV, environment, in_namespace, need, report, run, vkrmv
from life import PLAY, Running, default_signals, faults, files, outcome, wait_for, wait_until
from life import on_mock_driver  # noqa: F401
from reports import words

ONE = "allocate a 1MiB"


def variables(*flags, **options):
    """The settings that the command is started with."""
    lines = vkrmv("run", *flags, "env", status=2, **options).stdout.splitlines()
    return dict(line.split("=", 1) for line in lines if line.startswith("VKRMV_"))


def shell(script, *flags, **options):
    return vkrmv("run", "-o", "out/c.rmv", *flags, "sh", "-c", script, PLAY, **options)


def outcomes(folder="out"):
    return sorted(outcome(path) for path in Path(folder).iterdir())


@pytest.mark.sanitized
def test_the_summary_goes_to_stderr_and_the_streams_are_the_commands(tmp_path_factory):
    temporary = tmp_path_factory.mktemp("tmp")
    done = vkrmv("run", PLAY, input=f"{ONE}; print hello", env={"TMPDIR": temporary})
    assert done.stdout == "hello\n"
    [name] = files()
    assert name.startswith("play_") and name in done.stderr and "1.00 MiB" in done.stderr
    assert files(temporary) == []


def test_a_long_capture_is_written_once_unless_a_script_could_miss_it():
    script = f"{ONE}; churn 200000"
    done = vkrmv("run", "-o", "out/c.rmv", "--log-level=info", PLAY, script)
    assert "wrote" not in done.stderr and files("out") == ["c.rmv"]
    found = report("out/c.rmv")
    assert (found["ended"], found["complete"], found["leaked_bytes"]) == ("exit", True, MIB)

    assert "wrote" in shell(f'"$0" "{script}" && test -f out/c.rmv', "--log-level=info").stderr


def test_flags_become_settings(workspace):
    given = variables("--frames", "1,2", "--stacks=no", "--real-addresses", "--max-history", "2g",
                      "--trigger-file", "go", "-o", "out/%p.rmv", env={"VKRMV_FRAMES": 5})
    assert {"VKRMV_FRAMES": "1,2", "VKRMV_STACKS": "no", "VKRMV_REAL_ADDRESSES": "true",
            "VKRMV_MAX_HISTORY": "2g", "VKRMV_TRIGGER_FILE": f"{workspace}/go",
            "VKRMV_OUTPUT": f"{workspace}/out/%p.rmv"}.items() <= given.items()
    assert variables("-o", "~/c.rmv")["VKRMV_OUTPUT"] == "~/c.rmv"


def test_stacks_are_on_unless_the_user_says_otherwise():
    def has_stacks(**options):
        vkrmv("run", "-o", "c.rmv", "sh", "-c", f"cd / && {PLAY} '{ONE}'", **options)
        return " stack " in vkrmv("dump", "c.rmv").stdout

    assert has_stacks()
    assert not has_stacks(env={"VK_VKRMV_CAPTURE_STACKS": "off"})
    Path("vk_layer_settings.txt").write_text("vkrmv_capture.stacks = false\n")
    assert not has_stacks()


def test_a_bad_variable_that_run_replaces_still_gets_its_one_warning():
    assert vkrmv("run", PLAY, ONE, env={"VKRMV_STACKS": "maybe"}).stderr.count("maybe") == 1


@pytest.mark.parametrize("ending", ["", "raise 9"])
def test_symbols_are_stored_in_every_file(ending):
    Path("copy").write_bytes(PLAY.read_bytes())
    os.chmod("copy", 0o755)
    vkrmv("run", "-o", "c.rmv", "./copy", ONE, "label vkrmv:capture; wait-file c.1.rmv", ending,
          status=137 if ending else 0)
    os.remove("copy")
    for name in ("c.1.rmv", "c.rmv"):
        assert "run_allocate" in vkrmv("report", name, "--full").stdout


@pytest.mark.parametrize("flags, cause", [
    (["--frames", "soon"], '--frames "soon"'),
    (["--max-peak", "1,500 MB"], "1,500 MB"),
    (["--budget", "missing.ini"], "missing.ini"),
    (["--wait", "long"], "recording|all|none"),
    (["--max-peak", "1GiB", "--capture-at-exit=false"], "capture_at_exit"),
])
def test_mistakes_are_refused_before_the_command_starts(flags, cause):
    assert cause in vkrmv("run", *flags, "touch", "started", status=2).stderr
    assert files() == []


@pytest.mark.parametrize("script, limit, status", [
    (ONE, "1MiB", 0), (ONE, "1023KiB", 1), (f"{ONE}; exit 7", "1KiB", 7),
    (f"{ONE}; raise 15", "1GiB", 143), ("exit 7", "1GiB", 7),
])
def test_exit_status(script, limit, status):
    vkrmv("run", "--max-peak", limit, "--", PLAY, script, status=status)


@pytest.mark.parametrize("limits", [[], ["--max-peak", "1GiB", "--junit", "r.xml"]])
@pytest.mark.parametrize("command, cause, status", [
    (["true"], "never loaded", 2),
    ([PLAY, "instance"], "play loaded the layer, but no process created a Vulkan device", 2),
    (["--process", "game*", PLAY, ONE], "play used Vulkan, but does not match", 2),
    (["./missing"], "cannot run ./missing", 127),
    (["/dev/null"], "cannot run /dev/null", 126),
    (["sh", "-c", f"{PLAY} '{ONE}'; rm *.rmv"], "is gone", 2),
])
def test_nothing_captured(limits, command, cause, status):
    assert cause in vkrmv("run", *limits, *command, status=status).stderr
    assert not limits or cause in Path("r.xml").read_text()


def test_no_file_is_fine_if_none_was_asked_for():
    assert "no trigger fired" in vkrmv("run", "--capture-at-exit=false", PLAY, ONE).stderr


def test_an_incomplete_capture_is_status_2():
    done = vkrmv("run", "--max-history", "1MiB", "env",
                 *(f"{name}={value}" for name, value in faults(threads=0).items()),
                 PLAY, "churn 10000", status=2)
    assert "incomplete" in done.stderr.split("wrote")[-1].split("\n", 1)[1].lower()


def test_only_its_own_captures_are_judged():
    vkrmv("run", "-o", "out/", PLAY, "allocate a 1GiB")
    vkrmv("run", "-o", "out/", "--max-peak", "1MiB", PLAY, ONE)
    assert len(files("out")) == 2


@pytest.mark.sanitized
def test_every_child_is_finished_and_judged():
    shell('"$0" "allocate a 1MiB"; "$0" "allocate a 2MiB; raise 9"; cd /; "$0" "allocate a 3MiB"',
          "--max-peak", "2.5MiB", status=1)
    assert outcomes() == [("exit", True, 1, MIB), ("exit", True, 1, 3 * MIB),
                          ("killed", True, 1, 2 * MIB)]


def test_children_agree_on_the_folder_whatever_it_is_called():
    os.mkdir("100%p é")
    vkrmv("run", "sh", "-c", f"cd /; {PLAY} '{ONE}'", cwd="100%p é")
    assert outcomes("100%p é") == [("exit", True, 1, MIB)]


def test_a_killed_program_replaces_an_older_file_like_any_other():
    vkrmv("run", "-o", "c.rmv", PLAY, ONE)
    vkrmv("run", "-o", "c.rmv", PLAY, "allocate a 2MiB; raise 9", status=137)
    assert files() == ["c.rmv"]
    assert outcome("c.rmv") == ("killed", True, 1, 2 * MIB)


@pytest.mark.parametrize("ending", ["exit", "raise 9"])
@pytest.mark.parametrize("script, expected", [
    ("device; device gpu=1; allocate b 2MiB", {"c.rmv": 2 * MIB}),
    (f"{ONE}; device gpu=1", {"c.rmv": MIB}),
    ("device; device gpu=1", {"c.rmv": 0}),
    (f"{ONE}; device gpu=1; allocate b 2MiB", {"c.rmv": MIB, "c-gpu1.rmv": 2 * MIB}),
])
def test_only_gpus_that_were_used_get_files(script, expected, ending):
    vkrmv("run", "-o", "c.rmv", PLAY, script, ending, status=0 if ending == "exit" else 137,
          env=mock.driver(gpus="discrete,integrated"))
    assert {name: report(name)["peak_bytes"] for name in files()} == expected


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR2])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_signals_are_passed_on(send, number):
    with Running(VKRMV, "run", "-o", "c.rmv", PLAY) as runner:
        runner.do(ONE)
        send(runner.pid, number)
        runner.wait(128 + number)
    assert files() == ["c.rmv"]
    assert outcome("c.rmv") == ("killed", True, 1, MIB)


def test_killing_run_kills_the_command_and_leaves_its_journal(workspace):
    with Running(VKRMV, "run", "-o", "c.rmv", PLAY, env={"TMPDIR": workspace}) as runner:
        runner.do(ONE)
        runner.kill()
        wait_until(lambda: vkrmv("recover", "c.rmv", status=None).returncode == 0)
    assert outcome("c.rmv") == ("killed", True, 1, MIB)


def test_the_command_inherits_signal_dispositions_and_descriptors():
    def prepare():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    for command in (["grep", "^Sig[BI]", "/proc/self/status"], ["ls", "/proc/self/fd"]):
        assert vkrmv("run", *command, preexec_fn=prepare, status=2).stdout == \
            run(*command, preexec_fn=prepare).stdout


@pytest.mark.parametrize("event, status", [("ctrl-c", 130), ("hang-up", 129)])
def test_a_terminal(event, status):
    def take_terminal():
        default_signals()
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)

    master, terminal = pty.openpty()
    with open(master, "wb", 0) as keyboard, subprocess.Popen(
            [VKRMV, "run", "-o", "c.rmv", PLAY], stdin=terminal, stdout=terminal, stderr=terminal,
            start_new_session=True, preexec_fn=take_terminal, env=environment()) as runner:
        os.close(terminal)
        keyboard.write(f"{ONE}; touch ready; wait-file never\n".encode())
        wait_for("ready")
        keyboard.write(b"\x03") if event == "ctrl-c" else keyboard.close()
        assert runner.wait(TIMEOUT) == status
    assert outcome("c.rmv") == ("killed", True, 1, MIB)


LAUNCHER = (f"{PLAY} '{ONE}; touch ready; print %p; wait-file go; allocate b 2MiB' & "
            "until [ -e ready ]; do sleep 0.01; done")


def launch(*flags, script=LAUNCHER):
    return Running(VKRMV, "run", "-o", "c.rmv", *flags, "sh", "-c", script)


def test_a_launchers_game_is_waited_for():
    with launch("--max-peak", "2MiB") as runner:
        pid = runner.line()
        wait_until(lambda: f"waiting for process {pid}" in runner.stderr)
        Path("go").touch()
        runner.wait(1)
    assert outcome("c.rmv") == ("exit", True, 2, 3 * MIB)


def test_a_signal_while_waiting_goes_to_the_game():
    with launch() as runner:
        wait_until(lambda: "waiting for process" in runner.stderr)
        os.kill(runner.pid, signal.SIGTERM)
        runner.wait(143)
    assert outcome("c.rmv") == ("killed", True, 1, MIB)


@pytest.mark.parametrize("limits, status", [([], 0), (["--max-peak", "1GiB"], 2)])
def test_a_game_that_is_not_waited_for_has_no_verdict_and_finishes_alone(limits, status):
    with launch("--wait", "none", *limits) as runner:
        runner.wait(status)
        assert "is still running" in runner.stderr
        Path("go").touch()
        wait_until(lambda: not Path("c.rmv.journal").exists())
    assert outcome("c.rmv") == ("exit", True, 2, 3 * MIB)


def test_a_game_that_is_slow_to_start_needs_wait_all():
    with launch("--wait", "all", script=f"{PLAY} 'wait-file go; {ONE}' &") as runner:
        wait_until(lambda: "waiting for process" in runner.stderr)
        Path("go").touch()
        runner.wait()
    assert outcome("c.rmv") == ("exit", True, 1, MIB)


def test_a_daemon_is_not_waited_for():
    with launch(script=f"sleep 1000 & {PLAY} '{ONE}'") as runner:
        runner.wait()
        assert "waiting" not in runner.stderr


def test_a_dead_process_is_finished_while_the_command_runs():
    script = f"{PLAY} 'device; device gpu=1; allocate b 2MiB; raise 9'; read line; true"
    with Running(VKRMV, "run", "-o", "c.rmv", "--max-peak", "1MiB", "sh", "-c", script,
                 env=mock.driver(gpus="discrete,integrated")) as runner:
        wait_until(lambda: files() == ["c.rmv"])
        assert outcome("c.rmv") == ("killed", True, 1, 2 * MIB)
        runner.finish(1)
        assert "1 of 1 limit exceeded" in words(runner.stderr)


def assert_not_judged(done, cause):
    assert done.returncode == 2 and "Passed" not in done.stderr
    assert re.search(rf"process \d+ is not judged.*: {cause}", done.stderr)


@pytest.mark.sanitized
@pytest.mark.parametrize("first", [f'"$0" "{ONE}"', "true"], ids=["one of two", "the only one"])
def test_a_child_that_can_write_nothing_is_heard_of(first):
    # Python's subprocess closes the descriptors that it does not know.
    starter = "import subprocess, sys; subprocess.run(sys.argv[1:])"
    script = f'{first}; {sys.executable} -c "{starter}" prlimit --fsize=0 "$0" "{ONE}"'
    assert_not_judged(shell(script, "--max-peak", "1GiB", status=None), "File too large")


def test_children_that_find_the_temporary_folder_full_are_heard_of(workspace):
    os.mkdir("tmp")
    script = f'''mount -t tmpfs -o size=4k tmp tmp; "$0" run -o out/ --stacks=no --max-peak 1GiB \\
                 sh -c 'for i in $(seq 40); do "$0" "{ONE}"; done' "$1"'''
    done = run(*in_namespace("-rm", script), VKRMV, PLAY, env={"TMPDIR": workspace / "tmp"},
               status=None)
    assert_not_judged(done, "No space left")
    shutil.rmtree("out")


def test_a_child_with_another_temporary_folder_is_heard_of(workspace):
    os.mkdir("tmp")
    child = in_namespace("-rm", f'mount -t tmpfs tmp tmp; "$0" "{ONE}"')
    done = shell(f'"$0" "{ONE}"; {shlex.join(child)} "$0"', "--max-peak", "1GiB",
                 env={"TMPDIR": workspace / "tmp"}, status=None)
    assert_not_judged(done, "No such file")


@pytest.mark.skipif(os.geteuid() != 0, reason="changing user needs root")
def test_a_child_of_another_user_is_heard_of():
    # It may read the build wherever that is, but write only as that user.
    other = f"{need('setpriv')} --reuid 65534 --inh-caps +dac_read_search " \
            "--ambient-caps +dac_read_search"
    done = shell(f'"$0" "{ONE}"; {other} "$0" "{ONE}"', "--max-peak", "1GiB", status=None)
    assert_not_judged(done, "Permission denied")


def test_a_child_without_a_network_is_judged():
    child = in_namespace("-rn", '"$0" "allocate a 2MiB"')
    shell(f'"$0" "{ONE}"; {shlex.join(child)} "$0"', "--max-peak", "1MiB", status=1)


@pytest.mark.parametrize("flags, dxvk, vkd3d, shown", [
    ([], None, None, "unset/unset"), ([], "hang", "dxr", "hang/dxr"),
    (["--d3d-names"], None, None, "capture/debug_utils"),
    (["--d3d-names"], "hang", "dxr", "hang/dxr,debug_utils"),
])
def test_direct3d_is_put_in_debug_mode_only_on_request(flags, dxvk, vkd3d, shown):
    done = vkrmv("run", *flags, "sh", "-c", 'echo "${DXVK_DEBUG-unset}/${VKD3D_CONFIG-unset}"',
                 env={"DXVK_DEBUG": dxvk, "VKD3D_CONFIG": vkd3d}, status=2)
    assert done.stdout.strip() == shown
