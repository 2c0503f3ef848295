"""What the author of a real game waits for. skirmish.c makes the calls of Warzone 2100's frames,
which are mostly allocations of descriptor sets."""

import json
from collections.abc import Callable
from pathlib import Path

from commands import COMMANDS, time_on
from runs import BUILD, MIB, VKRMV, Figures, driver, in_turns, measure, report, scratch
from tables import Bench, heading, row

LEVELS = 65000  # Frames in five levels.
HOUR = 930000


def play(vkrmv: Path, frames: int, folder: Path, *flags: str) -> Figures:
    """Records capture.rmv. The wait is from the game's last call until `run` has ended."""
    figures, printed = measure([vkrmv, "run", *flags, "--output=capture.rmv", "--",
                                BUILD / "tests/skirmish", frames], driver("mock"), folder)
    made = json.loads(printed.splitlines()[0])
    found = report(folder / "capture.rmv")
    if not found["complete"] or (found["frames"], found["created"]["buffers"]["count"]) != (
            frames, made["buffers"]):
        raise SystemExit(f"the capture lacks some of {frames} frames, or of {made}")
    return {**figures, "wait_s": figures["ended_s"] - made["returned_s"], "events": found["events"],
            "folded": found["folded"]["position"] if found["folded"] else 0}


def game(bench: Bench) -> None:
    """The wait after a game and for its report, beside version 0.1.0's."""
    if not bench.earlier:
        print("\nSkipped the comparison with version 0.1.0, which needs a clone with its history.")
        return
    versions = {"this": VKRMV, "0.1.0": bench.earlier / "bin/vkrmv"}
    frames, levels = bench.rounds(100000), bench.rounds(LEVELS)

    def compare(what: str, seconds: str, limit: float,
                run: Callable[[str, Path], Figures]) -> None:
        results = in_turns(list(versions), bench.repeats, run)
        ours, theirs = (results[name][seconds] for name in versions)
        row(what, ours, theirs)
        bench.target(f"{what} / 0.1.0's", ours / theirs, limit)

    heading("A game, on the mock driver", "Seconds", *versions)
    compare(f"Wait after {frames:,} frames", "wait_s", 0.2,
            lambda name, folder: play(versions[name], frames, folder))
    with scratch() as home:
        play(versions["0.1.0"], levels, home, "--use")
        compare(f"report on {levels:,} frames with use", "wall_s", 0.33,
                lambda name, folder: measure([versions[name], "report", home / "capture.rmv"], {},
                                             folder)[0])


def hour(bench: Bench) -> None:
    """An hour of that game, with default settings."""
    frames = bench.rounds(HOUR)
    with scratch() as folder:
        figures = play(VKRMV, frames, folder)
    heading(f"{frames:,} frames of a game", "Events", "Wait s", "File MiB")
    row(f"{figures['events']:,}", f"{figures['wait_s']:.2g}", f"{figures['file'] / MIB:.0f}")
    bench.target("Events folded in an hour of a game", figures["folded"], 0)


def commands(bench: Bench) -> None:
    """Each command on that game with `use`, and on a run ten times as long."""
    frames = bench.rounds(LEVELS)
    with scratch() as short, scratch() as long:
        play(VKRMV, frames, short, "--use")
        play(VKRMV, 10 * frames, long, "--use")
        heading(f"Commands on {frames:,} frames of a game, and on ten times as many", "Command",
                "Short s", "Long s", "Short MiB", "Long MiB")
        for name, command in COMMANDS.items():
            results = time_on(command, {"short": short / "capture.rmv",
                                        "long": long / "capture.rmv"}, min(3, bench.repeats))
            row(name, *(figures["wall_s"] for figures in results.values()),
                *(figures["memory"] / MIB for figures in results.values()))
