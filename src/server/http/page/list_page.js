import {address, ask, parameter} from './api.js';
import {bar, element, grouped, hiddenInputs, live, table, wrap} from './elements.js';

/** @typedef {{name: string, id: string, today: number | null, error?: string}} Row */

const search = parameter('search');

/** @returns {Promise<HTMLElement[]>} */
async function welcome() {
  const port = await ask('server').then(
    (info) => info.tcp_port,
    () => 6379,
  );
  const cli = port === 6379 ? 'redis-cli' : `redis-cli -p ${port}`;
  return [
    wrap('h2', 'No visits to show yet'),
    wrap('p', 'Send the first one: a series, a time (* is now), and an id for the visitor.'),
    wrap('pre', `${cli} UV.ADD 'uv:{home}' '*' ann`),
    wrap('p', 'Or count past days from an access log:'),
    wrap('pre', `footfall import -p ${port} --series 'uv:{home}' access.log`),
    wrap('p.muted', 'Keys such as uv:{home}:20261107 from plain PFADD show here too.'),
  ];
}

/** @param {Row[]} rows @returns {HTMLElement} */
function seriesTable(rows) {
  const most = Math.max(1, ...rows.map((row) => row.today ?? 0));
  const today = (/** @type {Row} */ row) => {
    if (row.error) return element('span.warn', {title: row.error}, row.error.split(' ')[0]);
    return row.today === null ? wrap('span.muted', 'no data') : grouped(row.today);
  };
  return table(
    [
      ['Name', ''],
      ['', '.share'],
      ['Visitors today', '.number'],
    ],
    rows.map((row) => [
      element('a', {href: address('./', {series: row.id})}, row.name),
      bar((row.today ?? 0) / most),
      today(row),
    ]),
  );
}

/** @param {{total: number, page: number, pages: number}} list @returns {HTMLElement} */
function pager({total, page, pages}) {
  const link = (/** @type {string} */ text, /** @type {number} */ to) =>
    to >= 1 && to <= pages && element('a.button', {href: address('./', {search, page: to})}, text);
  return wrap(
    'div.row',
    wrap('span.muted', `${grouped(total)} series${pages > 1 ? ` · page ${page} of ${pages}` : ''}`),
    wrap('div.row', link('Previous', Math.min(page - 1, pages)), link('Next', page + 1)),
  );
}

/** @returns {HTMLElement[]} */
export function listPage() {
  const form = element(
    'form',
    {role: 'search'},
    ...hiddenInputs({db: parameter('db')}),
    element('input', {
      type: 'search',
      name: 'search',
      value: search,
      placeholder: 'Part of a name',
      'aria-label': 'Search the series',
    }),
    wrap('button', 'Search'),
  );
  return [
    wrap('div.row', wrap('h1', 'Series'), form),
    live('section.card.stack', 30, async () => {
      const list = await ask('series', {search, page: parameter('page')});
      if (list.total > 0) return [seriesTable(list.series), pager(list)];
      return search ? [wrap('p', `No series has “${search}” in its name.`)] : welcome();
    }),
  ];
}
