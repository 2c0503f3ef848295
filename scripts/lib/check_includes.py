"""check_includes.py [FILE...]: fails on an include that points up or closes a circle of folders.

Run from the top of the source tree. It reads every C file in the folders of ORDER, since a circle
may pass through any of them, and the files named, so that a new folder cannot be left out.
"""

import argparse
import graphlib
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# The top-level folders, from the top down. Each may include itself and those below it.
ORDER = ["cli", "output", "analysis", "layer", "trace", "settings", "simulator", "base", "rmt"]
# Folders that fewer may include than ORDER allows. base/program prints and exits, which code that
# runs inside another program must not do.
ONLY_FOR = {
    "layer": ["layer"],
    "simulator/node": ["simulator"],
    "base/program": ["cli", "output", "analysis", "base/program"],
}
INCLUDE = re.compile(r'\s*#\s*include\s*[<"](.+?)[>"]')

# For a folder and another that it includes, the lines that do so.
Edges = dict[tuple[Path, Path], list[str]]


def includes(source: Path) -> Iterator[tuple[int, Path]]:
    """The files of this tree that `source` includes, each with the number of the line."""
    for number, line in enumerate(source.read_text(errors="replace").split("\n"), 1):
        if match := INCLUDE.match(line):
            for header in source.parent / match[1], Path(match[1]):
                if header.is_file():
                    yield number, Path(os.path.relpath(header))
                    break


def objection(source: Path, header: Path) -> str | None:
    if header.parts[0] not in ORDER[ORDER.index(source.parts[0]):]:
        return f"{header.parts[0]} is not below {source.parts[0]}"
    for folder, users in ONLY_FOR.items():
        if header.is_relative_to(folder) and not any(map(source.is_relative_to, users)):
            return f"{folder} is only for {', '.join(users)}"
    return None


def circles(edges: Edges) -> Iterator[str]:
    """Describes each circle, and takes the step with the fewest includes out of `edges`."""
    while True:
        graph = graphlib.TopologicalSorter[Path]()
        for user, used in edges:
            graph.add(used, user)
        try:
            graph.prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1]
        rarest, *others = sorted(zip(circle, circle[1:]), key=lambda step: len(edges[step]))
        for line in edges.pop(rarest):
            yield f"{line}, which closes the circle {' -> '.join(map(str, circle))}"
        for step in others:
            yield f"    {edges[step][0]}"


def problems(sources: set[Path]) -> Iterator[str]:
    edges: Edges = defaultdict(list)
    for source in sorted(sources):
        if source.parts[0] in ORDER:
            for number, header in includes(source):
                line = f"{source}:{number}: includes {header}"
                if reason := objection(source, header):
                    yield f"{line}, but {reason}"
                elif header.parent != source.parent:
                    edges[source.parent, header.parent].append(line)
        elif source.parts[0] != "tests":
            yield f"{source}: is in none of the folders {', '.join(ORDER)}"
    yield from circles(edges)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("files", nargs="*", type=os.path.relpath)
    sources = set(map(Path, parser.parse_args().files))
    sources.update(path for folder in ORDER for path in Path(folder).rglob("*")
                   if path.suffix in (".c", ".h", ".def"))
    sys.exit("\n".join(problems(sources)) or None)


if __name__ == "__main__":
    main()
