// Drawing the timeline. Each tick's figures hold until the next tick, and a column of pixels shows
// the highest of its ticks, so that no spike is lost.
import {AXIS_WIDTH, byteAxis, labelRow, roundStep, shortened} from './axes.js';
import {svg} from './dom.js';
import {showCount} from './format.js';
import {lastAtMost} from './lists.js';

const PLOT = {top: 20, bottom: 132, labels: 150, right: 6, folded: 48};
const RISE = {top: 158, height: 40}; // Of the strip for each line that rises.
const MARK_REACH = 4; // Pixels. A pointer so near to a mark is on it.

// With as many digits as it takes to tell times `step` apart. Both are in microseconds.
function showTime(time, step) {
  if (!time) return '0';
  const [unit, name] = step >= 1e5 || time >= 1e6 ? [1e6, 's'] : [1e3, 'ms'];
  const digits = Math.max(0, Math.ceil(Math.log10(unit / step) - 1e-9));
  return `${(time / unit).toFixed(digits)} ${name}`;
}

// The ticks of a frame are spread evenly over it.
function stepValues({step, length}) {
  const values = new Float64Array(length);
  for (let first = 0, end = 0; first < length; first = end) {
    while (end < length && step[end] === step[first]) end++;
    for (let tick = first; tick < end; tick++) {
      values[tick] = step[first] + (tick - first) / (end - first);
    }
  }
  return values;
}

export function plotHeight(lines) {
  return RISE.top + lines.length * RISE.height;
}

export class Plot {
  // `axis` is 'time', 'steps' or 'events', and it runs from moment `first` to moment `last`.
  // `series` are stacked, and `lines` are {bytes, most, label}, with a value at every tick.
  constructor(moments, {width, axis, first, last, series, lines}) {
    const {history, ticks} = moments;
    Object.assign(this, {moments, history, width, axis, series, lines});
    this.values = axis === 'steps' ? stepValues(ticks)
      : axis === 'time' ? ticks.time : ticks.position;
    this.isFolded = first.tick === history.firstTick && ticks.position[first.tick] > 0;
    this.hasFoldedPeak = this.isFolded && history.firstTick > 0;
    this.left = AXIS_WIDTH + (this.isFolded ? PLOT.folded : 0);
    this.right = Math.max(Math.floor(width) - PLOT.right, this.left + 1);
    this.start = this.valueOf(first);
    this.span = this.valueOf(last) - this.start || 1;
    this.columns = this.findColumns(first.tick, last.tick);
    const shown = [...this.columns.map(({tick}) => tick), ...this.hasFoldedPeak ? [0] : []];
    this.most = 1.04 * Math.max(4, ...shown.map((tick) => this.heightAt(tick)));
  }

  heightAt(tick, count = this.series.length) {
    let bytes = 0;
    for (let i = 0; i < count; i++) bytes += this.series[i].bytes[tick];
    return bytes;
  }

  // For each column of pixels, {tick, isEmpty}. One that is empty shows the last tick before it.
  // Of ticks that are equally high, that with the least slack is shown.
  findColumns(first, last) {
    const slack = this.series.find(({name}) => name === 'slack');
    const rank = (tick) => 2 * this.heightAt(tick) - (slack ? slack.bytes[tick] : 0);
    const columns = [];
    for (let x = this.left, next = first; x < this.right; x++) {
      const column = {tick: Math.max(first, next - 1), isEmpty: true};
      const end = x + 1 < this.right ? this.valueAt(x + 1) : Infinity;
      for (let best = -1; next <= last && this.values[next] < end; next++) {
        const own = rank(next);
        if (own >= best) [best, column.tick, column.isEmpty] = [own, next, false];
      }
      columns.push(column);
    }
    return columns;
  }

  valueOf(moment) {
    return this.axis === 'time' ? moment.time : this.values[moment.tick];
  }

  valueAt(x) {
    return this.start + this.span * (x - this.left) / (this.right - this.left);
  }

  xOf(value) {
    return this.left + (this.right - this.left) * (value - this.start) / this.span;
  }

  // It may lie outside the plot.
  x(moment) {
    const isFoldedPeak = moment.tick < this.history.firstTick;
    if (isFoldedPeak) return this.hasFoldedPeak ? AXIS_WIDTH + PLOT.folded / 2 : -1;
    return this.xOf(this.valueOf(moment));
  }

  y(bytes) {
    return PLOT.bottom - (PLOT.bottom - PLOT.top) * bytes / this.most;
  }

  visibleMarks() {
    return this.moments.marks.map((mark) => this.moments.ofMark(mark))
      .filter((moment) => this.x(moment) >= AXIS_WIDTH && this.x(moment) <= this.right);
  }

  // The moment that is drawn at x, unless a mark is near.
  momentAt(x, reach = MARK_REACH) {
    const {moments} = this;
    if (x < this.left && this.hasFoldedPeak) return moments.ofTick(0);
    const inside = Math.max(this.left, Math.min(x, this.right));
    const distance = (moment) => Math.round(Math.abs(this.x(moment) - inside));
    const [marked] = this.visibleMarks().filter((moment) => distance(moment) < reach)
      .sort((a, b) => distance(a) - distance(b));
    if (marked) return marked;

    const column = this.columns[Math.floor(inside) - this.left];
    if (column && !column.isEmpty && x > this.left) return moments.ofTick(column.tick);
    return this.axis === 'time' ? moments.ofTime(Math.round(this.valueAt(inside)))
      : moments.ofTick(lastAtMost(this.values, this.valueAt(inside), this.history.firstTick));
  }

  stepLine(yAt) {
    let [d, before] = [`M${this.left} `, null];
    this.columns.forEach(({tick}, i) => {
      const y = yAt(tick).toFixed(1);
      if (y !== before) d += i ? `H${this.left + i}V${y}` : y;
      before = y;
    });
    return `${d}H${this.right}`;
  }

  // Each band reaches down to the axis, and the lower ones are painted over it.
  bands() {
    const bands = this.series.map(({color}, i) => {
      const top = (tick) => this.y(this.heightAt(tick, i + 1));
      const peak = !this.hasFoldedPeak ? ''
        : `M${AXIS_WIDTH + PLOT.folded / 2 - 7} ${PLOT.bottom}V${top(0)}h14V${PLOT.bottom}z`;
      return svg('path',
        {class: `band ${color}`, d: `${this.stepLine(top)}V${PLOT.bottom}H${this.left}z${peak}`});
    });
    const allocated = this.stepLine((tick) => this.y(this.history.allocatedAt(tick)));
    return [bands.reverse(), svg('path', {class: 'total', d: allocated})];
  }

  mainAxis() {
    const step = roundStep(this.span / Math.max(2, this.width / 90));
    const noun = this.axis === 'steps' ? this.moments.step : 'event';
    const labels = [];
    for (let at = Math.ceil(this.start / step) * step; at <= this.start + this.span; at += step) {
      const text = this.axis === 'time' ? showTime(at, step)
        : (labels.length ? '' : `${noun} `) + showCount(at);
      labels.push({x: this.xOf(at), text});
    }
    if (this.isFolded) labels.unshift({x: AXIS_WIDTH + PLOT.folded / 2, text: 'folded'});
    return labelRow(labels, PLOT.labels, this.width);
  }

  marks() {
    const shown = this.visibleMarks().filter(({mark}) => mark.label).map((moment) =>
      ({x: this.x(moment), type: moment.mark.type, text: shortened(moment.mark.label, 28)}));
    return [
      shown.map(({x, type}) => svg('path',
        {class: `mark ${type}`, d: `M${x} ${PLOT.bottom}V${PLOT.top}l-3 -5h6l-3 5`})).reverse(),
      labelRow(shown, PLOT.top - 9, this.width),
    ];
  }

  foldedPart() {
    return this.isFolded && svg('rect', {
      class: 'folded', x: AXIS_WIDTH, y: PLOT.top, width: PLOT.folded - 4,
      height: PLOT.bottom - PLOT.top,
    });
  }

  // Each has a scale of its own, as a leak may be tiny beside the rest.
  risingLines() {
    return this.lines.map(({bytes, most, label, top}, i) => {
      const bottom = RISE.top + (i + 1) * RISE.height - 3;
      const d = this.stepLine((tick) => bottom - (RISE.height - 9) * bytes[tick] / most);
      return [
        svg('path', {class: 'under-rise', d: `${d}V${bottom}H${this.left}z`}),
        svg('path', {class: 'rise', d}),
        svg('text', {class: 'end', x: AXIS_WIDTH - 6, y: bottom - RISE.height + 15}, top),
        svg('text', {class: 'failure', x: this.left + 4, y: bottom - RISE.height + 15},
          shortened(label, Math.floor(this.width / 9))),
      ];
    });
  }

  draw() {
    return [this.foldedPart(), byteAxis(0, this.most, (bytes) => this.y(bytes), this.right),
      this.bands(), this.mainAxis(), this.marks(), this.risingLines()];
  }

  // A line at one moment, or a band between two. What is outside the plot is cut off.
  cursor(className, moment, other) {
    const ends = [moment, other || moment].map((end) => this.x(end));
    const left = Math.max(Math.min(...ends), AXIS_WIDTH);
    const right = Math.min(Math.max(...ends), this.right);
    return left <= right && svg('path', {
      class: className, d: `M${left} ${PLOT.top}H${right}V${PLOT.bottom + 4}H${left}z`,
    });
  }
}
