// Objects, stacks and texts, decoded from the tables that output/html/data.c writes.
import {el, swatch} from './dom.js';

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
export function nameButton(object, onclick, title = titleOf(object)) {
  return el(object.name ? 'button.name' : 'button.name.dim', {title, onclick},
    swatch(object.shape.color), title);
}

export function describe(object) {
  return [object.shape.kind, object.shape.description].filter(Boolean).join(' · ');
}

export function matchesWords(object, words) {
  if (!words.length) return true;
  if (!object.search) {
    const {shape, stack} = object;
    object.search =
      [titleOf(object), describe(object), shape.heap, stack.site, object.key].join('\n')
        .toLowerCase();
  }
  return words.every((word) => object.search.includes(word));
}

export function tallyOf(objects) {
  return {count: objects.length, bytes: objects.reduce((sum, object) => sum + object.bytes, 0)};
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
