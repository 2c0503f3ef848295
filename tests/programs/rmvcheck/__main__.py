"""Decode an .rmv capture (legacy or RDF), replay it as RMV 1.13 would, and print JSON.

Problems have three levels: "fatal" (RMV refuses the file or corrupts its own memory), "wrong"
(RMV opens it and shows wrong data) and "note" (legal, but slow or probably unintended).
Exit status: 0 clean, 1 a problem at or above --fail-on, 2 bad usage or unreadable file.
Compressed RDF chunks need the `zstd` program.

It shares no code with rmt/, so that a mistake there is not repeated here.
"""

import argparse
import json
import struct
import sys
from pathlib import Path
from typing import Any

from problems import LEVELS, Fatal, Problems
from replay import analyse


def main() -> int:
    parser = argparse.ArgumentParser(prog="rmvcheck", description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--at", type=int, metavar="TICKS", help="report this moment, not the end")
    parser.add_argument("--fail-on", choices=LEVELS, default="wrong", help="default: wrong")
    parser.add_argument("--summary", action="store_true", help="omit the two object lists")
    args, log = parser.parse_args(), Problems()
    report: dict[str, Any] = {}
    try:
        report = analyse(args.file.read_bytes(), args.at, log)
    except OSError as error:
        parser.exit(2, f"rmvcheck: {error}\n")
    except (Fatal, struct.error) as error:
        log.where = ""
        rule, message = error.args if isinstance(error, Fatal) else ("record-size", str(error))
        log.check(False, "fatal", rule, message)
    for key in ("allocations", "resources") if args.summary else ():
        report.pop(key, None)
    problems = sorted(log.found.values(), key=lambda p: -LEVELS.index(p["level"]))
    print(json.dumps({**report, "problems": problems}, indent=1))
    failed = [p for p in problems if LEVELS.index(p["level"]) >= LEVELS.index(args.fail_on)]
    for problem in failed:
        print("{level}: {rule}: {message} (x{count})".format(**problem), file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
