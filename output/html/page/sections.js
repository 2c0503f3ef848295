// A card for each section of the text report that the page has no better way to show.
import {openPanel} from './details.js';
import {card, el} from './dom.js';
import {TONES} from './objects.js';

function sectionTable(data, [titles, ...rows]) {
  const line = (tag, cells) => el('tr', null, cells.map((i) => el(tag, null, data.texts[i])));
  return el('table.plain', null, titles.some(Boolean) && line('th', titles),
    rows.map((cells) => line('td', cells)));
}

function sectionEntry({lead, text, stack}) {
  const name = stack.site ? el('button.name', {onclick: () => openPanel(text, [], stack)}, text)
    : el('span', null, text);
  return el('ol.rows.origins', null, el('li', null, name, el('span', null, lead),
    stack.site && el('small.dim', null, stack.site)));
}

function sectionBlock(data, block) {
  if (block.table.length) return sectionTable(data, block.table);
  if (block.lead) return sectionEntry(block);
  return el(TONES[block.tone] === 'faint' ? 'p.dim.more' : 'p', null, block.text);
}

export function sectionCards(data) {
  const cards = [];
  for (const block of data.records('blocks')) {
    if (block.isHeading) cards.push(card(`section-${cards.length}`, block.text, null));
    else cards[cards.length - 1].append(sectionBlock(data, block));
  }
  return cards;
}
