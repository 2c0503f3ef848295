// Starts the page, which shows one of its reports, comparisons or summaries at a time.
import {address} from './address.js';
import {chosenOf, toggle} from './controls.js';
import {readData} from './data.js';
import {installEscape} from './details.js';
import {diffPage} from './diff.js';
import {dim, el, fill} from './dom.js';
import {byConcern, partLink, partsOverview} from './parts.js';
import {hideTip} from './pointer.js';
import {reportPage} from './report.js';
import {suitePage} from './suite.js';

const PAGES = {report: reportPage, diff: diffPage, summary: suitePage};
const THEMES = {auto: 'Auto', light: 'Light', dark: 'Dark'};

// The index of the part that the address names. Else that of the summary, or of the part that most
// needs a look. It is -1 if no capture could be read.
function chosenPart({parts}) {
  const named = Number(address.get('capture')) - 1;
  if (parts[named] && parts[named].data) return named;
  const summary = parts.findIndex(({kind}) => kind === 'summary');
  return summary >= 0 ? summary : (byConcern(parts).find(({data}) => data) || {index: -1}).index;
}

function drawPart(whole, index, data) {
  const {kind, parts} = whole;
  const part = parts[index];
  const isInSummary = kind === 'summary' && part.kind !== kind;
  return [
    isInSummary && el('p.back', null, partLink(-1, '← All captures')),
    kind !== 'summary' && (parts.length > 1 || !part) && partsOverview(whole, index),
    part && PAGES[part.kind](part, data, parts),
  ];
}

function start(whole) {
  const main = document.getElementById('page');
  const content = el('div');
  fill(main, el('div.top', null, el('span', null, el('b', null, 'vkrmv'), dim(` ${whole.version}`)),
    toggle('theme', 'Colours', THEMES)), content);
  address.watch(['theme'],
    () => document.documentElement.setAttribute('data-theme', chosenOf('theme', THEMES)));
  installEscape();
  addEventListener('scroll', hideTip, {passive: true});

  // Another part may be chosen while one is being unpacked.
  let forgetPart = () => {};
  const show = async () => {
    const index = chosenPart(whole);
    forgetPart();
    main.setAttribute('aria-busy', true);
    const data = index >= 0 && await readData(whole.parts[index].data);
    if (index !== chosenPart(whole)) return;
    forgetPart();
    fill(content, drawPart(whole, index, data));
    main.setAttribute('aria-busy', false);
  };
  address.watch(['capture'], show);
  forgetPart = address.scope();
}

start(JSON.parse(document.getElementById('data').textContent));
