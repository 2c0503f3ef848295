"""The live allocations, as RMV keeps them."""

from bisect import bisect_right
from dataclasses import dataclass

from pages import PAGE
from problems import Problems
from tokens import Token


@dataclass(eq=False)
class Allocation:
    address: int
    size: int
    heap: int
    cpu_mapped: bool = False
    freed: bool = False


class Allocations:
    def __init__(self, has_invisible_heap: bool, log: Problems) -> None:
        self.has_invisible_heap, self.check = has_invisible_heap, log.check
        self.live: dict[int, Allocation] = {}
        self.starts: list[int] = []
        self.total = self.peak = 0

    def containing(self, address: int) -> Allocation | None:
        at = bisect_right(self.starts, address)
        found = self.live[self.starts[at - 1]] if at else None
        return found if found and address < found.address + found.size else None

    def add(self, address: int, size: int, heap: int) -> None:
        if not self.check(not self.containing(address), "wrong", "allocation-dropped",
                          f"allocation {address:#x} starts inside a live one; RMV drops it"):
            return
        at = bisect_right(self.starts, address)
        self.check(at == len(self.starts) or address + size <= self.starts[at], "wrong",
                   "allocation-overlap", f"allocation {address:#x} overlaps a live one")
        self.starts.insert(at, address)
        self.live[address] = Allocation(address, size, heap)
        self.total += size
        self.peak = max(self.peak, self.total)
        self.check(len(self.starts) <= 10000, "note", "many-allocations",
                   "over 10000 live allocations; RMV is quadratic if addresses only ascend")

    def allocate(self, t: Token) -> None:
        heap = 3 if t.version >= 16 and not t.bits(90, 3) else min(t.bits(82, 2), 2)
        heap = 0 if heap == 1 and not self.has_invisible_heap else heap
        self.add(t.bits(34, 48), (t.bits(8, 24) + 1) * PAGE, heap)

    def free(self, t: Token) -> None:
        found = self.live.pop(address := t.bits(8, 48), None)
        self.check(found, "wrong", "free-unknown", f"{address:#x} is no live allocation's base")
        if found:
            del self.starts[bisect_right(self.starts, address) - 1]
            found.freed = True
            self.total -= found.size

    def cpu_map(self, t: Token) -> None:
        found = self.containing(t.bits(8, 48))
        self.check(found, "wrong", "map-unknown", "CPU_MAP outside every live allocation")
        if found:
            found.cpu_mapped = not t.bits(56, 1)
