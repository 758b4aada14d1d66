// Dates are strings such as 2026-11-07, in the calendar of the series. The browser's own clock and
// time zone have no part in them.

/** @typedef {{first: string, last: string}} Days Both ends are included. */

const DAY_MS = 86_400_000;

/** @param {number} ms @returns {string} */
const dateAt = (ms) => new Date(ms).toISOString().slice(0, 10);

/** @param {string} date @param {number} count @returns {string} */
export const addDays = (date, count) => dateAt(Date.parse(date) + count * DAY_MS);

/** @param {Days} days @returns {number} */
export const countDays = ({first, last}) => (Date.parse(last) - Date.parse(first)) / DAY_MS + 1;

/** @param {string} date @param {number} count @returns {string} At most that month's last day. */
export function addMonths(date, count) {
  const [year, month, day] = date.split('-').map(Number);
  return dateAt(Math.min(Date.UTC(year, month - 1 + count, day), Date.UTC(year, month + count, 0)));
}

/** @param {string} date @returns {Days} From Monday to Sunday. */
export function weekOf(date) {
  const first = addDays(date, -((new Date(date).getUTCDay() + 6) % 7));
  return {first, last: addDays(first, 6)};
}

/** @param {string} date @returns {Days} */
export function monthOf(date) {
  const first = `${date.slice(0, 8)}01`;
  return {first, last: addDays(addMonths(first, 1), -1)};
}

/** @param {Days} days @returns {number} 0 unless they are whole months. */
export function countMonths({first, last}) {
  if (first !== monthOf(first).first || last !== monthOf(last).last) return 0;
  return Math.round(countDays({first, last}) / (365.25 / 12));
}

/** @param {Intl.DateTimeFormatOptions} parts @returns {Intl.DateTimeFormat} */
const format = (parts) =>
  new Intl.DateTimeFormat(undefined, {...parts, timeZone: 'UTC', calendar: 'gregory'});

const FORMATS = {
  day: format({month: 'short', day: 'numeric'}),
  date: format({year: 'numeric', month: 'short', day: 'numeric'}),
  weekday: format({weekday: 'short', year: 'numeric', month: 'short', day: 'numeric'}),
  month: format({year: 'numeric', month: 'short'}),
};

/** @param {string} date @param {keyof typeof FORMATS} style @returns {string} */
export const spellDate = (date, style = 'date') => FORMATS[style].format(Date.parse(date));

/** @param {Days} days @param {keyof typeof FORMATS} style @returns {string} */
export const spellDays = ({first, last}, style = 'date') =>
  FORMATS[style].formatRange(Date.parse(first), Date.parse(last));
