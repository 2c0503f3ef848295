// What every kind of page opens with.
import {el} from './dom.js';
import {capitalised} from './format.js';
import {TONES} from './objects.js';

const TONE_SIGNS = {good: '✓', warning: '!', bad: '✕', plain: '='};

export function notesOf(data, ...tones) {
  return data.records('notes').filter(({tone}) => tones.includes(TONES[tone]))
    .map(({text}) => el('p', null, text));
}

// The banner speaks for the whole page, so a verdict on that goes before this part's own.
export function heading(data, title, facts, whole = null) {
  const [own] = data.records('verdict');
  const verdict = whole && whole.status !== own.status ? whole : own;
  const tone = TONES[verdict.tone];
  document.title = `${title}: GPU memory`;
  return [
    el('header.title', null, el('h1', null, title),
      el('p.dim', null, facts.filter(Boolean).map((fact) => el('span', null, fact)))),
    el(`div.verdict.${tone}`, {id: 'verdict'},
      el('i', {'aria-hidden': true}, TONE_SIGNS[tone]),
      el('div', null, el('strong', null, capitalised(verdict.text)),
        verdict !== own && el('p', null, `Of this pair alone: ${own.text}`),
        notesOf(data, 'warning'))),
  ];
}

// Each is {title, figure, remark, tone}.
export function tiles(list) {
  return el('dl.tiles', {id: 'figures'}, list.map(({title, figure, remark, tone = 'plain'}) =>
    el(`div.${tone}`, null, el('dt', null, title), el('dd.figure', null, figure),
      el('dd.dim', null, remark))));
}
