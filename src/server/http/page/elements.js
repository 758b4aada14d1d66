// The page's building blocks. Strings only ever become text, never markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @param {string} tag With any classes, as in "p.muted.small".
 * @param {Record<string, string | undefined>} attributes
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function element(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split('.');
  const made = document.createElement(name);
  made.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== undefined) made.setAttribute(key, value);
  }
  made.append(...children.filter((child) => child instanceof Node || typeof child === 'string'));
  return made;
}

/** @param {string} tag @param {...Child} children @returns {HTMLElement} */
export const wrap = (tag, ...children) => element(tag, {}, ...children);

/** @param {number | null} number @returns {string} */
export const grouped = (number) => (number === null ? '–' : number.toLocaleString());

/** @param {number} number @param {string} noun @returns {string} */
export const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? '' : 's'}`;

/** @param {number} share From 0 to 1. @returns {HTMLElement} */
export function bar(share) {
  const filled = wrap('span');
  filled.style.width = `${100 * share}%`;
  return element('span.bar', {'aria-hidden': 'true'}, filled);
}

/** @param {string} title @param {string} figure @param {...Child} notes @returns {HTMLElement} */
export function tile(title, figure, ...notes) {
  return wrap('section.card', wrap('h2', title), wrap('p.figure', figure), ...notes);
}

/**
 * @param {[string, string][]} columns Each has a title, and classes for its cells.
 * @param {Child[][]} rows
 * @returns {HTMLElement}
 */
export function table(columns, rows) {
  const titles = columns.map(([title, classes]) => element(`th${classes}`, {scope: 'col'}, title));
  const cells = (/** @type {Child[]} */ row) =>
    row.map((cell, i) => wrap(`td${columns[i][1]}`, cell));
  return wrap(
    'table',
    wrap('thead', wrap('tr', ...titles)),
    wrap('tbody', ...rows.map((row) => wrap('tr', ...cells(row)))),
  );
}

/** @param {Record<string, string | undefined>} values @returns {HTMLElement[]} */
export function hiddenInputs(values) {
  return Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => element('input', {type: 'hidden', name, value}));
}

/**
 * An element that shows what `make` gives, or its error, and renews that while the page is seen.
 * @param {string} tag
 * @param {number} seconds
 * @param {() => Promise<Child[]>} make
 * @returns {HTMLElement}
 */
export function live(tag, seconds, make) {
  const holder = element(tag, {'aria-busy': 'true'});
  const renew = async () => {
    if (!document.hidden || holder.ariaBusy) {
      const children = await make().catch((error) => [
        element('p.warn', {role: 'alert'}, error.message),
      ]);
      replaceKeepingFocus(holder, wrap('div', ...children).childNodes);
      holder.ariaBusy = null;
    }
    setTimeout(renew, 1000 * seconds);
  };
  renew();
  return holder;
}

/** @param {HTMLElement} holder @param {NodeListOf<ChildNode>} children */
function replaceKeepingFocus(holder, children) {
  const links = () => [...holder.querySelectorAll('a')];
  const focused = links().find((link) => link === document.activeElement);
  holder.replaceChildren(...children);
  links()
    .find((link) => link.href === focused?.href)
    ?.focus({preventScroll: true});
}
