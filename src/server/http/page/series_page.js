import {address, ask, encodedParameter, parameter} from './api.js';
import {bar, counted, element, grouped, live, table, tile, wrap} from './elements.js';
import {describeGaps, notesOn, TrendChart} from './trend_chart.js';

/** @typedef {import('./trend_chart.js').Step} Step */

const series = encodedParameter('series');
const period = parameter('period') ?? '30d';
const step = parameter('step') ?? 'day';

const TOTALS = [
  ['Today', 'today'],
  ['Last 7 days', '7d'],
  ['Last 30 days', '30d'],
  ['This month', 'this-month'],
];
const RETURNS = [
  ['Today', 'today', 'yesterday'],
  ['This week', 'this-week', 'last-week'],
  ['This month', 'this-month', 'last-month'],
];

/**
 * Each is a title, a period and a step. Weeks and months are whole, so that roll-ups can answer.
 * @returns {string[][]}
 */
function presets() {
  const now = new Date();
  const [year, month, date] = [now.getFullYear(), now.getMonth(), now.getDate()];
  const monday = new Date(Date.UTC(year, month, date - ((now.getDay() + 6) % 7) - 12 * 7));
  const firstMonth = new Date(Date.UTC(year, month - 11));
  return [
    ['7 days', '7d', 'day'],
    ['30 days', '30d', 'day'],
    ['13 weeks', `${monday.toISOString().slice(0, 10)}..this-week`, 'week'],
    ['12 months', `${firstMonth.toISOString().slice(0, 7)}..this-month`, 'month'],
  ];
}

/** @returns {Promise<string[]>} */
async function describePolicy() {
  const policy = await ask('policy', {series});
  const kept = ['day', 'week', 'month']
    .filter((unit) => policy[`keep-${unit}s`] !== null)
    .map((unit) => counted(policy[`keep-${unit}s`], unit));
  if (policy['all-time']) kept.push('all time');
  return [`${policy.today} in ${policy['time-zone']} · keeps ${kept.join(', ') || 'every day'}`];
}

/** @param {string[]} total A title and a period. @returns {Promise<HTMLElement>} */
async function totalTile([title, days]) {
  const report = await ask('report', {series, period: days});
  const expired = report['expired-days'].length;
  const missing = report['missing-days'].length;
  if (report.visitors === null)
    return tile(title, '–', wrap('p.small.muted', expired > 0 ? 'Expired' : 'No data'));
  const margin = report.high === null ? 0 : report.high - report.visitors;
  const unit = report.visitors === 1 ? 'visitor' : 'visitors';
  return tile(
    title,
    `${expired > 0 ? '≥ ' : ''}${grouped(report.visitors)}`,
    wrap('p.small.muted', margin > 0 ? `${unit}, ± ${grouped(margin)}` : unit),
    report.views !== null && wrap('p.small.muted', counted(report.views, 'view')),
    expired > 0 && wrap('p.small.warn', `${counted(expired, 'day')} expired`),
    missing > 0 && wrap('p.small.warn', `${counted(missing, 'day')} without data`),
  );
}

/** @returns {HTMLElement} */
function periodForm() {
  const periodInput = element('input', {
    name: 'period',
    value: period,
    required: '',
    title: 'Such as 30d, last-month, 2026, 2026-W45 or 2026-11-01..2026-11-07',
  });
  const stepSelect = element(
    'select',
    {name: 'step'},
    ...['day', 'week', 'month'].map((unit) =>
      element('option', {selected: unit === step ? '' : undefined}, unit),
    ),
  );
  const form = /** @type {HTMLFormElement} */ (
    wrap(
      'form',
      wrap('label', 'Period', periodInput),
      wrap('label', 'By', stepSelect),
      wrap('button', 'Show'),
      element('a.button', {href: address('api/trend.csv', {series, period, step})}, 'CSV'),
    )
  );
  form.addEventListener('submit', (event) => {
    event.preventDefault();
    const chosen = /** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form)));
    location.assign(address('./', {series, period: chosen.period.trim(), step: chosen.step}));
  });
  return form;
}

/** @param {Step[]} steps @returns {HTMLElement} */
function stepTable(steps) {
  const columns = /** @type {[string, string][]} */ ([
    [step[0].toUpperCase() + step.slice(1), ''],
    ['Visitors', '.number'],
    ['95% bounds', '.number'],
    ['Views', '.number'],
    ['Note', '.muted'],
  ]);
  return table(
    columns,
    steps.map((each) => [
      each.label,
      grouped(each.visitors),
      each.visitors === null ? '–' : `${grouped(each.low)} to ${grouped(each.high)}`,
      grouped(each.views),
      notesOn(each).join(', '),
    ]),
  );
}

/** @returns {HTMLElement} */
function trendCard() {
  const links = presets().map(([title, days, unit]) =>
    element(
      'a',
      {
        href: address('./', {series, period: days, step: unit}),
        'aria-current': days === period && unit === step ? 'true' : undefined,
      },
      title,
    ),
  );
  const chart = new TrendChart();
  const rows = element('div.scroll', {tabindex: '0'});
  const notes = live('div.small', 15, async () => {
    const {steps} = await ask('trend', {series, period, step});
    chart.show(steps);
    rows.replaceChildren(stepTable(steps));
    return describeGaps(steps).map((gap) => wrap('p.warn', gap));
  });
  return wrap(
    'section.card.stack',
    wrap('div.row', element('nav', {'aria-label': 'Periods'}, ...links), periodForm()),
    chart.holder,
    notes,
    wrap('details', wrap('summary', 'Show as a table'), rows),
  );
}

/** @param {string[]} comparison A title, a period and the one before. @returns {Promise<HTMLElement>} */
async function returningColumn([title, now, before]) {
  const earlier = before.replace('-', ' ');
  const column = (/** @type {HTMLElement[]} */ ...parts) =>
    wrap('div', wrap('h3', title), ...parts);
  const unknown = (/** @type {string} */ why) =>
    column(wrap('p.figure', '–'), wrap('p.small.muted', why));
  let overlap;
  try {
    overlap = await ask('overlap', {series, period: now, 'period-b': before});
  } catch (error) {
    if (!String(error).includes('EXPIRED')) throw error;
    return unknown('Some of those days have expired');
  }
  if (overlap === null) return unknown(`Needs data for ${title.toLowerCase()} and ${earlier}`);
  if (overlap.low === 0 && overlap.high > 0) {
    return unknown(`Too few to measure: at most ${grouped(overlap.high)}`);
  }
  const share = overlap.both / Math.max(1, overlap.both + overlap['only-a']);
  const range =
    overlap.low < overlap.high ? ` (${grouped(overlap.low)} to ${grouped(overlap.high)})` : '';
  return column(
    wrap('p.figure', `${Math.round(100 * share)}%`),
    bar(share),
    wrap('p.small.muted', `${grouped(overlap.both)}${range} also came ${earlier}`),
  );
}

/** @param {string} name @returns {HTMLElement[]} */
export function seriesPage(name) {
  return [
    wrap('div', wrap('h1', name), live('p.muted', 60, describePolicy)),
    live('div.tiles', 5, () => Promise.all(TOTALS.map(totalTile))),
    trendCard(),
    wrap(
      'section.card.stack',
      wrap('h2', 'Returning visitors'),
      live('div.columns', 30, () => Promise.all(RETURNS.map(returningColumn))),
    ),
  ];
}
