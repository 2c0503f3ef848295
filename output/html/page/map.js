// The map: a strip for each allocation.
import {address} from './address.js';
import {chosenOf, searchBox, searchOf, toggle} from './controls.js';
import {card, dim, el, fill, legend} from './dom.js';
import {showBytes, showCount, showShare, size} from './format.js';
import {inspect} from './inspect.js';
import {Layouts} from './layout.js';
import {MOMENT_KEYS} from './moments.js';
import {nameButton} from './names.js';
import {itemTexts} from './objects.js';
import {shownPart, strip} from './strip.js';
import {Table, numberColumn, textColumn} from './table.js';
import {USE_COLORS, useAt} from './use.js';

const COLOURINGS = {category: 'By category', use: 'By use'};

function stripCell(layouts, memory, colorOf) {
  const {from, to, isZoomed} = shownPart(memory);
  return [strip(layouts, memory, colorOf), isZoomed && el('small.dim', null,
    `${showBytes(to - from)} from offset ${showBytes(from)}. `,
    el('button.link', {onclick: () => address.set({strip: null})}, 'Zoom out'))];
}

function mapColumns(layouts, colorOf) {
  // An allocation without a name is best known by the one resource that it holds.
  const label = (memory) => {
    const [first, second] = layouts.tenantsOf(memory);
    return !memory.name && first && !second && first.name ? `for ${first.name}` : memory.title;
  };
  const isSlack = ({category}) => category.name === 'slack';
  const used = (memory) => isSlack(memory) ? 1 - memory.owned / (memory.bytes || 1) : -1;
  const minor = {isMinor: true};
  return [
    {title: 'Allocation', width: '19%', name: label, key: label, cell: (memory, labels) =>
      nameButton(label(memory), labels, null, () => inspect(memory))},
    numberColumn('Size', ({bytes}) => bytes, (bytes) => size(bytes)),
    {title: 'Map', type: 'graphic', cell: (memory) => stripCell(layouts, memory, colorOf)},
    textColumn('Heap', '140px', ({shape}) => shape.heap),
    numberColumn('Used', used,
      (share, memory) => share < 0 ? dim(memory.category.name) : showShare(share, 1),
      {...minor, width: '76px'}),
    numberColumn('Slack', (memory) => isSlack(memory) ? memory.owned : 0,
      (bytes) => bytes > 0 && size(bytes), minor),
    numberColumn('Holds', (memory) => layouts.tenantsOf(memory).length,
      (count, memory) => memory.id > 0 && showCount(count) +
        (isSlack(memory) && !layouts.of(memory).isWhole ? '+' : ''), {...minor, width: '60px'}),
  ];
}

function mapLegend(history, isByUse) {
  const colors = isByUse ? Object.entries(USE_COLORS).map(([use, color]) => [color, use])
    : history.byCategory.filter(({name, isBeside}) => !isBeside && name !== 'slack')
      .map(({name, color}) => [color, name]);
  return legend([...colors, ['unused', 'slack']]);
}

export function mapCard(moments, findings) {
  const {history} = moments;
  const keys = [...MOMENT_KEYS, 'finding', 'map'];
  const table = new Table('map', 10, keys);
  const [subtitle, colors] = [dim(), el('div.legend')];

  address.watch([...keys, 'colour', 'strip'], () => {
    const {tick, title} = moments.chosen.at;
    const layouts = new Layouts(history, tick);
    const {lives} = findings.chosen || {};
    const ids = lives && new Set(lives.map((life) => history.lives.id[life]));
    const matches = searchOf('map', itemTexts);
    const isWanted = (item) => (!ids || ids.has(item.id)) && matches(item);
    const isByUse = history.about.hasUse > 0 && chosenOf('colour', COLOURINGS) === 'use';
    const colorOf = (item) => !isWanted(item) && !isWanted(item.memory || item) ? 'faded'
      : isByUse ? USE_COLORS[useAt(item, tick) || 'unknown'] : item.category.color;

    // Shared blocks come first, as the map of an allocation for one resource shows little.
    const isShared = (memory) => layouts.tenantsOf(memory).length > 1 || memory.owned > 0;
    const rows = history.itemsAt(tick).filter((memory) => memory.shape.role === 'allocations' &&
      (isWanted(memory) || layouts.tenantsOf(memory).some(isWanted)))
      .sort((a, b) => isShared(b) - isShared(a) || b.bytes - a.bytes || a.id - b.id);

    fill(subtitle, ids ? ' that hold the objects of this finding' : '', ` at ${title}`);
    fill(colors, mapLegend(history, isByUse), dim('Drag over a map to zoom in.'));
    table.show(mapColumns(layouts, colorOf), rows, 'None.');
  });
  return card('map', ['Allocations', subtitle],
    [history.about.hasUse > 0 && toggle('colour', 'Colour', COLOURINGS), searchBox('map')],
    colors, table.node);
}
