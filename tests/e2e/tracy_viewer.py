"""Takes the viewer's place for conda-forge's Tracy client, which speaks protocol 76.

The client listens and broadcasts, so it runs in a network namespace. As a program, this file is the
first in there: it hands a socket of that namespace out to the test, and runs its arguments."""

import contextlib
import fcntl
import os
import socket
import struct
import sys
import time
from collections import defaultdict

from tracy import Reader, expand_lz4

PACKAGE, PROTOCOL, PORT = "tracy-profiler-client=0.13.1", 76, 8086
WELCOME_SIZE = 1170
ALLOC, FREE, PLOT, END, PLOT_FORMAT, POOL, STRING = 26, 28, 47, 60, 93, 101, 104
# The fields of each kind of item that comes. The unnamed ones are about threads and processors.
LAYOUTS = {ALLOC: "8xIQ6s", FREE: "8xIQ", PLOT: "Q8xd", END: "", PLOT_FORMAT: "QB6x", POOL: "Q",
           STRING: "QH", 61: "", 62: "4x", 84: "12x", 85: "24x", 98: "16x", 102: "8x"}
QUERY_END, QUERY_STRING = 0, 1


class Session:
    """What a viewer holds. Like Tracy's, it stops at an allocation or a free that is unmatched."""

    def __init__(self):
        self.created, self.active = defaultdict(list), defaultdict(dict)  # Sizes, by pool.
        self.plots, self.formats, self.threads = defaultdict(list), {}, set()

    def alloc(self, pool, address, size):
        assert address and address not in self.active[pool], "allocated twice"
        self.active[pool][address] = size
        self.created[pool].append(size)

    def free(self, pool, address):
        assert self.active[pool].pop(address, None) is not None, "freed and never allocated"

    def plot(self, name, value):
        self.plots[name].append(value)

    def left(self):
        return {pool: sorted(sizes.values()) for pool, sizes in self.active.items() if sizes}


class Viewer:
    def __init__(self, connection):
        self.connection, self.input = connection, connection.makefile("rb")
        self.session, self.names = Session(), {}
        connection.sendall(b"TracyPrf" + struct.pack("<I", PROTOCOL))
        assert self.input.read(1 + WELCOME_SIZE)[0] == 1
        self.items = self.read_items()

    def read_items(self):
        history = b""
        while True:
            size, = struct.unpack("<I", self.input.read(4))
            frame = Reader(expand_lz4(self.input.read(size), history))
            history = (history + frame.data)[-65536:]
            while frame.at < len(frame.data):
                kind = frame.number(1)
                fields = frame.fields(LAYOUTS[kind])
                if kind == STRING:
                    fields = fields[0], frame.take(fields[1])
                yield kind, *fields

    def query(self, kind, address=0):
        self.connection.sendall(struct.pack("<BQI", kind, address, 0))

    def read_until(self, done):
        """Names are only addresses so far."""
        session, deadline = self.session, time.monotonic() + self.connection.gettimeout()
        for kind, *fields in self.items:
            assert time.monotonic() < deadline, "it never happened"
            if kind == POOL:
                self.pool, = fields
            elif kind == ALLOC:
                session.alloc(self.pool, fields[1], int.from_bytes(fields[2], "little"))
                session.threads.add(fields[0])
            elif kind == FREE:
                session.free(self.pool, fields[1])
            elif kind == PLOT:
                session.plot(*fields)
            elif kind == PLOT_FORMAT:
                session.formats[fields[0]] = fields[1]
            elif kind == STRING:
                self.names[fields[0]] = fields[1].decode()
            if done(kind):
                return

    def finish(self):
        """Reads until the program exits, which it cannot before. Returns the session."""
        self.read_until(lambda kind: kind == END)
        session = self.session
        for address in {*session.created, *session.plots}:
            self.query(QUERY_STRING, address)
            self.read_until(lambda kind: kind == STRING)
        self.query(QUERY_END)
        for table in (session.created, session.active, session.plots, session.formats):
            for address in list(table):
                table[self.names[address]] = table.pop(address)
        return session


def hand_out_socket(channel):
    set_flags, up = 0x8914, 1
    with socket.socket() as inside, contextlib.closing(socket.socket(fileno=channel)) as out:
        fcntl.ioctl(inside, set_flags, struct.pack("16sH22x", b"lo", up))
        socket.send_fds(out, [b"."], [inside.fileno()])


if __name__ == "__main__":
    hand_out_socket(int(sys.argv[1]))
    os.execvp(sys.argv[2], sys.argv[2:])
