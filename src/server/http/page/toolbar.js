// The controls that drive a series' whole page: its filters, its period and its comparison.

import {asker} from './api.js';
import {spellDays} from './calendar.js';
import {element, fill, form, link, wrap} from './elements.js';
import {icon} from './icons.js';
import {visitorsNowBadge} from './live_panel.js';
import {field, menu} from './menu.js';
import {shownName} from './names.js';
import {canMove, DEFAULT_PERIOD, isOfWholeDays, moved, PRESETS, textOf} from './periods.js';
import {go, View} from './view.js';

/** @typedef {import('./periods.js').Period} Period */
/** @typedef {import('./scope.js').Scope} Scope */

const COMPARISONS = new Map([
  ['previous', 'Period before'],
  ['year', 'Year before'],
]);

/** @param {View} view @param {string} period @returns {View} */
const withPeriod = (view, period) => view.with({period, step: undefined});

/** @param {View} view @param {Period | undefined} period @returns {HTMLElement} */
function periodMenu(view, period) {
  const asked = view.typed('period') ?? DEFAULT_PERIOD;
  const dates = period && isOfWholeDays(period) ? spellDays(period) : asked;
  const presets = [...PRESETS].map(([text, title]) =>
    link('', withPeriod(view, text), {current: text === asked}, title),
  );
  return menu(
    'Period',
    'calendar',
    [PRESETS.get(asked) ?? dates],
    wrap('div.options', ...presets),
    form(
      {'aria-label': 'Dates'},
      ({from, to}) => {
        const [first, last] = [from, to].sort();
        go(withPeriod(view, textOf({first, last})).href);
      },
      field('From', {type: 'date', name: 'from', value: period?.first, max: '9999-12-31'}),
      field('To', {type: 'date', name: 'to', value: period?.last, max: '9999-12-31'}),
      wrap('button', 'Show'),
    ),
    form(
      {'aria-label': 'Typed period'},
      (typed) => go(withPeriod(view, typed.period.trim()).href),
      field('Or type a period', {name: 'period', value: asked, 'aria-describedby': 'examples'}),
      wrap('button', 'Show'),
    ),
    element('p.small.muted', {id: 'examples'}, 'Such as 90d, 26w, 6mo, 24h or 2026-W45'),
  );
}

/** @param {View} view @returns {HTMLElement} */
function comparisonMenu(view) {
  const [period, series] = [view.typed('compare'), view.get('compare-series')];
  const against = (/** @type {{compare?: string, 'compare-series'?: string}} */ choice) =>
    view.with({compare: undefined, 'compare-series': undefined, ...choice});
  const title = period && (COMPARISONS.get(period) ?? period);
  const choice = [series && shownName(series), series && title && ', ', title];
  const typedPeriod = COMPARISONS.has(period ?? '') ? undefined : period;
  return menu(
    'Comparison',
    'compare',
    period || series ? choice : ['Compare'],
    wrap(
      'div.options',
      ...[...COMPARISONS].map(([compare, name]) =>
        link('', against({compare}), {current: compare === period && !series}, name),
      ),
      link('', against({}), {current: !period && !series}, 'No comparison'),
    ),
    form(
      {'aria-label': 'Another period'},
      ({compare}) => go(against({compare: compare.trim()}).href),
      field('Another period', {name: 'compare', value: typedPeriod, placeholder: 'last-month'}),
      wrap('button', 'Compare'),
    ),
    form(
      {'aria-label': 'Another series'},
      ({other}) => go(against({'compare-series': other}).href),
      field('Another series', {
        name: 'other',
        value: series,
        placeholder: 'Its name',
        list: 'top-series',
      }),
      wrap('button', 'Compare'),
    ),
  );
}

/** @param {View} view @param {Scope | undefined} scope @param {1 | -1} direction */
function arrow(view, scope, direction) {
  const picture = icon(direction > 0 ? 'forward' : 'back');
  const label = direction > 0 ? 'Next period' : 'Previous period';
  if (
    !scope ||
    !canMove(scope.period) ||
    (direction > 0 && scope.period.last >= scope.policy.today)
  )
    return element(
      'a.button.square',
      {role: 'link', 'aria-disabled': 'true', 'aria-label': label},
      picture,
    );
  const period = textOf(moved(scope.period, direction));
  return link('.button.square', view.with({period, step: view.get('step')}), {label}, picture);
}

/** @param {View} view @param {import('./view.js').Pair} filter @returns {HTMLElement} */
function chip(view, filter) {
  const [kind, dimension] = filter[0].split(/\.(.*)/s);
  return link(
    '.chip',
    view.toggled(filter),
    {},
    wrap('span.spoken', 'Remove the filter '),
    wrap(
      'span.choice',
      shownName(dimension),
      kind === 'like' ? ' matches ' : ' is ',
      wrap('b', shownName(filter[1])),
    ),
    icon('close'),
  );
}

/** @param {HTMLElement} list */
async function suggestSeries(list) {
  /** @type {{series: {name: string}[]}} */
  const {series} = await asker(View.current())('ranking').catch(() => ({series: []}));
  fill(list, ...series.map(({name}) => element('option', {value: name})));
}

export function toolbar() {
  const [badge, chips, controls] = [visitorsNowBadge(), wrap('div.chips'), wrap('div.controls')];
  const suggestions = element('datalist', {id: 'top-series'});
  // Ranking every series can take long, so it waits until the field is used.
  controls.addEventListener('focusin', ({target}) => {
    if (target instanceof HTMLInputElement && target.list) suggestSeries(suggestions);
  });
  return {
    holder: wrap('div.toolbar', badge.holder, chips, controls, suggestions),
    /** @param {View} view @param {Scope | undefined} scope None if the view was refused. */
    async show(view, scope) {
      fill(chips, ...view.filters.map((filter) => chip(view, filter)));
      fill(
        controls,
        wrap('div.joined', arrow(view, scope, -1), arrow(view, scope, 1)),
        periodMenu(view, scope?.period),
        comparisonMenu(view),
      );
      if (scope) await badge.show(scope);
      else fill(badge.holder);
    },
  };
}
