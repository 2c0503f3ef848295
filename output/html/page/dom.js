// Making elements. Strings only ever become text nodes or attribute values, never markup.
import {address} from './address.js';

function furnish(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes || {})) {
    if (name.startsWith('on')) {
      node.addEventListener(name.slice(2), value);
    } else if (name === 'style') {
      Object.assign(node.style, value); // The policy forbids the attribute, but not this.
    } else if (value !== null) {
      node.setAttribute(name, value);
    }
  }
  return fill(node, children);
}

// Replaces a node's children. Arrays are flattened; null, false and '' are skipped.
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

// el('td.number.dim', {title: 'x'}, 'text', child)
export function el(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElement(tag);
  node.classList.add(...classes);
  return furnish(node, attributes, children);
}

export function svg(tag, attributes, ...children) {
  return furnish(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function percentOf(part, whole) {
  return `${whole ? Math.min(100, 100 * part / whole) : 0}%`;
}

export function card(id, title, controls, ...body) {
  return el('section.card', {id},
    el('header', null, el('h2', null, title), el('div.controls', null, controls)), body);
}

export function pressToggle(group, value) {
  for (const button of group.children) button.setAttribute('aria-pressed', button.value === value);
  return group;
}

// A row of buttons of which one is pressed. `options` maps values to labels.
export function toggle(label, options, chosen, onChange) {
  const group = el('div.toggle', {role: 'group', 'aria-label': label},
    Object.entries(options).map(([value, text]) => el('button', {
      value,
      onclick: () => {
        pressToggle(group, value);
        onChange(value);
      },
    }, text)));
  return pressToggle(group, chosen);
}

// `options` is a list of [value, label].
export function menu(label, options, onChange) {
  return el('select', {
    'aria-label': label, onchange: (event) => onChange(event.target.value),
    autocomplete: 'off', // Or Back would restore its value, and nothing else of the page.
  }, options.map(([value, text]) => el('option', {value}, text)));
}

// The words of the filter that the address has under this key.
export function filterWords(key) {
  return (address.get(key) || '').toLowerCase().split(/\s+/).filter(Boolean);
}

export function searchBox(key, onChange) {
  return el('input', {
    type: 'search', placeholder: 'Filter', 'aria-label': 'Filter', autocomplete: 'off',
    value: address.get(key),
    oninput: ({target}) => {
      address.set({[key]: target.value || null});
      onChange(filterWords(key));
    },
  });
}

// A name that is cut if it does not fit: at its start if it is like a path, else at its end.
export function nameText(name) {
  return /[/\\]|^\S+[.:]\S+$/.test(name) && !name.includes(' < ')
    ? el('span.cut', {dir: 'rtl'}, el('bdi', {dir: 'ltr'}, name)) : el('span.cut', null, name);
}

// `color` is a class that sets --color.
export function swatch(color) {
  return el(`i.swatch.${color}`);
}

export function meter(color, part, whole) {
  return el('span.meter', null,
    part > 0 && el(`i.${color}`, {style: {width: percentOf(part, whole)}}));
}

// A key handler from a map of key names to actions. Shortcuts of the browser's are left alone.
export function onKeys(actions) {
  return (event) => {
    if (actions[event.key] && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.preventDefault();
      actions[event.key](event);
    }
  };
}

const tip = el('div', {id: 'tip', role: 'status'});

// Shows a tooltip beside a point of the window.
export function showTip(x, y, ...content) {
  if (!tip.isConnected) document.body.append(tip);
  fill(tip, content).hidden = false;
  const {clientWidth, clientHeight} = document.documentElement;
  const left = x + 16 + tip.offsetWidth < clientWidth ? x + 16 : x - 16 - tip.offsetWidth;
  const top = y + 16 + tip.offsetHeight < clientHeight ? y + 16 : y - 16 - tip.offsetHeight;
  Object.assign(tip.style, {left: `${Math.max(0, left)}px`, top: `${Math.max(0, top)}px`});
}

export function hideTip() {
  tip.hidden = true;
}
