// Publishes and listens through the cluster clients, which pick nodes as they like.
// publish_test.cc runs it.
// Usage: publish.js HOST:PORT
import assert from 'node:assert/strict';
import console from 'node:console';
import {argv} from 'node:process';
import {setTimeout} from 'node:timers/promises';

import Redis from 'ioredis';
import {createCluster} from 'redis';

const [host, port] = argv[2].split(':');
const messages = Array.from({length: 20}, (_, index) => `message ${index}`);

// Messages that go through different nodes have no order between them.
async function check(library, heard, publish) {
  for (const message of messages) await publish(message);
  for (let tries = 0; tries < 2000 && heard.length < messages.length; ++tries) await setTimeout(10);
  console.log(`${library} heard ${heard.length} of ${messages.length}`);
  assert.deepEqual([...heard].sort(), [...messages].sort());
}

async function throughIoredis() {
  const servers = [{host, port: Number(port)}];
  const connect = () => new Redis.Cluster(servers, {slotsRefreshTimeout: 30_000});
  const [publisher, subscriber] = [connect(), connect()];
  const heard = [];
  subscriber.on('message', (_, message) => heard.push(message));
  await subscriber.subscribe('ioredis');
  await check('ioredis', heard, (message) => publisher.publish('ioredis', message));
  for (const client of [publisher, subscriber]) client.disconnect();
}

async function throughNodeRedis() {
  const connect = () => createCluster({rootNodes: [{url: `redis://${argv[2]}`}]}).connect();
  const [publisher, subscriber] = [await connect(), await connect()];
  const heard = [];
  await subscriber.subscribe('node-redis', (message) => heard.push(message));
  await check('node-redis', heard, (message) => publisher.publish('node-redis', message));
  for (const client of [publisher, subscriber]) client.destroy();
}

await throughIoredis();
await throughNodeRedis();
