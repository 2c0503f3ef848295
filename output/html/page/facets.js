// The properties by which the list of objects is filtered and grouped. The address has the value
// that each must have under its key.
import {address} from './address.js';
import {optionsOf, select} from './controls.js';
import {fill} from './dom.js';
import {describe} from './names.js';
import {fateOf, useAt} from './use.js';

const NO_VALUE = 'none';

// `of` gets an item and the list's view. One that `hasMenu` offers its values to choose from.
export const FACETS = [
  {key: 'change', title: 'Change', hasMenu: true, of: ({change}) => change},
  {key: 'category', title: 'Category', hasMenu: true,
    of: ({shape, category}) => shape.role === 'resources' ? category.name : ''},
  {key: 'heap', title: 'Heap', hasMenu: true, of: ({shape}) => shape.heap},
  {key: 'use', title: 'Use', hasMenu: true,
    of: (item, {tick, isOfLives}) => isOfLives ? fateOf(item) : useAt(item, tick)},
  {key: 'end', title: 'End', hasMenu: true, of: ({end}) => end},
  {key: 'memory', title: 'Memory', of: ({memoryTitle}) => memoryTitle},
  {key: 'kind', title: 'Kind', of: ({shape}) => shape.kind},
  {key: 'details', title: 'Details', of: ({shape}) => describe(shape)},
  {key: 'format', title: 'Format', of: ({shape}) => shape.format},
  {key: 'site', title: 'Site', of: ({stack}) => stack.site},
];

export function facetValue(facet, item, view) {
  return facet.of(item, view) || NO_VALUE;
}

export function passesFacets(view) {
  const wanted = FACETS.map((facet) => [facet, address.get(facet.key)])
    .filter(([, value]) => value !== null);
  return (item) => wanted.every(([facet, value]) => facetValue(facet, item, view) === value);
}

// A menu for each facet that divides the items, or is set.
export class FacetMenus {
  constructor() {
    this.nodes = FACETS.map(({key, title}) =>
      select(title, (value) => address.set({[key]: value || null})));
  }

  show(items, view) {
    FACETS.forEach((facet, i) => {
      const chosen = address.get(facet.key);
      const values = new Set(chosen === null ? [] : [chosen]);
      if (facet.hasMenu) items.forEach((item) => values.add(facetValue(facet, item, view)));
      const node = fill(this.nodes[i], optionsOf([['', `Any ${facet.key}`],
        ...[...values].sort().map((value) => [value, value])]));
      node.value = chosen || '';
      node.hidden = chosen === null && values.size < 2;
      node.classList.toggle('set', chosen !== null);
    });
  }
}
