// The flame graph: bytes by creation stack, outermost call on top.
import {card, el, fill, hideTip, nameText, onKeys, percentOf, showTip, toggle} from './dom.js';
import {plural, showBytes, showShare} from './format.js';
import {sharedBytes} from './layout.js';
import {ROLE_NOUNS} from './notice.js';
import {maskNumbers} from './objects.js';
import {RolePicker} from './roles.js';

const FLAME_ROW = 22; // Pixels.
const NARROWEST = 1 / 500; // Of the graph's width. Narrower boxes show after zooming.
const LEFT_OUT = '(left out of this page)';

function branch(parent, label, color) {
  if (!parent.children.has(label)) {
    parent.children.set(label, {label, color, parent, count: 0, bytes: 0, children: new Map()});
  }
  return parent.children.get(label);
}

function addTo(node, tally) {
  for (let at = node; at; at = at.parent) {
    at.count += tally.count;
    at.bytes += tally.bytes;
  }
}

function codeColor(label) {
  return `code-${Array.from(label).reduce((sum, letter) => sum + letter.codePointAt(0), 0) % 4}`;
}

// What called main() says nothing.
function callsOf({frames}) {
  const labels = frames.map(({label}) => label).reverse();
  return labels.slice(Math.max(0, labels.indexOf('main')));
}

// Below the code comes the kind, and then what tells objects of that kind apart.
function buildTree(moment, role, shared) {
  const root = {label: `All ${role}`, color: 'unused', count: 0, bytes: 0, children: new Map()};
  const byStack = new Map();
  const add = ({stack, shape, name, bytes}, count) => {
    if (!byStack.has(stack)) {
      byStack.set(stack, callsOf(stack).reduce(
        (node, label) => branch(node, label, codeColor(label)), root));
    }
    let node = branch(byStack.get(stack), shape.kind, shape.color);
    const sort = shape.isMemory ? `${shape.heap} heap` : shape.format;
    if (sort && !stack.frames.length) node = branch(node, sort, shape.color);
    addTo(name ? branch(node, maskNumbers(name), shape.color) : node, {count, bytes});
  };
  moment.byRole[role].forEach((object) =>
    add({...object, bytes: object.bytes - (shared.get(object) || 0)}, 1));
  moment.remainders(role).forEach((sum) => add({...sum, name: LEFT_OUT}, sum.count));

  const all = moment.stop[role];
  if (all.count > root.count) {
    const listed = [...shared.values()].reduce((sum, bytes) => sum + bytes, root.bytes);
    addTo(branch(root, LEFT_OUT, 'unused'),
      {count: all.count - root.count, bytes: all.bytes - listed});
  }
  return root;
}

// The boxes to draw when `focus` fills the width, as {node, depth, left, width} in bytes.
function arrangeBoxes(focus) {
  const boxes = [];
  const visit = (node, depth, left) => {
    boxes.push({node, depth, left, width: node.bytes});
    let next = left;
    for (const child of [...node.children.values()].sort((a, b) => b.bytes - a.bytes)) {
      if (child.bytes < focus.bytes * NARROWEST) break;
      visit(child, depth + 1, next);
      next += child.bytes;
    }
  };
  for (let node = focus.parent; node; node = node.parent) boxes.unshift({node});
  boxes.forEach((box, depth) => Object.assign(box, {depth, left: 0, width: focus.bytes}));
  visit(focus, boxes.length, 0);
  return boxes;
}

class Flame {
  constructor(history, choice) {
    Object.assign(this, {history, choice, when: 'chosen', boxes: []});
    this.roles = new RolePicker('flame', {}, () => this.change({}));
    this.subtitle = el('span.dim');
    const beside = (box, by) => {
      const row = this.boxes.filter((other) => other.depth === box.depth);
      return row[row.indexOf(box) + by];
    };
    const move = (find) => (event) => {
      const target = find(this.boxes.find((box) => box.button === event.target));
      if (target) target.button.focus();
    };
    this.node = el('div.flame', {
      role: 'group', 'aria-label': 'Flame graph. Arrow keys move through it, Enter zooms.',
      onkeydown: onKeys({
        ArrowUp: move((box) => this.boxes.find((other) => other.node === box.node.parent)),
        ArrowDown: move((box) => this.boxes.find((other) => other.node.parent === box.node)),
        ArrowLeft: move((box) => beside(box, -1)),
        ArrowRight: move((box) => beside(box, 1)),
      }),
    });
    choice.follow(() => this.change({}));
  }

  change(settings) {
    const {history, choice, when} = Object.assign(this, settings);
    const stop = {chosen: choice.stop, peak: history.peak, leaked: history.leaked}[when];
    const role = this.role = this.roles.roleFor([stop]);
    const moment = history.at(stop);
    const shared = sharedBytes(moment, moment.byRole[role]);
    this.root = buildTree(moment, role, shared);
    fill(this.subtitle, ` of ${role} ${history.phrase(stop)}`,
      shared.size > 0 && ', with each shared byte counted once');
    this.zoom(this.root);
  }

  button({node, depth, left, width}, focus) {
    const tell = (x, y) => showTip(x, y, el('b', null, node.label), el('div', null,
      `${showBytes(node.bytes)} in ${plural(node.count, ROLE_NOUNS[this.role])}, ` +
      showShare(node.bytes, this.root.bytes)));
    return el(`button.${node.color}`, {
      value: node.bytes,
      tabindex: node === focus ? 0 : -1,
      style: {
        top: `${depth * FLAME_ROW}px`,
        left: percentOf(left, focus.bytes),
        width: percentOf(width, focus.bytes),
      },
      onclick: () => this.zoom(node).focus(),
      onpointermove: (event) => tell(event.clientX, event.clientY),
      onfocus: ({target}) => tell(target.getBoundingClientRect().left,
        target.getBoundingClientRect().bottom - 10),
      onpointerleave: hideTip,
      onblur: hideTip,
    }, nameText(node.label), el('small', null, ` ${showBytes(node.bytes)}`));
  }

  // Returns the button of the node that now fills the width.
  zoom(focus) {
    this.boxes = focus.bytes ? arrangeBoxes(focus) : [];
    this.boxes.forEach((box) => Object.assign(box, {button: this.button(box, focus)}));
    const rows = this.boxes.reduce((most, box) => Math.max(most, box.depth + 1), 2);
    this.node.style.height = `${rows * FLAME_ROW}px`;
    fill(this.node, this.boxes.map((box) => box.button),
      !focus.bytes && el('p.empty', null, 'Nothing.'));
    return this.node.querySelector('[tabindex="0"]');
  }
}

export function flameCard(history, choice, hasSites) {
  const flame = new Flame(history, choice);
  return card('flame', [hasSites ? 'Creation sites' : 'Kinds', flame.subtitle], [
    toggle('Moment', {chosen: 'Chosen moment', peak: 'Peak', leaked: 'Leaked'}, 'chosen',
      (when) => flame.change({when})),
    flame.roles.node,
  ], !hasSites && el('p.status', null,
    'This capture has no creation stacks, so the graph goes by kind, format and name.'),
  flame.node);
}
