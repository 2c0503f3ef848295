"""Random valid programs with aliases, mappings and pauses. Following their certain advice, in the
order shown, must leave the output alone and lower the peak by just what was predicted."""

import dataclasses
import itertools
import random
import string

from harness import KIB, built, layered, report, run

CELL = 256 * KIB  # Work reads or writes one whole cell of a block at a time.
CELLS, BLOCKS, STEPS = 12, 3, 70
NAMES = ["".join(pair) for pair in itertools.product(string.ascii_lowercase, repeat=2)]


@dataclasses.dataclass
class Buffer:
    """It exists in the steps from `born` up to, but not, `dies`. Each step is one submit."""
    name: str
    block: int
    cells: range
    born: int
    dies: int
    steps: frozenset = frozenset()  # In which work may use it.
    reads: bool = True
    mapped: range = range(0)  # The steps in which the CPU may use it.
    dropped: bool = False

    def exists(self, step):
        return not self.dropped and self.born <= step < self.dies

    def spans_block(self):
        return len(self.cells) == CELLS


def random_stretch(rng, within):
    start = rng.choice(within) if rng.random() < 0.6 else within.start
    return range(start, rng.randrange(start, within.stop) + 1 if rng.random() < 0.6
                 else within.stop)


def random_buffers(rng):
    """Cell 0 of each block is left for a small buffer that stays to the end."""
    buffers = []
    for name in NAMES[:rng.randrange(6, 16)]:
        first, life = rng.randrange(1, CELLS), random_stretch(rng, range(STEPS))
        cells = range(first, min(CELLS, first + rng.randrange(1, 4)))
        stretches = [random_stretch(rng, life) for _ in range(rng.choice([0, 1, 1, 2, 3]))]
        buffers.append(Buffer(
            name, rng.randrange(BLOCKS), range(CELLS) if rng.random() < 0.06 else cells,
            life.start, life.stop,
            frozenset(step for each in stretches for step in each[:rng.choice([2, 6, STEPS])]),
            reads=rng.random() < 0.75))
    for block in range(BLOCKS):  # A block has one mapping at a time.
        mappable = [each for each in buffers if each.block == block and not each.spans_block()]
        if mappable and rng.random() < 0.6:
            chosen = rng.choice(mappable)
            chosen.mapped = random_stretch(rng, range(chosen.born, chosen.dies))
    return buffers


def random_accesses(rng, buffers):
    """For each step, a list of (command, name, cell). Only cells that were written are read,
    through whichever buffer lies there."""
    written, accesses = set(), []
    for step in range(STEPS):
        accesses.append([])
        users = [each for each in buffers if step in each.steps]
        for buffer, write, read in [
                *((each, "poke", "peek") for each in buffers if step in each.mapped),
                *((each, "fill", "copy") for each in rng.sample(users, min(1, len(users))))]:
            cell = rng.choice([cell for cell in buffer.cells if cell])
            reads = (buffer.block, cell) in written and buffer.reads and rng.random() < 0.7
            if write == "fill" or rng.random() < 0.2:
                accesses[-1].append((read if reads else write, buffer.name, cell))
                written.add((buffer.block, cell))
    return accesses


def spoil(buffers, absent, step):
    """What an allocator may do with the bytes of a buffer that is not there."""
    taken = {cell for each in buffers for cell in each.cells
             if each.block == absent.block and each.exists(step) and not each.spans_block()
             and each is not absent}
    for cell in set(absent.cells) - taken:
        yield (f"buffer junk {CELL}; bind junk block{absent.block} {cell * CELL};"
               "fill junk value=999999; destroy junk")


def script(original, buffers, accesses, spoils=False):
    yield "buffer sink 256; back sink sink-memory; map sink-memory"
    for block in range(BLOCKS):
        yield (f"allocate block{block} {CELLS * CELL}; buffer resident{block} 256;"
               f"bind resident{block} block{block}; name resident{block} resident")
    by_name = {each.name: each for each in buffers}
    for step in range(STEPS + 1):
        for each in buffers:
            if each.mapped and step == each.mapped.stop:
                yield f"unmap block{each.block}"
            if each.exists(step - 1) and step == each.dies:
                yield f"destroy {each.name}"
        for was, each in zip(original, buffers):
            if spoils and not each.dropped and (step == each.dies < was.dies
                                                or step == each.born > was.born):
                yield from spoil(buffers, each, step - (step == each.born))
        for each in buffers:
            offset, size = each.cells.start * CELL, len(each.cells) * CELL
            if each.exists(step) and step == each.born:
                yield (f"buffer {each.name} {size}; bind {each.name} block{each.block} {offset};"
                       f"name {each.name} {each.name}")
            if each.mapped and step == each.mapped.start:
                yield f"map block{each.block} offset={offset} size={size}"

        work = "submit"
        for command, name, cell in accesses[step] if step < STEPS else []:
            buffer = by_name[name]
            inside = (cell - buffer.cells.start) * CELL
            if not buffer.exists(step):
                continue
            if command in ("poke", "peek"):
                yield f"{command} block{buffer.block} {cell * CELL} {1000 + step}"
            elif command == "fill":
                work = f"fill {name} offset={inside} size={CELL} value={step}"
            else:
                work = f"copy {name} sink from={inside}; peek sink-memory 0"
        yield "fill sink" if work == "submit" else work


def follow(buffers, accesses, saving):
    """Step N is submit N. The advice says in which one a buffer was last used."""
    def follows(buffer):
        if saving["pattern"] == "kept_after_last_use":
            return dataclasses.replace(buffer, dies=saving["example"]["use"]["last_submit"] + 1)
        if saving["pattern"] == "created_before_first_use":
            return dataclasses.replace(buffer, born=next(
                step for step, listed in enumerate(accesses) for command, name, _ in listed
                if name == buffer.name and command in ("fill", "copy")))
        return dataclasses.replace(buffer, dropped=True)

    return [follows(each) if each.name == saving["example"]["name"] else each for each in buffers]


def play(lines, output=None):
    env = layered(output=output, use="true") if output else None
    return run(built("play"), input="\n".join(lines), env=env).stdout


def check_seed(seed):
    """Returns the patterns that it followed."""
    rng = random.Random(seed)
    original = random_buffers(rng)
    accesses = random_accesses(rng, original)
    printed = play(script(original, original, accesses), f"{seed}-before.rmv")
    before = report(f"{seed}-before.rmv")
    advice = [saving for saving in before["savings"] if saving["certain"]]

    for count in {len(advice), rng.randrange(len(advice) + 1)} - {0}:
        buffers = original
        for saving in advice[:count]:
            buffers = follow(buffers, accesses, saving)
        assert play(script(original, buffers, accesses, spoils=True)) == printed, seed
        play(script(original, buffers, accesses), f"{seed}-{count}.rmv")
        fall = before["peak_used_bytes"] - report(f"{seed}-{count}.rmv")["peak_used_bytes"]
        assert fall == sum(saving["bytes"] for saving in advice[:count]), seed
    return {saving["pattern"] for saving in advice}


def test_certain_advice_is_harmless_and_gains_what_it_says():
    """The last few seeds once found false advice."""
    assert set().union(*map(check_seed, [*range(10), 89, 96, 104, 258, 751])) == {
        "never_used", "never_read", "kept_after_last_use", "created_before_first_use"}
