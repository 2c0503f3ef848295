"""The live resources and what they are bound to, as RMV keeps them."""

from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any

from allocations import Allocation, Allocations
from pages import PAGE
from problems import Problems
from tokens import RESOURCES, Token


@dataclass(eq=False)
class Resource:
    id: int
    kind: str
    created: int
    details: dict[str, Any]
    address: int = 0
    size: int = 0
    allocation: Allocation | None = None
    names: dict[int, str] = field(default_factory=dict)
    rebound: bool = False
    hidden: bool = False

    def name_at(self, time: int) -> str | None:
        times = [] if self.rebound else sorted(t for t in self.names if t >= self.created)
        return self.names[times[max(bisect_right(times, time) - 1, 0)]] if times else None


def describe(kind: str, token: Token) -> dict[str, Any]:
    def get(low: int, width: int) -> int:
        return token.bits(56 + low, width)

    if kind == "image":
        n = 14 if token.version >= 16 else 13
        rest = 37 + 3 * n
        return {"flags": get(0, 20), "usage": get(20, 15), "type": get(35, 2),
                "extent": [get(37 + i * n, n) + 1 for i in range(3)], "format": get(rest + 12, 8),
                "swizzle": [get(rest + 3 * i, 3) for i in range(4)], "mips": get(rest + 20, 4),
                "slices": get(rest + 24, 11) + 1, "samples": 1 << get(rest + 35, 3),
                "tiling": get(rest + 40, 2), "size": get(rest + 52, 32)}
    if kind == "buffer":
        return {"flags": get(0, 8), "usage": get(8, 16), "size": get(24, 64)}
    if kind == "descriptor_pool":
        return {"max_sets": get(0, 16), "count": get(16, 8)}
    return {"flags": get(0, 5), "size": get(5, 64)} if kind == "heap" else {}


def id_hash(resource_id: int) -> int:
    """RMV keys resources by the 32-bit FNV-1a hash of the id widened to eight bytes."""
    value = 0x811C9DC5
    for byte in resource_id.to_bytes(8, "little"):
        value = (value ^ byte) * 0x01000193 & 0xFFFFFFFF
    return value


class Resources:
    def __init__(self, allocations: Allocations, log: Problems) -> None:
        self.allocations, self.check = allocations, log.check
        self.by_hash: dict[int, Resource] = {}
        self.live: dict[Resource, None] = {}

    def create(self, t: Token, now: int) -> Resource:
        kind = RESOURCES[t.bits(48, 6)]
        new = Resource(t.bits(8, 32), kind, now, describe(kind, t))
        key = id_hash(new.id)
        self.check(new.id, "wrong", "id-zero", "resource id 0 is reserved")
        self.check(key not in self.by_hash, "wrong", "id-live",
                   f"resource id {new.id}, or one with the same hash, is still live")
        self.check(new.details.get("count", 0) <= 8, "fatal", "pool-sizes",
                   "descriptor pool has over 8 entries; RMV overruns an array")
        self.check(new.details.get("format", 0) < 190 and new.details.get("mips", 1), "wrong",
                   "image-fields", "unknown image format or zero mip levels")
        self.by_hash[key], self.live[new] = new, None
        return new

    def destroy(self, t: Token) -> None:
        found = self.by_hash.pop(id_hash(t.bits(8, 32)), None)
        self.check(found, "note", "destroy-unknown", f"resource {t.bits(8, 32)} is not live")
        if found:
            del self.live[found]

    def bind(self, t: Token) -> None:
        address, size = t.bits(8, 48), t.bits(56, 44)
        res = self.by_hash.get(id_hash(t.bits(104, 32)))
        self.check(res, "wrong", "bind-unknown", f"resource {t.bits(104, 32)} is not live")
        if not res:
            return
        in_host_memory = t.bits(100, 1) and not address
        if res.allocation:
            self.check(res.kind in ("command_allocator", "gpu_event"), "wrong", "rebind",
                       f"second bind of {res.kind} {res.id}: RMV ignores it or drops the name")
            if res.kind not in ("buffer", "heap", "command_allocator"):
                return
            res.rebound, res.allocation, res.address, res.size = True, None, 0, 0
            if in_host_memory:
                return
        flags = res.details["flags"] if res.kind == "image" else 0
        home = res.allocation = self.allocations.containing(address)
        res.address, res.size = address, size
        if not home:
            self.check(in_host_memory, "wrong", "bind-nowhere", f"no allocation holds {address:#x}")
            if flags & 4 and size >= PAGE:  # RMV invents an allocation for a shareable image
                self.allocations.add(address, size // PAGE * PAGE, 0)
            return
        self.check(address + size <= home.address + home.size, "wrong", "bind-overrun",
                   f"resource {res.id} ends past its allocation")
        self.check(res.kind != "heap" or res.details["size"] * 2 != size, "wrong", "heap-size",
                   "heap size is half its bound size; the field starts at bit 5, not 4")
        if flags & 64:  # a sparse image takes its whole allocation out of every heap
            self.check(home.heap == 3 or size + 65536 > home.size, "wrong", "sparse-shared",
                       "sparse image bound into ordinary memory; give it its own range")
            home.heap = 3
