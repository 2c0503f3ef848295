"""Userdata tokens, which name resources and mark them as implicit."""

import struct
from typing import Any

from containers import text, u32
from problems import Problems, need
from resources import Resource
from tokens import Token

NAMEABLE = {"image", "buffer", "heap"}


class Labels:
    def __init__(self, log: Problems) -> None:
        self.log, self.check = log, log.check
        self.labels: list[tuple[int, str, int, Any]] = []  # time, what, id, value
        self.keep_heaps = False

    def created(self, new: Resource) -> None:
        self.labels.append((new.created, "create", new.id, new))

    def userdata(self, t: Token, now: int) -> None:
        kind, body = t.bits(8, 4), t.payload
        self.check(kind != 1, "note", "snapshot-token", "RMV ignores snapshot userdata")
        need(len(body) >= {0: 5, 5: 4, 6: 13, 7: 12}.get(kind, 0), "userdata-size",
             f"{t.place}userdata of type {kind} is too short")
        if kind in (0, 6):
            cut = -4 if kind == 0 else -12
            target, delay = struct.unpack("<IQ", body[cut:].ljust(12, b"\0"))
            name = body[:cut].split(b"\0")[0]
            self.check(target, "fatal", "name-id-zero", "name for resource id 0")
            self.check(delay <= now, "fatal", "name-delay", "name dated before the capture")
            self.check(b"\0" in body[:cut] and len(name) < 1024 and text(name).encode() == name,
                       "wrong", "name-text", "name must be NUL-terminated UTF-8 under 1024 bytes")
            self.labels.append((now - delay, "name", target, text(name)))
        elif kind == 4 and len(body) == 8:
            self.labels.append((now, "correlate", u32(body[:4]), u32(body[4:])))
        elif kind in (5, 7):
            padded = (body if kind == 7 else body[-4:]) + bytes(9)
            target, delay, mode = struct.unpack_from("<IQB", padded)
            self.keep_heaps |= kind == 5 or mode in (1, 2)
            if delay <= now:
                self.labels.append((now - delay, "implicit", target, mode == 1))

    def resolve(self, live: list[Resource]) -> None:
        """Attach names and implicit marks, which RMV does only after reading the whole file."""
        correlated = any(what == "correlate" for _, what, _, _ in self.labels)
        direct: dict[int, Resource] = {}
        indirect: dict[int, Resource | None] = {}
        history: dict[int, dict[int, str]] = {}
        for time, what, key, value in sorted(self.labels, key=lambda label: label[0]):
            res = direct.get(key)
            if correlated and not (res and res.kind == "buffer"):
                res = indirect.get(key)
            self.log.where = f"tick {time}: "
            if what == "create" and value.kind in NAMEABLE:
                direct[key] = value
            elif what == "correlate":
                indirect[value] = direct.get(key) if key == value else direct.pop(key, None)
            elif what == "name":
                names = history.setdefault(key, {})
                self.check(names.setdefault(time, value) == value, "wrong", "name-same-tick",
                           f"two names for id {key} in one tick; RMV keeps the first")
                self.check(res, "note", "name-unused", f"no image, buffer or heap has id {key} yet")
                if res:
                    res.names[time] = names[time]
            elif what == "implicit" and res and not value:
                res.hidden = True
            elif what == "implicit" and res and res.allocation:
                for other in live:
                    other.hidden |= other.kind == "heap" and other.allocation is res.allocation
