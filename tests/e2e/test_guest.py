"""Programs that suspend threads, sandbox themselves, reuse stderr, or use ThreadSanitizer."""

import contextlib
import os
import re
from pathlib import Path

import pytest

import mock
from harness import BUILD, MIB, SOURCE, built, layered, need, report, run, vkrmv
from life import PLAY, Running, faults, files, messages, outcome
from life import on_mock_driver  # noqa: F401
from reports import words

FULL, BLOCKED = "the queue stayed full", "held one of the layer's locks"
# Why each scene's capture is incomplete, if it is.
INTERRUPTIONS = {"suspended": FULL, "cancelled": FULL, "handler": FULL, "profiled": FULL,
                 "deferred": BLOCKED, "fork_in_handler": None, "fork_while_suspended": None}


def test_an_interrupted_thread_holds_up_no_call_fork_or_exit_for_ever():
    env = {**faults(signal="raise"), **mock.driver(gpus="discrete,huge", handles="same")}
    with contextlib.ExitStack() as stack:  # All at once, since most wait out the limit.
        programs = {}
        for name in INTERRUPTIONS:
            os.mkdir(name)
            programs[name] = stack.enter_context(Running(
                built("interrupted"), name, cwd=name,
                env=layered(env, output="c.rmv", max_history="1MiB")))
        statuses = {name: program.process.wait() for name, program in programs.items()}
    assert statuses == dict.fromkeys(INTERRUPTIONS, 0)

    for name, loss in INTERRUPTIONS.items():
        verdict = vkrmv("check", f"{name}/c.rmv", "--max-peak", "2MiB", status=2 if loss else 0)
        assert not loss or loss in words(verdict.stdout + verdict.stderr)


@pytest.mark.parametrize("when, how, supervised", [
    ("after", "open", False), ("closed", "open", False), ("before", "cloexec", False),
    ("before", "fopen", False), ("before", "open", True)])
def test_no_message_goes_into_a_file_that_has_taken_stderrs_number(when, how, supervised):
    command = built("own_stderr"), when, how
    if supervised:
        vkrmv("run", "-o", "c.rmv", *command, env={"VKRMV_LOG_LEVEL": "debug"})
    else:
        run(*command, env=layered(output="c.rmv"))
    assert Path("own").read_text() == "mine"
    assert outcome("c.rmv") == ("exit", True, 1, MIB)


def test_messages_follow_a_shells_redirection():
    run("sh", "-c", '"$0" "allocate a 1MiB" 2>log', PLAY, env=layered(output="c.rmv"))
    assert Path("log").read_text() == f"vkrmv: wrote {Path('c.rmv').resolve()}\n"


def test_warnings_whose_hashes_collide_are_each_given_once():
    names = ["VKRMV_XAAAAAAAAAAAAAAAA", "VKRMV_XChjha3pc61nWyU0c"]
    done = run(PLAY, "instance; instance", env=layered(dict.fromkeys(names, 1)))
    assert messages(done.stderr, "warning") == [
        f'vkrmv: warning: "{name}": no such setting' for name in names]


CONTAINER = pytest.mark.parametrize("container", [[], ["harmless"]], ids=["bare", "in a container"])
CHURNED = (True, 30001, MIB + 30000 * 4096)


def sandboxed(*steps):
    return run(built("sandboxed"), *steps,
               env=layered(output="c", max_history="1MiB", stacks="true"))


@CONTAINER
@pytest.mark.parametrize("steps", ["forbid", "forbid-all", "thread forbid", "thread forbid-all"])
def test_a_filter_that_kills_on_open_loses_no_call(container, steps):
    done = sandboxed(*container, "instance", "device", *steps.split(), "allocate", "churn",
                     "trigger", "close")
    if "c.journal" in files():
        assert "seccomp filter" in messages(done.stderr, "error")[0]
        vkrmv("recover", "c.journal")
    assert outcome("c") == ("exit", *CHURNED)


@CONTAINER
@pytest.mark.parametrize("forbid", ["forbid", "forbid-all"])
def test_a_filter_before_the_device_leaves_the_program_unrecorded(container, forbid):
    steps = *container, "instance", forbid, "device", "allocate", "close"
    [message] = messages(sandboxed(*steps).stderr)
    assert "seccomp filter" in message and "nothing is recorded" in message
    vkrmv("run", "-o", "c", built("sandboxed"), *steps, status=2)
    assert files() == []


@CONTAINER
def test_the_first_thread_may_take_its_first_stack_under_a_filter(container):
    """glibc finds that thread's stack by opening a file in /proc."""
    done = vkrmv("run", "-o", "c", built("sandboxed"), *container, "instance", "aside", "device",
                 "forbid", "allocate", "allocate", "close")
    assert outcome("c") == ("exit", True, 2, 2 * MIB)
    assert "take_steps" in done.stderr


def test_run_finishes_what_a_filter_kept_the_layer_from_writing():
    vkrmv("run", "-o", "c.rmv", built("sandboxed"), "instance", "device", "forbid-all", "allocate")
    assert files() == ["c.rmv"]
    assert outcome("c.rmv") == ("exit", True, 1, MIB)


def test_a_filter_from_before_the_instance_changes_nothing():
    sandboxed("harmless", "instance", "device", "allocate", "churn", "close")
    assert files() == ["c"]
    assert outcome("c") == ("exit", *CHURNED)


def test_the_layer_imports_no_way_to_open_a_file_that_it_does_not_guard():
    [layer] = BUILD.glob("lib*/**/libVkLayer_vkrmv_capture.so")
    imports = re.findall(r" (\w*(?:open|creat|mk\w*temp|tmpfile)(?!e)\w*)@",
                         run(need("nm"), "-Du", layer).stdout)
    guarded = {"open64", "fopen64", "opendir", "dlopen", "iconv_open"}
    assert "open64" in imports and set(imports) <= guarded


@pytest.fixture(scope="module", params=["gcc", pytest.param("clang", marks=pytest.mark.large)])
def with_tsan(request, tmp_path_factory):
    program = tmp_path_factory.mktemp("tsan") / "sanitized"
    run(need(request.param), "-fsanitize=thread", "-g", "-D_GNU_SOURCE", f"-I{SOURCE}",
        SOURCE / "tests/programs/life/sanitized.c", *BUILD.glob("tests/**/libprogram_support.a"),
        "-lvulkan", "-o", program)
    # With these handles the mock takes no lock, which would order the threads.
    env = layered(mock.driver(handles="same"), output="c", max_history="1MiB", stacks="true")
    return lambda scene, **options: run(program, scene, env=env, **options)


def test_thread_sanitizer_reports_nothing_of_the_layers(with_tsan):
    assert "ThreadSanitizer" not in with_tsan("threads").stderr
    assert files() == ["c", "c.1", "c.2", "c.3"]
    assert outcome("c") == ("exit", True, 30000, 30000 * 4096)


def test_thread_sanitizer_lets_the_program_fork(with_tsan):
    assert "ThreadSanitizer" not in with_tsan("forks").stderr
    assert [outcome(name)[1:3] for name in files()] == [(True, 30000)] + [(True, 3)] * 3


def test_thread_sanitizer_still_reports_the_programs_race(with_tsan):
    errors = with_tsan("race", status=66).stderr
    assert errors.count("WARNING: ThreadSanitizer") == 1 and "'contested'" in errors
    assert report("c")["complete"]
