// A tree as a table, opened where its weight is, and a trail back to its root. The address has the
// key of the node that it starts from under `branch`.
import {address} from './address.js';
import {dim, el, fill, joined, swatch} from './dom.js';
import {showBytes, showCount, showCounts, signedSize, size} from './format.js';
import {sumOf} from './lists.js';
import {nameButton, nameText} from './names.js';
import {Table} from './table.js';
import {changeOf, childrenOf, hasChildren, pathTo, restNode, rivalsOf} from './tree.js';

const OPEN_SHARE = 0.08;  // Of the whole weight. A node with as much shows its children,
const CHILD_SHARE = 0.02; // of which those with this much get a row,
const MOST_CHILDREN = 4;  // up to so many.
const MOST_DEPTH = 3;

// Each row is {node, depth}. All the children of the root have one.
function outlineRows(root, weightOf) {
  const sorted = (node) =>
    [...childrenOf(node)].sort((a, b) => a.isBeside - b.isBeside || weightOf(b) - weightOf(a));
  const whole = sumOf(childrenOf(root), weightOf);
  const rowsOf = (node, depth) => {
    const isOpen = depth < MOST_DEPTH && whole > 0 && weightOf(node) >= OPEN_SHARE * whole &&
      node.branches.length > 0;
    const all = isOpen ? sorted(node) : [];
    const shown = all.filter((child, i) =>
      i < MOST_CHILDREN && weightOf(child) >= CHILD_SHARE * whole);
    const rest = all.slice(shown.length);
    const last = rest.length > 1 ? [restNode(node, rest)] : rest;
    const children = shown.length ? [...shown, ...last] : [];
    return [{node, depth}, ...children.flatMap((child) => rowsOf(child, depth + 1))];
  };
  return sorted(root).flatMap((node) => rowsOf(node, 0));
}

export function sideSize(count, bytes, word) {
  return count ? size(bytes) : el('span.tag', null, word);
}

function idleCell({idle, unknown}) {
  if (!unknown) return idle > 0 && size(idle);
  return el('span', {title: `The use of ${showBytes(unknown)} is unknown`},
    idle > 0 ? [size(idle), '+'] : dim('unknown'));
}

function figureColumns(isChange, hasUse) {
  const column = (title, cell, more) =>
    ({title, type: 'number', width: '100px', cell: ({node}) => cell(node), ...more});
  const minor = {isMinor: true};
  if (!isChange) {
    return [
      column('Size', ({bytes}) => size(bytes)),
      column('Count', ({count}) => count > 1 && showCount(count), {...minor, width: '64px'}),
      hasUse && column('Idle', idleCell, minor),
    ];
  }
  return [
    column('Change', (node) => changeOf(node) ? signedSize(changeOf(node)) : dim('same')),
    column('Old', (node) => sideSize(node.oldCount, node.oldBytes, 'new'), minor),
    column('New', (node) => sideSize(node.count, node.bytes, 'gone'), minor),
    column('Count', (node) => showCounts(node.oldCount, node.count), {...minor, width: '104px'}),
  ];
}

export class Outline {
  // `openLeaf` shows the details of a node without children, and `colorOf` gives a node's colour or
  // null. The tree is another when one of the `keys` changes.
  constructor({keys, openLeaf, colorOf}) {
    Object.assign(this, {openLeaf, colorOf});
    this.table = new Table('tree', 40, [...keys, 'branch']);
    this.trail = el('nav.trail', {'aria-label': 'Branch', tabindex: -1});
  }

  choose(node) {
    if (!hasChildren(node)) return this.openLeaf(node);
    address.go({branch: node.keys[0] || null});
    this.trail.focus({preventScroll: true});
  }

  nameCell({node, depth}, labels) {
    const color = !depth && this.colorOf(node);
    const button = nameButton(node.label, rivalsOf(node, labels), color,
      () => this.choose(node.restOf || node));
    button.title = node.path || node.label;
    return el(node.restOf ? 'div.branch.dim' : depth ? 'div.branch' : 'div.branch.first',
      {style: {paddingLeft: `${depth && 3 + 14 * depth}px`}}, button,
      el('small.dim', null, node.note));
  }

  // Returns the node that it starts from.
  show(root, {isChange, hasUse}) {
    const path = pathTo(root, address.get('branch'));
    const start = path[path.length - 1];
    const crumb = (node) => node === start
      ? el('b', null, node !== root && this.colorOf(node) && swatch(this.colorOf(node)),
        nameText(node.label))
      : el('button.link', {onclick: () => this.choose(node)}, nameText(node.label));
    fill(this.trail, joined(path.map(crumb), '›'), size(start.bytes),
      isChange && changeOf(start) !== 0 && signedSize(changeOf(start)));

    const weightOf = isChange ? (node) => Math.abs(changeOf(node)) : ({bytes}) => bytes;
    this.table.show([
      {title: 'Name', name: ({node}) => node.label, cell: (row, all) => this.nameCell(row, all)},
      ...figureColumns(isChange, hasUse),
    ], outlineRows(start, weightOf), 'Nothing is allocated.');
    return start;
  }
}
