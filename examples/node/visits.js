// Counts visits and reads a report with ioredis. ../README.md says how to run it.
import console from 'node:console';
import process from 'node:process';

import {Cluster, Command, Redis} from 'ioredis';

/** @typedef {Redis | Cluster} Client */
/** @typedef {number | null} Count A number that is not known is null, never 0. */
/** @typedef {{visitors: Count, views: Count, expiredDays: string[]}} Report */
/** @typedef {{date: string, visitors: Count, views: Count, status: string}} Day */

/** Tells a cluster client that the first argument decides which node gets the command. */
class SeriesCommand extends Command {
  getKeys() {
    return [String(this.args[0])];
  }
}

/**
 * ioredis does not know that the series of a UV command is a key, so `client.call` would leave out
 * `keyPrefix` and send the command to any node of a cluster.
 * @param {Client} client
 * @param {string} name
 * @param {string} series
 * @param {string[]} args
 * @returns {Promise<any>}
 */
function send(client, name, series, ...args) {
  const key = (client.options.keyPrefix ?? '') + series;
  const command = new SeriesCommand(name, [key, ...args], {replyEncoding: 'utf8'});
  client.sendCommand(command);
  return command.promise;
}

/** @param {Client} client @param {string} series @param {string[]} visitors */
async function addVisits(client, series, visitors) {
  await send(client, 'UV.ADD', series, '*', ...visitors);
}

/**
 * Gives null if nothing was recorded in the period. Fails with EXPIRED if some of its days are no
 * longer kept, as the count would be too low.
 * @param {Client} client @param {string} series @param {string} period @returns {Promise<Count>}
 */
function countVisitors(client, series, period) {
  return send(client, 'UV.COUNT', series, period);
}

/**
 * The totals of the days that are kept.
 * @param {Client} client @param {string} series @param {string} period @returns {Promise<Report>}
 */
async function readReport(client, series, period) {
  // ioredis gives a map as a flat array of names and values.
  const reply = await send(client, 'UV.REPORT', series, period);
  const field = (/** @type {string} */ name) => reply[reply.indexOf(name) + 1];
  return {visitors: field('visitors'), views: field('views'), expiredDays: field('expired-days')};
}

/** @param {Client} client @param {string} series @param {string} period @returns {Promise<Day[]>} */
async function readTrend(client, series, period) {
  /** @type {[string, Count, Count, string][]} */
  const rows = await send(client, 'UV.TREND', series, period, 'DAY');
  return rows.map(([date, visitors, views, status]) => ({date, visitors, views, status}));
}

/** @param {Count} count @returns {string} */
function show(count) {
  return String(count ?? '-');
}

/** @param {Client} client @param {string} series @param {string} period */
async function printReport(client, series, period) {
  const report = await readReport(client, series, period);
  try {
    const visitors = await countVisitors(client, series, period);
    console.log(`Visitors: ${show(visitors)}, views: ${show(report.views)}`);
  } catch (error) {
    if (!(error instanceof Error && error.message.startsWith('EXPIRED'))) throw error;
    const expired = report.expiredDays.join(' ');
    console.log(`Visitors: at least ${report.visitors ?? 0}, expired days: ${expired}`);
  }
  for (const {date, visitors, views, status} of await readTrend(client, series, period)) {
    console.log(`${date} ${show(visitors).padStart(8)} ${show(views).padStart(8)}  ${status}`);
  }
}

/** @returns {Client} */
function connect() {
  const {env} = process;
  const [host, port] = (env.FOOTFALL_ADDRESS ?? '127.0.0.1:6379').split(':');
  const address = {host, port: Number(port)};
  const options = {
    username: env.FOOTFALL_USER,
    password: env.FOOTFALL_PASSWORD,
    keyPrefix: env.FOOTFALL_PREFIX,
  };
  switch (env.FOOTFALL_MODE) {
    case 'cluster':
      return new Cluster([address], {redisOptions: options, slotsRefreshTimeout: 10_000});
    case 'sentinel':
      return new Redis({
        sentinels: [address],
        sentinelPassword: env.FOOTFALL_SENTINEL_PASSWORD,
        name: 'uv',
        ...options,
      });
    default:
      return new Redis({...address, ...options});
  }
}

const [action, series, ...rest] = process.argv.slice(2);
const client = connect();
try {
  if (action === 'add' && rest.length > 0) {
    await addVisits(client, series, rest);
  } else if (action === 'report' && rest.length === 1) {
    await printReport(client, series, rest[0]);
  } else {
    console.error('Usage: visits.js add SERIES VISITOR... | report SERIES PERIOD');
    process.exitCode = 1;
  }
} finally {
  client.disconnect();
}
