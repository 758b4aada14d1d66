import {element, grouped, wrap} from './elements.js';

/**
 * @typedef {object} Step
 * @property {string} label
 * @property {string} first-day
 * @property {string} last-day
 * @property {boolean} clipped
 * @property {number | null} visitors
 * @property {number | null} low
 * @property {number | null} high
 * @property {number | null} views
 * @property {'ok' | 'partial' | 'missing' | 'expired' | 'future'} status
 */

const REASONS = {
  ok: '',
  partial: 'Lacks some days',
  missing: 'No data',
  expired: 'Expired',
  future: 'Still to come',
};

const Chart = /** @type {any} */ (globalThis).Chart;

/** @param {string} name @returns {string} */
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

/**
 * The runs of steps that lack some or all of their days.
 * @param {Step[]} steps
 * @returns {{reason: string, first: number, last: number}[]}
 */
function gapsIn(steps) {
  /** @type {ReturnType<typeof gapsIn>} */
  const gaps = [];
  for (const [index, {status, clipped}] of steps.entries()) {
    const isCut = clipped && (status === 'ok' || status === 'partial');
    const reason = isCut ? 'Partly outside the period' : REASONS[status];
    if (!reason || status === 'future') continue;
    const before = gaps.at(-1);
    if (before?.reason === reason && before.last === index - 1) before.last = index;
    else gaps.push({reason, first: index, last: index});
  }
  return gaps;
}

/** @param {Step} step @returns {string[]} */
export function notesOn(step) {
  const clipping = step.clipped ? `Only ${step['first-day']} to ${step['last-day']}` : '';
  return [REASONS[step.status], clipping].filter(Boolean);
}

/** @param {Step[]} steps @returns {string[]} A sentence for each reason. */
export function describeGaps(steps) {
  const MOST_RUNS = 6;
  const gaps = gapsIn(steps);
  return [...new Set(gaps.map((gap) => gap.reason))].map((reason) => {
    const runs = gaps
      .filter((gap) => gap.reason === reason)
      .map(({first, last}) =>
        first === last ? steps[first].label : `${steps[first].label} to ${steps[last].label}`,
      );
    const more = runs.length > MOST_RUNS ? `, and ${runs.length - MOST_RUNS} more` : '';
    return `${reason}: ${runs.slice(0, MOST_RUNS).join(', ')}${more}`;
  });
}

/** Shades each gap, and names its reason if there is room. @param {any} chart @param {Step[]} steps */
function drawGaps({ctx, chartArea: area}, steps) {
  const stepWidth = area.width / steps.length;
  ctx.save();
  ctx.textAlign = 'center';
  ctx.font = '12px system-ui, sans-serif';
  for (const {reason, first, last} of gapsIn(steps)) {
    const left = area.left + first * stepWidth;
    const width = (last - first + 1) * stepWidth;
    ctx.fillStyle = colour('gap');
    ctx.fillRect(left, area.top, width, area.height);
    ctx.fillStyle = colour('warn');
    if (ctx.measureText(reason).width + 8 < width)
      ctx.fillText(reason, left + width / 2, area.top + 16);
  }
  ctx.restore();
}

/** @param {Step[]} steps @returns {object[]} */
function datasetsOf(steps) {
  const of = (/** @type {'visitors' | 'low' | 'high' | 'views'} */ key) =>
    steps.map((step) => step[key]);
  const bound = {
    type: 'line',
    borderWidth: 0,
    pointRadius: 0,
    pointHoverRadius: 0,
    backgroundColor: colour('band'),
  };
  // A point between two gaps has no line to show it.
  const isAlone = (/** @type {number} */ i) =>
    [i - 1, i + 1].every((j) => (steps[j]?.visitors ?? null) === null);
  return [
    {
      type: 'line',
      label: 'Visitors',
      data: of('visitors'),
      borderColor: colour('accent'),
      borderWidth: 1.5,
      backgroundColor: colour('accent'),
      pointRadius: steps.map((_, i) => (steps.length <= 62 || isAlone(i) ? 2.5 : 0)),
    },
    {...bound, label: '', data: of('low')},
    {...bound, label: '95% bounds', data: of('high'), fill: '-1'},
    {
      type: 'bar',
      label: 'Views',
      data: of('views'),
      yAxisID: 'views',
      backgroundColor: colour('views'),
      borderRadius: 2,
      maxBarThickness: 48,
    },
  ];
}

/** @param {Step[]} steps @returns {object} */
function optionsFor(steps) {
  const mostViews = Math.max(0, ...steps.map((step) => step.views ?? 0));
  const ticks = {
    color: colour('muted'),
    precision: 0,
    format: {notation: 'compact', maximumFractionDigits: 1},
  };
  const title = (/** @type {string} */ text) => ({
    display: innerWidth > 700,
    text,
    color: colour('muted'),
  });
  const describe = (/** @type {Step} */ step) =>
    [
      step.visitors !== null &&
        `${grouped(step.visitors)} visitors (${grouped(step.low)} to ${grouped(step.high)})`,
      step.views !== null && `${grouped(step.views)} views`,
      ...notesOn(step),
    ].filter(Boolean);
  const isListed = (/** @type {{text: string}} */ {text}) =>
    text !== '' && (text !== 'Views' || mostViews > 0);
  return {
    animation: false,
    maintainAspectRatio: false,
    interaction: {mode: 'index', intersect: false},
    scales: {
      x: {
        offset: true,
        grid: {display: false},
        ticks: {color: colour('muted'), maxRotation: 0, autoSkipPadding: 24},
      },
      y: {
        beginAtZero: true,
        grace: '8%',
        ticks,
        title: title('Visitors'),
        grid: {color: colour('line'), drawBorder: false},
      },
      // The bars stay in the lower half, clear of the line.
      views: {
        display: mostViews > 0,
        position: 'right',
        beginAtZero: true,
        suggestedMax: 2 * mostViews,
        ticks,
        title: title('Views'),
        grid: {display: false, drawBorder: false},
      },
    },
    plugins: {
      legend: {
        position: 'bottom',
        onClick: null,
        labels: {color: colour('muted'), boxWidth: 12, filter: isListed},
      },
      tooltip: {
        displayColors: false,
        filter: (/** @type {{datasetIndex: number}} */ item) => item.datasetIndex === 0,
        callbacks: {
          label: (/** @type {{dataIndex: number}} */ item) => describe(steps[item.dataIndex]),
        },
      },
    },
  };
}

export class TrendChart {
  /** @type {Step[]} */
  #steps = [];
  /** @type {any} */
  #chart;
  #canvas = element('canvas', {
    role: 'img',
    'aria-label': 'Visitors over time. A table of them follows.',
  });
  holder = wrap('div.chart', this.#canvas);

  constructor() {
    this.holder.hidden = true;
    matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () =>
      this.show(this.#steps),
    );
  }

  /** @param {Step[]} steps */
  show(steps) {
    this.#steps = steps;
    this.holder.hidden = steps.length === 0;
    const gaps = {
      id: 'gaps',
      beforeDatasetsDraw: (/** @type {any} */ chart) => drawGaps(chart, this.#steps),
    };
    this.#chart ??= new Chart(this.#canvas, {
      type: 'line',
      options: optionsFor(steps),
      plugins: [gaps],
    });
    this.#chart.data = {labels: steps.map((step) => step.label), datasets: datasetsOf(steps)};
    this.#chart.options = optionsFor(steps);
    this.#chart.update();
  }
}
