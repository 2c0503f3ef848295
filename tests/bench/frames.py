"""What a player would feel: the layer's share of a frame, in programs that draw through a
translation layer. The clock's noise is far above that share, so perf samples the processor."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path

from runs import RECORDERS, Env, Figures, driver, in_turns, measure, report, scratch
from tables import Bench, heading, row
from wine import DXVK, build, use_dxvk, wine_prefix

ZINK = {"LIBGL_ALWAYS_SOFTWARE": "1", "MESA_LOADER_DRIVER_OVERRIDE": "zink",
        "GALLIUM_DRIVER": "zink"}
TARGETS = {"vkrmv": 1, "vkrmv with stacks": 1, "vkrmv with use": 3}  # Percent of a frame.
SAMPLE_NS = 250000


def layer_ms(samples: Path) -> float:
    """The processor time in the layer's library, or on its threads."""
    lines = subprocess.check_output(["perf", "script", "--input", samples, "--fields=comm,ip,dso"],
                                    text=True, errors="replace").splitlines()
    ours = sum(line.split()[0].startswith("vkrmv-") or "libVkLayer_vkrmv" in line for line in lines)
    return ours * SAMPLE_NS / 1e6


def shares(bench: Bench, title: str, command: Sequence[object], env: Env,
           frame_ms: Callable[[str], float]) -> None:
    def run(name: str, folder: Path) -> Figures:
        printed = measure(["perf", "record", "--quiet", "--no-buildid", "--event=cpu-clock",
                           f"--count={SAMPLE_NS}", "--output=samples", "--", *command],
                          {**driver("lavapipe"), **RECORDERS[name], **env}, folder)[1]
        found, taken = report(folder / "capture.rmv"), frame_ms(printed)
        return {"frame_ms": taken, "events": found["events"] / found["frames"],
                "percent": 100 * layer_ms(folder / "samples") / (found["frames"] * taken)}

    if not shutil.which("perf"):
        raise SystemExit("This part needs perf, which is not installed.")
    heading(title, "Recorder", "Frame ms", "The layer's share %", "Events a frame")
    for name, figures in in_turns(list(TARGETS), bench.repeats, run).items():
        row(name, figures["frame_ms"], figures["percent"], figures["events"])
        bench.target(f"Percent of a frame of {title}: {name}", figures["percent"], TARGETS[name])


def zink(bench: Bench) -> None:
    """The layer's share of a frame of glmark2 on Zink."""
    shares(bench, "glmark2 on Zink",
           ["glmark2", "--benchmark", f"ideas:nframes={bench.rounds(1000, least=5)}"], ZINK,
           lambda printed: float(re.findall(r"FrameTime: ([\d.]+) ms", printed)[0]))


def dxvk(bench: Bench) -> None:
    """The same of a Direct3D 11 program on DXVK."""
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
        shares(bench, "Direct3D 11 on DXVK", ["wine", program, bench.rounds(1000, least=5)], wine,
               float)
