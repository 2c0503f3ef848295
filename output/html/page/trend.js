// One figure over a series of captures, with the band within which it moves by chance.
import {AXIS_WIDTH, byteAxis, labelRow, shortened} from './axes.js';
import {el, fill, onWidth, svg} from './dom.js';
import {showBytes, showSigned} from './format.js';
import {pointerHandlers, showTip} from './pointer.js';

const TREND = {top: 26, bottom: 196, labels: 214, height: 222};

function drawTrend(rows, figure, width) {
  const readings = rows.map((row) => row.readings[figure]);
  const known = readings.filter(({isKnown}) => isKnown);
  const edge = (pick, sign) => known.reduce((bytes, {value, level, allowance}) =>
    pick(bytes, value, level + sign * allowance), known.length ? known[0].value : 0);
  const [low, high] = [edge(Math.min, -1), edge(Math.max, 1)];
  const margin = Math.max((high - low) / 5, high / 50, 2);
  const [least, most] = [Math.max(0, low - margin), high + margin];
  const pitch = (width - AXIS_WIDTH) / rows.length;
  const x = (i) => AXIS_WIDTH + (i + 0.5) * pitch;
  const y = (bytes) =>
    TREND.bottom - (TREND.bottom - TREND.top) * (Math.max(bytes, least) - least) / (most - least);
  const eachKnown = (draw) => readings.map((reading, i) => reading.isKnown ? draw(reading, i) : '');

  // The line breaks where a figure is unknown.
  const line = eachKnown(({value}, i) =>
    `${i && readings[i - 1].isKnown ? 'L' : 'M'}${x(i)} ${y(value)}`);
  const band = eachKnown(({level, allowance}, i) => `M${x(i - 0.5)} ${y(level + allowance) - 1}` +
    `h${pitch}V${y(level - allowance) + 1}h${-pitch}z`);
  const rises = eachKnown(({movement, value, level}, i) => movement === 'rise' && {
    x: x(i), type: 'failure', gain: value - level,
    text: `${shortened(rows[i].title, 24)} ${showSigned(value - level, showBytes)}`,
  }).filter(Boolean).sort((a, b) => b.gain - a.gain);
  return [
    byteAxis(least, most, y, width),
    svg('path', {class: 'noise', d: band.join('')}),
    svg('path', {class: 'total', d: line.join('')}),
    eachKnown(({value, movement}, i) => svg('circle', {
      class: `mark ${{rise: 'bad', fall: 'good'}[movement] || 'snapshot'}`, cx: x(i), cy: y(value),
      r: movement === 'rise' ? 5 : rows.length > 100 ? 1.5 : 3.5,
    })),
    labelRow(rises, TREND.top - 10, width),
    labelRow(rows.map((row, i) => ({x: x(i), text: shortened(row.title, 18)})),
      TREND.labels, width),
  ];
}

export class Trend {
  // `describeRow` gives the tooltip of a row, and `openRow` is called when one is clicked.
  constructor(rows, describeRow, openRow) {
    Object.assign(this, {rows, figure: 0, width: 0});
    const rowAt = (x) => rows[Math.max(0, Math.min(rows.length - 1,
      Math.floor(rows.length * (x - AXIS_WIDTH) / (this.width - AXIS_WIDTH))))];
    this.node = svg('svg', {
      class: 'plot', height: TREND.height, role: 'img',
      'aria-label': 'The trend of the table below',
      ...pointerHandlers({
        point: ({x, event}) => showTip(event.clientX, event.clientY,
          el('b', null, rowAt(x).title), describeRow(rowAt(x))),
        choose: ({x}) => openRow(rowAt(x)),
        leave: () => {},
      }),
    });
    onWidth(this.node, (width) => {
      this.width = width;
      this.show(this.figure);
    });
  }

  // `figure` is the index of the readings in each row.
  show(figure) {
    this.figure = figure;
    fill(this.node, this.width > 0 && drawTrend(this.rows, figure, this.width));
  }
}
