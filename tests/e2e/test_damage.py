"""Files that are cut, corrupt or past a limit: status 2 and the offset, or the right figures."""

import json
import random
import re
import resource
import struct
from pathlib import Path

import pytest

import mock
import rdf
from harness import GIB, MIB, built, capture, layered, outside, run, vkrmv

SCRIPT = ("repeat 200; allocate m%i 64KiB; buffer b%i 1000; bind b%i m%i; name b%i mesh %i;"
          "present; end; label vkrmv:capture; wait-file capture.1.rmv; destroy b7")
COMMANDS = [["report"], ["report", "--full"], ["report", "--format=html"],
            ["check", "--max-peak=1GiB"], ["dump"], ["diff", "damaged"], ["export", "--to=csv"],
            ["export", "--to=rmv-legacy", "-o", "out"]]

LATER_BYTES = 1240 + 24  # Of vkrmv.info: the identity, and three numbers.


def own():
    return capture(built("play"), SCRIPT, env=mock.driver()).read_bytes()


def foreign():
    return rdf.build(rdf.foreign(rdf.parse(own())))


def legacy():
    own()
    vkrmv("export", "capture.rmv", "--to=rmv-legacy", "-o", "legacy.rmv")
    return Path("legacy.rmv").read_bytes()


def journal():
    run(built("play"), SCRIPT, "wait-file capture.1.rmv; raise 9", status=-9,
        env=layered(mock.driver(), output="capture.rmv", max_history="1MiB"))
    return Path("capture.rmv.journal").read_bytes()


def amd():
    return (outside("VKRMV_TEST_SAMPLES") / "amd-v1.13-rdf.rmv").read_bytes()


def amd_legacy():
    return (outside("VKRMV_TEST_SAMPLES") / "amd-v1.1-legacy.rmv").read_bytes()


def read(raw, *command, **options):
    Path("damaged").write_bytes(raw)
    return vkrmv(command[0], "damaged", *command[1:], **options)


def assert_names_an_offset(done):
    offset = re.search(r"damaged: .*offset (\d+)", done.stderr)
    assert done.returncode == 2 and offset, done.stderr


@pytest.mark.sanitized
@pytest.mark.parametrize("make", [own, foreign, legacy, journal, amd, amd_legacy])
def test_every_command_refuses_a_cut_file(make):
    raw = make()
    seeded = random.Random(1)
    for command in COMMANDS:
        cut = raw[:seeded.choice([len(raw) - 20, seeded.randrange(len(raw) - 20), 60])]
        assert_names_an_offset(read(cut, *command, status=2))


@pytest.mark.parametrize("raw", [b"", b"MINI", b"AMD_RDF ", b"VKRMVJNL", b"a text file\n" * 99])
def test_what_is_no_capture_is_refused(raw):
    assert_names_an_offset(read(raw, "report", status=2))


@pytest.mark.sanitized
@pytest.mark.parametrize("make", [own, journal])
def test_a_flipped_bit_in_our_own_files_is_refused_or_harmless(make):
    """Other producers' files have no checksum, so there a flipped bit may pass for data."""
    def without_snapshots(printed):
        [found] = json.loads(printed)["captures"]
        return {**found, "snapshots": None}

    raw = make()
    good = read(raw, "report", "--format=json").stdout
    # Nor has RMV's list of snapshots, where a flipped bit is like an edit in RMV.
    editable = rdf.places_of(raw, "RmvSnapshotData") if make is own else ()
    seeded, refused = random.Random(2), 0
    # What is still in a dead journal's queue has no checksum either; it is near the ring's start.
    places = [at for at, byte in enumerate(raw)
              if byte and (make is own or not 8192 <= at < 8192 + 4096 + MIB // 8)]
    for at in seeded.sample(places, 60):
        flipped = bytearray(raw)
        flipped[at] ^= 1 << seeded.randrange(8)
        done = read(flipped, "report", "--format=json", status=None)
        if done.returncode:
            assert_names_an_offset(done)
            refused += 1
        elif at in editable:
            assert without_snapshots(done.stdout) == without_snapshots(good), f"byte {at}"
        else:
            assert done.stdout == good, f"byte {at}"
    assert refused >= 10


def test_a_newer_version_is_named():
    chunks = rdf.parse(own())
    for chunk in chunks:
        chunk.version += chunk.name.startswith("vkrmv.")
    assert "version 2" in read(rdf.build(chunks), "report", status=2).stderr
    Path("capture.1.rmv").unlink()
    raw = journal()
    assert "version 3" in read(raw[:8] + b"\3" + raw[9:], "report", status=2).stderr


def zeros(size, *options):
    """Frames that decompress to `size` bytes."""
    return rdf.zstd(bytes(16 * MIB), *options) * (size // (16 * MIB))


def replaced(chunks, name, data, full_size=0):
    [chunk] = [chunk for chunk in chunks if chunk.name == name]
    chunk.data, chunk.full_size = data, full_size
    if name == "RmtData":
        size = struct.pack("<Q", full_size or len(data))
        chunk.header = chunk.header[:8] + size + chunk.header[16:]
    return chunks


def with_history(chunks, data, events, full_size=0):
    """Replaces the history, and makes vkrmv.info agree. Without LATER_BYTES, as in the first
    release, that ends in the extent and four sizes."""
    [info] = [chunk for chunk in chunks if chunk.name == "vkrmv.info"]
    info.data = info.data[:-64 - LATER_BYTES] + struct.pack(
        "<QQQIIQQQQ", 0, events, 0, 1, 0, 0, 0, full_size or len(data), 0)
    return replaced(chunks, "vkrmv.history", data, full_size)


def batch(events, shapes, values=b""):
    columns = [shapes, b"", values, bytes(events)]
    return struct.pack("<II4H", 16 + sum(map(len, columns)), events, *map(len, columns)) \
        + b"".join(columns)


def too_many_objects(chunks):
    """Twenty million allocations, each of which is three zero bytes."""
    many, repeats = batch(20000, bytes(40000)) * 8, 125
    chunks = with_history(chunks, rdf.zstd(many), repeats * 160000, len(many) * repeats)
    [history] = [chunk for chunk in chunks if chunk.name == "vkrmv.history"]
    history.full_size = len(many)
    return chunks + [history] * (repeats - 1)


SNAPSHOT = rdf.Chunk("RmvSnapshotData", struct.pack("<128sQII", b"s", 4000, 1, 1))
PAST_LIMITS = {
    "history chunk": (lambda c: with_history(c, zeros(4 * GIB), 1, 4 * GIB), "too large"),
    "understated size": (lambda c: with_history(c, zeros(4 * GIB), 1, 1000), "offset"),
    "symbols": (lambda c: [*c, rdf.Chunk("vkrmv.symbols", zeros(GIB), full_size=GIB)], "offset"),
    "name": (lambda c: with_history(c, batch(1, b"\6\0", b"\x81\x20" + bytes(4097)), 1), "offset"),
    "objects": (too_many_objects, "out of memory"),
    "token stream": (lambda c: replaced(rdf.foreign(c), "RmtData", zeros(4 * GIB), 4 * GIB),
                     "limit"),
    "system info": (lambda c: replaced(c, "SystemInfo", zeros(GIB), GIB), "SystemInfo"),
    "nested system info": (lambda c: replaced(c, "SystemInfo", b"[" * MIB), "SystemInfo"),
    "window": (lambda c: replaced(rdf.foreign(c), "RmtData", zeros(GIB, "--long=31"), GIB),
               "offset"),
    "snapshots": (lambda c: c + [SNAPSHOT] * 1025, "1024"),
    "chunks": (lambda c: c + [rdf.Chunk("x", b"")] * 300000, "262144"),
}


def cap_memory_and_time():
    resource.setrlimit(resource.RLIMIT_AS, (256 * MIB, 256 * MIB))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))  # Ends a hang; it measures nothing.


@pytest.mark.parametrize("case", PAST_LIMITS)
def test_past_a_limit_is_refused_within_a_memory_cap(case):
    craft, message = PAST_LIMITS[case]
    done = read(rdf.build(craft(rdf.parse(own()))), "report", status=2,
                preexec_fn=cap_memory_and_time)
    assert message in done.stderr
    assert case == "objects" or "out of memory" not in done.stderr


def test_the_memory_cap_leaves_room_for_a_good_file():
    assert "mesh 199" in read(own(), "report", "--top=all", preexec_fn=cap_memory_and_time).stdout
