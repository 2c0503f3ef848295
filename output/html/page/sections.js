// A card for each section of the text report that the page has no better way to show.
import {addressed, openPanel} from './details.js';
import {card, el} from './dom.js';
import {TONES, sourceOf} from './objects.js';

function sectionTable(data, [titles, ...rows]) {
  const line = (tag, cells) => el('tr', null, cells.map((i) => el(tag, null, data.texts[i])));
  return el('table.plain', null, titles.some(Boolean) && line('th', titles),
    rows.map((cells) => line('td', cells)));
}

function sectionEntry({lead, text, stack}, index) {
  const onclick = addressed(`entry-${index}`, () => openPanel(text, [], stack));
  const source = stack.site && sourceOf(stack.frames[stack.siteFrame]);
  return el('div.entry', null, el('b', null, lead), el('div', null,
    stack.site ? el('button.name', {onclick, title: 'Show the stack'}, text) : text,
    stack.site && el('small.dim', null, stack.site, source && ` · ${source}`)));
}

function sectionBlock(data, block, index) {
  if (block.table.length) return sectionTable(data, block.table);
  if (block.lead) return sectionEntry(block, index);
  return el(TONES[block.tone] === 'faint' ? 'p.dim.more' : 'p', null, block.text);
}

// `controls` are by the name of a card.
export function sectionCards(data, controls) {
  const cards = [];
  data.records('blocks').forEach((block, index) => {
    if (block.isHeading) {
      cards.push(card(block.card || `section-${cards.length}`, block.text, controls[block.card]));
    } else {
      cards[cards.length - 1].append(sectionBlock(data, block, index));
    }
  });
  return cards;
}
