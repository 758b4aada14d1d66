// The periods that the page offers, and how one leads to another.

import {addDays, addMonths, countDays, countMonths, monthOf, weekOf} from './calendar.js';

/** @typedef {import('./calendar.js').Days} Days */
/**
 * @typedef {object} Period
 * @property {string} text As commands take it.
 * @property {string} first
 * @property {string} last
 * @property {'days' | 'months' | 'all' | 'hours' | 'minutes'} kind What it is made of.
 */

export const DEFAULT_PERIOD = '30d';

export const PRESETS = new Map([
  ['today', 'Today'],
  ['yesterday', 'Yesterday'],
  ['7d', 'Last 7 days'],
  ['30d', 'Last 30 days'],
  ['this-month', 'This month'],
  ['last-month', 'Last month'],
  ['13w', 'Last 13 weeks'],
  ['12mo', 'Last 12 months'],
  ['this-year', 'This year'],
  ['all', 'All time'],
]);

/**
 * The address may have `13w` or `12mo`, which commands lack. They are whole weeks or months, so
 * that roll-ups can answer, and they end with the present one.
 * @param {string} text
 * @param {string} today
 * @returns {string}
 */
export function forCommands(text, today) {
  const [, count, unit] = /^([1-9]\d{0,2})(w|mo)$/.exec(text.toLowerCase()) ?? [];
  const back = 1 - Number(count);
  if (unit === 'w') return `${addDays(weekOf(today).first, 7 * back)}..this-week`;
  return unit === 'mo' ? `${addMonths(today, back).slice(0, 7)}..this-month` : text;
}

/** @param {string} text @param {Days} days Those that the server took it for. @returns {Period} */
export function periodOf(text, days) {
  /** @type {[RegExp, Period['kind']][]} */
  const kinds = [
    [/^all/i, 'all'],
    [/^\d+h$/i, 'hours'],
    [/^\d+m$/i, 'minutes'],
    [/^\d+d|week$/i, 'days'],
  ];
  const kind = kinds.find(([pattern]) => pattern.test(text))?.[1];
  return {text, ...days, kind: kind ?? (countMonths(days) > 0 ? 'months' : 'days')};
}

/** @param {Period} period @returns {boolean} */
export const isOfWholeDays = ({kind}) => kind !== 'hours' && kind !== 'minutes';

/** @param {Period} period @returns {boolean} Whether there are periods before and after it. */
export const canMove = ({kind}) => kind === 'days' || kind === 'months';

/** @param {Days} days @returns {string} */
export function textOf(days) {
  if (countMonths(days) === 1) return days.first.slice(0, 7);
  return days.first === days.last ? days.first : `${days.first}..${days.last}`;
}

/** @param {Days} days @param {number} count @returns {Days} A month's end stays its end. */
export function movedByMonths({first, last}, count) {
  const end = addMonths(last, count);
  return {
    first: addMonths(first, count),
    last: last === monthOf(last).last ? monthOf(end).last : end,
  };
}

/**
 * @param {Period} period
 * @param {1 | -1} direction
 * @param {Days} days The part of the period to move.
 * @returns {Days} Those days of the next period, or of the one before.
 */
export function moved(period, direction, days = period) {
  if (period.kind === 'months') return movedByMonths(days, direction * countMonths(period));
  const length = direction * countDays(period);
  return {first: addDays(days.first, length), last: addDays(days.last, length)};
}
