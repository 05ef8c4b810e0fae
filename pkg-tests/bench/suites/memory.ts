/** The memory that a million small keys take, and the longest pauses among them. */
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { open } from 'redlet';
import { flat } from '../measure.ts';
import { connect, pipelined, startRedis } from '../peers.ts';
import { limitTarget, printTable } from '../report.ts';

const KEYS = 1_000_000;
const keyOf = (index: number) => flat(`user:session:${String(index).padStart(6, '0')}`);
const valueAt = (index: number) => flat(String(index).padStart(16, 'v'));
const field = (info: string, name: string) => Number(new RegExp(`${name}:(\\d+)`).exec(info)?.[1]);

function heapUsed(): number {
  globalThis.gc?.();
  return process.memoryUsage().heapUsed;
}

/** The longest time for which the event loop stood still during `work`. */
async function longestPause(work: () => Promise<unknown>): Promise<number> {
  let [longest, last] = [0, performance.now()];
  const beat = () => {
    longest = Math.max(longest, performance.now() - last);
    last = performance.now();
  };
  const timer = setInterval(beat);
  await work();
  clearInterval(timer);
  beat();
  return longest;
}

const db = await open();
const heapBefore = heapUsed();
let growth = 0;
for (let index = 0; index < KEYS; index++) {
  const [key, value, start] = [keyOf(index), valueAt(index), performance.now()];
  db.sync.set(key, value);
  growth = Math.max(growth, performance.now() - start);
}
// All of the wasm memory counts, not only what was added.
const Redlet = (field(await db.info('memory'), 'used_memory_rss') + heapUsed() - heapBefore) / KEYS;

const snapshot = await longestPause(() => db.snapshot());
const deadline = Date.now() + 2000;
for (let index = 0; index < KEYS; index++) db.sync.pexpireat(keyOf(index), deadline);
const expiry = await longestPause(async () => {
  while ((await db.dbsize()) > 0) await sleep(50);
});

const lruBefore = heapUsed() + process.memoryUsage().arrayBuffers;
const lru = new LRUCache<string, string>({ max: KEYS });
for (let index = 0; index < KEYS; index++) lru.set(keyOf(index), valueAt(index));
const lruCache = (heapUsed() + process.memoryUsage().arrayBuffers - lruBefore) / lru.size;

const redis = connect(await startRedis());
const redisBefore = field(await redis.info('memory'), 'used_memory');
await pipelined(redis, (db, index) => db.set(keyOf(index), valueAt(index))).run(KEYS);
const Redis = (field(await redis.info('memory'), 'used_memory') - redisBefore) / KEYS;

printTable('Bytes a key, for 1,000,000 keys of 19 B with values of 16 B', [{ Redlet, Redis, 'lru-cache': lruCache }]);
printTable('The longest pause at 1,000,000 keys in memory, ms', [{ growth, snapshot, 'all expiring at once': expiry }]);
limitTarget('Memory a key', 60, Redlet, ' B');
limitTarget('Longest pause at 1,000,000 keys, in memory', 50, Math.max(growth, snapshot, expiry), ' ms');
process.exit();
