import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { open } from 'redlet';
import { openFor, record, runModule, settle } from './support.js';

const wasmUrl = new URL('../node_modules/redlet/dist/redlet.wasm', import.meta.url);

test('two databases share nothing', async (t) => {
  const [first, second] = [await openFor(t), await openFor(t)];
  await first.set('k', 'v');
  assert.equal(await second.get('k'), null);
});

test('the data lasts as long as any client', async (t) => {
  const db = await open();
  const other = db.duplicate();
  t.after(() => other.close());
  await db.set('k', 'v');
  await db.close();
  await db.close();
  assert.deepEqual([db.status, other.status, other.isOwner], ['end', 'ready', true]);
  assert.equal(await other.get('k'), 'v');
  assert.throws(() => db.sync.get('k'), { message: 'Connection is closed.' });
  assert.throws(() => db.duplicate(), { message: 'Connection is closed.' });
});

test('closing the last client gives the memory back, even if the client is kept', async () => {
  const source = `
    const { open } = await import('redlet');
    const memories = [];
    WebAssembly.Instance = class extends WebAssembly.Instance {
      constructor(...args) { super(...args); memories.push(new WeakRef(this.exports.memory)); }
    };
    async function use() {
      const db = await open();
      await db.set('k', 'v', 'EX', 3600);
      db.blpop('list', 3600).catch(() => {});
      globalThis.kept = [db, db.live('get', 'k'), db.pipeline().get('k'), await db.getBuffer('k')];
      await db.close();
    }
    await use();
    for (let i = 0; i < 3; i++) await new Promise((resolve) => setTimeout(() => resolve(gc()), 1));
    console.log(memories.map((memory) => memory.deref()));`;
  assert.equal(await runModule(source, ['--expose-gc']), '[ undefined ]');
});

test('QUIT as a command ends the client', async (t) => {
  const db = await openFor(t);
  const results = await db.pipeline().set('k', 'v').quit().get('k').exec();
  assert.deepEqual(results, [[null, 'OK'], [null, 'OK'], [new Error('Connection is closed.')]]);
  assert.equal(db.status, 'end');
});

test('`ready` reaches a listener that was added after open()', async (t) => {
  const db = await openFor(t);
  const connects = record(db, 'connect');
  await once(db, 'ready');
  assert.equal(connects.length, 1);
});

test('listeners can be removed, and `once` fires once', async (t) => {
  const db = await openFor(t);
  const listener = t.mock.fn();
  db.on('gap', listener).once('gap', listener).on('reset', listener).removeListener('reset', listener);
  for (const event of ['gap', 'gap', 'reset']) db.emit(event);
  assert.equal(listener.mock.callCount(), 3);
  assert.equal(db.removeAllListeners().listenerCount('gap'), 0);
});

test('maxmemory and maxmemoryPolicy act as CONFIG SET', async (t) => {
  const db = await openFor(t, { maxmemory: '2mb', maxmemoryPolicy: 'allkeys-lru' });
  assert.deepEqual(await db.config('GET', 'maxmemory'), ['maxmemory', '2097152']);
  assert.deepEqual(await db.config('GET', 'maxmemory-policy'), ['maxmemory-policy', 'allkeys-lru']);
  await assert.rejects(open({ maxmemoryPolicy: 'oldest' }), /maxmemory-policy/);
});

test('by default there is a limit, and nothing is evicted', async (t) => {
  const db = await openFor(t);
  assert.deepEqual(await db.config('GET', 'maxmemory'), ['maxmemory', `${2 ** 30}`]);
  assert.deepEqual(await db.config('GET', 'maxmemory-policy'), ['maxmemory-policy', 'noeviction']);
});

test('a bad option is a TypeError that names it', async () => {
  for (const options of [{ host: 'localhost' }, { integers: 'string' }, { now: 5 }, { wasm: 5 }, { maxmemory: {} }]) {
    await assert.rejects(open(options), { name: 'TypeError', message: new RegExp(Object.keys(options)[0]) });
  }
  await assert.rejects(open({ name: 'app', now: Date.now }), TypeError);
  await assert.rejects(open('redis://localhost'), TypeError);
});

test('the caller can supply the wasm', async (t) => {
  const bytes = readFileSync(wasmUrl);
  const dataUrl = `data:application/wasm;base64,${bytes.toString('base64')}`;
  for (const wasm of [await WebAssembly.compile(bytes), bytes, dataUrl, new URL(dataUrl)]) {
    assert.equal(await (await openFor(t, { wasm })).ping(), 'PONG');
  }
});

test('a trap ends every client of that database with a clear error, and no other', async (t) => {
  const [db, bystander] = [await openFor(t), await openFor(t)];
  const other = db.duplicate();
  const errors = [record(db, 'error'), record(other, 'error')];
  const expected = { message: /engine stopped/ };
  const wait = assert.rejects(other.blpop('list', 100), expected);
  // What the engine's own call to the clock throws unwinds through it, as a trap does.
  const clock = t.mock.method(Date, 'now', () => assert.fail('trap'));
  const failed = db.set('k', 'v', 'EX', 10);
  clock.mock.restore();
  await assert.rejects(failed, expected);
  await assert.rejects(db.get('k'), expected);
  await wait;
  await settle();
  assert.deepEqual([db.status, other.status, ...errors.map((seen) => seen.length)], ['end', 'end', 1, 1]);
  assert.equal(await bystander.ping(), 'PONG');
});

test('a scan stream pauses, resumes and stops', async (t) => {
  const db = await openFor(t);
  await db.mset(Array.from({ length: 2000 }, (_, i) => i));
  const stream = db.scanStream();
  const [pages, ends] = [record(stream, 'data'), record(stream, 'end')];
  stream.on('data', () => stream.pause());
  await settle();
  assert.equal(pages.length, 1);
  stream.resume();
  await settle();
  assert.equal(pages.length, 2);
  await once(stream.destroy(), 'close');
  assert.deepEqual([pages.length, ends.length], [2, 0]);
});
