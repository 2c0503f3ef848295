// Figures as people read them: the same as base/text/units.c prints.
import {el} from './dom.js';

const BYTE_UNITS = ['KiB', 'MiB', 'GiB', 'TiB', 'PiB', 'EiB'];

// As printf does it: a value exactly halfway goes to the even digit.
function fixed(value, digits) {
  const scaled = value * 10 ** digits;
  const goesDown = Number.isInteger(value * 8) && scaled % 2 === 0.5;
  return (goesDown ? Math.floor(scaled) / 10 ** digits : value).toFixed(digits);
}

export function showBytes(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  let value = bytes / 1024;
  let unit = 0;
  for (; value >= 1023.95; unit++) value /= 1024;
  return `${fixed(value, value < 9.995 ? 2 : 1)} ${BYTE_UNITS[unit]}`;
}

export function showCount(count) {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function showDuration(ns) {
  const seconds = Math.floor(ns / 1e9);
  const twoDigits = (value) => String(Math.floor(value) % 60).padStart(2, '0');
  if (ns < 999950000) return `${fixed(ns / 1e6, ns < 9995000 ? 2 : 1)} ms`;
  if (seconds < 60) return `${fixed(ns / 1e9, 2)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ${twoDigits(seconds)} s`;
  return `${Math.floor(seconds / 3600)} h ${twoDigits(seconds / 60)} min`;
}

export function showShare(part, whole) {
  return `${fixed(whole ? 100 * part / whole : 0, 1)}%`;
}

export function showSigned(value, show) {
  return `${value > 0 ? '+' : value < 0 ? '−' : ''}${show(Math.abs(value))}`;
}

export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function plural(count, noun) {
  return `${showCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}

// Every digit, unless the number is too large for a script to hold exactly.
function showExactBytes(bytes) {
  return Number.isSafeInteger(bytes) ? plural(bytes, 'byte') : showBytes(bytes);
}

// A size, with the exact one as its tooltip.
export function size(bytes, text = showBytes(bytes)) {
  return el('data', {value: bytes, title: showExactBytes(bytes)}, text);
}

export function exactSize(bytes) {
  return bytes < 1024 ? showBytes(bytes) : `${showBytes(bytes)} (${showExactBytes(bytes)})`;
}

export function signedSize(bytes) {
  const node = size(bytes, showSigned(bytes, showBytes));
  if (bytes) node.className = bytes > 0 ? 'gain' : 'loss';
  return node;
}

// "1.50 GiB in 12 allocations"
export function showTally(tally, noun) {
  return [size(tally.bytes), ` in ${plural(tally.count, noun)}`];
}

// "18 → 20", or "18" if they are the same.
export function showCounts(before, after) {
  return (before === after ? '' : `${showCount(before)} → `) + showCount(after);
}
