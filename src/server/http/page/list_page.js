// Every series, ranked by its visitors.

import {asRefusal, Refusal} from './api.js';
import {percentDecoded} from './bytes.js';
import {spellDate} from './calendar.js';
import {element, fill, form, link, table, wrap} from './elements.js';
import {emptyCard, explainRefusal} from './empty_series.js';
import {atLeast, grouped, isPartial} from './figures.js';
import {icon} from './icons.js';
import {menu} from './menu.js';
import {shownName} from './names.js';
import {DEFAULT_PERIOD, PRESETS} from './periods.js';
import {sparkline} from './sparkline.js';
import {go, View} from './view.js';
import {welcome} from './welcome.js';

/**
 * @typedef {import('./figures.js').Estimate & {id: string, views: number | null, error?: string,
 *     'expired-days': number, 'last-day': string | null,
 *     trend: import('./sparkline.js').Step[] | null}} Row
 * @typedef {{total: number, page: number, pages: number, series: Row[]}} List
 */

const SERIES_PER_PAGE = 50;

/** @type {Map<string, {trend?: string, step?: string, isOver?: boolean}>} The periods on offer. */
const TRENDS = new Map([
  ['today', {trend: '7d'}],
  ['yesterday', {trend: '7d@yesterday', isOver: true}],
  ['7d', {}],
  ['30d', {}],
  ['this-month', {}],
  ['last-month', {isOver: true}],
  ['this-year', {step: 'month'}],
  ['all', {step: 'month'}],
]);

/** @param {Row} row @returns {HTMLElement} */
function explainAbsence(row) {
  if (row.error) return wrap('span.small.warn', row.error);
  if (row['expired-days'] > 0) return wrap('span.small.warn', 'Expired');
  const last = row['last-day'];
  return wrap('span.small.muted', last ? `Last visit ${spellDate(last)}` : 'No data');
}

/** @param {View} view @param {List} list @param {string} period @returns {HTMLElement} */
function seriesTable(view, list, period) {
  const {trend, isOver} = TRENDS.get(period) ?? {isOver: true};
  const cells = (/** @type {Row} */ row, /** @type {number} */ index) => {
    const series = percentDecoded(row.id);
    const isEmpty = row.visitors === null;
    const opened = isEmpty && !row.error ? 'all' : view.typed('period');
    return [
      grouped((list.page - 1) * SERIES_PER_PAGE + index + 1),
      link('', view.elsewhere({series, period: opened}), {}, shownName(series)),
      isEmpty ? explainAbsence(row) : row.trend && sparkline(row.trend, !isOver),
      atLeast(row.visitors, isPartial(row)),
      atLeast(row.views, isPartial(row)),
    ];
  };
  return table(
    '.list',
    [
      ['#', '.rank.muted'],
      ['Name', ''],
      [trend ? '7 days' : 'Trend', '.spark'],
      ['Visitors', '.number.strong'],
      ['Views', '.number.muted.wide'],
    ],
    list.series.map(cells),
  );
}

/** @param {View} view @param {List} list @returns {HTMLElement} */
function pager(view, {total, page, pages}) {
  const turn = (/** @type {string} */ text, /** @type {number} */ to) =>
    to >= 1 && to <= pages && link('.button', view.with({page: to}), {}, text);
  const place = pages > 1 ? ` · page ${grouped(page)} of ${grouped(pages)}` : '';
  return wrap(
    'div.card-foot',
    wrap('span.small.muted', `${grouped(total)} series${place}`),
    wrap('div.tools', turn('Previous', Math.min(page - 1, pages)), turn('Next', page + 1)),
  );
}

/** @param {View} view @param {string} period @returns {HTMLElement} */
function periodMenu(view, period) {
  const options = [...TRENDS.keys()].map((text) =>
    link(
      '',
      view.with({period: text, page: undefined}),
      {current: text === period},
      PRESETS.get(text),
    ),
  );
  return menu(
    'Period',
    'calendar',
    [PRESETS.get(period) ?? period],
    wrap('div.options', ...options),
  );
}

/** @returns {import('./updater.js').Page} */
export function listPage() {
  const box = /** @type {HTMLInputElement} */ (
    element('input', {
      type: 'search',
      name: 'search',
      placeholder: 'Search',
      'aria-label': 'Search the series',
    })
  );
  const submit = () =>
    go(View.current().with({search: box.value.trim() || undefined, page: undefined}).href);
  box.addEventListener('input', () => box.value === '' && View.current().get('search') && submit());
  const [periods, body] = [wrap('div.controls'), wrap('div')];
  const tools = wrap('div.tools', form({role: 'search'}, submit, icon('search'), box), periods);
  /** @type {string | undefined} */
  let searched;
  /** @type {import('./updater.js').Page} */
  const page = {
    elements: [wrap('div.title.split', wrap('h1', 'Series'), tools), body],
    seconds: 0,
    async show(context) {
      const {view, ask} = context;
      const [search, period] = [view.typed('search'), view.typed('period') ?? DEFAULT_PERIOD];
      if (search !== searched) box.value = search ?? '';
      searched = search;
      fill(periods, periodMenu(view, period));
      const {trend, step} = TRENDS.get(period) ?? {};
      /** @type {List | Refusal} */
      const list = await ask('ranking', {
        search,
        period,
        trend,
        step,
        page: view.get('page'),
      }).catch(asRefusal);
      const isNew = !(list instanceof Refusal) && list.total === 0 && !search;
      tools.hidden = isNew;
      page.seconds = isNew ? 0 : 10;
      if (list instanceof Refusal) return fill(body, explainRefusal(list));
      if (isNew) return fill(body, await welcome(context));
      if (list.total > 0)
        return fill(body, wrap('section.card', seriesTable(view, list, period), pager(view, list)));
      const all = link('.button', view.with({search: undefined}), {}, 'See all series');
      fill(body, emptyCard('Nothing found', [`No series has “${search}” in its name.`], all));
    },
  };
  return page;
}
