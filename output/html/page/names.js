// Names from the program, cut where they do not fit so that the part that differs stays.
import {el, swatch} from './dom.js';

const LEAST_HEAD = 6; // Letters. Cutting a shorter start would gain nothing.
const LAST_WORD = /(#?\d{1,12}|\p{Lu}?\p{Ll}{1,12}|\p{Lu}{1,12}|\p{Cs})?$/u;

// "load_mesh < main"
function isChain(name) {
  return name.includes(' < ');
}

// "art/rock/" of "art/rock/a.png", and "art/" of "art/rock/". A chain of calls has none.
export function folderOf(name) {
  return isChain(name) ? '' : /^(?:.*[/\\](?=.))?/.exec(name)[0];
}

// The length of the whole words or calls with which two names both start.
function sharedLength(name, other) {
  let length = 0;
  while (length < name.length && name[length] === other[length]) length++;
  return name.slice(0, length).search(isChain(name) ? /(?<=^| < )(?!.* < )/ : LAST_WORD);
}

// The length of the start that may be cut: what the name shares with another, or else its folder.
// Where only the folder tells it from another, that must stay.
function headLength(name, others) {
  const folder = folderOf(name);
  const rivals = others.filter((other) => other !== name);
  const twins = folder ? rivals.filter((other) => other.endsWith(name.slice(folder.length))) : [];
  const shared = (list) => Math.max(0, ...list.map((other) => sharedLength(name, other)));
  return twins.length ? shared(twins) : Math.max(folder.length, shared(rivals));
}

// `others` are the names that are shown with it. A name loses its start, and a chain of calls the
// end of what it shares.
export function nameText(name, others = []) {
  const length = headLength(name, others);
  if (length < LEAST_HEAD) return el('span.cut', null, el('span', null, name));
  const head = el('bdi', {dir: 'ltr'}, name.slice(0, length));
  return el('span.cut', null, el('span.head', {dir: isChain(name) ? 'ltr' : 'rtl'}, head),
    el('span.tail', null, name.slice(length)));
}

// `color` may be null.
export function nameButton(name, others, color, onclick) {
  return el('button.name', {title: name, onclick}, color && swatch(color), nameText(name, others));
}

// "mesh.c:12", or empty. The frame may be null.
export function sourceOf(frame) {
  if (!frame || !frame.file) return '';
  return frame.file.split(/[/\\]/).pop() + (frame.line ? `:${frame.line}` : '');
}

// "load_mesh < main · mesh.c:12"
export function siteAndSource(stack) {
  return [stack.site, sourceOf(stack.top)].filter(Boolean).join(' · ');
}

// "buffer · vertex". What has a format is known to be an image: "64x64 R8_UNORM, sampled".
export function describe({kind, format, description}) {
  if (format && kind === 'image') return description;
  return [kind, description].filter(Boolean).join(' · ');
}

// What a filter searches in a stack.
export function stackText(stack) {
  if (stack.text === undefined) stack.text = [stack.site, ...stack.frames.map(sourceOf)].join('\n');
  return stack.text;
}
