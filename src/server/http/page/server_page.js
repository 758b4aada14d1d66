import {asRefusal, Refusal} from './api.js';
import {bar, card, errorNote, fill, table, tile, wrap} from './elements.js';
import {explainRefusal} from './empty_series.js';
import {counted, grouped} from './figures.js';
import {shownName} from './names.js';

/** @typedef {Record<string, any>} Info The fields of INFO. */
/** @typedef {{time: number, bytes: number} | null} Snapshot */
/** @typedef {[string, string | HTMLElement]} Fact */

// The table of slots costs a scan of every key.
const SLOTS_EVERY_MS = 120_000;

/** @param {number} bytes @returns {string} */
function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  const unit = ['bytes', 'KiB', 'MiB', 'GiB', 'TiB'][power];
  const count = (bytes / 1024 ** power).toLocaleString(undefined, {maximumSignificantDigits: 3});
  return `${count} ${unit}`;
}

/** @param {number} seconds @returns {string} */
function duration(seconds) {
  const units = /** @type {[string, number][]} */ ([
    ['day', 86400],
    ['hour', 3600],
    ['minute', 60],
  ]);
  const [unit, length] = units.find(([, each]) => seconds >= 2 * each) ?? ['second', 1];
  return counted(Math.floor(seconds / length), unit);
}

/** @param {string} title @param {Fact[]} facts @returns {HTMLElement} */
function factCard(title, facts) {
  const rows = facts.map(([name, value]) => wrap('div', wrap('dt', name), wrap('dd', value)));
  return card(title, [], wrap('dl.facts', ...rows));
}

/** @param {Info} info @returns {HTMLElement} */
function tiles(info) {
  const databases = Object.keys(info).filter((name) => /^db\d+$/.test(name));
  const total = (/** @type {string} */ part) =>
    databases.reduce((sum, name) => sum + info[name][part], 0);
  return wrap(
    'div.card.overview',
    wrap(
      'div.tiles',
      tile(
        'Memory',
        [size(info.used_memory)],
        `${size(info.used_memory_rss)} resident`,
        info.maxmemory > 0 ? `Limit: ${size(info.maxmemory)}` : 'No limit',
      ),
      tile(
        'Commands per second',
        [grouped(info.instantaneous_ops_per_sec)],
        `${grouped(info.total_commands_processed)} in all`,
        counted(info.connected_clients, 'client'),
      ),
      tile(
        'Keys',
        [grouped(total('keys'))],
        `${grouped(info.sketches)} with a sketch`,
        `${grouped(total('keys') - total('expires'))} without a deadline`,
      ),
      tile(
        'Untimely events',
        [grouped(info.late_events + info.future_events)],
        `${grouped(info.late_events)} late`,
        `${grouped(info.future_events)} in the future`,
      ),
    ),
  );
}

/** @param {Info} info @param {Snapshot} snapshot @returns {Fact[]} */
function persistence(info, snapshot) {
  const failing = () => wrap('span.warn', 'Failing: see the server’s log');
  const log = info.aof_enabled ? `On, ${size(info.aof_current_size)}` : 'Off';
  const age = duration(Math.max(0, info.server_time_usec / 1e6 - (snapshot?.time ?? 0)));
  const saved = snapshot
    ? `${new Date(1000 * snapshot.time).toLocaleString()} (${age} ago)`
    : 'None yet';
  const work = info.rdb_bgsave_in_progress
    ? 'A snapshot'
    : info.aof_rewrite_in_progress
      ? 'A rewrite'
      : 'Nothing';
  return [
    ['Append-only log', info.aof_last_write_status === 'ok' ? log : failing()],
    ['Last snapshot', info.rdb_last_bgsave_status === 'ok' ? saved : failing()],
    [
      info.rdb_saves > 0 ? 'Changes since' : 'Changes since the start',
      grouped(info.rdb_changes_since_last_save),
    ],
    ['In progress', work],
  ];
}

/** @param {Info} info @returns {Fact[]} */
function replication(info) {
  const isReplica = info.role === 'slave';
  /** @type {Fact[]} */
  const facts = [
    ['Role', `${isReplica ? 'Replica' : 'Primary'}${info.cluster_enabled ? ', in a cluster' : ''}`],
  ];
  if (isReplica) {
    const trouble = info.master_sync_in_progress
      ? 'Syncing'
      : `Down: ${info.master_link_error || 'connecting'}`;
    facts.push(
      ['Primary', `${info.master_host}:${info.master_port}`],
      ['Link', info.master_link_status === 'up' ? 'Up' : wrap('span.warn', trouble)],
    );
  }
  facts.push(['Replicas', grouped(info.connected_slaves)]);
  for (let index = 0; index < info.connected_slaves; ++index) {
    const {ip, port, state, offset} = info[`slave${index}`];
    facts.push([
      `${ip}:${port}`,
      state === 'online' ? `${size(info.master_repl_offset - offset)} behind` : 'Syncing',
    ]);
  }
  return facts;
}

/** @param {import('./api.js').Ask} ask @returns {Promise<HTMLElement>} */
async function slotTable(ask) {
  /** @type {{slots: {slot: number, keys: number, example: string}[]} | Refusal} */
  const reply = await ask('slots').catch(asRefusal);
  if (reply instanceof Refusal) return errorNote(reply);
  if (reply.slots.length === 0) return wrap('p.muted', 'No keys yet');
  return table(
    '.ranking',
    [
      ['One of its keys', ''],
      ['Slot', '.number.muted'],
      ['Keys', '.number'],
    ],
    reply.slots.map(({slot, keys, example}) => [
      wrap('span.ranked', bar(keys / reply.slots[0].keys), shownName(example)),
      String(slot),
      grouped(keys),
    ]),
  );
}

/** @returns {import('./updater.js').Page} */
export function serverPage() {
  const [subtitle, body, slots] = [wrap('p.muted.small'), wrap('div.stack'), wrap('div')];
  let slotsDue = 0;
  return {
    elements: [wrap('div.title', wrap('h1', 'Server'), subtitle), body, slots],
    seconds: 0,
    async show({ask}) {
      const replies = await Promise.all([ask('server'), ask('files')]).catch(asRefusal);
      if (replies instanceof Refusal) return fill(body, explainRefusal(replies));
      const [info, {snapshot}] = replies;
      const uptime = duration(info.uptime_in_seconds);
      fill(subtitle, `Footfall ${info.footfall_version} on port ${info.tcp_port} · up ${uptime}`);
      fill(
        body,
        tiles(info),
        wrap(
          'div.grid',
          factCard('Persistence', persistence(info, snapshot)),
          factCard('Replication', replication(info)),
        ),
      );
      if (performance.now() < slotsDue) return;
      fill(slots, card('Fullest hash slots', [], await slotTable(ask)));
      slotsDue = performance.now() + SLOTS_EVERY_MS;
    },
  };
}
