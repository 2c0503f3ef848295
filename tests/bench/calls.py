"""What the layer adds to each call, beside other recorders."""

import json
import os
import subprocess
from pathlib import Path

from runs import (BUILD, MIB, RECORDERS, SOURCE, Figures, Results, added, beside_none, check_depth,
                  compare, driver, in_turns, instructions, measure, run_workload, scratch)
from series import Series
from tables import Bench, heading, row
from wine import build, wine_prefix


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


def beside_bare_append(bench: Bench) -> None:
    arguments = ["resources", bench.rounds(1500000)]

    def run(name: str, folder: Path) -> Figures:
        if name == "bare":
            return {"mean_ns": float(subprocess.check_output(BUILD / "tests/bare_append"))}
        return run_workload(arguments, {**driver("lavapipe"), **RECORDERS[name]}, folder)

    def count(name: str) -> float:
        with scratch() as folder:
            return instructions([BUILD / "tests/workload", "resources", 30000],
                                {**driver("lavapipe"), **RECORDERS[name]}, folder, True) / 90000

    results = in_turns(["none", "vkrmv", "bare"], 2 * bench.repeats, run)
    heading("A call beside a bare append", "Bare append ns", "Added ns", "Added instructions")
    row(results["bare"]["mean_ns"], added(results, "vkrmv"),
        f"{count('vkrmv') - count('none'):.0f}")
    bench.target("Added to a call / a bare append",
                 added(results, "vkrmv") / results["bare"]["mean_ns"], 2)


def calls(bench: Bench) -> None:
    """Each call and the whole process on lavapipe, beside gfxreconstruct."""
    cost_heading("On lavapipe")
    for kind, threads in (("resources", 1), ("named", 1), ("memory", 1), ("resources", 2),
                          ("resources", 8)):
        label = f"{kind}, {threads} thread{'s' if threads > 1 else ''}"
        results = cost(bench, label, [kind, bench.rounds(1500000 // threads), f"threads={threads}"],
                       "lavapipe", ["vkrmv", "gfxreconstruct"])
        if threads <= 2:
            bench.target(f"Added to a call / gfxreconstruct's: {label}",
                         ratio_added(results, "vkrmv", "gfxreconstruct"),
                         0.2 if threads == 1 else 0.33)
        bench.target(f"Added to the process / gfxreconstruct's: {label}",
                     ratio_added(results, "vkrmv", "gfxreconstruct", "wall_s"), 0.33)
        bench.target(f"File size / gfxreconstruct's: {label}",
                     ratio_added(results, "vkrmv", "gfxreconstruct", "file"), 0.1)
    beside_bare_append(bench)


def stacks(bench: Bench) -> None:
    """With stacks 20 frames deep, beside gfxreconstruct without any."""
    cost_heading("With stacks 20 frames deep, on lavapipe")
    results = cost(bench, "resources", ["resources", bench.rounds(1000000), "depth=20"], "lavapipe",
                   ["vkrmv with stacks", "gfxreconstruct"])
    bench.target("Added to a call, with stacks / gfxreconstruct's without",
                 ratio_added(results, "vkrmv with stacks", "gfxreconstruct"), 1)


def windows(bench: Bench) -> None:
    """A stack 20 frames deep in a Windows program under Wine, beside a native one."""
    with scratch() as home, wine_prefix(home / "prefix", os.environ["DISPLAY"]) as prefix:
        programs: dict[str, list[object]] = {
            "native": [BUILD / "tests/deep"],
            "Windows": ["wine", build(home / "deep.exe", SOURCE / "tests/bench/deep.c")]}

        def run(name: str, folder: Path) -> Figures:
            plain, stacked = (
                float(measure([*programs[name], bench.rounds(500000)],
                              {**prefix, **driver("lavapipe"), **RECORDERS[recorder]}, folder)[1])
                for recorder in ("vkrmv", "vkrmv with stacks"))
            check_depth(folder / "capture.rmv", 20)
            return {"stack_ns": stacked - plain}

        results = in_turns(list(programs), bench.repeats, run)
    heading("A stack 20 frames deep, on lavapipe", "Program", "Stack ns")
    for name, figures in results.items():
        row(name, figures["stack_ns"])
    bench.target("A Windows stack / a native one",
                 results["Windows"]["stack_ns"] / results["native"]["stack_ns"], 2)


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
