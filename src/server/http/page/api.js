// The address bar holds the view, and the API takes the same parameters. They stay percent-encoded
// here, because a series' name need not be UTF-8.

const pairs = location.search
  .slice(1)
  .split('&')
  .map((pair) => pair.split(/=(.*)/));

/** @param {string} name @returns {string | undefined} Its value, still encoded. */
export function encodedParameter(name) {
  return pairs.find(([key]) => key === name)?.[1];
}

/** @param {string} name @returns {string | undefined} */
export function parameter(name) {
  return new URLSearchParams(location.search).get(name) || undefined;
}

/**
 * A relative address, in the database that this page shows.
 * @param {string} path
 * @param {Record<string, string | number | undefined>} values `series` must be encoded already.
 * @returns {string}
 */
export function address(path, values = {}) {
  const query = Object.entries({...values, db: parameter('db')})
    .filter(([, value]) => value !== undefined)
    .map(
      ([key, value]) => `${key}=${key === 'series' ? value : encodeURIComponent(String(value))}`,
    );
  return query.length > 0 ? `${path}?${query.join('&')}` : path;
}

/**
 * Throws the server's error reply.
 * @param {string} route
 * @param {Record<string, string | number | undefined>} values
 * @returns {Promise<any>}
 */
export async function ask(route, values = {}) {
  // fetch() refuses a relative address on a page whose own has a password in it.
  const url = new URL(address(`api/${route}`, values), location.origin + location.pathname);
  const response = await fetch(url).catch(() => {
    throw new Error('The server cannot be reached.');
  });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}
