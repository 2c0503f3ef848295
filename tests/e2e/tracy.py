"""Reads a .tracy file of version 0.12.0, and checks what Tracy takes on trust."""

import struct
from itertools import accumulate
from types import SimpleNamespace

BLOCK = 65536


def expand_lz4(block, history=b""):
    out, at = bytearray(history), 0

    def length(value):
        nonlocal at
        more = value == 15
        while more:
            value, more, at = value + block[at], block[at] == 255, at + 1
        return value

    while True:
        token, at = block[at], at + 1
        count = length(token >> 4)
        out += block[at:at + count]
        at += count
        if at >= len(block):
            assert at == len(block)
            return bytes(out[len(history):])
        distance, at = int.from_bytes(block[at:at + 2], "little"), at + 2
        for _ in range(length(token & 15) + 4):
            out.append(out[-distance])


class Reader:
    def __init__(self, data):
        self.data, self.at = data, 0

    def take(self, size):
        self.at += size
        assert self.at <= len(self.data)
        return self.data[self.at - size:self.at]

    def fields(self, layout):
        return struct.unpack("<" + layout, self.take(struct.calcsize("<" + layout)))

    def number(self, size=8):
        return int.from_bytes(self.take(size), "little")

    def text(self):
        return self.take(self.number()).decode()

    def list(self, item):
        return [item() for _ in range(self.number())]

    def zeros(self, size):
        assert self.take(size) == bytes(size)


def unpack(data):
    file, blocks = Reader(data), []
    assert file.take(6) == b"tr\xfdP\x00\x01"
    while file.at < len(data):
        blocks.append(expand_lz4(file.take(file.number(4))))
    assert all(len(block) == BLOCK for block in blocks[:-1]) and 0 < len(blocks[-1]) <= BLOCK
    return Reader(b"".join(blocks))


def times(steps, trace):
    result = list(accumulate(steps))
    assert all(step >= 0 for step in steps) and all(time <= trace.last_time for time in result)
    return result


def read_header(r, trace):
    assert r.take(8) == b"tracy\x00\x0c\x00"
    _, _, tick, trace.last_time, trace.frame_offset, trace.pid, _ = r.fields("qqdqQQq")
    assert tick == 1.0 and trace.last_time < 1 << 47
    r.take(1 + 4 + 12 + 1)
    _, trace.program, _, trace.host = r.text(), r.text(), r.fields("QQ"), r.text()
    r.zeros(8 + 28)
    assert r.fields("QQB") == (1, 0, 1)
    trace.frames = times(r.list(lambda: r.fields("qi")[0]), trace)
    assert trace.frames[0] == 0, "the window aborts without frames"


def read_strings(r, trace):
    pairs = r.list(lambda: (r.number(), r.text()))
    by_key, trace.strings = dict(pairs), [text for _, text in pairs]
    assert len(by_key) == len(pairs)
    trace.names = dict(r.list(lambda: (r.number(), by_key[r.number()])))
    trace.thread_names = dict(r.list(lambda: (r.number(), by_key[r.number()])))
    r.zeros(8)
    trace.thread_table = r.list(r.number)
    assert trace.thread_table[0] == 0 and set(trace.thread_table[1:]) == set(trace.thread_names)
    assert r.fields("8Q") == (0, 0, 1, 0, 0, 0, 0, 0)


def read_messages(r, trace):
    rows = r.list(lambda: (*r.fields("QqQBI"), r.number(3)))
    assert all(row[3] == 3 for row in rows)
    by_id = {row[0]: SimpleNamespace(time=time, text=trace.strings[row[2]], stack=row[5])
             for row, time in zip(rows, times([row[1] for row in rows], trace))}
    assert r.number() == 1
    r.zeros(12 + 16)
    owned = []
    for _ in range(r.number()):
        assert r.number() in trace.thread_names
        r.zeros(8 + 8 + 1 + 4 + 4)
        owned += r.list(r.number)
        r.zeros(16)
    assert sorted(owned) == sorted(row[0] for row in rows)
    trace.messages = list(by_id.values())
    r.zeros(24)


def read_plot(r, trace):
    kind, unit, _, _, _, name, least, most, total = r.fields("4BIQ3d")
    steps, values = zip(*r.list(lambda: r.fields("qd")))
    assert (kind, unit, least, most, total) == (0, 1, min(values), max(values), sum(values))
    return trace.names[name], list(zip(times(steps, trace), values))


def check_no_overlap(records):
    by_address = {}
    for record in records:
        by_address.setdefault(record.address, []).append(record)
    end = 0
    for address, users in sorted(by_address.items()):
        assert address >= end
        end = address + max(user.size for user in users)
        assert all(a.freed is not None and a.freed <= b.time for a, b in zip(users, users[1:]))


def read_pool(r, trace):
    name, count, live, freed = r.fields("4Q")
    rows = [r.fields("QQ3s3sqqHH") for _ in range(count)]
    records = [SimpleNamespace(address=row[0], size=row[1], stack=int.from_bytes(row[2], "little"),
                               time=time, freed=None if row[5] == -1 else time + row[5],
                               thread=trace.thread_table[row[6]])
               for row, time in zip(rows, times([row[4] for row in rows], trace))]
    assert all(row[5] >= -1 and row[7] < len(trace.thread_table) for row in rows)
    high, low, usage, name_again = r.fields("4Q")
    alive = [record.size for record in records if record.freed is None]
    assert (live, freed, usage, name_again) == (len(alive), count - len(alive), sum(alive), name)
    assert all(low <= record.address <= high - record.size < 1 << 55 for record in records)
    check_no_overlap(records)
    return trace.names[name] if name else None, records


def read_stacks(r, trace):
    def text():
        return trace.strings[r.number(3) - 1]

    def frame():
        address, count, _ = r.number(), r.number(1), text()
        return address, [(text(), text(), r.fields("IQ")[0]) for _ in range(count)]

    stacks = r.list(lambda: [r.number() for _ in range(r.number(2))])
    frames = dict(r.list(frame))
    trace.stacks = [[]] + [[each for address in stack for each in frames[address]]
                           for stack in stacks]


def load(path):
    """Pools map a name to records, plots a name to (time, value), and stacks are lists of
    (function, file, line)."""
    r, trace = unpack(path.read_bytes()), SimpleNamespace()
    read_header(r, trace)
    read_strings(r, trace)
    read_messages(r, trace)
    trace.plots = dict(r.list(lambda: read_plot(r, trace)))
    pool_count, record_count = r.fields("QQ")
    trace.pools = dict(read_pool(r, trace) for _ in range(pool_count))
    assert trace.pools.pop(None) == [], "the memory window aborts without a default pool"
    records = [record for pool in trace.pools.values() for record in pool]
    assert len(records) == record_count
    read_stacks(r, trace)
    assert all(each.stack < len(trace.stacks) for each in records + trace.messages)
    r.zeros(2156)
    assert r.at == len(r.data)
    return trace
