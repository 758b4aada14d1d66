// What the panels of a series' page are about: a series, a period, filters and a comparison.

import {asRefusal, Refusal} from './api.js';
import {addDays, countDays} from './calendar.js';
import * as periods from './periods.js';

/** @typedef {import('./periods.js').Period} Period */
/** @typedef {import('./updater.js').Context} Context */
/** @typedef {'minute' | 'hour' | 'day' | 'week' | 'month'} Unit */
/**
 * @typedef {{match: string | null, 'time-zone': string, today: string, 'all-time': number,
 *     'first-day': string | null, 'last-day': string | null, precision: 'standard' | 'high',
 *     identity: string | null, 'id-key-fingerprint': string | null}
 *     & Record<`keep-${Unit}s`, number | null>} Policy The reply of UV.INFO.
 * @typedef {import('./figures.js').Estimate & {views: number | null, 'first-day': string | null,
 *     'last-day': string, 'missing-days': string[], 'expired-days': string[],
 *     'unknown-series': string[]}} Report The reply of UV.REPORT.
 * @typedef {{series: string, policy: Policy, period: Period, report: Report}} Subject
 * @typedef {Subject & {isFair: boolean}} Comparison It is fair if it has had as long to fill.
 * @typedef {object} Choices
 * @property {'visitors' | 'views'} metric What is charted and ranked.
 * @property {Unit[]} units Those that the period can be charted by.
 * @property {Unit} unit
 * @property {boolean} chartsComparison Otherwise only the totals are compared.
 * @property {Comparison | Refusal | null} comparison
 * @typedef {Context & Subject & Choices} Scope
 */

/**
 * @param {Context} context
 * @param {string} series
 * @param {string} asked
 * @returns {Promise<Subject>}
 */
async function readSubject({view, ask}, series, asked) {
  /** @type {Policy} */
  const policy = await ask('policy', {series});
  const text = periods.forCommands(asked, policy.today);
  /** @type {Report} */
  const report = await ask('report', {series, period: text}, view.filters);
  const last = report['last-day'];
  const first = (/^all/i.test(text) ? policy['first-day'] : report['first-day']) ?? last;
  const period = periods.periodOf(text, {first: first < last ? first : last, last});
  return {series, policy, period, report};
}

/**
 * A period that is not over is set against as much of the earlier one. If roll-ups do not let that
 * part be counted, the whole is better than nothing.
 * @param {Context} context
 * @param {Subject} subject
 * @param {string} series
 * @param {boolean} isOfLastYear
 * @returns {Promise<Comparison | null>}
 */
async function readEarlier(context, {period, policy: {today}}, series, isOfLastYear) {
  if (!periods.canMove(period) || period.first > today) return null;
  const readUpTo = (/** @type {string} */ last) => {
    const days = {first: period.first, last};
    const before = isOfLastYear
      ? periods.movedByMonths(days, -12)
      : periods.moved(period, -1, days);
    return readSubject(context, series, periods.textOf(before));
  };
  const soFar = await readUpTo(period.last < today ? period.last : today);
  if (period.last <= today || soFar.report['expired-days'].length === 0)
    return {...soFar, isFair: period.first < today};
  return {...(await readUpTo(period.last)), isFair: false};
}

/** @param {Subject} subject @param {Subject} other Of any period. @returns {Comparison} */
function withFairness(subject, other) {
  const isFilling = (/** @type {Subject} */ {period, policy: {today}}) =>
    periods.isOfWholeDays(period) && (period.last > today || period.first >= today);
  const isSame = periods.textOf(subject.period) === periods.textOf(other.period);
  return {...other, isFair: isSame || !(isFilling(subject) || isFilling(other))};
}

/** @param {Context} context @param {Subject} subject @returns {Promise<Comparison | null>} */
async function readComparison(context, subject) {
  const other = context.view.get('compare-series');
  const series = other ?? subject.series;
  const asked = context.view.typed('compare') ?? (other ? subject.period.text : 'previous');
  const comparison =
    asked === 'previous' || asked === 'year'
      ? await readEarlier(context, subject, series, asked === 'year')
      : withFairness(subject, await readSubject(context, series, asked));
  if (comparison?.report['unknown-series'].length)
    throw new Refusal(`ERR there is no series named “${series}”`, 404);
  return comparison;
}

/** @param {Subject} subject @param {boolean} isFiltered @returns {Unit[]} The best comes first. */
function unitsFor({period, policy}, isFiltered) {
  if (period.kind === 'minutes') return ['minute'];
  if (period.kind === 'hours') return ['hour'];
  const length = countDays(period);
  const keptDays = Math.floor((policy['keep-hours'] ?? 0) / 24);
  const hasHours =
    !isFiltered &&
    period.kind === 'days' &&
    period.first > addDays(policy.today, -Math.max(keptDays, 1)) &&
    policy['keep-hours'];
  if (hasHours && length <= 7) return length === 1 ? ['hour', 'day'] : ['day', 'hour'];
  if (length === 1) return ['day'];
  const isWeeks = /week$/i.test(period.text) && length > 14;
  const hasRolledUp = period.first < addDays(policy.today, -(policy['keep-days'] ?? 36_600));
  const hasOnlyMonths = hasRolledUp && policy['keep-months'] && !policy['keep-weeks'];
  if (!isWeeks && length <= (hasRolledUp ? 62 : 183)) return ['day', 'week', 'month'];
  const isLong = !isWeeks && (length > 183 || hasOnlyMonths);
  return isLong ? ['month', 'week', 'day'] : ['week', 'day', 'month'];
}

/** @param {Context} context @param {string} series @returns {Promise<Scope>} */
export async function readScope(context, series) {
  const {view} = context;
  const subject = await readSubject(
    context,
    series,
    view.typed('period') ?? periods.DEFAULT_PERIOD,
  );
  const units = unitsFor(subject, view.filters.length > 0);
  const asked = /** @type {Unit} */ (view.typed('step')?.toLowerCase());
  // Hours have no rows, so a filter falls back on days.
  const isUsable = units.includes(asked) || (asked && view.filters.length === 0);
  const unit = isUsable ? asked : units[0];
  return {
    ...context,
    ...subject,
    metric: view.get('metric') === 'views' ? 'views' : 'visitors',
    units,
    unit,
    chartsComparison: Boolean(view.typed('compare') ?? view.get('compare-series')),
    comparison: await readComparison(context, subject).catch(asRefusal),
  };
}

/** @param {Scope} scope @returns {Comparison | null} Null also if it was refused. */
export const comparisonOf = ({comparison}) => (comparison instanceof Refusal ? null : comparison);
