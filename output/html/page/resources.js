// The table of what was live at the chosen moment, or of what changed in the chosen range.
import {card, el, fill, menu, searchBox} from './dom.js';
import {plural, showCount, showDuration, showTally, signedSize, size} from './format.js';
import {linkTo} from './inspect.js';
import {ROLE_NOUNS, leftOutNotice} from './notice.js';
import {describe, groupBy, matchesWords, tallyOf, titleOf} from './objects.js';
import {RolePicker} from './roles.js';
import {Table} from './table.js';

const GROUP_KEYS = {
  name: (object) => (object.name || '').replace(/\d+/g, '#'),
  site: (object) => object.stack.site,
  kind: (object) => object.shape.kind,
  format: (object) => object.shape.format,
  heap: (object) => object.shape.heap,
};

// An entry is {object, moment, bytes}, and in a range also has `change`.
function entryColumns({isRange, hasSites, role}) {
  const text = (title, width, of) =>
    ({title, width, key: (entry) => of(entry) || '', cell: of});
  const memory = ({object, moment}) => {
    const host = moment.find(object.host);
    return host ? titleOf(host) : object.host ? `#${object.host}` : '';
  };
  return [
    {title: 'Name', width: '18%', key: ({object}) => titleOf(object),
      cell: ({object, moment}) => linkTo(moment, object)},
    isRange && text('Change', '7.5%', (entry) => entry.change),
    {title: 'Size', type: 'number', width: '9.5%', key: (entry) => entry.bytes,
      cell: (entry) => (isRange ? signedSize : size)(entry.bytes)},
    text('Kind', 'auto', ({object}) => describe(object)),
    text('Heap', '7.5%', ({object}) => object.shape.heap),
    role !== 'allocations' && !isRange && text('Memory', '12%', memory),
    hasSites && text('Site', '21%', ({object}) => object.stack.site),
    {title: 'Created', type: 'number', width: '8.5%', key: ({object}) => object.id,
      cell: ({object}) => showDuration(object.time)},
  ].filter(Boolean);
}

function groupColumns(grouping, isRange, open) {
  const titleFor = (group) => group.key || `(no ${grouping})`;
  const counted = (title, count) =>
    ({title, type: 'number', width: '10%', key: count, cell: (group) => showCount(count(group))});
  const having = (change) => (group) =>
    group.entries.filter((entry) => entry.change === change).length;
  return [
    {title: grouping[0].toUpperCase() + grouping.slice(1), key: titleFor, cell: (group) =>
      el('button.name', {title: 'List them', onclick: () => open(group.key)}, titleFor(group))},
    ...isRange ? [counted('New', having('new')), counted('Gone', having('gone'))]
      : [counted('Count', (group) => group.entries.length)],
    {title: 'Size', type: 'number', width: '12%', key: (group) => group.bytes,
      cell: (group) => (isRange ? signedSize : size)(group.bytes)},
  ];
}

class ResourceTable {
  constructor(history, choice, hasSites) {
    Object.assign(this, {history, choice, hasSites});
    this.settings = {grouping: '', group: null, words: []};
    this.roles = new RolePicker({apart: 'Other'}, () => this.change({}));
    this.table = new Table(12);
    this.subtitle = el('span.dim');
    this.notice = el('div');
    this.status = el('p.status', {'aria-live': 'polite'});
    choice.follow(() => this.change({}));
  }

  entries() {
    const {history, choice: {since, stop}, settings: {role, words, grouping, group}} = this;
    const moment = history.at(stop);
    const all = since ? history.changes(since, stop, role).sort((a, b) => b.bytes - a.bytes)
      : moment.byRole[role].map((object) => ({object, moment, bytes: object.bytes}));
    return all.filter(({object}) => matchesWords(object, words) &&
      (group === null || (GROUP_KEYS[grouping](object) || '') === group));
  }

  showRows(entries) {
    const {role, grouping, group} = this.settings;
    const isRange = Boolean(this.choice.since);
    if (!grouping || group !== null) {
      this.table.show(entryColumns({isRange, role, hasSites: this.hasSites}), entries);
      return;
    }
    const groups = Array.from(groupBy(entries, ({object}) => GROUP_KEYS[grouping](object) || ''),
      ([key, members]) => ({key, entries: members, bytes: tallyOf(members).bytes}));
    this.table.show(groupColumns(grouping, isRange, (key) => {
      this.change({group: key});
      this.status.querySelector('button').focus();
    }), groups.sort((a, b) => b.bytes - a.bytes));
  }

  change(settings) {
    const {history, choice: {since, stop}} = this;
    const {role, grouping, group} =
      Object.assign(this.settings, settings, {role: this.roles.roleFor(since, stop)});
    const entries = this.entries();
    const tally = tallyOf(entries);
    this.showRows(entries);
    fill(this.subtitle, since ? ' that changed in the range' : ` ${history.phrase(stop)}`);
    fill(this.notice, [since, stop].map((end) => end && leftOutNotice(history.at(end), [role])));
    fill(this.status, 'Listed: ',
      since ? [signedSize(tally.bytes), ` in ${plural(tally.count, 'change')}`]
        : showTally(tally, ROLE_NOUNS[role]),
      group !== null && [group ? ` with the ${grouping} ${group} ` : ` with no ${grouping} `,
        el('button', {onclick: () => this.change({group: null})}, 'Back to the groups')]);
  }
}

export function resourceCard(history, choice, hasSites) {
  const view = new ResourceTable(history, choice, hasSites);
  const groupings = Object.keys(GROUP_KEYS).filter((key) => hasSites || key !== 'site');
  return card('resources', ['Objects', view.subtitle], [
    view.roles.node,
    menu('Grouping', [['', 'Not grouped'], ...groupings.map((key) => [key, `By ${key}`])],
      (grouping) => view.change({grouping, group: null})),
    searchBox('Filter', (words) => view.change({words})),
  ], view.notice, view.status, view.table.node);
}
