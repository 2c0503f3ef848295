// Starts the page: one report, comparison or summary at a time, of those it holds.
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

function start({kind, version, parts}) {
  const {render, title} = PAGES[kind];
  const all = parts.map((lists) => new Data(lists));
  const isBad = (data) => TONES[data.records('verdict')[0].tone] === 'bad';
  const content = el('div');
  const show = (index) => {
    closeDetails();
    fill(content, render(all[index]));
  };
  // A fault must not hide behind a menu.
  const first = Math.max(0, all.findIndex(isBad));
  const picker = menu('Capture', all.map((data, i) =>
    [i, `${i + 1} of ${all.length}: ${isBad(data) ? '✕ ' : ''}${title(data)}`]), show);
  picker.value = first;

  fill(document.getElementById('page'),
    el('div.top', null,
      el('span', null, el('b', null, 'vkrmv'), el('span.dim', null, ` ${version}`)),
      all.length > 1 && picker,
      toggle('Colours', {auto: 'Auto', light: 'Light', dark: 'Dark'}, 'auto',
        (theme) => document.documentElement.setAttribute('data-theme', theme))),
    content);
  installDetails();
  addEventListener('wheel', hideTip, {passive: true});
  show(first);
}

start(JSON.parse(document.getElementById('data').textContent));
