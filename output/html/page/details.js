// The panel that tells everything about one thing. The address names that under `open`.
import {address} from './address.js';
import {el, fill, onKeys} from './dom.js';
import {siteAndSource} from './names.js';

// Opening the panel is a step, so that Back closes it.
export function openDetails(key) {
  if (address.get('open') === null) address.go({open: key});
  else address.set({open: key});
}

function closeDetails() {
  address.set({open: null});
}

export function installEscape() {
  document.addEventListener('keydown', onKeys({Escape: closeDetails}));
}

// `facts` is a list of [term, value]; those without a value are skipped.
export function factList(facts) {
  return el('dl.facts', null, facts.filter(([, value]) => value)
    .map(([term, value]) => [el('dt', null, term), el('dd', null, value)]));
}

function stackList(stack) {
  if (!stack.frames.length) return el('p.dim', null, 'None was recorded.');
  return el('ol.stack', null, stack.frames.map((frame, i) => {
    const place = frame.file ? frame.file + (frame.line ? `:${frame.line}` : '')
      : frame.isNamed && frame.module;
    return el(i < stack.siteFrame ? 'li.dim' : frame === stack.top ? 'li.site' : 'li', null,
      el('code', null, frame.label), frame.isInlined > 0 && el('span.tag', null, 'inlined'),
      el('small', null, place));
  }));
}

// The site of a stack, which opens to show all its frames.
export function foldedStack(stack, isOpen) {
  return stack.site && el('details', {open: isOpen ? '' : null},
    el('summary', null, siteAndSource(stack)), stackList(stack));
}

// `describeKey` turns the address's key into {title, content, stack}, or null if nothing has it.
// It is asked again when one of the other `keys` changes.
export function detailsPanel(describeKey, keys = []) {
  const panel = el('aside', {id: 'details', role: 'dialog', 'aria-label': 'Details', tabindex: -1});
  let [shown, opener] = [null, null];
  address.watch(['open', ...keys], () => {
    const key = address.get('open');
    const details = key !== null && describeKey(key);
    const hasFocus = panel.contains(document.activeElement);
    panel.hidden = !details;
    fill(panel, details && [
      el('header', null, el('h2', null, details.title),
        el('button', {onclick: closeDetails, title: 'Close (Esc)'}, 'Close')),
      details.content,
      details.stack && [el('h3', null, 'Stack'), stackList(details.stack)],
    ]);

    if (details && (hasFocus || key !== shown)) {
      if (!hasFocus) opener = document.activeElement;
      panel.scrollTop = 0;
      panel.focus({preventScroll: true});
    } else if (hasFocus && opener) {
      opener.focus({preventScroll: true});
    }
    shown = key;
  });
  return panel;
}
