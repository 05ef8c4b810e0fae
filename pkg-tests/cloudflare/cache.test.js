import assert from 'node:assert/strict';
import { test } from 'node:test';
import { check, inWorker, until } from './support.js';

/** Gets one cold key. The loader waits until the test opens the gate, and then throws if told to. */
const get = inWorker(async ({ db, open, createCache, globals, name, ctx, until }, options = {}) => {
  const { leavesEarly, passesContext = true, throws, loadTimeout = 60_000 } = options;
  globals[name] ??= { loads: 0, cache: open().then((near) => createCache(near, { loadTimeout })) };
  const state = globals[name];
  state.cache = await state.cache;
  const value = state.cache.using({ shared: db, ctx: passesContext ? ctx : undefined }).get('key', async () => {
    state.loads++;
    await until(() => state.isOpen);
    if (throws) throw new Error('The origin failed');
    return 'value';
  });
  return leavesEarly ? until(() => state.loads > 0) : value.catch((error) => error.message);
});
const counts = inWorker(({ globals, name }) => ({ ...globals[name]?.cache.stats, loads: globals[name]?.loads }));
const openGate = inWorker(({ globals, name }) => {
  globals[name].isOpen = true;
});

/** Gives the different answers of `count` requests, all of which have missed before the gate opens. */
async function crowd(name, count, options = {}) {
  const before = (await counts(name)).misses ?? 0;
  const answers = Promise.all(Array.from({ length: count }, () => get(name, options)));
  await until(async () => (await counts(name)).misses === before + count);
  await openGate(name);
  return [...new Set(await answers)];
}

test('200 requests for a cold key call the origin once, and the next is a first-tier hit', async () => {
  assert.deepEqual(await crowd('cold', 200), ['value']);
  assert.equal(await get('cold'), 'value');
  const { loads, hits } = await counts('cold');
  assert.deepEqual({ loads, hits }, { loads: 1, hits: 1 });
});

test('the load outlives a first request that ends early', async () => {
  await get('early', { leavesEarly: true });
  assert.deepEqual(await crowd('early', 20), ['value']);
  assert.equal((await counts('early')).loads, 1);
});

test('a load that died with its request is taken over', async () => {
  await get('died', { leavesEarly: true, passesContext: false, loadTimeout: 1000 });
  assert.deepEqual(await crowd('died', 20), ['value']);
  assert.ok((await counts('died')).loads >= 2);
});

test("a loader's error reaches every request, and is not kept", async () => {
  assert.deepEqual(await crowd('throws', 200, { throws: true }), ['The origin failed']);
  assert.equal((await counts('throws')).loads, 1);
  assert.equal(await get('throws'), 'value');
});

check(
  'two first tiers share loads, tags and the guard through shards',
  async ({ client, open, createCache, ctx }) => {
    const errors = [];
    const options = { nearTtl: 0, guard: true, onError: (error) => errors.push(error.message) };
    const make = async () => createCache(await open(), options).using({ shared: client({ shards: 3 }), ctx });
    const [first, second] = [await make(), await make()];
    await first.buildGuard(() => ['a']);
    const answers = [await first.get('a', () => 1, { tags: ['t'] }), await second.get('a', () => 2)];
    await second.invalidateTags('t');
    return [...answers, await first.get('a', () => 3), (await first.get('b', () => 4)) ?? 'guarded', errors];
  },
  [1, 1, 3, 'guarded', []],
);
