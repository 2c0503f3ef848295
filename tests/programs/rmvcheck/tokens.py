"""Cutting streams into tokens, and giving each the time that RMV would."""

import heapq
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from containers import Capture, Stream, u32
from problems import Problems, need

TOKENS = ("timestamp resource_update reserved page_table_update userdata misc resource_reference "
          "resource_bind process_event page_reference cpu_map virtual_free virtual_allocate "
          "resource_create time_delta resource_destroy").split()
TOKEN_BYTES = (12, 14, 0, 18, 4, 2, 8, 17, 6, 10, 8, 7, 12, 7, 1, 5)
DELTA_IGNORED = {"resource_update", "page_reference", "resource_destroy"}
RESOURCES = ("image buffer gpu_event border_color_palette indirect_cmd_generator motion_estimator "
             "perf_experiment query_heap video_decoder video_encoder timestamp heap pipeline "
             "descriptor_heap descriptor_pool command_allocator misc_internal work_graph").split()
PAYLOAD_BYTES = (39, 11, 1, 1, 0, 0, 12, 1, 4, 6, 0, 10, 19, 4, 3, 44, 1, 17)
WINDOW = 65536  # The bytes that RMV reads of a legacy stream at a time.


class Token(NamedTuple):
    kind: str
    time: int
    version: int
    place: str
    word: int  # the whole token as one little-endian integer; for userdata, its header
    payload: bytes  # userdata only

    def bits(self, low: int, width: int) -> int:
        return self.word >> low & ((1 << width) - 1)


def token_size(data: bytes, pos: int, version: int) -> int:
    head = data[pos:pos + 10].ljust(10, b"\0")
    kind, size = TOKENS[head[0] & 15], TOKEN_BYTES[head[0] & 15]
    need(size, "token-type", f"reserved token type 2 at stream byte {pos}")
    if kind == "time_delta":
        return size + (head[0] >> 4 & 7)
    if kind == "userdata":
        return size + (u32(head) >> 12)
    if kind == "resource_create":
        need(head[6] < len(RESOURCES), "resource-type", f"type {head[6]} at stream byte {pos}")
        extra = {"descriptor_pool": 4 * head[9], "image": -1 if version < 16 else 0}
        return size + PAYLOAD_BYTES[head[6]] + extra.get(RESOURCES[head[6]], 0)
    return size


def decode(stream: Stream, number: int, legacy: bool, log: Problems) -> Iterator[Token]:
    """Yield a stream's tokens, modelling RMV's read buffer because it affects the clock."""
    data, ends = b"".join(stream.parts), accumulate(map(len, stream.parts))
    need(data and data[0] & 15 == 0, "first-token", f"stream {number} must start with a TIMESTAMP")
    pos = time = loaded = 0
    always_refill = False
    while pos < len(data):
        place = log.where = f"stream {number} byte {pos}: "
        size, kind = token_size(data, pos, stream.version), TOKENS[data[pos] & 15]
        need(pos + size <= len(data), "token-cut", f"{place}{kind} runs past the end of the stream")
        if always_refill or pos >= loaded - 64:
            loaded = pos + WINDOW if legacy else next(ends, len(data))
        split = 4 if kind == "userdata" else size
        word, delta = int.from_bytes(data[pos:pos + split], "little"), data[pos] >> 4
        if pos + size > loaded:
            loaded, always_refill = (pos + WINDOW if legacy else next(ends, len(data))), legacy
            need(pos + size <= loaded, "token-size", f"{place}token exceeds RMV's read buffer")
            log.check(not legacy, "note", "slow-load", "token over 64 bytes crosses a 64 KiB read")
            log.check(not delta, "wrong", "delta-twice", "RMV re-reads it, adding the delta twice")
            delta *= 2
        if kind == "timestamp":
            stamp = (word & (2**64 - 1)) >> 4 << 5
            log.check(stamp >= time, "wrong", "time-backwards", "TIMESTAMP moves time backwards")
            time = stamp
        elif kind == "time_delta":
            time += (word >> 8) * 32
        elif kind in DELTA_IGNORED:
            log.check(not delta, "wrong", "delta-ignored", f"RMV drops the time delta of {kind}")
        else:
            time += delta * 32
        yield Token(kind, time, stream.version, place, word, data[pos + split:pos + size])
        pos += size


def merged(cap: Capture, log: Problems) -> Iterator[Token]:
    """Interleave streams by time; on a tie the token read last goes first."""
    sources = [decode(s, i, cap.container == "legacy", log) for i, s in enumerate(cap.streams)]
    queue = [((t := next(s)).time, -i, t, s) for i, s in enumerate(sources)]
    heapq.heapify(queue)
    order = -len(queue)
    while queue:
        _, _, token, source = heapq.heappop(queue)
        yield token
        if following := next(source, None):
            order -= 1
            heapq.heappush(queue, (following.time, order, following, source))
