// Objects, stacks and texts, decoded from the tables that cli/html/data.c writes.
import {el, swatch} from './dom.js';

// In the order of enum trace_heap, enum role, enum family and enum tone.
export const HEAPS = ['local', 'invisible', 'system', 'none'];
export const ROLES = ['allocations', 'resources', 'apart'];
export const FAMILIES = ['render targets', 'other images', 'buffers', 'other resources'];
export const TONES = ['plain', 'strong', 'faint', 'good', 'warning', 'bad'];

const OBJECT_FIELDS = 9;

export class Data {
  constructor(lists) {
    const {texts} = Object.assign(this, {lists, texts: lists.texts});
    const frames = this.rows('frames').map(([label, file, line, module, inlined]) =>
      ({label: texts[label], file: texts[file], line, module: texts[module], inlined}));
    this.stacks = this.rows('stacks').map(([site, siteFrame, ...rest]) =>
      ({site: texts[site], siteFrame, frames: rest.map((index) => frames[index])}));
    this.shapes = this.rows('shapes').map(([kind, format, about, role, family, heap, memory]) => ({
      kind: texts[kind].replace(/_/g, ' '),
      format: texts[format],
      description: texts[about],
      role: ROLES[role],
      heap: HEAPS[heap],
      isMemory: Boolean(memory),
      color: memory ? `heap-${heap}` : `family-${family}`,
    }));
  }

  rows(list) {
    return this.lists[list] || [];
  }

  // The rows of a list as objects. A name that starts with $ is that of a text.
  records(list, ...names) {
    return this.rows(list).map((row) => this.assign({}, names, row, 0));
  }

  // The same for rows that start with the fields of a sketch.
  objects(list, ...names) {
    return this.rows(list).map((row) => this.assign({
      id: row[0],
      bytes: row[1],
      shape: this.shapes[row[2]],
      name: this.texts[row[3]],
      stack: this.stacks[row[4]],
      time: row[5],
      frame: row[6],
      thread: this.texts[row[7]],
      handle: this.texts[row[8]],
    }, names, row, OBJECT_FIELDS));
  }

  assign(record, names, row, first) {
    names.forEach((name, i) => {
      if (name[0] === '$') record[name.slice(1)] = this.texts[row[first + i]];
      else record[name] = row[first + i];
    });
    return record;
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
