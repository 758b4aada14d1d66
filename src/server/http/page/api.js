// Asks the server. docs/dashboard.md describes the routes.

import {View} from './view.js';

/** @typedef {import('./view.js').Pair} Pair */
/** @typedef {import('./view.js').Values} Values */
/** @typedef {(route: string, values?: Values, more?: Pair[]) => Promise<any>} Ask */

// A browser opens six connections to a host. One of the rest is for the slow panels, and one for
// the check of the server's health, which must not wait behind slow questions.
const MOST_AT_ONCE = 4;
const TIMEOUT = 'TIMEOUT';

// A connection that hangs looks like a question about millions of series, so each wait that ends
// without an answer makes the next one longer.
let patienceSeconds = 30;

/** @type {Record<string, string | undefined>} For replies whose own words are for programmers. */
const SENTENCES = {
  EXPIRED: 'Some of these days are no longer kept, so the count would be too low.',
  INCOMPLETE: 'Some visits were counted without this detail, so the count would be too low.',
  IDENTITY: 'The two series identify visitors in different ways, so one person would count as two.',
};

/** The server has answered with an error reply. */
export class Refusal extends Error {
  /** @param {string} reply @param {number} status */
  constructor(reply, status) {
    const [code] = reply.split(' ');
    super(SENTENCES[code] ?? reply.replace(/^[A-Z]+ (.)/, (_, first) => first.toUpperCase()));
    this.code = code;
    this.status = status;
  }
}

/** No question can be answered for now. */
export class Outage extends Error {
  /** @param {string} message @param {string} [code] TIMEOUT, or that of an error reply. */
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

/**
 * For a promise's `catch`, where a refusal is an answer too.
 * @param {unknown} error
 * @returns {Refusal}
 */
export function asRefusal(error) {
  if (error instanceof Refusal) return error;
  throw error;
}

/** @param {Response} response @param {string} text @returns {any} */
function readAnswer({ok, status}, text) {
  let body;
  try {
    body = JSON.parse(text);
  } catch {
    // It is a proxy's own page.
  }
  if (ok && body !== undefined) return body;
  if (typeof body?.error !== 'string' || status === 502 || status === 504)
    throw new Outage(`The server cannot be reached: something else answered, with HTTP ${status}.`);
  const refusal = new Refusal(body.error, status);
  throw status === 503 ? new Outage(refusal.message, refusal.code) : refusal;
}

/**
 * @param {string} path With its query.
 * @param {number} seconds How long to wait for the whole answer.
 * @param {AbortSignal} [signal]
 * @returns {Promise<any>}
 */
export async function request(path, seconds, signal) {
  signal?.throwIfAborted();
  const stopper = new AbortController();
  const stop = () => stopper.abort();
  const timer = setTimeout(stop, 1000 * seconds);
  signal?.addEventListener('abort', stop);
  let response, text;
  try {
    // fetch() refuses a relative address on a page whose own has a password in it.
    const url = new URL(`api/${path}`, location.origin + location.pathname);
    response = await fetch(url, {signal: stopper.signal});
    text = await response.text();
  } catch {
    signal?.throwIfAborted();
    if (stopper.signal.aborted) throw new Outage('The server is not answering.', TIMEOUT);
    throw new Outage('The server cannot be reached.');
  } finally {
    clearTimeout(timer);
  }
  return readAnswer(response, text);
}

/**
 * For one update of the page. A question that is asked twice gets one answer, so that panels agree.
 * @param {View} view It says which database.
 * @param {AbortSignal} [signal]
 * @returns {Ask}
 */
export function asker(view, signal) {
  /** @type {Map<string, Promise<any>>} */
  const answers = new Map();
  /** @type {(() => void)[]} */
  const waiting = [];
  let unanswered = 0;
  const inTurn = async (/** @type {string} */ path) => {
    if (++unanswered > MOST_AT_ONCE) await new Promise((start) => waiting.push(() => start(null)));
    const seconds = patienceSeconds;
    try {
      return await request(path, seconds, signal);
    } catch (error) {
      if (error instanceof Outage && error.code === TIMEOUT) patienceSeconds = 2 * seconds;
      throw error;
    } finally {
      --unanswered;
      waiting.shift()?.();
    }
  };
  return (route, values = {}, more = []) => {
    const path = route + new View([...view.elsewhere(values).pairs, ...more]).query;
    const answer = answers.get(path) ?? inTurn(path);
    answers.set(path, answer);
    return answer;
  };
}
