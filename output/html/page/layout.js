// Where things lie in each allocation, for drawing. A span is {item, offset, end, lane}.
import {groupBy, sumOf} from './lists.js';

const MOST_LANES = 4;

// Sets `lane`, so that aliases are drawn one below the other. Returns the number of lanes.
function assignLanes(spans) {
  const ends = [0];
  for (const span of spans) {
    const free = ends.findIndex((end) => end <= span.offset);
    span.lane = free < 0 ? Math.min(ends.length, MOST_LANES - 1) : free;
    ends[span.lane] = Math.max(ends[span.lane] || 0, span.end);
  }
  return ends.length;
}

// The runs of bytes that no span covers, as spans without an item.
function findGaps(spans, bytes) {
  const gaps = [];
  let covered = 0;
  for (const {offset, end} of [...spans, {offset: bytes, end: bytes}]) {
    if (offset > covered) gaps.push({item: null, offset: covered, end: offset, lane: 0});
    covered = Math.max(covered, end);
  }
  return gaps;
}

export class Layouts {
  constructor(history, tick) {
    Object.assign(this, {history, tick, known: new Map()});
    this.tenants = groupBy(history.itemsAt(tick).filter((item) => item.ofPhase('offset') >= 0),
      (item) => item.ofPhase('memory'));
  }

  tenantsOf(memory) {
    return memory.id && this.tenants.get(memory.id) || [];
  }

  // A range of a sparse resource is shown as that resource.
  ownerOf(item) {
    const life = item.shape.role === 'ranges' ? this.history.lifeWithId(item.id) : undefined;
    return life === undefined ? item : this.history.itemOf(life, this.tick);
  }

  // {spans, lanes, gaps, isWhole}, by offset. Unless it `isWhole`, the gaps are not all slack: they
  // may be opaque or imported, or hold resources that the page has only in sums.
  of(memory) {
    if (!this.known.has(memory.phase)) {
      const spans = this.tenantsOf(memory).map((tenant) => {
        const offset = tenant.ofPhase('offset');
        const end = Math.min(offset + tenant.bytes, memory.bytes);
        return {item: this.ownerOf(tenant), offset, end};
      }).filter(({offset, end}) => offset < end)
        .sort((a, b) => a.offset - b.offset || b.end - a.end);
      const gaps = findGaps(spans, memory.bytes);
      const isWhole = memory.id > 0 && sumOf(gaps, ({offset, end}) => end - offset) ===
        (memory.category.name === 'slack' ? memory.owned : 0);
      this.known.set(memory.phase, {spans, gaps, isWhole, lanes: assignLanes(spans)});
    }
    return this.known.get(memory.phase);
  }

  // The resources and, if they are known, the gaps.
  contentsOf(memory) {
    const {spans, gaps, isWhole} = this.of(memory);
    return spans.concat(isWhole ? gaps : []).sort((a, b) => a.offset - b.offset);
  }
}

export function spanTitle({item}) {
  return item ? item.title : 'slack';
}
