// The table of what was live at the chosen moment, or of what changed in the chosen range.
import {address} from './address.js';
import {card, el, fill, filterWords, menu, nameText, searchBox} from './dom.js';
import {
  capitalised, plural, showCount, showDuration, showTally, signedSize, size,
} from './format.js';
import {CHANGES} from './history.js';
import {inspect} from './inspect.js';
import {sharedBytes} from './layout.js';
import {ROLE_NOUNS, leftOutNotice} from './notice.js';
import {
  describe, groupBy, maskNumbers, matchesWords, nameButton, tallyOf, titleOf,
} from './objects.js';
import {RolePicker} from './roles.js';
import {Table} from './table.js';
import {useOf} from './use.js';

const GROUP_KEYS = {
  name: (object) => object.name,
  'similar name': (object) => maskNumbers(object.name),
  site: (object) => object.stack.site,
  kind: (object) => object.shape.kind,
  format: (object) => object.shape.format,
  heap: (object) => object.shape.heap,
};

// What is passing or leaked has no sign: it is not a gain or a loss of the range.
function changeSize(change, bytes) {
  if (change === 'leaked') return Object.assign(size(bytes), {className: 'gain'});
  return (!change || change === 'passing' ? size : signedSize)(bytes);
}

// An entry is {object, count, bytes}, and in a range also has `change`.
function entryColumns(history, {since, stop}, role, hasSites) {
  const text = (title, width, of, cell = of) =>
    ({title, width, isMinor: true, key: (entry) => of(entry) || '', cell});
  const memory = ({object}) => {
    const host = history.at(stop).find(object.host);
    return host ? titleOf(host) : object.host ? `#${object.host}` : 'none';
  };
  // An object that has ended is shown as it last was.
  const open = (object) => inspect(history.at(history.lastWith(object, stop)), object);
  const use = ({object}) => useOf({history, stop: history.lastWith(object, stop)}, object);
  return [
    {title: 'Name', width: '16%', key: ({object}) => titleOf(object),
      cell: ({object}) => nameButton(object, () => open(object))},
    since && {...text('Change', '7.5%', (entry) => entry.change), type: 'word', isMinor: false},
    role === 'apart' && {title: 'Count', type: 'number', width: '7%', key: ({count}) => count,
      cell: ({count}) => showCount(count)},
    {title: 'Size', type: 'number', width: '8.5%', key: (entry) => Math.abs(entry.bytes),
      cell: (entry) => changeSize(entry.change, entry.bytes)},
    history.useStep && role === 'resources' && {title: 'Last use', type: 'number', width: '8.5%',
      isMinor: Boolean(since), key: (entry) => use(entry).idle, cell: (entry) => use(entry).text},
    {...text('Kind', 'auto', ({object}) => describe(object)), type: 'prose'},
    text('Heap', '6.5%', ({object}) => object.shape.heap),
    role !== 'allocations' && !since &&
      text('Memory', '11%', memory, (entry) => nameText(memory(entry))),
    hasSites && text('Site', '18%', ({object}) => object.stack.site),
    {title: 'Created', type: 'number', width: '7.5%', isMinor: true, key: ({object}) => object.id,
      cell: ({object}) => showDuration(object.time)},
  ].filter(Boolean);
}

// A Map from each change that the entries have to their tally.
function tallyChanges(entries) {
  const groups = groupBy(entries, ({change}) => change);
  return new Map(CHANGES.filter((change) => groups.has(change))
    .map((change) => [change, tallyOf(groups.get(change))]));
}

// A group is {key, count, bytes, changes}. In a range, each change has a column.
function groupColumns(grouping, changes, open) {
  const titleFor = (group) => group.key || `(no ${grouping})`;
  const number = (title, key, cell) => ({title, type: 'number', width: '12%', key, cell});
  const changeColumn = (change) => {
    const tally = (group) => group.changes.get(change) || {count: 0, bytes: 0};
    return number(capitalised(change), (group) => Math.abs(tally(group).bytes),
      (group) => tally(group).count > 0 && [
        el('span.dim.minor', null, `${showCount(tally(group).count)} · `),
        changeSize(change, tally(group).bytes),
      ]);
  };
  return [
    {title: capitalised(grouping), key: titleFor, cell: (group) => el('button.name',
      {title: titleFor(group), onclick: () => open(group.key)}, nameText(titleFor(group)))},
    ...changes.length ? changes.map(changeColumn) : [
      number('Count', (group) => group.count, (group) => showCount(group.count)),
      number('Size', (group) => group.bytes, (group) => size(group.bytes)),
    ],
  ];
}

// Its settings are in the address: list, filter, by and group.
export class ResourceTable {
  constructor(history, choice, hasSites) {
    Object.assign(this, {history, choice, hasSites});
    this.groupings = Object.keys(GROUP_KEYS).filter((key) => hasSites || key !== 'site');
    this.roles = new RolePicker('list', {apart: 'Other'}, () => this.update());
    this.groupingMenu = menu('Grouping',
      [['', 'Not grouped'], ...this.groupings.map((key) => [key, `By ${key}`])],
      (by) => this.change({by: by || null, group: null}));
    this.filter = searchBox('filter', () => this.update());
    this.table = new Table(12);
    this.subtitle = el('span.dim');
    this.notice = el('div');
    this.status = el('p.status', {'aria-live': 'polite'});
    this.node = card('resources', ['Objects', this.subtitle],
      [this.roles.node, this.groupingMenu, this.filter], this.notice, this.status, this.table.node);
    this.node.tabIndex = -1;
    choice.follow(() => this.update());
  }

  // Shows all that a stop has, whatever was set before.
  listAll(stop, role = null) {
    address.set({list: role, filter: null, by: null, group: null});
    this.filter.value = '';
    this.choice.set(stop);
    this.node.scrollIntoView();
    this.node.focus({preventScroll: true});
  }

  change(settings) {
    address.set(settings);
    this.update();
  }

  entries(role) {
    const {history, choice: {since, stop}} = this;
    if (!since) {
      return history.at(stop).byRole[role]
        .map((object) => ({object, count: object.count, bytes: object.bytes}));
    }
    return history.changes(since, stop, role)
      .map((entry) => ({...entry, count: entry.object.count}))
      .sort((a, b) => Math.abs(b.bytes) - Math.abs(a.bytes) || a.object.id - b.object.id);
  }

  // The entries with only the bytes that each owns, so that a sum has each byte once.
  owned(entries) {
    if (this.choice.since) return entries;
    const objects = entries.map(({object}) => object);
    const shared = sharedBytes(this.history.at(this.choice.stop), objects);
    return entries.map((entry) =>
      ({...entry, bytes: entry.bytes - (shared.get(entry.object) || 0)}));
  }

  showGroups(entries, grouping) {
    const keyOf = GROUP_KEYS[grouping];
    const byKey = groupBy(this.owned(entries), ({object}) => keyOf(object));
    const groups = Array.from(byKey, ([key, members]) => {
      const {count, bytes} = tallyOf(members);
      const changes = tallyChanges(members);
      const sums = changes.size ? [...changes.values()].map((tally) => Math.abs(tally.bytes)) : [];
      return {key, count, changes, bytes: changes.size ? Math.max(...sums) : bytes};
    });
    this.table.show(groupColumns(grouping, [...tallyChanges(entries).keys()], (group) => {
      this.change({group});
      this.status.querySelector('button').focus();
    }), groups.sort((a, b) => b.bytes - a.bytes));
  }

  sums(entries, role) {
    const {history, choice: {since, stop}} = this;
    if (!since) {
      const tally = tallyOf(entries);
      const covered = tallyOf(this.owned(entries)).bytes;
      return [showTally(tally, ROLE_NOUNS[role]),
        covered < tally.bytes && [', which share memory and cover ', size(covered)]];
    }
    const sums = Array.from(tallyChanges(entries), ([change, {count, bytes}], i) =>
      [i > 0 && '; ', changeSize(change, bytes), ` in ${showCount(count)} ${change}`]);
    return [sums.length ? sums : plural(0, 'change'), !history.knowsAllBetween(since, stop) &&
      '. More may have passed: the page does not hold every moment and object of this range'];
  }

  update() {
    const {history, choice: {since, stop}} = this;
    const role =
      this.roles.roleFor(since ? history.stops.slice(since.index, stop.index + 1) : [stop]);
    const grouping = this.groupings.find((key) => key === address.get('by')) || '';
    const group = grouping ? address.get('group') : null;
    const words = filterWords('filter');
    const entries = this.entries(role).filter(({object}) => matchesWords(object, words) &&
      (group === null || GROUP_KEYS[grouping](object) === group));

    if (grouping && group === null) this.showGroups(entries, grouping);
    else this.table.show(entryColumns(history, this.choice, role, this.hasSites), entries);
    this.groupingMenu.value = grouping;
    fill(this.subtitle, since ? ' that changed in the range' : ` ${history.phrase(stop)}`);
    fill(this.notice, [since, stop].map((end) => end && leftOutNotice(history.at(end), [role])));
    fill(this.status, 'Listed: ', this.sums(entries, role),
      role === 'apart' && stop !== history.leaked &&
        '. Views, samplers, descriptor sets and the like are listed only among the leaked objects',
      group !== null && [group ? ` · ${grouping}: ${group} ` : ` · no ${grouping} `,
        el('button', {onclick: () => this.change({group: null})}, 'Back to the groups')]);
  }
}
