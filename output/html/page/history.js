// A capture's history as the page holds it; analysis/model/history.h describes the model.
import {showDuration} from './format.js';
import {ROLES, groupBy, tallyOf} from './objects.js';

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
    const [{peak, asked, first}] = data.records('history');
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
    this.partials = new Map(data.records('partials').map((partial) => [partial.host, partial]));
    this.remainders = data.records('remainders');
    this.recent = [];
  }

  at(stop) {
    const moment = this.recent.find((known) => known.stop === stop) || new Moment(this, stop);
    this.recent = [moment, ...this.recent.filter((known) => known !== moment)].slice(0, 4);
    return moment;
  }

  // The objects of a role that differ between two stops, as {object, moment, change, bytes}.
  changes(since, stop, role) {
    const before = this.at(since);
    const after = this.at(stop);
    const changes = [];
    for (const object of after.byRole[role]) {
      const old = before.find(object.id);
      if (object.id > since.lastId) {
        changes.push({object, moment: after, change: 'new', bytes: object.bytes});
      } else if (old && old.bytes !== object.bytes) {
        changes.push({object, moment: after, change: 'resized', bytes: object.bytes - old.bytes});
      }
    }
    for (const object of before.byRole[role].filter((old) => old.gone <= stop.index)) {
      changes.push({object, moment: before, change: 'gone', bytes: -object.bytes});
    }
    return changes;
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
  constructor(stop) {
    this.stop = stop;
    this.since = null;
    this.listeners = [];
  }

  // The two ends of a range may come in either order.
  set(stop, other = null) {
    const ends = other && other !== stop ? [other, stop].sort((a, b) => a.index - b.index)
      : [null, stop];
    [this.since, this.stop] = ends;
    this.listeners.forEach((listener) => listener());
  }

  // Calls the listener now, too.
  follow(listener) {
    this.listeners.push(listener);
    listener();
  }
}
