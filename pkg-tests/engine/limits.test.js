// Whatever is too large is refused before it is allocated, in the 32-bit build that ships.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openFor } from '../client/support.js';

const MEBIBYTE = 2 ** 20;
const wasmSize = async (db) => Number(/used_memory_rss:(\d+)/.exec(await db.info('memory'))[1]);

test('a command that would pass the limit is refused, and allocates nothing', async (t) => {
  const db = await openFor(t, { maxmemory: '8mb' });
  await db.pipeline().sadd('set', 'a').hset('hash', 'a', 1).zadd('zset', 1, 'a').exec();
  await db.mset('a', 'x'.repeat(100_000), 'b', 'y'.repeat(100_000));
  const before = await wasmSize(db);
  for (const [line, error] of [
    ['SETRANGE k 500000000 x', /^OOM/],
    ['SETRANGE k 536870912 x', /exceeds maximum allowed size/],
    ['SETRANGE k 9223372036854775807 x', /exceeds maximum allowed size/],
    ['SETBIT k 4294967295 1', /^OOM/],
    ['BITFIELD k SET u8 4000000000 1', /^OOM/],
    ['SRANDMEMBER set -4000000000', /^OOM/],
    ['HRANDFIELD hash -4000000000 WITHVALUES', /^OOM/],
    ['ZRANDMEMBER zset -4000000000', /^OOM/],
    ['LCS a b', /Insufficient memory/],
    ['BF.RESERVE k 0.001 100000000', /^OOM/],
  ]) {
    await assert.rejects(db.call(...line.split(' ')), { message: error }, line);
  }
  assert.equal(await wasmSize(db), before);
  assert.equal(await db.exists('k'), 0);
});

test('a reply that repeats a value without bound is refused, inside a transaction too', async (t) => {
  const db = await openFor(t, { maxmemory: '8mb' });
  await db.set('k', 'x'.repeat(MEBIBYTE));
  const keys = Array(5000).fill('k');
  await assert.rejects(db.mget(keys), /^ReplyError: OOM/);
  const [[error], last] = await db.multi().mget(keys).strlen('k').exec();
  assert.deepEqual([error.message.slice(0, 3), last], ['OOM', [null, MEBIBYTE]]);
  assert.ok((await wasmSize(db)) < 100 * MEBIBYTE);
});

test('at the limit, writes are refused, nothing is lost, and deleting makes room', async (t) => {
  const { sync } = await openFor(t, { maxmemory: '2mb' });
  let count = 0;
  assert.throws(() => {
    for (; ; count++) sync.set(`key:${count}`, 'x'.repeat(100));
  }, /OOM/);
  assert.equal(sync.dbsize(), count);
  sync.del('key:0', 'key:1', 'key:2', ...sync.keys('key:1*'));
  assert.equal(sync.set('again', 'x'), 'OK');
});

test('a hostile pattern gets an answer', async (t) => {
  const db = await openFor(t);
  await db.set('a'.repeat(100_000), 1);
  assert.deepEqual(await db.keys(`${'a*'.repeat(5000)}b`), []);
  assert.deepEqual(await db.keys(`*${'?'.repeat(10_000)}b`), []);
  await assert.rejects(db.keys('*'.repeat(20_000)), /the pattern is longer than 16384 bytes/);
});

for (const [policy, survivor] of [
  ['allkeys-lru', 'read'],
  ['allkeys-lfu', 'read'],
  ['allkeys-lrm', 'written'],
  ['volatile-lru', 'read'],
  ['volatile-lfu', 'read'],
  ['volatile-lrm', 'written'],
  ['volatile-ttl', 'lasting'],
  ['volatile-random', 'permanent'],
]) {
  test(`${policy} keeps the keys that are ${survivor}`, async (t) => {
    let now = 1e12;
    const { sync } = await openFor(t, { maxmemory: '1mb', maxmemoryPolicy: policy, now: () => now });
    const group = (name) => Array.from({ length: 20 }, (_, index) => `${name}:${index}`);
    for (const key of [...group('read'), ...group('written'), ...group('idle')]) sync.set(key, 1, 'EX', 1000);
    for (const key of group('lasting')) sync.set(key, 1, 'EX', 1e6);
    for (const key of group('permanent')) sync.set(key, 1);
    for (let index = 0; index < 60_000; index++, now++) {
      sync.set(`filler:${index}`, 'x'.repeat(100), 'EX', 2000);
      if (index % 100 > 0) continue;
      sync.mget(group('read'));
      if (survivor === 'written') for (const key of group('written')) sync.incr(key);
    }
    assert.equal(sync.exists(group(survivor)), 20);
    assert.ok(sync.exists(group('idle')) < 10);
  });
}

test('what only passes through evicts nothing', async (t) => {
  const db = await openFor(t, { maxmemory: '8mb', maxmemoryPolicy: 'allkeys-lru' });
  for (let index = 0; index < 7000; index++) db.sync.set(`key:${index}`, 'x'.repeat(1000));
  const snapshot = db.snapshot();
  await db.set('during', 1);
  await snapshot;
  const reads = Array.from({ length: 100 }, () => db.xread('BLOCK', 0, 'STREAMS', 'stream', '$'));
  await Promise.all([db.xadd('stream', '*', 'f', 'x'.repeat(100_000)), ...reads]);
  await db.subscribe('news');
  await db.multi().publish('news', 'x'.repeat(400_000)).set('during', 2).exec();
  await db.publish('news', 'x'.repeat(6 * MEBIBYTE));
  await db.del(Array(400_000).fill('z'));
  await assert.rejects(db.set('huge', 'x'.repeat(8 * MEBIBYTE - 100)), /OOM/);
  assert.equal(await db.dbsize(), 7002);
});

test('a transaction that stores large results stops at the limit', async (t) => {
  const db = await openFor(t, { maxmemory: '4mb' });
  await db.pipeline().zadd('z', 1, 'x'.repeat(MEBIBYTE)).sadd('s', 'x'.repeat(MEBIBYTE)).exec();
  const transaction = db.multi();
  for (let index = 0; index < 30; index++)
    transaction.zrangestore(`z${index}`, 'z', 0, -1).sinterstore(`s${index}`, 's');
  assert.match((await transaction.exec()).at(-1)[0].message, /^OOM/);
  assert.ok(Number(/used_memory:(\d+)/.exec(await db.info('memory'))[1]) <= 4 * MEBIBYTE);
});
