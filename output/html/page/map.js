// The map: a strip for each allocation, with its resources, gaps and aliases.
import {address} from './address.js';
import {
  card, el, fill, filterWords, hideTip, onKeys, searchBox, showTip, svg, swatch, toggle,
} from './dom.js';
import {showBytes, showCount, showShare, size} from './format.js';
import {inspect, spanTitle} from './inspect.js';
import {contentsOf, isGap, layoutOf} from './layout.js';
import {leftOutNotice} from './notice.js';
import {FAMILIES, describe, groupBy, matchesWords, nameButton, titleOf} from './objects.js';
import {Table} from './table.js';
import {describeUse, idlenessLegend, useOf} from './use.js';

const STRIP = 1000; // The width of a strip, in the units it is drawn in.

// One path for many spans. Neighbours too small to tell apart merge; others get a seam.
function spanPath(spans, bytes, top, height) {
  const runs = [];
  for (const span of spans) {
    const left = STRIP * span.offset / bytes;
    const right = STRIP * span.end / bytes;
    const last = runs[runs.length - 1];
    const small = right - left < 4;
    if (small && last && last.small && left - last.right < 0.5) {
      last.right = Math.max(last.right, right);
    } else {
      runs.push({left, right, small});
    }
  }
  return runs.map(({left, right, small}) => {
    const width = small ? Math.max(right - left, 1) : right - left - 1.5;
    return `M${left.toFixed(1)} ${top}h${width.toFixed(1)}v${height}h${-width.toFixed(1)}z`;
  }).join('');
}

function isByIdleness(history) {
  return Boolean(history.useStep) && address.get('colour') === 'idleness';
}

function stripPaths(moment, memory, layout) {
  const colorOf = isByIdleness(moment.history) ? ({object}) => useOf(moment, object).color
    : ({object}) => object ? object.shape.color : 'family-3';
  const paths = [];
  for (const [lane, inLane] of groupBy(layout.placements, (placement) => placement.lane)) {
    for (const [color, spans] of groupBy(inLane, colorOf)) {
      const height = 20 / layout.lanes;
      const d = spanPath(spans, memory.bytes, lane * height, height - (layout.lanes > 1 ? 1 : 0));
      paths.push(svg('path', {class: color, d}));
    }
  }
  return [paths, svg('path', {class: 'alias', d: spanPath(layout.overlaps, memory.bytes, 21, 3)})];
}

function spanTip(moment, span) {
  return [
    el('b', null, spanTitle(span)),
    span.object && el('div.dim', null, describe(span.object)),
    el('div', null, `${showBytes(span.size)} at offset ${showBytes(span.offset)}`,
      span.aliased && ', aliased'),
    span.object && span.object.shape.hasUse &&
      el('div', null, 'Last use: ', describeUse(moment, span.object)),
  ];
}

function spanUnder(event, memory, layout, contents) {
  const box = event.currentTarget.getBoundingClientRect();
  const offset = memory.bytes * (event.clientX - box.left) / box.width;
  const lane = Math.floor(layout.lanes * (event.clientY - box.top) / (box.height * 20 / 24));
  const hits = contents.filter((span) => span.offset <= offset && offset < span.end);
  return hits.find((span) => span.lane === lane) || hits[0];
}

function strip(moment, memory) {
  const layout = layoutOf(moment, memory);
  const contents = contentsOf(layout);
  const outline = svg('path', {class: 'outline'});
  let current = null;
  const point = (span) => {
    current = span;
    outline.setAttribute('d', span ? spanPath([span], memory.bytes, 0, 20) : '');
    if (!span) return hideTip();
    const box = node.getBoundingClientRect();
    showTip(box.left + box.width * span.offset / memory.bytes, box.bottom - 10,
      spanTip(moment, span));
  };
  const step = (by) => point(contents[contents.indexOf(current) + by] || current || contents[0]);
  const open = () => inspect(moment, current && !isGap(current) && current.object || memory);

  const node = svg('svg', {
    class: layout.exact && !layout.opaque ? 'strip' : 'strip partial',
    viewBox: `0 0 ${STRIP} 24`, preserveAspectRatio: 'none', tabindex: 0, role: 'application',
    'aria-label': `Map of ${titleOf(memory)}. Arrow keys move through it, Enter shows details.`,
    onpointermove: (event) => point(spanUnder(event, memory, layout, contents)),
    onpointerleave: () => point(null),
    onblur: () => point(null),
    onclick: open,
    onkeydown: onKeys({ArrowLeft: () => step(-1), ArrowRight: () => step(1), Enter: open}),
  }, svg('rect', {width: STRIP, height: 20}), stripPaths(moment, memory, layout), outline);
  return node;
}

function mapColumns(moment) {
  const figure = (title, key, show) => ({
    title, type: 'number', width: '8.5%', isMinor: title !== 'Used',
    key: (memory) => layoutOf(moment, memory).exact ? key(layoutOf(moment, memory), memory) : -1,
    cell: (memory) => {
      const layout = layoutOf(moment, memory);
      return layout.exact ? show(key(layout, memory), memory)
        : el('span.dim', {title: 'Some of its resources were left out of this page'}, '?');
    },
  });
  // An allocation without a name is best known by the one resource it holds.
  const label = (memory) => {
    const [first, second] = moment.placementsIn(memory);
    const tenant = !second && first && moment.knowsAllIn(memory) && first.object;
    return !memory.name && tenant && tenant.name ? `for ${tenant.name}` : titleOf(memory);
  };
  const sizeOrNone = (bytes) => bytes ? size(bytes) : '';
  return [
    {title: 'Allocation', width: '17%', key: label,
      cell: (memory) => nameButton(memory, () => inspect(moment, memory), label(memory))},
    {title: 'Size', type: 'number', width: '8.5%', key: (memory) => memory.bytes,
      cell: (memory) => size(memory.bytes)},
    {title: 'Map', type: 'graphic', cell: (memory) => strip(moment, memory)},
    figure('Used', (layout, memory) => layout.used / (memory.bytes || 1),
      (share) => showShare(share, 1)),
    figure('Slack', (layout) => layout.slack,
      (bytes, memory) => moment.isOpaque(memory) ? 'opaque' : sizeOrNone(bytes)),
    {...figure('Gaps', (layout) => layout.gaps.length, (count) => count ? showCount(count) : ''),
      width: '6%'},
    figure('Aliased', (layout) => layout.aliased, sizeOrNone),
  ];
}

function mapLegend(history) {
  const colors = isByIdleness(history) ? [...idlenessLegend(history), ['unused', 'nothing bound']]
    : [...FAMILIES.map((name, i) => [`family-${i}`, name]), ['unused', 'slack']];
  return [...colors, ['alias', 'aliased']]
    .map(([color, name]) => el('span', null, swatch(color), name));
}

export function mapCard(history, choice) {
  const table = new Table(10);
  const subtitle = el('span.dim');
  const notice = el('div');
  const legend = el('div.legend');
  const update = () => {
    const moment = history.at(choice.stop);
    const words = filterWords('map');
    const wanted = (memory) => matchesWords(memory, words) || moment.placementsIn(memory)
      .some(({object}) => object && matchesWords(object, words));
    fill(subtitle, ` ${history.phrase(choice.stop)}`);
    fill(legend, mapLegend(history));
    fill(notice, leftOutNotice(moment, ['allocations', 'resources']));
    // Shared blocks come first: the map of an allocation for one resource shows little.
    const blocks = groupBy(moment.byRole.allocations.filter(wanted),
      (memory) => moment.placementsIn(memory).length > 1 || !moment.knowsAllIn(memory));
    table.show(mapColumns(moment), [true, false].flatMap((isShared) => blocks.get(isShared) || []),
      'No allocations.');
  };
  choice.follow(update);

  const colouring = history.useStep && toggle('Colour by',
    {kind: 'By kind', idleness: 'By idleness'}, isByIdleness(history) ? 'idleness' : 'kind',
    (colour) => {
      address.set({colour});
      update();
    });
  return card('map', ['Allocations', subtitle], [colouring, searchBox('map', update)], legend,
    notice, table.node);
}
