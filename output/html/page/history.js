// The whole run, as analysis/model/history.h describes it. The command has decided who owns each
// byte, and what it is for. What is left to do here is to select and to add.
import {showCount} from './format.js';
import {RunningTotal, lastAtMost, lastOfGreatest, sumOf} from './lists.js';

// An object, or a sum of short lives, as it was in one of its phases.
class Item {
  constructor(history, phase) {
    const {phases} = history;
    this.history = history;
    this.phase = phase;
    this.life = history.lifeOf[phase];
    this.count = phases.count[phase];
    this.bytes = phases.bytes[phase];
    this.shape = history.data.shapes[phases.shape[phase]];
    this.change = ''; // In a range: 'came', 'went' or 'passed'.
  }

  // The number in a column of the phases.
  ofPhase(column) {
    return this.history.phases[column][this.phase];
  }

  // The same for the lives.
  ofLife(column) {
    return this.history.lives[column][this.life];
  }

  textOfLife(column) {
    return this.history.data.texts[this.ofLife(column)];
  }

  // 0 for a sum.
  get id() {
    return this.ofLife('id');
  }

  get name() {
    return this.history.data.texts[this.ofPhase('name')];
  }

  get title() {
    if (!this.id) return `${showCount(this.count)} × ${this.name || this.shape.kind}`;
    return this.name || `${this.shape.kind} #${this.id}`;
  }

  // Its part of the allocated bytes. Of an allocation, what no resource has.
  get owned() {
    return this.ofPhase('owned');
  }

  get category() {
    return this.history.categories[this.ofPhase('category')];
  }

  get color() {
    const {role, heapIndex, isMemory} = this.shape;
    if (role === 'allocations') return this.history.heapColor(heapIndex);
    return role === 'others' && !isMemory ? 'for-slack' : this.category.color;
  }

  get stack() {
    return this.history.data.stacks[this.ofLife('stack')];
  }

  // 'live', 'destroyed' or 'leaked'. The end of what only a folded peak has seen is unknown.
  get end() {
    return this.textOfLife('end') || 'unknown';
  }

  // The item of the memory that it lies in, or else last lay in; or null.
  get memory() {
    const life = this.history.lifeWithId(this.ofPhase('memory') || this.ofLife('holder'));
    const item = life === undefined ? null : this.history.itemOf(life, this.ofPhase('from'));
    return item && item.shape.isMemory ? item : null;
  }

  // Empty if it has none.
  get memoryTitle() {
    const {memory} = this;
    return memory ? memory.title : '';
  }
}

export class History {
  constructor(data) {
    this.data = data;
    [this.about] = data.records('about');
    [this.ticks, this.phases, this.lives] = ['ticks', 'phases', 'lives']
      .map((name) => data.columns(name));
    this.categories = data.records('categories')
      .map((category) => ({...category, color: `for-${category.name}`}));
    this.uses = data.records('uses').map(({name}) => name);
    this.heaps = data.records('heaps');
    this.firstTick = this.about.firstTick;
    this.lastTick = this.ticks.length - 1;
    this.recent = new Map();
    const sites = data.stacks.filter(({site}) => site);
    this.hasSymbols = 2 * sites.filter(({isNamed}) => isNamed).length > sites.length;

    // The phases of each life follow each other, and the last says how it ended.
    this.firstPhase = new Uint32Array(this.lives.length + 1);
    this.lifeOf = new Uint32Array(this.phases.length);
    for (let life = 0, phase = 0; life < this.lives.length; life++) {
      const end = this.firstPhase[life + 1] = phase + this.lives.phases[life];
      while (phase < end) this.lifeOf[phase++] = life;
    }
  }

  heapColor(index) {
    return `heap-${Math.max(0, this.heaps.findIndex((heap) => heap.index === index)) % 4}`;
  }

  // The first tick without the life, or Infinity.
  died(life) {
    const {born, span} = this.lives;
    return span[life] < 0 ? Infinity : born[life] + span[life];
  }

  // A range of a sparse resource has a life of its own, under the id of the resource.
  isObject(life) {
    return this.data.shapes[this.phases.shape[this.firstPhase[life]]].role !== 'ranges';
  }

  // Undefined if there is none. What a folded peak has seen may have a second, later life.
  lifeWithId(id) {
    if (!this.byId) {
      this.byId = new Map();
      for (let life = 0; life < this.lives.length; life++) {
        if (this.lives.id[life] && this.isObject(life)) this.byId.set(this.lives.id[life], life);
      }
    }
    return this.byId.get(id);
  }

  covers(phase, tick) {
    const {from, span} = this.phases;
    return from[phase] <= tick && tick < from[phase] + span[phase];
  }

  // An object as it was at the tick, or else when it last had memory. A sum is taken whole.
  itemOf(life, tick) {
    const [first, last] = [this.firstPhase[life], this.firstPhase[life + 1] - 1];
    if (!this.lives.id[life]) return new Item(this, last);
    const {from, span, memory} = this.phases;
    const current = lastAtMost(from, tick, first, span[last] || last === first ? last : last - 1);
    if (this.covers(current, tick)) return new Item(this, current);
    const isMemory = this.data.shapes[this.phases.shape[last]].isMemory;
    let bound = last;
    while (!isMemory && bound > first && !memory[bound]) bound--;
    return new Item(this, memory[bound] ? bound : last);
  }

  // All that was live at a tick, with the ranges. The list is shared, so it must not be changed.
  itemsAt(tick) {
    if (!this.recent.has(tick)) {
      const items = [];
      for (let phase = 0; phase < this.phases.length; phase++) {
        if (this.covers(phase, tick)) items.push(new Item(this, phase));
      }
      if (this.recent.size > 2) this.recent.clear();
      this.recent.set(tick, items);
    }
    return this.recent.get(tick);
  }

  // The objects that were created or destroyed after one tick, up to and at another.
  itemsBetween(since, until) {
    const items = [];
    for (let life = 0; life < this.lives.length; life++) {
      const [born, died] = [this.lives.born[life], this.died(life)];
      const [came, went] = [since < born && born <= until, since < died && died <= until];
      if (!(came || went) || !this.isObject(life)) continue;
      const change = !went ? 'came' : came ? 'passed' : 'went';
      items.push(Object.assign(this.itemOf(life, until), {change}));
    }
    return items;
  }

  // For each of `count` series, its bytes at every tick; or null if it never has any. `seriesOf`
  // gives the series of a phase, or -1, and `amounts` is a column of the phases.
  totals(count, seriesOf, amounts) {
    const series = new Array(count).fill(null);
    const {from, span} = this.phases;
    for (let phase = 0; phase < this.phases.length; phase++) {
      const index = amounts[phase] && span[phase] ? seriesOf(phase) : -1;
      if (index < 0) continue;
      if (!series[index]) series[index] = new RunningTotal(this.ticks.length);
      series[index].add(from[phase], span[phase], amounts[phase]);
    }
    return series.map((total) => total && total.totals());
  }

  // Each series is {name, color, bytes}, with its bytes at every tick.
  get byCategory() {
    if (!this.categorySeries) {
      const {category, owned} = this.phases;
      this.categorySeries = this.totals(this.categories.length, (phase) => category[phase], owned)
        .map((bytes, i) => ({...this.categories[i], bytes})).filter(({bytes}) => bytes);
    }
    return this.categorySeries;
  }

  get byHeap() {
    if (!this.heapSeries) {
      const places = this.data.shapes
        .map(({heapIndex}) => this.heaps.findIndex(({index}) => index === heapIndex));
      const {shape, bytes: sizes} = this.phases;
      const totals = this.totals(this.heaps.length, (phase) => places[shape[phase]], sizes);
      this.heapSeries = this.heaps.map((heap, i) => ({
        ...heap, name: heap.title, color: this.heapColor(heap.index),
        bytes: totals[i] || new Float64Array(this.ticks.length),
      }));
    }
    return this.heapSeries;
  }

  // The last tick with the most memory of any kind.
  fullestTick() {
    return lastOfGreatest(
      this.ticks.time.map((_, tick) => sumOf(this.byCategory, ({bytes}) => bytes[tick])));
  }

  // The bytes that the program has allocated at a tick.
  allocatedAt(tick) {
    return sumOf(this.byCategory, ({isBeside, bytes}) => isBeside ? 0 : bytes[tick]);
  }
}
