// The page of a comparison.
import {address} from './address.js';
import {chosenOf, searchBox, searchOf, toggle} from './controls.js';
import {detailsPanel, factList, foldedStack, openDetails} from './details.js';
import {card, dim, el, fill, percentOf} from './dom.js';
import {
  exactSize, plural, showBytes, showCounts, showShare, signedSize,
} from './format.js';
import {banner, notesOf, pageTitle, tiles} from './heading.js';
import {sumOf} from './lists.js';
import {describe, nameButton, siteAndSource, sourceOf, stackText} from './names.js';
import {Outline, sideSize} from './outline.js';
import {Table, numberColumn, textColumn} from './table.js';
import {changeOf, newNode} from './tree.js';

const DIRECTIONS = {all: 'All', grew: 'Grew', shrank: 'Shrank'};
const CHANGE_ROLES = {resources: 'Resources', allocations: 'Allocations'};

function totalChange({before, after, isCount, isComparable, change}) {
  return isCount || !isComparable || before === after ? change : signedSize(after - before);
}

function totalTile(total) {
  const {title, before, after, old, now, isComparable} = total;
  const share = isComparable && before > 0 && before !== after &&
    ` (${showShare(Math.abs(after - before), before)})`;
  return {title, figure: totalChange(total), remark: [`${old} → ${now}`, share]};
}

function totalsCard(totals) {
  return card('totals', 'Other totals', null, new Table('totals', 50).show([
    {title: 'Total', type: 'prose', cell: ({title}) => title},
    {title: 'Change', type: 'number', width: '100px', cell: totalChange},
    {title: 'New', type: 'number', width: '100px', cell: ({now}) => now},
  ], totals));
}

function faultsCard(faults) {
  const table = new Table('faults', 5);
  const first = faults.find(({stack}) => stack.site);
  const cell = (fault) => [
    el('p', null, el('b.gain', null, `${fault.title}${fault.isNew ? ', new' : ''}: ${fault.lead} `),
      fault.text),
    foldedStack(fault.stack, fault === first),
  ];
  return card('faults', 'New or worse', null,
    table.show([{title: 'Fault', type: 'prose', cell}], faults));
}

// The details of a change or of a branch, which have an example's shape and stack.
function describeChange(title, change, {shape, stack}, ...facts) {
  const side = (count, bytes) => `${exactSize(bytes)} in ${plural(count, 'object')}`;
  return {title, stack, content: factList([
    ['Old', side(change.oldCount, change.oldBytes)],
    ['New', side(change.count, change.bytes)],
    ...facts,
    ['For example', describe(shape)],
    ['Made in', siteAndSource(stack)],
    ['Heap', shape.heap],
  ])};
}

// The root of the tree, and all its other nodes.
function readTree(data) {
  const root = newNode('', {label: 'All'});
  const sums = data.records('sums');
  const nodes = [];
  data.records('branches').forEach((branch, i) => {
    const {oldCount, oldBytes, newCount: count, newBytes: bytes, shape, stack, isBeside} = sums[i];
    const parent = nodes[branch.parent] || root;
    nodes.push(newNode(String(i), branch, {
      oldCount, oldBytes, count, bytes, isBeside: isBeside > 0, example: shape && {shape, stack},
    }));
    parent.branches.push(nodes[i]);
    if (parent === root && !isBeside) {
      root.bytes += bytes;
      root.oldBytes += oldBytes;
    }
  });
  return {root, nodes};
}

function treeCard(root, isSteady) {
  const isCategory = (node) => root.branches.some(({keys}) => keys[0] === node.keys[0]);
  const outline = new Outline({
    keys: [], openLeaf: ({keys}) => openDetails(`branch-${keys[keys.length - 1]}`),
    colorOf: (node) => isCategory(node) && `for-${node.label}`,
  });
  address.watch(['branch'], () => outline.show(root, {isChange: true}));
  return card('where', ['Where it changed', isSteady && dim(' in the steady state')], null,
    outline.trail, outline.table.node);
}

// The offsets of a program without symbols tell less than what was made there.
function changeLabel({match, key, shape, stack}) {
  if (match === 'kind') return `unnamed${key ? `, ${key}` : ''}`;
  return match === 'site' && !stack.isNamed ? `${shape.kind} from ${key}` : key;
}

function changeColumns(changes) {
  const most = (sign) => changes.reduce((bytes, one) => Math.max(bytes, sign * changeOf(one)), 0);
  const [mostLost, span] = [most(-1), most(-1) + most(1)];
  const kind = ({count, oldCount, shape}) => (count || oldCount) > 1 ? shape.kind : describe(shape);
  const bar = (change) => el('span.meter.bare', null,
    changeOf(change) !== 0 && el(changeOf(change) > 0 ? 'i.gain' : 'i.loss', {style: {
      marginLeft: percentOf(mostLost + Math.min(0, changeOf(change)), span),
      width: percentOf(Math.abs(changeOf(change)), span),
    }}));
  const minor = {isMinor: true};
  return [
    {title: 'Name or site', name: changeLabel, key: changeLabel, cell: (change, labels) =>
      nameButton(changeLabel(change), labels, null, () => openDetails(`change-${change.index}`))},
    numberColumn('Change', changeOf, signedSize, {width: '104px'}),
    {title: '', type: 'graphic', width: '11%', isMinor: true, cell: bar},
    numberColumn('Old', ({oldBytes}) => oldBytes,
      (bytes, {oldCount}) => sideSize(oldCount, bytes, 'new'), minor),
    numberColumn('New', ({bytes}) => bytes,
      (bytes, {count}) => sideSize(count, bytes, 'gone'), minor),
    numberColumn('Count', ({count, oldCount}) => count - oldCount,
      (_, {count, oldCount}) => showCounts(oldCount, count), minor),
    textColumn('Kind', '24%', kind),
  ];
}

function changesCard(changes, moment) {
  const keys = ['list', 'that', 'filter'];
  const table = new Table('changes', 15, keys);
  const status = el('p.status', {'aria-live': 'polite'});
  const roleOf = ({shape}) => shape.role === 'allocations' ? 'allocations' : 'resources';
  const usual = changes.some((one) => roleOf(one) === 'resources') ? 'resources' : 'allocations';
  address.watch(keys, () => {
    const sign = {grew: 1, shrank: -1}[chosenOf('that', DIRECTIONS)];
    const role = chosenOf('list', CHANGE_ROLES, usual);
    const matches = searchOf('filter',
      (change) => [changeLabel(change), describe(change.shape), stackText(change.stack)]);
    const rows = changes.filter((change) => roleOf(change) === role &&
      (!sign || Math.sign(changeOf(change)) === sign) && matches(change));
    fill(status, signedSize(sumOf(rows, changeOf)), ` in ${plural(rows.length, 'change')}`);
    table.show(changeColumns(rows), rows, 'No differences.');
  });
  return card('changes', ['What changed', dim(` at ${moment}`)], [
    toggle('list', 'Objects', CHANGE_ROLES, usual), toggle('that', 'Changes to list', DIRECTIONS),
    searchBox('filter'),
  ], status, table.node);
}

function changeDetails(changes, nodes) {
  return detailsPanel((key) => {
    const [type, number] = key.split('-');
    const found = (type === 'change' ? changes : nodes)[Number(number)];
    if (!found) return null;
    if (type !== 'change') {
      return found.example && describeChange(found.label, found, found.example);
    }
    return describeChange(changeLabel(found), found, found, ['Matched by', found.match],
      ['New line', sourceOf({file: found.newFile, line: found.newLine})]);
  });
}

export function diffPage(part, data) {
  const sides = data.records('sides');
  const [rest] = data.records('rest');
  const [totals, faults] = [data.records('totals'), data.records('faults')];
  const isMain = (total) => total.isMain || total.isFault;
  const changes = data.records('changes')
    .map((change, index) => ({...change, index, count: change.newCount, bytes: change.newBytes}));
  const {root, nodes} = readTree(data);
  return [
    pageTitle(`What changed in ${part.name}`,
      sides.map(({file, moment}, i) => `${i ? 'New' : 'Old'}: ${file} at ${moment}`)),
    banner('verdict', part, notesOf(data, true)),
    tiles(totals.filter(isMain).map(totalTile)),
    faults.length > 0 && faultsCard(faults),
    el('div.pair-of-cards', null, nodes.length > 0 && treeCard(root, rest.isTreeSteady > 0),
      !totals.every(isMain) && totalsCard(totals.filter((total) => !isMain(total)))),
    rest.count > 0 && el('p.notice', null, 'Left out to keep this page small: ' +
      `${plural(rest.count, 'smaller change')}, which gained ${showBytes(rest.gained)} and lost ` +
      `${showBytes(rest.lost)}. The figures above include them.`),
    changesCard(changes, sides[1].moment),
    el('footer', {id: 'notes'},
      el('p', null, `${plural(rest.unchanged, 'object')} stayed the same.`)),
    changeDetails(changes, nodes),
  ];
}
