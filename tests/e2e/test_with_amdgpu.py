"""scripts/with-amdgpu and the simulated node themselves, with no layer."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import amdgpu
from amdgpu import WITH_AMDGPU
from harness import GIB, MIB, built, need, run

pytestmark = pytest.mark.large


@pytest.mark.parametrize("profile, heaps", [
    ("discrete", [256 * MIB, 8 * GIB, 16 * GIB - 256 * MIB]),
    ("rebar", [8 * GIB, 16 * GIB]),
])
def test_radv_finds_the_profile(profile, heaps):
    text = run(WITH_AMDGPU, profile, "--", need("vulkaninfo")).stdout
    assert "RADV NAVI21" in text and "llvmpipe" not in text
    assert sorted(map(int, re.findall(r"^\t\tsize   = (\d+)", text, re.M))) == heaps


def test_the_command_keeps_its_arguments_input_and_status():
    done = run(WITH_AMDGPU, "apu", "--", "sh", "-c", 'cat; echo "$1"; exit 7', "sh", "a  --log",
               input="in ", status=7)
    assert done.stdout == "in a  --log\n"


@pytest.mark.parametrize("arguments, complaint", [
    ("", "name a profile"),
    ("apu", "give a command"),
    ("apu touch ran", "put -- before"),
    ("apu --fault -- touch ran", "--fault needs a value"),
    ("apu --quick -- touch ran", "no option --quick"),
    ("vega -- touch ran", "is 'vega'; choose from steam-deck"),
    ("apu --fault fire -- touch ran", "no fault 'fire'"),
])
def test_a_mistake_is_named_and_nothing_runs(arguments, complaint):
    assert complaint in run(WITH_AMDGPU, *arguments.split(), status=2).stderr
    assert not Path("ran").exists()


def test_two_first_runs_at_once_in_a_folder_with_a_space(workspace):
    deps = workspace / "my deps"
    deps.mkdir()
    mesa = Path(amdgpu.node()["VK_ICD_FILENAMES"]).parent
    if (mesa / "lib").exists():  # Spares the download.
        (deps / "mesa").symlink_to(mesa)

    def first_run(profile):
        return run(WITH_AMDGPU, profile, "--", built("play"), "allocate a 1MiB",
                   env={"VKRMV_TEST_DEPS": deps}).stderr

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(first_run, ["apu", "rebar"])) == ["", ""]
    assert len(list((deps / "amdgpu-node").glob("*.so*"))) == 1
    shutil.rmtree(deps)


def test_the_log_follows_mappings_and_memory_runs_out():
    run(WITH_AMDGPU, "apu", "--log", "log", "--", built("play"),
        "allocate a 3GiB; allocate b 3GiB; fail-allocate 3GiB; free a; exit")
    assert list(amdgpu.mappings("log").values()).count(3 * GIB) == 1


def test_waiting_for_a_queue_waits_for_radvs_submit_thread():
    """If it did not, RADV would free what that thread is about to use."""
    run(built("play"), "repeat 20; device; submit; destroy-device; end", env=amdgpu.node())
