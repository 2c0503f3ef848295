// Drawing the timeline. Each stop's figures hold until the next stop.
import {svg} from './dom.js';
import {showBytes, showCount, showDuration} from './format.js';
import {FAMILIES, HEAPS} from './objects.js';

const PLOT = {left: 64, right: 12, top: 26, bottom: 206, height: 254, folded: 56};
const LETTER_WIDTH = 6.6; // Pixels, generously, for keeping labels apart.

export const STACKINGS = {
  heaps: HEAPS.map((name, i) => ({name, color: `heap-${i}`, of: (stop) => stop.heaps[i]})),
  families:
    FAMILIES.map((name, i) => ({name, color: `family-${i}`, of: (stop) => stop.families[i]})),
};

function roundStep(least, factors = [1, 2, 5, 10]) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return power * factors.find((factor) => power * factor >= least);
}

// With as many digits as it takes to tell ticks `step` apart.
function showTick(ns, step) {
  if (!ns) return '0';
  const [unit, name] = step >= 1e8 || ns >= 1e9 ? [1e9, 's'] : [1e6, 'ms'];
  const digits = Math.max(0, Math.ceil(Math.log10(unit / step) - 1e-9));
  return `${(ns / unit).toFixed(digits)} ${name}`;
}

// Those of the labels, given by priority as {left, text}, that do not run into one before them.
function uncrowded(labels) {
  const kept = [];
  for (const label of labels) {
    label.right = label.left + label.text.length * LETTER_WIDTH + 14;
    if (kept.every((other) => other.right <= label.left || label.right <= other.left)) {
      kept.push(label);
    }
  }
  return kept;
}

export class Plot {
  // `axis` is 'time' or 'position'. The plot runs from stop `first` to stop `last`.
  constructor(history, {width, axis, stacking, first, last}) {
    Object.assign(this, {history, width, axis, stacking});
    this.stops = history.stops.slice(first.index, last.index + 1);
    this.hasFolded = first === history.first && first.position > 0;
    this.foldedPeak = this.hasFolded && first.index ? history.peak : null;
    this.left = PLOT.left + (this.hasFolded ? PLOT.folded : 0);
    this.right = width - PLOT.right;
    this.start = first[axis];
    this.span = Math.max(last[axis] - this.start, 1);
    this.shown = this.foldedPeak ? [this.foldedPeak, ...this.stops] : this.stops;

    const most = this.shown.reduce((bytes, stop) => Math.max(bytes, stop.allocations.bytes,
      stacking === 'families' ? stop.resources.bytes : 0), 4);
    this.byteStep = 2 ** Math.ceil(Math.log2(most / 6));
    this.most = most * 1.06;
  }

  xOf(value) {
    return this.left + (this.right - this.left) * (value - this.start) / this.span;
  }

  x(stop) {
    return stop === this.foldedPeak ? PLOT.left + PLOT.folded / 2 : this.xOf(stop[this.axis]);
  }

  y(bytes) {
    return PLOT.bottom - (PLOT.bottom - PLOT.top) * bytes / this.most;
  }

  // The stop in force at x, unless a marked one is within `reach` pixels.
  stopAt(x, reach = 5) {
    if (x < this.left && this.foldedPeak) return this.foldedPeak;
    const distance = (stop) => Math.abs(this.x(stop) - x);
    const [marked] = this.stops.filter((stop) => stop.marks.length && distance(stop) < reach)
      .sort((a, b) => Math.round(distance(a) - distance(b)) || b.allocations.bytes -
        a.allocations.bytes);
    return marked || this.stops.filter((stop) => this.x(stop) <= x).pop() || this.stops[0];
  }

  stepLine(bytesOf) {
    return this.stops.map((stop, i) => {
      const [x, y] = [this.x(stop).toFixed(1), this.y(bytesOf(stop)).toFixed(1)];
      return i ? `H${x}V${y}` : `M${x} ${y}`;
    }).join('');
  }

  // Each band reaches down to the axis, and the lower ones are painted over it.
  bands() {
    const series = STACKINGS[this.stacking];
    const bands = series.map(({color, of}, i) => {
      if (!this.shown.some(of)) return null;
      const topOf = (stop) => series.slice(0, i + 1).reduce((sum, one) => sum + one.of(stop), 0);
      const column = this.foldedPeak &&
        `M${this.x(this.foldedPeak) - 7} ${PLOT.bottom}V${this.y(topOf(this.foldedPeak))}h14` +
        `V${PLOT.bottom}z`;
      return svg('path', {
        class: `band ${color}`,
        d: `${this.stepLine(topOf)}V${PLOT.bottom}H${this.left}z${column || ''}`,
      });
    });
    return [bands.reverse(),
      svg('path', {class: 'total', d: this.stepLine((stop) => stop.allocations.bytes)})];
  }

  byteAxis() {
    const ticks = [];
    for (let bytes = 0; bytes <= this.most; bytes += this.byteStep) {
      const y = Math.round(this.y(bytes)) + 0.5;
      ticks.push(svg('path', {class: 'grid', d: `M${PLOT.left} ${y}H${this.right}`}),
        svg('text', {class: 'end', x: PLOT.left - 8, y: y + 4},
          showBytes(bytes).replace(/\.0+ /, ' ')));
    }
    return ticks;
  }

  // A row of labels under the plot, from {x, text}.
  axisRow(y, title, ticks) {
    const labels = uncrowded(ticks.map(({x, text}) =>
      ({x, text, left: x - text.length * LETTER_WIDTH / 2})));
    return [svg('text', {class: 'end', x: PLOT.left - 22, y}, title),
      labels.filter((label) => label.right - 14 <= this.width)
        .map(({x, text}) => svg('text', {class: 'middle', x, y}, text))];
  }

  mainAxis() {
    const step = roundStep(this.span / Math.max(2, this.width / 110));
    const ticks = [];
    for (let at = Math.ceil(this.start / step) * step; at <= this.start + this.span; at += step) {
      const text = this.axis === 'time' ? showTick(at, step) : showCount(at);
      ticks.push({x: this.xOf(at), text});
    }
    return this.axisRow(PLOT.bottom + 22, this.axis === 'time' ? 'time' : 'event', ticks);
  }

  frameAxis() {
    const ends = this.stops.filter((stop) => stop.endsFrame);
    if (!ends.length) return null;
    const perPixel = (ends[ends.length - 1].frame - ends[0].frame) / this.width;
    const every = (step) => ends.filter((stop) => (stop.frame - 1) % step === 0);
    const ticks = every(roundStep(perPixel * 90))
      .map((stop) => ({x: this.x(stop), text: showCount(stop.frame - 1)}));
    // The intervals at which analysis/model/timeline.c keeps frames.
    const d = every(roundStep(perPixel * 6, [1, 5, 10]))
      .map((stop) => `M${this.x(stop).toFixed(1)} ${PLOT.bottom + 2}v5`).join('');
    return [svg('path', {class: 'frames', d}), this.axisRow(PLOT.bottom + 38, 'frame', ticks)];
  }

  marks() {
    const marks = this.history.marks.filter((mark) => mark.label && this.shown.includes(mark.stop));
    const labels = uncrowded(marks.map((mark) => {
      const text = mark.label.length > 28 ? `${mark.label.slice(0, 27)}…` : mark.label;
      const length = text.length * LETTER_WIDTH;
      const left = Math.min(this.x(mark.stop) - length / 2, this.width - length);
      return {mark, text, left, x: left + length / 2};
    }));
    return [
      marks.map(({type, stop}) => svg('path', {
        class: `mark ${type}`, d: `M${this.x(stop)} ${PLOT.bottom}V${PLOT.top}l-3 -6h6l-3 6`,
      })).reverse(),
      labels.map(({mark, text, x}) =>
        svg('text', {class: `middle ${mark.type}`, x, y: PLOT.top - 12}, text)),
    ];
  }

  foldedPart() {
    return this.hasFolded && [
      svg('rect', {class: 'folded', x: PLOT.left, y: PLOT.top, width: PLOT.folded - 4,
        height: PLOT.bottom - PLOT.top}, svg('title', null,
        `The first ${showDuration(this.stops[0].time)} were folded away (see max_history)`)),
      svg('text', {x: PLOT.left, y: PLOT.bottom + 22}, 'folded'),
    ];
  }

  draw() {
    return [this.foldedPart(), this.byteAxis(), this.bands(), this.mainAxis(), this.frameAxis(),
      this.marks()];
  }

  // A line at one stop, or a band between two. Stops outside the plot are cut off.
  cursor(className, stop, other) {
    const ends = [stop, other || stop].map((end) => this.x(end));
    const left = Math.max(Math.min(...ends), PLOT.left);
    const right = Math.min(Math.max(...ends), this.right);
    return left <= right && svg('path', {
      class: className, d: `M${left} ${PLOT.top}H${right}V${PLOT.bottom}H${left}z`,
    });
  }
}

export const PLOT_HEIGHT = PLOT.height;
