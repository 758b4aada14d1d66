// The period's totals, and their change against the comparison.

import {Refusal} from './api.js';
import {countDays, spellDate, spellDays} from './calendar.js';
import {element, tile, wrap} from './elements.js';
import {accuracy, atLeast, counted, isPartial, percent} from './figures.js';
import {shownName} from './names.js';
import {panel} from './panel.js';
import {isOfWholeDays} from './periods.js';
import {comparisonOf} from './scope.js';

/** @typedef {import('./elements.js').Child} Child */
/** @typedef {import('./scope.js').Report} Report */
/** @typedef {import('./scope.js').Scope} Scope */
/** @typedef {import('./scope.js').Subject} Subject */

/** @param {Scope} scope @param {Subject} subject @returns {HTMLElement} */
export function describeSubject(scope, {series, period}) {
  const dates = isOfWholeDays(period) ? spellDays(period) : `Last ${period.text}`;
  const hasTwoSeries = (comparisonOf(scope)?.series ?? scope.series) !== scope.series;
  return wrap('span', hasTwoSeries && shownName(series), hasTwoSeries && ', ', dates);
}

/** @param {Subject} subject @returns {boolean} Whether the period began before the series. */
const beginsLate = ({period, policy}) => period.first < (policy['first-day'] ?? '');

/**
 * A change is coloured only if it is more than noise or an unfinished period could explain.
 * @param {Scope} scope
 * @param {(report: Report) => number | null} read
 * @param {boolean} isEstimate
 * @returns {Child}
 */
function change(scope, read, isEstimate) {
  const other = comparisonOf(scope);
  if (!other || isPartial(scope.report) || isPartial(other.report)) return null;
  const [now, before] = [read(scope.report), read(other.report)];
  if (now === null || !before) return null;
  const margin = (/** @type {Report} */ {visitors, high}) =>
    visitors ? (high ?? 0) / visitors - 1 : 0;
  const share = Math.abs(now / before - 1);
  const isNoise = isEstimate && share < Math.hypot(margin(scope.report), margin(other.report));
  const {
    period,
    policy: {today},
  } = scope;
  const mayCatchUp =
    period.last >= today &&
    other.period.last < today &&
    now < before &&
    share <= 1 / countDays({first: period.first, last: today});
  const doubt = [
    !other.isFair && 'One of the periods is not over',
    mayCatchUp && 'Today is not over',
    beginsLate(other) && 'The series began during the other period',
    isNoise && 'Within the margin of error',
  ].find(Boolean);
  const [tone, arrow] = now > before ? ['.up', '↑ '] : now < before ? ['.down', '↓ '] : ['', ''];
  return element(
    `span.change${doubt ? '' : tone}`,
    {title: doubt || undefined},
    arrow + percent(share),
  );
}

/** @param {Report} report @returns {number | null} */
const viewsEach = (report) =>
  report.views === null || !report.visitors || isPartial(report)
    ? null
    : report.views / report.visitors;

/** @param {number | null} number @returns {string} */
const decimal = (number) =>
  number?.toLocaleString(undefined, {minimumFractionDigits: 2, maximumFractionDigits: 2}) ?? '–';

/** @param {Scope} scope @returns {HTMLElement[]} */
function countTiles(scope) {
  const {report} = scope;
  const before = comparisonOf(scope)?.report;
  const versus = (/** @type {string | undefined} */ figure) =>
    figure && figure !== '–' && `vs ${figure}`;
  const spell = (/** @type {Report | undefined} */ of, /** @type {'visitors' | 'views'} */ key) =>
    of && atLeast(of[key], isPartial(of));
  return [
    tile(
      'Unique visitors',
      [spell(report, 'visitors'), change(scope, (of) => of.visitors, true)],
      versus(spell(before, 'visitors')),
      accuracy(report),
    ),
    tile(
      'Views',
      [spell(report, 'views'), change(scope, (of) => of.views, false)],
      report.views === null ? 'Not counted for every day' : versus(spell(before, 'views')),
    ),
    tile(
      'Views per visitor',
      [decimal(viewsEach(report)), change(scope, viewsEach, true)],
      viewsEach(report) !== null && before && versus(decimal(viewsEach(before))),
    ),
  ];
}

/** @param {Subject} subject @returns {string} */
function describeLack({report, policy}) {
  const expired = report['expired-days'].length;
  const missing = report['missing-days'].filter((day) => day >= (policy['first-day'] ?? '')).length;
  const lacks = [
    expired > 0 && `${counted(expired, 'day')} expired`,
    missing > 0 && `${counted(missing, 'day')} without data`,
    expired === 0 && isPartial(report) && 'some visits are counted only in the daily totals',
  ].filter(Boolean);
  return lacks.length > 0 ? ` (${lacks.join(', ')})` : '';
}

/** @param {Scope} scope @returns {HTMLElement} What the figures are of, and what they lack. */
function caption(scope) {
  const {comparison, period, policy} = scope;
  const side = (/** @type {Subject} */ subject) => [
    wrap('b', describeSubject(scope, subject)),
    wrap('span.warn', describeLack(subject)),
  ];
  /** @type {Child[]} */
  const parts = side(scope);
  if (isOfWholeDays(period) && period.first <= policy.today && policy.today <= period.last)
    parts.splice(1, 0, ' so far');
  if (comparison instanceof Refusal)
    parts.push('. ', wrap('span.warn', `No comparison: ${comparison.message}`));
  else if (comparison) parts.push(', compared with ', ...side(comparison));
  const late = [scope, comparisonOf(scope)].find((subject) => subject && beginsLate(subject));
  if (late) parts.push(`. The series begins on ${spellDate(late.policy['first-day'] ?? '')}.`);
  return wrap('p.caption.small.muted', ...parts);
}

export const countsPanel = () => panel('div.counts', async (scope) => countTiles(scope));

export const captionPanel = () => panel('div', async (scope) => [caption(scope)]);
