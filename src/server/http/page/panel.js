import {asRefusal} from './api.js';
import {errorNote, fill, wrap} from './elements.js';

/** @typedef {import('./scope.js').Scope} Scope */
/** @typedef {{holder: HTMLElement, show: (scope: Scope) => Promise<void>}} Panel */

/**
 * A part of a series' page, which shows what `make` gives. A refusal is shown in its place, and
 * leaves the other panels alone. In an outage it keeps what it had.
 * @param {string} tag
 * @param {(scope: Scope) => Promise<import('./elements.js').Child[]>} make
 * @returns {Panel}
 */
export function panel(tag, make) {
  const holder = wrap(tag);
  const show = async (/** @type {Scope} */ scope) =>
    fill(holder, ...(await make(scope).catch((error) => [errorNote(asRefusal(error))])));
  return {holder, show};
}
