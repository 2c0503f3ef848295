"""Running a program under each recorder, and measuring the process."""

import json
import os
import platform
import re
import shutil
import subprocess
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from series import Series

SOURCE = Path(__file__).resolve().parents[2]
BUILD = SOURCE / "build"
VKRMV = BUILD / "bin/vkrmv"
MIB = 1 << 20

Env = dict[str, str]
Figures = dict[str, float]
Results = dict[str, dict[str, Series]]  # By what was run, and by figure.

RECORDERS: dict[str, Env] = {
    "none": {},
    "vkrmv": {"VK_ADD_LAYER_PATH": str(BUILD / "share/vulkan/explicit_layer.d"),
              "VK_INSTANCE_LAYERS": "VK_LAYER_VKRMV_capture", "VKRMV_OUTPUT": "capture.rmv",
              "VKRMV_LOG_LEVEL": "warning"},
    # At its fastest: no compression, no flushing and no tracking of mapped memory.
    "gfxreconstruct": {"VK_INSTANCE_LAYERS": "VK_LAYER_LUNARG_gfxreconstruct",
                       "GFXRECON_CAPTURE_FILE": "capture.gfxr", "GFXRECON_LOG_LEVEL": "error",
                       "GFXRECON_CAPTURE_COMPRESSION_TYPE": "NONE",
                       "GFXRECON_MEMORY_TRACKING_MODE": "assisted"},
    "RADV's tracer": {"MESA_VK_TRACE": "rmv"},
}
RECORDERS["vkrmv with stacks"] = {**RECORDERS["vkrmv"], "VKRMV_STACKS": "true"}
RECORDERS["vkrmv with use"] = {**RECORDERS["vkrmv"], "VKRMV_USE": "true"}
# The command writes the file, with all of RMV's timeline, and then reads it for its summary.
RECORDERS["vkrmv run"] = {"VKRMV_OUTPUT": "capture.rmv", "VKRMV_STACKS": "false"}
LAUNCHERS = {"vkrmv run": [VKRMV, "run", "--"]}


def driver(name: str) -> Env:
    """The variables that select lavapipe, radv (on the simulated node) or the mock."""
    if name == "mock":
        return {"VK_ICD_FILENAMES": str(BUILD / "tests/mock_driver.json")}
    if name == "lavapipe":
        folder = Path("/usr/share/vulkan/icd.d")
        manifests = [folder / f"lvp_icd.{platform.machine()}.json", folder / "lvp_icd.json"]
        return {"VK_ICD_FILENAMES": str(next(path for path in manifests if path.exists()))}
    listing = subprocess.check_output(
        [SOURCE / "scripts/with-amdgpu", "discrete", "--", "env", "-0"], text=True)
    return dict(entry.split("=", 1) for entry in listing.split("\0") if entry)


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder on the disk that holds the build, as a user's output would be."""
    folder = Path(tempfile.mkdtemp(prefix="bench-", dir=BUILD))
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def disk_use(folder: Path) -> int:
    total = 0
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            total += path.stat().st_blocks * 512
    return total


def measure(command: Sequence[object], env: Env, folder: Path,
            watch_disk: bool = False) -> tuple[Figures, str]:
    """Runs a command that must succeed, and returns what it cost and what it printed."""
    most_disk, finished = 0, threading.Event()

    def watch() -> None:
        nonlocal most_disk
        while watch_disk and not finished.wait(0.01):
            most_disk = max(most_disk, disk_use(folder))

    watcher = threading.Thread(target=watch)
    watcher.start()
    # A child's peak memory starts at its parent's, so a small process stands in between.
    with tempfile.NamedTemporaryFile("r") as usage:
        start = time.monotonic()
        done = subprocess.run(["time", "-o", usage.name, "-f", "%U %S %M", *map(str, command)],
                              env={**os.environ, **env}, cwd=folder, capture_output=True, text=True)
        end = time.monotonic()
        finished.set()
        watcher.join()
        if done.returncode:
            raise SystemExit(f"{command} failed:\n{done.stderr}")
        user, system, kib = map(float, usage.read().split())
    return {"wall_s": end - start, "ended_s": end, "cpu_s": user + system, "memory": kib * 1024,
            "file": sum(path.stat().st_size for path in folder.iterdir()),
            "disk": most_disk}, done.stdout


def instructions(command: Sequence[object], folder: Path) -> float:
    """Of all threads, counted by Valgrind."""
    counts = folder / "counts"
    measure(["valgrind", "--tool=callgrind", f"--callgrind-out-file={counts}", *command], {},
            folder)
    [total] = re.findall(r"^summary: (\d+)", counts.read_text(), re.MULTILINE)
    return float(total)


def report(path: Path) -> Any:
    printed = subprocess.check_output([VKRMV, "report", path, "--format", "json"])
    return json.loads(printed)["captures"][0]


def check_counts(path: Path, made: Figures) -> None:
    """A fast recorder that drops events has measured nothing."""
    found = report(path)
    created = found["created"]
    recorded = {kind: created[kind]["count"] for kind in ("allocations", "buffers", "images")}
    recorded["buffer_bytes"] = created["buffers"]["bytes"]
    left = sum(tally["count"] for state in ("leaked", "live") for tally in found[state].values())
    if left or not found["complete"] or any(made[key] != value for key, value in recorded.items()):
        raise SystemExit(f"the capture has {recorded} and {left} left over, of {made}")


def run_workload(arguments: Sequence[object], env: Env, folder: Path,
                 watch_disk: bool = False, launcher: Sequence[object] = ()) -> Figures:
    figures, printed = measure([*launcher, BUILD / "tests/workload", *arguments], env, folder,
                               watch_disk)
    figures.update(json.loads(printed.splitlines()[-1]))
    figures["exit_s"] = figures["ended_s"] - figures["returned_s"]
    if "VKRMV_OUTPUT" in env:
        check_counts(folder / "capture.rmv", figures)
    return figures


def in_turns(names: Sequence[str], repeats: int, run: Callable[[str, Path], Figures]) -> Results:
    """Runs each in a folder of its own. Every other turn goes backwards, so none is always first.
    """
    runs: dict[str, list[Figures]] = {name: [] for name in names}
    for turn in range(repeats):
        for name in reversed(names) if turn % 2 else names:
            with scratch() as folder:
                runs[name].append(run(name, folder))
    return {name: {key: Series(figures[key] for figures in results) for key in results[0]}
            for name, results in runs.items()}


def beside_none(recorders: Sequence[str]) -> list[str]:
    if "gfxreconstruct" in recorders and not shutil.which("gfxrecon-convert"):
        # The loader would pass over its layer, and the peer would seem to cost nothing.
        raise SystemExit("This part needs gfxreconstruct, which is not installed.")
    return ["none", *recorders]


def compare(arguments: Sequence[object], on: Env, recorders: Sequence[str],
            repeats: int) -> Results:
    """The workload with no recorder and with each."""
    return in_turns(beside_none(recorders), repeats, lambda name, folder: run_workload(
        arguments, {**on, **RECORDERS[name]}, folder, launcher=LAUNCHERS.get(name, ())))


def added(results: Results, name: str, key: str = "mean_ns") -> Series:
    return results[name][key] - results["none"][key]
