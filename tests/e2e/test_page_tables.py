"""`vkrmv run --page-tables`, on the simulated node and its tracefs. That is a folder of the test's:
conftest.py points VKRMV_TRACEFS away from the machine's own, which the node hides as well."""

import fcntl
import os
import shlex
import shutil
import signal
import subprocess
import uuid
from pathlib import Path

import pytest

import amdgpu
import harness
from harness import KIB, MIB, VKRMV, built, rmvcheck, vkrmv
from reports import report, words

pytestmark = pytest.mark.decoded

INSTANCES = Path("tracefs/instances")
SHARED = INSTANCES / "amd_rmv"
ENABLE = "events/amdgpu/amdgpu_vm_update_ptes/enable"
CONTROLS = ("trace_clock", "tracing_on", "options/overwrite", ENABLE)
# Root, too, has to mind the permissions of files then.
UNPRIVILEGED = () if os.geteuid() else ("setpriv", "--bounding-set", "-all", "--inh-caps", "-all")
STARTED = ("touch", "started")

# `scene` is the oldest allocation, so it is the one that makes room in a crowded VRAM. Only a
# submit with work in it, such as `fill`, reaches the kernel.
SCENE = """allocate scene 256MiB type=invisible; allocate staging 8MiB type=system
    buffer mesh 64MiB usage=0x80; name mesh mesh; bind mesh scene 0
    buffer particles 16MiB usage=0x20; name particles particles; bind particles scene 64MiB
    image gbuffer 1024 1024 usage=0x14; name gbuffer gbuffer; bind gbuffer scene 128MiB
    buffer upload 8MiB usage=2; name upload upload; bind upload staging
    allocate textures 128MiB type=invisible
    image albedo 512 512 usage=0x10; name albedo albedo; bind albedo textures; fill upload;"""
EVICT = "allocate hog 200MiB type=invisible; fill upload;"
RETURN = "free hog; fill upload;"
SMALL = "allocate block 64MiB type=invisible; allocate staging 8MiB type=system; submit;"


def node(profile="discrete", fault="crowded"):
    INSTANCES.mkdir(parents=True, exist_ok=True)
    tracefs = INSTANCES.parent.resolve()
    return {**amdgpu.node(profile, fault), "AMDGPU_NODE_TRACEFS": tracefs, "VKRMV_TRACEFS": tracefs}


def command_line(*command, flags=(), output="capture.rmv"):
    return [*UNPRIVILEGED, VKRMV, "run", "--page-tables", "-o", output, *flags, "--", *command]


def trace(*command, env=None, status=0, **options):
    return harness.run(*command_line(*command, **options), env=env or node(), status=status)


def play(script, **options):
    trace(built("play"), script, **options)
    return report("capture.rmv", "--top", "all")["residency"]


def committed(path, *arguments):
    return {name: heap["committed"] for name, heap in rmvcheck(path, *arguments)["heaps"].items()}


def time_of(snapshot, path):
    [time] = [each["time"] for each in rmvcheck(path)["snapshots"] if each["name"] == snapshot]
    return time


def controls(instance):
    """Their values: of a list, the one in brackets."""
    texts = [(instance / name).read_text() for name in CONTROLS]
    return [text.split("[")[-1].split("]")[0].strip() for text in texts]


@pytest.fixture
def shared_instance():
    """AMD's instance, where no other may be made."""
    harness.run("mkdir", SHARED, env=node())
    INSTANCES.chmod(0o555)
    yield SHARED
    INSTANCES.chmod(0o755)


def refusal(env):
    done = trace(*STARTED, env=env, status=2)
    assert not Path("started").exists()
    return done.stderr


@pytest.mark.large
@pytest.mark.sanitized
def test_evicted_resources_are_listed_with_how_long_attachments_and_storage_first():
    done = trace(built("play"), SCENE + EVICT + "sleep 50; label vkrmv:snapshot out;" + RETURN +
                 EVICT + RETURN + "sleep 50; exit", flags=["--sampling=false"])
    entry = report("capture.rmv")
    residency, displaced = entry["residency"], entry["residency"]["displaced"]
    assert residency["source"] == "measured" and residency["never_mapped"]["count"] == 0
    assert residency["fdinfo"] is None
    assert displaced["peak_bytes"] == 256 * MIB
    assert displaced["allocations"] == {"count": 1, "bytes": 256 * MIB}
    assert [(each["object"]["name"], each["class"], each["stays"]) for each in displaced["list"]] \
        == [("gbuffer", "attachment", 2), ("particles", "storage", 2), ("mesh", "other", 2)]
    for each in displaced["list"]:
        assert each["bytes"] == each["object"]["size"]
        assert 50e6 <= each["duration_ns"] <= entry["duration_ns"] - 50e6

    assert "Not in VRAM 256.0 MiB" in words(done.stderr) and '"gbuffer"' in done.stderr
    shown = words(vkrmv("report", "capture.rmv", "--full").stdout)
    assert 'image "gbuffer"' in shown and "in 2 stays" in shown
    assert "residency is measured" in shown and "assumed" not in shown
    assert list(INSTANCES.iterdir()) == []

    # RMV sees it move and come back, and so it does in a copy of the file.
    vkrmv("export", "capture.rmv", "--to", "rmv-legacy", "-o", "copy.rmv")
    for path in ("capture.rmv", "copy.rmv"):
        for state, pages in ((rmvcheck(path, "--at", time_of("out", path)), [0, 0, 256 * MIB]),
                             (rmvcheck(path), [0, 256 * MIB, 0])):
            assert [each["committed"] for each in state["allocations"]
                    if each["size"] == 256 * MIB] == [pages]


@pytest.mark.large
@pytest.mark.parametrize("profile, script", [
    ("discrete", SCENE + EVICT + "free textures; allocate both 300MiB type=local; fill upload;"),
    ("rebar", SMALL.replace("invisible", "local") + "allocate gone 5MiB type=local; free gone;"),
    ("apu", (SCENE + EVICT).replace("invisible", "local"))], ids=amdgpu.PROFILES)
def test_radvs_tracer_commits_the_same_bytes_from_the_same_events(profile, script):
    env = {**node(profile), **amdgpu.radv_tracer(2), "MESA_PROCESS_NAME": uuid.uuid4().hex}
    harness.run("mkdir", SHARED, env=env)
    (SHARED / ENABLE).write_text("1")
    (SHARED / "trace_clock").write_text("mono")
    # It reads the events so far only when memory is about to be allocated or freed.
    done = trace(built("play"), script, "present 2; label vkrmv:snapshot read; allocate last 1MiB;"
                 "present; exit", env=env)
    theirs = committed(amdgpu.take_radv_capture(done, "radv.capture"), "--fail-on", "fatal")
    assert committed("capture.rmv", "--at", time_of("read", "capture.rmv")) == theirs
    assert sum(theirs.values()) > 72 * MIB
    assert all(theirs.values()) == (profile == "discrete")


@pytest.mark.large
def test_without_evictions_it_says_none_and_without_the_flag_assumed():
    residency = play(SMALL, env=node(fault="moved-fields"))
    assert residency["source"] == "measured" and residency["displaced"]["list"] == []
    assert residency["fdinfo"] == {"agrees": True}
    assert "Not in VRAM none" in words(vkrmv("report", "capture.rmv", "--full").stdout)
    assert f"size={8 * MIB // 4} physical=0x0 flags=0x3" in vkrmv("dump", "capture.rmv").stdout

    vkrmv("run", "-o", "plain.rmv", "--", built("play"), SMALL, env=node())
    assert report("plain.rmv")["residency"] == {"source": "assumed"}
    assert "VRAM none" not in words(vkrmv("report", "plain.rmv", "--full").stdout)


@pytest.mark.large
def test_a_move_that_the_page_tables_have_not_followed_disagrees_with_fdinfo():
    fdinfo = play(SCENE + "allocate hog 200MiB type=invisible")["fdinfo"]
    assert not fdinfo["agrees"]
    assert fdinfo["resident_gtt_bytes"] - fdinfo["mapped_gtt_bytes"] == 256 * MIB
    shown = words(vkrmv("report", "capture.rmv", "--full").stdout)
    assert "Not in VRAM unknown" in shown and "The totals of fdinfo disagree" in shown


@pytest.mark.large
def test_dropped_events_make_residency_incomplete():
    assert play(SMALL, env=node(fault="lost-events"))["source"] == "incomplete"
    shown = words(vkrmv("report", "capture.rmv", "--full").stdout)
    assert "Residency is incomplete" in shown and "Not in VRAM unknown" in shown


@pytest.mark.large
def test_sparse_resources_do_not_commit_their_memory_twice():
    trace(built("scenes"), "sparse", "exit",
          env={**node(), "AMDGPU_NODE_LOG": Path("log").resolve()})
    assert "flags=0x1 " in "".join(line for line in vkrmv("dump", "capture.rmv").stdout.split("\n")
                                   if "heap=none" in line)
    assert sum(committed("capture.rmv").values()) == sum(amdgpu.mappings("log").values())


@pytest.mark.large
def test_processes_with_the_same_addresses_get_their_own_pages_however_they_end():
    def player(name, other, script):
        return shlex.join([str(built("play")), SCENE, f"touch {name}; wait-file {other}", script])

    trace("sh", "-c", f"""{player("a", "b", EVICT + "submit; raise 9")} &
          {player("b", "a", "submit")}; wait""", output="%p.rmv")
    found = {entry["ended"]: entry["residency"] for entry in map(report, Path().glob("*.rmv"))}
    assert {ended: (each["source"], each["displaced"]["peak_bytes"])
            for ended, each in found.items()} == {"killed": ("measured", 256 * MIB),
                                                  "exit": ("measured", 0)}


@pytest.mark.large
def test_a_folded_capture_starts_with_the_pages_that_were_mapped_by_then():
    script = "allocate early 32MiB type=system; free early;" + SCENE + EVICT + \
        f"repeat 3000; name staging {'x' * 1000}%i; end; exit"
    displaced = play(script, flags=("--max-history", "1MiB", "--stacks=false"))["displaced"]
    assert report("capture.rmv")["folded"]
    assert (displaced["peak_bytes"], displaced["resources"]["count"]) == (256 * MIB, 3)
    assert 0 <= committed("capture.rmv", "--summary")["system"] - 264 * MIB < 512 * KIB


@pytest.mark.large
def test_a_new_instance_of_vulkan_gets_a_new_address_space():
    play("allocate a 64MiB type=system; free a; destroy-instance; instance; device;"
         "allocate b 100MiB type=invisible; exit")
    spaces = {word for word in vkrmv("dump", "capture.rmv").stdout.split() if "vm=" in word}
    assert len(spaces) == 2
    heaps = committed("capture.rmv")
    assert heaps["invisible"] == 100 * MIB and heaps["system"] < MIB


@pytest.mark.large
def test_a_capture_that_no_event_belongs_to_stays_assumed():
    done = trace(built("play"), SMALL, flags=["--real-addresses=false"])
    assert "gets no page tables: none of the kernel's events" in words(done.stderr)
    assert report("capture.rmv")["residency"] == {"source": "assumed"}
    assert committed("capture.rmv")["invisible"] == 64 * MIB


@pytest.mark.large
def test_amds_instance_is_borrowed_and_left_as_it_was(shared_instance):
    for name in ("tracing_on", "options/overwrite"):
        (shared_instance / name).write_text("0\n")
    # What an earlier tracer left: a page that says that events were dropped before it.
    (shared_instance / "per_cpu/cpu0/trace_pipe_raw").write_bytes(
        ((1 << 63) - 1).to_bytes(8, "little") + (1 << 31).to_bytes(4088, "little"))
    before = controls(shared_instance)
    done = trace("sh", "-c", f'ls -l /proc/$$/fd; exec "$0" "{SMALL}"', built("play"))
    assert "tracefs" not in done.stdout
    assert report("capture.rmv")["residency"]["source"] == "measured"
    assert controls(shared_instance) == before == ["local", "0", "0", "0"]


@pytest.mark.large
def test_amds_instance_is_not_shared_with_another_reader(shared_instance):
    assert "unset MESA_VK_TRACE" in refusal({**node(), "MESA_VK_TRACE": "rmv"})
    folder = os.open(shared_instance, os.O_RDONLY)
    fcntl.flock(folder, fcntl.LOCK_EX)
    assert "while another vkrmv does" in refusal(node())
    os.close(folder)


@pytest.mark.large
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_its_instance_goes_after_a_signal_or_else_in_the_next_run(number):
    with subprocess.Popen(command_line("sh", "-c", "echo; exec sleep 300"), stdout=subprocess.PIPE,
                          env=harness.environment(node())) as process:
        process.stdout.readline()
        assert controls(INSTANCES / f"vkrmv-{process.pid}") == ["mono", "1", "1", "1"]
        process.send_signal(number)
    if number == signal.SIGKILL:
        assert list(INSTANCES.iterdir())
        trace("true", flags=["--allow-no-vulkan"])
    assert list(INSTANCES.iterdir()) == []


@pytest.mark.large
def test_without_permission_it_refuses_with_commands_that_grant_it():
    env = node()
    INSTANCES.chmod(0o555)
    said = refusal(env)
    assert "can neither make an ftrace instance (Permission denied)" in said
    commands = [line.split("sudo ")[1] for line in said.splitlines() if "sudo " in line]
    assert [command.split()[0] for command in commands] == ["chmod", "mkdir", "chown"]

    INSTANCES.chmod(0o755)
    harness.run("sh", "-ec", "\n".join(commands), env=env)
    INSTANCES.chmod(0o555)
    assert play(SMALL)["source"] == "measured"
    INSTANCES.chmod(0o755)


@pytest.mark.large
@pytest.mark.sanitized
@pytest.mark.parametrize("name, mode", [(ENABLE, 0o444), ("per_cpu/cpu1/trace_pipe_raw", 0)])
def test_a_file_without_permission_is_named_and_nothing_stays_changed(shared_instance, name, mode):
    (shared_instance / name).chmod(mode)
    said = refusal(node())
    assert f"{name}: Permission denied" in said and "sudo chown" in said
    assert controls(shared_instance) == ["local", "1", "1", "0"]


@pytest.mark.large
def test_without_the_event_or_one_of_its_fields_it_refuses():
    assert "sudo modprobe amdgpu" in refusal(node(fault="no-event"))
    assert list(INSTANCES.iterdir()) == []

    harness.run("mkdir", SHARED, env=node())
    description = (SHARED / ENABLE).with_name("format")
    description.write_text(description.read_text().replace("vm_ctx", "pasid"))
    INSTANCES.chmod(0o555)
    assert "its field 'vm_ctx' is missing" in refusal(node())
    INSTANCES.chmod(0o755)


def test_without_tracefs_it_refuses_and_mounts_nothing():
    Path("a folder's name").mkdir()
    said = refusal({"VKRMV_TRACEFS": "a folder's name"})
    [mount] = [line.split("sudo ")[1] for line in said.splitlines() if "sudo mount" in line]
    assert shlex.split(mount) == ["mount", "-t", "tracefs", "nodev", "a folder's name"]
    assert list(Path("a folder's name").iterdir()) == []


def test_the_first_capture_with_page_tables_still_reads():
    shutil.copy(harness.FIXTURES / "page-tables-v1.rmv", "capture.rmv")
    residency = report("capture.rmv")["residency"]
    assert residency["source"] == "measured"
    assert [each["object"]["name"] for each in residency["displaced"]["list"]] == \
        ["gbuffer", "particles", "mesh"]
    vkrmv("export", "capture.rmv", "--to", "ctf", "-o", "ctf")
    assert harness.run(harness.need("babeltrace2"), "ctf").stdout.count("page_table") == \
        vkrmv("dump", "capture.rmv").stdout.count("page_table") > 0
