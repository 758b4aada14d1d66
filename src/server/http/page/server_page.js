import {ask} from './api.js';
import {bar, counted, grouped, live, table, tile, wrap} from './elements.js';

/** @typedef {Record<string, any>} Info The fields of INFO. */
/** @typedef {[string, string | HTMLElement]} Fact */

/** @param {number} bytes @returns {string} */
function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  const unit = ['bytes', 'KiB', 'MiB', 'GiB', 'TiB'][power];
  return `${(bytes / 1024 ** power).toLocaleString(undefined, {maximumSignificantDigits: 3})} ${unit}`;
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
function panel(title, facts) {
  return wrap(
    'section.card.stack',
    wrap('h2', title),
    wrap('dl.facts', ...facts.flatMap(([name, value]) => [wrap('dt', name), wrap('dd', value)])),
  );
}

/** @param {Info} info @returns {HTMLElement} */
function tiles(info) {
  const note = (/** @type {string} */ text) => wrap('p.small.muted', text);
  return wrap(
    'div.tiles',
    tile(
      'Memory',
      size(info.used_memory),
      note(`${size(info.used_memory_rss)} resident`),
      note(info.maxmemory > 0 ? `Limit: ${size(info.maxmemory)}` : 'No limit'),
    ),
    tile(
      'Commands per second',
      grouped(info.instantaneous_ops_per_sec),
      note(`${grouped(info.total_commands_processed)} in all`),
      note(counted(info.connected_clients, 'client')),
    ),
    tile(
      'Sketches',
      grouped(info.sketches),
      note(`${grouped(info.dense_sketches)} dense`),
      note(`${grouped(info.sketches_without_ttl)} without a TTL`),
    ),
    tile(
      'Untimely events',
      grouped(info.late_events + info.future_events),
      note(`${grouped(info.late_events)} late`),
      note(`${grouped(info.future_events)} in the future`),
    ),
  );
}

/** @param {Info} info @returns {Fact[]} */
function persistence(info) {
  const failing = () => wrap('span.warn', 'Failing: see the server’s log');
  const log = info.aof_enabled ? `On, ${size(info.aof_current_size)}` : 'Off';
  const age = Math.max(0, info.server_time_usec / 1e6 - info.rdb_last_save_time);
  const snapshot = info.rdb_saves > 0 ? `${duration(age)} ago` : 'None since the start';
  return [
    ['Append-only log', info.aof_last_write_status === 'ok' ? log : failing()],
    ['Last snapshot', info.rdb_last_bgsave_status === 'ok' ? snapshot : failing()],
    ['Changes since', grouped(info.rdb_changes_since_last_save)],
    [
      'In progress',
      info.rdb_bgsave_in_progress
        ? 'A snapshot'
        : info.aof_rewrite_in_progress
          ? 'A rewrite'
          : 'Nothing',
    ],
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

/** @returns {Promise<HTMLElement[]>} */
async function slotTable() {
  /** @type {{slots: {slot: number, keys: number, example: string}[]}} */
  const {slots} = await ask('slots');
  if (slots.length === 0) return [wrap('p.muted', 'No keys yet')];
  return [
    table(
      [
        ['Slot', '.whole'],
        ['One of its keys', ''],
        ['', '.share'],
        ['Keys', '.number'],
      ],
      slots.map(({slot, keys, example}) => [
        String(slot),
        example,
        bar(keys / slots[0].keys),
        grouped(keys),
      ]),
    ),
  ];
}

/** @returns {HTMLElement[]} */
export function serverPage() {
  return [
    live('div.stack', 2, async () => {
      const info = await ask('server');
      return [
        wrap(
          'div',
          wrap('h1', 'Server'),
          wrap(
            'p.muted',
            `Footfall ${info.footfall_version} on port ${info.tcp_port} · up ${duration(info.uptime_in_seconds)}`,
          ),
        ),
        tiles(info),
        wrap(
          'div.panels',
          panel('Persistence', persistence(info)),
          panel('Replication', replication(info)),
        ),
      ];
    }),
    wrap('section.card.stack', wrap('h2', 'Fullest slots'), live('div', 120, slotTable)),
  ];
}
