// The list of objects: those live at the moment, those that came, went or passed in the range, or
// those of a finding.
import {address} from './address.js';
import {chosenOf, menu, pressToggle, searchBox, searchOf, toggle} from './controls.js';
import {card, dim, el, fill, joined, swatch} from './dom.js';
import {FACETS, FacetMenus, facetValue, passesFacets} from './facets.js';
import {findingBanner} from './findings.js';
import {showBytes, showCount, showDuration, showTally, signedSize, size} from './format.js';
import {birthOf, deathOf, inspectButton} from './inspect.js';
import {greatest, groupBy, sumOf} from './lists.js';
import {MOMENT_KEYS} from './moments.js';
import {describe, nameButton, siteAndSource, sourceOf, stackText} from './names.js';
import {Table, numberColumn, textColumn} from './table.js';
import {USE_COLORS, describeUse, fateOf, useAt} from './use.js';

// Resources lie in allocations, so the two are never summed.
const ROLES = {resources: 'Resources', allocations: 'Allocations', others: 'Other'};
const ROLE_NOUNS = {resources: 'resource', allocations: 'allocation', others: 'object'};
const CHANGES = {came: 'Came', went: 'Went', passed: 'Passed'};

export const FILTER_KEYS = ['list', 'filter', 'group', ...FACETS.map(({key}) => key)];

export function itemTexts(item) {
  return [item.title, item.shape.kind, item.shape.description, item.shape.heap,
    stackText(item.stack)];
}

// {items, tick, isRange, isOfLives, phrase}. A list of lives tells the use of each whole life.
function findView(moments, findings) {
  const {history} = moments;
  const {at: {tick}, since} = moments.chosen;
  const {lives} = findings.chosen || {};
  if (lives) {
    const items = lives.map((life) => history.itemOf(life, tick));
    return {items, tick, isOfLives: true, phrase: 'of this finding'};
  }
  if (!since) return {items: history.itemsAt(tick), tick, phrase: `live ${moments.phrase}`};
  return {
    items: history.itemsBetween(since.tick, tick), tick, isRange: true, isOfLives: true,
    phrase: `that came, went or passed ${moments.phrase}`,
  };
}

// What lies in memory that is listed too, as a swapchain's images do, adds no bytes.
function tallyOf(items) {
  const memories = new Set(items.filter(({shape}) => shape.isMemory).map(({id}) => id || null));
  const isInside = (item) => !item.shape.isMemory && memories.has(item.ofLife('holder'));
  return {
    count: sumOf(items, ({count}) => count),
    bytes: sumOf(items, (item) => isInside(item) ? 0 : item.bytes),
  };
}

// The bytes of resources that belong to an alias at the moment. Groups have each byte once.
function aliasedBytes(items, view) {
  const isShared = (item) => item.shape.role === 'resources' && item.ofPhase('origin') >= 0;
  return view.isOfLives ? 0 : sumOf(items, (item) => isShared(item) ? item.bytes - item.owned : 0);
}

function useCell(item, {tick, isOfLives}) {
  const color = USE_COLORS[isOfLives ? fateOf(item) : useAt(item, tick)] || 'use-active';
  const text = isOfLives ? fateOf(item) : describeUse(item, tick);
  return text && [swatch(color), text];
}

function memoryCell(item) {
  const {memory, shape: {heap}} = item;
  return el('div.branch', null, memory && inspectButton(memory, [], null),
    el('small.dim', null, heap));
}

function itemColumns(history, items, view, role) {
  const nameWidth = items.some(({name, id}) => name || !id) ? '24%' : '170px';
  const isResources = role === 'resources';
  const useOf = (item) => facetValue(FACETS.find(({key}) => key === 'use'), item, view);
  const when = ({time, frame}) =>
    frame === false ? showDuration(time * 1000) : `frame ${showCount(frame)}`;
  return [
    {title: 'Name', width: nameWidth, name: ({title}) => title, key: ({title}) => title,
      cell: inspectButton},
    view.isRange && textColumn('Change', '68px', ({change}) => change, {isMinor: false}),
    numberColumn('Size', ({bytes}) => bytes, (bytes) => size(bytes)),
    textColumn('Kind', 'auto', ({shape}) => describe(shape)),
    textColumn('Memory', 'auto', (item) => item.shape.heap + item.memoryTitle,
      {cell: memoryCell}),
    isResources && history.about.hasUse > 0 &&
      textColumn('Use', view.isOfLives ? '140px' : '180px', useOf,
        {cell: (item) => useCell(item, view)}),
    textColumn('Created', '118px', (item) => item.ofLife('born'),
      {cell: (item) => (item.id ? '' : 'by ') + when(birthOf(item))}),
    textColumn('End', view.isOfLives ? '160px' : '80px', ({end}) => end, {cell: (item) => [
      item.end === 'leaked' ? el('b.gain', null, item.end) : item.end,
      view.isOfLives && deathOf(item) && dim(` ${when(deathOf(item))}`)]}),
    history.hasSymbols && !view.isOfLives &&
      textColumn('Site', 'auto', ({stack}) => stack.site, {cell: ({stack}) =>
        el('span', {title: siteAndSource(stack)}, sourceOf(stack.top) || stack.site)}),
  ];
}

function bytesOfChange(items, wanted) {
  return tallyOf(items.filter(({change}) => change === wanted)).bytes;
}

function groupColumns(facet, view) {
  const open = (value) => () => address.go({[facet.key]: value, group: null});
  const sizeOrNone = (bytes) => bytes > 0 && size(bytes);
  return [
    {title: facet.title, name: ({value}) => value, key: ({value}) => value,
      cell: ({value}, values) => nameButton(value, values, null, open(value))},
    textColumn('Largest', '30%', ({items}) => items[0].title),
    numberColumn('Count', ({count}) => count, showCount, {isMinor: true}),
    numberColumn('Size', ({bytes}) => bytes, (bytes) => size(bytes)),
    ...Object.entries(view.isRange ? CHANGES : {}).map(([change, title]) =>
      numberColumn(title, ({items}) => bytesOfChange(items, change), sizeOrNone, {isMinor: true})),
  ];
}

function groupsOf(items, facet, view) {
  return [...groupBy(items, (item) => facetValue(facet, item, view))]
    .map(([value, group]) => {
      const {count, bytes} = tallyOf(group);
      return {value, items: group, count, bytes: bytes - aliasedBytes(group, view)};
    })
    .sort((a, b) => b.bytes - a.bytes || b.count - a.count);
}

function describeList(items, view, role) {
  const tally = (list) => showTally(tallyOf(list), ROLE_NOUNS[role]);
  const summed = sumOf(items, ({id, count}) => id ? 0 : count);
  const aliased = aliasedBytes(items, view);
  const byChange = groupBy(items, ({change}) => change);
  const part = (change) =>
    el('span', {'data-change': change}, tally(byChange.get(change)), ` ${change}`);
  return [
    !view.isRange && tally(items),
    aliased > 0 && `, with ${showBytes(aliased)} that aliases share`,
    view.isRange && [
      joined(Object.keys(CHANGES).filter((change) => byChange.has(change)).map(part), '; '),
      items.length > 0 &&
        ['. In all ', signedSize(bytesOfChange(items, 'came') - bytesOfChange(items, 'went'))],
    ],
    summed > 0 && el('p.notice', null, `${showCount(summed)} of them are listed only as sums of ` +
      'similar objects, to keep the page small. Their counts and sizes are exact.'),
  ];
}

export function objectsCard(moments, findings) {
  const keys = [...MOMENT_KEYS, 'finding', ...FILTER_KEYS];
  const table = new Table('objects', 15, keys);
  const groupings = Object.fromEntries([['', 'Ungrouped'],
    ...FACETS.filter(({key}) => key !== 'change').map(({key}) => [key, `By ${key}`])]);
  const [roles, menus] = [toggle('list', 'Objects', ROLES), new FacetMenus()];
  const [subtitle, status] = [dim(), el('div.status', {'aria-live': 'polite'})];

  // A range is another list than a moment, and has other values for its facets.
  address.tie('finding', MOMENT_KEYS);
  ['change', 'use'].forEach((key) => address.tie(key, ['since', 'finding']));
  address.watch(keys, () => {
    const view = findView(moments, findings);
    const byRole = groupBy(view.items, ({shape}) => shape.role);
    const role = chosenOf('list', ROLES,
      greatest(Object.keys(ROLES), (one) => byRole.has(one)));
    const all = byRole.get(role) || [];
    const matches = searchOf('filter',
      (item) => [...itemTexts(item), item.category.name, item.memoryTitle]);
    const items = all.filter(passesFacets(view)).filter(matches)
      .sort((a, b) => b.bytes - a.bytes || a.id - b.id);
    const facet = FACETS.find(({key}) => key === chosenOf('group', groupings));

    pressToggle(roles, role);
    menus.show(all, view);
    fill(subtitle, ` ${view.phrase}`);
    fill(status, describeList(items, view, role));
    if (facet) table.show(groupColumns(facet, view), groupsOf(items, facet, view));
    else table.show(itemColumns(moments.history, all, view, role), items);
  });
  return card('objects', ['Objects', subtitle], roles, findingBanner(findings),
    el('div.controls.filters', null, searchBox('filter'), menus.nodes,
      menu('group', 'Group', groupings)), status, table.node);
}
