// The axes and labels that the timeline and the trend share.
import {svg} from './dom.js';
import {showBytes} from './format.js';

const LETTER_WIDTH = 6.4;     // Pixels, generously, for keeping labels apart.
export const AXIS_WIDTH = 58; // For the labels of the byte axis.

// The least of 1, 2, 5, 10, 20 and so on that is not below `least`.
export function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(Math.max(least, 1)));
  return power * [1, 2, 5, 10].find((factor) => power * factor >= least);
}

// A row of labels, from {x, text, type} by priority. One that would run into another is left out.
export function labelRow(labels, y, width) {
  const kept = [];
  for (const label of labels) {
    const length = label.text.length * LETTER_WIDTH;
    const left = Math.max(0, Math.min(label.x - length / 2, width - length));
    const right = left + length + 8;
    if (kept.every((other) => other.right <= left || right <= other.left)) {
      kept.push({...label, left, right, x: left + length / 2});
    }
  }
  return kept.map(({x, text, type = ''}) => svg('text', {class: `middle ${type}`, x, y}, text));
}

// Lines at round sizes from `least` to `most`. `yOf` places a size.
export function byteAxis(least, most, yOf, right) {
  const step = 2 ** Math.max(0, Math.ceil(Math.log2((most - least) / 5)));
  const lines = [];
  for (let bytes = Math.ceil(least / step) * step; bytes <= most; bytes += step) {
    const y = Math.round(yOf(bytes)) + 0.5;
    lines.push(svg('path', {class: 'grid', d: `M${AXIS_WIDTH} ${y}H${right}`}),
      svg('text', {class: 'end', x: AXIS_WIDTH - 6, y: y + 4},
        showBytes(bytes).replace(/\.0+ /, ' ')));
  }
  return lines;
}

// At most `length` letters, without the middle.
export function shortened(text, length) {
  const letters = [...text];
  const half = Math.floor(length / 2);
  return letters.length <= length ? text
    : `${letters.slice(0, half).join('')}…${letters.slice(1 - half).join('')}`;
}
