// Controls that each stand for one key of the address.
import {address} from './address.js';
import {el} from './dom.js';

// The value that the address has, if it is one of the options; else `usual`, or the first.
export function chosenOf(key, options, usual = Object.keys(options)[0]) {
  return Object.keys(options).includes(address.get(key)) ? address.get(key) : usual;
}

export function pressToggle(group, value) {
  for (const button of group.children) button.setAttribute('aria-pressed', button.value === value);
}

// A row of buttons of which one is pressed. `options` maps values to labels.
export function toggle(key, label, options, usual) {
  const group = el('div.toggle', {role: 'group', 'aria-label': label},
    Object.entries(options).map(([value, text]) =>
      el('button', {value, onclick: () => address.set({[key]: value})}, text)));
  address.watch([key], () => pressToggle(group, chosenOf(key, options, usual)));
  return group;
}

// `options` is a list of [value, label].
export function optionsOf(options) {
  return options.map(([value, text]) => el('option', {value}, text));
}

export function select(label, onChange) {
  return el('select', {
    'aria-label': label, onchange: ({target}) => onChange(target.value),
    autocomplete: 'off', // Or Back would restore its value, and nothing else of the page.
  });
}

// As a toggle, for more options than fit in a row.
export function menu(key, label, options) {
  const node = select(label, (value) => address.set({[key]: value || null}));
  node.append(...optionsOf(Object.entries(options)));
  address.watch([key], () => {
    node.value = chosenOf(key, options);
  });
  return node;
}

export function searchBox(key) {
  const node = el('input', {
    type: 'search', placeholder: 'Filter', 'aria-label': 'Filter', autocomplete: 'off',
    oninput: () => address.set({[key]: node.value || null}),
  });
  address.watch([key], () => {
    node.value = address.get(key) || '';
  });
  return node;
}

// A test of whether each word in a search box is in one of a row's texts. In a word, # also stands
// for any number. Many rows share their texts, so each text is searched once.
export function searchOf(key, textsOf) {
  const tests = (address.get(key) || '').split(/\s+/).filter(Boolean).map((word) => {
    const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    const pattern = new RegExp(literal.replace(/#+(?![#\d])/g, '[#\\d]+'), 'i');
    const known = new Map();
    return (text) => {
      if (!known.has(text)) known.set(text, pattern.test(text));
      return known.get(text);
    };
  });
  return (row) => tests.every((test) => textsOf(row).some(test));
}
