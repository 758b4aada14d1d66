// What the list shows while there is no series.

import {commandBox, findProgram, footfall, redisCli} from './commands.js';
import {wrap} from './elements.js';

/** @param {string} title @param {string} text @param {string} command @returns {HTMLElement} */
const way = (title, text, command) =>
  wrap('li', wrap('h3', title), wrap('p.muted', text), commandBox(command));

/** @param {import('./updater.js').Context} context @returns {Promise<HTMLElement>} */
export async function welcome(context) {
  const {status} = context;
  const title = wrap('h2', 'No visits yet');
  if (status.replica) {
    const text = 'This server is a replica. Send visits to its primary, and they appear here.';
    return wrap('section.card.welcome', title, wrap('p.muted', text));
  }
  // Footfall's tools connect over TCP.
  const hasPort = !status.unixsocket;
  const program = await findProgram(context);
  return wrap(
    'section.card.welcome',
    title,
    wrap('p.muted', 'Paste a command into a terminal. This page fills by itself.'),
    wrap(
      'ul',
      hasPort &&
        way(
          'Look around first',
          'Fill the server with a few months of generated traffic, and keep it moving.',
          footfall(context, [program, 'demo']),
        ),
      way(
        'Send a visit',
        'Name a series, a time (* is now), the visitor, and anything else that you want ranked.',
        redisCli(context, [
          'UV.VISIT',
          'uv:{home}',
          '*',
          'ann',
          'page',
          '/pricing',
          'source',
          'search',
        ]),
      ),
      hasPort &&
        way(
          'Count an access log',
          'The format is detected, and robots are left out. Give the path of your own log.',
          footfall(
            context,
            [program, 'import'],
            ['--series', 'uv:{home}', '/var/log/nginx/access.log'],
          ),
        ),
    ),
    wrap(
      'p.small.muted',
      'Keys that plain PFADD writes, such as uv:{home}:20261107, show here too.',
    ),
  );
}
