// A page of several reports or comparisons: the list of them, and the links between them. The
// address has the number of the one that is shown under `capture`.
import {address} from './address.js';
import {searchBox, searchOf} from './controls.js';
import {card, dim, el} from './dom.js';
import {plural, showCount, signedSize} from './format.js';
import {banner, toneSign} from './heading.js';
import {groupBy} from './lists.js';
import {nameText} from './names.js';
import {Table, numberColumn} from './table.js';

const PARTS_LISTED = 6;
const KEPT_KEYS = ['theme', 'parts', 'parts-sort', 'parts-page']; // When another part is chosen.

// Gives each {name, file} a title that tells it from the others.
export function titled(rows) {
  const byName = groupBy(rows, ({name}) => name);
  const baseOf = ({file}) => file.split('/').pop();
  const byBase = groupBy(rows, baseOf);
  return rows.map((row) => {
    const file = byBase.get(baseOf(row)).length > 1 ? row.file : baseOf(row);
    const title = byName.get(row.name).length === 1 ? row.name
      : byName.size <= 2 ? file : `${row.name} (${file})`;
    return {...row, title};
  });
}

// With an index of -1 it leads to the page as it opens. The link is made anew when it is followed,
// as the theme may have changed.
export function partLink(index, ...content) {
  const target = () => address.linkTo({capture: index >= 0 ? index + 1 : null}, KEPT_KEYS);
  return el('a', {href: target(), onclick: (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    address.follow(target());
    scrollTo(0, 0);
  }}, content);
}

// The title of a row with its sign, as a link if `index` is that of a part.
export function partCell({title, tone, file}, titles, index) {
  const name = nameText(title, titles);
  return el('div.branch', {title: file}, toneSign(tone), index >= 0 ? partLink(index, name) : name);
}

// Faults come first, then what has no verdict, then the greatest changes.
export function byConcern(parts) {
  const change = ({allocated = [0, 0], used = [0, 0]}) =>
    Math.abs(allocated[1] - allocated[0]) + Math.abs(used[1] - used[0]);
  const rank = ({tone, hasChanged}) => ({bad: 3, warning: 2})[tone] || (hasChanged ? 1 : 0);
  return titled(parts).map((part, index) => ({...part, index}))
    .sort((a, b) => rank(b) - rank(a) || change(b) - change(a));
}

function changeColumn(title, key) {
  return numberColumn(title, (part) => part[key] ? part[key][1] - part[key][0] : 0,
    (bytes, part) => part[key] && (bytes ? signedSize(bytes) : dim('same')),
    {isMinor: key !== 'used', width: '104px'});
}

function partColumns(isDiff, shown) {
  const nameCell = (row, titles) => {
    const cell = partCell(row, titles, row.data ? row.index : -1);
    if (row.index === shown) cell.setAttribute('aria-current', true);
    if (row.hasChanged) cell.append(el('b.tag.warning', null, 'changed'));
    return cell;
  };
  return [
    {title: 'Capture', width: '28%', name: ({title}) => title, key: ({title}) => title,
      cell: nameCell},
    isDiff && changeColumn('Used', 'used'),
    isDiff && changeColumn('Allocated', 'allocated'),
    {title: 'Verdict', type: 'prose', key: ({verdict}) => verdict, cell: ({verdict}) => verdict},
  ];
}

// `shown` is the index of the part below it.
export function partsOverview(whole, shown) {
  const rows = byConcern(whole.parts);
  const isDiff = whole.kind === 'diff';
  const count = (test) => rows.filter(test).length;
  const summary = isDiff
    ? ` ${showCount(count(({hasChanged}) => hasChanged))} of ` +
      `${plural(count(({data}) => data), 'pair')} changed`
    : ` ${showCount(count(({tone}) => tone === 'bad'))} of ${showCount(rows.length)} with a fault`;
  const table = new Table('parts', PARTS_LISTED, ['parts']);
  address.watch(['parts'], () => table.show(partColumns(isDiff, shown),
    rows.filter(searchOf('parts', ({name, file, verdict}) => [name, file, verdict]))));
  return [
    whole.verdict && banner('whole', whole),
    card('parts', ['Captures', dim(summary)], rows.length > PARTS_LISTED && searchBox('parts'),
      table.node),
  ];
}
