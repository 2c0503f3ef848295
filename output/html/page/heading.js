// What every kind of page opens with.
import {el} from './dom.js';
import {capitalised} from './format.js';

const TONE_SIGNS = {good: '✓', warning: '!', bad: '✕'};

export function toneSign(tone) {
  return el(`i.sign.${tone}`, {'aria-hidden': true}, TONE_SIGNS[tone] || 'i');
}

export function pageTitle(title, facts) {
  document.title = `${title}: GPU memory`;
  return el('header.title', null, el('h1', null, title),
    el('p.dim', null, facts.filter(Boolean).map((fact) => el('span', null, fact))));
}

// `remarks` are paragraphs.
export function banner(id, {tone, verdict}, ...remarks) {
  return el(`div.verdict.${tone}`, {id}, toneSign(tone),
    el('div', null, el('strong', null, capitalised(verdict)), remarks));
}

export function notesOf(data, areWarnings) {
  return data.records('notes').filter(({isWarning}) => Boolean(isWarning) === areWarnings)
    .map(({text}) => el('p', null, text));
}

// Each is {title, figure, remark, tone}.
export function tiles(list) {
  return el('dl.tiles', {id: 'figures'}, list.map(({title, figure, remark, tone = 'plain'}) =>
    el(`div.${tone}`, null, el('dt', null, title), el('dd.figure', null, figure),
      el('dd.dim', null, remark))));
}
