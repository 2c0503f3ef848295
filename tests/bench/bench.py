"""Measures the layer and the command beside their peers, and prints Markdown tables.

Every target is a ratio to a peer in the same run or a stated bound. A missed one is marked, and
does not change the exit status; a capture with wrong counts does.
"""

import argparse
import os
import json
import statistics
import subprocess
from collections.abc import Callable

from runs import (BUILD, RECORDERS, SOURCE, VKRMV, Figures, check_depth, compare, driver, measure,
                  report, run_workload, scratch)
from wine import build, wine_prefix

MIB = 1 << 20


class Bench:
    def __init__(self, scale: float, repeats: int) -> None:
        self.scale, self.repeats = scale, repeats
        self.targets: list[tuple[str, ...]] = []

    def rounds(self, count: int) -> int:
        return max(1000, int(count * self.scale))

    def target(self, what: str, value: float, limit: float, unit: str = "",
               at_least: bool = False) -> None:
        met = value >= limit if at_least else value <= limit
        self.targets.append((what, f"{value:.3g}{unit}",
                             f"{'at least' if at_least else 'at most'} {limit:.3g}{unit}",
                             "met" if met else "MISSED"))


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    row(*columns)
    print("|---" * len(columns) + "|")


def added(results: dict[str, Figures], name: str, key: str = "mean_ns") -> float:
    return results[name][key] - results["none"][key]


def ratio_added(results: dict[str, Figures], ours: str, peer: str) -> float:
    return added(results, ours) / added(results, peer)


def cost_heading(title: str) -> None:
    heading(title, "Work", "Recorder", "Mean ns", "Median ns", "p99.9 ns", "Process s", "CPU s",
            "Memory MiB", "File B/call")


def cost(bench: Bench, label: str, arguments: list[object], on: str,
         recorders: list[str]) -> dict[str, Figures]:
    """Prints a row without a recorder, and a row with what each recorder adds."""
    results = compare(arguments, driver(on), recorders, bench.repeats)
    timed = compare([*arguments, "timed=1"], driver(on), recorders, min(2, bench.repeats))
    for name, figures in results.items():
        def show(source: dict[str, Figures], key: str, unit: int = 1) -> str:
            if name == "none":
                return f"{source[name][key] / unit:.0f}"
            return f"{added(source, name, key) / unit:+.0f}"

        row(label if name == "none" else "", name, show(results, "mean_ns"),
            show(timed, "median_ns"), show(timed, "p999_ns"), f"{figures['wall_s']:.2f}",
            f"{figures['cpu_s']:.2f}", show(results, "memory", MIB),
            f"{figures['file'] / figures['calls']:.1f}" if figures["file"] else "")
    return results


def calls(bench: Bench) -> None:
    """Each call and the whole process on lavapipe, beside gfxreconstruct."""
    bare = min(float(subprocess.check_output(BUILD / "tests/bare_append"))
               for _ in range(bench.repeats))
    cost_heading(f"On lavapipe (a bare append takes {bare:.1f} ns)")
    for kind, threads in (("resources", 1), ("named", 1), ("memory", 1), ("resources", 2),
                          ("resources", 8)):
        label = f"{kind}, {threads} thread{'s' if threads > 1 else ''}"
        results = cost(bench, label, [kind, bench.rounds(1500000 // threads), f"threads={threads}"],
                       "lavapipe", ["vkrmv", "gfxreconstruct"])
        ours, peer = results["vkrmv"], results["gfxreconstruct"]
        if threads <= 2:
            bench.target(f"Added time / gfxreconstruct's: {label}",
                         ratio_added(results, "vkrmv", "gfxreconstruct"),
                         1 / 5 if threads == 1 else 1 / 3)
        bench.target(f"Whole process / gfxreconstruct's: {label}",
                     ours["wall_s"] / peer["wall_s"], 1)
        bench.target(f"File size / gfxreconstruct's: {label}", ours["file"] / peer["file"], 0.1)
        if (kind, threads) == ("resources", 1):
            bench.target("Added time / a bare append (an aim)", added(results, "vkrmv") / bare, 1.5)


def stacks(bench: Bench) -> None:
    """With stacks 20 frames deep, beside gfxreconstruct without any."""
    cost_heading("With stacks 20 frames deep, on lavapipe")
    results = cost(bench, "resources", ["resources", bench.rounds(1000000), "depth=20"], "lavapipe",
                   ["vkrmv with stacks", "gfxreconstruct"])
    bench.target("Added time with stacks / gfxreconstruct's without",
                 ratio_added(results, "vkrmv with stacks", "gfxreconstruct"), 1)


def windows(bench: Bench) -> None:
    """A stack 20 frames deep in a Windows program under Wine, beside a native one."""
    heading("Stacks 20 frames deep, on lavapipe", "Program", "Round without ns", "Round with ns",
            "Stack ns")
    with scratch() as home, wine_prefix(home / "prefix", os.environ["DISPLAY"]) as prefix:
        programs: dict[str, list[object]] = {
            "native": [BUILD / "tests/deep"],
            "Windows": ["wine", build(home / "deep.exe", SOURCE / "tests/bench/deep.c")]}
        times: dict[tuple[str, str], list[float]] = {
            (name, recorder): [] for name in programs
            for recorder in ("vkrmv", "vkrmv with stacks")}
        for _ in range(bench.repeats):
            for (name, recorder), taken in times.items():
                with scratch() as folder:
                    env = {**prefix, **driver("lavapipe"), **RECORDERS[recorder]}
                    taken.append(float(
                        measure([*programs[name], bench.rounds(500000)], env, folder)[1]))
                    if "VKRMV_STACKS" in env:
                        check_depth(folder / "capture.rmv", 20)
    costs = {}
    for name in programs:
        plain, stacked = min(times[name, "vkrmv"]), min(times[name, "vkrmv with stacks"])
        costs[name] = stacked - plain
        row(name, f"{plain:.0f}", f"{stacked:.0f}", f"{costs[name]:.0f}")
    bench.target("A Windows stack / a native one", costs["Windows"] / costs["native"], 2)


def radv(bench: Bench) -> None:
    """On RADV over the simulated node, beside RADV's own tracer."""
    cost_heading("On RADV, over the simulated node")
    for kind, rounds in (("resources", 1500000), ("memory", 200000)):
        results = cost(bench, kind, [kind, bench.rounds(rounds)], "radv",
                       ["vkrmv", "vkrmv, invented addresses", "RADV's tracer"])
        bench.target(f"Added time / RADV's tracer's: {kind}",
                     ratio_added(results, "vkrmv", "RADV's tracer"), 1 / 4)


def draw(arguments: list[object], on: str, recorder: str) -> Figures:
    with scratch() as folder:
        figures, printed = measure([BUILD / "tests/draws", *arguments],
                                   {**driver(on), **RECORDERS[recorder]}, folder)
    return {**figures, **json.loads(printed.splitlines()[-1])}


def use(bench: Bench) -> None:
    """With `use`: 10,000 draws a frame with 5,000 textures, beside gfxreconstruct."""
    heading("10,000 draws a frame with 5,000 textures, on RADV over the simulated node", "Sets",
            "Recorder", "Frame µs", "Memory MiB")
    frames, costs = max(10, int(200 * bench.scale)), {}
    cases: list[tuple[str, list[int], list[str]]] = [
        ("5,000 of one descriptor", [], ["vkrmv", "gfxreconstruct"]),
        ("one of a million", [1000000], [])]
    for label, size, peers in cases:
        names = ["none", "vkrmv with use", *peers]
        runs = [{name: draw([frames, *size], "radv", name) for name in names}
                for _ in range(bench.repeats)]
        results = costs[label] = {
            name: min((run[name] for run in runs), key=lambda figures: figures["frame_ns"])
            for name in names}
        for name, figures in results.items():
            row(label if name == "none" else "", name, f"{figures['frame_ns'] / 1000:.0f}",
                f"{figures['memory'] / MIB:.0f}")
    many, large = costs.values()
    ours = added(many, "vkrmv with use", "frame_ns")
    bench.target("Added time with use / gfxreconstruct's",
                 ours / added(many, "gfxreconstruct", "frame_ns"), 1 / 5)
    bench.target("Added time with a million descriptors / with 5,000 sets",
                 added(large, "vkrmv with use", "frame_ns") / ours, 1)
    longer = draw([5 * frames], "radv", "vkrmv with use")
    bench.target("File for each steady frame, with use",
                 (longer["file"] - many["vkrmv with use"]["file"]) / (4 * frames), 1024, " B")


def startup(bench: Bench) -> None:
    """vkcube's start-up and exit."""
    times: dict[str, list[float]] = {"none": [], "vkrmv": []}
    for _ in range(10 * bench.repeats):
        for name, taken in times.items():
            with scratch() as folder:
                env = {**driver("lavapipe"), **RECORDERS[name]}
                taken.append(measure(["vkcube", "--c", 1], env, folder)[0]["wall_s"] * 1000)
    heading("vkcube for one frame", "Recorder", "Median ms")
    for name, taken in times.items():
        row(name, f"{statistics.median(taken):.1f}")
    bench.target("Added to vkcube's start-up and exit",
                 statistics.median(b - a for a, b in zip(*times.values())), 10, " ms")


def trigger(bench: Bench) -> None:
    """The slowest call of a run with a trigger halfway, and of one without."""
    heading("A trigger during load, on lavapipe", "Run", "Slowest call ms", "p99.9 ns",
            "Times the thread slept")
    arguments = ["resources", bench.rounds(3000000), "timed=1"]
    env = {"VKRMV_TRIGGER_FILE": "now"}
    quiet, fired = (compare(run, driver("lavapipe"), ["vkrmv"], bench.repeats, env,
                            statistics.median) for run in (arguments, [*arguments, "trigger=now"]))
    for name, figures in (("no recorder", quiet["none"]), ("no trigger", quiet["vkrmv"]),
                          ("trigger", fired["vkrmv"])):
        row(name, f"{figures['slowest_ns'] / 1e6:.2f}", f"{figures['p999_ns']:.0f}",
            f"{figures['sleeps']:.0f}")
    bench.target("Slowest call with a trigger, less that without",
                 (fired["vkrmv"]["slowest_ns"] - quiet["vkrmv"]["slowest_ns"]) / 1e6, 1, " ms")


def reading(bench: Bench) -> None:
    """report and check, on a capture and on one ten times as long."""
    heading("Reading a capture", "Command", "Events", "Seconds", "Million events/s", "Memory MiB")
    seconds: dict[str, list[float]] = {"report": [], "check": []}
    rates = {}
    for rounds in (bench.rounds(500000), 10 * bench.rounds(500000)):
        with scratch() as folder:
            env = {**driver("lavapipe"), **RECORDERS["vkrmv"], "VKRMV_MAX_HISTORY": "4GiB"}
            events = run_workload(["named", rounds], env, folder)["calls"]
            for name, option in (("report", "--format=text"), ("check", "--max-peak=1GiB")):
                runs = [measure([VKRMV, name, "capture.rmv", option], {}, folder)[0]
                        for _ in range(bench.repeats)]
                seconds[name].append(min(run["wall_s"] for run in runs))
                rates[name] = events / seconds[name][-1] / 1e6
                row(name, f"{events:,.0f}", f"{seconds[name][-1]:.2f}", f"{rates[name]:.1f}",
                    f"{runs[0]['memory'] / MIB:.0f}")
    for name, (short, long) in seconds.items():
        bench.target(f"{name}: events a second", rates[name], 5, " million", at_least=True)
        bench.target(f"{name}: time for ten times the events", long / short, 12, " times")


def long_runs(bench: Bench) -> None:
    """100 million events with a steady live set, and a million live objects."""
    heading("Long runs, on the mock driver", "Run", "Events", "max_history MiB", "Seconds",
            "Added memory MiB", "Most disk MiB", "File MiB")
    million = bench.rounds(1000000)
    for label, rounds, live, history in (("steady", bench.rounds(34000000), 4096, 256),
                                         ("steady", bench.rounds(34000000), 4096, 16),
                                         ("a million live", 3 * million, million, 256)):
        arguments = ["resources", rounds, f"live={live}"]
        env = {**driver("mock"), **RECORDERS["vkrmv"], "VKRMV_MAX_HISTORY": f"{history}MiB"}
        with scratch() as folder:
            base = run_workload(arguments, driver("mock"), folder)
            ours = run_workload(arguments, env, folder, watch_disk=True)
            if report(folder / "capture.rmv")["peak_bytes"] != 64 * MIB:
                raise SystemExit("the peak is not the workload's one block")
        memory = ours["memory"] - base["memory"]
        row(label, f"{ours['calls']:,.0f}", history, f"{ours['wall_s']:.1f}", f"{memory / MIB:.1f}",
            f"{ours['disk'] / MIB:.1f}", f"{ours['file'] / MIB:.1f}")
        if label == "steady":
            bench.target(f"Added memory, max_history {history} MiB", memory / MIB, 32, " MiB")
            bench.target(f"Most disk / max_history of {history} MiB",
                         ours["disk"] / MIB / history, 2)
        else:
            bench.target("Added memory for each live object", memory / live, 256, " B")


PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (calls, stacks, windows, radv, use, startup, trigger, reading, long_runs)}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="scripts/bench", description=__doc__, formatter_class=argparse.RawTextHelpFormatter,
        epilog="parts:" + "".join(f"\n  {name:10} {part.__doc__}" for name, part in PARTS.items()))
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: all")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of calls")
    parser.add_argument("--repeats", type=int, default=5, help="runs of each kind")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")

    bench = Bench(arguments.scale, arguments.repeats)
    for name in arguments.parts or PARTS:
        PARTS[name](bench)
    heading("Targets", "Measure", "Result", "Target", "Verdict")
    for target in bench.targets:
        row(*target)


if __name__ == "__main__":
    main()
