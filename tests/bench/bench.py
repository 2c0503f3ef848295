"""Measures the layer and the command beside their peers, and prints Markdown tables.

A figure is the median of several runs, with their quartiles. A target is met or missed only if
both quartiles agree. A missed one does not change the exit status; a capture with wrong counts
does.
"""

import argparse
from collections.abc import Callable
from pathlib import Path

from calls import calls, radv, stacks, trigger, use
from commands import folders, lives, scenes, shapes, suite
from frames import dxvk, zink
from game import commands, game, hour
from processes import long_runs, startup
from tables import Bench, heading, row

PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (calls, stacks, radv, use, trigger, zink, dxvk, startup, suite, game, hour,
                 long_runs, commands, scenes, lives, folders, shapes)}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="scripts/bench", description=__doc__, formatter_class=argparse.RawTextHelpFormatter,
        epilog="parts:" + "".join(f"\n  {name:10} {part.__doc__}" for name, part in PARTS.items()))
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: all")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of calls")
    parser.add_argument("--repeats", type=int, default=7, help="runs of each kind")
    parser.add_argument("--earlier", type=lambda text: Path(text).resolve(), metavar="FOLDER",
                        help="a build of version 0.1.0 (default: made from git's history)")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")

    bench = Bench(arguments.scale, arguments.repeats, arguments.earlier)
    for name in arguments.parts or PARTS:
        PARTS[name](bench)
    heading("Targets", "Measure", "Result", "Target", "Verdict")
    for target in bench.targets:
        row(*target)


if __name__ == "__main__":
    main()
