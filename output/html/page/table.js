// A sortable table that shows one page of its rows at a time.
//
// A column is {title, cell(row, names), key(row), type, width, isMinor}. `names` are the `name` of
// the first column for each row on the page. Without a key a column cannot be sorted. The type is
// a class for its cells, and a 'number' column sorts from the largest. In a narrow window the minor
// cells go on a second line.
import {address} from './address.js';
import {el, fill} from './dom.js';
import {showCount} from './format.js';

const collator = new Intl.Collator('en', {numeric: true});

function sortRows(rows, column, descending) {
  let keys = rows.map(column.key);
  if (typeof keys[0] === 'string') {
    // Comparing texts is slow, and few of them differ.
    const ranks = new Map([...new Set(keys)].sort(collator.compare).map((key, i) => [key, i]));
    keys = keys.map((key) => ranks.get(key));
  }
  const sign = descending ? -1 : 1;
  return Array.from(rows.keys()).sort((a, b) => sign * (keys[a] - keys[b])).map((i) => rows[i]);
}

function classesOf({type = 'text', isMinor}) {
  return isMinor ? `${type}.minor` : type;
}

function cellOf(column, row, names) {
  const content = column.cell(row, names);
  const title = typeof content === 'string' && content ? content : null;
  return el(`td.${classesOf(column)}`, {title, 'data-title': column.title}, content);
}

export function textColumn(title, width, key, more) {
  return {title, width, key, cell: key, isMinor: true, ...more};
}

export function numberColumn(title, key, show, more) {
  return {title, type: 'number', width: '96px', key, cell: (row) => show(key(row), row), ...more};
}

export class Table {
  // The address holds its order and page. When the reader changes one of the `keys`, the rows are
  // others, so it goes back to the first page.
  constructor(id, pageSize, keys = []) {
    Object.assign(this, {pageSize, sortKey: `${id}-sort`, pageKey: `${id}-page`, columns: null});
    this.head = el('tr');
    this.body = el('tbody');
    this.position = el('span', {'aria-live': 'polite'});
    this.previous = el('button', {onclick: () => this.turn(-1)}, 'Previous');
    this.next = el('button', {onclick: () => this.turn(1)}, 'Next');
    this.pager = el('div.pager', null, this.position, this.previous, this.next);
    this.node = el('div', null,
      el('table.rows', null, el('thead', null, this.head), this.body), this.pager);

    address.tie(this.pageKey, [...keys, this.sortKey]);
    address.watch([this.sortKey], () => this.columns && this.arrange());
    address.watch([this.pageKey], () => this.columns && this.showPage());
  }

  // A column that is null or false is left out.
  show(columns, rows, whenEmpty = 'Nothing.') {
    Object.assign(this, {columns: columns.filter(Boolean), given: rows, whenEmpty});
    fill(this.head, this.columns.map((column) => el(`th.${classesOf(column)}`,
      {scope: 'col', style: {width: column.width || 'auto'}},
      column.key ? el('button', {onclick: () => this.sortBy(column)}, column.title)
        : column.title)));
    this.arrange();
    return this.node;
  }

  // The address has the title of the column, after a minus if it descends.
  sortBy({title, type}) {
    const orders = type === 'number' ? [`-${title}`, title] : [title, `-${title}`];
    address.set({[this.sortKey]: orders[address.get(this.sortKey) === orders[0] ? 1 : 0]});
  }

  arrange() {
    const order = address.get(this.sortKey) || '';
    const descending = order.startsWith('-');
    const sorted = this.columns.find(({title, key}) => key && title === order.replace(/^-/, ''));
    this.columns.forEach((column, i) => this.head.children[i].setAttribute('aria-sort',
      column !== sorted ? 'none' : descending ? 'descending' : 'ascending'));
    this.rows = sorted ? sortRows(this.given, sorted, descending) : this.given;
    this.showPage();
  }

  // Pages count from 1.
  nearestPage(page) {
    return Math.max(1, Math.min(page || 1, Math.ceil(this.rows.length / this.pageSize)));
  }

  turn(pages) {
    address.set({[this.pageKey]: this.nearestPage(this.page + pages)});
  }

  showPage() {
    const {columns, rows, pageSize} = this;
    this.page = this.nearestPage(parseInt(address.get(this.pageKey)));
    const start = (this.page - 1) * pageSize;
    const shown = rows.slice(start, start + pageSize);
    const names = columns[0].name ? shown.map(columns[0].name) : [];
    const end = start + shown.length;

    fill(this.body,
      shown.map((row) => el('tr', null, columns.map((column) => cellOf(column, row, names)))),
      !rows.length && el('tr', null, el('td.empty', {colspan: columns.length}, this.whenEmpty)));
    fill(this.position, `${showCount(start + 1)}–${showCount(end)} of ${showCount(rows.length)}`);
    // Not `disabled`, which would drop the keyboard's focus.
    this.previous.setAttribute('aria-disabled', start === 0);
    this.next.setAttribute('aria-disabled', end === rows.length);
    this.pager.hidden = rows.length <= pageSize;
  }
}
