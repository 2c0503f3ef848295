// A card for each section of the full report.
import {card, dim, el} from './dom.js';
import {shortList} from './findings.js';
import {groupBy} from './lists.js';

const FIRST_ENTRIES = 3; // Of a list, until it is opened.

// As in the text, a column with nothing in it is left out.
function sectionTable(cells) {
  const [titles, ...rows] = [...groupBy(cells, ({row}) => row).values()];
  const line = (tag, row) => el('tr', null, row.map(({text, isFigure}, i) =>
    rows.some((other) => other[i].text) && el(isFigure ? `${tag}.number` : tag, null, text)));
  return el('div.scroll', {tabindex: 0}, el('table.plain', null,
    titles.some(({text}) => text) && line('th', titles), rows.map((row) => line('td', row))));
}

// Runs of entries are lists, and each other element stands alone.
function sectionBody(findings, elements, tables) {
  const runs = [];
  for (const element of elements) {
    const last = runs[runs.length - 1];
    if (element.type === 'entry' && last && last[0].type === 'entry') last.push(element);
    else runs.push([element]);
  }
  return runs.map((run) => {
    const [{type, tone, text, key, index, section}] = run;
    if (type === 'entry') return shortList(findings, key, run, FIRST_ENTRIES);
    if (type === 'table') return sectionTable(tables.get(index));
    if (type === 'heading') return el('h3', null, text);
    if (type === 'more') {
      return el('p', null, dim(`${text}, which `,
        el('code', null, `vkrmv report --section ${section} --top all`), ' lists'));
    }
    return el({faint: 'p.dim', warning: 'p.notice'}[tone] || 'p', null, text);
  });
}

export function sectionCards(findings) {
  const tables = groupBy(findings.history.data.records('cells'), ({element}) => element);
  const cards = [...groupBy(findings.elements, ({section}) => section)].map(([name, elements]) => {
    const hasHeading = elements[0].type === 'heading';
    return card(`section-${name}`, hasHeading ? elements[0].text : name, null,
      sectionBody(findings, elements.slice(hasHeading ? 1 : 0), tables));
  });
  return el('div', {id: 'sections', tabindex: -1}, cards);
}
