// What the page says where an answer needs `precision high`.

import {Refusal} from './api.js';
import {commandBox, policyCommand} from './commands.js';
import {wrap} from './elements.js';

/** @param {unknown} answer @returns {boolean} Whether it was refused for want of it. */
export const needsHighPrecision = (answer) =>
  answer instanceof Refusal && answer.message.includes('needs precision high');

/**
 * @param {import('./scope.js').Scope} scope
 * @param {string} what The subject of a sentence.
 * @param {string} days Those that it reads.
 * @returns {HTMLElement}
 */
export function explainPrecision(scope, what, days) {
  const need = `${what} needs high precision on ${days}.`;
  if (scope.policy.precision === 'high')
    return wrap(
      'p.note.small.muted',
      `${need} The series has it now, but some of those days lack it.`,
    );
  return wrap(
    'div.note',
    wrap('p.small.muted', `${need} This turns it on, for the days from now on:`),
    commandBox(policyCommand(scope, 'precision', 'high')),
  );
}
