// The lists of one part of the page. output/html/part.h has their layout.

async function inflate(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream('deflate'));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

function decodeColumn(bytes, rows) {
  const values = new Float64Array(rows);
  let at = 0;
  const next = () => {
    let number = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = bytes[at++];
      number += (byte & 127) * scale;
      if (!(byte & 128)) return number;
    }
  };
  for (let row = 0, last = 0; row < rows; row++) {
    const isNegative = bytes[at] & 2;
    const number = next();
    if (number === 1) {
      values[row] = next();
      last = 0;
    } else {
      values[row] = last += isNegative ? -(number + 2) / 4 : number / 4;
    }
  }
  return values;
}

class Data {
  constructor(lists, bytes) {
    this.lists = new Map();
    let at = 0;
    for (const [name, {rows, columns}] of Object.entries(lists)) {
      const list = {length: rows};
      for (const [column, length] of Object.entries(columns)) {
        list[column] = decodeColumn(bytes.subarray(at, at += length), rows);
      }
      this.lists.set(name, list);
    }
    this.texts = new TextDecoder().decode(bytes.subarray(at)).split('\n');
    this.shapes = this.records('shapes');
    this.stacks = this.readStacks();
  }

  // A list as its `length`, and an array of numbers for each column.
  columns(name) {
    return this.lists.get(name) || {length: 0};
  }

  // A list as objects, with their texts, shapes and stacks looked up.
  records(name) {
    const {length, ...columns} = this.columns(name);
    const records = Array.from({length}, () => ({}));
    for (const [column, values] of Object.entries(columns)) {
      const key = column.replace('$', '');
      const table = key !== column ? this.texts : {shape: this.shapes, stack: this.stacks}[key];
      records.forEach((record, i) => {
        record[key] = table ? table[values[i]] : values[i];
      });
    }
    return records;
  }

  // `top` is the frame of a stack's site, if it has one.
  readStacks() {
    const frames = this.records('frames');
    const {frame: calls = []} = this.columns('calls');
    let at = 0;
    return this.records('stacks').map((stack) => {
      const own = Array.from(calls.slice(at, at += stack.depth), (index) => frames[index]);
      const top = stack.site ? own[stack.siteFrame] : null;
      return {...stack, frames: own, top, isNamed: Boolean(top && top.isNamed)};
    });
  }
}

export async function readData({lists, packed}) {
  return new Data(lists, await inflate(packed));
}
