// Works through ioredis before, during and after a failover. failover_test.cc runs it.
// Usage: failover.js sentinel|cluster HOST:PORT
import assert from 'node:assert/strict';
import console from 'node:console';
import {readFileSync} from 'node:fs';
import {argv} from 'node:process';
import {setTimeout} from 'node:timers/promises';
import {URL} from 'node:url';

import Redis from 'ioredis';

const trackVisit = readFileSync(new URL('../track_visit.lua', import.meta.url), 'utf8');
const tags = ['{shop}', '{blog}', '{docs}'];  // One for each group.

function connect(mode, address) {
  const [host, port] = address.split(':');
  const servers = [{host, port: Number(port)}];
  if (mode === 'cluster') return new Redis.Cluster(servers, {slotsRefreshTimeout: 30_000});
  return new Redis({sentinels: servers, name: 'uv'});
}

async function write(client, phase) {
  for (const tag of tags) {
    const series = `ioredis:${phase}:${tag}`;
    assert.equal(await client.call('UV.ADD', series, '2020-01-01', 'ann', 'bob'), 'OK');
    assert.equal(await client.eval(trackVisit, 1, `${series}:20200102`, 'cy', 9000), 1);
    const day = `${series}:20200103`;
    const results = await client.multi().pfadd(day, 'ann', 'di').pfcount(day).exec();
    assert.deepEqual(results, [[null, 1], [null, 2]]);
  }
}

async function check(client, phase) {
  for (const tag of tags) {
    const series = `ioredis:${phase}:${tag}`;
    assert.equal(await client.call('UV.COUNT', series, '2020-01'), 4);
    assert.equal(await client.pfcount(`${series}:20200101`, `${series}:20200102`), 3);
  }
  const everySite = tags.map((tag) => `ioredis:${phase}:${tag}`);
  assert.equal(await client.call('UV.COUNT', ...everySite, '2020-01'), 4);
  assert.equal((await client.call('UV.TOP', `ioredis:${phase}:*`, '2020-01')).length, 3);
}

async function writeUntilFailedOver(client) {
  console.log('writing');
  for (;;) {
    try {
      for (const tag of tags) await client.incr(`${tag}:views`);
      if (await client.get('{blog}:failed-over')) return;
    } catch (error) {
      if (error.name === 'ReplyError') throw error;
      console.log(error.message);
    }
    await setTimeout(10);
  }
}

const client = connect(...argv.slice(2));
client.on('error', (error) => console.log(error.message));
await write(client, 'before');
await check(client, 'before');
await writeUntilFailedOver(client);
await check(client, 'before');
await write(client, 'after');
await check(client, 'after');
client.disconnect();
