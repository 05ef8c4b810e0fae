import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { open } from 'redlet';
import { openFor, settle } from '../client/support.js';
import { ROOT } from '../support/paths.ts';

const fixture = (writer) => readFileSync(join(ROOT, `tests/fixtures/${writer}.rdb`));

for (const writer of ['redis-6.2', 'redis-7.0', 'redis-8.8', 'valkey-9.1']) {
  test(`a dump.rdb of ${writer} opens, and goes through a snapshot of ours`, async (t) => {
    const first = await openFor(t, { snapshot: fixture(writer) });
    const db = await openFor(t, { snapshot: await first.snapshot() });
    assert.equal(await db.get('packed'), 'abc'.repeat(9000));
    assert.equal(await db.pexpiretime('timed'), 4102444800123);
    assert.deepEqual(await db.smembers('set:64'), ['1', '5000000000']);
    assert.deepEqual([await db.zscore('zset', 'e'), await db.hlen('hash:many')], ['-inf', 600]);
    assert.deepEqual(await db.xpending('stream', 'workers'), [
      4,
      '1-1',
      '1-6',
      [
        ['ada', '2'],
        ['bob', '2'],
      ],
    ]);
  });
}

test('a snapshot is of the instant of the call, though writes and other snapshots go on', async (t) => {
  const db = await openFor(t);
  for (let index = 0; index < 60_000; index++) db.sync.set(`key:${index}`, 'x'.repeat(100));
  const other = db.duplicate();
  const files = [db.snapshot(), other.snapshot()];
  for (let index = 0; index < 60_000; index += 2) db.sync.set(`key:${index}`, 'changed');
  db.sync.flushall();
  files.push(db.snapshot());
  const found = [];
  for (const snapshot of await Promise.all(files)) {
    const copy = await openFor(t, { snapshot });
    found.push([await copy.dbsize(), new Set(await copy.mget('none', await copy.keys('*'))).size]);
  }
  assert.deepEqual(found, [
    [60_000, 2],
    [60_000, 2],
    [0, 1],
  ]);
});

test('restoreSnapshot replaces the data, and tells waits and live queries', async (t) => {
  const db = await openFor(t);
  await db.set('old', 'value');
  const [wait, old] = [db.blpop('list:many', 0), db.live('get', 'old')];
  t.after(old.subscribe(() => {}));
  await settle();
  assert.equal(old.get(), 'value');
  await db.restoreSnapshot(fixture('redis-8.8'));
  assert.deepEqual(await wait, ['list:many', 'item1']);
  await settle();
  assert.equal(old.get(), null);
});

test('a bad file is an error that names the cause, and changes nothing', async (t) => {
  const db = await openFor(t);
  await db.set('kept', 'value');
  const file = fixture('redis-8.8');
  await assert.rejects(db.restoreSnapshot(file.subarray(0, 20_000)), /cannot be loaded: it ends too soon/);
  await assert.rejects(db.restoreSnapshot(file.with(-1, ~file.at(-1))), /its checksum is wrong/);
  await assert.rejects(db.restoreSnapshot('dump.rdb'), TypeError);
  await assert.rejects(open({ snapshot: new Uint8Array() }), /it ends too soon/);
  assert.deepEqual(await db.keys('*'), ['kept']);
});

test('loading evicts nothing, even past maxmemory', async (t) => {
  const source = await openFor(t);
  for (let index = 0; index < 50_000; index++) source.sync.set(index, 'x');
  const db = await openFor(t, { snapshot: await source.snapshot(), maxmemory: '1mb', maxmemoryPolicy: 'allkeys-lru' });
  await db.ping();
  assert.deepEqual([await db.dbsize(), Number(/used_memory:(\d+)/.exec(await db.info())[1]) > 2 ** 20], [50_000, true]);
});
