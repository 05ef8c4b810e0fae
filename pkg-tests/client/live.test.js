import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openFor, record, settle } from './support.js';

function follow(store) {
  const seen = [];
  return { seen, stop: store.subscribe((value) => seen.push(value)) };
}

test('the result is the same object until it changes', async (t) => {
  const db = await openFor(t);
  const { get, subscribe } = db.live('hgetall', 'cart');
  assert.equal(get(), undefined);
  const { seen } = follow({ subscribe });
  await db.hset('cart', 'apple', 1);
  const first = get();
  assert.deepEqual(first, { apple: '1' });
  await db.hset('cart', 'apple', 1);
  await db.set('other', 1);
  assert.equal(get(), first);
  await db.flushall();
  await settle();
  assert.deepEqual(seen, [undefined, {}, { apple: '1' }, {}]);
});

test('a burst of writes gives one notice, and every key is followed', async (t) => {
  const db = await openFor(t);
  const { seen } = follow(db.live('mgetBuffer', ['a', 'b']));
  await settle();
  for (let i = 0; i < 100; i++) db.sync.incr('b');
  await settle();
  await db.set('b', '100');
  await settle();
  assert.deepEqual(seen, [undefined, [null, null], [null, Buffer.from('100')]]);
});

test('expiry changes the result', async (t) => {
  t.mock.timers.enable({ apis: ['Date', 'setTimeout'] });
  const db = await openFor(t);
  await db.set('otp', '493021', 'PX', 30);
  const { seen } = follow(db.live('get', 'otp'));
  await settle();
  t.mock.timers.tick(31);
  await settle();
  assert.deepEqual(seen, [undefined, '493021', null]);
});

test('the last unsubscribe stops the query, and a new subscriber starts it again', async (t) => {
  const db = await openFor(t);
  const store = db.live('get', 'k');
  const { seen, stop } = follow(store);
  await settle();
  stop();
  await db.config('RESETSTAT');
  await db.set('k', 'v');
  await settle();
  assert.match(await db.info('stats'), /keyspace_hits:0\r/);
  assert.deepEqual(seen, [undefined, null]);
  const again = follow(store);
  await settle();
  assert.equal(again.seen.at(-1), 'v');
});

test('a failure is reported, and the query recovers', async (t) => {
  const db = await openFor(t);
  const errors = record(db, 'error');
  await db.rpush('k', 'a');
  const store = db.live('get', 'k');
  await settle();
  assert.match(store.error.message, /^WRONGTYPE/);
  assert.deepEqual(errors, [[store.error]]);
  await db.set('k', 'v');
  assert.deepEqual([store.get(), store.error], ['v', undefined]);
});

test('only a read-only command with valid arguments is taken', async (t) => {
  const db = await openFor(t);
  assert.throws(() => db.live('set', 'k', 'v'), { name: 'TypeError', message: /read-only/ });
  assert.throws(() => db.live('get', undefined), { name: 'TypeError', message: /Argument 1 of 'get'/ });
  assert.equal(await db.exists('k'), 0);
});

test("a query keeps to its database, and out of the client's transaction", async (t) => {
  const db = await openFor(t);
  const other = db.duplicate();
  await db.select(2);
  const store = db.live('get', 'k');
  await db.select(0);
  await db.multi({ pipeline: false });
  await other.select(2);
  await other.set('k', 'two');
  assert.equal(store.get(), 'two');
  assert.deepEqual(await db.exec(), []);
  await other.close();
});
