"""The setting `trigger_key`, with xdotool's keys on an X server of the test's own."""

import contextlib
import os
import signal
from pathlib import Path

import pytest

from harness import MIB, VKRMV, layered, need, run, vkrmv, x_server_process
from life import AWKWARD, PLAY, Running, files, messages, outcome, snapshots, wait_for, wait_until
from life import on_mock_driver  # noqa: F401

ON = {"output": "c.rmv", "trigger_key": "F12"}


def xdotool(words):
    run(need("xdotool"), *words.split())


def await_listeners(program, count):
    wait_until(lambda: program.stderr.count("trigger_key: listening") == count)


@contextlib.contextmanager
def listening(*command, env=None):
    """`play`, once it has allocated and the X server has answered."""
    with Running(*command, env={**(env or {}), "VKRMV_LOG_LEVEL": "debug"}) as program:
        program.do("allocate a 1MiB")
        await_listeners(program, 1)
        yield program


def sockets(pid):
    links = {int(path.name): os.readlink(path) for path in Path(f"/proc/{pid}/fd").iterdir()}
    return [number for number, link in links.items() if link.startswith("socket:")]


@pytest.mark.sanitized
@pytest.mark.threads
def test_each_press_triggers_once_however_short_or_long(display):
    with listening(PLAY, env=layered(**ON)) as program:
        xdotool("key F11 a keydown F12 sleep 0.9 keyup F12")  # X repeats it after 0.66 s.
        program.do("wait-file c.1.rmv; allocate b 2MiB")
        xdotool("key --delay 0 F12 F12 shift+F12")
        wait_for("c.4.rmv")
        program.finish()
        assert messages(program.stderr, "warning") == []
    assert snapshots("c.rmv") == ["key 1", "key 2", "key 3", "key 4", "exit"]
    assert outcome("c.1.rmv") == ("trigger", True, 1, MIB)
    assert outcome("c.4.rmv") == ("trigger", True, 2, 3 * MIB)


@pytest.mark.parametrize("key, wrong, right", [
    ("Shift+F1", "F1 ctrl+F1 shift+F2 shift", "Shift_R+F1"),
    ("control + alt + M", "ctrl+m alt+m", "ctrl+alt+m")])
def test_only_the_whole_combination_triggers(display, key, wrong, right):
    with listening(VKRMV, "run", "-o", "c.rmv", "--trigger-key", key, PLAY) as program:
        xdotool(f"key {wrong}")
        xdotool(f"key {right}")
        wait_for("c.1.rmv")
        program.finish()
    assert snapshots("c.rmv") == ["key 1", "exit"]


def test_the_key_follows_a_change_of_layout(monkeypatch):
    with x_server_process() as (_, name):
        monkeypatch.setenv("DISPLAY", name)
        with listening(PLAY, env=layered(output="c.rmv", trigger_key="z")):
            run("setxkbmap", "de")
            xdotool("key 29")  # The keycode that gave a y until now.
            assert snapshots(wait_for("c.1.rmv")) == ["key 1"]


def test_the_window_with_the_focus_still_gets_the_key(display):
    with Running("stdbuf", "-oL", need("xev"), "-event", "keyboard", "-event", "expose") as window:
        while not (line := window.process.stdout.readline()).startswith("Expose"):
            assert line, window.stderr
        xdotool(f"windowfocus --sync {line.split()[-1].strip(',')}")
        with listening(PLAY, env=layered(**ON)):
            xdotool("key F12 Escape")
            wait_for("c.1.rmv")
        assert "F12" in next(line for line in window.process.stdout if "keysym" in line)


@pytest.mark.parametrize("name, why", [(None, "DISPLAY is not set"), ("none", "cannot connect")])
def test_without_a_display_there_is_one_warning(name, why):
    done = run(PLAY, "allocate a 1MiB; instance; device", env=layered({"DISPLAY": name}, **ON))
    [warning] = messages(done.stderr, "warning")
    assert why in warning and outcome("c.rmv") == ("exit", True, 1, MIB)


@pytest.mark.sanitized
def test_a_server_that_hangs_or_dies_does_not_hurt():
    with x_server_process() as (server, name):
        env = layered({"DISPLAY": name}, **ON)
        with listening(PLAY, env=env) as early:
            server.send_signal(signal.SIGSTOP)
            run(PLAY, "allocate a 1MiB", env={**env, "VKRMV_OUTPUT": "late.rmv"})
            server.terminate()
            server.send_signal(signal.SIGCONT)
            wait_until(lambda: "connection to the X server is lost" in early.stderr)
            early.do("allocate b 2MiB")
            early.finish()
            assert len(messages(early.stderr, "warning")) == 1
    assert outcome("late.rmv") == ("exit", True, 1, MIB)
    assert outcome("c.rmv") == ("exit", True, 2, 3 * MIB)


def test_a_forked_child_has_its_own_connection_or_none(display):
    with listening(PLAY, env=layered(**ON)) as program:
        child = program.do("fork; print %p; wait-file go; instance; device; allocate b 2MiB; "
                           "print; wait-file end; end")
        assert (len(sockets(program.pid)), len(sockets(child))) == (1, 0)
        Path("go").touch()
        program.line()
        await_listeners(program, 2)
        xdotool("key F12")
        assert outcome(wait_for("c.1.rmv"))[3] == MIB
        assert outcome(wait_for(f"c-{child}.1.rmv"))[3] == 2 * MIB


def test_the_connection_does_not_take_a_closed_standard_stream(display):
    with Running("sh", "-c", 'exec "$0" "allocate a 1MiB; wait-file end" <&-', PLAY,
                 env=layered(**ON, log_level="debug")) as program:
        await_listeners(program, 1)
        [descriptor] = sockets(program.pid)
        assert descriptor > 2


def test_a_descriptor_that_the_program_has_closed_is_not_used_again(display):
    with listening(PLAY, env=layered(**ON)) as program:
        program.do(f"close {sockets(program.pid)[0]}")
        xdotool("key F12")
        wait_until(lambda: "the program has closed" in program.stderr)
        program.finish()
    assert files() == ["c.rmv"]


@pytest.mark.parametrize("scene", ["end_main_thread", "wait_for_signal"])
def test_the_thread_changes_nothing_for_an_awkward_program(display, scene):
    run(AWKWARD, scene, env=layered(**ON))
    assert outcome("c.rmv")[:2] == ("exit", True)


def test_without_the_setting_there_is_no_connection(display):
    with Running(PLAY, env=layered(output="c.rmv")) as program:
        assert sockets(program.do("allocate a 1MiB")) == []


def test_run_refuses_what_is_not_a_key():
    assert "not a key" in vkrmv("run", "--trigger-key", "Hyper+F1", PLAY, status=2).stderr
    assert files() == []
