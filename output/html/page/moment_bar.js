// The line under the timeline, which names the chosen moment or range and lets another be named.
import {address} from './address.js';
import {optionsOf, select} from './controls.js';
import {dim, el, fill, jumpTo} from './dom.js';
import {capitalised, signedSize, size} from './format.js';
import {MOMENT_KEYS, keysOfChoice} from './moments.js';

function momentMenu(moments) {
  const named = [...moments.marks].sort((a, b) => a.tick - b.tick)
    .map((mark) => ({title: capitalised(mark.title), keys: keysOfChoice(moments.ofMark(mark))}));
  named.push({title: 'The whole run', keys: keysOfChoice(moments.start, moments.parse('end'))});
  const node = select('Moment', (i) => address.set(named[i].keys));
  const other = el('option', {value: -1, disabled: '', hidden: ''});
  node.append(...optionsOf(named.map(({title}, i) => [i, title])), other);
  address.watch(MOMENT_KEYS, () => {
    const {at, since} = moments.chosen;
    other.textContent = since ? 'A range' : 'A moment';
    node.value = named.findIndex(({keys}) =>
      keys.at === at.key && keys.since === (since && since.key));
  });
  return node;
}

function momentInput(moments) {
  const example = moments.history.about.steps ? `${moments.step} 100` : '1.5s';
  const node = el('input', {
    placeholder: `Go to ${example}`, 'aria-label': 'Go to a moment', autocomplete: 'off',
    oninput: () => node.setCustomValidity(''),
    onchange: () => {
      const moment = moments.parse(node.value);
      if (moment) {
        address.set(keysOfChoice(moment));
        node.value = '';
      } else if (node.value) {
        node.setCustomValidity(`The run has no such moment. Try ${example}, 2min or peak.`);
        node.reportValidity();
      }
    },
  });
  return node;
}

function describeChoice(moments) {
  const {at, since} = moments.chosen;
  const allocated = ({tick}) => moments.history.allocatedAt(tick);
  const place = ({tick, time}) => moments.place(tick, time);
  if (!since) return [el('span', null, size(allocated(at)), ' allocated'), dim(place(at))];
  return [
    el('span', null, signedSize(allocated(at) - allocated(since)), ' allocated'),
    dim(`${place(since)} to ${place(at)}`),
    el('button.link', {onclick: () => jumpTo('objects')}, 'List what came and went'),
  ];
}

export function momentBar(moments) {
  const text = el('p', {'aria-live': 'polite'});
  const input = momentInput(moments);
  address.watch(MOMENT_KEYS, () => {
    fill(text, describeChoice(moments));
    input.hidden = Boolean(moments.chosen.since);
  });
  return el('nav', {id: 'choice'}, momentMenu(moments), text, input);
}
