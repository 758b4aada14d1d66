// Counts through ioredis while a cluster grows, and checks every reply. growth_test.cc runs it.
// Usage: growth.js HOST:PORT
import assert from 'node:assert/strict';
import console from 'node:console';
import {performance} from 'node:perf_hooks';
import {argv} from 'node:process';

import Redis from 'ioredis';

const sites = 16;
const visitors = 500;

const [host, port] = argv[2].split(':');
const client = new Redis.Cluster([{host, port: Number(port)}], {slotsRefreshTimeout: 30_000});
let longestWait = 0;

async function count(site, rounds) {
  const series = `uv:ioredis:{${site}}`;
  const start = performance.now();
  assert.equal(await client.call('UV.ADD', series, '*', rounds % visitors), 'OK');
  longestWait = Math.max(longestWait, performance.now() - start);
  assert.equal(await client.incr(`ioredis:{${site}}`), rounds);
  const fields = await client.call('UV.REPORT', series, 'all');
  const field = (name) => fields[fields.indexOf(name) + 1];
  // The test has added one visitor, yesterday.
  assert.equal(field('visitors'), Math.min(rounds, visitors) + 1);
  assert.equal(field('views'), rounds + 1);
}

let rounds = 0;
while (!(await client.get('stop'))) {
  rounds += 1;
  await Promise.all(Array.from({length: sites}, (_, site) => count(site, rounds)));
  if (rounds === 1) console.log('counting');
}
console.log(`${rounds} rounds; the longest write took ${longestWait.toFixed(0)} ms`);
client.disconnect();
