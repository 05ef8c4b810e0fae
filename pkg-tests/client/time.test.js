import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open } from 'redlet';
import { openFor, record, runModule, settle } from './support.js';

const fakeTime = (t) => t.mock.timers.enable({ apis: ['Date', 'setTimeout'], now: 0 });

test('keys expire by fake timers that start at 0', async (t) => {
  fakeTime(t);
  const db = await openFor(t);
  await db.set('k', 'v', 'PX', 1000);
  t.mock.timers.tick(999);
  assert.equal(await db.pttl('k'), 1);
  t.mock.timers.tick(2);
  assert.equal(await db.get('k'), null);
});

test('a key that nobody reads is removed on time', async (t) => {
  fakeTime(t);
  const db = await openFor(t);
  const expired = record(db, 'message');
  await db.config('SET', 'notify-keyspace-events', 'Ex');
  await db.subscribe('__keyevent@0__:expired');
  await db.set('late', 'v', 'EX', 100 * 86400);
  await db.set('soon', 'v', 'PX', 50);
  t.mock.timers.tick(51);
  await settle();
  assert.deepEqual(expired, [['__keyevent@0__:expired', 'soon']]);
  for (let day = 0; day <= 100; day++) t.mock.timers.tick(86_400_000);
  await settle();
  assert.equal(expired.length, 2);
});

test('no timer is set while nothing is due', async (t) => {
  const timers = t.mock.method(globalThis, 'setTimeout');
  const db = await openFor(t);
  await db.set('k', 'v');
  await db.get('k');
  const wait = db.blpop('list', 0);
  await db.rpush('list', 'a');
  await wait;
  assert.equal(timers.mock.callCount(), 0);
});

test('keys expire by the `now` option', async (t) => {
  let time = 0;
  const db = await openFor(t, { now: () => time });
  await db.set('k', 'v', 'EX', 10);
  time = 4000.5;
  assert.equal(await db.ttl('k'), 6);
  assert.deepEqual(await db.time(), ['4', '0']);
  time = 10_001;
  assert.equal(await db.get('k'), null);
});

test('a wait times out even when the clock stands still', async (t) => {
  const db = await openFor(t, { now: () => 0 });
  assert.equal(await db.blpop('list', 0.02), null);
});

test('a clock that fails is reported, and the data stays', async (t) => {
  await assert.rejects(open({ now: () => 'noon' }), TypeError);
  let now = () => 5;
  const db = await openFor(t, { now: () => now() });
  const errors = record(db, 'error');
  await db.set('k', 'v', 'EX', 10);
  now = () => assert.fail('broken clock');
  assert.equal(await db.get('k'), 'v');
  await settle();
  assert.equal(errors[0][0].message, 'broken clock');
});

test('a wait times out by fake timers', async (t) => {
  fakeTime(t);
  const db = await openFor(t);
  const replies = [];
  db.blpop('list', 2).then((reply) => replies.push(reply));
  t.mock.timers.tick(1999);
  await settle();
  assert.deepEqual(replies, []);
  t.mock.timers.tick(1);
  await settle();
  assert.deepEqual(replies, [null]);
});

test('Node stays for a wait with a timeout, and not for expiry or a wait that was served', async () => {
  const source = `
    const db = await (await import('redlet')).open();
    await db.set('k', 'v', 'EX', 3600);
    db.blpop('never', 0);
    db.blpop('served', 3600);
    await db.rpush('served', 'a');
    console.log(await db.blpop('list', 0.05));`;
  assert.equal(await runModule(source), 'null');
});
