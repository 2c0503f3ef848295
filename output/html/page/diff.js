// The page of a comparison.
import {exactSize, openDetails} from './details.js';
import {card, el, fill, percentOf, searchBox, toggle} from './dom.js';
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

// A change is the largest of its objects, with the figures of all.
function changeColumns(changes) {
  const delta = (change) => change.newBytes - change.oldBytes;
  const most = (sign) => changes.reduce((bytes, one) => Math.max(bytes, sign * delta(one)), 0);
  const [mostLost, span] = [most(-1), most(-1) + most(1)];
  const label = ({match, key}) => match !== 'kind' ? key : `unnamed${key ? `, ${key}` : ''}`;
  const kind = (change) => (change.newCount || change.oldCount) > 1 ? change.shape.kind
    : describe(change);
  const side = (count, bytes) => `${exactSize(bytes)} in ${plural(count, 'object')}`;
  const open = (change) => openDetails(change, {group: {title: label(change), facts: [
    ['Matched by', change.match],
    ['Old', side(change.oldCount, change.oldBytes)],
    ['New', side(change.newCount, change.newBytes)],
  ]}});
  const number = (title, key, cell) => ({title, type: 'number', width: '9%', key, cell});
  return [
    {title: 'Name or site', width: '25%', key: label,
      cell: (change) => nameButton(change, () => open(change), label(change))},
    {title: 'Kind', key: kind, cell: kind},
    number('Count', (change) => change.newCount - change.oldCount, ({oldCount, newCount}) =>
      (oldCount === newCount ? '' : `${showCount(oldCount)} → `) + showCount(newCount)),
    number('Old', (change) => change.oldBytes,
      (change) => change.oldCount ? size(change.oldBytes) : el('span.tag', null, 'new')),
    number('New', (change) => change.newBytes,
      (change) => change.newCount ? size(change.newBytes) : el('span.tag', null, 'gone')),
    {...number('Change', delta, (change) => signedSize(delta(change))), width: '10%'},
    {title: '', type: 'graphic', width: '14%', cell: (change) => el('span.meter.bare', null,
      delta(change) !== 0 && el(delta(change) > 0 ? 'i.gain' : 'i.loss', {style: {
        marginLeft: percentOf(mostLost + Math.min(0, delta(change)), span),
        width: percentOf(Math.abs(delta(change)), span),
      }}))},
  ];
}

function changeCard(id, title, changes) {
  const table = new Table(15);
  const status = el('p.status', {'aria-live': 'polite'});
  const settings = {sign: 'all', words: []};
  const update = (more) => {
    const {sign, words} = Object.assign(settings, more);
    const rows = changes.filter((change) => matchesWords(change, words) &&
      (sign === 'all' || Math.sign(change.newBytes - change.oldBytes) === Number(sign)));
    const net = tallyOf(rows.map(({oldBytes, newBytes}) => ({bytes: newBytes - oldBytes})));
    fill(status, 'Listed: ', signedSize(net.bytes), ` in ${plural(net.count, 'change')}`);
    table.show(changeColumns(rows), rows, 'No differences.');
  };
  update({});
  return card(id, title, [
    toggle('Changes to list', {'all': 'All', '+1': 'Grew', '-1': 'Shrank'}, 'all',
      (sign) => update({sign})),
    searchBox('Filter', (words) => update({words})),
  ], status, table.node);
}

export function diffTitle(data) {
  const [, after] = data.records('sides');
  return `${after.program || 'A program'}: ${after.file}`;
}

export function diffPage(data) {
  const sides = data.records('sides');
  const [rest] = data.records('rest');
  const changes = data.records('changes')
    .sort((a, b) => b.newBytes - b.oldBytes - (a.newBytes - a.oldBytes));
  const having = (role) => changes.filter((change) => change.shape.role === role);
  return [
    heading(data, `What changed in ${sides[1].program || 'the program'}`,
      sides.map(({file, moment}, i) => `${i ? 'New' : 'Old'}: ${file} at ${moment}`)),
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
