// The page of a summary: a row for each capture and, for a series, a chart of the trend.
import {
  card, el, fill, filterWords, hideTip, meter, searchBox, showTip, svg, toggle,
} from './dom.js';
import {plural, signedSize, size} from './format.js';
import {heading} from './heading.js';
import {TONES} from './objects.js';
import {PLOT_HEIGHT, Plot} from './plot.js';
import {Table} from './table.js';

// Gives each row its figures under their keys. One below 0 is unknown.
function decodeCaptures(data, figures) {
  return data.records('captures').map((row) => {
    const entries = figures.map(({key}, i) => [key, row.figures[i][0]]);
    const mayBeMore = figures.filter((_, i) => row.figures[i][1]).map(({key}) => key);
    return {...row, ...Object.fromEntries(entries), mayBeMore};
  }).sort((a, b) => a.place - b.place);
}

function suiteFigure(row, {key, isRate}) {
  if (row[key] < 0) return el('span.dim', null, 'unknown');
  return [size(row[key]), row.mayBeMore.includes(key) && '+',
    isRate > 0 && row[key] > 0 && `/${row.per}`];
}

// The timeline's plot, with a capture at each whole number of its axis.
function trendPlot(rows, key, width) {
  const stop = (index, position, bytes) => ({index, position, allocations: {bytes}});
  const stops = [stop(0, -0.5, 0), ...rows.map((row, i) => stop(i + 1, i, row[key])),
    stop(rows.length + 1, rows.length - 0.5, 0)];
  return new Plot({stops}, {width, axis: 'position', first: stops[0], last: stops.at(-1)});
}

// The line breaks where a figure is unknown.
function drawTrend(plot, rows, key) {
  const isKnown = (row) => row && row[key] >= 0;
  const d = rows.map((row, i) => !isKnown(row) ? ''
    : `${isKnown(rows[i - 1]) ? 'L' : 'M'}${plot.xOf(i)} ${plot.y(row[key])}`).join('');
  const shorten = (name) => name.length > 16 ? `${name.slice(0, 15)}…` : name;
  const namesDiffer = new Set(rows.map((row) => row.name)).size === rows.length;
  return [plot.byteAxis(), svg('path', {class: 'total', d}),
    rows.map((row, i) => isKnown(row) && svg('circle', {
      class: `mark ${TONES[row.tone] === 'bad' ? 'bad' : 'snapshot'}`,
      cx: plot.xOf(i), cy: plot.y(row[key]), r: rows.length > 100 ? 1.5 : 3.5,
    })),
    plot.axisRow(plot.y(0) + 22, '', rows.map((row, i) =>
      ({x: plot.xOf(i), text: shorten(namesDiffer ? row.name : row.file.split('/').pop())})))];
}

function trendCard(rows, figures) {
  const shown = {key: figures[0].key, width: 1000, plot: null};
  const point = (event) => {
    const distance = (i) => Math.abs(shown.plot.xOf(i) - event.offsetX);
    const row = rows[rows.reduce((best, _, i) => distance(i) < distance(best) ? i : best, 0)];
    showTip(event.clientX, event.clientY, el('b', null, row.name), el('div.dim', null, row.file),
      figures.map((figure) =>
        el('div.pair', null, figure.title, el('span', null, suiteFigure(row, figure)))));
  };
  const chart = svg('svg', {
    class: 'plot', height: PLOT_HEIGHT, role: 'img', 'aria-label': 'The trend of the table below',
    onpointermove: point, onpointerleave: hideTip,
  });
  const draw = (more) => {
    const {key, width} = Object.assign(shown, more);
    shown.plot = trendPlot(rows, key, width);
    fill(chart, drawTrend(shown.plot, rows, key));
  };
  draw({});
  new ResizeObserver(([{contentRect: {width}}]) => width && draw({width})).observe(chart);
  const titles = Object.fromEntries(figures.map(({key, title}) => [key, title]));
  return card('trend', 'Trend', toggle('Figure', titles, shown.key, (key) => draw({key})), chart);
}

// The first figure is the one by which captures are compared.
function suiteColumns(rows, figures, isSeries) {
  const main = figures[0].key;
  const most = rows.reduce((bytes, row) => Math.max(bytes, row[main]), 0);
  const text = (title, key, width) =>
    ({title, width, key: (row) => row[key], cell: (row) => row[key]});
  const [first, ...others] = figures.map((figure) => ({
    title: figure.title, type: 'number', width: figure.isRate ? '11%' : '7.5%',
    key: (row) => row[figure.key], cell: (row) => suiteFigure(row, figure),
  }));
  const change = {title: 'Change', type: 'number', width: '8%', key: (row) => row.change,
    cell: (row) => row.change !== 0 && signedSize(row.change)};
  const bar = {title: '', type: 'graphic', width: '8%',
    cell: (row) => meter('heap-1', row[main], most)};
  return [text('Capture', 'name', '20%'), first, isSeries ? change : bar, ...others,
    {...text('Findings', 'findings'), cell: (row) =>
      el(TONES[row.tone] === 'bad' ? 'b' : 'span.dim', {title: row.findings}, row.findings)},
    text('File', 'file', '14%')];
}

export function suiteTitle(data) {
  return plural(data.records('about')[0].count, 'capture');
}

export function suitePage(data) {
  const [{isSeries, leftOut}] = data.records('about');
  const figures = data.records('figures');
  const rows = decodeCaptures(data, figures);
  rows.forEach((row, i) => {
    const [before, after] = [rows[i - 1] || row, row].map((one) => one[figures[0].key]);
    row.change = before >= 0 && after >= 0 ? after - before : 0;
  });
  const table = new Table(50);
  const columns = suiteColumns(rows, figures, isSeries);
  const filter = (words) => table.show(columns, rows.filter(({name, file, findings}) =>
    words.every((word) => `${name} ${file} ${findings}`.toLowerCase().includes(word))));
  return [
    heading(data, suiteTitle(data), [isSeries ? 'In order' : 'Worst first']),
    leftOut > 0 &&
      el('p.notice', null, `Left out to keep this page small: ${plural(leftOut, 'capture')}.`),
    Boolean(isSeries) && trendCard(rows, figures),
    card('captures', 'Captures', searchBox('filter', filter), filter(filterWords('filter'))),
  ];
}
