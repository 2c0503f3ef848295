"""What the layer adds to a process: at its start, at its exit, and over a long run."""

from pathlib import Path

from runs import (MIB, RECORDERS, Figures, added, driver, in_turns, measure, report, run_workload)
from tables import Bench, heading, row


def startup(bench: Bench) -> None:
    """vkcube's start-up and exit."""
    results = in_turns(["none", "vkrmv"], 10 * bench.repeats, lambda name, folder: measure(
        ["vkcube", "--c", 1], {**driver("lavapipe"), **RECORDERS[name]}, folder)[0])
    heading("vkcube for one frame", "Recorder", "Process ms")
    for name, figures in results.items():
        row(name, figures["wall_s"] * 1000)
    bench.target("Milliseconds added to vkcube's start-up and exit",
                 added(results, "vkrmv", "wall_s") * 1000, 10)


def long_runs(bench: Bench) -> None:
    """100 million events with a steady live set, and a million live objects."""
    million = bench.rounds(1000000)
    long = bench.rounds(33333333)
    # Rounds, of three events each; live objects; and max_history in MiB.
    runs = {"long": (long, 4096, 256), "long, with little history": (long, 4096, 16),
            "a million live": (3 * million, million, 256)}

    def run(name: str, folder: Path) -> Figures:
        rounds, live, history = runs[name]
        alone = run_workload(["resources", min(rounds, 2 * live), f"live={live}"], driver("mock"),
                             folder)
        env = {**driver("mock"), **RECORDERS["vkrmv"], "VKRMV_MAX_HISTORY": f"{history}MiB"}
        figures = run_workload(["resources", rounds, f"live={live}"], env, folder, watch_disk=True)
        if report(folder / "capture.rmv")["peak_bytes"] != 64 * MIB:
            raise SystemExit("the peak is not the workload's one block")
        return {**figures, "memory": figures["memory"] - alone["memory"]}

    results = in_turns(list(runs), min(3, bench.repeats), run)
    heading("Long runs, on the mock driver", "Run", "Events", "max_history MiB", "Process s",
            "Wait at exit s", "Added memory MiB", "Most disk MiB", "File MiB")
    for name, figures in results.items():
        history = runs[name][2]
        row(name, figures["calls"], history, figures["wall_s"], figures["exit_s"],
            *(figures[key] / MIB for key in ("memory", "disk", "file")))
        if name.startswith("long"):
            bench.target(f"MiB of memory added, with max_history {history} MiB",
                         figures["memory"] / MIB, 32)
            bench.target(f"Most disk / max_history of {history} MiB",
                         figures["disk"] / MIB / history, 2)
