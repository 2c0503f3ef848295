// The top of a report: figures, largest resources, heaps and faults. The command works these out,
// so they are exact whatever the page leaves out.
import {addressed, exactSize, factList, openDetails, openPanel} from './details.js';
import {card, el, meter, nameText, swatch} from './dom.js';
import {plural, showShare, size} from './format.js';
import {tiles} from './heading.js';
import {inspect} from './inspect.js';
import {HEAPS, TONES, describe, nameButton} from './objects.js';
import {sectionCards} from './sections.js';
import {usePhrase} from './use.js';

const FAILURES_LISTED = 3;

function heapsOf(data) {
  return data.records('heaps')
    .map((heap) => ({...heap, color: `heap-${heap.heap}`}))
    .filter((heap) => heap.capacity || heap.peak);
}

function figureTiles(data, history) {
  const list = data.records('headlines')
    .map((headline) => ({...headline, tone: TONES[headline.tone]}));
  const [{allocated, slack, opaque}] = data.records('moment');
  if (opaque) {
    list.splice(1, 0, {title: 'Opaque', figure: size(opaque),
      remark: 'under buffers that span shared blocks, so its use cannot be seen'});
  }
  if (allocated) {
    list.splice(1, 0, {
      title: 'Slack', figure: size(slack),
      remark: `${showShare(slack, allocated)} of what is allocated at ` +
        history.asked.marks[0].title,
    });
  }
  return tiles(list);
}

function row(...cells) {
  return el('li', null, cells);
}

function andMore(count, noun) {
  return count > 0 && el('p.dim.more', null, `and ${plural(count, `more ${noun}`)}`);
}

function largestCard(data, history) {
  const [{resources: count}] = data.records('moment');
  const objects = data.records('largest');
  const open = (object) => {
    const moment = history.at(history.asked);
    if (moment.find(object.id)) inspect(moment, moment.find(object.id));
    else openDetails(object, {});
  };
  return card('largest', ['Largest resources',
    el('span.dim', null, ` at ${history.asked.marks[0].title}`)], null,
  el('ol.rows.ranking', null, objects.map((object, i) => row(
    nameButton(object, addressed(`largest-${i}`, () => open(object))),
    el('span.dim', {title: describe(object)}, object.shape.description || object.shape.kind),
    history.useStep ? el('span.use', null, usePhrase(object))
      : meter(object.shape.color, object.bytes, objects[0].bytes),
    size(object.bytes)))),
  count ? andMore(count - objects.length, 'resource') : el('p.empty', null, 'None.'));
}

function heapCard(data, history) {
  return card('heaps', ['Heaps', el('span.dim', null, ` at ${history.asked.marks[0].title}`)], null,
    el('ul.heaps', null, heapsOf(data).map((heap) => row(
      el('span', null, swatch(heap.color), heap.title),
      el('span', null, el('b', null, size(heap.allocated)),
        el('span.dim', null, ' of ', heap.capacity ? size(heap.capacity) : 'an unknown size')),
      meter(heap.capacity && heap.allocated > heap.capacity ? 'bad' : heap.color, heap.allocated,
        heap.capacity || heap.peak),
      el('small.dim', null, size(heap.used), ' used'),
      el('small.dim', null, 'own peak ', size(heap.peak))))));
}

function failureCard(data, history, show) {
  const failures = data.records('failures');
  return failures.length > 0 && card('failures', 'Failed allocations',
    show(history.stops[failures[0].index], 'What was live'),
    el('ol.rows.origins', null, failures.slice(0, FAILURES_LISTED).map((failure, i) => {
      const stop = history.stops[failure.index];
      const {stack} = failure;
      const what = failure.is_allocation ? `${HEAPS[failure.heap]} heap` : failure.command;
      const request = failure.is_allocation ?
        [['Size', exactSize(failure.bytes)], ['Heap', HEAPS[failure.heap]]] : [];
      const facts = factList([
        ['Call', failure.command], ['Result', failure.result], ['Reason', failure.reason],
        ...request, ['When', history.place(stop)], ['Allocated', exactSize(stop.allocations.bytes)],
      ]);
      return row(el('button.name', {
        onclick: addressed(`failure-${i}`,
          () => openPanel(`${failure.amount} failed`, facts, stack)),
      }, swatch('failure'), nameText(`${what} at ${history.place(stop)}`)),
      failure.bytes ? size(failure.bytes) : el('span', null, failure.amount),
      el('small.dim', null, stack.site ? `${failure.reason}: ${stack.site}` : failure.reason));
    })), failures.length > FAILURES_LISTED && el('p.dim.more', null, 'and more on the timeline'));
}

// `objects` is the table of objects.
export function summary(data, history, objects) {
  const show = (stop, label, role) =>
    el('button', {onclick: () => objects.listAll(stop, role)}, label);
  const listAll = ({stop, shape}) =>
    show(history[stop], 'List all', shape.role === 'apart' ? shape.role : null);
  const advice = sectionCards(data, 'advice');
  const faults = [...sectionCards(data, 'problem', listAll), failureCard(data, history, show)]
    .filter(Boolean);
  // A list of advice has the faults beside it, so that it cannot push them out of sight.
  const isList = advice.some((node) => node.querySelector('.entry'));
  return [
    figureTiles(data, history),
    isList ? el('div.overview', null, advice, faults.length > 0 && el('div.beside', null, faults))
      : advice,
    el('div.overview', null, !isList && faults, largestCard(data, history),
      heapCard(data, history)),
  ];
}
