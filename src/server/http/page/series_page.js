import {asRefusal, Refusal} from './api.js';
import {breakdownPanel} from './breakdown_panel.js';
import {fill, wrap} from './elements.js';
import {explainEmptiness, explainRefusal} from './empty_series.js';
import {counted} from './figures.js';
import {livePanel} from './live_panel.js';
import {shownName} from './names.js';
import {readScope} from './scope.js';
import {toolbar} from './toolbar.js';
import {totalsPanel} from './totals_panel.js';
import {trendPanel} from './trend_panel.js';

/** @param {import('./scope.js').Policy} policy @returns {string} */
function describePolicy(policy) {
  const kept = /** @type {const} */ (['day', 'week', 'month']).flatMap((unit) => {
    const count = policy[`keep-${unit}s`];
    return count === null ? [] : counted(count, unit);
  });
  if (policy['all-time']) kept.push('all time');
  return `Time zone ${policy['time-zone']} · keeps ${kept.join(', ') || 'every day'}`;
}

/** @param {string} series @returns {import('./updater.js').Page} */
export function seriesPage(series) {
  const [totals, trend] = [totalsPanel(), trendPanel()];
  const below = [breakdownPanel(), livePanel()];
  const body = wrap(
    'div.stack',
    wrap('div.card.overview', totals.holder, trend.holder),
    ...below.map((panel) => panel.holder),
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
      const scope = await readScope(context, series).catch(asRefusal);
      const isRefused = scope instanceof Refusal;
      const explanation = isRefused ? explainRefusal(scope) : explainEmptiness(scope);
      const isKnown = !isRefused && scope.report['unknown-series'].length === 0;
      fill(subtitle, isKnown && describePolicy(scope.policy));
      fill(message, explanation);
      body.hidden = Boolean(explanation);
      tools.holder.hidden = !isRefused && !isKnown;
      const panels =
        isRefused || explanation ? [] : [totals, trend, ...below].map((panel) => panel.show(scope));
      await Promise.all([tools.show(context.view, isRefused ? undefined : scope), ...panels]);
    },
  };
}
