import assert from 'node:assert/strict';
import { getEventListeners } from 'node:events';
import { test } from 'node:test';
import { openFor, record, runModule, settle } from './support.js';

test('waits hold up no other call, and the longest is served first', async (t) => {
  const db = await openFor(t);
  const waits = [db.brpop('tasks', 0), db.brpopBuffer('tasks', 0), db.pipeline().brpop('tasks', 0).exec()];
  assert.equal(await db.set('k', 'v'), 'OK');
  await db.lpush('tasks', 'a', 'b', 'c');
  const bytes = ['tasks', 'b'].map((text) => Buffer.from(text));
  assert.deepEqual(await Promise.all(waits), [['tasks', 'a'], bytes, [[null, ['tasks', 'c']]]]);
});

test('closing rejects the waits, which then take no element', async (t) => {
  const db = await openFor(t);
  const other = db.duplicate();
  const rejected = assert.rejects(other.blpop('tasks', 100), { message: 'Connection is closed.' });
  other.disconnect();
  await db.rpush('tasks', 'a');
  await rejected;
  assert.equal(await db.llen('tasks'), 1);
});

test('aborting a wait loses no element', async (t) => {
  const db = await openFor(t);
  const controller = new AbortController();
  const { signal } = controller;
  const [served, aborted] = [db.raw(['BLPOP', 'tasks', 0], { signal }), db.raw(['BLPOP', 'tasks', 0], { signal })];
  db.sync.rpush('tasks', 'a');
  controller.abort(new Error('enough'));
  db.sync.rpush('tasks', 'b');
  assert.equal((await served).value[1].value, 'a');
  await assert.rejects(aborted, { message: 'enough' });
  await assert.rejects(db.raw(['LPOP', 'tasks'], { signal }), { message: 'enough' });
  assert.deepEqual(await db.lrange('tasks', 0, -1), ['b']);
  assert.deepEqual(getEventListeners(signal, 'abort'), []);
});

test('db.sync refuses to wait, and leaves no waiter behind', async (t) => {
  const db = await openFor(t);
  assert.throws(() => db.sync.blpop('tasks', 5), /cannot wait/);
  db.sync.rpush('tasks', 'a');
  assert.deepEqual(db.sync.blpop('tasks', 0), ['tasks', 'a']);
});

test('a subscribed client runs commands, from its listeners too, and hears messages in order', async (t) => {
  const db = await openFor(t);
  await db.subscribe('chat');
  db.on('message', (_channel, text) => db.sync.rpush('heard', text));
  await db.multi().publish('chat', 1).publish('chat', 2).rpush('heard', 'first').exec();
  db.sync.publish('chat', 3);
  await settle();
  assert.deepEqual(await db.lrange('heard', 0, -1), ['first', '1', '2', '3']);
});

test('a listener that throws is reported, and loses no other message', async () => {
  const source = `
    process.on('uncaughtException', (error) => console.log(error.message));
    const db = await (await import('redlet')).open();
    await db.subscribe('chat');
    db.on('message', (_, text) => { throw new Error(text); });
    await db.pipeline().publish('chat', 'one').publish('chat', 'two').exec();`;
  assert.equal(await runModule(source), 'one\ntwo');
});

test('monitor gives the arguments as they were sent', async (t) => {
  const db = await openFor(t);
  const monitor = await db.monitor();
  const lines = record(monitor, 'monitor');
  const args = ['café 😀', '', 'a" "b', 'back\\slash\\', '\r\n\t\x07\b\0'];
  await db.rpush('list', args);
  await settle();
  assert.deepEqual(lines[0][1], ['rpush', 'list', ...args]);
  await monitor.close();
});
