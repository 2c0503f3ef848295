// The details of an object at a moment: where it lies, or what lies in it.
import {address} from './address.js';
import {exactSize, openDetails} from './details.js';
import {el} from './dom.js';
import {plural, showBytes, showCount, showShare, size} from './format.js';
import {contentsOf, isGap, layoutOf} from './layout.js';
import {nameButton, titleOf} from './objects.js';
import {Table} from './table.js';
import {describeUse} from './use.js';

const MOST_ALIASES_NAMED = 20;

function linkTo(moment, object) {
  return nameButton(object, () => inspect(moment, object));
}

export function spanTitle(span) {
  if (isGap(span)) return 'slack';
  return span.object ? titleOf(span.object) : 'a resource that was left out';
}

function aliasLinks(moment, memory, object) {
  const {placements} = layoutOf(moment, memory);
  const own = placements.find((placement) => placement.object === object);
  const others = !own ? [] : placements.filter((other) =>
    other.object && other.object !== object && other.offset < own.end && own.offset < other.end);
  const more = others.length - MOST_ALIASES_NAMED;
  return others.length > 0 && [
    others.slice(0, MOST_ALIASES_NAMED).map((other) => linkTo(moment, other.object)),
    more > 0 && `and ${showCount(more)} more`,
  ];
}

function resourceDetails(moment, object) {
  const memory = moment.find(object.host);
  const unlisted = object.host ? `#${object.host}, left out of this page` : 'none';
  return {
    facts: [
      ['Last use', object.shape.hasUse && describeUse(moment, object)],
      ['Memory', memory ? linkTo(moment, memory) : object.shape.role === 'resources' && unlisted],
      ['Offset', object.placed && exactSize(object.offset)],
      ['Aliases', memory && aliasLinks(moment, memory, object)],
    ],
  };
}

function memoryDetails(moment, memory) {
  const layout = layoutOf(moment, memory);
  const {used, gaps, aliased, exact} = layout;
  const contents = new Table(10).show([
    {title: 'Offset', type: 'number', width: '24%', key: (span) => span.offset,
      cell: (span) => size(span.offset)},
    {title: 'Contents', key: spanTitle, cell: (span) =>
      span.object ? linkTo(moment, span.object) : el('span.dim', null, spanTitle(span))},
    {title: 'Size', type: 'number', width: '24%', key: (span) => span.size,
      cell: (span) => size(span.size)},
  ], contentsOf(layout));
  return {
    facts: !exact ? [['Used', 'not known: some of its resources were left out of this page']] : [
      ['Used', `${exactSize(used)}, ${showShare(used, memory.bytes)}`],
      ['Slack', gaps.length && `${plural(gaps.length, 'gap')}, the largest ` +
        showBytes(layout.largestGap)],
      ['Opaque', layout.opaque && exactSize(memory.bytes - used)],
      ['Aliased', aliased && exactSize(aliased)],
    ],
    extra: [contents],
  };
}

export function inspect(moment, object) {
  const details = (object.shape.isMemory ? memoryDetails : resourceDetails)(moment, object);
  details.facts.unshift(['Count', object.count > 1 && showCount(object.count)],
    ['State', moment.history.phrase(moment.stop)]);
  openDetails(object, details);
  address.set({open: `object-${object.id}-${moment.history.keyOf(moment.stop)}`});
}

// Opens the object that the address names, if any.
export function inspectAddressed(history) {
  const [type, id, key] = (address.get('open') || '').split('-');
  const stop = type === 'object' && history.stopOf(key);
  const object = stop && history.at(stop).find(Number(id));
  if (object) inspect(history.at(stop), object);
}
