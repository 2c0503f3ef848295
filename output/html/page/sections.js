// A card for each section of the findings. The page knows a section only by its role.
import {addressed, exactSize, openDetails, openPanel} from './details.js';
import {card, el} from './dom.js';
import {plural, showCount} from './format.js';
import {TONES, groupBy, nameButton, sourceOf, titleOf} from './objects.js';

// In the order of enum section_role.
const SECTION_ROLES = ['detail', 'problem', 'advice'];

// As in the text, a column with nothing in it is left out.
function sectionTable(data, columns) {
  const shown = columns.filter(([, , ...cells]) => cells.some(Boolean));
  const line = (tag, row) => el('tr', null, shown.map(([isFigure, ...cells]) =>
    el(isFigure ? `${tag}.number` : tag, null, data.texts[cells[row]])));
  return el('table.plain', null, shown.some(([, title]) => title) && line('th', 0),
    columns[0].slice(2).map((_, i) => line('td', i + 1)));
}

function sectionEntry({lead, text, stack, key}) {
  const onclick = addressed(key, () => openPanel(lead, el('p', null, text), stack));
  const source = stack.site && sourceOf(stack.frames[stack.siteFrame]);
  return el('div.entry', null, el('b', null, lead), el('div', null,
    stack.site ? el('button.name', {onclick, title: 'Show the stack'}, text) : text,
    stack.site && el('small.dim', null, stack.site, source && ` · ${source}`)));
}

// A group of objects that one line of the program made.
function originRow({lead, text, example: object, key}) {
  const [prefix, name] = object.count === 1 ? ['', titleOf(object)]
    : [plural(object.count, object.shape.kind) + (object.name && ' like '), object.name];
  const facts = [['Objects', showCount(object.count)],
    object.stop ? ['Size in all', exactSize(object.total)] : ['Finding', `${lead} ${text}`]];
  const open = addressed(key, () => openDetails(object, {group: {title: prefix + name, facts}}));
  const heap = object.shape.heap !== 'none' && `${object.shape.heap} heap`;
  return el('li', null, nameButton(object, open, name, prefix),
    el('data', {value: object.total}, lead),
    el('small.dim', null,
      object.stack.site || [object.shape.description, heap].filter(Boolean).join(', ')));
}

function appendElement(data, node, element) {
  if (element.table.length) {
    node.append(sectionTable(data, element.table));
  } else if (element.lead) {
    node.append(sectionEntry(element));
  } else if (element.text) {
    const type = {faint: 'p.dim.more', warning: 'p.notice'}[TONES[element.tone]] || 'p';
    node.append(el(type, null, element.text));
  }
}

// A problem is listed briefly, with each origin's details a click away.
function appendBriefly(data, node, element) {
  if (!element.example) return appendElement(data, node, element);
  if (!node.lastChild.matches('.origins')) node.append(el('ol.rows.origins'));
  node.lastChild.append(originRow(element));
}

function cardsOf(data, {name, role}, elements, controlFor) {
  const example = elements.map((element) => element.example).find((one) => one && one.stop);
  const append = role === 'problem' ? appendBriefly : appendElement;
  const cards = [];
  elements.forEach((element, i) => {
    if (!element.isHeading) {
      append(data, cards.at(-1), {...element, key: `${name}-${i - 1}`});
    } else if (cards.length) {
      cards.push(card(null, element.text, null));
    } else {
      cards.push(card(name, element.text, example && controlFor(example)));
    }
  });
  cards.forEach((node) => node.classList.add(role));
  return cards;
}

// The cards of the sections with this role. `controlFor` may make a button for a card that lists
// objects, given one of them.
export function sectionCards(data, role, controlFor = () => null) {
  const elements = data.records('elements');
  for (const example of data.records('examples')) elements[example.element].example = example;
  const bySection = groupBy(elements, ({section}) => section);
  return data.records('sections').flatMap((section, i) => SECTION_ROLES[section.role] !== role ? []
    : cardsOf(data, {...section, role}, bySection.get(i) || [], controlFor));
}
