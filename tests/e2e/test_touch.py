"""`--touch`: the pages that lavapipe really reads and writes."""

import csv
import ctypes
import io
import os
import platform
import re
from pathlib import Path

import pytest

import amdgpu
import mock
from harness import KIB, MIB, SOURCE, built, layered, need, report, run, vkrmv
from life import PLAY, Running
from reports import valid_json, words
from test_real_programs import ZINK

PAGE = 4 * KIB
TOUCHED = {"array": MIB, "far": 256 * KIB, "unseen": 0, "intro": 512 * KIB,
           "pool": 3 * MIB + PAGE, "sum": PAGE}
USERFAULTFD = {"x86_64": 323, "aarch64": 282}.get(platform.machine())

DRIVERS = [pytest.param(dict, id="system lavapipe"),
           pytest.param(amdgpu.new_lavapipe, id="new lavapipe", marks=pytest.mark.large)]


@pytest.fixture(scope="session")
def shader(tmp_path_factory):
    if os.sysconf("SC_PAGESIZE") != PAGE:
        pytest.skip("the figures are for pages of 4 KiB")
    path = tmp_path_factory.mktemp("touch") / "touched.spv"
    run(need("glslangValidator"), "--target-env", "vulkan1.2", "-o", path,
        SOURCE / "tests/programs/touched.comp")
    return path


@pytest.fixture
def exact():
    version = tuple(int(part) for part in platform.release().split("-")[0].split(".")[:2])
    descriptor = ctypes.CDLL(None).syscall(USERFAULTFD, 1) if USERFAULTFD else -1
    if descriptor >= 0:
        os.close(descriptor)
    if version < (6, 7) or descriptor < 0:
        pytest.skip("exact pages need userfaultfd and Linux 6.7")


def touch(*command, flags=(), **options):
    return vkrmv("run", "--touch", *flags, "-o", "t.rmv", "--", *command, **options)


def resources():
    rows = csv.DictReader(io.StringIO(vkrmv("export", "t.rmv", "--to", "csv", "-o", "-").stdout))
    return [row for row in rows if row["kind"] in ("buffer", "image")]


def touched():
    return {row["name"]: int(row["touched_bytes"]) for row in resources()
            if row["name"] and row["touched_bytes"]}


def advice():
    return {(saving["pattern"], saving["example"]["name"]): saving
            for saving in valid_json("report", "t.rmv")["captures"][0]["savings"]}


@pytest.mark.sanitized
@pytest.mark.parametrize("ending", ["", "timeline", "exit", "kill"])
@pytest.mark.parametrize("driver", DRIVERS)
def test_touched_bytes_are_right_to_the_page(exact, shader, driver, ending):
    command = (built("touched"), shader, ending)
    env = {**driver(), "ASAN_OPTIONS": f"{os.environ.get('ASAN_OPTIONS', '')}:detect_leaks=0"}
    status = 137 if ending == "kill" else 0
    assert touch(*command, env=env, status=status).stdout == \
        run(*command, env=env, status=-9 if status else 0).stdout
    assert touched() == TOUCHED
    totals = report("t.rmv")["touch"]
    assert totals["touched_bytes"] == sum(TOUCHED.values())
    assert totals["exact"] and totals["unknown_bytes"] == 0


@pytest.mark.large
def test_a_descriptor_buffer_and_frames(exact, shader):
    touch(built("touched"), shader, "descriptor-buffer", "frames", env=amdgpu.new_lavapipe())
    assert touched() == {**TOUCHED, "descriptors": PAGE}
    found = advice()
    assert found["untouched", "unseen"]["steady_bytes"] == 4 * MIB
    assert found["kept_after_last_use", "intro"]["steady_bytes"] == MIB
    assert report("t.rmv")["use"]["withheld"] == []


@pytest.mark.parametrize("driver", DRIVERS)
def test_advice_and_the_limit(exact, shader, driver):
    touch(built("touched"), shader, env=driver())
    found = advice()
    assert found["mostly_untouched", "pool"]["steady_bytes"] == 29 * MIB - PAGE
    assert found["mostly_untouched", "array"]["steady_bytes"] == 15 * MIB
    assert found["untouched", "unseen"]["steady_bytes"] == 4 * MIB
    assert found["unsampled_mip_levels", "far"]["steady_bytes"] == pytest.approx(5 * MIB, abs=PAGE)
    assert not any(saving["certain"] for saving in found.values())
    vkrmv("check", "t.rmv", "--max-untouched", "60MiB")
    assert '"pool"' in vkrmv("check", "t.rmv", "--max-untouched", "50MiB", status=1).stdout


def test_what_is_touched_of_opaque_bytes_is_counted_apart(exact, shader):
    touch(built("touched"), shader, "opaque")
    entry = report("t.rmv", "--at", "steady")
    totals = entry["touch"]
    assert totals["opaque_bytes"] == entry["at"]["opaque_bytes"] >= 32 * MIB
    assert totals["most_opaque_touched_bytes"] == TOUCHED["pool"]
    assert totals["touched_bytes"] == sum(TOUCHED.values()) - TOUCHED["pool"]
    assert "opaque, it touched at most 3.00 MiB" in words(
        vkrmv("report", "t.rmv", "--section", "touch").stdout)


@pytest.mark.large
def test_sparse_memory_works_and_is_unknown(exact, shader):
    touch(built("touched"), shader, "sparse", env=amdgpu.new_lavapipe())
    assert touched() == TOUCHED
    assert report("t.rmv")["touch"]["unknown_bytes"] == 2 * MIB


def test_it_survives_folding(exact, shader):
    touch(built("touched"), shader, "long", flags=("--max-history", "1MiB"))
    assert report("t.rmv")["folded"] and touched() == TOUCHED


def test_without_userfaultfd_it_claims_less(shader):
    """A seccomp filter, as a container may have, makes the call fail."""
    if not USERFAULTFD:
        pytest.skip("the number of userfaultfd is not known here")

    def forbid_userfaultfd():
        rules = (ctypes.c_uint64 * 4)(0x20, 0x15 | 1 << 24 | USERFAULTFD << 32,
                                      0x06 | 0x50001 << 32, 0x06 | 0x7fff0000 << 32)
        libc = ctypes.CDLL(None)
        assert libc.prctl(38, 1, 0, 0, 0) == 0
        assert libc.prctl(22, 2, (ctypes.c_uint64 * 2)(4, ctypes.addressof(rules)), 0, 0) == 0

    touch(built("touched"), shader, preexec_fn=forbid_userfaultfd)
    found = touched()
    assert all(TOUCHED[name] <= found[name] <= TOUCHED[name] + 256 * KIB for name in TOUCHED), found
    entry = report("t.rmv")
    assert not entry["touch"]["exact"] and not entry["figures"]["untouched"]["exact"]


def test_touches_are_unknown_once_the_program_closes_the_userfaultfd(exact):
    with Running(PLAY, env=layered(output="t.rmv", touch="true")) as program:
        pid = program.do("buffer b 1MiB; back b m; fill b")
        [descriptor] = [link.name for link in Path(f"/proc/{pid}/fd").iterdir()
                        if "userfaultfd" in os.readlink(link)]
        program.do(f"close {descriptor}; fill b; destroy b m")
        program.finish()
        assert "closed the layer's userfaultfd" in program.stderr
    assert report("t.rmv")["touch"]["unknown_bytes"] == MIB


def test_a_gpu_is_refused_with_the_reason():
    done = touch(built("play"), "allocate a 1MiB", env=mock.driver(), status=2)
    assert "needs a CPU driver" in done.stderr and not Path("t.rmv").exists()
    assert "simulated" in touch("true", flags=("--simulate", "steam-deck"), status=2).stderr


def test_without_it_touch_is_null_and_gives_no_verdict():
    done = vkrmv("run", "--use", "--max-untouched", "1GiB", "-o", "t.rmv", "--", built("play"),
                 "allocate a 1MiB; submit", status=2)
    assert "--touch" in done.stderr and report("t.rmv")["touch"] is None


def is_aliased(row, rows):
    """Zink makes two buffers over the same bytes, and uses one."""
    def span(one):
        return int(one["offset"]), int(one["offset"]) + int(one["bytes"])

    return any(other is not row and other["memory_id"] == row["memory_id"] and
               span(other)[0] < span(row)[1] and span(row)[0] < span(other)[1] for other in rows)


def real_command(name):
    if name == "mpv":  # It refuses a software device that is not asked for by name.
        [device] = re.findall(r"deviceName += (.*)", run(need("vulkaninfo"), "--summary").stdout)
        return ("--no-config", "--ao=null", "--vo=gpu", "--gpu-api=vulkan", "--gpu-context=x11vk",
                f"--vulkan-device={device}", "--untimed", "--frames=20", "av://lavfi:testsrc2")
    if name == "glmark2":
        return ("--validate", "-s", "320x240", "-b", "texture", "-b", "shadow")
    return ("--c", "20")


@pytest.mark.large
@pytest.mark.parametrize("name", ["vkcube", "mpv", "glmark2"])
def test_nothing_that_use_calls_unused_was_accessed(exact, display, name):
    """Its first and last page may be a neighbour's too."""
    touch(need(name), *real_command(name), env=ZINK)
    watched = [row for row in resources() if row["touched_bytes"]]
    assert any(int(row["read_bytes"]) for row in watched)
    for row in (row for row in watched if row["offset"]):
        unseen = {"never": int(row["read_bytes"]) + int(row["written_bytes"]),
                  "read": int(row["written_bytes"])}.get(row["use"], 0)
        assert unseen <= 2 * PAGE or is_aliased(row, [one for one in watched if one["offset"]]), row


@pytest.mark.large
def test_pixels_are_the_same():
    command = (need("ffmpeg"), "-v", "error", "-init_hw_device", "vulkan", "-f", "lavfi", "-i",
               "testsrc=size=320x240:duration=0.4", "-vf",
               "format=rgba,hwupload,gblur_vulkan,hwdownload,format=rgba", "-f", "framemd5", "-")
    env = amdgpu.new_lavapipe()
    assert touch(*command, env=env).stdout == run(*command, env=env).stdout
