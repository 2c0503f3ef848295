// The details of one object: what it is, where it lies or what lies in it, and its life.
import {detailsPanel, factList, openDetails} from './details.js';
import {dim, el, swatch} from './dom.js';
import {exactSize, plural, showBytes, showCount, showShare, size} from './format.js';
import {Layouts, spanTitle} from './layout.js';
import {MOMENT_KEYS} from './moments.js';
import {nameButton, siteAndSource} from './names.js';
import {Table, numberColumn} from './table.js';
import {describeFate, describeUse} from './use.js';

const MOST_ALIASES_NAMED = 20;

export function inspect(item) {
  openDetails(item.life);
}

// `titles` are those of the items that are shown with it.
export function inspectButton(item, titles, color = item.color) {
  const button = nameButton(item.title, titles, color, () => inspect(item));
  button.classList.toggle('dim', !item.name);
  return button;
}

// {time, frame} of an event of a life. Its tick is later, where ticks have been dropped.
function eventOf(item, tick, timeLead, frameLead) {
  const {ticks, about} = item.history;
  const frame = about.step === 'frame' && ticks.step[tick] - item.ofLife(frameLead);
  return {time: ticks.time[tick] - item.ofLife(timeLead), frame};
}

// The objects of a sum had been created by then.
export function birthOf(item) {
  return eventOf(item, item.ofLife('born'), 'birthLead', 'birthFrameLead');
}

// Null for a sum, and for what is not known to have ended.
export function deathOf(item) {
  return item.id && (item.end === 'destroyed' || item.end === 'leaked')
    ? eventOf(item, item.history.died(item.life), 'deathLead', 'deathFrameLead') : null;
}

function aliasLinks(layouts, item) {
  const {spans} = layouts.of(item.memory);
  const own = spans.find((span) => span.item.life === item.life);
  const others = !own ? [] : spans.filter((span) =>
    span.item.life !== item.life && span.offset < own.end && own.offset < span.end);
  const more = others.length - MOST_ALIASES_NAMED;
  return others.length > 0 && [
    others.slice(0, MOST_ALIASES_NAMED).map((span) => inspectButton(span.item, [])),
    more > 0 &&
      el('button.link', {onclick: () => inspect(item.memory)}, `and ${showCount(more)} more`),
  ];
}

function resourceFacts(layouts, item, isLive) {
  const {memory, shape} = item;
  const touched = item.ofLife('touched');
  return [
    ['Category', shape.role === 'resources' && item.category.name],
    ['Memory', memory ? inspectButton(memory, [])
      : item.id && shape.role === 'resources' && 'none'],
    ['Offset', item.ofPhase('offset') >= 0 && exactSize(item.ofPhase('offset'))],
    ['Aliases', isLive && memory && aliasLinks(layouts, item)],
    ['Use now', isLive && describeUse(item, layouts.tick)],
    ['Use in its life', describeFate(item)],
    ['Touched', touched >= 0 && exactSize(touched)],
  ];
}

function memoryFacts(layouts, memory) {
  const {gaps, isWhole} = layouts.of(memory);
  const {owned, bytes, category: {name}} = memory;
  if (memory.shape.role !== 'allocations') return [];
  if (name !== 'slack') return [[name === 'opaque' ? 'Opaque' : 'Imported', exactSize(owned)]];
  const largest = gaps.reduce((most, {offset, end}) => Math.max(most, end - offset), 0);
  return [
    ['Used', `${exactSize(bytes - owned)}, ${showShare(bytes - owned, bytes)}`],
    ['Slack', owned > 0 && exactSize(owned)],
    ['Gaps', isWhole && owned > 0 &&
      `${showCount(gaps.length)}, the largest ${showBytes(largest)}`],
  ];
}

function contentsTable(table, layouts, memory) {
  return table.show([
    {title: 'Contents', name: spanTitle, key: spanTitle,
      cell: ({item}, titles) => item ? inspectButton(item, titles) : dim('slack')},
    numberColumn('Offset', ({offset}) => offset, (offset) => size(offset), {isMinor: true}),
    numberColumn('Size', ({offset, end}) => end - offset, (bytes) => size(bytes)),
  ], layouts.contentsOf(memory));
}

function describeItem(moments, table, life) {
  const {history} = moments;
  const {tick, title} = moments.chosen.at;
  const item = history.itemOf(life, tick);
  const isLive = item.id > 0 && history.covers(item.phase, tick);
  const layouts = new Layouts(history, isLive ? tick : item.ofPhase('from'));
  const [birth, death] = [birthOf(item), deathOf(item)];
  const handle = ['handleHigh', 'handleLow'].map((half) => item.ofLife(half).toString(16));
  const content = [
    el('p.dim', null, !item.id ? `A sum of ${plural(item.count, 'similar object')}.`
      : isLive ? `As it was at ${title}.` : `It was not live at ${title}.`),
    factList([
      ['Kind', item.shape.kind],
      ['Size', exactSize(item.bytes)],
      ['Details', item.shape.description],
      ['Made in', siteAndSource(item.stack)],
      ['Heap', item.shape.heap],
      ...item.shape.isMemory ? memoryFacts(layouts, item) : resourceFacts(layouts, item, isLive),
      ['Created', (item.id ? '' : 'by ') + moments.describeEvent(birth)],
      ['End', death ? `${item.end} at ${moments.describeEvent(death)}` : item.end],
      ['Thread', item.textOfLife('thread')],
      ['Handle', item.id > 0 && el('code', null,
        `0x${(handle[0] + handle[1].padStart(8, '0')).replace(/^0+(?=.)/, '')}`)],
    ]),
    item.id > 0 && item.shape.isMemory > 0 && contentsTable(table, layouts, item),
  ];
  return {title: [swatch(item.color), item.title], content, stack: item.stack};
}

export function objectDetails(moments) {
  const table = new Table('contents', 10, ['open']);
  return detailsPanel((key) => /^\d+$/.test(key) && key < moments.history.lives.length &&
    describeItem(moments, table, Number(key)), MOMENT_KEYS);
}
