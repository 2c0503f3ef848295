// Objects, stacks and texts, decoded from the tables that output/html/data.c writes.
import {el, nameText, swatch} from './dom.js';

// In the order of enum trace_heap, enum role, enum family and enum tone.
export const HEAPS = ['local', 'invisible', 'system', 'none'];
export const ROLES = ['allocations', 'resources', 'apart'];
export const FAMILIES = ['render targets', 'other images', 'buffers', 'other resources'];
export const TONES = ['plain', 'strong', 'faint', 'good', 'warning', 'bad'];

export class Data {
  constructor(lists) {
    this.lists = lists;
    this.texts = lists.texts;
    const frames = this.records('frames');
    this.stacks = this.records('stacks')
      .map((stack) => ({...stack, frames: stack.frames.map((index) => frames[index])}));
    this.shapes = this.records('shapes').map((shape) => ({
      ...shape,
      kind: shape.kind.replace(/_/g, ' '),
      role: ROLES[shape.role],
      heap: HEAPS[shape.heap],
      isMemory: Boolean(shape.isMemory),
      color: shape.isMemory ? `heap-${shape.heap}` : `family-${shape.family}`,
    }));
  }

  // The rows of a list as objects, with their texts, shapes and stacks looked up.
  records(list) {
    const {columns = [], rows = []} = this.lists[list] || {};
    const names = columns.map((column) => column.replace('$', ''));
    const tables = columns.map((column) => column[0] === '$' ? this.texts
      : {shape: this.shapes, stack: this.stacks}[column]);
    return rows.map((row) => {
      const record = {};
      row.forEach((value, i) => {
        record[names[i]] = tables[i] ? tables[i][value] : value;
      });
      return record;
    });
  }
}

export function titleOf(object) {
  return object.name || `${object.shape.kind} #${object.id}`;
}

// What a table shows for an object: its colour, and a button that opens its details.
export function nameButton(object, onclick, title = titleOf(object), lead = '') {
  return el(object.name ? 'button.name' : 'button.name.dim', {title: lead + title, onclick},
    swatch(object.shape.color), lead, nameText(title));
}

// "tex_#" for "tex_12".
export function maskNumbers(name) {
  return name.replace(/\d+/g, '#');
}

// "mesh.c:12", or empty.
export function sourceOf({file, line}) {
  return file && file.split(/[/\\]/).pop() + (line ? `:${line}` : '');
}

export function describe(object) {
  return [object.shape.kind, object.shape.description].filter(Boolean).join(' · ');
}

export function matchesWords(object, words) {
  if (!words.length) return true;
  if (!object.search) {
    const {shape, stack} = object;
    object.search = [titleOf(object), maskNumbers(object.name), describe(object), shape.heap,
      object.key].join('\n').toLowerCase();
    if (!stack.search) {
      stack.search = [stack.site, ...stack.frames.map(sourceOf)].join('\n').toLowerCase();
    }
  }
  return words.every((word) => object.search.includes(word) || object.stack.search.includes(word));
}

// One with a `count`, such as a group of descriptor sets, stands for so many.
export function tallyOf(objects) {
  const tally = {count: 0, bytes: 0};
  for (const {count = 1, bytes} of objects) {
    tally.count += count;
    tally.bytes += bytes;
  }
  return tally;
}

// A Map from each key to the list of those that have it.
export function groupBy(list, keyOf) {
  const groups = new Map();
  for (const entry of list) {
    const key = keyOf(entry);
    if (groups.has(key)) groups.get(key).push(entry);
    else groups.set(key, [entry]);
  }
  return groups;
}
