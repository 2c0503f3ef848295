// The timeline, where a moment or a range is chosen by pointer or keyboard.
import {address} from './address.js';
import {chosenOf, toggle} from './controls.js';
import {card, el, fill, legend, onKeys, onWidth, svg, swatch} from './dom.js';
import {capitalised, showBytes, showCount} from './format.js';
import {RunningTotal, groupBy} from './lists.js';
import {momentBar} from './moment_bar.js';
import {MOMENT_KEYS, isBefore, keysOfChoice} from './moments.js';
import {Plot, plotHeight} from './plot.js';
import {pointerHandlers, showTip, tipLine} from './pointer.js';

const STACKINGS = {category: 'Category', heap: 'Heap'};
const SHORT_RUN = 100000; // Microseconds. Starting the driver takes most of such a time.
const LEAPS = 20; // Page Up and Page Down cross the plot in so many.

// What accumulates, as lines for a plot.
function risingLines({data, ticks}) {
  const rises = groupBy(data.records('rises'), ({line}) => line);
  return data.records('lines').map(({isBytes, objects}, i) => {
    const total = new RunningTotal(ticks.length);
    for (const {tick, amount} of rises.get(i) || []) total.add(tick, ticks.length - tick, amount);
    const bytes = total.totals();
    const show = isBytes ? showBytes : showCount;
    const most = bytes[ticks.length - 1];
    return {bytes, show, most: most || 1, top: show(most), label: `Accumulating: ${objects}`};
  });
}

class Timeline {
  constructor(moments) {
    const {history} = moments;
    Object.assign(this, {moments, history, plot: null, width: 0, lines: risingLines(history)});
    this.axes = {time: 'Time', events: 'Events'};
    if (history.about.steps) this.axes.steps = capitalised(`${moments.step}s`);

    // What accumulates does so frame by frame, which may be a small part of the time.
    this.usualAxis = this.lines.length && this.axes.steps ? 'steps'
      : moments.endTime - moments.start.time > SHORT_RUN ? 'time' : 'events';
    this.legend = el('div.legend');
    this.zoomButton = el('button', {onclick: () => this.zoom()});
    [this.picture, this.chosen, this.pointed] = [svg('g'), svg('g'), svg('g')];
    this.node = svg('svg', {
      class: 'plot', height: plotHeight(this.lines), tabindex: 0, role: 'slider',
      'aria-label': 'Moment', 'aria-valuemin': 0, 'aria-valuemax': history.lastTick,
      onkeydown: onKeys(this.keys()),
      ...pointerHandlers({
        point: (pointer) => this.point(pointer),
        choose: (pointer) => address.set(keysOfChoice(...this.endsOf(pointer))),
        leave: () => fill(this.pointed),
      }),
    }, this.picture, this.chosen, this.pointed);

    address.watch(['axis', 'stack', 'from', 'to'], () => this.draw());
    address.watch(MOMENT_KEYS, () => this.showChoice());
    onWidth(this.node, (width) => {
      this.width = width;
      this.draw();
    });
  }

  // The first and last moment of the plot.
  ends() {
    const {moments} = this;
    const [first, last] = ['from', 'to'].map((key) => moments.parse(address.get(key)));
    this.isZoomed = Boolean(first && last && !isBefore(first, moments.start) &&
      isBefore(first, last));
    return this.isZoomed ? {first, last}
      : {first: moments.start, last: {tick: this.history.lastTick, time: moments.endTime}};
  }

  draw() {
    const {history, width, lines} = this;
    const series = chosenOf('stack', STACKINGS) === 'heap' ? history.byHeap : history.byCategory;
    fill(this.legend, legend(series.map(({color, name}) => [color, name])));
    if (!width) return;
    const axis = chosenOf('axis', this.axes, this.usualAxis);
    this.plot = new Plot(this.moments, {width, axis, series, lines, ...this.ends()});
    fill(this.picture, this.plot.draw());
    this.showChoice();
  }

  canZoomIn() {
    const {at, since} = this.moments.chosen;
    return since && (since.key !== address.get('from') || at.key !== address.get('to'));
  }

  zoom() {
    const {at, since} = this.moments.chosen;
    address.set(this.canZoomIn() ? {from: since.key, to: at.key} : {from: null, to: null});
  }

  showChoice() {
    const {at, since} = this.moments.chosen;
    fill(this.chosen, this.plot && this.plot.cursor('chosen', at, since));
    fill(this.zoomButton, this.canZoomIn() ? 'Zoom in' : 'Zoom out');
    this.zoomButton.hidden = !this.canZoomIn() && !this.isZoomed;
    this.node.setAttribute('aria-valuenow', at.tick);
    this.node.setAttribute('aria-valuetext',
      `${showBytes(this.history.allocatedAt(at.tick))} ${this.moments.phrase}`);
  }

  endsOf({x, from}) {
    const {plot} = this;
    return from === null ? [plot.momentAt(x)]
      : [x, from].map((end) => plot.momentAt(Math.max(end, plot.left)));
  }

  point(pointer) {
    const [moment, other] = this.endsOf(pointer);
    const {tick, time, mark} = moment;
    fill(this.pointed, this.plot.cursor('pointed', moment, other));
    showTip(pointer.event.clientX, pointer.event.clientY,
      el('b', null, this.moments.place(tick, time)),
      mark && el(`div.${mark.type}`, null, mark.title),
      this.plot.series.filter(({bytes}) => bytes[tick]).reverse()
        .map(({name, color, bytes}) => tipLine([swatch(color), name], showBytes(bytes[tick]))),
      tipLine('allocated', el('b', null, showBytes(this.history.allocatedAt(tick)))),
      this.lines.map(({label, bytes, show}) => tipLine(label, show(bytes[tick]))));
  }

  // With Shift, the end of the range that moved last goes on moving, and the other stays.
  keys() {
    const {history, moments} = this;
    const move = (tickFrom) => (event) => {
      const {at, since} = moments.chosen;
      const [moving, still] = since && since.tick === this.moved ? [since, at] : [at, since || at];
      const least = event.shiftKey ? history.firstTick : 0;
      this.moved = Math.max(least, Math.min(tickFrom(moving), history.lastTick));
      address.set(keysOfChoice(moments.ofTick(this.moved),
        !event.shiftKey ? null : still.tick < least ? moments.start : still));
    };
    const leap = (moment, by) =>
      this.plot.momentAt(this.plot.x(moment) + by * this.width / LEAPS, 0).tick;
    return {
      ArrowLeft: move(({tick}) => tick - 1),
      ArrowRight: move(({tick}) => tick + 1),
      PageUp: move((moment) => Math.min(leap(moment, -1), moment.tick - 1)),
      PageDown: move((moment) => Math.max(leap(moment, 1), moment.tick + 1)),
      Home: move(() => 0),
      End: move(() => Infinity),
      Enter: () => this.zoom(),
    };
  }
}

export function timelineCard(moments) {
  const timeline = new Timeline(moments);
  const hint = el('span.dim.hint', null, ' Click for a moment, drag for a range');
  return card('timeline', ['Timeline', hint], [
    timeline.zoomButton, toggle('stack', 'Stack by', STACKINGS),
    toggle('axis', 'Axis', timeline.axes, timeline.usualAxis),
  ], timeline.node, timeline.legend, momentBar(moments));
}
