// A button that opens a sheet of links and forms.

import {element, wrap} from './elements.js';
import {icon} from './icons.js';

/** @typedef {import('./elements.js').Child} Child */

/** @returns {HTMLDetailsElement | null} */
const openMenu = () => document.querySelector('details.menu[open]');

function close() {
  const menu = openMenu();
  if (!menu) return;
  if (menu.contains(document.activeElement))
    menu.querySelector('summary')?.focus({preventScroll: true});
  menu.open = false;
  for (const form of menu.querySelectorAll('form')) form.reset();
}

// What was typed counts when the user moves on, so that the next thing pressed acts on it.
/** @param {Event} event */
function leave({target}) {
  const menu = openMenu();
  if (!menu || menu.contains(/** @type {Node} */ (target))) return;
  const edited = [...menu.querySelectorAll('input')].find((i) => i.value !== i.defaultValue);
  if (edited?.form?.matches(':valid')) edited.form.requestSubmit();
  close();
}

addEventListener('pointerdown', leave);
addEventListener('focusin', leave);
addEventListener('popstate', close);
addEventListener('keydown', ({key}) => key === 'Escape' && close());

/**
 * @param {string} name What it chooses, for those who cannot see the icon.
 * @param {Parameters<typeof icon>[0]} picture
 * @param {Child[]} choice
 * @param {...Child} contents
 * @returns {HTMLElement}
 */
export function menu(name, picture, choice, ...contents) {
  const label = wrap('span.choice', wrap('span.spoken', `${name}: `), ...choice);
  return element(
    'details.menu',
    {'data-name': name},
    wrap('summary.button', icon(picture), label, icon('down')),
    wrap('div.sheet', ...contents),
  );
}

/**
 * @param {string} title
 * @param {import('./elements.js').Attributes} attributes
 * @returns {HTMLElement}
 */
export function field(title, attributes) {
  const plain = {required: '', autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false'};
  return wrap('label.field', wrap('span', title), element('input', {...plain, ...attributes}));
}
