"""Drivers from Mesa 25 or later, as variables for the `env` of harness.run() and capture().

    harness.capture(program, env=amdgpu.node("rebar"))
    harness.capture(program, env=amdgpu.new_lavapipe())
    harness.capture(*amdgpu.on_nvk(), program)

The first use may download Mesa, so a test that uses one is marked `large`.
"""

import functools
import re
import shutil
import uuid
from pathlib import Path

import pytest

import harness

WITH_AMDGPU = harness.SOURCE / "scripts/with-amdgpu"
PROFILES = ("discrete", "rebar", "apu")
ADDRESS_MASK = (1 << 48) - 1  # What RMT keeps of a GPU address.
EXPORTED = ("VK_ICD_FILENAMES", "LD_", "AMDGPU_NODE_", "SIMULATED_", "MESA_VK_WSI_", "ASAN_OPTIONS")


@functools.cache
def exported_by(*wrapper):
    """The variables that select the driver, as a command under `wrapper` gets them."""
    entries = harness.run(*wrapper, "env", "-0").stdout.split("\0")
    return dict(entry.split("=", 1) for entry in entries if entry.startswith(EXPORTED))


def node(profile="discrete", fault="", log=None):
    """RADV on the simulated node. `scripts/with-amdgpu --help` describes the arguments."""
    return {**exported_by(WITH_AMDGPU, "discrete", "--"), "SIMULATED_AMDGPU": profile,
            "AMDGPU_NODE_FAULT": fault, "AMDGPU_NODE_LOG": Path(log).resolve() if log else ""}


def finding_radv():
    """What `vkrmv run --simulate` needs to find a new RADV: nothing, if the system's will do."""
    folder = Path(node()["VK_ICD_FILENAMES"]).parent / "lib"
    return {"LD_LIBRARY_PATH": folder} if folder.exists() else {}


def with_mesa_functions(script):
    return ("bash", "-euo", "pipefail", "-c", f'. "$0/packages.sh"; . "$0/mesa.sh"; {script}',
            harness.SOURCE / "scripts/lib")


def new_lavapipe():
    """A lavapipe with sparse binding, ray tracing, headless surfaces and the 1.4 entry points."""
    return dict(exported_by(*with_mesa_functions('use_mesa lvp; exec "$@"')))


@functools.cache
def on_nvk():
    """What goes before a command, to run it on NVK over Mesa's drm shim."""
    if not harness.run(*with_mesa_functions("debian_mirror")).stdout:
        pytest.skip("NVK comes from Debian's archive")
    return with_mesa_functions('exec_on_nvk "$@"')


def radv_tracer(frame):
    """Variables that make RADV write a capture of its own when it presents this frame."""
    return {"MESA_VK_TRACE": "rmv", "MESA_VK_TRACE_FRAME": frame}


def take_radv_capture(done, destination):
    """Moves the capture of a finished run from where RADV chose to write it."""
    [path] = re.findall(r"RMV capture saved to '(.*)'", done.stderr)
    return Path(shutil.move(path, destination)).resolve()


def radv_capture(program, *arguments, profile="discrete", frame=1):
    """Runs a program without the layer, and returns the path of RADV's own capture of it."""
    # RADV names the file in /tmp after the program and the second, so two tests could collide.
    env = {**node(profile), **radv_tracer(frame), "MESA_PROCESS_NAME": uuid.uuid4().hex}
    return take_radv_capture(harness.run(program, *arguments, env=env), "radv.capture")


def mappings(log):
    """The buffers that the node still had mapped at the end of its log, as {address: bytes}."""
    live = {}
    for line in Path(log).read_text().splitlines():
        action, address, size = line.split()
        if action == "map":
            live[int(address, 16) & ADDRESS_MASK] = int(size)
        else:
            del live[int(address, 16) & ADDRESS_MASK]
    return live
