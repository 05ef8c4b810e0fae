/** What needs a clock that the test moves: exact limits, renewal, and silence while idle. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import { open } from 'redlet';
import { createLock, createQueue, createRateLimiter } from 'redlet/recipes';
import { seeded } from '../bench/measure.ts';

/** A database under fake timers, and a function that lets time pass. */
async function openInFakeTime(t) {
  const db = await open();
  t.mock.timers.enable({ apis: ['setTimeout', 'Date'], now: 1.8e12 });
  t.mock.method(performance, 'now', () => Date.now());
  async function pass(ms, step = 500) {
    for (let left = ms; left > 0; left -= step) {
      await setImmediate();
      t.mock.timers.tick(Math.min(left, step));
    }
    await setImmediate();
  }
  return { db, pass };
}

const sum = (calls) => calls.reduce((total, { cost }) => total + cost, 0);

/** What remains at `now`, after the calls that were allowed. */
const MODELS = {
  'sliding-window': (calls, now, { limit, windowMs }) => limit - sum(calls.filter(({ at }) => at > now - windowMs)),
  'fixed-window'(calls, now, { limit, windowMs }) {
    const start = calls.reduce((start, { at }) => (at >= start + windowMs ? at : start), -Infinity);
    return now >= start + windowMs ? limit : limit - sum(calls.filter(({ at }) => at >= start));
  },
  'token-bucket'(calls, now, { limit, windowMs, burst }) {
    let [units, last] = [burst * windowMs, 0];
    for (const { at, cost } of [...calls, { at: now, cost: 0 }]) {
      [units, last] = [Math.min(burst * windowMs, units + (at - last) * limit) - cost * windowMs, at];
    }
    return Math.floor(units / windowMs);
  },
};

for (const [algorithm, model] of Object.entries(MODELS)) {
  test(`${algorithm} agrees with a plain model, to the millisecond`, async () => {
    let now = 1.8e12;
    const [random, calls] = [seeded(7), []];
    const options = { algorithm, limit: 13, windowMs: 100, burst: algorithm === 'token-bucket' ? 20 : undefined };
    const limiter = createRateLimiter(await open({ now: () => now }), 'api', options);
    const timeUntil = (amount) => [...Array(200).keys()].find((ms) => model(calls, now + ms, options) >= amount);
    for (let step = 0; step < 600; step++) {
      now += Math.floor(random() ** 6 * 120);
      const [cost, consumes] = [1 + Math.floor(random() ** 3 * 13), random() < 0.8];
      const retryAfterMs = timeUntil(cost);
      if (consumes && retryAfterMs === 0) calls.push({ at: now, cost });
      assert.deepEqual(await limiter[consumes ? 'consume' : 'peek']('ada', cost), {
        allowed: retryAfterMs === 0,
        remaining: model(calls, now, options),
        retryAfterMs,
        resetAfterMs: timeUntil(options.burst ?? options.limit),
      });
    }
  });
}

test("a sliding window stays exact when its totals wrap, and ignores the client's clock", async () => {
  let now = 0;
  const limiter = createRateLimiter(await open({ now: () => now }), 'bytes', { limit: 1e12, windowMs: 2 });
  await limiter.consume('ada', 5e11 - 1);
  for (now = 1; now < 2400; now++) assert.equal((await limiter.consume('ada', 5e11 - 1)).remaining, 2);
});

test('leases are renewed for as long as the work runs, and then no more', async (t) => {
  const { db, pass } = await openInFakeTime(t);
  const [lock, queue] = [createLock(db, 'l'), createQueue(db, 'q')];
  await queue.add('slow');
  const [held, job] = [await lock.acquire(), await queue.take()];
  await pass(200_000);
  assert.deepEqual([await lock.tryAcquire(), await queue.take({ timeoutMs: 0 })], [null, null]);
  assert.deepEqual([await held.release(), await job.ack()], [true, true]);
  await pass(60_000);
  assert.deepEqual([held.signal.aborted, job.signal.aborted], [false, false]);
  assert.deepEqual(await db.keys('{lock*'), ['{lock:l}:fence']);
});

test('a lease outlives a renewal that fails, and is lost by one that is refused', async (t) => {
  const { db, pass } = await openInFakeTime(t);
  const held = await createLock(db, 'l').acquire();
  const token = await db.getdel('{lock:l}:holder');
  await db.rpush('{lock:l}:holder', 'the wrong type');
  await pass(15_000);
  await db.set('{lock:l}:holder', token, 'PX', 15_000);
  await pass(60_000);
  assert.equal(held.signal.aborted, false);
  await db.set('{lock:l}:holder', 'another');
  await pass(10_000);
  assert.equal(held.signal.reason.name, 'LeaseLostError');
  await assert.rejects(held.acquire(), held.signal.reason);
});

test('idle consumers send nothing, and retries back off', async (t) => {
  const { db, pass } = await openInFakeTime(t);
  const queue = createQueue(db, 'q', { attempts: 4 });
  const runs = [];
  const handler = () => Promise.reject(runs.push(Date.now()));
  const consumer = queue.consume(handler, { concurrency: 20, onError() {} });
  await pass(1);
  const commands = [];
  (await db.monitor()).on('monitor', (_, args) => commands.push(args));
  await pass(3_600_000, 10_000);
  assert.deepEqual(commands, []);
  await queue.add('job');
  await pass(20_000);
  assert.deepEqual(
    runs.map((at) => at - runs[0]),
    [0, 1000, 3000, 7000],
  );
  await consumer.close();
});

test('priority holds when many jobs fall due at once', async (t) => {
  const { db, pass } = await openInFakeTime(t);
  const queue = createQueue(db, 'q');
  for (let index = 0; index < 1200; index++) await queue.add(index, { delayMs: 10 });
  await queue.add('urgent', { delayMs: 20, priority: 1 });
  await pass(20);
  assert.equal((await queue.take({ timeoutMs: 0 })).data, 'urgent');
});

test('bad arguments are refused by name, and write nothing', async () => {
  const db = await open();
  const limiter = (options) => createRateLimiter(db, 'r', { limit: 5, windowMs: 1000, ...options });
  const queue = createQueue(db, 'q');
  for (const [attempt, message] of [
    [() => createLock(db, ''), /'name'/],
    [() => createLock(db, 'l', { ttl: 5 }), /no option 'ttl'/],
    [() => createLock(db, 'l', { leaseMs: 0 }), /'leaseMs'/],
    [() => createLock(db, 'l').acquire({ timeoutMs: -1 }), /'timeoutMs'/],
    [() => createRateLimiter(db, 'r'), /'limit'/],
    [() => limiter({ algorithm: 'leaky' }), /'algorithm'/],
    [() => limiter({ burst: 9 }), /'burst'/],
    [() => limiter().consume(undefined), /'id'/],
    [() => limiter().consume('ada', 6), /'cost'/],
    [() => limiter().consume('ada', -1), /'cost'/],
    [() => queue.add(undefined), /JSON/],
    [() => queue.add(1, { priority: Number.NaN }), /'priority'/],
    [() => queue.add(1, { delay: 5 }), /no option 'delay'/],
    [() => queue.consume(() => {}, { concurrency: 0 }), /'concurrency'/],
  ]) {
    await assert.rejects(async () => attempt(), message);
  }
  assert.equal(await db.dbsize(), 0);
});

test('a full database refuses new jobs, and its queue can still be worked off', async (t) => {
  const { db, pass } = await openInFakeTime(t);
  const queue = createQueue(db, 'q');
  await queue.add('job', { delayMs: 1 });
  const held = await createLock(db, 'l').acquire();
  await db.config('SET', 'maxmemory', 1);
  await assert.rejects(queue.add('more'), /OOM/);
  await pass(1);
  const job = await queue.take();
  await pass(60_000);
  assert.deepEqual([job.signal.aborted, await job.ack(), await held.release()], [false, true, true]);
  assert.deepEqual(await queue.counts(), { ready: 0, delayed: 0, active: 0, dead: 0 });
});
