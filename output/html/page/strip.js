// The picture of one allocation. Dragging over it zooms in, so that the thinnest resource can be
// pointed at. The address has the part that is shown under `strip`, as id:from:to.
import {address} from './address.js';
import {el, onKeys, svg} from './dom.js';
import {showBytes} from './format.js';
import {inspect} from './inspect.js';
import {spanTitle} from './layout.js';
import {greatest, groupBy} from './lists.js';
import {describe} from './names.js';
import {hideTip, pointerHandlers, showTip} from './pointer.js';
import {describeUse} from './use.js';

const STRIP = {width: 1000, height: 22}; // In the units that it is drawn in.
const THIN = 4;        // In those units.
const THIN_REACH = 3;  // Pixels. A pointer so near to a thin resource is on it.

// The offsets that the strip of an allocation shows.
export function shownPart(memory) {
  const [id, from, to] = (address.get('strip') || '').split(':').map(Number);
  const isZoomed = id === memory.id && from >= 0 && from < to && to <= memory.bytes;
  return isZoomed ? {from, to, isZoomed} : {from: 0, to: memory.bytes || 1, isZoomed};
}

// One path for many spans. Neighbours too thin to tell apart merge; others get a seam.
function spanPath(spans, {from, to}, top, height) {
  const runs = [];
  for (const span of spans) {
    const [left, right] = [Math.max(span.offset, from), Math.min(span.end, to)]
      .map((offset) => STRIP.width * (offset - from) / (to - from));
    const last = runs[runs.length - 1];
    const isThin = right - left < THIN;
    if (isThin && last && last.isThin && left - last.right < 0.5) {
      last.right = Math.max(last.right, right);
    } else {
      runs.push({left, right, isThin});
    }
  }
  return runs.map(({left, right, isThin}) => {
    const width = isThin ? Math.max(right - left, 2) : right - left - 1.5;
    const x = Math.min(left, STRIP.width - width).toFixed(1);
    return `M${x} ${top}h${width.toFixed(1)}v${height}h${-width.toFixed(1)}z`;
  }).join('');
}

// Thin spans are painted last, as they are drawn wider than they are; and faded ones first.
function stripPaths(contents, lanes, part, colorOf) {
  const spans = contents.filter(({item}) => item);
  const height = STRIP.height / lanes;
  const isThin = ({offset, end}) => STRIP.width * (end - offset) / (part.to - part.from) < THIN;
  const depthOf = (span) => colorOf(span.item) === 'faded' ? 0 : isThin(span) ? 2 : 1;
  const layers = groupBy(spans, (span) => `${depthOf(span)} ${span.lane} ${colorOf(span.item)}`);
  return [...layers.values()].sort(([a], [b]) => depthOf(a) - depthOf(b))
    .map((layer) => svg('path', {
      class: colorOf(layer[0].item),
      d: spanPath(layer, part, layer[0].lane * height, height - (lanes > 1 ? 1 : 0)),
    }));
}

function spanTip(span, tick) {
  const {item, offset, end} = span;
  return [
    el('b', null, spanTitle(span)), item && el('div.dim', null, describe(item.shape)),
    el('div', null, `${showBytes(end - offset)} at offset ${showBytes(offset)}`),
    item && el('div', null, describeUse(item, tick)),
  ];
}

// Of thin resources within reach, the nearest; else what is under the pointer, best in its lane.
function spanUnder(contents, offset, reach, lane) {
  const distance = (span) => Math.max(span.offset - offset, offset - span.end, 0);
  const thin = contents.filter((span) =>
    span.item && span.end - span.offset < 2 * reach && distance(span) <= reach);
  return greatest(thin, (span) => -distance(span)) ||
    greatest(contents.filter((span) => !distance(span)), (span) => span.lane === lane);
}

// `colorOf` gives the colour of an item.
export function strip(layouts, memory, colorOf) {
  const {lanes, isWhole} = layouts.of(memory);
  const part = shownPart(memory);
  const contents = layouts.contentsOf(memory)
    .filter(({offset, end}) => offset < part.to && end > part.from);
  const outline = svg('path', {class: 'outline'});
  const bytesPerPixel = () => (part.to - part.from) / node.getBoundingClientRect().width;
  const offsetAt = (x) =>
    Math.max(part.from, Math.min(part.to, Math.round(part.from + x * bytesPerPixel())));
  const dragged = ({x, from}) =>
    ({offset: offsetAt(Math.min(x, from)), end: offsetAt(Math.max(x, from))});
  const under = ({x, y}) => spanUnder(contents, offsetAt(x), THIN_REACH * bytesPerPixel(),
    Math.floor(lanes * y / STRIP.height));
  let current = null;

  const mark = (span) => {
    current = span;
    outline.setAttribute('d', span ? spanPath([span], part, 0, STRIP.height) : '');
    if (!span || span.item === undefined) return hideTip();
    const box = node.getBoundingClientRect();
    showTip(box.left + Math.max(0, span.offset - part.from) / bytesPerPixel(), box.bottom - 10,
      spanTip(span, layouts.tick));
  };
  const step = (by) => mark(contents[contents.indexOf(current) + by] || current || contents[0]);
  const open = (span) => inspect(span && span.item || memory);
  const zoom = ({offset, end}) => address.go({strip: `${memory.id}:${offset}:${end}`});

  const node = svg('svg', {
    class: isWhole ? 'strip' : 'strip partial', viewBox: `0 0 ${STRIP.width} ${STRIP.height}`,
    preserveAspectRatio: 'none', tabindex: 0, role: 'application',
    'aria-label': `Map of ${memory.title}. Arrow keys move through it, Enter shows details.`,
    onblur: () => mark(null),
    onkeydown: onKeys({
      ArrowLeft: () => step(-1), ArrowRight: () => step(1), Enter: () => open(current),
    }),
    ...pointerHandlers({
      point: (pointer) => mark(pointer.from === null ? under(pointer) : dragged(pointer)),
      choose: (pointer) => pointer.from === null ? open(under(pointer)) : zoom(dragged(pointer)),
      leave: () => mark(null),
    }),
  }, svg('rect', STRIP), stripPaths(contents, lanes, part, colorOf), outline);
  return node;
}
