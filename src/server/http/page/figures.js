// How numbers are spelled, and what is said of their accuracy.

/** @typedef {{low: number | null, high: number | null, exact?: number}} Bounds */
/** @typedef {Bounds & {visitors: number | null}} Estimate */

/** @param {number | null} number @returns {string} */
export const grouped = (number) => (number === null ? '–' : number.toLocaleString());

/** @param {number} number @param {string} noun @returns {string} */
export const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? '' : 's'}`;

/** @param {number} share 1 is the whole. @returns {string} */
export function percent(share) {
  const maximumFractionDigits = share < 0.1 ? 1 : 0;
  return share.toLocaleString(undefined, {style: 'percent', maximumFractionDigits});
}

/** @param {string} text @returns {string} */
export const capitalized = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {Estimate} count @returns {boolean} Whether some of its visitors are unknown. */
export const isPartial = ({visitors, high}) => visitors !== null && high === null;

/** @param {number | null} number @param {boolean} mayBeMore @returns {string} */
export const atLeast = (number, mayBeMore) =>
  `${mayBeMore && number !== null ? '≥ ' : ''}${grouped(number)}`;

/** @param {Bounds} bounds @returns {string} Empty if they meet. */
export const spread = ({low, high}) =>
  high === null || low === high ? '' : `${grouped(low)}–${grouped(high)}`;

/** @param {Bounds} bounds @returns {boolean} Whether the error hides if there is anybody. */
export const isTooFew = ({low, high}) => low === 0 && high !== 0;

/** @param {Bounds} bounds @returns {string} Bounds that meet do not make a count exact. */
export function accuracy(bounds) {
  if (bounds.exact) return 'Exact';
  if (bounds.high === null) return '';
  return spread(bounds) ? `95% sure: ${spread(bounds)}` : 'A close estimate';
}
