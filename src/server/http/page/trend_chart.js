// Draws a trend with Chart.js. A step that may be too low is hollow and reached by a dashed line,
// so that it does not pass for a fall in traffic.

import {element, wrap} from './elements.js';
import {counted, spread} from './figures.js';
import {runsWith, SHADES} from './steps.js';

/** @typedef {import('./steps.js').Step} Step */
/**
 * @typedef {object} Plot
 * @property {Step[]} steps
 * @property {Step[]} others Those of the comparison.
 * @property {'visitors' | 'views'} metric
 * @property {(step: Step) => void} [zoom]
 */

const Chart = /** @type {any} */ (globalThis).Chart;

/** @param {string} name @returns {string} */
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/**
 * Shades what lacks data, and says why if there is room.
 * @param {any} chart
 * @param {Step[]} steps
 */
function drawShades({ctx, chartArea: area, data}, steps) {
  const stepWidth = area.width / data.labels.length;
  ctx.save();
  ctx.textAlign = 'center';
  ctx.font = `12px ${Chart.defaults.font.family}`;
  for (const [mark, shade] of SHADES) {
    for (const {first, last} of runsWith(steps, mark)) {
      const [left, width] = [area.left + first * stepWidth, (last - first + 1) * stepWidth];
      ctx.fillStyle = colour(shade);
      ctx.fillRect(left, area.top, width, area.height);
      ctx.fillStyle = colour(shade === 'gap' ? 'muted' : 'warn');
      if (ctx.measureText(mark).width + 8 < width)
        ctx.fillText(mark, left + width / 2, area.top + 16);
    }
  }
  ctx.restore();
}

/** @param {Step[]} steps @param {Plot['metric']} metric @param {string} ink @returns {object} */
function lineOf(steps, metric, ink) {
  const isMarked = (/** @type {number} */ i) => steps[i]?.marks.length > 0;
  // A point between two gaps has no line to show it.
  const isAlone = (/** @type {number} */ i) =>
    [i - 1, i + 1].every((j) => (steps[j]?.[metric] ?? null) === null);
  const paper = colour('card');
  return {
    data: steps.map((step) => step[metric]),
    borderColor: ink,
    borderJoinStyle: 'round',
    pointBackgroundColor: steps.map((_, i) => (isMarked(i) ? paper : ink)),
    pointBorderWidth: 1.5,
    pointRadius: steps.map((_, i) => (isAlone(i) || (isMarked(i) && steps.length < 120) ? 3.5 : 0)),
    pointHoverRadius: 4.5,
    segment: {
      borderDash: (/** @type {any} */ {p0DataIndex: from, p1DataIndex: to}) =>
        isMarked(from) || isMarked(to) ? [4, 4] : undefined,
    },
  };
}

/** @param {Plot} plot @returns {object[]} */
function datasetsOf({steps, others, metric}) {
  const [wash, clear] = [colour('wash'), colour('wash-end')];
  const fade = (/** @type {any} */ {chart: {ctx, chartArea: area}}) => {
    const gradient = ctx.createLinearGradient(0, area?.top ?? 0, 0, area?.bottom ?? 0);
    gradient.addColorStop(0, wash);
    gradient.addColorStop(1, clear);
    return gradient;
  };
  const bound = (/** @type {'low' | 'high'} */ key) => ({
    data: metric === 'visitors' ? steps.map((step) => step[key]) : [],
    borderWidth: 0,
    pointRadius: 0,
    pointHoverRadius: 0,
  });
  return [
    {
      ...lineOf(steps, metric, colour('accent')),
      borderWidth: 2,
      fill: 'origin',
      backgroundColor: fade,
    },
    {...lineOf(others, metric, colour('other')), borderWidth: 1.5},
    bound('low'),
    {...bound('high'), fill: '-1', backgroundColor: colour('band')},
  ];
}

/** @param {Step} step @returns {string[]} */
function describeStep(step) {
  const bounds = step.exact ? 'exact' : spread(step);
  const counts = [
    step.visitors !== null && counted(step.visitors, 'visitor') + (bounds && ` (${bounds})`),
    step.views !== null && counted(step.views, 'view'),
  ];
  return [...counts, ...step.marks].flatMap((line) => line || []);
}

/** @param {Plot} plot @returns {object} */
function optionsFor({steps, others, zoom}) {
  const at = (/** @type {{dataIndex: number}[]} */ items) => items[0]?.dataIndex;
  const lines = (/** @type {Step | undefined} */ step) => (step ? describeStep(step) : []);
  return {
    animation: false,
    maintainAspectRatio: false,
    interaction: {mode: 'index', intersect: false},
    // A tap is the only way to see a tooltip, so it does not zoom.
    onClick: (/** @type {any} */ event, /** @type {{index: number}[]} */ [point]) => {
      const isTap = event.native.pointerType === 'touch' || matchMedia('(pointer: coarse)').matches;
      if (steps[point?.index] && !isTap) zoom?.(steps[point.index]);
    },
    scales: {
      x: {
        offset: true,
        grid: {display: false, borderColor: colour('line')},
        ticks: {color: colour('muted'), maxRotation: 0, autoSkipPadding: 32},
      },
      y: {
        beginAtZero: true,
        grace: '4%',
        grid: {color: colour('grid'), drawBorder: false, drawTicks: false},
        ticks: {
          color: colour('muted'),
          precision: 0,
          padding: 8,
          maxTicksLimit: 6,
          format: {notation: 'compact', minimumFractionDigits: 0, maximumFractionDigits: 1},
        },
      },
    },
    plugins: {
      legend: {display: false},
      tooltip: {
        displayColors: false,
        backgroundColor: colour('tooltip'),
        footerColor: colour('tooltip-muted'),
        footerFont: {weight: 'normal'},
        footerMarginTop: 10,
        padding: 10,
        bodySpacing: 4,
        footerSpacing: 4,
        caretPadding: 8,
        filter: (/** @type {unknown} */ _, /** @type {number} */ index) => index === 0,
        callbacks: {
          title: (/** @type {any} */ items) => steps[at(items)]?.title ?? '',
          label: (/** @type {any} */ item) => lines(steps[at([item])]),
          footer: (/** @type {any} */ items) => {
            const other = others[at(items)];
            return other ? [`vs ${other.title}`, ...lines(other)] : [];
          },
        },
      },
    },
  };
}

/** @type {TrendChart | undefined} Chart.js holds on to a chart until it is destroyed. */
let latest;
matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => latest?.draw());

export class TrendChart {
  /** @type {Plot | undefined} */
  #plot;
  /** @type {any} */
  #chart;
  #canvas = element('canvas', {role: 'img', 'aria-label': 'The trend. A table of it follows.'});
  holder = wrap('div.chart', this.#canvas);

  constructor() {
    if (latest) latest.#chart?.destroy();
    latest = this;
  }

  /** @param {Plot | undefined} plot */
  draw(plot = this.#plot) {
    if (!plot) return;
    this.#plot = plot;
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    const shades = {
      id: 'shades',
      beforeDraw: (/** @type {any} */ chart) => drawShades(chart, this.#plot?.steps ?? []),
    };
    const length = Math.max(plot.steps.length, plot.others.length);
    const labels = Array.from({length}, (_, i) => plot.steps[i]?.tick ?? '');
    const contents = {data: {labels, datasets: datasetsOf(plot)}, options: optionsFor(plot)};
    if (this.#chart) Object.assign(this.#chart, contents).update();
    else this.#chart = new Chart(this.#canvas, {type: 'line', ...contents, plugins: [shades]});
    this.holder.classList.toggle('zooms', Boolean(plot.zoom));
  }
}
