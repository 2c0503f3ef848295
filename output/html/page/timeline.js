// The timeline, where a moment or a range is chosen by pointer or keyboard.
import {card, el, fill, hideTip, onKeys, showTip, svg, swatch, toggle} from './dom.js';
import {showBytes, size} from './format.js';
import {PLOT_HEIGHT, Plot, STACKINGS} from './plot.js';

const DRAG_DISTANCE = 4; // Pixels. Less is a click.

class Timeline {
  constructor(history, choice, stacking) {
    Object.assign(this, {history, choice, pressed: null});
    this.settings = {
      width: 1000, stacking, first: history.first, last: history.last,
      axis: history.last.time > history.first.time ? 'time' : 'position',
    };
    this.legend = el('div.legend');
    this.zoomButton = el('button', {onclick: () => this.zoom()});
    [this.picture, this.chosen, this.pointed] = [svg('g'), svg('g'), svg('g')];
    this.node = svg('svg', {
      class: 'plot', height: PLOT_HEIGHT, tabindex: 0, role: 'slider', 'aria-label': 'Moment',
      'aria-valuemin': 0, 'aria-valuemax': history.last.index,
      onpointerdown: (event) => this.press(event),
      onpointermove: (event) => this.point(event),
      onpointerup: (event) => this.release(event),
      onpointercancel: () => this.leave(),
      onpointerleave: () => this.leave(),
      onkeydown: onKeys(this.keys()),
    }, this.picture, this.chosen, this.pointed);

    this.change({});
    choice.follow(() => this.showChoice());
    new ResizeObserver(([{contentRect: {width}}]) => width && this.change({width}))
      .observe(this.node);
  }

  change(settings) {
    this.plot = new Plot(this.history, Object.assign(this.settings, settings));
    fill(this.picture, this.plot.draw());
    this.showChoice();
  }

  isZoomed() {
    return this.settings.first !== this.history.first || this.settings.last !== this.history.last;
  }

  canZoomIn() {
    const {since, stop} = this.choice;
    return since && (since !== this.settings.first || stop !== this.settings.last);
  }

  zoom() {
    const {history, choice} = this;
    this.change(this.canZoomIn() ? {first: choice.since, last: choice.stop}
      : {first: history.first, last: history.last});
  }

  series() {
    return STACKINGS[this.settings.stacking].filter(({of}) => this.history.stops.some(of));
  }

  showChoice() {
    const {history, choice: {stop, since}} = this;
    const isLeaked = stop === history.leaked;
    fill(this.chosen, !isLeaked && this.plot.cursor('chosen', stop, since));
    fill(this.legend, this.series().map(({name, color, of}) =>
      el('span', null, swatch(color), `${name} `, el('b', null, size(of(stop))))),
    this.settings.stacking === 'families' &&
      el('span', null, swatch('line'), 'allocated ', el('b', null, size(stop.allocations.bytes))));
    fill(this.zoomButton, this.canZoomIn() ? 'Zoom to the range' : 'Show the whole run');
    this.zoomButton.hidden = !this.canZoomIn() && !this.isZoomed();
    this.node.setAttribute('aria-valuenow', Math.min(stop.index, history.last.index));
    this.node.setAttribute('aria-valuetext',
      `${showBytes(stop.allocations.bytes)} ${history.phrase(stop)}`);
  }

  // A range cannot reach into the folded part.
  endsOf(event) {
    const x = event.clientX - this.node.getBoundingClientRect().left;
    if (this.pressed === null || Math.abs(x - this.pressed) < DRAG_DISTANCE) {
      return [this.plot.stopAt(x), null];
    }
    return [x, this.pressed].map((end) => this.plot.stopAt(Math.max(end, this.plot.left)));
  }

  press(event) {
    if (event.button) return;
    this.pressed = event.clientX - this.node.getBoundingClientRect().left;
    this.node.setPointerCapture(event.pointerId);
  }

  point(event) {
    const [stop, other] = this.endsOf(event);
    const line = (label, bytes) => el('div.pair', null, el('span', null, label), showBytes(bytes));
    fill(this.pointed, this.plot.cursor('pointed', stop, other));
    showTip(event.clientX, event.clientY,
      el('b', null, this.history.place(stop)),
      stop.marks.map((mark) => el(`div.${mark.type}`, null, mark.title)),
      this.series().reverse().map(({name, color, of}) => line([swatch(color), name], of(stop))),
      line('allocated', stop.allocations.bytes));
  }

  release(event) {
    if (this.pressed !== null) this.choice.set(...this.endsOf(event));
    this.leave();
  }

  leave() {
    this.pressed = null;
    fill(this.pointed);
    hideTip();
  }

  // With Shift, the end of the range that moved last goes on moving, and the other stays.
  keys() {
    const {history, choice} = this;
    const move = (indexFrom) => (event) => {
      const ends = [choice.stop, choice.since || choice.stop]
        .map((end) => end === history.leaked ? history.last : end);
      const [moving, still] = this.moved === choice.since ? ends.reverse() : ends;
      const within = (index, least) =>
        history.stops[Math.max(least, Math.min(index, history.last.index))];
      const least = event.shiftKey ? history.first.index : 0;
      this.moved = within(indexFrom(moving), least);
      choice.set(this.moved, event.shiftKey ? within(still.index, least) : null);
    };
    const leap = (stop, by) => this.plot.stopAt(this.plot.x(stop) + by * this.plot.width / 20, 0);
    return {
      ArrowLeft: move((stop) => stop.index - 1),
      ArrowRight: move((stop) => stop.index + 1),
      PageUp: move((stop) => Math.min(leap(stop, -1).index, stop.index - 1)),
      PageDown: move((stop) => Math.max(leap(stop, 1).index, stop.index + 1)),
      Home: move(() => 0),
      End: move(() => Infinity),
      Enter: () => this.zoom(),
    };
  }
}

export function timelineCard(history, choice, firstStacking) {
  const timeline = new Timeline(history, choice, firstStacking);
  return card('timeline', 'Timeline', [
    timeline.zoomButton,
    toggle('Stack by', {heaps: 'By heap', families: 'By resource kind'}, firstStacking,
      (stacking) => timeline.change({stacking})),
    toggle('Axis', {time: 'Time', position: 'Events'}, timeline.settings.axis,
      (axis) => timeline.change({axis})),
  ], timeline.node, el('footer', null, timeline.legend, el('span.dim', null,
    'Click for a moment, drag for a range. Keys: ← → Page Up Page Down, with Shift for a range.')));
}
