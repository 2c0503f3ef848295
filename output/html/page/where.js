// The card that shows where the memory goes at the chosen moment, and where it changed in a range.
import {address} from './address.js';
import {chosenOf, toggle} from './controls.js';
import {card, dim, el, fill} from './dom.js';
import {inspect} from './inspect.js';
import {MOMENT_KEYS} from './moments.js';
import {Outline} from './outline.js';
import {Trees} from './tree.js';
import {Treemap} from './treemap.js';

// The trees that would divide anything, by the keys of --tree.
function treeOptions({about, data}) {
  return {
    'category,name': 'Name',
    'heap,category,name': 'Heap',
    ...about.hasStacks && {site: 'Site'},
    ...data.stacks.some(({top}) => top && top.file) && {source: 'Source'},
    'format': 'Format',
  };
}

export function whereCard(moments) {
  const {history} = moments;
  const trees = new Trees(history);
  const options = treeOptions(history);
  const keys = [...MOMENT_KEYS, 'tree'];
  const outline = new Outline({
    keys, openLeaf: ({item}) => item && inspect(item),
    colorOf: ({example}) => example.category.color,
  });
  const treemap = new Treemap((node) => outline.choose(node));
  const subtitle = dim();
  const hasUse = history.about.hasUse > 0;

  address.tie('branch', ['tree']);
  address.watch([...keys, 'branch'], () => {
    const {at, since} = moments.chosen;
    const root = trees.at(chosenOf('tree', options), at.tick, since && since.tick);
    fill(subtitle, ` at ${at.title}`, since && `, and the change since ${since.title}`);
    treemap.show(outline.show(root, {isChange: Boolean(since), hasUse}));
  });
  return card('where', ['Where the memory goes', subtitle], toggle('tree', 'Divide by', options),
    el('div.over', null, outline.trail,
      hasUse && el('span.legend', null, el('span', null, el('i.swatch.idle'), 'idle for long'))),
    treemap.node, outline.table.node);
}
