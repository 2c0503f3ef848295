// Starts the page: one report, comparison or summary at a time, of those it holds.
import {address} from './address.js';
import {closeDetails, installDetails} from './details.js';
import {diffPage, diffTitle} from './diff.js';
import {el, fill, hideTip, menu, toggle} from './dom.js';
import {Data, TONES} from './objects.js';
import {reportPage, reportTitle} from './report.js';
import {suitePage, suiteTitle} from './suite.js';

const PAGES = {
  report: {render: reportPage, title: reportTitle},
  diff: {render: diffPage, title: diffTitle},
  summary: {render: suitePage, title: suiteTitle},
};

function toneOf(data) {
  return TONES[data.records('verdict')[0].tone];
}

function start({kind, version, parts, whole}) {
  const {render, title} = PAGES[kind];
  const all = parts.map((lists) => new Data(lists));
  const content = el('div');
  // A fault must not hide behind a menu.
  const firstWith = (tone) => all.findIndex((data) => toneOf(data) === tone);
  const [first = 0] = ['bad', 'warning'].map(firstWith).filter((index) => index >= 0);
  const sign = (data) => ({bad: '✕ ', warning: '! '})[toneOf(data)] || '';
  const picker = menu('Capture', all.map((data, i) =>
    [i, `${i + 1} of ${all.length}: ${sign(data)}${title(data)}`]), (i) => {
    address.go({capture: Number(i) + 1});
    show();
  });
  const show = () => {
    closeDetails();
    address.read();
    const index = Number(address.get('capture')) - 1;
    picker.value = all[index] ? index : first;
    fill(content, render(all[picker.value], whole));
  };

  fill(document.getElementById('page'),
    el('div.top', null,
      el('span', null, el('b', null, 'vkrmv'), el('span.dim', null, ` ${version}`)),
      all.length > 1 && picker,
      toggle('Colours', {auto: 'Auto', light: 'Light', dark: 'Dark'}, 'auto',
        (theme) => document.documentElement.setAttribute('data-theme', theme))),
    content);
  installDetails();
  addEventListener('wheel', hideTip, {passive: true});
  addEventListener('hashchange', show);
  show();
}

start(JSON.parse(document.getElementById('data').textContent));
