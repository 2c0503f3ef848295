// A card for each section of the text report that the page has no better way to show.
import {addressed, openPanel} from './details.js';
import {card, el} from './dom.js';
import {TONES, sourceOf} from './objects.js';

// As in the text, a column with nothing in it is left out.
function sectionTable(data, columns) {
  const shown = columns.filter(([, , ...cells]) => cells.some(Boolean));
  const line = (tag, row) => el('tr', null, shown.map(([isFigure, ...cells]) =>
    el(isFigure ? `${tag}.number` : tag, null, data.texts[cells[row]])));
  return el('table.plain', null, shown.some(([, title]) => title) && line('th', 0),
    columns[0].slice(2).map((_, i) => line('td', i + 1)));
}

function sectionEntry({lead, text, stack}, index) {
  const onclick = addressed(`entry-${index}`, () => openPanel(lead, el('p', null, text), stack));
  const source = stack.site && sourceOf(stack.frames[stack.siteFrame]);
  return el('div.entry', null, el('b', null, lead), el('div', null,
    stack.site ? el('button.name', {onclick, title: 'Show the stack'}, text) : text,
    stack.site && el('small.dim', null, stack.site, source && ` · ${source}`)));
}

function sectionBlock(data, block, index) {
  if (block.table.length) return sectionTable(data, block.table);
  if (block.lead) return sectionEntry(block, index);
  const type = {faint: 'p.dim.more', warning: 'p.notice'}[TONES[block.tone]] || 'p';
  return block.text && el(type, null, block.text);
}

// The cards with this name; or without one, those that have none.
export function sectionCards(data, name = '', control = null) {
  const cards = [];
  data.records('blocks').forEach((block, index) => {
    if (block.card !== name) return;
    if (block.isHeading) cards.push(card(!cards.length && name || null, block.text, control));
    else cards[cards.length - 1].append(sectionBlock(data, block, index));
  });
  return cards;
}
