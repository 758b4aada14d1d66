// Retention: for each day, week or month of the period, how many of its visitors came back later.

import {asRefusal, Refusal} from './api.js';
import {countDays, spellDate, spellDays} from './calendar.js';
import {csvButton, filterText} from './csv.js';
import {card, element, errorNote, segments, table, wrap} from './elements.js';
import {accuracy, grouped, isTooFew, percent, spread} from './figures.js';
import {panel} from './panel.js';
import {isOfWholeDays, textOf} from './periods.js';
import {explainPrecision, needsHighPrecision} from './precision.js';
import {daysOf, holds} from './steps.js';

/** @typedef {import('./scope.js').Scope} Scope */
/** @typedef {'day' | 'week' | 'month'} Unit */
/** @typedef {{visitors: number, low: number, high: number}} Cell */
/**
 * @typedef {{label: string, 'first-day': string, 'last-day': string, clipped: boolean,
 *     visitors: number, returning: Cell[]}} Cohort
 * @typedef {{cohorts: Cohort[], exact: number}} Grid The answer of /api/retention.
 * @typedef {{units: Unit[], unit: Unit, who: 'all' | 'new', showsCounts: boolean}} Choices
 */

/** @type {Map<Unit, number>} */
const DAYS_IN = new Map([
  ['day', 1],
  ['week', 7],
  ['month', 30.5],
]);
// The grid opens with the shortest step that gives so few rows, and offers those that give so many.
const [FEW_COHORTS, MANY_COHORTS] = [14, 62];

/** @param {Scope} scope @returns {Choices} It has no units if the period is too short. */
function choicesOf({view, period, policy, units: charted}) {
  const last = period.last < policy.today ? period.last : policy.today;
  const length = isOfWholeDays(period) ? countDays({first: period.first, last}) : 0;
  const count = (/** @type {Unit} */ unit) => length / (DAYS_IN.get(unit) ?? 1);
  const units = [...DAYS_IN.keys()].filter(
    (unit) => count(unit) > 1.1 && (count(unit) <= MANY_COHORTS || unit === 'month'),
  );
  // The chart knows where only roll-ups are left.
  const isEnough = (/** @type {Unit} */ unit) =>
    count(unit) <= FEW_COHORTS && count(unit) <= count(/** @type {Unit} */ (charted[0]));
  const asked = units.find((unit) => unit === view.get('cohorts'));
  return {
    units,
    unit: asked ?? units.find(isEnough) ?? units[units.length - 1],
    who: view.get('cohorts-of') === 'new' ? 'new' : 'all',
    showsCounts: view.get('cohorts-as') === 'counts',
  };
}

/** @param {Scope} scope @param {Choices} choices @returns {Promise<Grid>} */
const readGrid = ({ask, view, series, period}, {unit, who}) =>
  ask('retention', {series, period: period.text, step: unit, visitors: who}, view.filters);

/** @param {Scope} scope @param {Cohort} step @returns {string} Why its counts may be low. */
function doubtOf({policy, report}, step) {
  if (step['last-day'] >= policy.today) return 'not over yet';
  if (step.clipped) return 'partly outside the period';
  return report['missing-days'].some((day) => holds(step, day)) ? 'short of data' : '';
}

/** @param {Scope} scope @returns {Promise<import('./csv.js').Sheet>} A row for each cell. */
async function makeSheet(scope) {
  const choices = choicesOf(scope);
  const {cohorts, exact} = await readGrid(scope, choices);
  const subject = [scope.series, textOf(scope.period), filterText(scope.view), choices.who];
  const columns = 'series period filters of cohort size step visitors low high exact notes';
  return {
    columns: columns.split(' '),
    rows: cohorts.flatMap(({label, visitors: size, returning}, row) =>
      returning.map(({visitors, low, high}, column) => {
        const step = cohorts[row + column + 1];
        const counts = [visitors, low, high, exact];
        return [...subject, label, size, step.label, ...counts, doubtOf(scope, step)];
      }),
    ),
  };
}

/** @param {Cohort} step @param {Unit} unit @returns {string} Short enough for a phone. */
function nameOf(step, unit) {
  const {first, last} = daysOf(step);
  if (unit === 'month' && !step.clipped) return spellDate(first, 'month');
  if (first.slice(0, 4) === last.slice(0, 4)) return spellDays({first, last}, 'day');
  return `${spellDate(first, 'day')} – ${spellDate(last, 'day')}`;
}

/** @param {Cell} cell @param {Cohort} cohort @returns {number} 0 if it cannot be measured. */
const shareOf = (cell, cohort) => (isTooFew(cell) ? 0 : cell.visitors / (cohort.visitors || 1));

/** @param {Scope} scope @param {Choices} choices @param {Grid} grid @returns {HTMLElement} */
function gridTable(scope, {unit, showsCounts}, {cohorts, exact}) {
  const most = Math.max(...cohorts.flatMap((of) => of.returning.map((cell) => shareOf(cell, of))));
  /** @param {Cell} cell @param {Cohort} cohort @param {Cohort} step In which they came back. */
  const cellOf = (cell, cohort, step) => {
    const doubt = doubtOf(scope, step);
    const spell = (/** @type {number} */ count) =>
      showsCounts ? grouped(count) : percent(Math.min(1, count / cohort.visitors));
    const title =
      `${grouped(cell.visitors)} of ${grouped(cohort.visitors)} came back in ${nameOf(step, unit)}` +
      `${doubt && `, which is ${doubt}`}. ${accuracy({...cell, exact})}.`;
    const made = element(
      doubt ? 'span.cell.unsure' : 'span.cell',
      {title},
      isTooFew(cell) ? wrap('span.muted', `≤ ${spell(cell.high)}`) : spell(cell.visitors),
      showsCounts && !isTooFew(cell) && spread(cell) && wrap('small', spread(cell)),
    );
    made.style.setProperty('--shade', String(shareOf(cell, cohort) / (most || 1)));
    return made;
  };
  /** @param {number} count @returns {import('./elements.js').Column} */
  const later = (count) => [
    wrap('span', `+${count}`, wrap('span.wide', ` ${unit}${count > 1 ? 's' : ''}`)),
    '.later',
  ];
  return table(
    '',
    [['Cohort', ''], ['Visitors', '.number'], ...cohorts.slice(1).map((_, i) => later(i + 1))],
    cohorts.map((cohort, row) => [
      nameOf(cohort, unit),
      grouped(cohort.visitors),
      ...cohort.returning.map(
        (cell, i) => cohort.visitors > 0 && cellOf(cell, cohort, cohorts[row + i + 1]),
      ),
    ]),
  );
}

/** @param {Scope} scope @param {Choices} choices @param {Grid} grid @returns {HTMLElement} */
function legend(scope, {unit, showsCounts}, {cohorts, exact}) {
  const doubts = new Set(cohorts.slice(1).flatMap((step) => doubtOf(scope, step) || []));
  const hasTooFew = cohorts.some(({returning}) => returning.some(isTooFew));
  const estimates = showsCounts
    ? 'Estimates, with 95% bounds'
    : 'Estimates. Choose Counts for their bounds';
  return wrap(
    'ul.legend.small',
    wrap('li', exact ? 'Exact' : estimates),
    hasTooFew && wrap('li', '≤ Too few to measure'),
    doubts.size > 0 && wrap('li.mark.unsure', `That ${unit} is ${[...doubts].join(', or ')}`),
  );
}

/** @param {Scope} scope @param {Choices} choices @returns {HTMLElement} */
function controls({view}, {units, unit, who, showsCounts}) {
  return wrap(
    'div.choices',
    segments('Whose retention', [
      ['All', view.with({'cohorts-of': undefined}), who === 'all'],
      ['New', view.with({'cohorts-of': 'new'}), who === 'new'],
    ]),
    segments(
      'Length of a cohort',
      units.map((each) => [each, view.with({cohorts: each}), each === unit]),
    ),
    segments('Retention as', [
      ['%', view.with({'cohorts-as': undefined}), !showsCounts],
      ['Counts', view.with({'cohorts-as': 'counts'}), showsCounts],
    ]),
  );
}

/** @param {Scope} scope @returns {Promise<HTMLElement>} */
async function cohortCard(scope) {
  const choices = choicesOf(scope);
  const {units, unit, who} = choices;
  if (units.length === 0)
    return card('Retention', [], wrap('p.muted', 'Choose two days or more to see who came back.'));
  const grid = await readGrid(scope, choices).catch(asRefusal);
  const whose = who === 'new' ? 'new visitors' : 'visitors';
  const head = wrap(
    'div.split',
    wrap('p.small.muted', `How many of each ${unit}’s ${whose} came back in later ${unit}s`),
    controls(scope, choices),
  );
  if (grid instanceof Refusal) {
    const why = needsHighPrecision(grid)
      ? explainPrecision(scope, 'Following new visitors', 'these days and on all earlier ones')
      : errorNote(grid);
    return card('Retention', [], head, why);
  }
  return card(
    'Retention',
    [csvButton(scope, 'retention', makeSheet)],
    head,
    element(
      'div.cohorts',
      {tabindex: '0', role: 'group', 'aria-label': 'The cohorts'},
      gridTable(scope, choices, grid),
    ),
    legend(scope, choices, grid),
  );
}

export const cohortPanel = () => ({
  ...panel('div.retention', async (scope) => [await cohortCard(scope)]),
  seconds: 60,
});
