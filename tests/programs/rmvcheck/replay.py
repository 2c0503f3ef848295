"""Replaying a capture's tokens as RMV would, and saying what it would show."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from allocations import Allocations
from containers import Capture, read_capture
from labels import Labels
from pages import HEAPS, PAGE, PageTable
from problems import Problems, need
from resources import Resources
from tokens import Token, merged

BUCKET = 3000  # The ticks in one step of RMV's timeline.


class Replay:
    def __init__(self, cap: Capture, log: Problems) -> None:
        self.log, self.check = log, log.check
        self.pages = PageTable(cap, log)
        self.allocations = Allocations(self.pages.segments[1][1] > 0, log)
        self.resources = Resources(self.allocations, log)
        self.labels = Labels(log)
        self.now = 0
        # AMD's driver adds a kernel stream (process 0) that maps pages no allocation explains.
        from_driver = {s.process == 0 for s in cap.streams} == {True, False}
        self.stale_level = "note" if from_driver else "wrong"
        self.handlers: dict[str, Callable[[Token], None]] = {
            "page_table_update": self.pages.update,
            "virtual_allocate": self.allocations.allocate,
            "virtual_free": self.allocations.free,
            "cpu_map": self.allocations.cpu_map,
            "resource_create": lambda t: self.labels.created(self.resources.create(t, self.now)),
            "resource_bind": self.resources.bind,
            "resource_destroy": self.resources.destroy,
            "userdata": lambda t: self.labels.userdata(t, self.now)}

    def state(self) -> dict[str, Any]:
        """Freeze the current state; names are filled in by finish()."""
        rows: list[dict[str, Any]] = [
            {"address": a.address, "size": a.size, "heap": HEAPS[a.heap],
             "cpu_mapped": a.cpu_mapped,
             "committed": self.pages.committed(a.address // PAGE, a.size // PAGE)}
            for a in map(self.allocations.live.__getitem__, self.allocations.starts)]
        heaps = {}
        for index, name in enumerate(HEAPS[:3]):
            mapped = sum(leaf.count(index) for leaf in self.pages.leaves.values()) * PAGE
            heaps[name] = {"size": self.pages.segments[index][1], "committed": mapped,
                           "allocated": sum(r["size"] for r in rows if r["heap"] == name)}
            self.check(mapped <= sum(r["committed"][index] for r in rows),
                       "note" if self.pages.from_kernel else self.stale_level,
                       "stale-pages", f"{name} pages are mapped outside every live allocation")
            self.check(all(r["committed"][index] == r["size"] for r in rows if r["heap"] == name),
                       "note", "uncommitted", f"an allocation is not fully mapped to heap {name}")
        resources = {r: {"id": r.id, "type": r.kind, "name": None, "address": r.address,
                         "size": r.size, "details": r.details,
                         "allocation": a.address if a and not a.freed else None,
                         "orphaned": bool(a and a.freed)}
                     for r in self.resources.live for a in [r.allocation]}
        return {"allocated": self.allocations.total, "heaps": heaps, "allocations": rows,
                "resources": resources}

    def finish(self, state: dict[str, Any], at: int) -> None:
        self.labels.resolve(list(state["resources"]))
        self.log.where = ""
        shown = {res: row for res, row in state["resources"].items() if not res.hidden}
        tenants = Counter(row["allocation"] for row in shown.values())
        for res, row in shown.items():
            row["name"] = res.name_at(at)
            self.check(not row["orphaned"], "note", "orphan", f"{res.id} outlived its allocation")
            alone = row["allocation"] is not None and tenants[row["allocation"]] == 1
            if not self.check(res.kind != "heap" or self.labels.keep_heaps or not alone, "wrong",
                              "lone-heap", "RMV shows a heap alone in its allocation as a buffer"):
                row["type"] = "buffer"
        state["resources"] = list(shown.values())


def analyse(raw: bytes, at: int | None, log: Problems) -> dict[str, Any]:
    cap = read_capture(raw, log)
    log.check(cap.family >= 0x8F, "fatal", "gpu-family",
              f"adapter family {cap.family:#x} is below 0x8f, or there is no adapter chunk")
    log.check([heap for _, _, heap in cap.segments[:3]] == [0, 1, 2], "wrong", "segment-order",
              "the first three segments must be local, invisible, system")
    need(0 < len(cap.streams) < 256, "stream-count", f"{len(cap.streams)} streams; 1 to 255 load")
    replay, counts, state = Replay(cap, log), Counter[str](), None
    start = duration = frequency = 0
    for token in merged(cap, log):
        log.where, start = token.place, start if counts else token.time
        need(token.time >= start, "time-before-start", f"{token.place}time precedes the start")
        if token.place == "stream 0 byte 0: ":
            frequency = token.bits(64, 32)
        if state is None and at is not None and token.time - start > at:
            state = replay.state()
        skips_a_bucket = replay.now < BUCKET and token.time - start >= 2 * BUCKET
        log.check(not (replay.allocations.total and skips_a_bucket),
                  "note", "first-bucket", "timeline reads zero between tick 3000 and this token")
        replay.now = token.time - start
        duration = max(duration, replay.now)
        counts[token.kind] += 1
        if handler := replay.handlers.get(token.kind):
            handler(token)
    log.where, at = "", duration if at is None else at
    state = state or replay.state()
    replay.finish(state, at)
    log.check(len({leaf >> 8 for leaf in replay.pages.leaves}) <= 4096, "fatal", "page-table-full",
              "page updates have touched over 4096 distinct 256 MiB windows")
    log.check(frequency and frequency % 10**6 == 0, "wrong", "frequency",
              f"clock of {frequency} Hz is not a whole number of MHz")
    log.check(duration // BUCKET * 104 < 2**32, "fatal", "duration",
              "RMV's timeline would need over 4 GiB; use a slower clock")
    log.check(all(start <= time <= start + duration for _, time in cap.snapshots), "wrong",
              "snapshot-time", "snapshot lies outside the capture (its time is absolute)")
    return {"container": cap.container, "adapter": {"name": cap.adapter, "family": cap.family},
            "streams": len(cap.streams), "other_chunks": cap.other_chunks, "tokens": counts,
            "frequency": frequency, "duration_ticks": duration,
            "peak_allocated": replay.allocations.peak,
            "snapshots": [{"name": name, "time": time - start} for name, time in cap.snapshots],
            "at": at, "allocation_count": len(state["allocations"]),
            "resource_count": len(state["resources"]), **state}
