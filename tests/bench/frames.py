"""What a player would feel: the frame time of programs that draw through a translation layer."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from runs import (RECORDERS, Env, Figures, added, driver, in_turns, measure, report, scratch)
from tables import Bench, heading, row
from wine import DXVK, build, use_dxvk, wine_prefix

ZINK = {"LIBGL_ALWAYS_SOFTWARE": "1", "MESA_LOADER_DRIVER_OVERRIDE": "zink",
        "GALLIUM_DRIVER": "zink"}
MODES = ["vkrmv", "vkrmv with stacks", "vkrmv with use"]


def frame_times(bench: Bench, title: str, frame_ms: Callable[[Env, Path], float]) -> None:
    def run(name: str, folder: Path) -> Figures:
        figures = {"frame_ms": frame_ms({**driver("lavapipe"), **RECORDERS[name]}, folder)}
        if name != "none":
            found = report(folder / "capture.rmv")
            figures["events"] = found["events"] / found["frames"]
        return figures

    results = in_turns(["none", *MODES], 3 * bench.repeats, run)
    alone = results["none"]["frame_ms"]
    heading(f"{title}, whose frame takes {alone} ms", "Recorder", "Added %", "Events a frame")
    for name in MODES:
        percent = added(results, name, "frame_ms") / alone * 100
        row(name, percent, results[name]["events"])
        if "use" not in name:
            bench.target(f"Percent added to a frame of {title}: {name}", percent, 1)


def zink(bench: Bench) -> None:
    """The frame time of glmark2 on Zink."""
    def frame_ms(env: Env, folder: Path) -> float:
        printed = measure(["glmark2", "--benchmark", f"ideas:nframes={bench.rounds(200, least=5)}"],
                          {**env, **ZINK}, folder)[1]
        [taken] = re.findall(r"FrameTime: ([\d.]+) ms", printed)
        return float(taken)

    frame_times(bench, "glmark2 on Zink", frame_ms)


def dxvk(bench: Bench) -> None:
    """The frame time of a Direct3D 11 program on DXVK."""
    if not DXVK.exists():
        print("\nSkipped DXVK, which is not installed. Debian 13 has it: see scripts/in-debian.")
        return
    with scratch() as home, wine_prefix(home / "prefix", os.environ["DISPLAY"]) as prefix:
        program = build(home / "frames.exe", "frames.c", flags=["-ld3dcompiler"])
        wine = {**prefix, **use_dxvk(home, prefix), "DXVK_STATE_CACHE": "disable"}
        # Xvfb's mode has a refresh rate of 0, by which DXVK divides. Wine's own desktop has 60.
        for key, name, value in (("", "Desktop", "bench"), (r"\Desktops", "bench", "800x600")):
            measure(["wine", "reg", "add", rf"HKCU\Software\Wine\Explorer{key}", "/v", name,
                     "/d", value], prefix, home)
        frame_times(bench, "Direct3D 11 on DXVK", lambda env, folder: float(measure(
            ["wine", program, bench.rounds(200, least=5)], {**env, **wine}, folder)[1]))
