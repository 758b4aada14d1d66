// The address holds the whole view. The API takes parameters of the same form.

import {percentDecoded, percentEncoded} from './bytes.js';

/** @typedef {[name: string, value: string]} Pair */
/** @typedef {Record<string, string | number | undefined>} Values */

export class View {
  /** @param {Pair[]} pairs */
  constructor(pairs = []) {
    this.pairs = pairs;
  }

  static current() {
    const decode = (text = '') => percentDecoded(text.replaceAll('+', ' '));
    const parts = location.search.slice(1).split('&').filter(Boolean);
    return new View(
      parts.map((part) => part.split(/=(.*)/)).map(([key, value]) => [decode(key), decode(value)]),
    );
  }

  /** @param {string} name @returns {string | undefined} */
  get(name) {
    return this.pairs.find(([key]) => key === name)?.[1];
  }

  /** @param {string} name @returns {string[]} */
  getAll(name) {
    return this.pairs.filter(([key]) => key === name).map(([, value]) => value);
  }

  /** @param {string} name @returns {string | undefined} For what people type: none if blank. */
  typed(name) {
    return this.get(name)?.trim() || undefined;
  }

  /** @param {Values} changes An undefined value removes its parameter. @returns {View} */
  with(changes) {
    const pairs = this.pairs.filter(([key]) => !(key in changes));
    for (const [key, value] of Object.entries(changes)) {
      if (value !== undefined) pairs.push([key, String(value)]);
    }
    return new View(pairs);
  }

  /** @param {string} name @param {string[]} values @returns {View} */
  withAll(name, values) {
    const pairs = values.map((value) => /** @type {Pair} */ ([name, value]));
    return new View([...this.with({[name]: undefined}).pairs, ...pairs]);
  }

  /** @param {Values} values @returns {View} Another page, of the same database. */
  elsewhere(values = {}) {
    return new View().with({...values, db: this.get('db')});
  }

  /** @returns {Pair[]} Each is named `where.DIMENSION` or `like.DIMENSION`. */
  get filters() {
    return this.pairs.filter(([key]) => /^(where|like)\./.test(key));
  }

  /** @param {Pair} pair @returns {boolean} */
  has([name, value]) {
    return this.pairs.some((pair) => pair[0] === name && pair[1] === value);
  }

  /** @param {Pair} pair @returns {View} Without it if it is there, and otherwise with it. */
  toggled(pair) {
    const others = this.pairs.filter(([name, value]) => name !== pair[0] || value !== pair[1]);
    return new View(this.has(pair) ? others : [...others, pair]);
  }

  get query() {
    const query = this.pairs.map((pair) => pair.map(percentEncoded).join('=')).join('&');
    return query && `?${query}`;
  }

  get href() {
    return `./${this.query}`;
  }
}

/** Changes the address without a reload, and tells the page as Back does. @param {string} href */
export function go(href) {
  // It has to stay relative, in case the page's own address has a password in it.
  if (href !== View.current().href) history.pushState(null, '', href);
  dispatchEvent(new PopStateEvent('popstate'));
}
