"""What the layer adds to each call, beside other recorders."""

import json
import os
from pathlib import Path

from runs import (BUILD, MIB, RECORDERS, Figures, Results, added, beside_none, compare, driver,
                  in_turns, measure, run_workload)
from series import Series
from tables import Bench, heading, row


def ratio_added(results: Results, ours: str, peer: str, key: str = "mean_ns") -> Series:
    return added(results, ours, key) / added(results, peer, key)


def cost_heading(title: str) -> None:
    heading(f"{title}: the driver alone, and what each recorder adds", "Work", "Recorder",
            "Mean ns", "p99.9 ns", "Process s", "CPU s", "Memory MiB", "File B/call")


def cost(bench: Bench, label: str, arguments: list[object], on: str,
         recorders: list[str]) -> Results:
    results = compare(arguments, driver(on), recorders, bench.repeats)
    timed = compare([*arguments, "timed=1"], driver(on), recorders, min(3, bench.repeats))
    for name, figures in results.items():
        def own(source: Results, key: str) -> Series:
            return source[name][key] if name == "none" else added(source, name, key)

        row(label if name == "none" else "", name, own(results, "mean_ns"), own(timed, "p999_ns"),
            own(results, "wall_s"), own(results, "cpu_s"), own(results, "memory") / MIB,
            figures["file"] / figures["calls"])
    return results


def calls(bench: Bench) -> None:
    """Each call and the whole process on lavapipe, beside gfxreconstruct."""
    cost_heading("On lavapipe")
    for kind, threads in ("resources", 1), ("named", 1), ("memory", 1), ("resources", 2):
        label = f"{kind}, {threads} thread{'s' if threads > 1 else ''}"
        results = cost(bench, label, [kind, bench.rounds(1500000 // threads), f"threads={threads}"],
                       "lavapipe", ["vkrmv", "vkrmv run", "gfxreconstruct"])
        bench.target(f"Added to a call / gfxreconstruct's: {label}",
                     ratio_added(results, "vkrmv", "gfxreconstruct"), 0.2 if threads == 1 else 0.33)
        if (kind, threads) == ("resources", 1):
            bench.target(f"Added to the process / gfxreconstruct's: {label}",
                         ratio_added(results, "vkrmv", "gfxreconstruct", "wall_s"), 0.33)
            bench.target(f"File size / gfxreconstruct's: {label}",
                         ratio_added(results, "vkrmv", "gfxreconstruct", "file"), 0.1)


def stacks(bench: Bench) -> None:
    """With stacks 20 frames deep, beside gfxreconstruct without any."""
    cost_heading("With stacks 20 frames deep, on lavapipe")
    results = cost(bench, "resources", ["resources", bench.rounds(1000000), "depth=20"], "lavapipe",
                   ["vkrmv with stacks", "gfxreconstruct"])
    bench.target("Added to a call, with stacks / gfxreconstruct's without",
                 ratio_added(results, "vkrmv with stacks", "gfxreconstruct"), 1)


def radv(bench: Bench) -> None:
    """On RADV over the simulated node, beside RADV's own tracer."""
    cost_heading("On RADV, over the simulated node")
    for kind, rounds in (("resources", 1500000), ("memory", 200000)):
        results = cost(bench, kind, [kind, bench.rounds(rounds)], "radv",
                       ["vkrmv", "RADV's tracer"])
        bench.target(f"Added to a call / RADV's tracer's: {kind}",
                     ratio_added(results, "vkrmv", "RADV's tracer"), 0.25)


def use(bench: Bench) -> None:
    """With `use`: 10,000 draws a frame with 5,000 textures, beside gfxreconstruct."""
    frames, radv = bench.rounds(200, least=10), driver("radv")

    def draw(arguments: list[object], recorders: list[str], repeats: int) -> Results:
        def run(name: str, folder: Path) -> Figures:
            figures, printed = measure([BUILD / "tests/draws", *arguments],
                                       {**radv, **RECORDERS[name]}, folder)
            return {**figures, **json.loads(printed.splitlines()[-1])}

        return in_turns(beside_none(["vkrmv with use", *recorders]), repeats, run)

    many = draw([frames], ["vkrmv", "gfxreconstruct"], bench.repeats)
    large = draw([frames, 1000000], [], bench.repeats)
    heading("10,000 draws a frame with 5,000 textures, on RADV over the simulated node", "Sets",
            "Recorder", "Frame µs", "Memory MiB")
    for label, results in ("5,000 of one descriptor", many), ("one of a million", large):
        for name, figures in results.items():
            row(label if name == "none" else "", name, figures["frame_ns"] / 1000,
                figures["memory"] / MIB)
    bench.target("Added to a frame, with use / gfxreconstruct's",
                 ratio_added(many, "vkrmv with use", "gfxreconstruct", "frame_ns"), 0.2)
    bench.target("Added to a frame, with a million descriptors / with 5,000 sets",
                 added(large, "vkrmv with use", "frame_ns") /
                 added(many, "vkrmv with use", "frame_ns"), 1)
    longer = draw([5 * frames], [], 1)["vkrmv with use"]["file"].median
    bench.target("Bytes for each steady frame, with use",
                 (longer - many["vkrmv with use"]["file"].median) / (4 * frames), 1024)


def trigger(bench: Bench) -> None:
    """The slowest call of a run with a trigger halfway, and of one without."""
    heading("A trigger during load, on lavapipe", "The program's core", "Run", "Slowest call ms",
            "p99.9 ns", "Times the thread slept")
    cores = ["shared", "its own"] if len(os.sched_getaffinity(0)) > 1 else ["shared"]
    for apart, core in enumerate(cores):
        def run(name: str, folder: Path) -> Figures:
            env = {**driver("lavapipe"), **RECORDERS["none" if name == "no recorder" else "vkrmv"],
                   "VKRMV_TRIGGER_FILE": "now"}
            return run_workload(["resources", bench.rounds(3000000), "timed=1", f"apart={apart}",
                                 *(["trigger=now"] if name == "trigger" else [])], env, folder)

        results = in_turns(["no recorder", "no trigger", "trigger"], bench.repeats, run)
        for name, figures in results.items():
            row(core, name, figures["slowest_ns"] / 1e6, figures["p999_ns"], figures["sleeps"])
        more = results["trigger"]["slowest_ns"] - results["no trigger"]["slowest_ns"]
        bench.target(f"Milliseconds that a trigger adds to the slowest call, with the core {core}",
                     more / 1e6, 1)
