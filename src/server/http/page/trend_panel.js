// The trend as a chart, as a table and as CSV, with its comparison in each.

import {asRefusal, Refusal} from './api.js';
import {csvButton, filterText} from './csv.js';
import {element, errorNote, fill, link, segments, table, wrap} from './elements.js';
import {capitalized, grouped, spread} from './figures.js';
import {textOf} from './periods.js';
import {comparisonOf} from './scope.js';
import {daysOf, describeMarks, readSteps, SHADES} from './steps.js';
import {describeSubject} from './totals_panel.js';
import {TrendChart} from './trend_chart.js';
import {go} from './view.js';

/** @typedef {import('./scope.js').Scope} Scope */
/** @typedef {import('./scope.js').Subject} Subject */
/** @typedef {import('./steps.js').Step} Step */

const UNITS = /** @type {const} */ (['hour', 'day', 'week', 'month']);

/** @param {Scope} scope @returns {Subject | null} */
const chartedComparison = (scope) => (scope.chartsComparison ? comparisonOf(scope) : null);

/**
 * @param {Scope} scope
 * @returns {Promise<import('./csv.js').Sheet>} A total follows each side's steps.
 */
async function makeSheet(scope) {
  const other = chartedComparison(scope);
  const filters = filterText(scope.view);
  const rowsOf = async (/** @type {Subject} */ subject) => {
    const {series, period, report} = subject;
    const status = report.visitors === null ? '' : report.high === null ? 'partial' : 'ok';
    const total = {
      ...report,
      label: 'total',
      'first-day': period.first,
      'last-day': period.last,
      status,
      marks: [],
    };
    return [...(await readSteps(scope, subject)), total].map((step) => [
      series,
      textOf(period),
      filters,
      step.label,
      step['first-day'],
      step['last-day'],
      step.visitors,
      step.low,
      step.high,
      step.views,
      step.status,
      step.marks.join('; '),
    ]);
  };
  return {
    columns:
      'series period filters label first-day last-day visitors low high views status notes'.split(
        ' ',
      ),
    rows: (await Promise.all([rowsOf(scope), other ? rowsOf(other) : []])).flat(),
  };
}

/** @param {Scope} scope @returns {HTMLElement[]} */
function controls(scope) {
  const {view, metric, unit, units, report} = scope;
  const metrics = report.views === null && metric === 'visitors' ? [] : ['visitors', 'views'];
  const steps = UNITS.filter((each) => each === unit || units.includes(each));
  return [
    segments(
      'Chart and rank',
      metrics.map((each) => [
        each,
        view.with({metric: each === 'views' ? each : undefined}),
        each === metric,
      ]),
    ),
    segments(
      'Step',
      steps.map((step) => [step, view.with({step}), step === unit]),
    ),
  ];
}

/** @param {Scope} scope @returns {((step: Step) => import('./view.js').View) | undefined} */
function zoomFor({view, unit, period}) {
  if (unit === 'hour' || unit === 'minute' || period.first === period.last) return undefined;
  return (step) => view.with({period: textOf(daysOf(step)), step: undefined});
}

/** @param {Scope} scope @param {Step[]} steps @param {Step[]} others @returns {HTMLElement} */
function stepTable(scope, steps, others) {
  const zoom = zoomFor(scope);
  /** @type {import('./elements.js').Column[]} */
  const columns = [
    [capitalized(scope.unit), ''],
    ['Visitors', '.number'],
    ['95% bounds', '.number.muted'],
    ['Views', '.number'],
    ['Note', '.muted'],
  ];
  if (others.length > 0)
    columns.push(['Compared with', ''], ['Visitors', '.number'], ['Views', '.number']);
  const length = Math.max(steps.length, others.length);
  const rows = Array.from({length}, (_, i) => [steps.at(i), others.at(i)]).map(([step, other]) => [
    step && (zoom ? link('', zoom(step), {}, step.title) : step.title),
    step && grouped(step.visitors),
    step && (step.exact ? 'Exact' : spread(step)),
    step && grouped(step.views),
    step?.marks.join(', '),
    other?.title,
    other && grouped(other.visitors),
    other && grouped(other.views),
  ]);
  return table('', columns, rows);
}

/** @param {Scope} scope @param {Step[]} steps @param {Step[] | Refusal} others */
function notes(scope, steps, others) {
  const other = chartedComparison(scope);
  const key = (/** @type {string} */ ink, /** @type {Subject} */ subject) =>
    wrap(`li.key${ink}`, describeSubject(scope, subject));
  const ofOther =
    others instanceof Refusal ? [{text: others.message}] : describeMarks(others, scope.unit);
  return [
    other && key('', scope),
    other && key('.other', other),
    ...describeMarks(steps, scope.unit).map(({mark, text}) =>
      wrap(`li.mark.${SHADES.get(mark) ?? 'hollow'}`, text),
    ),
    ...ofOther.map(({text}) => wrap('li.mark.hollow.other', `Comparison · ${text}`)),
  ];
}

/** @returns {import('./panel.js').Panel} */
export function trendPanel() {
  const chart = new TrendChart();
  const [head, failure, legend] = [wrap('div.card-head'), wrap('div'), wrap('ul.legend.small')];
  const rows = element('div.scroll', {tabindex: '0', role: 'group', 'aria-label': 'The trend'});
  const details = wrap('details', wrap('summary.small', 'Show as a table'), rows);
  const download = wrap('div.download');
  const body = wrap('div', chart.holder, legend, wrap('div.trend-foot', download, details));
  return {
    holder: element('section.trend', {'aria-label': 'Trend'}, head, failure, body),
    async show(scope) {
      const other = chartedComparison(scope);
      const [steps, compared] = await Promise.all([
        readSteps(scope, scope).catch(asRefusal),
        other ? readSteps(scope, other).catch(asRefusal) : [],
      ]);
      fill(head, ...controls(scope));
      fill(failure, steps instanceof Refusal && errorNote(steps));
      body.hidden = steps instanceof Refusal;
      if (steps instanceof Refusal) return;
      const others = compared instanceof Refusal ? [] : compared;
      const zoom = zoomFor(scope);
      chart.draw({
        steps,
        others,
        metric: scope.metric,
        zoom: zoom && ((step) => go(zoom(step).href)),
      });
      fill(legend, ...notes(scope, steps, compared));
      fill(download, csvButton(scope, undefined, makeSheet));
      fill(rows, stepTable(scope, steps, others));
    },
  };
}
