// A picture of a tree, in which each node's area is its bytes. It is for the eye and the pointer;
// the outline under it has the same for the keyboard.
import {dim, el, fill, onWidth} from './dom.js';
import {showBytes, showCount} from './format.js';
import {sumOf} from './lists.js';
import {nameText} from './names.js';
import {hideTip, showTip, tipLine} from './pointer.js';
import {childrenOf, restNode, rivalsOf} from './tree.js';

const MAP_HEIGHT = 236;
const TITLE_HEIGHT = 19;
const LEAST_AREA = 330; // In pixels. Smaller nodes share one cell.
const MOST_CELLS = 150; // In one node.

// Lays the nodes, largest first, in rows along the shorter side of what is left of the box. A row
// takes more nodes while that makes its worst cell squarer.
function squarify(nodes, box) {
  const scale = box.width * box.height / sumOf(nodes, ({bytes}) => bytes);
  const cells = [];
  let {x, y, width, height} = box;
  for (let first = 0, end = 1; first < nodes.length; first = end++) {
    const isColumn = width >= height;
    const side = isColumn ? height : width;
    const depthOf = (row) => scale * sumOf(row, ({bytes}) => bytes) / side;
    const worst = (row) => Math.max(...row.map(({bytes}) => {
      const ratio = scale * bytes / depthOf(row) ** 2 * (isColumn ? 2 : 0.5); // Labels are wide.
      return Math.max(ratio, 1 / ratio);
    }));
    while (end < nodes.length &&
      worst(nodes.slice(first, end + 1)) <= worst(nodes.slice(first, end))) end++;

    const depth = depthOf(nodes.slice(first, end));
    let along = 0;
    for (const node of nodes.slice(first, end)) {
      const length = scale * node.bytes / depth;
      cells.push(isColumn ? {node, x, y: y + along, width: depth, height: length}
        : {node, x: x + along, y, width: length, height: depth});
      along += length;
    }
    if (isColumn) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
  return cells;
}

// The children that get a cell of their own, and one node for the rest.
function visibleChildren(parent, area) {
  const all = childrenOf(parent)
    .filter(({bytes, isBeside}) => bytes && isBeside === parent.isBeside);
  const large = all.slice(0, MOST_CELLS)
    .filter(({bytes}) => area * bytes / parent.bytes >= LEAST_AREA);
  const rest = all.slice(large.length);
  return rest.length < 2 ? all : [...large, restNode(parent, rest)];
}

// It is found without making a node of each object, as there may be very many.
function hasVisibleChild({branches, entries, bytes}, area) {
  const least = LEAST_AREA * bytes / area;
  return branches.some((branch) => branch.bytes >= least) ||
    entries.some(({item, isOld}) => !isOld && item.owned >= least);
}

function cellTip(node) {
  return [
    el('b', null, node.path && node.type !== 'site' ? node.path : node.label),
    el('div.dim', null, node.note),
    tipLine('size', showBytes(node.bytes)),
    node.count > 1 && tipLine('objects', showCount(node.count)),
    node.idle > 0 && tipLine('idle', showBytes(node.idle)),
  ];
}

function drawCell({node, x, y, width, height}, labels, choose) {
  const inner = {x: 0, y: TITLE_HEIGHT, width: width - 4, height: height - TITLE_HEIGHT - 3};
  const isOpen = width >= 70 && inner.height >= 24 &&
    hasVisibleChild(node, inner.width * inner.height);
  const isLabelled = width >= 52 && height >= 17;
  const only = (action) => (event) => {
    event.stopPropagation();
    action(event);
  };
  return el(`div.cell.${node.example.category.color}${isOpen ? '.open' : ''}`, {
    style: {left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px`},
    onclick: only(() => {
      hideTip();
      choose(node.restOf || node);
    }),
    onpointermove: only((event) => showTip(event.clientX, event.clientY, cellTip(node))),
  },
  !isOpen && node.idle > 0 && el('i.idle', {style: {height: `${100 * node.idle / node.bytes}%`}}),
  isLabelled && el(isOpen || height < 36 ? 'p.line' : 'p', null,
    nameText(node.label, rivalsOf(node, labels)),
    (width >= 130 || !isOpen && height >= 36 && width >= 62) &&
      dim(showBytes(node.bytes), !isOpen && width >= 150 && node.count > 1 && !node.restOf &&
        ` in ${showCount(node.count)}`)),
  isOpen && drawCells(node, {...inner, x: 1.5}, choose));
}

function drawCells(parent, box, choose) {
  const nodes = visibleChildren(parent, box.width * box.height);
  const labels = nodes.map(({label}) => label);
  return squarify(nodes, box).map((cell) => drawCell(cell, labels, choose));
}

export class Treemap {
  // `choose` gets the node that was clicked.
  constructor(choose) {
    Object.assign(this, {choose, root: null, width: 0});
    this.node = el('div.treemap',
      {'aria-hidden': true, style: {height: `${MAP_HEIGHT}px`}, onpointerleave: hideTip});
    onWidth(this.node, (width) => {
      this.width = width;
      this.show(this.root);
    });
  }

  show(root) {
    const {width} = this;
    this.root = root;
    this.node.hidden = !root.bytes;
    fill(this.node, width > 0 && root.bytes > 0 &&
      drawCells(root, {x: 0, y: 0, width, height: MAP_HEIGHT}, this.choose));
  }
}
