// The page of a summary: a row for each capture and, for a series, the trend of one figure.
import {address} from './address.js';
import {chosenOf, searchBox, searchOf, toggle} from './controls.js';
import {card, dim, el, fill, joined, legend} from './dom.js';
import {capitalised, showBytes, signedSize, size} from './format.js';
import {banner, pageTitle} from './heading.js';
import {greatest} from './lists.js';
import {sourceOf} from './names.js';
import {partCell, partLink, titled} from './parts.js';
import {tipLine} from './pointer.js';
import {Table, numberColumn} from './table.js';
import {Trend} from './trend.js';

const MOST_RISES_NAMED = 3; // In the banner.

// Gives each row its readings, in the order of the figures, and each reading its change since the
// last one that is known.
function readCaptures(data, figures) {
  const rows = titled(data.records('captures'));
  const readings = data.records('readings');
  rows.forEach((row, i) => {
    row.readings = figures.map((_, figure) => readings[figure * rows.length + i]);
  });
  figures.forEach((_, figure) => {
    const known = rows.map((row) => row.readings[figure]).filter(({isKnown}) => isKnown);
    known.forEach((reading, i) => {
      reading.change = i && reading.value - known[i - 1].value;
    });
  });
  return rows;
}

function showReading({isKnown, isExact, value, per}) {
  if (!isKnown) return dim('unknown');
  return [size(value), !isExact && '+', per && value > 0 && `/${per}`];
}

function showMovement({movement, change}) {
  if (!change) return '';
  const number = signedSize(change);
  if (movement === 'noise') number.className = 'dim';
  return [el(movement === 'rise' ? 'b.tag.gain' : 'span.tag', null, movement), ' ', number];
}

// What is wrong with a capture, and where in the program.
function findingCell(row, parts) {
  const {text, site, ...frame} = (parts[row.report] || {}).lead || {};
  return [el(row.tone === 'bad' ? 'b' : 'span.dim', null, row.verdict),
    text && el('small', null, text),
    site && el('small.dim', null, joined([site, sourceOf(frame)], ' · '))];
}

// `chosen` is the index of the figure whose change is shown, or -1.
function suiteColumns(figures, chosen, parts) {
  const columns = figures.flatMap((figure, i) => !figure.isColumn && i !== chosen ? [] : [
    numberColumn(capitalised(figure.title),
      ({readings}) => readings[i].isKnown ? readings[i].value : -1,
      (_, {readings}) => showReading(readings[i]),
      {isMinor: i !== Math.max(chosen, 0), width: figure.isRate ? '132px' : '96px'}),
    i === chosen && numberColumn('Change', ({readings}) => readings[i].change || 0,
      (_, {readings}) => showMovement(readings[i]), {isMinor: true, width: '148px'}),
  ]);
  return [
    {title: 'Capture', width: '21%', name: ({title}) => title, key: ({title}) => title,
      cell: (row, titles) => partCell(row, titles, row.report)},
    ...columns,
    {title: 'Findings', type: 'prose', key: ({verdict}) => verdict,
      cell: (row) => findingCell(row, parts)},
  ];
}

// The latest first. Each is {row, figure, reading}, with the index of the figure.
function findRises(rows) {
  return rows.flatMap((row) => row.readings.map((reading, figure) => ({row, figure, reading})))
    .filter(({reading}) => reading.movement === 'rise').reverse();
}

function riseLine({row, reading: {value, level, allowance}}) {
  return el('p', null, el('b', null, row.title), ' rose by ', signedSize(value - level), ' from ',
    size(level), allowance > 0 && dim(`, where chance explains ${showBytes(allowance)}`), '. ',
    row.comparison >= 0 && partLink(row.comparison, 'What changed'));
}

// The address has the key of the chosen figure.
class Series {
  constructor(rows, figures) {
    Object.assign(this, {rows, figures, rises: findRises(rows)});
    const hasRisen = (i) => this.rises.some(({figure}) => figure === i);
    this.options = Object.fromEntries(figures.map(({key, title}, i) =>
      [key, [capitalised(title), hasRisen(i) && el('span.gain', {title: 'It rose'}, ' ▲')]]));
    const steepest = greatest(this.rises, ({reading: {value, level}}) => (value - level) / value);
    this.usual = figures[steepest ? steepest.figure : 0].key;
  }

  get chosen() {
    const key = chosenOf('figure', this.options, this.usual);
    return this.figures.findIndex((figure) => figure.key === key);
  }

  // Names the captures at which anything rose, and what did.
  remarks() {
    const rows = [...new Set(this.rises.map(({row}) => row))].slice(0, MOST_RISES_NAMED);
    const gain = ({figure, reading}) =>
      [`${capitalised(this.figures[figure].title)} `, signedSize(reading.value - reading.level)];
    return rows.map((row) => el('p', null, 'At ', el('b', null, row.title), ' these rose: ',
      joined(this.rises.filter((rise) => rise.row === row).reverse().map(gain), ', '), '.'));
  }

  card() {
    const describeRow = ({readings}) => [
      tipLine(this.figures[this.chosen].title, showReading(readings[this.chosen])),
      showMovement(readings[this.chosen])];
    const trend = new Trend(this.rows, describeRow, ({comparison, report}) => {
      const index = comparison >= 0 ? comparison : report;
      if (index >= 0) partLink(index).click();
    });
    const list = el('div.rises');
    address.watch(['figure'], () => {
      const own = this.rises.filter(({figure}) => figure === this.chosen);
      trend.show(this.chosen);
      fill(list, own.map(riseLine),
        !own.length && dim('It has not risen by more than chance explains.'));
    });
    return card('trend', 'Trend', toggle('figure', 'Figure', this.options, this.usual), trend.node,
      el('div.legend', null,
        legend([['noise', 'within chance'], ['bad', 'rise'], ['good', 'fall']]),
        dim('Categories are measured in the steady state.')), list);
  }
}

export function suitePage(part, data, parts) {
  const figures = data.records('figures');
  const rows = readCaptures(data, figures);
  const [{isSeries}] = data.records('about');
  const series = isSeries > 0 && rows.length > 1 && new Series(rows, figures);
  const table = new Table('captures', 50, ['filter']);
  address.watch(['filter', 'figure'], () => table.show(
    suiteColumns(figures, series ? series.chosen : -1, parts),
    rows.filter(searchOf('filter', ({name, file, verdict}) => [name, file, verdict]))));
  return [
    pageTitle(part.name, [series ? 'In order' : 'Worst first', part.file]),
    banner('verdict', part, series && series.remarks()),
    parts.filter(({kind}) => kind === 'absence').map(({file, verdict}) =>
      el('p.notice', null, el('b', null, file), ` ${verdict}`)),
    series && series.card(),
    card('captures', 'Captures', searchBox('filter'), table.node),
  ];
}
