// What the GPU has done with a resource, in a capture that recorded use.
import {showCount} from './format.js';

// Each state at a moment, with its colour.
export const USE_COLORS = {
  'in use': 'use-active',
  'idle': 'use-idle',
  'long idle': 'use-stale',
  'not used yet': 'use-later',
  'never used': 'use-never',
  'unknown': 'use-unknown',
};

// Whether the GPU has not touched it for so long that a report calls its bytes idle.
export function isLongIdle(item, tick) {
  const {step, workLag} = item.history.ticks;
  const after = item.ofPhase('idleAfter');
  return after > 0 && step[tick] - workLag[tick] > after;
}

// One of those states; or '' if use is not recorded, or not for objects of its kind.
export function useAt(item, tick) {
  const use = item.history.uses[item.ofPhase('use')];
  if (use === 'idle' && isLongIdle(item, tick)) return 'long idle';
  return {'not yet': 'not used yet', 'never': 'never used'}[use] || use;
}

export function describeUse(item, tick) {
  const use = useAt(item, tick);
  return use.endsWith('idle') && item.id
    ? `idle since ${item.history.about.step} ${showCount(item.ofPhase('lastUse'))}` : use;
}

// Of its whole life: 'never used', 'read', 'written', 'read and written', 'unknown' or ''.
export function fateOf(item) {
  return item.textOfLife('fate');
}

export function describeFate(item) {
  const [first, last] = ['firstUse', 'lastUse'].map((column) => showCount(item.ofLife(column)));
  const {step} = item.history.about;
  const when = first === last ? ` in ${step} ${first}` : ` in ${step}s ${first} to ${last}`;
  const remark = item.textOfLife('useRemark');
  return fateOf(item) + (item.id && /^read|^written/.test(fateOf(item)) ? when : '') +
    (remark && ` (${remark})`);
}
