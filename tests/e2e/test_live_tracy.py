"""The setting `tracy`, with Tracy's real client and with a stand-in for its other builds."""

import contextlib
import socket
import sys
from pathlib import Path

import pytest

import amdgpu
import mock
import tracy_viewer
from harness import GIB, MIB, TIMEOUT, VKRMV, built, conda, layered, need, report, run
from life import AWKWARD, PLAY, Running, files, messages, outcome, wait_until
from life import on_mock_driver  # noqa: F401
from tracy_viewer import Session, Viewer

ON_DEMAND, MANUAL = built("libtracy_on_demand.so"), built("libtracy_manual.so")
HEAP, RESOURCES = "Heap: invisible", "Buffers and images"
ON = {"output": "c.rmv", "tracy": "on"}
# Left to itself, the client would use the kernel's tracing, and refuse some virtual processors.
CLIENT_SETTINGS = {"TRACY_NO_SYS_TRACE": 1, "TRACY_NO_INVARIANT_CHECK": 1, "TRACY_ONLY_IPV4": 1,
                   "TRACY_ONLY_LOCALHOST": 1, "TRACY_PORT": tracy_viewer.PORT, "TRACY_NO_EXIT": 1}


@contextlib.contextmanager
def with_real_client(*command, env, launcher=()):
    """Yields the program, and a function that connects a viewer. The exit waits for that one."""
    client = conda(tracy_viewer.PACKAGE) / "lib/libTracyClient.so"
    isolate = (need("unshare"), "--map-root-user", "--net")
    if run(*isolate, "true", status=None).returncode:
        pytest.skip("no network namespace can be made here")
    ours, theirs = socket.socketpair()
    with ours, Running(*isolate, sys.executable, "-B", tracy_viewer.__file__, theirs.fileno(),
                       *launcher, "env", f"LD_PRELOAD={client}:{env.get('LD_PRELOAD', '')}",
                       *command, env={**CLIENT_SETTINGS, **env},
                       pass_fds=[theirs.fileno()]) as program:
        theirs.close()
        with socket.socket(fileno=socket.recv_fds(ours, 1, 1)[1][0]) as inside:
            def connect():
                wait_until(lambda: program.process.poll() is not None or
                           not inside.connect_ex(("127.0.0.1", tracy_viewer.PORT)))
                inside.settimeout(TIMEOUT)
                return Viewer(inside)

            yield program, connect


def tally(sizes):
    return {"count": len(sizes), "bytes": sum(sizes)}


@pytest.mark.large
def test_a_late_viewer_gets_the_reports_totals_whatever_the_handles():
    with with_real_client(
            PLAY, "allocate leak 3MiB; buffer b 64KiB; bind b leak; allocate s 1MiB type=system",
            "device; allocate big 5GiB; image i 64 64; bind i big; destroy i",
            "threads 4; churn 200; end; free big; destroy-device",
            "device gpu=1; allocate other 2MiB; print %p",
            launcher=(VKRMV, "run", "--tracy", "-o", "c.rmv", "--"),
            env=mock.driver(gpus="discrete,discrete", handles="same")) as (program, connect):
        pid = int(program.line())
        session = connect().finish()
        program.wait()

    entry = report("c.rmv")
    assert tally(session.created[HEAP] + session.created["Heap: system"]) == \
        entry["created"]["allocations"]
    assert tally(session.created[RESOURCES]) == {
        key: entry["created"]["buffers"][key] + entry["created"]["images"][key]
        for key in ("count", "bytes")}
    assert session.left() == {HEAP: [3 * MIB], "Heap: system": [MIB], RESOURCES: [64 << 10],
                              f"{HEAP} (GPU 1)": [2 * MIB]}
    assert max(session.plots["Allocated"]) == entry["peak_bytes"] > 5 * GIB + 4 * MIB
    assert 64 << 10 in session.plots["Bound"]
    assert session.formats == dict.fromkeys(session.plots, 1)
    assert len(session.threads) == 5 and pid in session.threads


@pytest.mark.large
def test_a_viewer_sees_radvs_own_memory_and_the_budget_while_the_program_is_idle():
    with with_real_client(PLAY, "allocate a 1MiB type=invisible; wait; free a",
                          env=layered(amdgpu.node(), **ON)) as (program, connect):
        viewer = connect()
        viewer.read_until(lambda _: len(viewer.session.plots) > 1)
        print(file=program.process.stdin, flush=True)
        session = viewer.finish()
        program.wait()
    assert session.created[HEAP] == [MIB] and session.created["Driver and swapchains"]
    assert session.left() == {} and session.plots["Allocated"] == [MIB, 0]
    assert min(session.plots["Budget: system"]) >= \
        report("c.rmv")["sampled"]["heaps"]["system"]["lowest_budget_bytes"] > 0


@pytest.mark.large
@pytest.mark.parametrize("scene", ["exit_handler", "library_destructor", "exit_while_allocating"])
def test_the_program_may_call_vulkan_as_it_and_the_client_end(scene):
    env = layered(tracy="on", output="c")
    with with_real_client(AWKWARD, scene, env=env) as (program, connect):
        session = connect().finish()
        program.wait()
        assert messages(program.stderr, "warning") == []
    assert session.created[HEAP][0] == MIB and outcome("c")[:2] == ("exit", True)
    if scene == "exit_handler":
        assert tally(session.created[HEAP]) == report("c")["created"]["allocations"]


def stand_in_session():
    session = Session()
    for line in Path("session").read_text().split("\n")[:-1]:
        call, name, *numbers = line.split("\t")
        getattr(session, call)(name, *map(int, numbers))
    return session


@pytest.mark.sanitized
@pytest.mark.threads
def test_each_viewer_of_an_on_demand_client_is_told_what_is_already_there():
    with Running(PLAY, env=layered(**ON)) as program:
        program.do(f"dlopen {ON_DEMAND}; allocate gone 1MiB; allocate a 2MiB; free gone")
        Path("session").touch()
        wait_until(lambda: stand_in_session().created == {HEAP: [2 * MIB]})  # Without any call.
        program.do("allocate b 4MiB; free a; threads 2; churn 100; end")
        assert stand_in_session().left() == {HEAP: [4 * MIB]}

        Path("session").unlink()
        program.do("allocate c 8MiB; destroy-device; touch session; device; allocate d 16MiB")
        program.finish()
    assert stand_in_session().left() == {HEAP: [4 * MIB, 8 * MIB, 16 * MIB]}


@pytest.mark.sanitized
def test_a_client_is_left_alone_while_the_program_has_it_stopped():
    with Running(PLAY, env=layered(**ON)) as program:
        program.do(f"dlopen {MANUAL}; allocate a 1MiB; touch session; allocate b 2MiB")
        assert stand_in_session().left() == {HEAP: [MIB, 2 * MIB]}
        Path("session").unlink()
        program.do("free a; allocate c 4MiB; touch session; free b")
        assert stand_in_session().left() == {HEAP: [4 * MIB]}
        Path("session").unlink()
        program.finish()


def test_a_client_that_the_program_unloads_stays():
    run(PLAY, f"touch session; dlopen {ON_DEMAND}; allocate a 1MiB; dlclose; allocate b 2MiB",
        env=layered(**ON))
    assert stand_in_session().left() == {HEAP: [MIB, 2 * MIB]}


def test_a_forked_child_leaves_the_client_alone():
    done = run(PLAY, f"touch session; dlopen {ON_DEMAND}; allocate a 1MiB",
               "fork; free a; instance; device; allocate b 2MiB; end", env=layered(**ON))
    [warning] = messages(done.stderr, "warning")
    assert "does not survive fork" in warning
    assert stand_in_session().left() == {HEAP: [MIB]}


def test_an_object_too_large_for_tracy_is_left_out_with_a_warning():
    done = run(PLAY, f"touch session; dlopen {ON_DEMAND}; buffer small 4KiB",
               f"repeat 2; buffer b {1 << 47}; destroy b; end",
               env=layered(mock.driver(max_allocation=1 << 48), tracy="on", output="c"))
    [warning] = messages(done.stderr, "warning")
    assert "too large" in warning and stand_in_session().created == {RESOURCES: [4096]}


def test_without_a_client_there_is_one_warning():
    done = run(PLAY, "allocate a 1MiB; device gpu=1; allocate b 2MiB",
               env=layered(mock.driver(gpus="discrete,integrated"), **ON))
    [warning] = messages(done.stderr, "warning")
    assert "no Tracy client" in warning
    assert files() == ["c-gpu1.rmv", "c.rmv"] and outcome("c.rmv") == ("exit", True, 1, MIB)


def test_a_client_is_told_nothing_unless_asked():
    run(PLAY, f"touch session; dlopen {ON_DEMAND}; allocate a 1MiB", env=layered(output="c.rmv"))
    assert Path("session").read_text() == ""
