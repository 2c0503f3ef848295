// Saying what a page that had to stay small does not hold.
import {el} from './dom.js';
import {showTally} from './format.js';

export const ROLE_NOUNS = {allocations: 'allocation', resources: 'resource', apart: 'object'};

export function leftOutNotice(moment, roles) {
  const parts = roles.filter((role) => moment.leftOut[role].count)
    .map((role, i) => [i > 0 && ' and ', showTally(moment.leftOut[role], ROLE_NOUNS[role])]);
  return parts.length > 0 && el('p.notice', null,
    'Left out to keep this page small: ', parts, ` ${moment.history.phrase(moment.stop)}. `,
    'The timeline and its totals include them.');
}
