// Where the memory goes, at one moment or at two. The command has made the branches, and said on
// which of them each object hangs.
//
// A node has the `bytes` and `count` of the later moment, `oldBytes` and `oldCount` of the earlier
// one, and its largest object as `example`. `idle` are the bytes that have long been idle, and
// `unknown` those whose use is not known. A node that stands for a single object has it as `item`.
import {showCount} from './format.js';
import {sumOf} from './lists.js';
import {describe, folderOf} from './names.js';
import {isLongIdle, useAt} from './use.js';

export function newNode(key, {label = '', path = '', type = ''}, more) {
  return {
    keys: [key], label, path, type, note: '', bytes: 0, count: 0, oldBytes: 0, oldCount: 0,
    idle: 0, unknown: 0, example: null, item: null, branches: [], entries: [], isBeside: false,
    children: null, ...more,
  };
}

// One node for those of a parent's children that are not shown.
export function restNode(parent, nodes) {
  const rest = newNode(null, {label: `${showCount(nodes.length)} more`},
    {restOf: parent, example: nodes[0].example});
  for (const key of ['bytes', 'count', 'oldBytes', 'oldCount', 'idle', 'unknown']) {
    rest[key] = sumOf(nodes, (node) => node[key]);
  }
  return rest;
}

// The labels from which a node's must differ when it is cut. A description is best cut at its end.
export function rivalsOf(node, labels) {
  return node.type === 'description' ? [] : labels;
}

export function changeOf(node) {
  return node.bytes - node.oldBytes;
}

function addEntry(node, {item, isOld, idle, unknown}) {
  if (isOld) {
    node.oldBytes += item.owned;
    node.oldCount += item.count;
  } else {
    node.bytes += item.owned;
    node.count += item.count;
    node.idle += idle;
    node.unknown += unknown;
  }
  if (!node.example || item.owned > node.example.owned) node.example = item;
}

// One node for each object that hangs on the node itself.
function itemNodes(node) {
  const byLife = new Map();
  for (const entry of node.entries) {
    const {item} = entry;
    if (!byLife.has(item.life)) {
      const folder = node.type === 'names' && item.id ? folderOf(item.title) : '';
      const branch = {label: item.title.slice(folder.length), path: item.title};
      byLife.set(item.life, newNode(null, branch, {item, isBeside: node.isBeside}));
    }
    addEntry(byLife.get(item.life), entry);
  }
  return [...byLife.values()];
}

// A branch with only one thing on it is shown as that thing, under a label for both.
function withOnlyChild(node) {
  if (!node.type || node.branches.length + Math.min(node.entries.length, 3) > 2) return node;
  const [child, other] = [...node.branches.map(withOnlyChild), ...itemNodes(node)];
  if (!child || other) return node;
  const label = {
    folder: node.label + child.label,
    site: child.type === 'site' ? `${node.label} › ${child.label}` : node.label,
    names: child.label,
    description: node.label,
  }[node.type];
  return {
    ...child, label, keys: [...node.keys, ...child.keys], path: child.path || node.path,
    type: node.type === 'folder' ? child.type : node.type,
  };
}

// The offsets of a program without symbols tell less than what was made there.
function withTellingLabel(node) {
  const {example} = node;
  if (node.isBeside && !node.type && !node.item) {
    return {...node, note: 'not allocated by the program'};
  }
  if (!example || example.shape.isMemory) return node;
  if (node.type === 'site' && !example.stack.isNamed && !example.name) {
    const isMixed = example.shape.format && (node.branches.length > 1 ||
      node.entries.some(({item}) => item.shape.description !== example.shape.description));
    const label = (isMixed ? 'like ' : '') + describe(example.shape);
    return {...node, label, note: node.label, type: 'description'};
  }
  const isOne = Math.max(node.count, node.oldCount) === 1 && node.type !== 'description';
  const isCategory = !node.type && !node.path; // Or a heap, a format or a source file.
  return isOne && !isCategory ? {...node, note: describe(example.shape)} : node;
}

// They are made when they are first needed, as a branch may have very many.
export function childrenOf(node) {
  if (!node.children) {
    node.children = [...node.branches.map(withOnlyChild), ...itemNodes(node)].map(withTellingLabel)
      .sort((a, b) => a.isBeside - b.isBeside || b.bytes - a.bytes);
  }
  return node.children;
}

export function hasChildren(node) {
  return node.branches.length + node.entries.length > 0;
}

// The nodes from the root to that with the key; or just the root, if there is none.
export function pathTo(root, key) {
  const holds = (node) => node.keys.includes(key) || node.branches.some(holds);
  const path = [root];
  for (let node = root; holds(node) && !node.keys.includes(key);) {
    node = childrenOf(node).find(holds);
    if (!node || !hasChildren(node)) break;
    path.push(node);
  }
  return path;
}

export class Trees {
  constructor(history) {
    const {data} = history;
    this.history = history;
    this.names = data.records('trees').map(({keys}) => keys);
    this.branches = data.records('branches');
    this.leaves = data.columns('leaves');
  }

  // Swapchain and driver memory hang on the root too, but are not in its sums. They have no other
  // tree than the first. `since` is a tick, or null.
  at(name, tick, since) {
    const {history, branches, leaves} = this;
    const origins = leaves.length / this.names.length;
    const root = newNode('', {label: 'All'});
    const nodes = new Map();
    const nodeOf = (index, isBeside) => {
      if (index < 0) return root;
      if (!nodes.has(index)) {
        const parent = nodeOf(branches[index].parent, isBeside);
        nodes.set(index, newNode(String(index), branches[index], {parent, isBeside}));
        parent.branches.push(nodes.get(index));
      }
      return nodes.get(index);
    };
    const hang = (item, isOld) => {
      const origin = item.ofPhase('origin');
      if (origin < 0) return;
      const isBeside = item.category.isBeside > 0;
      const first = isBeside ? 0 : this.names.indexOf(name) * origins;
      const leaf = nodeOf(leaves.branch[first + origin], isBeside);
      const entry = {
        item, isOld, idle: isLongIdle(item, tick) ? item.owned : 0,
        unknown: useAt(item, tick) === 'unknown' ? item.owned : 0,
      };
      leaf.entries.push(entry);
      for (let node = leaf; node && node.isBeside === isBeside; node = node.parent) {
        addEntry(node, entry);
      }
    };
    for (const item of history.itemsAt(tick)) hang(item, false);
    for (const item of since === null ? [] : history.itemsAt(since)) hang(item, true);
    return root;
  }
}
