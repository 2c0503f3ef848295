// Making elements. Strings only ever become text nodes or attribute values, never markup.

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

// Replaces a node's children. Arrays are flattened; null, false, 0 and '' are skipped.
export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

// el('td.number.dim', {title: 'x'}, 'text', child)
export function el(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(' ');
  return furnish(node, attributes, children);
}

export function svg(tag, attributes, ...children) {
  return furnish(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function dim(...children) {
  return el('span.dim', null, children);
}

// Puts `separator` between those of the parts that are not empty.
export function joined(parts, separator) {
  return parts.filter(Boolean).map((part, i) => [i > 0 && separator, part]);
}

export function percentOf(part, whole) {
  return `${whole ? Math.min(100, 100 * part / whole) : 0}%`;
}

export function card(id, title, controls, ...body) {
  return el('section.card', {id, tabindex: -1},
    el('header', null, el('h2', null, title), el('div.controls', null, controls)), body);
}

// Scrolls to a card, and takes the keyboard there too.
export function jumpTo(id) {
  const node = document.getElementById(id);
  node.scrollIntoView();
  node.focus({preventScroll: true});
}

// `color` is a class that sets --color.
export function swatch(color) {
  return el(`i.swatch.${color}`);
}

// From a list of [color, text].
export function legend(entries) {
  return entries.map(([color, text]) => el('span', null, swatch(color), text));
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

// Calls `draw` with the width of the node once it has one, and whenever that changes.
export function onWidth(node, draw) {
  let drawn = 0;
  new ResizeObserver(([{contentRect: {width}}]) => {
    if (width && width !== drawn) draw(drawn = width);
  }).observe(node);
}
