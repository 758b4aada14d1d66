// A unique-visitor team's work through ioredis.
import assert from 'node:assert/strict';
import {once} from 'node:events';
import test from 'node:test';

import Redis from 'ioredis';

import * as work from './workload.js';

// It never reconnects, which would hide a dropped connection.
async function connect(t, options = {}) {
  const client = new Redis(work.url, {protocol: work.protocol, retryStrategy: null, ...options});
  t.after(() => client.disconnect());
  await once(client, 'ready');
  await client.flushall();
  return client;
}

test('the handshake chooses a protocol, a name and a database', async (t) => {
  const client = await connect(t, {connectionName: 'web-1', db: 3});
  const info = await client.client('INFO');
  assert.match(info, new RegExp(` name=web-1 .* db=3 .* resp=${work.protocol} lib-name=ioredis `));
});

test('a wrong login is refused', async (t) => {
  const client = await connect(t);
  await assert.rejects(client.auth('nobody', 'guess'), /WRONGPASS/);
});

test('counts days and their union', async (t) => {
  const client = await connect(t);
  for (const day of work.week.days) assert.equal(await client.pfadd(day.key, day.visitors), 1);
  const keys = work.week.days.map((day) => day.key);
  assert.equal(await client.pfcount(keys[0]), work.week.firstDayCount);
  assert.equal(await client.pfcount(keys), work.week.count);
  assert.equal(await client.pfmerge('week', keys), 'OK');
  assert.equal(await client.pfcount('week'), work.week.count);
});

test('a pipeline is answered in order', async (t) => {
  const pipeline = (await connect(t)).pipeline();
  for (const visitor of work.visits) pipeline.incr('views').pfadd('uv', visitor);
  assert.deepEqual(await pipeline.exec(), work.repliesToVisits.map((reply) => [null, reply]));
});

test('a transaction commits unless a watched key changes', async (t) => {
  const [client, rival] = [await connect(t), await connect(t)];
  await client.watch('uv');
  const results = await client.multi().pfadd('uv', 'ann', 'bob').pfcount('uv').exec();
  assert.deepEqual(results, [[null, 1], [null, 2]]);

  await client.watch('uv');
  await rival.pfadd('uv', 'cy');
  assert.equal(await client.multi().del('uv').exec(), null);
  assert.equal(await client.pfcount('uv'), 3);
});

test('a script is loaded again after a flush', async (t) => {
  const client = await connect(t, {scripts: {trackVisit: {lua: work.trackVisit, numberOfKeys: 1}}});
  assert.equal(await client.trackVisit('uv', 'ann', 1000), 1);
  assert.equal(await client.trackVisit('uv', 'ann', 9000), 0);
  await client.script('FLUSH');
  assert.equal(await client.trackVisit('uv', 'bob', 9000), 1);
  assert.equal(await client.pfcount('uv'), 2);
  work.assertTtl(await client.ttl('uv'), 1000);
});

test('sketches move as bytes', async (t) => {
  const client = await connect(t);
  for (const {visitors, count, length} of work.sketches) {
    await client.pfadd('uv', visitors);
    const sketch = await client.getBuffer('uv');
    assert.equal(sketch.length, length);
    await client.set('set', sketch);
    await client.restore('restored', 9_000_000, await client.dumpBuffer('uv'), 'REPLACE');
    assert.deepEqual(await client.getBuffer('restored'), sketch);
    assert.equal(await client.pfcount('set'), count);
    work.assertTtl(await client.ttl('restored'), 9000);
  }
});

test('a scan finds the matching keys', async (t) => {
  const client = await connect(t);
  const keys = work.range(100, 120).map((day) => `uv:${day}`);
  await Promise.all([...keys, 'other'].map((key) => client.pfadd(key, 'ann')));
  const pages = await client.scanStream({match: 'uv:*', count: 10}).toArray();
  assert.deepEqual(pages.flat().sort(), keys);
});

test('a subscriber hears channels and patterns', async (t) => {
  const [publisher, subscriber] = [await connect(t), await connect(t)];
  assert.equal(await subscriber.subscribe('rollup:day'), 1);
  assert.equal(await subscriber.psubscribe('rollup:*'), 2);
  const heard = Promise.all([once(subscriber, 'message'), once(subscriber, 'pmessage')]);
  assert.equal(await publisher.publish('rollup:day', 'done'), 2);
  assert.deepEqual(await heard, [['rollup:day', 'done'], ['rollup:*', 'rollup:day', 'done']]);
});
