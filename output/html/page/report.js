// The page of one capture.
import {closeDetails} from './details.js';
import {el, fill, menu} from './dom.js';
import {flameCard} from './flame.js';
import {capitalised, plural, showCount, showDuration, showTally, signedSize} from './format.js';
import {heading, notesOf} from './heading.js';
import {Choice, History} from './history.js';
import {inspectAddressed} from './inspect.js';
import {mapCard} from './map.js';
import {ResourceTable} from './resources.js';
import {sectionCards} from './sections.js';
import {summary} from './summary.js';
import {timelineCard} from './timeline.js';

function aboutOf(data) {
  return data.records('about')[0];
}

function describeChoice(history, {since, stop}) {
  if (!since) {
    return [
      stop !== history.leaked && el('span.dim', null, history.place(stop)),
      el('span', null, showTally(stop.allocations, 'allocation')),
      el('span', null, showTally(stop.resources, 'resource')),
    ];
  }
  const change = (role) => signedSize(stop[role].bytes - since[role].bytes);
  return [
    el('span.dim', null, `${history.place(since)} to ${history.place(stop)}`),
    el('span', null, change('allocations'), ' in allocations'),
    el('span', null, change('resources'), ' in resources'),
    el('span.dim', {title: 'Allocations, buffers and images, with those that are gone again'},
      `${showCount(stop.created - since.created)} created`),
  ];
}

// Stays at the top of the window while the sections that follow the choice scroll by.
function choiceBar(history, choice) {
  const named = history.stops.flatMap((stop) => stop.marks).map(({stop, title}) => ({stop, title}));
  if (history.leaked.allocations.count + history.leaked.resources.count +
      history.leaked.apart.count) {
    named.push({stop: history.leaked, title: 'leaked objects'});
  }
  const picker = menu('Moment',
    [...named.map(({title}, i) => [i, capitalised(title)]), [-1, '']],
    (i) => choice.set(named[i].stop));
  const other = Object.assign(picker.lastChild, {disabled: true, hidden: true});
  const text = el('p', {'aria-live': 'polite'});

  choice.follow(() => {
    const picked = named[picker.value];
    other.textContent = choice.since ? 'A range' : 'A moment';
    if (choice.since || !picked || picked.stop !== choice.stop) {
      picker.value = choice.since ? -1 : named.findIndex(({stop}) => stop === choice.stop);
    }
    fill(text, describeChoice(history, choice));
  });
  return el('nav', {id: 'choice'}, picker, text);
}

function samplingNote({first, last, stops}) {
  const moments = last.position - first.position + 1;
  return stops.length - first.index < moments && el('p', null,
    `The timeline holds ${showCount(stops.length)} of the ${showCount(moments)} moments between ` +
    'events: the peak, and the highs and lows of each slice. The figures at each are exact. ' +
    'Objects that came and went between two of them are in no list.');
}

export function reportTitle(data) {
  const {program, pid, file} = aboutOf(data);
  return `${program || 'A program'}${pid ? ` (pid ${pid})` : ''}: ${file}`;
}

export function reportPage(data) {
  const about = aboutOf(data);
  const history = new History(data);
  const choice = new Choice(history);
  const {frame, position} = history.last;
  const hasStacks = Boolean(about.hasStacks);
  // A leak inside a block leaves the heaps level.
  const layers = about.resourcesGrow ? 'families' : 'heaps';
  const objects = new ResourceTable(history, choice, hasStacks);
  choice.listen(closeDetails);
  queueMicrotask(() => inspectAddressed(history));
  return [
    heading(data, about.program || about.file.split('/').pop(), [
      about.gpu, about.driver, showDuration(about.duration), frame && plural(frame, 'frame'),
      plural(position, 'event'), about.pid && `pid ${about.pid}`, about.file,
    ]),
    summary(data, history, objects),
    el('div', null, timelineCard(history, choice, layers),
      choiceBar(history, choice), mapCard(history, choice),
      objects.node, flameCard(history, choice, hasStacks)),
    el('div.sections', null, sectionCards(data, 'detail')),
    el('footer', {id: 'notes'}, samplingNote(history), notesOf(data, 'plain', 'faint')),
  ];
}
