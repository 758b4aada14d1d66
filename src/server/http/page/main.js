import {address, parameter} from './api.js';
import {element} from './elements.js';
import {listPage} from './list_page.js';
import {seriesPage} from './series_page.js';
import {serverPage} from './server_page.js';

const series = parameter('series');
const showsServer = parameter('view') === 'server';

document.title = `${showsServer ? 'Server' : (series ?? 'Series')} · Footfall`;
document
  .querySelector('nav')
  ?.append(
    element('a', {href: address('./'), 'aria-current': showsServer ? undefined : 'page'}, 'Series'),
    element(
      'a',
      {href: address('./', {view: 'server'}), 'aria-current': showsServer ? 'page' : undefined},
      'Server',
    ),
  );
document
  .querySelector('main')
  ?.append(
    ...(showsServer ? serverPage() : series === undefined ? listPage() : seriesPage(series)),
  );
