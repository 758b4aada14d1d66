// Keeps the page up to date, and says at once when it cannot.

import {asker, Outage, Refusal, request} from './api.js';
import {View} from './view.js';
import {showHealth} from './warnings.js';

/**
 * @typedef {{problem: string | null, replica: boolean, 'link-down': boolean, cluster: boolean,
 *     port: number, 'tls-port': number, 'needs-certificate': boolean, unixsocket: string | null,
 *     user: string, 'needs-password': boolean}} Status
 * @typedef {{view: View, ask: import('./api.js').Ask, status: Status}} Context
 * @typedef {object} Page
 * @property {HTMLElement[]} elements
 * @property {number} seconds From one update to the next.
 * @property {(context: Context) => Promise<unknown>} show
 */

const CHECK_EVERY_SECONDS = 2;
const CHECK_PATIENCE_SECONDS = 4;
// A page that is left open keeps the server busy for at most a tenth of the time.
const REST_FOR_EACH_SECOND_OF_WORK = 9;

export class Updater {
  #main;
  /** @type {Page | undefined} */
  #page;
  /** @type {Status | undefined} */
  #status;
  /** @type {Outage | Refusal | undefined} */
  #failedCheck;
  /** @type {Outage | undefined} */
  #failedUpdate;
  /** @type {AbortController | undefined} */
  #running;
  /** @type {Date | undefined} */
  #updated;
  #due = 0;

  /** @param {HTMLElement} main It is `aria-busy` until it shows the view of the address. */
  constructor(main) {
    this.#main = main;
    this.#watch();
  }

  /** For a new address. @param {Page} page */
  show(page) {
    this.#page = page;
    this.#main.ariaBusy = 'true';
    this.#update();
  }

  async #watch() {
    if (!document.hidden || !this.#status) await this.#check();
    // Each try would make the browser ask for a password again.
    if (this.#failedCheck instanceof Refusal && this.#failedCheck.status === 401) return;
    setTimeout(() => this.#watch(), 1000 * CHECK_EVERY_SECONDS);
  }

  async #check() {
    try {
      this.#status = await request('status', CHECK_PATIENCE_SECONDS);
      this.#failedCheck = undefined;
      if (!this.#running && performance.now() >= this.#due) this.#update();
    } catch (error) {
      if (!(error instanceof Outage || error instanceof Refusal)) throw error;
      this.#failedCheck = error;
      this.#failedUpdate = undefined;
      this.#running?.abort();
      this.#running = undefined;
      this.#due = 0;
    }
    this.#tell();
  }

  async #update() {
    const [page, status] = [this.#page, this.#status];
    if (!page || !status) return;
    this.#running?.abort();
    const running = (this.#running = new AbortController());
    const started = performance.now();
    const view = View.current();
    let outage;
    try {
      await page.show({view, ask: asker(view, running.signal), status});
    } catch (error) {
      if (error instanceof Outage) outage = error;
      else if (!running.signal.aborted) outage = this.#report(error);
    }
    if (running.signal.aborted) return;
    running.abort();
    this.#running = undefined;
    this.#failedUpdate = outage;
    this.#due = 0;
    if (!outage) {
      const now = performance.now();
      const rest = REST_FOR_EACH_SECOND_OF_WORK * (now - started);
      this.#due = now + Math.max(1000 * page.seconds, rest);
      this.#updated = new Date();
      this.#main.ariaBusy = null;
    }
    this.#tell();
  }

  /** @param {unknown} error A fault in the page itself. @returns {Outage} */
  #report(error) {
    console.error(error);
    return new Outage('The page could not be updated.');
  }

  #tell() {
    showHealth(this.#status, this.#failedCheck ?? this.#failedUpdate, this.#updated);
  }
}
