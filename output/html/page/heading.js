// What every kind of page opens with.
import {el} from './dom.js';
import {capitalised} from './format.js';
import {TONES} from './objects.js';

const TONE_SIGNS = {good: '✓', warning: '!', bad: '✕', plain: '='};

export function notesOf(data, ...tones) {
  return data.records('notes').filter(({tone}) => tones.includes(TONES[tone]))
    .map(({text}) => el('p', null, text));
}

export function heading(data, title, facts) {
  const [verdict] = data.records('verdict');
  const tone = TONES[verdict.tone];
  document.title = `${title}: GPU memory`;
  return [
    el('header.title', null, el('h1', null, title),
      el('p.dim', null, facts.filter(Boolean).map((fact) => el('span', null, fact)))),
    el(`div.verdict.${tone}`, {id: 'verdict'},
      el('i', {'aria-hidden': true}, TONE_SIGNS[tone]),
      el('div', null, el('strong', null, capitalised(verdict.text)), notesOf(data, 'warning'))),
  ];
}

// Each is {title, figure, remark, tone}.
export function tiles(list) {
  return el('dl.tiles', {id: 'figures'}, list.map(({title, figure, remark, tone = 'plain'}) =>
    el(`div.${tone}`, null, el('dt', null, title), el('dd.figure', null, figure),
      el('dd.dim', null, remark))));
}
