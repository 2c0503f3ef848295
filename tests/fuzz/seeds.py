"""Makes the fuzzers' first inputs from our own captures: seeds.py BUILD CORPUS."""

import os
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import rdf

SOURCE = Path(__file__).resolve().parents[2]
SCRIPT = ("allocate m 1MiB; buffer b 4096; bind b m; name b vertices; map m; image i 64 64;"
          "back i n; name n block; repeat 3; allocate x 64KiB; submit; present; free x; end;"
          "label vkrmv:snapshot level; fail-allocate 2048GiB; destroy b;"
          "pool 0 1 name=full; sets 0 2 error=1000069000; sets 0 1; sets 0 1 error=1000069000")
TOUR_STOPS = ("planes", "pools", "structure", "video", "swapchains", "sparse-buffer",
              "sparse-images")


def sections(chunks: list[rdf.Chunk], *names: str) -> bytes:
    return b"".join(chunk.data for name in names for chunk in chunks
                    if chunk.name == f"vkrmv.{name}")


def pieces(journal: bytes) -> bytes:
    """The form that fuzz_journal.c reads, of an even size."""
    runs = [(run.start(), run[0]) for run in re.finditer(rb"[^\0](?:\0{0,40}[^\0])*", journal)]
    packed = b"".join(struct.pack("<IH", at, len(data)) + data
                      for at, data in [*runs, (len(journal) - 1, journal[-1:])])
    return packed + b"\0" * (len(packed) % 2)


def make(build: Path) -> Iterator[tuple[str, bytes]]:
    vkrmv, play = build / "bin/vkrmv", build / "tests/play"
    env = {**os.environ, "VK_ICD_FILENAMES": str(build / "tests/mock_driver.json"),
           "VKRMV_MAX_HISTORY": "1MiB", "VKRMV_OUTPUT": "seed.rmv"}

    def captured(*command: object) -> list[rdf.Chunk]:
        subprocess.run([vkrmv, "run", "--", *map(str, command)], env=env, check=True,
                       capture_output=True)
        return rdf.parse(Path("seed.rmv").read_bytes())

    folded = captured(play, SCRIPT, "churn 100000")
    yield "chunk", sections(folded, "checkpoint", "peak", "symbols")
    paged = rdf.parse((SOURCE / "tests/fixtures/page-tables-v1.rmv").read_bytes())
    yield "chunk", sections(paged, "history")
    for command in ([play, SCRIPT], *([build / "tests/tour", stop] for stop in TOUR_STOPS)):
        chunks = captured(*command)
        yield "chunk", sections(chunks, "history", "symbols")
        yield "rmv", Path("seed.rmv").read_bytes()
        yield "rmv", rdf.build(chunks)
        Path("foreign.rmv").write_bytes(rdf.build(rdf.foreign(chunks)))
        yield "rmv", Path("foreign.rmv").read_bytes()
        subprocess.run([vkrmv, "export", "foreign.rmv", "--to=rmv-legacy", "-o", "legacy.rmv"],
                       check=True, capture_output=True)
        yield "rmv", Path("legacy.rmv").read_bytes()
        Path("legacy.rmv").unlink()  # It looks like another producer's, so it is never replaced.

    # Killed with its first events in the history and its last in the queue.
    Path("seed.1.rmv").unlink()
    subprocess.run([play, SCRIPT, "wait-file seed.1.rmv; buffer c 1; name c last; raise 9"],
                   capture_output=True,
                   env={**env, "VK_INSTANCE_LAYERS": "VK_LAYER_VKRMV_capture",
                        "VK_ADD_LAYER_PATH": str(build / "share/vulkan/explicit_layer.d")})
    yield "journal", pieces(Path("seed.rmv.journal").read_bytes())
    subprocess.run([vkrmv, "recover", "seed.rmv.journal"], check=True, capture_output=True)

    for page in ("settings.md", "ci.md"):
        for block in re.findall(r"```ini\n(.*?)```", (SOURCE / "docs" / page).read_text(), re.S):
            yield "settings", block.encode()
    yield "settings", ("\ufeffvkrmv_capture.output = ~/a b/%e-%r.rmv # note\r\n"
                       "vkrmv_capture.frames=1-5-2,9\nvkrmv_capture.max_history = 1.5 GiB\n"
                       "vkrmv_capture.trigger_key=Shift+F1\n"
                       "vkrmv_capture.trigger_signal=RTMIN+1\nvkrmv_capture.process=*a?,b\n"
                       "vkrmv_capture.stacks=ON\nvkrmv_capture.log_level=Debug\n").encode()

    # A stack of return addresses under a usual frame, a signal frame and two kinds of expression.
    start = bytes([4, 0, 0, 0, 33, 0]) + bytes([64, 0]) * 64 + b"\xff\xd0" * 16
    for flags, program in ((b"\1\0", b""), (b"\1\1", b""), (b"\1\0", b"\x0f\3\x76\x78\6"),
                           (b"\1\0", b"\x10\6\2\x76\0"), (b"\0\0", b"\1\x1b\3\x3b" + bytes(64))):
        yield "unwind", flags + start + program

    # The same of Windows code, alone and called from Wine: the stack's base and limit, no older
    # layout, a loader's entry, and the saved stack pointer.
    words = [1, 64 << 2 | 1, 3, 40 << 2 | 1, *13 * [64], 32 << 2 | 1, *46 * [64]]
    start = start[:6] + b"".join(word.to_bytes(2, "little") for word in words) + start[-32:]
    for program in b"\1\4\1\0\4\x02", b"\1\4\2\5\4\3\1\x50", b"\x21\0\2\0\0\x54\1\0":
        for flags in b"\3\0", b"\7\0":
            yield "unwind", flags + start + program


def main() -> None:
    build, corpus = (Path(argument).resolve() for argument in sys.argv[1:])
    with tempfile.TemporaryDirectory(dir=build) as folder:
        os.chdir(folder)
        for number, (target, data) in enumerate(make(build)):
            (corpus / target).mkdir(parents=True, exist_ok=True)
            (corpus / target / f"seed-{number}").write_bytes(data)


if __name__ == "__main__":
    main()
