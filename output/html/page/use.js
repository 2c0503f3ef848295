// What the GPU has done with a resource, in a capture that recorded use.
import {el} from './dom.js';
import {plural} from './format.js';

// In the order of enum item_use_state.
const USE_STATES = ['unknown', 'unknown', 'not yet', 'idle', 'in use'];
const LONG_IDLE = 100; // Frames; or submits, in a run without frames.

// Each colour of the map, and what it stands for.
export function idlenessLegend({useStep}) {
  return [
    ['use-active', 'in use'],
    ['use-idle', 'idle'],
    ['use-stale', `idle for ${LONG_IDLE} ${useStep}s or more`],
    ['use-never', 'not yet touched by the GPU'],
    ['use-unknown', 'use unknown'],
  ];
}

// {text, remark, color, idle}, where `idle` orders resources from the unknown to the never used.
// The object may be missing, or of a kind whose use is not followed.
export function useOf({history, stop}, object) {
  const span = object && history.useAt(stop, object);
  if (!span) {
    const isFollowed = !object || object.shape.hasUse;
    return {text: 'unknown', color: 'use-unknown', idle: -1,
      remark: isFollowed ? 'left out of this page' : 'it is followed only for buffers and images'};
  }
  const idle = (history.useStep === 'frame' ? stop.frame : stop.submits) - span.last;
  return {...span, ...{
    'unknown': {color: 'use-unknown', idle: -1},
    'in use': {color: 'use-active', idle: 0},
    'not yet': {color: 'use-never', idle: Number.MAX_SAFE_INTEGER},
    'idle': {color: idle < LONG_IDLE ? 'use-idle' : 'use-stale', idle: idle + 1,
      remark: idle > 0 && `${plural(idle, history.useStep)} ago`},
  }[USE_STATES[span.state]]};
}

// "frame 12 (88 frames ago)"
export function describeUse(moment, object) {
  const {text, remark} = useOf(moment, object);
  return [text, remark && el('span.dim', null, ` (${remark})`)];
}

// For a list without a column's title.
export function usePhrase({useState, lastUse}) {
  return {'unknown': 'use unknown', 'not yet': 'not yet touched',
    'idle': `last touched in ${lastUse}`, 'in use': 'in use'}[USE_STATES[useState]];
}
