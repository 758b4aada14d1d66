// Downloads what a panel shows, for a spreadsheet.

import {asker} from './api.js';
import {withBytesSpelled} from './bytes.js';
import {element, errorNote} from './elements.js';
import {icon} from './icons.js';
import {isOfWholeDays, textOf} from './periods.js';
import {readScope} from './scope.js';
import {View} from './view.js';

/** @typedef {import('./scope.js').Scope} Scope */
/** @typedef {{columns: string[], rows: (string | number | null)[][]}} Sheet */

// Without it, Excel takes the file for one in the system's legacy encoding.
const BYTE_ORDER_MARK = '\ufeff';

/** @param {string | number | null} value @returns {string} */
function cell(value) {
  if (typeof value !== 'string') return String(value ?? '');
  // Visitors choose the values, and a spreadsheet runs one that starts like a formula.
  const guard = /^\s*[=+\-@＝＋－＠]|^[\t\r\n']/.test(value) ? "'" : '';
  return `"${guard}${withBytesSpelled(value).replaceAll('"', '""')}"`;
}

/** @param {View} view @returns {string} */
export const filterText = (view) =>
  view.filters.map(([key, value]) => `${key.replace('.', ' ')} ${value}`).join('; ');

/** @param {Scope} scope @param {string | undefined} topic @returns {string} */
function fileName({series, period}, topic) {
  const tidy = (/** @type {string} */ text) =>
    (text.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join('-').replace(/(?<=^.{48}).*/u, '');
  const dates = isOfWholeDays(period) ? textOf(period).replace('..', '_') : period.text;
  return `${[tidy(series) || 'series', tidy(topic ?? ''), dates].filter(Boolean).join('_')}.csv`;
}

/** @param {string} name @param {Sheet} sheet */
function save(name, {columns, rows}) {
  const lines = [columns, ...rows].map((row) => `${row.map(cell).join(',')}\r\n`);
  const href = URL.createObjectURL(new Blob([BYTE_ORDER_MARK, ...lines], {type: 'text/csv'}));
  element('a', {href, download: name}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * @param {Scope} scope
 * @param {string | undefined} topic What sets the file apart from the series' trend.
 * @param {(scope: Scope) => Promise<Sheet>} make
 * @returns {HTMLElement}
 */
export function csvButton({series, status}, topic, make) {
  const label = `Download ${topic ?? 'the trend'} as CSV`;
  const button = element(
    'button.quiet',
    {'aria-label': label, title: label},
    icon('download'),
    'CSV',
  );
  button.onclick = async ({currentTarget}) => {
    const pressed = /** @type {Element} */ (currentTarget);
    pressed.previousElementSibling?.remove();
    try {
      // The address may have changed since the button was drawn.
      const view = View.current();
      const scope = await readScope({view, ask: asker(view), status}, series);
      save(fileName(scope, topic), await make(scope));
    } catch (error) {
      pressed.before(errorNote(/** @type {Error} */ (error)));
    }
  };
  return button;
}
