// The page of a summary: a row for each capture and, for a series, a chart of the trend.
import {
  card, el, fill, filterWords, hideTip, meter, searchBox, showTip, svg, toggle,
} from './dom.js';
import {plural, signedSize, size} from './format.js';
import {heading} from './heading.js';
import {TONES} from './objects.js';
import {PLOT_HEIGHT, Plot} from './plot.js';
import {Table} from './table.js';

const SUITE_FIGURES = {peak: 'Peak', used: 'Used', leaked: 'Leaked', growth: 'Growth'};

// A figure below 0 is unknown.
function suiteFigure(row, key) {
  if (row[key] < 0) return el('span.dim', null, 'unknown');
  return [size(row[key]), key === 'growth' && row[key] > 0 && `/${row.per}`];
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

function trendCard(rows) {
  const shown = {key: 'peak', width: 1000, plot: null};
  const point = (event) => {
    const distance = (i) => Math.abs(shown.plot.xOf(i) - event.offsetX);
    const row = rows[rows.reduce((best, _, i) => distance(i) < distance(best) ? i : best, 0)];
    showTip(event.clientX, event.clientY, el('b', null, row.name), el('div.dim', null, row.file),
      Object.entries(SUITE_FIGURES).map(([key, title]) =>
        el('div.pair', null, title, el('span', null, suiteFigure(row, key)))));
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
  return card('trend', 'Trend', toggle('Figure', SUITE_FIGURES, 'peak', (key) => draw({key})),
    chart);
}

function suiteColumns(rows, isSeries) {
  const most = rows.reduce((bytes, row) => Math.max(bytes, row.peak), 0);
  const text = (title, key, width) =>
    ({title, width, key: (row) => row[key], cell: (row) => row[key]});
  const [peak, ...others] = Object.entries(SUITE_FIGURES).map(([key, title]) => ({
    title, type: 'number', width: key === 'growth' ? '11%' : '7.5%', key: (row) => row[key],
    cell: (row) => suiteFigure(row, key),
  }));
  const change = {title: 'Change', type: 'number', width: '8%', key: (row) => row.change,
    cell: (row) => row.change !== 0 && signedSize(row.change)};
  const bar = {title: '', type: 'graphic', width: '8%',
    cell: (row) => meter('heap-1', row.peak, most)};
  return [text('Capture', 'name', '20%'), peak, isSeries ? change : bar, ...others,
    {...text('Findings', 'findings'), cell: (row) =>
      el(TONES[row.tone] === 'bad' ? 'b' : 'span.dim', {title: row.findings}, row.findings)},
    text('File', 'file', '14%')];
}

export function suiteTitle(data) {
  return plural(data.records('about')[0].count, 'capture');
}

export function suitePage(data) {
  const [{isSeries, leftOut}] = data.records('about');
  const rows = data.records('captures').sort((a, b) => a.place - b.place);
  rows.forEach((row, i) => {
    row.change = i && row.peak >= 0 && rows[i - 1].peak >= 0 ? row.peak - rows[i - 1].peak : 0;
  });
  const table = new Table(50);
  const columns = suiteColumns(rows, isSeries);
  const filter = (words) => table.show(columns, rows.filter(({name, file, findings}) =>
    words.every((word) => `${name} ${file} ${findings}`.toLowerCase().includes(word))));
  return [
    heading(data, suiteTitle(data), [isSeries ? 'In order' : 'Worst first']),
    leftOut > 0 &&
      el('p.notice', null, `Left out to keep this page small: ${plural(leftOut, 'capture')}.`),
    Boolean(isSeries) && trendCard(rows),
    card('captures', 'Captures', searchBox('filter', filter), filter(filterWords('filter'))),
  ];
}
