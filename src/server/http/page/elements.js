// The page's building blocks. Strings only ever become text, never markup.

import {capitalized} from './figures.js';

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | undefined>} Attributes */
/** @typedef {[title: Child, classes: string]} Column */

/** @param {Child[]} children @returns {(Node | string)[]} */
const present = (children) => children.flatMap((child) => child || []);

/** @param {string} selector Of something in index.html. @returns {HTMLElement} */
export const part = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/**
 * @param {string} tag With any classes, as in "p.muted.small".
 * @param {Attributes} attributes
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function element(tag, attributes = {}, ...children) {
  const [name, ...classes] = tag.split('.');
  const made = document.createElement(name);
  if (classes.length > 0) made.classList.add(...classes);
  for (const [key, value] of Object.entries(attributes)) {
    if (value !== undefined) made.setAttribute(key, value);
  }
  made.append(...present(children));
  return made;
}

/** @param {string} tag @param {...Child} children @returns {HTMLElement} */
export const wrap = (tag, ...children) => element(tag, {}, ...children);

/**
 * @param {string} classes As in ".button".
 * @param {import('./view.js').View} view
 * @param {{current?: boolean, label?: string}} traits
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function link(classes, view, {current, label}, ...children) {
  const state = {'aria-current': current ? 'true' : undefined, 'aria-label': label, title: label};
  return element(`a${classes}`, {href: view.href, ...state}, ...children);
}

/**
 * A row of links of which one is chosen. It is hidden unless there is a choice.
 * @param {string} label
 * @param {[title: string, view: import('./view.js').View, current: boolean][]} choices
 * @returns {HTMLElement}
 */
export function segments(label, choices) {
  return element(
    'div.segments',
    {role: 'group', 'aria-label': label, hidden: choices.length > 1 ? undefined : ''},
    ...choices.map(([title, view, current]) => link('', view, {current}, capitalized(title))),
  );
}

/**
 * @param {Attributes} attributes
 * @param {(values: Record<string, string>, form: HTMLFormElement) => void} submit
 * @param {...Child} children
 * @returns {HTMLElement}
 */
export function form(attributes, submit, ...children) {
  const made = element('form', attributes, ...children);
  made.onsubmit = (event) => {
    event.preventDefault();
    const submitted = /** @type {HTMLFormElement} */ (event.target);
    const fields = [...submitted.querySelectorAll('input')];
    submit(Object.fromEntries(fields.map(({name, value}) => [name, value])), submitted);
  };
  return made;
}

/** @param {number} share From 0 to 1. @returns {HTMLElement} */
export function bar(share) {
  const made = element('span.bar', {'aria-hidden': 'true'});
  made.style.setProperty('--share', `${(100 * share).toFixed(1)}%`);
  return made;
}

/** @param {string} title @param {Child[]} figure @param {...Child} notes @returns {HTMLElement} */
export function tile(title, figure, ...notes) {
  return wrap(
    'section.tile',
    wrap('h2', title),
    wrap('p.headline', wrap('span.figure', figure[0]), ...figure.slice(1)),
    ...notes.map((note) => note && wrap('p.small.muted', note)),
  );
}

/** @param {Child} title @param {Child[]} tools @param {...Child} body @returns {HTMLElement} */
export function card(title, tools, ...body) {
  const head = wrap('div.card-head', wrap('h2', title), wrap('div.tools', ...tools));
  return wrap('section.card', head, ...body);
}

/** @param {Error} error @returns {HTMLElement} */
export const errorNote = (error) => element('p.note.warn', {role: 'alert'}, error.message);

/**
 * @param {string} classes
 * @param {Column[]} columns
 * @param {Child[][]} rows
 * @returns {HTMLElement}
 */
export function table(classes, columns, rows) {
  const titles = columns.map(([title, kind]) => element(`th${kind}`, {scope: 'col'}, title));
  const cells = (/** @type {Child[]} */ row) =>
    columns.map(([, kind], i) => wrap(`td${kind}`, row[i]));
  return wrap(
    `table${classes}`,
    wrap('thead', wrap('tr', ...titles)),
    wrap('tbody', ...rows.map((row) => wrap('tr', ...cells(row)))),
  );
}

/**
 * Gives the holder those children. It changes only what differs, so that an update keeps the focus,
 * the selection, what is being typed, and what is open or scrolled.
 * @param {Element} holder
 * @param {...Child} children
 */
export function fill(holder, ...children) {
  const wanted = present(children).map((child) =>
    child instanceof Node ? child : new Text(child),
  );
  const old = [...holder.childNodes];
  for (const [index, node] of wanted.entries()) {
    if (index < old.length) conform(old[index], node);
    else holder.append(node);
  }
  for (const node of old.slice(wanted.length)) node.remove();
}

/** @param {ChildNode} old @param {Node} wanted */
function conform(old, wanted) {
  if (!(old instanceof HTMLElement) && old.isEqualNode(wanted)) return;
  if (!(old instanceof HTMLElement && wanted instanceof HTMLElement))
    return old.replaceWith(wanted);
  if (old.tagName !== wanted.tagName) return old.replaceWith(wanted);
  for (const name of new Set([...old.getAttributeNames(), ...wanted.getAttributeNames()])) {
    const value = wanted.getAttribute(name);
    if (name === 'open' || value === old.getAttribute(name)) continue;
    // The content security policy lets a style be set only in this way.
    if (name === 'style') old.style.cssText = wanted.style.cssText;
    else if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  old.onclick = wanted.onclick;
  old.onsubmit = wanted.onsubmit;
  fill(old, ...wanted.childNodes);
}
