// The findings, their short ranked list, and the way from each to its objects. The page knows none
// of them by name. The address has the one whose objects are shown under `finding`.
import {address, withoutKeys} from './address.js';
import {foldedStack} from './details.js';
import {card, el, fill, jumpTo} from './dom.js';
import {plural, showCount} from './format.js';
import {RunningTotal, greatest, lastOfGreatest} from './lists.js';
import {keysOfChoice} from './moments.js';
import {nameText, siteAndSource, sourceOf} from './names.js';

const RANKED = 5;       // Findings in the short list, until it is opened.
const MOST_RIVALS = 20; // A site is cut so that it differs from those of so many other entries.

export class Findings {
  // `filterKeys` are those of the address that could hide a finding's objects.
  constructor(moments, filterKeys) {
    const {data} = moments.history;
    const titles = data.records('highlightTitles');
    Object.assign(this, {moments, filterKeys, history: moments.history});
    this.ranked = data.records('highlights')
      .map((one, i) => ({...one, ...titles[i], key: `r${i}`}));
    this.elements = data.records('elements').map((one, i) => ({...one, index: i, key: `e${i}`}));
    const {id: ids = []} = data.columns('members');
    let at = 0;
    this.subjects = data.records('subjects')
      .map((subject) => ({...subject, ids: ids.slice(at, at += subject.members)}));
  }

  // The lives of a finding's objects; or, where those are not known one by one, the lives of its
  // example's kind and site. Null if it is not about objects.
  livesOf({ids, shape, stack, tick}) {
    const {history} = this;
    if (ids.length) {
      return Array.from(ids, (id) => history.lifeWithId(id)).filter((life) => life !== undefined);
    }
    if (!shape) return null;
    return Array.from({length: history.lives.length}, (_, life) => life).filter((life) =>
      history.data.stacks[history.lives.stack[life]].site === stack.site &&
      (tick < 0 || history.lives.born[life] <= tick && tick < history.died(life)) &&
      history.isObject(life) && history.itemOf(life, tick).shape.kind === shape.kind);
  }

  // {finding, subject, lives} for a key, or null. The last answer is kept.
  find(key) {
    if (!this.found || this.found.key !== key) {
      const finding = [...this.ranked, ...this.elements].find((one) => one.key === key);
      const subject = finding && this.subjects[finding.subject];
      this.found = {key, finding, subject, lives: subject ? this.livesOf(subject) : null};
    }
    return this.found.finding ? this.found : null;
  }

  get chosen() {
    return this.find(address.get('finding'));
  }

  // The moment at which these lives have the most. A named one is preferred.
  fullestMoment(lives) {
    const {history, moments} = this;
    const {from, span, owned, count} = history.phases;
    const total = new RunningTotal(history.ticks.length);
    for (const life of lives) {
      for (let phase = history.firstPhase[life]; phase < history.firstPhase[life + 1]; phase++) {
        total.add(from[phase], span[phase], owned[phase] + count[phase]);
      }
    }
    const totals = total.totals();
    const rivals = [moments.chosen.at, ...moments.marks.map((mark) => moments.ofMark(mark)),
      moments.ofTick(lastOfGreatest(totals))];
    return greatest(rivals, ({tick}) => totals[tick]);
  }

  follow(finding) {
    const {subject, lives} = this.find(finding.key);
    const moment = subject && subject.tick >= 0 ? this.moments.ofTick(subject.tick)
      : lives ? this.fullestMoment(lives) : this.moments.chosen.at;
    address.go({
      ...withoutKeys([...this.filterKeys, 'open']), ...keysOfChoice(moment), finding: finding.key,
    });
    jumpTo('objects');
  }

  // Offsets say little, so the ranked list shows a site only if it has a name.
  entry(finding, others) {
    const {lead, title, text, stack, tone, subject} = finding;
    const hasSite = stack.site && (stack.isNamed || !this.ranked.includes(finding));
    const content = [
      el('span.lead', null, el('b', null, lead), title && el('span.kind', null, title)),
      el('span', null, text, hasSite && el('small.dim', {title: siteAndSource(stack)},
        nameText(stack.site, others.slice(0, MOST_RIVALS).map((other) => other.stack.site)),
        stack.top.file && el('span', null, sourceOf(stack.top)))),
    ];
    return subject < 0 && !stack.site ? el(`div.entry.${tone}`, null, content)
      : el(`button.entry.${tone}`, {onclick: () => this.follow(finding)}, content);
  }
}

// Says what the chosen finding is, in all the words that the report has for it.
export function findingBanner(findings) {
  const node = el('div.finding');
  address.watch(['finding'], () => {
    const {finding, subject, lives} = findings.chosen || {};
    node.hidden = !finding;
    if (!finding) return;
    const fuller = finding.title !== undefined && findings.elements.find((element) =>
      subject && element.subject === finding.subject && element.section === finding.section &&
      element.lead === finding.lead);
    const missing = subject && subject.ids.length ? subject.ids.length - lives.length : 0;
    fill(node,
      el('p', null, el('b', null, [finding.title, finding.lead].filter(Boolean).join(' ')), ' ',
        (fuller || finding).text),
      lives && !subject.ids.length && el('p.dim', null, subject.shape.kind === 'descriptor set'
        ? 'Descriptor sets are not listed one by one.'
        : 'The list has all objects of this kind from this site.'),
      subject && subject.isCut > 0 && el('p.dim', null,
        `There are too many of these, so the list has only ${showCount(lives.length)}.`),
      missing > 0 && !subject.isCut && el('p.dim', null,
        `The list lacks ${plural(missing, 'object')} of these, ` +
        'as the page has only sums of short lives, and no descriptor sets.'),
      foldedStack(finding.stack, false),
      el('div.controls', null,
        lives && el('button', {onclick: () => jumpTo('map')}, 'Show on the map'),
        el('button', {onclick: () => address.go({finding: null})}, 'Leave this finding')));
  });
  return node;
}

// The first of some entries, and a button for the others. The address lists the open ones.
export function shortList(findings, id, entries, first) {
  const count = entries.length;
  const openLists = () => (address.get('more') || '').split(',').filter(Boolean);
  const list = el('div.entries');
  const button = el('button.link.more', {onclick: () => {
    const others = openLists().filter((one) => one !== id);
    address.set({more: (openLists().includes(id) ? others : [...others, id]).join(',') || null});
  }});
  address.watch(['more'], () => {
    const isOpen = openLists().includes(id);
    const length = isOpen || count <= first + 1 ? count : first;
    if (length !== list.children.length) {
      fill(list, entries.slice(0, length).map((entry) => findings.entry(entry, entries)));
    }
    fill(button, isOpen ? 'Show fewer' : `and ${showCount(count - first)} more`);
  });
  return [list, count > first + 1 && button];
}

export function rankedCard(findings) {
  const {ranked, history} = findings;
  return card('ranked', 'Most at stake',
    el('button.link', {onclick: () => jumpTo('sections')}, 'The full report'),
    ranked.length ? shortList(findings, 'ranked', ranked, RANKED)
      : el('p.dim', null, 'No group of objects stands out.'),
    !history.about.hasUse && el('p.dim.advice', null,
      'To see what the GPU never uses, record with ', el('code', null, 'vkrmv run --use'), '.'),
    history.about.hasStacks > 0 && !history.hasSymbols &&
      el('p.dim.advice', null, 'Most sites show as offsets, as the program has no symbols.'));
}
