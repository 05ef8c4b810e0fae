import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openFor } from '../client/support.js';
import { gate, nextTask, setUp, unreachable } from './support.js';

test('a value is loaded once, and again when its time is up', async (t) => {
  const { cache, clock, db } = await setUp(t, { ttl: 1000 });
  assert.deepEqual(await cache.get('k', (key) => ({ key, list: [1, null, 'é\n'] })), {
    key: 'k',
    list: [1, null, 'é\n'],
  });
  clock.now += 999;
  assert.equal((await cache.get('k', unreachable)).key, 'k');
  clock.now += 1;
  assert.deepEqual(await cache.get('k', () => Uint8Array.of(10, 255)), Uint8Array.of(10, 255));
  assert.deepEqual(await cache.get('k', unreachable), Uint8Array.of(10, 255));
  assert.deepEqual(cache.stats, { hits: 2, nearHits: 0, staleHits: 0, misses: 2, loads: 2, guarded: 0, errors: 0 });
  clock.now += 1001;
  assert.equal(await db.dbsize(), 0);
});

test('concurrent callers share one load, in this cache and in another', async (t) => {
  const { cache, another } = await setUp(t);
  const [slow, other] = [gate(), another()];
  const first = cache.get('k', slow.load);
  await slow.entered;
  const rest = Array.from({ length: 100 }, (_, index) => (index % 2 ? cache : other).get('k', unreachable));
  await nextTask();
  slow.open({ n: 1 });
  const values = await Promise.all([first, ...rest]);
  assert.deepEqual(values, Array(101).fill({ n: 1 }));
  assert.equal(new Set(values).size, 101);
});

test("a loader's error reaches each caller, and is not kept", async (t) => {
  const { cache, db } = await setUp(t);
  const slow = gate();
  const calls = [cache.get('k', slow.load), cache.get('k', unreachable)].map((call) => assert.rejects(call, /down/));
  await nextTask();
  slow.fail(new Error('down'));
  await Promise.all(calls);
  assert.equal(await db.dbsize(), 0);
  assert.equal(await cache.get('k', () => 1), 1);
});

test('one waiter takes over a load that never ends', async (t) => {
  const { cache, clock } = await setUp(t, { loadTimeout: 50 });
  const stuck = gate();
  cache.get('k', stuck.load);
  await stuck.entered;
  clock.now += 51;
  const values = await Promise.all(Array.from({ length: 20 }, () => cache.get('k', () => 'second')));
  assert.deepEqual([new Set(values), cache.stats.loads], [new Set(['second']), 2]);
});

test('a stale value is given while one load renews it', async (t) => {
  const { cache, clock } = await setUp(t, { ttl: 1000, staleWhileRevalidate: 500 });
  await cache.set('k', 'old');
  clock.now += 1200;
  const [slow, kept] = [gate(), []];
  const view = cache.using({ ctx: { waitUntil: (work) => kept.push(work) } });
  assert.deepEqual([await view.get('k', slow.load), await view.get('k', unreachable)], ['old', 'old']);
  slow.open('new');
  await Promise.all(kept);
  assert.equal(await cache.get('k', unreachable), 'new');
  clock.now += 1500;
  assert.equal(await cache.get('k', () => 'newest'), 'newest');
});

test('a stale value stands in for an error, for a time, and never once invalidated', async (t) => {
  const errors = [];
  const { cache, clock } = await setUp(t, {
    ttl: 1000,
    staleIfError: 500,
    onError: (error) => errors.push(error.message),
  });
  const down = () => Promise.reject(new Error('down'));
  await Promise.all([cache.set('k', 'old'), cache.set('tagged', 'old', { tags: ['t'] })]);
  clock.now += 1200;
  await cache.invalidateTags('t');
  assert.deepEqual([await cache.get('k', down), errors], ['old', ['down']]);
  await assert.rejects(cache.get('tagged', down), /down/);
  clock.now += 300;
  await assert.rejects(cache.get('k', down), /down/);
});

test('a missing row is remembered for a short time', async (t) => {
  const { cache, clock } = await setUp(t);
  assert.deepEqual([await cache.get('k', () => null), await cache.get('k', unreachable)], [undefined, undefined]);
  clock.now += 5000;
  assert.deepEqual([await cache.get('k', () => 0), await cache.get('k', unreachable)], [0, 0]);
});

for (const [name, invalidate, expected] of [
  ['invalidate', (cache) => cache.invalidate('k'), 'new'],
  ['invalidateTags', (cache) => cache.invalidateTags('t'), 'new'],
  ['set', (cache) => cache.set('k', 'set'), 'set'],
]) {
  test(`a load that began before ${name} is neither stored nor given to later callers`, async (t) => {
    const { cache, another } = await setUp(t);
    const slow = gate();
    const early = cache.get('k', slow.load, { tags: ['t'] });
    await slow.entered;
    await invalidate(another());
    const late = cache.get('k', () => 'new', { tags: ['t'] });
    await nextTask();
    slow.open('old');
    assert.deepEqual([await early, await late, await cache.get('k', unreachable)], ['old', expected, expected]);
  });
}

test('a tag invalidates its entries alone, and so does the loss of its record', async (t) => {
  const { cache, db, clock } = await setUp(t, { ttl: 3_600_000 });
  for (const [key, tags] of [
    ['a', ['x']],
    ['b', ['x', 'y']],
    ['c', ['y']],
    ['d', ['z']],
  ])
    await cache.set(key, 'old', { tags });
  clock.now += 3_000_000;
  await cache.invalidateTags('x');
  await db.del(await db.keys('cache:tag:*z'));
  await cache.set('e', 'other', { tags: ['z'] });
  assert.deepEqual(await Promise.all([...'abcd'].map((key) => cache.get(key, () => 'new'))), [
    'new',
    'new',
    'old',
    'new',
  ]);
});

test('the guard keeps unknown keys from the loader, and only once it is whole', async (t) => {
  const { cache, db } = await setUp(t, { guard: true });
  const keys = Array.from({ length: 2500 }, (_, index) => `id${index}`);
  const built = async function* () {
    yield* keys;
    assert.equal(await cache.get('during', () => 'found'), 'found');
    await cache.invalidate('made meanwhile');
  };
  await cache.buildGuard(built, { capacity: 1000, errorRate: 1e-6 });
  await cache.invalidate('made later');
  assert.equal(await cache.get('unknown', unreachable), undefined);
  await cache.warm([...keys, 'made meanwhile', 'made later'], () => 'row');
  assert.deepEqual([cache.stats.guarded, cache.stats.loads], [1, 2503]);
  await db.del(await db.keys('*guard*'));
  await cache.invalidate('another');
  assert.equal(await cache.get('unknown', () => 'found'), 'found');
});

test('a guard that is evicted or begun again while it is built is not used', async (t) => {
  const { cache, db } = await setUp(t, { guard: true });
  const interrupted = (interrupt) =>
    async function* () {
      yield* Array.from({ length: 1500 }, (_, index) => `id${index}`);
      await interrupt();
    };
  await assert.rejects(cache.buildGuard(interrupted(() => db.flushall())), /not found/);
  const second = gate();
  const restart = () => Promise.race([cache.buildGuard(second.load), second.entered]);
  await assert.rejects(cache.buildGuard(interrupted(restart)), /Another build/);
  assert.equal(await cache.get('id1', () => 'found'), 'found');
});

test('the first of two tiers is stale for nearTtl at most, and never after its own invalidation', async (t) => {
  const { cache, another, clock, now } = await setUp(t);
  const shared = await openFor(t, { now });
  const [here, there] = [cache.using({ shared }), another(await openFor(t, { now })).using({ shared })];
  await here.get('k', () => 1, { tags: ['t'] });
  assert.equal(await there.get('k', unreachable), 1);
  await here.invalidateTags('t');
  assert.deepEqual([await here.get('k', () => 2), await there.get('k', unreachable)], [2, 1]);
  clock.now += 1001;
  assert.deepEqual(
    [await there.get('k', unreachable), await there.get('k', unreachable), there.stats.nearHits],
    [2, 2, 2],
  );
  await there.invalidate('k');
  assert.equal(await there.get('k', () => 3), 3);
});

test('a full database costs loads, not answers', async (t) => {
  const errors = [];
  const { cache } = await setUp(t, { onError: (error) => errors.push(error.message) }, { maxmemory: 1 });
  const values = await Promise.all(
    Array.from({ length: 20 }, () => cache.get('k', () => nextTask().then(() => 'row'))),
  );
  assert.deepEqual([new Set(values), cache.stats.loads <= 2], [new Set(['row']), true]);
  assert.match(errors[0], /^OOM/);
});

test('what JSON would change is refused, unless there is a serializer', async (t) => {
  const { cache } = await setUp(t);
  for (const value of [{ at: new Date() }, new Map(), [Number.NaN], 1n])
    await assert.rejects(cache.set('k', value), TypeError);
  await assert.rejects(cache.get('k', unreachable, { ttl: '60' }), /'ttl' must be a number/);
  const dates = await setUp(t, {
    serializer: { stringify: (date) => date.toISOString(), parse: (text) => new Date(text) },
  });
  assert.deepEqual(await dates.cache.get('k', () => new Date(5)), new Date(5));
});
