"""RMV's page table, which says what heap each virtual page is in."""

from containers import Capture
from problems import Problems, need
from tokens import Token

HEAPS = ("local", "invisible", "system", "none")
PAGES_PER_UNIT = {1: 1, 2: 16, 3: 64, 4: 256, 5: 512}
PAGE, LEAF_PAGES, UNMAPPED = 4096, 256, 255


class PageTable:
    def __init__(self, cap: Capture, log: Problems) -> None:
        self.check = log.check
        self.segments = [[base, size] for base, size, _ in cap.segments] + [[0, 0] for _ in HEAPS]
        if cap.family == 0x98:
            self.segments[0][1] += self.segments[1][1]
            self.segments[1][1] = 0
        self.check(not self.segments[1][1] or sum(self.segments[0]) <= self.segments[1][0], "wrong",
                   "segment-range", "the invisible segment must lie above the local one")
        self.leaves: dict[int, bytearray] = {}  # 1 MiB window -> heap of each 4 KiB page
        self.from_kernel = False  # A kernel also maps pages that no allocation explains.

    def update(self, t: Token) -> None:
        if not self.check(t.bits(136, 2) == 1, "note", "page-type",
                          "update type is not 1; ignored"):
            return
        self.from_kernel |= bool(t.bits(138, 1))
        page, physical, unmap = t.bits(8, 36), t.bits(44, 36), t.bits(103, 1)
        left = t.bits(80, 20) * PAGES_PER_UNIT.get(t.bits(100, 3), 0)
        self.check(left, "wrong", "page-count", "update covers no pages (20-bit count overflow?)")
        while left:
            first, heap = page % LEAF_PAGES, UNMAPPED if unmap else 2
            run = min(left, LEAF_PAGES - first)
            if physical and not unmap:
                heap = UNMAPPED
                for index, (base, size) in enumerate(self.segments[:2]):
                    if base <= physical * PAGE < base + size:
                        heap, run = index, min(run, -(-(base + size) // PAGE) - physical)
                        break
                self.check(heap != UNMAPPED, "wrong", "physical-range",
                           "physical page outside segments 0 and 1 (system memory must use 0)")
                physical += run
            if page // LEAF_PAGES not in self.leaves:
                need(len(self.leaves) < 65536, "page-table-full",
                     f"{t.place}page updates have touched over 65536 distinct 1 MiB windows")
                self.leaves[page // LEAF_PAGES] = bytearray([UNMAPPED]) * LEAF_PAGES
            self.leaves[page // LEAF_PAGES][first:first + run] = bytes([heap]) * run
            page, left = page + run, left - run

    def committed(self, first: int, count: int) -> list[int]:
        """Bytes mapped to each heap within a run of virtual pages."""
        totals = [0, 0, 0]
        for index in range(first // LEAF_PAGES, (first + count - 1) // LEAF_PAGES + 1):
            if leaf := self.leaves.get(index):
                low = first - index * LEAF_PAGES
                for heap in range(3):
                    totals[heap] += leaf.count(heap, max(low, 0), low + count) * PAGE
        return totals
