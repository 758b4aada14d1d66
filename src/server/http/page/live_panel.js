// Visitors now and today by hour, or the command that has the policy keep them.

import {asRefusal, Refusal} from './api.js';
import {commandBox, policyCommand} from './commands.js';
import {bar, card, element, errorNote, wrap} from './elements.js';
import {atLeast, counted, isPartial} from './figures.js';
import {panel} from './panel.js';

/** @typedef {import('./scope.js').Scope} Scope */
/** @typedef {import('./steps.js').Reply} Step */

const NOW_MINUTES = 5;

const CARDS = /** @type {const} */ ([
  {title: 'Last 30 minutes', period: '30m', step: 'minute', keep: '120'},
  {title: 'Today by hour', period: 'today', step: 'hour', keep: '72'},
]);

/** @param {import('./scope.js').Report} report @returns {string} */
function spellVisitors(report) {
  const visitors = report.visitors ?? 0;
  return `${atLeast(visitors, isPartial(report))} ${visitors === 1 ? 'visitor' : 'visitors'}`;
}

/** @param {Step[]} steps @returns {HTMLElement} */
function columns(steps) {
  const most = Math.max(1, ...steps.map((step) => step.visitors ?? 0));
  const timeOf = (/** @type {Step} */ step) => step.label.slice(11, 16);
  const current = steps.filter((step) => step.status !== 'future').at(-1);
  const column = (/** @type {Step} */ step) => {
    const doubt = step.status === 'partial' ? ' or more' : step === current ? ' so far' : '';
    const count = step.visitors === null ? step.status : counted(step.visitors, 'visitor') + doubt;
    const label = `${timeOf(step)}: ${count}`;
    const shown = bar((step.visitors ?? 0) / most);
    return element(doubt ? 'li.unsure' : 'li', {'aria-label': label, title: label}, shown);
  };
  const ticks = [0, steps.length >> 1, steps.length - 1].map((i) => wrap('span', timeOf(steps[i])));
  const peak = steps.find((step) => step.visitors === most);
  return wrap(
    'div',
    wrap(
      'p.small.muted',
      peak ? `Most at ${timeOf(peak)}: ${counted(most, 'visitor')}` : 'No visits yet',
    ),
    wrap('ol.columns', ...steps.map(column)),
    element('div.ticks.small.muted', {'aria-hidden': 'true'}, ...ticks),
  );
}

/** @param {Scope} scope @param {(typeof CARDS)[number]} kind @returns {Promise<HTMLElement>} */
async function liveCard(scope, {title, period, step, keep}) {
  const {ask, view, series, policy} = scope;
  if (policy[`keep-${step}s`] === null) {
    return card(
      step === 'minute' ? 'Visitors now' : title,
      [],
      wrap('p.muted', `This series does not count ${step}s yet. To start, from the next visit on:`),
      commandBox(policyCommand(scope, `keep-${step}s`, keep)),
    );
  }
  const answers = await Promise.all([
    ask('report', {series, period}),
    ask('trend', {series, period, step}),
  ]).catch(asRefusal);
  if (answers instanceof Refusal) return card(title, [], errorNote(answers));
  const [report, {steps}] = answers;
  const total = wrap('span.total', spellVisitors(report));
  return card(
    title,
    [view.filters.length > 0 && wrap('span.small.muted', 'Not filtered'), total],
    columns(steps),
  );
}

export const livePanel = () =>
  panel('div.grid.live', (scope) => Promise.all(CARDS.map((kind) => liveCard(scope, kind))));

export const visitorsNowBadge = () =>
  panel('div.now', async ({ask, series, policy}) => {
    const kept = policy['keep-minutes'];
    if (kept === null) return [];
    const minutes = Math.min(NOW_MINUTES, kept);
    const report = await ask('report', {series, period: `${minutes}m`}).catch(asRefusal);
    if (report instanceof Refusal) return [];
    const title = `In the last ${counted(minutes, 'minute')}, whatever the filters`;
    return [
      element(report.visitors ? 'span.lit' : 'span', {title}, `${spellVisitors(report)} now`),
    ];
  });
