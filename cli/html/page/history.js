// A capture's history as the page holds it; cli/html/history.h describes the model.
import {showDuration} from './format.js';
import {ROLES, groupBy, tallyOf} from './objects.js';

function decodeStops(data) {
  const sum = (values) => values.reduce((a, b) => a + b);
  const stops = data.records('stops', 'time', 'position', 'frame', 'endsFrame', 'lastId',
    'created');
  return stops.map((stop, index) => {
    const sums = data.rows('sums')[index];
    const [heaps, families] = [sums.slice(0, 4), sums.slice(4, 8)];
    const [allocations, resources, apart, apartBytes] = sums.slice(8);
    return {
      ...stop, index, heaps, families,
      allocations: {count: allocations, bytes: sum(heaps)},
      resources: {count: resources, bytes: sum(families)},
      apart: {count: apart, bytes: apartBytes},
      isWhole: !data.rows('leftOut')[index][0],
      marks: [],
    };
  });
}

function during(stop) {
  return (spell) => spell.from <= stop.index && stop.index < spell.to;
}

// What the page knows of one stop.
class Moment {
  constructor(history, stop) {
    this.stop = stop;
    this.history = history;
    this.objects = history.spells.filter(during(stop));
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
      const whole = this.objects.filter((object) => object.placedAt).map((object) =>
        ({object, host: object.host, offset: object.placedAt - 1, size: object.bytes}));
      const ranges = this.history.ranges.filter(during(this.stop))
        .map((range) => ({...range, object: this.find(range.owner)}));
      this.byHost = groupBy(whole.concat(ranges), (placement) => placement.host);
    }
    return this.byHost.get(memory.id) || [];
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
    const [[peak, asked, peakIsFolded]] = data.rows('history');
    this.stops = decodeStops(data);
    this.leaked = this.stops.pop();
    this.first = this.stops[peakIsFolded];
    this.last = this.stops[this.stops.length - 1];
    this.peak = this.stops[peak];
    this.asked = this.stops[asked];
    this.marks = data.records('marks', 'index', '$type', '$title', '$label');
    for (const mark of this.marks) {
      mark.stop = this.stops[mark.index];
      if (mark.stop.marks.every(({title}) => title !== mark.title)) mark.stop.marks.push(mark);
    }

    // `placedAt` is 1 + the offset, or 0.
    this.spells = data.objects('spells', 'from', 'to', 'gone', 'host', 'placedAt')
      .sort((a, b) => b.bytes - a.bytes || a.id - b.id);
    this.ranges = data.records('ranges', 'owner', 'size', 'from', 'to', 'host', 'offset');
    this.partials = new Map(data.rows('partials').map(([host, from, to]) => [host, {from, to}]));
    this.remainders = data.rows('remainders').map(([index, shape, stack, count, bytes]) =>
      ({index, shape: data.shapes[shape], stack: data.stacks[stack], count, bytes}));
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
