// A capture's history as the page holds it; analysis/model/history.h describes the model.
import {address} from './address.js';
import {showDuration} from './format.js';
import {ROLES, groupBy, tallyOf} from './objects.js';

// What is passing was created and freed within a range.
export const CHANGES = ['new', 'resized', 'gone', 'passing', 'leaked'];

function decodeStops(data) {
  const sum = (values) => values.reduce((a, b) => a + b);
  const leftOut = data.records('leftOut');
  return data.records('stops').map((stop, index) => ({
    ...stop, index,
    allocations: {count: stop.allocations, bytes: sum(stop.heaps)},
    resources: {count: stop.resources, bytes: sum(stop.families)},
    apart: {count: stop.apart, bytes: stop.apartBytes},
    isWhole: !leftOut[index].count,
    marks: [],
  }));
}

function during(stop) {
  return (version) => version.from <= stop.index && stop.index < version.to;
}

// What the page knows of one stop.
class Moment {
  constructor(history, stop) {
    this.stop = stop;
    this.history = history;
    this.objects = history.versions.filter(during(stop));
    this.byRole = {};
    this.leftOut = {};
    for (const role of ROLES) {
      this.byRole[role] = this.objects.filter((object) => object.shape.role === role);
      const listed = tallyOf(this.byRole[role]);
      this.leftOut[role] =
        {count: stop[role].count - listed.count, bytes: stop[role].bytes - listed.bytes};
    }
  }

  find(id) {
    if (!this.byId) this.byId = new Map(this.objects.map((object) => [object.id, object]));
    return this.byId.get(id);
  }

  // What lies in this memory, as {object, offset, size}. `object` may have been left out.
  placementsIn(memory) {
    if (!this.byHost) {
      const whole = this.objects.filter((object) => object.placed).map((object) =>
        ({object, host: object.host, offset: object.offset, size: object.bytes}));
      const ranges = this.history.ranges.filter(during(this.stop))
        .map((range) => ({...range, object: this.find(range.owner)}));
      this.byHost = groupBy(whole.concat(ranges), (placement) => placement.host);
    }
    return this.byHost.get(memory.id) || [];
  }

  // Whether a buffer spans this shared memory, so that its gaps may be in use.
  isOpaque(memory) {
    if (!this.opaque) {
      this.opaque = new Set(this.objects.filter(({shape}) => shape.isOpaque).map(({host}) => host));
    }
    return this.opaque.has(memory.id);
  }

  // Whether the page is sure to have everything that lies in this memory.
  knowsAllIn(memory) {
    const partial = this.history.partials.get(memory.id);
    return this.stop.isWhole || !partial || !during(this.stop)(partial);
  }

  // Sums by stack and shape of the objects left out. Only the main moments have them.
  remainders(role) {
    return this.history.remainders
      .filter(({index, shape}) => index === this.stop.index && shape.role === role);
  }
}

export class History {
  constructor(data) {
    const [{peak, asked, first, useStep}] = data.records('history');
    this.stops = decodeStops(data);
    this.leaked = this.stops.pop();
    this.first = this.stops[first];
    this.last = this.stops[this.stops.length - 1];
    this.peak = this.stops[peak];
    this.asked = this.stops[asked];
    this.marks = data.records('marks');
    for (const mark of this.marks) {
      mark.stop = this.stops[mark.index];
      if (mark.stop.marks.every(({title}) => title !== mark.title)) mark.stop.marks.push(mark);
    }

    this.versions = data.records('versions')
      .sort((a, b) => b.bytes - a.bytes || a.id - b.id);
    this.ranges = data.records('ranges');
    this.uses = groupBy(data.records('uses'), ({id}) => id);
    this.useStep = useStep; // What use is counted in. Empty if it was not recorded.
    this.partials = new Map(data.records('partials').map((partial) => [partial.host, partial]));
    this.remainders = data.records('remainders');
    this.recent = [];
  }

  at(stop) {
    const moment = this.recent.find((known) => known.stop === stop) || new Moment(this, stop);
    this.recent = [moment, ...this.recent.filter((known) => known !== moment)].slice(0, 4);
    return moment;
  }

  // This stop; or for an object that has ended by then, its last.
  lastWith(object, stop) {
    return object.to > stop.index ? stop : this.stops[object.to - 1];
  }

  // Undefined if the object has no use, or that was left out.
  useAt(stop, {id}) {
    return (this.uses.get(id) || []).find(during(stop));
  }

  // What happened to objects of a role between two stops, as {object, change, bytes}. The change
  // is one of CHANGES. The bytes of what is gone are negative.
  changes(since, stop, role) {
    const before = this.at(since);
    const changes = [];
    for (const object of this.at(stop).byRole[role]) {
      const old = before.find(object.id);
      if (object.id > since.lastId) {
        changes.push({object, change: 'new', bytes: object.bytes});
      } else if (old && old.bytes !== object.bytes) {
        changes.push({object, change: 'resized', bytes: object.bytes - old.bytes});
      }
    }
    const ended = (object) => object.gone <= stop.index && object.shape.role === role;
    const passed = groupBy(this.versions.filter((object) => object.id > since.lastId &&
      object.gone <= stop.index), ({id}) => id);
    const latest = (versions) => versions.reduce((a, b) => a.from > b.from ? a : b);
    for (const object of [...before.byRole[role], ...Array.from(passed.values(), latest)]) {
      if (!ended(object)) continue;
      const change = object.leaked ? 'leaked' : object.id > since.lastId ? 'passing' : 'gone';
      changes.push({object, change, bytes: change === 'gone' ? -object.bytes : object.bytes});
    }
    return changes;
  }

  // Whether the page has every object that was live at any time between two stops.
  knowsAllBetween(since, stop) {
    return stop.position - since.position === stop.index - since.index &&
      this.stops.slice(since.index, stop.index + 1).every(({isWhole}) => isWhole);
  }

  // How the address names a stop, and back. A key that names none gives undefined.
  keyOf(stop) {
    return stop === this.leaked ? 'leaked' : String(stop.position);
  }

  stopOf(key) {
    return [...this.stops, this.leaked].find((stop) => this.keyOf(stop) === key);
  }

  // "1.20 s, frame 12", counting frames as --at does.
  place(stop) {
    const frame = stop.endsFrame ? `end of frame ${stop.frame - 1}`
      : stop.frame < this.last.frame ? `frame ${stop.frame}` : 'after the last frame';
    return showDuration(stop.time) + (this.last.frame ? `, ${frame}` : '');
  }

  // For headings: "live at the peak", "leaked".
  phrase(stop) {
    if (stop === this.leaked) return 'leaked';
    return `live at ${stop.marks.length ? stop.marks[0].title : this.place(stop)}`;
  }
}

// The chosen stop, or the range from `since` to it. Views listen for changes.
export class Choice {
  constructor(history) {
    this.history = history;
    this.listeners = [];
    this.stop = history.stopOf(address.get('at')) || history.asked;
    const since = history.stopOf(address.get('since'));
    const isRange = since && this.stop !== history.leaked &&
      history.first.index <= since.index && since.index < this.stop.index;
    this.since = isRange ? since : null;
  }

  // The two ends of a range may come in either order.
  set(stop, other = null) {
    const ends = other && other !== stop ? [other, stop].sort((a, b) => a.index - b.index)
      : [null, stop];
    [this.since, this.stop] = ends;
    const [since, at] = ends.map((end) => end && this.history.keyOf(end));
    address.set({since, at});
    this.listeners.forEach((listener) => listener());
  }

  listen(listener) {
    this.listeners.push(listener);
  }

  // Calls the listener now, too.
  follow(listener) {
    this.listen(listener);
    listener();
  }
}
