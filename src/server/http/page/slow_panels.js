// Panels whose questions can take long, because they compare sets of visitors. The rest of the page
// does not wait for them, and their answers serve several updates.

import {asker, asRefusal, Outage, Refusal} from './api.js';
import {fill} from './elements.js';

/** @typedef {import('./api.js').Ask} Ask */
/**
 * @typedef {import('./panel.js').Panel & {seconds?: number}} SlowPanel Its answers are kept for at
 *     least that many seconds.
 */

// Each question keeps the server busy for at most a fiftieth of the time.
const REST_FOR_EACH_SECOND_OF_WORK = 49;
const LONGEST_REST_SECONDS = 600;

export class SlowPanels {
  #panels;
  /** @type {Map<string, {answer: unknown, due: number}>} By question. */
  #answers = new Map();
  /** @type {string | undefined} */
  #address;
  /** @type {AbortController | undefined} */
  #running;

  /** @param {SlowPanel[]} panels */
  constructor(panels) {
    this.#panels = panels;
  }

  /**
   * Before each update. A panel is `aria-busy` until it shows the view of the address.
   * @param {import('./view.js').View} view
   */
  expect(view) {
    if (view.query === this.#address) return;
    this.#address = view.query;
    this.#running?.abort();
    this.#running = undefined;
    for (const {holder} of this.#panels) holder.ariaBusy = 'true';
  }

  /** In place of `show`, while the page has no figures. */
  clear() {
    for (const {holder} of this.#panels) {
      fill(holder);
      holder.ariaBusy = null;
    }
  }

  /**
   * After each update. The panels take turns, because the browser has one connection to spare.
   * @param {import('./scope.js').Scope} scope
   */
  async show(scope) {
    if (this.#running) return;
    const running = (this.#running = new AbortController());
    const ask = asker(scope.view, running.signal);
    for (const [question, {due}] of this.#answers) {
      if (due <= performance.now()) this.#answers.delete(question);
    }
    for (const {holder, show, seconds = 0} of this.#panels) {
      if (!holder.isConnected) break;
      const isShown = await show({...scope, ask: this.#remembering(ask, seconds)}).then(
        () => true,
        (error) => {
          if (!(error instanceof Outage || running.signal.aborted)) console.error(error);
          return false;
        },
      );
      if (running.signal.aborted) return;
      holder.ariaBusy = isShown ? null : 'true';
    }
    this.#running = undefined;
  }

  /** @param {Ask} ask @param {number} seconds @returns {Ask} */
  #remembering(ask, seconds) {
    return async (...parts) => {
      const question = JSON.stringify(parts);
      if (!this.#answers.has(question)) {
        const started = performance.now();
        const answer = await ask(...parts).catch(asRefusal);
        const now = performance.now();
        const rest = Math.max(1000 * seconds, REST_FOR_EACH_SECOND_OF_WORK * (now - started));
        const due = now + Math.min(rest, 1000 * LONGEST_REST_SECONDS);
        this.#answers.set(question, {answer, due});
      }
      const answer = this.#answers.get(question)?.answer;
      if (answer instanceof Refusal) throw answer;
      return answer;
    };
  }
}
