// How one allocation is filled: the rules of analysis/model/layout.c and tree.c, for the moments
// and filters that the reader chooses.

const layouts = new WeakMap();

// Sets `lane` so that aliases are drawn one below the other. Returns the number of lanes.
function assignLanes(placements, most) {
  const ends = [0];
  for (const placement of placements) {
    let lane = ends.findIndex((end) => end <= placement.offset);
    if (lane < 0) lane = Math.min(ends.length, most - 1);
    ends[lane] = Math.max(ends[lane] || 0, placement.end);
    placement.lane = lane;
  }
  return ends.length;
}

function measure(memory, given) {
  const placements = given
    .map((placement) =>
      ({...placement, end: Math.min(placement.offset + placement.size, memory.bytes)}))
    .filter((placement) => placement.offset < placement.end)
    .sort((a, b) => a.offset - b.offset || b.end - a.end);
  const gaps = [];
  const overlaps = [];
  let covered = 0;
  let coveredTwice = 0;
  let furthest = null;
  const addGap = (end) => end > covered && gaps.push({offset: covered, end, size: end - covered});

  for (const placement of placements) {
    addGap(placement.offset);
    if (placement.offset < covered) {
      const offset = Math.max(placement.offset, coveredTwice);
      const end = Math.min(placement.end, covered);
      if (end > offset) overlaps.push({offset, end, size: end - offset});
      coveredTwice = Math.max(coveredTwice, end);
      placement.aliased = furthest.aliased = true;
    }
    if (placement.end > covered) [covered, furthest] = [placement.end, placement];
  }
  addGap(memory.bytes);

  const sum = (spans) => spans.reduce((bytes, span) => bytes + span.size, 0);
  return {
    placements, gaps, overlaps,
    lanes: assignLanes(placements, 4),
    used: memory.bytes - sum(gaps),
    aliased: sum(overlaps),
    largestGap: gaps.reduce((most, gap) => Math.max(most, gap.size), 0),
  };
}

// Where `exact` is false, resources were left out, and the figures must not be shown. Where
// `opaque` is true, or the memory is imported, what is not known to be used is no gap.
export function layoutOf(moment, memory) {
  if (!layouts.has(moment)) layouts.set(moment, new Map());
  const known = layouts.get(moment);
  if (!known.has(memory)) {
    const layout = measure(memory, moment.placementsIn(memory));
    layout.exact = moment.knowsAllIn(memory);
    layout.opaque = moment.isOpaque(memory);
    if (layout.opaque || memory.shape.isImported) layout.gaps = [];
    layout.slack = layout.gaps.reduce((bytes, gap) => bytes + gap.size, 0);
    known.set(memory, layout);
  }
  return known.get(memory);
}

// A Map from each of these objects to its bytes that another of them owns. A byte belongs to the
// one that starts first in its memory, and of those to the oldest. Objects without any are absent.
export function sharedBytes(moment, objects) {
  const listed = new Set(objects);
  const shared = new Map();
  for (const memory of moment.objects) {
    if (!memory.shape.isMemory || moment.placementsIn(memory).length < 2) continue;
    const aliases = layoutOf(moment, memory).placements
      .filter(({object, aliased}) => aliased && listed.has(object))
      .sort((a, b) => a.offset - b.offset || a.object.id - b.object.id);
    let reached = 0;
    for (const {object, offset, end} of aliases) {
      const bytes = Math.min(reached, end) - offset;
      if (bytes > 0) shared.set(object, (shared.get(object) || 0) + bytes);
      reached = Math.max(reached, end);
    }
  }
  return shared;
}

// The resources and, if they are known, the gaps, by offset.
export function contentsOf(layout) {
  return layout.placements.concat(layout.exact ? layout.gaps : [])
    .sort((a, b) => a.offset - b.offset);
}

export function isGap(span) {
  return span.lane === undefined;
}
