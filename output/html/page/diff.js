// The page of a comparison.
import {address} from './address.js';
import {addressed, exactSize, openDetails} from './details.js';
import {card, el, fill, filterWords, percentOf, searchBox, toggle} from './dom.js';
import {plural, showBytes, showCount, showShare, signedSize, size} from './format.js';
import {heading, tiles} from './heading.js';
import {describe, matchesWords, nameButton, tallyOf} from './objects.js';
import {Table} from './table.js';

function changeTile({title, before, after, isBytes, ...texts}) {
  if (!isBytes) return {title, figure: texts.change, remark: `${texts.old} → ${texts.now}`};
  const change = after - before;
  return {
    title, figure: change ? signedSize(change) : 'same',
    remark: [size(before), change !== 0 && [' → ', size(after),
      before > 0 && ` (${showShare(Math.abs(change), before)})`]],
  };
}

// A change is an example of the objects that changed, with the figures of all.
function delta(change) {
  return change.newBytes - change.oldBytes;
}

function changeLabel({match, key}) {
  return match !== 'kind' ? key : `unnamed${key ? `, ${key}` : ''}`;
}

function openChange(change) {
  const side = (count, bytes) => `${exactSize(bytes)} in ${plural(count, 'object')}`;
  openDetails(change, {group: {title: changeLabel(change), facts: [
    ['Matched by', change.match],
    ['Old', side(change.oldCount, change.oldBytes)],
    ['New', side(change.newCount, change.newBytes)],
  ]}});
}

function changeColumns(changes) {
  const most = (sign) => changes.reduce((bytes, one) => Math.max(bytes, sign * delta(one)), 0);
  const [mostLost, span] = [most(-1), most(-1) + most(1)];
  const kind = (change) => (change.newCount || change.oldCount) > 1 ? change.shape.kind
    : describe(change);
  const number = (title, key, cell) =>
    ({title, type: 'number', width: '9%', isMinor: ['Count', 'Old'].includes(title), key, cell});
  const bar = (change) => el('span.meter.bare', null,
    delta(change) !== 0 && el(delta(change) > 0 ? 'i.gain' : 'i.loss', {style: {
      marginLeft: percentOf(mostLost + Math.min(0, delta(change)), span),
      width: percentOf(Math.abs(delta(change)), span),
    }}));
  return [
    {title: 'Name or site', width: '34%', key: changeLabel,
      cell: (change) => nameButton(change, change.open, changeLabel(change))},
    {title: 'Kind', isMinor: true, key: kind, cell: kind},
    number('Count', (change) => change.newCount - change.oldCount, ({oldCount, newCount}) =>
      (oldCount === newCount ? '' : `${showCount(oldCount)} → `) + showCount(newCount)),
    number('Old', (change) => change.oldBytes,
      (change) => change.oldCount ? size(change.oldBytes) : el('span.tag', null, 'new')),
    number('New', (change) => change.newBytes,
      (change) => change.newCount ? size(change.newBytes) : el('span.tag', null, 'gone')),
    {...number('Change', delta, (change) => signedSize(delta(change))), width: '10%'},
    {title: '', type: 'graphic', width: '12%', isMinor: true, cell: bar},
  ];
}

function changeCard(id, title, changes) {
  const table = new Table(15);
  const status = el('p.status', {'aria-live': 'polite'});
  const sign = () => ({grew: 1, shrank: -1})[address.get(`${id}-that`)];
  const update = () => {
    const [words, wanted] = [filterWords(id), sign()];
    const rows = changes.filter((change) => matchesWords(change, words) &&
      (!wanted || Math.sign(delta(change)) === wanted));
    if (wanted < 0) rows.reverse();
    const net = tallyOf(rows.map((change) => ({bytes: delta(change)})));
    fill(status, 'Listed: ', signedSize(net.bytes), ` in ${plural(net.count, 'change')}`);
    table.show(changeColumns(rows), rows, 'No differences.');
  };
  update();
  return card(id, title, [
    toggle('Changes to list', {all: 'All', grew: 'Grew', shrank: 'Shrank'},
      sign() ? address.get(`${id}-that`) : 'all', (that) => {
        address.set({[`${id}-that`]: that});
        update();
      }),
    searchBox(id, update),
  ], status, table.node);
}

export function diffTitle(data) {
  const [, after] = data.records('sides');
  return `${after.program || 'A program'}: ${after.file}`;
}

export function diffPage(data, whole) {
  const sides = data.records('sides');
  const [rest] = data.records('rest');
  const changes = data.records('changes')
    .sort((a, b) => delta(b) - delta(a));
  changes.forEach((change, i) => {
    change.open = addressed(`change-${i}`, () => openChange(change));
  });
  const having = (role) => changes.filter((change) => change.shape.role === role);
  return [
    heading(data, `What changed in ${sides[1].program || 'the program'}`,
      sides.map(({file, moment}, i) => `${i ? 'New' : 'Old'}: ${file} at ${moment}`), whole),
    tiles(data.records('totals').map(changeTile)),
    rest.count > 0 && el('p.notice', null, 'Left out to keep this page small: ' +
      `${plural(rest.count, 'smaller change')}, which gained ${showBytes(rest.gained)} and lost ` +
      `${showBytes(rest.lost)}. The figures above include them.`),
    changeCard('resources', 'Resources', having('resources')),
    changeCard('allocations', 'Allocations', having('allocations')),
    el('footer', {id: 'notes'},
      el('p', null, `${plural(rest.unchanged, 'object')} stayed the same.`)),
  ];
}
