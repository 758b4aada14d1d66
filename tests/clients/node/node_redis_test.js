// A unique-visitor team's work through node-redis.
import assert from 'node:assert/strict';
import {Buffer} from 'node:buffer';
import test from 'node:test';

import {createClient, defineScript, RESP_TYPES, WatchError} from 'redis';

import * as work from './workload.js';

// It never reconnects, which would hide a dropped connection.
async function connect(t, options = {}) {
  const socket = {reconnectStrategy: false};
  const client = await createClient({url: work.url, RESP: work.protocol, socket, ...options})
      .connect();
  t.after(() => client.destroy());
  await client.flushAll();
  return client;
}

test('the handshake chooses a protocol, a name and a database', async (t) => {
  const client = await connect(t, {name: 'web-1', database: 3});
  const {name, db, resp} = await client.clientInfo();
  assert.deepEqual({name, db, resp}, {name: 'web-1', db: 3, resp: work.protocol});
});

test('a wrong login is refused', async (t) => {
  const client = await connect(t);
  await assert.rejects(client.auth({username: 'nobody', password: 'guess'}), /WRONGPASS/);
});

test('counts days and their union', async (t) => {
  const client = await connect(t);
  for (const day of work.week.days) assert.equal(await client.pfAdd(day.key, day.visitors), 1);
  const keys = work.week.days.map((day) => day.key);
  assert.equal(await client.pfCount(keys[0]), work.week.firstDayCount);
  assert.equal(await client.pfCount(keys), work.week.count);
  assert.equal(await client.pfMerge('week', keys), 'OK');
  assert.equal(await client.pfCount('week'), work.week.count);
});

test('a pipeline is answered in order', async (t) => {
  const pipeline = (await connect(t)).multi();
  for (const visitor of work.visits) pipeline.incr('views').pfAdd('uv', visitor);
  assert.deepEqual(await pipeline.execAsPipeline(), work.repliesToVisits);
});

test('a transaction commits unless a watched key changes', async (t) => {
  const [client, rival] = [await connect(t), await connect(t)];
  await client.watch('uv');
  assert.deepEqual(await client.multi().pfAdd('uv', ['ann', 'bob']).pfCount('uv').exec(), [1, 2]);

  await client.watch('uv');
  await rival.pfAdd('uv', 'cy');
  await assert.rejects(client.multi().del('uv').exec(), WatchError);
  assert.equal(await client.pfCount('uv'), 3);
});

test('a script is loaded again after a flush', async (t) => {
  const trackVisit = defineScript({
    SCRIPT: work.trackVisit,
    NUMBER_OF_KEYS: 1,
    parseCommand(parser, key, visitor, seconds) {
      parser.pushKey(key);
      parser.push(visitor, String(seconds));
    },
  });
  const client = await connect(t, {scripts: {trackVisit}});
  assert.equal(await client.trackVisit('uv', 'ann', 1000), 1);
  assert.equal(await client.trackVisit('uv', 'ann', 9000), 0);
  await client.scriptFlush();
  assert.deepEqual(await client.scriptExists(trackVisit.SHA1), [0]);
  assert.equal(await client.trackVisit('uv', 'bob', 9000), 1);
  work.assertTtl(await client.ttl('uv'), 1000);
});

test('sketches move as bytes', async (t) => {
  const client = (await connect(t)).withTypeMapping({[RESP_TYPES.BLOB_STRING]: Buffer});
  for (const {visitors, count, length} of work.sketches) {
    await client.pfAdd('uv', visitors);
    const sketch = await client.get('uv');
    assert.equal(sketch.length, length);
    await client.set('set', sketch);
    await client.restore('restored', 9_000_000, await client.dump('uv'), {REPLACE: true});
    assert.deepEqual(await client.get('restored'), sketch);
    assert.equal(await client.pfCount('set'), count);
    work.assertTtl(await client.ttl('restored'), 9000);
  }
});

test('a scan finds the matching keys', async (t) => {
  const client = await connect(t);
  const keys = work.range(100, 120).map((day) => `uv:${day}`);
  await Promise.all([...keys, 'other'].map((key) => client.pfAdd(key, 'ann')));
  const found = [];
  for await (const page of client.scanIterator({MATCH: 'uv:*', COUNT: 10})) found.push(...page);
  assert.deepEqual(found.sort(), keys);
});

test('a subscriber hears channels and patterns', async (t) => {
  const [publisher, subscriber] = [await connect(t), await connect(t)];
  const heard = [];
  await subscriber.subscribe('rollup:day', (...message) => heard.push(['channel', ...message]));
  await subscriber.pSubscribe('rollup:*', (...message) => heard.push(['pattern', ...message]));
  assert.equal(await publisher.publish('rollup:day', 'done'), 2);
  await subscriber.unsubscribe();  // Its reply follows the messages.
  assert.deepEqual(heard, [['channel', 'done', 'rollup:day'], ['pattern', 'done', 'rollup:day']]);
});
