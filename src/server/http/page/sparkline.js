import {grouped} from './figures.js';
import {svg} from './icons.js';

/** @typedef {[label: string, visitors: number | null, views: unknown, status: string]} Step */

const [WIDTH, HEIGHT, MARGIN] = [160, 32, 2];

/**
 * A small trend, from 0 to its own peak. It breaks at a step without a count, and is dotted to one
 * that may be too low.
 * @param {Step[]} steps Those of UV.TREND.
 * @param {boolean} isRunning Whether the last step that has begun is not over.
 * @returns {Element}
 */
export function sparkline(steps, isRunning) {
  const most = Math.max(1, ...steps.map(([, visitors]) => visitors ?? 0));
  const current = isRunning ? steps.filter((step) => step[3] !== 'future').length - 1 : -1;
  const isUnsure = (/** @type {number} */ i) => i === current || steps[i][3] === 'partial';
  const xOf = (/** @type {number} */ i) => (((i + 0.5) * WIDTH) / steps.length).toFixed(1);
  const yOf = (/** @type {number} */ count) =>
    (HEIGHT - ((HEIGHT - MARGIN) * count) / most).toFixed(1);
  const paths = {base: `M0 ${HEIGHT}H${WIDTH}`, area: '', sure: '', unsure: '', lone: ''};
  for (const [i, [, count]] of steps.entries()) {
    if (count === null) continue;
    const [before, after] = [steps[i - 1]?.[1] ?? null, steps[i + 1]?.[1] ?? null];
    const point = `${xOf(i)} ${yOf(count)}`;
    if (before === null && after === null) paths.lone += `M${point}V${HEIGHT}`;
    if (before === null) continue;
    const line = `M${xOf(i - 1)} ${yOf(before)}L${point}`;
    paths[isUnsure(i - 1) || isUnsure(i) ? 'unsure' : 'sure'] += line;
    paths.area += `${line}V${HEIGHT}H${xOf(i - 1)}z`;
  }
  const label = `${steps[0]?.[0]} to ${steps.at(-1)?.[0]}, at most ${grouped(most)}`;
  return svg(
    'svg',
    {
      class: 'sparkline',
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      preserveAspectRatio: 'none',
      role: 'img',
      'aria-label': label,
    },
    ...Object.entries(paths).map(([name, d]) => svg('path', {class: name, d})),
  );
}
