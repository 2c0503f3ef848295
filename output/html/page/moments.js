// The moment or range that the reader has chosen. The address spells a moment as --at does, or as
// event:N or submit:N. A moment is {key, tick, time, title}, with its time in microseconds.
import {address} from './address.js';
import {showCount, showDuration} from './format.js';
import {lastAtMost} from './lists.js';

export const MOMENT_KEYS = ['at', 'since'];

const MICROSECONDS = {ns: 1e-3, us: 1, ms: 1e3, s: 1e6, min: 60e6, h: 3600e6};

export class Moments {
  constructor(history) {
    const {ticks, about} = history;
    Object.assign(this, {history, ticks, step: about.step});
    this.endTime = Math.max(ticks.time[history.lastTick], Math.floor(about.duration / 1000));
    this.marks = history.data.records('marks');
    this.named = new Map(this.marks.map((mark) => [mark.key, mark]));
    this.start = this.ofTick(history.firstTick);
    const peak = this.parse('peak');
    this.usual = about.askedTick >= 0 ? this.ofTick(about.askedTick)
      : this.parse('steady') || (history.allocatedAt(peak.tick) ? peak
        : this.ofTick(history.fullestTick()));
  }

  // The number of the frame or submit that a tick is in, or ends.
  stepAt(tick) {
    return this.ticks.step[tick] - this.ticks.endsStep[tick];
  }

  // "1.50 s, frame 90"
  place(tick, time = this.ticks.time[tick]) {
    const step = time > this.ticks.time[tick] ? this.ticks.step[tick] : this.stepAt(tick);
    return showDuration(time * 1000) +
      (this.history.about.steps ? `, ${this.step} ${showCount(step)}` : '');
  }

  // The same for an event, given as {time, frame}. Its frame is false if nothing presents.
  describeEvent({time, frame}) {
    return showDuration(time * 1000) + (frame === false ? '' : `, frame ${showCount(frame)}`);
  }

  // Of snapshots with one name, the key stands for the last.
  ofMark(mark) {
    const {tick, title} = mark;
    const key = this.named.get(mark.key) === mark ? mark.key : this.plainKey(tick);
    return {key, tick, title, time: this.ticks.time[tick], mark};
  }

  plainKey(tick) {
    return this.ticks.endsStep[tick] ? `${this.step}:${this.stepAt(tick)}`
      : `event:${this.ticks.position[tick]}`;
  }

  ofTick(tick) {
    const mark = this.marks.find((one) => one.tick === tick);
    return mark ? this.ofMark(mark)
      : {key: this.plainKey(tick), tick, title: this.place(tick), time: this.ticks.time[tick]};
  }

  // Where ticks have been dropped, it is the last one that is left before that time.
  ofTime(time) {
    const tick = lastAtMost(this.ticks.time, time, this.history.firstTick);
    if (this.ticks.hasGap[tick] || time < this.ticks.time[tick]) return this.ofTick(tick);
    return {key: `${(time / 1e6).toFixed(6)}s`, tick, time, title: this.place(tick, time)};
  }

  ofStep(number) {
    const {step, endsStep} = this.ticks;
    const last = lastAtMost(step, number, this.history.firstTick);
    return this.ofTick(step[last + 1] === number + 1 && endsStep[last + 1] ? last + 1 : last);
  }

  // Null if the run has no such moment.
  parse(text) {
    const key = (text || '').trim();
    if (!key) return null;
    const mark = this.named.get(key) || this.named.get(`snapshot:${key}`);
    if (mark) return this.ofMark(mark);

    const {about, firstTick} = this.history;
    const [, word, digits] = /^(\w+)[: ] *([\d,]+)$/.exec(key) || [];
    const number = word && Number(digits.replace(/,/g, ''));
    if (word === 'event' && number <= about.events) {
      return this.ofTick(lastAtMost(this.ticks.position, number, firstTick));
    }
    if (word === this.step && number <= this.stepAt(this.history.lastTick)) {
      return this.ofStep(number);
    }
    const [, amount, unit = 's'] = /^(\d+\.?\d*) *(ns|us|ms|s|min|h)?$/.exec(key) || [];
    const time = Math.round(amount * MICROSECONDS[unit]);
    return time <= this.endTime ? this.ofTime(time) : null;
  }

  // {at, since}. For a single moment `since` is null. A range cannot reach into a folded part.
  get chosen() {
    const at = this.parse(address.get('at')) || this.usual;
    const since = this.parse(address.get('since'));
    const isRange = since && since.tick >= this.history.firstTick && isBefore(since, at);
    return {at, since: isRange ? since : null};
  }

  // "at the peak", or "from 1.50 s to the peak".
  get phrase() {
    const {at, since} = this.chosen;
    return since ? `from ${since.title} to ${at.title}` : `at ${at.title}`;
  }
}

export function isBefore(first, second) {
  return first.tick !== second.tick ? first.tick < second.tick : first.time < second.time;
}

// What to set in the address for a moment, or for a range with these ends in either order.
export function keysOfChoice(one, other = null) {
  if (!other || other.key === one.key) return {at: one.key, since: null};
  const [since, at] = isBefore(one, other) ? [one, other] : [other, one];
  return {at: at.key, since: since.key};
}
