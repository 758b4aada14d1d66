// Says why a series' page has no figures, and where there are some.

import {countMonths, monthOf, spellDays} from './calendar.js';
import {element, link, wrap} from './elements.js';
import {counted} from './figures.js';
import {shownName} from './names.js';
import {textOf} from './periods.js';

/** @typedef {import('./elements.js').Child} Child */
/** @typedef {import('./scope.js').Scope} Scope */

/** @param {string} title @param {Child[]} text @param {...Child} ways @returns {HTMLElement} */
export function emptyCard(title, text, ...ways) {
  const parts = [wrap('h2', title), wrap('p.muted', ...text), wrap('div.tools', ...ways)];
  return element('section.card.empty', {role: 'status'}, ...parts);
}

/** @param {import('./api.js').Refusal} refusal @returns {HTMLElement} */
export function explainRefusal({code, message}) {
  const title = code === 'NOPERM' ? 'You may not see this' : 'This view cannot be shown';
  return emptyCard(title, [message]);
}

/** @param {Scope} scope @returns {HTMLElement} */
function explainExpiry({view, period, policy, report}) {
  const expired = report['expired-days'];
  const days = {first: expired[0], last: expired[expired.length - 1]};
  const months = {first: monthOf(days.first).first, last: monthOf(days.last).last};
  const mayHaveMonths = policy['keep-months'] !== null && countMonths(period) === 0;
  const kept = policy['keep-days'];
  return emptyCard(
    'These days have expired',
    [
      `The series had visits on ${spellDays(days)}, but they can no longer be counted. `,
      kept !== null && `Its policy keeps single days for ${counted(kept, 'day')}.`,
    ],
    mayHaveMonths &&
      link(
        '.button',
        view.with({period: textOf(months), step: 'month'}),
        {},
        `Show all of ${spellDays(months, 'month')}`,
      ),
  );
}

/** @param {Scope} scope @returns {HTMLElement | null} Null if there is something to show. */
export function explainEmptiness(scope) {
  const {view, series, period, policy, report} = scope;
  if (report['unknown-series'].length > 0) {
    const database = view.get('db') ? ` in database ${view.get('db')}` : '';
    return emptyCard(
      'There is no such series',
      [
        'Nothing has been counted under the name ',
        wrap('b', shownName(series)),
        `${database}. Check its spelling and letter case.`,
      ],
      link('.button', view.elsewhere(), {}, 'See all series'),
    );
  }
  if (report.high === 0 && view.filters.length > 0) {
    const unfiltered = view.filters.reduce((rest, filter) => rest.toggled(filter), view);
    return emptyCard(
      'No visit matches the filters',
      ['This period has visits, but none with those values.'],
      link('.button', unfiltered, {}, 'Remove the filters'),
    );
  }
  if (report.visitors !== null) return null;
  if (report['expired-days'].length > 0) return explainExpiry(scope);
  const [first, last] = [policy['first-day'], policy['last-day']];
  return emptyCard(
    period.first > policy.today ? 'This period is still to come' : 'No visits in this period',
    [first && last && `The series has visits on ${spellDays({first, last})}.`],
    first &&
      last &&
      link(
        '.button',
        view.with({period: textOf({first, last}), step: undefined}),
        {},
        'Show those days',
      ),
  );
}
