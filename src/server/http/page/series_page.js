import {asRefusal, Refusal} from './api.js';
import {breakdownPanel} from './breakdown_panel.js';
import {cohortPanel} from './cohort_panel.js';
import {fill, wrap} from './elements.js';
import {explainEmptiness, explainRefusal} from './empty_series.js';
import {counted} from './figures.js';
import {funnelPanel} from './funnel_panel.js';
import {livePanel} from './live_panel.js';
import {shownName} from './names.js';
import {newcomersPanel, overlapPanel} from './overlap_panels.js';
import {readScope} from './scope.js';
import {SlowPanels} from './slow_panels.js';
import {toolbar} from './toolbar.js';
import {captionPanel, countsPanel} from './totals_panel.js';
import {trendPanel} from './trend_panel.js';

/** @param {import('./scope.js').Policy} policy @returns {string} */
function describePolicy(policy) {
  const kept = /** @type {const} */ (['day', 'week', 'month']).flatMap((unit) => {
    const count = policy[`keep-${unit}s`];
    return count === null ? [] : counted(count, unit);
  });
  if (policy['all-time']) kept.push('all time');
  const facts = [
    `Time zone ${policy['time-zone']}`,
    `keeps ${kept.join(', ') || 'every day'}`,
    `${policy.precision} precision`,
    policy.identity && `identity ${policy.identity}`,
    policy['id-key-fingerprint'] && 'ids hashed with a secret key',
  ];
  return facts.filter(Boolean).join(' · ');
}

/** @param {string} series @returns {import('./updater.js').Page} */
export function seriesPage(series) {
  const [counts, caption, trend] = [countsPanel(), captionPanel(), trendPanel()];
  const [breakdowns, live] = [breakdownPanel(), livePanel()];
  const [newcomers, overlap] = [newcomersPanel(), overlapPanel()];
  const [cohorts, funnel] = [cohortPanel(), funnelPanel()];
  const quick = [counts, caption, trend, breakdowns, live];
  const slow = new SlowPanels([newcomers, overlap, cohorts, funnel]);
  const tiles = wrap('div.tiles', counts.holder, newcomers.holder);
  const body = wrap(
    'div.stack',
    wrap('div.card.overview', tiles, caption.holder, overlap.holder, trend.holder),
    ...[breakdowns, live, cohorts, funnel].map((panel) => panel.holder),
  );
  body.hidden = true;
  const [subtitle, message, tools] = [wrap('p.muted.small'), wrap('div'), toolbar()];
  return {
    elements: [
      wrap('div.title', wrap('h1', shownName(series)), subtitle),
      tools.holder,
      message,
      body,
    ],
    seconds: 10,
    async show(context) {
      slow.expect(context.view);
      const scope = await readScope(context, series).catch(asRefusal);
      const isRefused = scope instanceof Refusal;
      const explanation = isRefused ? explainRefusal(scope) : explainEmptiness(scope);
      const isKnown = !isRefused && scope.report['unknown-series'].length === 0;
      fill(subtitle, isKnown && describePolicy(scope.policy));
      fill(message, explanation);
      body.hidden = Boolean(explanation);
      tools.holder.hidden = !isRefused && !isKnown;
      const hasFigures = !isRefused && !explanation;
      const panels = hasFigures ? quick.map((panel) => panel.show(scope)) : [];
      await Promise.all([tools.show(context.view, isRefused ? undefined : scope), ...panels]);
      if (hasFigures) slow.show(scope);
      else slow.clear();
    },
  };
}
