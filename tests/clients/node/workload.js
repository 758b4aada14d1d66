// What the suites share. They empty the server at FOOTFALL_URL.
import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import {env} from 'node:process';
import {URL} from 'node:url';

assert.ok(env.FOOTFALL_URL, 'FOOTFALL_URL must name a disposable server');

export const url = env.FOOTFALL_URL;
export const protocol = Number(env.FOOTFALL_RESP);
export const trackVisit = readFileSync(new URL('../track_visit.lua', import.meta.url), 'utf8');

export const range = (first, count) => Array.from({length: count}, (_, i) => first + i);
export const visitors = (first, count) => range(first, count).map((i) => `visitor-${i}`);

// Counts and lengths are those that Redis gives.
export const week = {
  days: range(0, 7).map((day) => ({key: `uv:${day}`, visitors: visitors(1000 * day, 3000)})),
  firstDayCount: 3011,
  count: 8992,
};
export const sketches = [
  {visitors: visitors(0, 100), count: 100, length: 284},
  {visitors: visitors(0, 5000), count: 5017, length: 12304},
];

// 100 visitors come five times each, and every visit is an INCR and a PFADD.
export const visits = range(0, 500).map((i) => `visitor-${i % 100}`);
export const repliesToVisits = range(0, 500).flatMap((i) => [i + 1, i < 100 ? 1 : 0]);

export function assertTtl(actual, seconds) {
  assert.ok(actual <= seconds && actual > seconds - 300, `a TTL of ${actual}, not ${seconds}`);
}
