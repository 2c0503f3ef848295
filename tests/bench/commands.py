"""How long the command takes: around a suite, and on large scenes and folders."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from runs import (BUILD, MIB, RECORDERS, VKRMV, Figures, Results, driver, in_turns, instructions,
                  measure, scratch)
from tables import Bench, heading, row

# Scripts for tests/programs/play.c, whose work grows with N.
SHAPES = {
    "live objects": "allocate m 8GiB; repeat N; buffer b 4096; bind b m; name b mesh %i; end; exit",
    "leaks": "repeat N; allocate m 4096; buffer b 4096; bind b m; present; end",
    "frames": "allocate m 1MiB; repeat N; buffer b 4096; bind b m; submit; present; destroy b; end",
    "snapshots": "repeat N; buffer b 4096; label vkrmv:snapshot %i; present; end",
    "renames": "allocate m 1GiB; repeat N; buffer b 4096; bind b m; name m block %i; end",
    "maps": "allocate m 1GiB type=system; repeat N; buffer b 256; bind b m; map m; unmap m; end",
    "devices": "repeat N; device; buffer b 4096; back b m; submit; destroy-device; end",
    "failures": "repeat N; fail-allocate 1000000GiB; allocate m 4096; end",
}
COMMANDS = {
    "report": ["report"],
    "JSON": ["report", "--format=json"],
    "HTML": ["report", "--format=html", "--output=page.html"],
    "check": ["check", "--max-peak=100TiB"],
    "diff": ["diff", "capture.rmv"],
    "export": ["export", "--to=perf", "--output=perf.data"],
}


@contextmanager
def played(*scripts: str, use: bool = False) -> Iterator[list[Path]]:
    """A capture of each script, on the mock driver."""
    with scratch() as folder:
        paths = [folder / f"{index}.rmv" for index in range(len(scripts))]
        for script, path in zip(scripts, paths):
            measure([BUILD / "tests/play", script],
                    {**driver("mock"), **RECORDERS["vkrmv"], "VKRMV_OUTPUT": str(path),
                     "VKRMV_USE": str(use)}, folder)
        yield paths


def on_capture(command: list[str], path: Path) -> list[object]:
    return [VKRMV, *(path if word == "capture.rmv" else word for word in command), path]


def time_on(command: list[str], paths: dict[str, Path], repeats: int) -> Results:
    return in_turns(list(paths), repeats,
                    lambda name, folder: measure(on_capture(command, paths[name]), {}, folder)[0])


def show_times(title: str, results: Results) -> None:
    heading(title, "Case", "Seconds", "Memory MiB")
    for name, figures in results.items():
        row(name, figures["wall_s"], figures["memory"] / MIB)


def suite(bench: Bench) -> None:
    """50 short processes under `run`, beside the same alone."""
    count = bench.rounds(50, least=2)
    loop = ["sh", "-ec", f"for i in $(seq {count}); do vkcube --c 1; done"]

    def run(name: str, folder: Path) -> Figures:
        prefix = [] if name == "alone" else [VKRMV, "run", "--output", "./", "--"]
        figures = measure([*prefix, *loop], driver("lavapipe"), folder)[0]
        if prefix and len(list(folder.glob("*.rmv"))) != count:
            raise SystemExit("not every process has left a capture")
        return figures

    results = in_turns(["alone", "under run"], bench.repeats, run)
    show_times(f"vkcube for one frame, {count} times", results)
    bench.target("50 short processes under run / alone",
                 results["under run"]["wall_s"] / results["alone"]["wall_s"], 1.4)


def scenes(bench: Bench) -> None:
    """report on a million events that leave 500,000 objects alive, and on as many with few."""
    count = bench.rounds(500000)
    make = "allocate m 8GiB; repeat {}; buffer b 4096; bind b m; {} end; exit"
    scripts = {"few": make.format(count * 2 // 3, "destroy b;"), "many": make.format(count, ""),
               "many, and one goes after the peak":
               make.format(count, "").replace("exit", "destroy b; exit")}
    with played(*scripts.values()) as paths:
        results = time_on(["report"], dict(zip(scripts, paths)), bench.repeats)
    show_times(f"report on {2 * count:,} events, with few objects alive or {count:,}", results)
    for name in list(scripts)[1:]:
        bench.target(f"report with {name} / with few",
                     results[name]["wall_s"] / results["few"]["wall_s"], 4)


def lives(bench: Bench) -> None:
    """The memory that report takes with `use`, for a run and for one ten times as long."""
    make = "allocate m 16MiB; buffer s 4KiB; bind s m 8MiB; " \
           "repeat {}; buffer a 4KiB; bind a m; fill a; destroy a; end; destroy s m"
    count = bench.rounds(30000)
    with played(make.format(count), make.format(10 * count), use=True) as (short, long):
        results = time_on(["report"], {"short": short, "long": long}, bench.repeats)
    show_times(f"report with use on {count:,} short lives, and on ten times as many", results)
    bench.target("memory for ten times the lives",
                 results["long"]["memory"] / results["short"]["memory"], 1.5)


def folders(bench: Bench) -> None:
    """The memory that diff and --init take for folders of 1,000 small captures."""
    count = bench.rounds(1000, least=2)
    loop = f'for i in $(seq {count}); do VKRMV_LABEL=case-$i "$0" "allocate m 1MiB; free m"; done'
    with scratch() as old, scratch() as new:
        for folder in (old, new):
            measure(["sh", "-ec", loop, BUILD / "tests/play"],
                    {**driver("mock"), **RECORDERS["vkrmv"], "VKRMV_OUTPUT": "%l.rmv"}, folder)
        results = time_on(["diff", str(old)], {"diff of two": new}, bench.repeats)
        results |= time_on(["check", "--init", "--budget=-"], {"--init": new}, bench.repeats)
    show_times(f"Folders of {count:,} captures", results)
    for name, figures in results.items():
        bench.target(f"MiB for folders: {name}", figures["memory"] / MIB, 100)


def shapes(bench: Bench) -> None:
    """Each command on captures of several shapes, and on the same at ten times the size."""
    def growth(command: list[str], paths: list[Path]) -> float:
        counts = []
        for path in paths:
            with scratch() as folder:
                counts.append(instructions(on_capture(command, path), folder))
        return counts[1] / counts[0]

    size, worst = bench.rounds(2000, least=10), 0.0
    heading(f"Instructions for {10 * size:,} rounds / for {size:,}", "Shape", *COMMANDS)
    for shape, script in SHAPES.items():
        with played(*(script.replace("N;", f"{n};") for n in (size, 10 * size))) as both:
            ratios = [growth(command, both) for command in COMMANDS.values()]
        row(shape, *(f"{ratio:.1f}" for ratio in ratios))
        worst = max(worst, *ratios)
    bench.target("Instructions for ten times the size, at worst", worst, 12)
