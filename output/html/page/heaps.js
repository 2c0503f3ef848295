// The card that shows how full each heap is.
import {address} from './address.js';
import {card, dim, el, fill, meter, swatch} from './dom.js';
import {showBytes, size} from './format.js';
import {MOMENT_KEYS} from './moments.js';

// A heap whose size is not known has no bar.
function heapRows(history, tick) {
  return history.byHeap.map(({name, color, bytes, capacity}) => el('li', null,
    el('span', null, swatch(color), name),
    el('span', null, el('b', null, size(bytes[tick])),
      dim(capacity ? ` of ${showBytes(capacity)}` : ' of an unknown total')),
    capacity > 0 && meter(bytes[tick] > capacity ? 'bad' : color, bytes[tick], capacity)));
}

export function heapsCard(moments) {
  const [subtitle, list] = [dim(), el('ul')];
  address.watch(MOMENT_KEYS, () => {
    const {tick, title} = moments.chosen.at;
    fill(subtitle, ` at ${title}`);
    fill(list, heapRows(moments.history, tick));
  });
  return moments.history.heaps.length > 0 &&
    card('heaps', ['Allocated in each heap', subtitle], null, list);
}
