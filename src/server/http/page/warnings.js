// What every page says about the server's health, and about the age of its own figures.

import {fill, part, wrap} from './elements.js';
import {icon} from './icons.js';

/** @typedef {import('./updater.js').Status} Status */

const LINK_DOWN = 'This replica has lost its primary, so the latest visits are not here.';

/** @type {Record<string, string | undefined>} By the code of an error reply. */
const PROBLEMS = {
  OOM: 'The server is over maxmemory and refuses writes, so new visits are not counted.',
  MISCONF: 'The server cannot write to its disk and refuses writes, so new visits are not counted.',
  READONLY: 'This primary refuses writes, because Sentinel may have replaced it.',
  LOADING: 'The server is loading its data.',
  BUSY: 'A script is keeping the server busy.',
  MASTERDOWN: LINK_DOWN,
  NOAUTH: 'The server asks for a login. Reload the page to log in.',
  WRONGPASS: 'The password is no longer right. Reload the page to log in.',
};

const holder = part('#warnings');
new ResizeObserver(() => {
  document.body.style.setProperty('--warnings-height', `${holder.offsetHeight}px`);
}).observe(holder);

/** @param {Status} status @returns {string[]} */
function warningsOf({problem, 'link-down': isLinkDown}) {
  const first = problem && (PROBLEMS[problem.split(' ')[0]] ?? problem);
  return [...new Set([first, isLinkDown && LINK_DOWN])].filter((text) => typeof text === 'string');
}

/** @param {Date} time @returns {string} */
function spellTime(time) {
  const isToday = time.toDateString() === new Date().toDateString();
  return isToday ? time.toLocaleTimeString() : time.toLocaleString();
}

/**
 * @param {Status | undefined} status
 * @param {{message: string, code?: string} | undefined} failure What keeps the page from updating.
 * @param {Date | undefined} updated
 */
export function showHealth(status, failure, updated) {
  let warnings = status ? warningsOf(status) : [];
  if (failure) {
    const age = updated ? ` Last updated at ${spellTime(updated)}.` : '';
    warnings = [(PROBLEMS[failure.code ?? ''] ?? failure.message) + age];
  }
  fill(holder, ...warnings.map((text) => wrap('p', icon('warning'), text)));
  fill(part('#updated'), updated && `Updated ${spellTime(updated)}`);
  document.body.classList.toggle('stale', Boolean(failure));
}
