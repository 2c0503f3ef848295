"""Measures the layer and the command beside their peers, and prints Markdown tables.

A figure is the median of several runs, with their quartiles. A target is met or missed only if
both quartiles agree. A missed one does not change the exit status; a capture with wrong counts
does.
"""

import argparse
from collections.abc import Callable

from calls import calls, radv, stacks, trigger, use, windows
from commands import devices, folders, lives, playing, reading, scenes, shapes, suite
from frames import dxvk, zink
from processes import long_runs, startup
from tables import Bench, heading, row

PARTS: dict[str, Callable[[Bench], None]] = {
    part.__name__: part
    for part in (calls, stacks, windows, radv, use, trigger, zink, dxvk, startup, long_runs, suite,
                 reading, playing, scenes, lives, folders, devices, shapes)}


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="scripts/bench", description=__doc__, formatter_class=argparse.RawTextHelpFormatter,
        epilog="parts:" + "".join(f"\n  {name:10} {part.__doc__}" for name, part in PARTS.items()))
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: all")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of calls")
    parser.add_argument("--repeats", type=int, default=7, help="runs of each kind")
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
