import {fill, link, part} from './elements.js';
import {listPage} from './list_page.js';
import {seriesPage} from './series_page.js';
import {serverPage} from './server_page.js';
import {Updater} from './updater.js';
import {go, View} from './view.js';

const main = part('main');
const updater = new Updater(main);

/** @type {{key: string, page: import('./updater.js').Page} | undefined} */
let shown;

// A page stays in place while only its period or filters change, and so does the reader's place.
function followAddress() {
  const view = View.current();
  const isServer = view.get('view') === 'server';
  const series = isServer ? undefined : view.get('series');
  const key = JSON.stringify([isServer, series, view.get('db')]);
  if (shown?.key !== key) {
    const page = isServer ? serverPage() : series === undefined ? listPage() : seriesPage(series);
    main.replaceChildren(...page.elements);
    if (shown) main.focus({preventScroll: true});
    shown = {key, page};
    document.title = `${isServer ? 'Server' : (series ?? 'Series')} · Footfall`;
  }
  fill(
    part('header nav'),
    link('', view.elsewhere(), {current: !isServer}, 'Series'),
    link('', view.elsewhere({view: 'server'}), {current: isServer}, 'Server'),
  );
  updater.show(shown.page);
}

addEventListener('popstate', followAddress);
addEventListener('click', (event) => {
  const href = /** @type {Element} */ (event.target).closest('a')?.getAttribute('href');
  if (!href || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  const before = shown;
  const pageOfList = View.current().get('page');
  go(href);
  if (shown !== before || View.current().get('page') !== pageOfList) scrollTo(0, 0);
});
followAddress();
