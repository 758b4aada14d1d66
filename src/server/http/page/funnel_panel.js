// A funnel over the values of one dimension, which the address names as `funnel` and `funnel-step`.

import {asRefusal, Refusal} from './api.js';
import {readDimensions, readRows} from './breakdown_panel.js';
import {bar, card, element, errorNote, form, link, table, wrap} from './elements.js';
import {grouped, isTooFew, percent, spread} from './figures.js';
import {icon} from './icons.js';
import {shownName} from './names.js';
import {panel} from './panel.js';
import {isOfWholeDays} from './periods.js';
import {explainPrecision, needsHighPrecision} from './precision.js';
import {go, View} from './view.js';

/** @typedef {import('./elements.js').Child} Child */
/** @typedef {import('./scope.js').Scope} Scope */
/** @typedef {{visitors: number, low: number, high: number}} Step */
/** @typedef {{steps: Step[], exact: number}} Funnel The answer of /api/funnel. */

const STEP = 'funnel-step';
const STEPS_AT_STANDARD_PRECISION = 2;
const [OFFERED_VALUES, LISTED_VALUES] = [6, 100];
const STAND_INS = ['(none)', '(other)'];

/** @param {Scope} scope @param {string} dimension @param {string[]} values */
function readFunnel({ask, series, period}, dimension, values) {
  /** @type {Promise<Funnel>} */
  const funnel = ask(
    'funnel',
    {series, period: period.text, dimension},
    values.map((value) => ['value', value]),
  );
  return funnel.catch(asRefusal);
}

/** @param {Scope} scope @param {string} dimension @returns {Promise<string[]>} The top values. */
async function readSuggestions(scope, dimension) {
  const unfiltered = {...scope, view: new View(), metric: /** @type {const} */ ('visitors')};
  const rows = await readRows(unfiltered, dimension, LISTED_VALUES).catch(asRefusal);
  if (rows instanceof Refusal) return [];
  return rows.map(({name}) => name).filter((name) => !STAND_INS.includes(name));
}

/**
 * @param {View} view
 * @param {string[]} values
 * @param {Step[]} steps Those of the first values, as far as they could be counted.
 * @returns {HTMLElement}
 */
function stepTable(view, values, steps) {
  const shareOf = (/** @type {Step | undefined} */ step, /** @type {Step | undefined} */ whole) =>
    step && whole?.visitors && !isTooFew(step) && !isTooFew(whole)
      ? percent(Math.min(1, step.visitors / whole.visitors))
      : '–';
  const countOf = (/** @type {Step} */ step) =>
    isTooFew(step)
      ? `≤ ${grouped(step.high)}`
      : wrap('span', grouped(step.visitors), spread(step) && wrap('small', spread(step)));
  const cells = (/** @type {string} */ value, /** @type {number} */ i) => {
    const step = steps.at(i);
    const others = values.filter((_, j) => j !== i);
    const label = `Remove step ${i + 1}`;
    return [
      wrap('span.ranked', step && bar(step.visitors / (steps[0].visitors || 1)), shownName(value)),
      step ? countOf(step) : '–',
      shareOf(step, steps[0]),
      i > 0 && shareOf(step, steps[i - 1]),
      link('.quiet', view.withAll(STEP, others), {label}, icon('close')),
    ];
  };
  return table(
    '.ranking',
    [
      ['Step', ''],
      ['Visitors', '.number.strong'],
      ['Of first', '.number'],
      ['Of previous', '.number.muted.wide'],
      ['', '.remove'],
    ],
    values.map(cells),
  );
}

/** @param {Scope} scope @param {string} dimension @param {string[]} values */
async function results(scope, dimension, values) {
  const firstSteps = values.slice(0, STEPS_AT_STANDARD_PRECISION);
  const isHigh = scope.policy.precision === 'high';
  let funnel = await readFunnel(scope, dimension, isHigh ? values : firstSteps);
  if (needsHighPrecision(funnel)) funnel = await readFunnel(scope, dimension, firstSteps);
  if (funnel instanceof Refusal) return [stepTable(scope.view, values, []), errorNote(funnel)];
  return [
    stepTable(scope.view, values, funnel.steps),
    wrap(
      'ul.legend.small',
      wrap('li', funnel.exact ? 'Exact' : 'Estimates, with 95% bounds'),
      funnel.steps.some(isTooFew) && wrap('li', '≤ Too few to measure'),
      scope.view.filters.length > 0 && wrap('li.warn', 'The filters do not apply to a funnel'),
    ),
    funnel.steps.length < values.length &&
      explainPrecision(scope, 'A third step', 'every day of the period'),
  ];
}

/** @param {View} view @param {string[]} values @param {string[]} suggestions */
function editor(view, values, suggestions) {
  const adding = (/** @type {string} */ value) => view.withAll(STEP, [...values, value]);
  const unused = suggestions.filter((value) => !values.includes(value));
  const offer = (/** @type {string} */ value) =>
    link(
      '.button',
      adding(value),
      {},
      icon('add'),
      wrap('span.spoken', 'Add the step '),
      wrap('span.choice', shownName(value)),
    );
  return wrap(
    'div.chips.editor',
    ...unused.slice(0, OFFERED_VALUES).map(offer),
    form(
      {},
      ({value}, submitted) => {
        submitted.reset();
        go(adding(value).href);
      },
      element('input', {
        name: 'value',
        required: '',
        list: 'top-values',
        autocomplete: 'off',
        autocapitalize: 'off',
        'aria-label': 'The value of another step',
        placeholder: 'Another value',
      }),
      wrap('button', 'Add'),
      element('datalist', {id: 'top-values'}, ...unused.map((value) => element('option', {value}))),
    ),
  );
}

/** @param {Scope} scope @returns {Promise<Child[]>} Nothing for a series without dimensions. */
async function funnelCard(scope) {
  const {view, period} = scope;
  const dimensions = isOfWholeDays(period) ? await readDimensions(scope).catch(asRefusal) : [];
  if (dimensions instanceof Refusal || dimensions.length === 0) return [];
  const [dimension, values] = [view.get('funnel'), view.getAll(STEP)];
  const choice = (/** @type {{name: string}} */ {name}) =>
    link(
      name === dimension ? '.chip' : '.button',
      view.with({funnel: name === dimension ? undefined : name, [STEP]: undefined}),
      {current: name === dimension},
      wrap('span.choice.dimension', shownName(name)),
      name === dimension && icon('close'),
    );
  const rule =
    'Each step counts the visitors who were seen with its value and with all before it. ' +
    'The order of their visits is not known.';
  const head = wrap(
    'div.split',
    wrap(
      'p.small.muted',
      dimension === undefined ? 'How far do visitors get? Choose what the steps are.' : rule,
    ),
    wrap('div.chips', ...dimensions.filter(({name}) => name === (dimension ?? name)).map(choice)),
  );
  if (dimension === undefined) return [card('Funnel', [], head)];
  const body = values.length > 0 ? await results(scope, dimension, values) : [];
  const suggestions = await readSuggestions(scope, dimension);
  return [card('Funnel', [], head, wrap('div.steps', ...body), editor(view, values, suggestions))];
}

export const funnelPanel = () => ({...panel('div.funnel', funnelCard), seconds: 60});
