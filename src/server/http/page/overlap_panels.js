// How many of the period's visitors were also seen elsewhere: on earlier days, or in the comparison.

import {asRefusal, Refusal} from './api.js';
import {spellDate} from './calendar.js';
import {tile, wrap} from './elements.js';
import {accuracy, counted, grouped, isTooFew, percent} from './figures.js';
import {panel} from './panel.js';
import {isOfWholeDays} from './periods.js';
import {comparisonOf} from './scope.js';

/** @typedef {import('./figures.js').Bounds} Bounds */
/** @typedef {import('./scope.js').Scope} Scope */
/** @typedef {Bounds & {new: number, returning: number, since: string | null}} Newcomers */

const TITLE = 'New visitors';

/** @param {Scope} scope @returns {Promise<Newcomers | Refusal | null>} */
const readNewcomers = ({ask, view, series, period}) =>
  ask('new', {series, period: period.text}, view.filters).catch(asRefusal);

/** @param {Scope} scope @returns {Promise<HTMLElement>} */
async function newcomersTile(scope) {
  if (!isOfWholeDays(scope.period)) return tile(TITLE, ['–'], 'Choose whole days to see them');
  const reply = await readNewcomers(scope);
  if (!reply || reply instanceof Refusal) return tile(TITLE, ['–'], reply?.message);
  if (isTooFew(reply)) return tile(TITLE, [`≤ ${grouped(reply.high)}`], 'Too few to measure');
  const share = percent(reply.new / Math.max(1, reply.new + reply.returning));
  return tile(
    TITLE,
    [grouped(reply.new), wrap('span.share', share)],
    `${grouped(reply.returning)} returning`,
    accuracy(reply),
  );
}

/** @param {Scope} scope @returns {Promise<string>} */
async function defineNewcomers(scope) {
  const reply = isOfWholeDays(scope.period) && (await readNewcomers(scope));
  if (!reply || reply instanceof Refusal) return '';
  if (!reply.since) return 'No earlier day is kept, so every visitor counts as new.';
  const since = `New means not seen on any earlier day that is kept, back to ${spellDate(reply.since)}`;
  return scope.view.filters.length > 0 ? `${since}, whatever the filters.` : `${since}.`;
}

/** @param {Scope} scope @returns {Promise<string>} Empty unless a comparison was chosen. */
async function describeOverlap(scope) {
  const {ask, view, series, period} = scope;
  const other = scope.chartsComparison && comparisonOf(scope);
  if (!other) return '';
  const sides = {
    series,
    period: period.text,
    'series-b': other.series,
    'period-b': other.period.text,
  };
  /** @type {Bounds & {both: number, 'only-a': number} | Refusal | null} */
  const overlap = await ask('overlap', sides, view.filters).catch(asRefusal);
  if (!overlap) return '';
  if (overlap instanceof Refusal) return `Who came in both is not known. ${overlap.message}`;
  if (isTooFew(overlap))
    return `Too few came in both to measure: at most ${grouped(overlap.high)}.`;
  const share = percent(overlap.both / Math.max(1, overlap.both + overlap['only-a']));
  return `${counted(overlap.both, 'visitor')} came in both, or ${share} of these. ${accuracy(overlap)}.`;
}

export function newcomersPanel() {
  const made = panel('div.newcomers', async (scope) => [await newcomersTile(scope)]);
  made.holder.append(tile(TITLE, ['…']));
  return made;
}

export const overlapPanel = () =>
  panel('div.overlap.small.muted', async (scope) =>
    [await describeOverlap(scope), await defineNewcomers(scope)].map(
      (text) => text && wrap('p', text),
    ),
  );
