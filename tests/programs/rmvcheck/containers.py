"""The two containers, legacy and RDF: from a file's bytes to its streams of tokens."""

import json
import struct
import subprocess
from dataclasses import dataclass, field

from problems import Problems, need


def u32(raw: bytes) -> int:
    return int.from_bytes(raw[:4], "little")


def text(raw: bytes) -> str:
    return raw.split(b"\0")[0].decode("utf-8", "replace")


@dataclass
class Stream:
    version: int  # major * 10 + minor
    process: int
    parts: list[bytes]


@dataclass
class Capture:
    container: str
    adapter: str = ""
    family: int = 0
    segments: list[tuple[int, int, int]] = field(default_factory=list)  # base, size, heap
    streams: list[Stream] = field(default_factory=list)
    snapshots: list[tuple[str, int]] = field(default_factory=list)
    other_chunks: list[str] = field(default_factory=list)


def read_legacy(raw: bytes, log: Problems) -> Capture:
    need(len(raw) >= 56 and raw[:4] == b"MINI", "header", "neither a legacy nor an RDF header")
    cap, pos = Capture("legacy"), u32(raw[16:20])
    log.check(len(raw) < 2**31, "fatal", "file-size", "legacy files must stay under 2 GiB")
    while pos + 16 <= len(raw):
        kind, minor, major, size = struct.unpack_from("<B3xhhi", raw, pos)
        need(16 <= size <= len(raw) - pos, "chunk-size",
             f"chunk at {pos} claims {size} bytes, {len(raw) - pos} remain (truncated or junk)")
        body = raw[pos + 16:pos + size]
        need(len(body) >= {3: 16, 4: 24, 6: 16, 7: 172}.get(kind, 0), "chunk-size",
             f"chunk of type {kind} at {pos} is too short")
        if kind == 3 and len(body) > 16:
            process = int.from_bytes(body[:8], "little")
            cap.streams.append(Stream(major * 10 + minor, process, [body[16:]]))
        elif kind == 4:
            base, length, heap = struct.unpack_from("<QQi", body)
            cap.segments.append((base, length, heap))
        elif kind == 6:
            time, length = struct.unpack_from("<QI", body)
            log.check(len(cap.snapshots) < 1024, "fatal", "snapshot-count", "over 1024 snapshots")
            log.check(length <= min(1023, len(body) - 16), "wrong", "snapshot-name",
                      "snapshot name overruns its chunk or 1023 bytes")
            if length:
                cap.snapshots.append((text(body[16:16 + length]), time))
        elif kind == 7:
            cap.adapter, cap.family = text(body[:128]), u32(body[128:132])
        elif kind != 3:
            cap.other_chunks.append(str(kind))
        pos += size
    log.check(pos == len(raw), "wrong", "trailing-bytes",
              "bytes after the last chunk: saving a snapshot in RMV will ruin the file")
    log.check(len(cap.segments) < 8, "fatal", "segment-count", "more than 7 segments")
    return cap


def read_rdf(raw: bytes, log: Problems) -> Capture:
    version, index, size = struct.unpack_from("<I4xQQ", raw, 8)
    need(version == 3 and size % 64 == 0 and index + size <= len(raw), "rdf-index",
         "RDF version is not 3, or the index is cut short")
    chunks: dict[str, list[tuple[bytes, bytes]]] = {}
    for name, packed, h_at, h_len, at, length, full in struct.iter_unpack(
            "<16sB7xQQQQQ", raw[index:index + size]):
        end = max(h_at + h_len, at + length)
        need(end <= len(raw), "chunk-size", f"chunk {text(name)} ends past the file")
        log.check(end <= index, "wrong", "rdf-index-order",
                  "chunk data after the index: saving a snapshot in RMV will ruin the file")
        body = raw[at:at + length]
        if packed:
            body = subprocess.run(["zstd", "-dqc"], input=body, capture_output=True).stdout
            need(len(body) == full, "rdf-zstd", f"chunk {text(name)} does not decompress")
        chunks.setdefault(text(name), []).append((raw[h_at:h_at + h_len], body))
    cap = Capture("rdf")
    try:
        info = json.loads(text(chunks.pop("SystemInfo")[0][1]))
        gpu = info.get("system", info)["gpus"][0]
        cap.adapter, cap.family = gpu.get("name", ""), int(gpu["asic"]["ids"]["family"])
    except (LookupError, ValueError, TypeError, AttributeError):
        log.check(False, "fatal", "rdf-system-info", "no gpus[0].asic.ids.family in SystemInfo")
    heaps = chunks.pop("GpuMemSegment", [])
    need(len(heaps) == 1 and len(heaps[0][1]) in (24, 48, 72, 96), "rdf-segments",
         "exactly one GpuMemSegment chunk of at most four records is required")
    cap.segments = [(b, s, h) for h, b, s in struct.iter_unpack("<i4xQQ", heaps[0][1])]
    streams: dict[int, Stream] = {}
    for header, body in chunks.pop("RmtData", []):
        process, total, number, major, minor = struct.unpack("<I4xQIHH", header)
        if total:
            streams.setdefault(number, Stream(major * 10 + minor, process, [])).parts.append(body)
    need(sorted(streams) == list(range(len(streams))), "rdf-streams", "stream indices have a gap")
    cap.streams = [streams[number] for number in sorted(streams)]
    points = [struct.unpack("<128sQ8x", body) for _, body in chunks.pop("RmvSnapshotData", [])]
    if lists := chunks.pop("RmvSnapshotIndex", None):
        points = [points[i] for (i,) in struct.iter_unpack("<H", lists[-1][1]) if i < len(points)]
    log.check(len(points) <= 1024, "fatal", "snapshot-count", "over 1024 snapshots")
    cap.snapshots, cap.other_chunks = [(text(n), t) for n, t in points], list(chunks)
    return cap


def read_capture(raw: bytes, log: Problems) -> Capture:
    return (read_rdf if raw[:8] == b"AMD_RDF " else read_legacy)(raw, log)
