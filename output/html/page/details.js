// The panel that tells everything about one object.
import {address} from './address.js';
import {el, fill, onKeys, swatch} from './dom.js';
import {showBytes, showDuration, showExactBytes} from './format.js';
import {titleOf} from './objects.js';

const panel = el('aside', {
  id: 'details', role: 'dialog', 'aria-label': 'Details', tabindex: -1, hidden: '',
});
let opener = null;

export function closeDetails() {
  if (panel.contains(document.activeElement) && opener) opener.focus({preventScroll: true});
  panel.hidden = true;
  address.set({open: null});
}

// Makes an action that opens a panel, and puts `key` in the address. If the address has the key
// already, the panel opens with the page.
export function addressed(key, open) {
  const action = () => {
    open();
    address.set({open: key});
  };
  if (address.get('open') === key) queueMicrotask(action);
  return action;
}

export function installDetails() {
  document.body.append(panel);
  document.addEventListener('keydown', onKeys({Escape: closeDetails}));
}

export function exactSize(bytes) {
  return bytes < 1024 ? showBytes(bytes) : `${showBytes(bytes)} (${showExactBytes(bytes)})`;
}

// `facts` is a list of [term, value]; those without a value are skipped.
export function factList(facts) {
  return el('dl.facts', null, facts.filter(([, value]) => value)
    .map(([term, value]) => [el('dt', null, term), el('dd', null, value)]));
}

function stackList(stack) {
  return el('ol.stack', null, stack.frames.map((frame, i) => {
    const place = frame.file ? frame.file + (frame.line ? `:${frame.line}` : '') : frame.module;
    return el(i < stack.siteFrame ? 'li.dim' : 'li', null,
      el('code', null, frame.label), frame.inlined > 0 && el('span.tag', null, 'inlined'),
      el('small', null, place));
  }));
}

export function openPanel(title, content, stack) {
  if (!panel.contains(document.activeElement)) opener = document.activeElement;
  fill(panel,
    el('header', null, el('h2', null, title),
      el('button', {onclick: closeDetails, title: 'Close (Esc)'}, 'Close')),
    content,
    el('h3', null, 'Stack'),
    stack.frames.length ? stackList(stack) : el('p.dim', null, 'None was recorded.'));
  panel.hidden = false;
  panel.scrollTop = 0;
  panel.focus({preventScroll: true});
}

// `facts` go among the object's own, and `extra` elements after them. Where the object stands for
// a group, `group` is {title, facts}, and comes first.
export function openDetails(object, {facts = [], extra = [], group = null}) {
  const {shape} = object;
  openPanel([swatch(shape.color), group ? group.title : titleOf(object)], [
    group && [factList(group.facts), el('h3', null, `For example: ${titleOf(object)}`)],
    factList([
      ['Kind', shape.kind],
      ['Size', exactSize(object.bytes)],
      ['Details', shape.description],
      ['Heap', shape.heap !== 'none' && shape.heap],
      ...facts,
      ['Created', showDuration(object.time) + (object.frame ? `, frame ${object.frame}` : '')],
      ['Thread', object.thread],
      ['Handle', el('code', null, `0x${object.handle}`)],
    ]),
    extra,
  ], object.stack);
}
