// The page of one capture.
import {el} from './dom.js';
import {Findings, rankedCard} from './findings.js';
import {plural, showCount, showDuration} from './format.js';
import {banner, notesOf, pageTitle, tiles} from './heading.js';
import {heapsCard} from './heaps.js';
import {History} from './history.js';
import {objectDetails} from './inspect.js';
import {mapCard} from './map.js';
import {Moments} from './moments.js';
import {FILTER_KEYS, objectsCard} from './objects.js';
import {sectionCards} from './sections.js';
import {timelineCard} from './timeline.js';
import {whereCard} from './where.js';

function droppedTicksNote({ticks, firstTick}) {
  return ticks.hasGap.includes(1, firstTick) && el('p', null,
    `The run is long, so the timeline has ${showCount(ticks.length)} of its moments, among them ` +
    'the highs and lows of each slice. The figures at each are exact, and so is what came and ' +
    'went between two of them.');
}

export function reportPage(part, data) {
  const history = new History(data);
  const moments = new Moments(history);
  const findings = new Findings(moments, [...FILTER_KEYS, 'map']);
  const {about} = history;
  return [
    pageTitle(part.name, [
      about.gpu, about.translators, showDuration(about.duration),
      about.steps && plural(about.steps, about.step), about.pid && `pid ${about.pid}`, part.file,
    ]),
    banner('verdict', part, notesOf(data, true)),
    tiles(data.records('headlines')),
    el('div.overview', null, timelineCard(moments), whereCard(moments),
      el('div.side', null, rankedCard(findings), heapsCard(moments))),
    objectsCard(moments, findings),
    mapCard(moments, findings),
    sectionCards(findings),
    el('footer', {id: 'notes'}, notesOf(data, false), droppedTicksNote(history)),
    objectDetails(moments),
  ];
}
