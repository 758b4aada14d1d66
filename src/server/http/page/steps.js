// The steps of a trend, and why some of them cannot be taken at face value.

import {monthOf, spellDate, spellDays, weekOf} from './calendar.js';

/** @typedef {import('./scope.js').Unit} Unit */
/**
 * @typedef {import('./figures.js').Estimate & {label: string, 'first-day': string,
 *     'last-day': string, views: number | null,
 *     status: 'ok' | 'partial' | 'missing' | 'expired' | 'future'}} Reply A step of /api/trend.
 * @typedef {Reply & {tick: string, title: string, marks: string[]}} Step
 */

export const MARKS = {
  missing: 'No data',
  expired: 'Expired',
  lacksDays: 'Lacks some days',
  lacksVisits: 'Lacks some visits',
  cut: 'Partly outside the period',
  current: 'Not over yet',
};

/** The colour behind the steps that have such a mark. */
export const SHADES = new Map([
  [MARKS.missing, 'gap'],
  [MARKS.expired, 'lack'],
  [MARKS.lacksDays, 'lack'],
  [MARKS.lacksVisits, 'lack'],
]);

/** @param {Pick<Reply, 'first-day' | 'last-day'>} step @returns {import('./calendar.js').Days} */
export const daysOf = (step) => ({first: step['first-day'], last: step['last-day']});

/** @param {Parameters<typeof daysOf>[0]} step @param {string} day @returns {boolean} */
export const holds = (step, day) => step['first-day'] <= day && day <= step['last-day'];

/** @param {Reply} step @param {Unit} unit @returns {{tick: string, title: string}} */
function namesOf(step, unit) {
  const first = step['first-day'];
  if (unit === 'month') return {tick: spellDate(first, 'month'), title: spellDate(first, 'month')};
  const tick = spellDate(first, 'day');
  if (unit === 'week') return {tick, title: spellDays(daysOf(step))};
  if (unit === 'day') return {tick, title: spellDate(first, 'weekday')};
  const time = step.label.slice(11, 16);
  return {tick: time, title: `${tick}, ${time}`};
}

/**
 * @param {Reply} step
 * @param {Unit} unit
 * @param {import('./scope.js').Subject} subject
 * @param {boolean} isCurrent
 * @returns {string[]}
 */
function marksOf(step, unit, {policy, report}, isCurrent) {
  if (step.status === 'future') return [];
  if (step.status === 'missing' || step.status === 'expired') return [MARKS[step.status]];
  const {first, last} = daysOf(step);
  const whole = unit === 'week' ? weekOf(first) : unit === 'month' ? monthOf(first) : {first, last};
  const isCut = first > whole.first || (last < whole.last && last < policy.today);
  // The server also calls a step partial for being cut, so the report has to tell the two apart.
  const isInside = (/** @type {string} */ day) => holds(step, day) && day < policy.today;
  const lacksDay = () => [...report['missing-days'], ...report['expired-days']].some(isInside);
  const lacks = step.status === 'partial' && (!isCut || lacksDay());
  const lack =
    whole.first < whole.last && (report.high !== null || lacksDay())
      ? MARKS.lacksDays
      : MARKS.lacksVisits;
  return [lacks && lack, isCut && MARKS.cut, isCurrent && MARKS.current].flatMap(
    (mark) => mark || [],
  );
}

/**
 * @param {import('./scope.js').Scope} scope
 * @param {import('./scope.js').Subject} subject The scope itself, or its comparison.
 * @returns {Promise<Step[]>}
 */
export async function readSteps({ask, view, unit}, subject) {
  const {series, period, policy, report} = subject;
  /** @type {{steps: Reply[]}} */
  const {steps} = await ask('trend', {series, period: period.text, step: unit}, view.filters);
  const begun = steps.filter(
    (step) => step.status !== 'future' && step['first-day'] <= policy.today,
  );
  const current = begun.at(-1);
  return steps.map((step) => {
    const isCurrent = step === current && step['last-day'] >= policy.today;
    const marks = marksOf(step, unit, subject, isCurrent);
    // Nothing bounds the visitors that are not known, as in a report.
    const isOpenEnded =
      marks.includes(MARKS.lacksVisits) ||
      (step.status === 'partial' && report['expired-days'].some((day) => holds(step, day)));
    return {...step, ...namesOf(step, unit), marks, high: isOpenEnded ? null : step.high};
  });
}

/** @param {Step[]} steps @param {string} mark @returns {{first: number, last: number}[]} */
export function runsWith(steps, mark) {
  /** @type {ReturnType<typeof runsWith>} */
  const runs = [];
  for (const [index, step] of steps.entries()) {
    if (!step.marks.includes(mark)) continue;
    const before = runs.at(-1);
    if (before?.last === index - 1) before.last = index;
    else runs.push({first: index, last: index});
  }
  return runs;
}

/**
 * @param {Step[]} steps
 * @param {Unit} unit
 * @returns {{mark: string, text: string}[]} Where each kind of mark is.
 */
export function describeMarks(steps, unit) {
  const MOST_RUNS = 4;
  const spell = (/** @type {Step} */ first, /** @type {Step} */ last) => {
    if (unit === 'hour' || unit === 'minute')
      return first === last ? first.title : `${first.title} to ${last.title}`;
    const days = {first: first['first-day'], last: last['last-day']};
    return spellDays(days, unit === 'month' ? 'month' : 'day');
  };
  return Object.values(MARKS).flatMap((mark) => {
    const runs = runsWith(steps, mark);
    const named = runs.slice(0, MOST_RUNS).map(({first, last}) => spell(steps[first], steps[last]));
    const more = runs.length > MOST_RUNS ? `; and ${runs.length - MOST_RUNS} more` : '';
    return runs.length > 0 ? {mark, text: `${mark}: ${named.join('; ')}${more}`} : [];
  });
}
