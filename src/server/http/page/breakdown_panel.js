// The top values of each dimension, as ranked bars. A click on one filters the whole page.

import {asRefusal, Refusal} from './api.js';
import {percentDecoded} from './bytes.js';
import {commandBox, redisCli} from './commands.js';
import {csvButton, filterText} from './csv.js';
import {bar, card, element, errorNote, form, link, table, wrap} from './elements.js';
import {atLeast, counted, grouped} from './figures.js';
import {shownName} from './names.js';
import {panel} from './panel.js';
import {isOfWholeDays, textOf} from './periods.js';
import {go} from './view.js';

/** @typedef {import('./scope.js').Scope} Scope */
/** @typedef {{name: string, values: number | null}} Dimension */
/** @typedef {{name: string, visitors: number, views: number | null, status: string}} Row */

const [FEW_ROWS, MANY_ROWS, ALL_ROWS] = [8, 100, 0];
const FIRST_DIMENSIONS = ['page', 'source', 'referrer'];

/** @param {Scope} scope @returns {Promise<Dimension[]>} */
export async function readDimensions({ask, series, period, policy}) {
  let reply = await ask('dimensions', {series, period: period.text}).catch(asRefusal);
  // The days that are left still have rows, and most likely the dimensions of the latest day.
  const hasExpired = reply instanceof Refusal && reply.code === 'EXPIRED';
  if (hasExpired) reply = await ask('dimensions', {series, period: policy['last-day'] ?? 'today'});
  if (reply instanceof Refusal) throw reply;
  /** @type {{id: string, values: number}[]} */
  const found = reply.dimensions;
  const rank = (/** @type {Dimension} */ {name}) => [...FIRST_DIMENSIONS, name].indexOf(name);
  return found
    .map(({id, values}) => ({name: percentDecoded(id), values: hasExpired ? null : values}))
    .sort((a, b) => rank(a) - rank(b));
}

/**
 * @param {Scope} scope
 * @param {string} dimension
 * @param {number} limit
 * @returns {Promise<Row[]>}
 */
export async function readRows({ask, view, series, period, metric}, dimension, limit) {
  const question = {series, period: period.text, dimension, limit, order: metric};
  /** @type {{rows: (Row & {id: string})[]}} */
  const {rows} = await ask('breakdown', question, view.filters);
  return rows.map((row) => ({...row, name: percentDecoded(row.id)}));
}

/** @param {Scope} scope @param {string} dimension @returns {Promise<import('./csv.js').Sheet>} */
async function makeSheet(scope, dimension) {
  const subject = [scope.series, textOf(scope.period), filterText(scope.view)];
  const rows = await readRows(scope, dimension, ALL_ROWS);
  return {
    columns: ['series', 'period', 'filters', dimension, 'visitors', 'views', 'status'],
    rows: rows.map(({name, visitors, views, status}) => [
      ...subject,
      name,
      visitors,
      views,
      status,
    ]),
  };
}

/** @param {Scope} scope @param {string} dimension @param {Row[]} rows @returns {HTMLElement} */
function rowTable({view, metric}, dimension, rows) {
  const most = Math.max(1, rows[0][metric] ?? 0);
  const cells = (/** @type {Row} */ row) => {
    /** @type {import('./view.js').Pair} */
    const filter = [`where.${dimension}`, row.name];
    // A pattern beside it would be an alternative, and keep the click from narrowing anything.
    const filtered = view.with({[`like.${dimension}`]: undefined}).toggled(filter);
    const mayBeMore = row.status === 'partial';
    return [
      link(
        '.ranked',
        filtered,
        {current: view.has(filter)},
        bar((row[metric] ?? 0) / most),
        shownName(row.name),
      ),
      atLeast(row.visitors, mayBeMore),
      atLeast(row.views, mayBeMore),
    ];
  };
  return table(
    '.ranking',
    [
      ['Value', ''],
      ['Visitors', metric === 'visitors' ? '.number' : '.number.muted'],
      ['Views', metric === 'views' ? '.number' : '.number.muted'],
    ],
    rows.map(cells),
  );
}

/** @param {Scope} scope @param {string} dimension @returns {HTMLElement} */
function patternForm({view}, dimension) {
  const key = `like.${dimension}`;
  const label = `Filter by a pattern of ${dimension}`;
  return form(
    {class: 'pattern'},
    ({pattern}, submitted) => {
      submitted.reset(); // So that the field follows the address again.
      const glob = /[*?[]/.test(pattern) ? pattern : `*${pattern}*`;
      go(view.with({[key]: pattern ? glob : undefined, [`where.${dimension}`]: undefined}).href);
    },
    element('input', {
      name: 'pattern',
      value: view.get(key),
      'aria-label': label,
      placeholder: 'Part of a value, or /blog/*',
    }),
    wrap('button', 'Filter'),
  );
}

/** @param {Scope} scope @param {Dimension} dimension @returns {Promise<HTMLElement>} */
async function dimensionCard(scope, {name, values}) {
  const {view} = scope;
  const isOpen = view.get('more') === name;
  const limit = isOpen ? MANY_ROWS : FEW_ROWS;
  const rows = await readRows(scope, name, limit + 1).catch(asRefusal);
  const title = wrap('span.dimension', shownName(name));
  if (rows instanceof Refusal) return card(title, [], errorNote(rows));
  const hasMore = rows.length > limit;
  const extent = [
    isOpen && hasMore && `The top ${grouped(limit)}. The CSV has all.`,
    !isOpen && values !== null && view.filters.length === 0 && counted(values, 'value'),
  ];
  const made = card(
    title,
    [csvButton(scope, name, (latest) => makeSheet(latest, name))],
    wrap(
      'div.rows',
      isOpen && patternForm(scope, name),
      rows.length > 0
        ? rowTable(scope, name, rows.slice(0, limit))
        : wrap('p.note.muted', 'No visit matches the filters.'),
      rows.some((row) => row.status === 'partial') &&
        wrap('p.note.small.warn', '≥ Some visits are in no row, or their days have expired.'),
    ),
    wrap(
      'div.card-foot.small',
      wrap('span.muted', ...extent),
      (isOpen || hasMore) &&
        link(
          '.quiet',
          view.with({more: isOpen ? undefined : name}),
          {},
          isOpen ? 'Show fewer' : 'Show more',
          wrap('span.spoken', ` of ${name}`),
        ),
    ),
  );
  // Each link makes a long list short, which would leave the reader far below it.
  if (isOpen) made.onclick = returnToTop;
  return made;
}

/** @param {Event} event A click in a card. */
function returnToTop({target, currentTarget}) {
  const card = /** @type {Element} */ (currentTarget);
  if (/** @type {Element} */ (target).closest('a') && card.getBoundingClientRect().top < 0)
    card.scrollIntoView();
}

/** @param {Scope} scope @returns {HTMLElement} */
function invitation(scope) {
  const words = ['UV.VISIT', scope.series, '*', 'ann', 'page', '/pricing', 'source', 'search'];
  return card(
    'Top pages and sources',
    [],
    wrap(
      'p.muted',
      'Send each visit with UV.VISIT, and its dimensions are ranked here. For example:',
    ),
    commandBox(redisCli(scope, words)),
  );
}

export const breakdownPanel = () =>
  panel('div.grid.breakdowns', async (scope) => {
    if (!isOfWholeDays(scope.period))
      return [
        wrap('p.note.muted', 'Dimensions are kept by the day. Choose whole days to see them.'),
      ];
    const dimensions = await readDimensions(scope);
    if (dimensions.length === 0) return [invitation(scope)];
    return Promise.all(dimensions.map((dimension) => dimensionCard(scope, dimension)));
  });
