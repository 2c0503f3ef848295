// A sortable table that shows one page of its rows at a time.
//
// A column is {title, cell(row), key(row), type, width, isMinor}. Without a key it cannot be
// sorted. The type is a class for its cells; a 'number' column sorts from the largest. A narrow
// window leaves out the minor ones.
import {el, fill} from './dom.js';
import {showCount} from './format.js';

const collator = new Intl.Collator('en', {numeric: true});

function sortRows(rows, column, descending) {
  let keys = rows.map(column.key);
  if (column.type !== 'number') {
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

export class Table {
  constructor(pageSize) {
    this.pageSize = pageSize;
    this.order = null; // {title, descending}; null keeps the rows as they were given.
    this.head = el('tr');
    this.body = el('tbody');
    this.position = el('span', {'aria-live': 'polite'});
    this.previous = el('button', {onclick: () => this.turn(-1)}, 'Previous');
    this.next = el('button', {onclick: () => this.turn(1)}, 'Next');
    this.pager = el('div.pager', null, this.position, this.previous, this.next);
    this.node = el('div', null,
      el('div.scroll', null, el('table', null, el('thead', null, this.head), this.body)),
      this.pager);
  }

  show(columns, rows, whenEmpty = 'Nothing.') {
    Object.assign(this, {columns, given: rows, whenEmpty});
    fill(this.head, columns.map((column) => el(`th.${classesOf(column)}`,
      {scope: 'col', style: {width: column.width || 'auto'}},
      column.key ? el('button', {onclick: () => this.sortBy(column)}, column.title)
        : column.title)));
    this.arrange();
    return this.node;
  }

  sortBy(column) {
    const again = this.order && this.order.title === column.title;
    const descending = again ? !this.order.descending : column.type === 'number';
    this.order = {title: column.title, descending};
    this.arrange();
  }

  arrange() {
    const {order} = this;
    const sorted = order && this.columns.find((column) => column.title === order.title);
    this.columns.forEach((column, i) => this.head.children[i].setAttribute('aria-sort',
      column !== sorted ? 'none' : order.descending ? 'descending' : 'ascending'));
    this.rows = sorted ? sortRows(this.given, sorted, order.descending) : this.given;
    this.start = 0;
    this.turn(0);
  }

  turn(pages) {
    const {columns, rows, pageSize} = this;
    const start = this.start + pages * pageSize;
    if (pages && (start < 0 || start >= rows.length)) return;
    const end = Math.min(start + pageSize, rows.length);
    this.start = start;

    fill(this.body, rows.slice(start, end).map((row) => el('tr', null, columns.map((column) => {
      const content = column.cell(row);
      const title = typeof content === 'string' && content ? content : null;
      return el(`td.${classesOf(column)}`, {title}, content);
    }))), !rows.length && el('tr', null, el('td.empty', {colspan: columns.length},
      this.whenEmpty)));
    fill(this.position, `${showCount(start + 1)}–${showCount(end)} of ${showCount(rows.length)}`);
    // Not `disabled`, which would drop the keyboard's focus.
    this.previous.setAttribute('aria-disabled', start === 0);
    this.next.setAttribute('aria-disabled', end === rows.length);
    this.pager.hidden = rows.length <= pageSize;
  }
}
