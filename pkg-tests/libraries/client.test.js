/** Libraries that were written for ioredis, as npm has them, on Redlet's own client. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { RateLimiterRedis } from 'rate-limiter-flexible';
import { open } from 'redlet';
import Redlock from 'redlock';

async function openWithClock(t) {
  const clock = { time: Date.now() };
  const db = await open({ now: () => clock.time });
  t.after(() => db.close());
  return { db, clock };
}

test('rate-limiter-flexible admits its points in each window', async (t) => {
  const { db, clock } = await openWithClock(t);
  const limiter = new RateLimiterRedis({ storeClient: db, points: 10, duration: 60, rejectIfRedisNotReady: true });
  const outcomes = await Promise.allSettled(Array.from({ length: 25 }, () => limiter.consume('ada')));
  assert.equal(outcomes.filter(({ status }) => status === 'fulfilled').length, 10);
  clock.time += 45_000;
  await assert.rejects(limiter.consume('ada'), { remainingPoints: 0, msBeforeNext: 15_000 });
  clock.time += 15_001;
  assert.equal((await limiter.consume('ada', 3)).remainingPoints, 7);
});

test('rate-limiter-flexible reads, rewards, blocks and deletes', async (t) => {
  const { db } = await openWithClock(t);
  const limiter = new RateLimiterRedis({ storeClient: db, points: 10, duration: 60 });
  assert.equal(await limiter.get('ada'), null);
  await limiter.penalty('ada', 6);
  await limiter.reward('ada', 2);
  assert.equal((await limiter.get('ada')).remainingPoints, 6);
  await limiter.block('ada', 300);
  await assert.rejects(limiter.consume('ada'), { msBeforeNext: 300_000 });
  assert.equal(await limiter.delete('ada'), true);

  const forEver = new RateLimiterRedis({ storeClient: db, points: 1, duration: 0 });
  assert.equal((await forEver.consume('ada')).msBeforeNext, -1);
});

test('redlock has one holder, which extends, releases or expires', async (t) => {
  const { db, clock } = await openWithClock(t);
  const redlock = new Redlock([db], { retryCount: 0 });
  const held = await redlock.lock('report', 600_000);
  await assert.rejects(redlock.lock('report', 600_000), { name: 'LockError' });
  await held.extend(900_000);
  assert.equal(await db.pttl('report'), 900_000);
  await held.unlock();
  const lapsed = await redlock.lock('report', 600_000);
  clock.time += 600_001;
  const next = await redlock.lock('report', 600_000);
  await assert.rejects(lapsed.unlock(), { name: 'LockError' });
  assert.equal(await db.get('report'), next.value);
});

test('redlock needs two of three databases, and its holders take turns', async (t) => {
  const [a, b, c] = (await Promise.all([0, 1, 2].map(() => openWithClock(t)))).map(({ db }) => db);
  await c.close();
  const redlock = new Redlock([a, b, c], { retryCount: 1000, retryDelay: 2, retryJitter: 2 });
  const add = async () => {
    const held = await redlock.lock('count:lock', 600_000);
    await a.set('count', Number(await a.get('count')) + 1);
    await held.unlock();
  };
  await Promise.all(Array.from({ length: 10 }, add));
  assert.equal(await a.get('count'), '10');
  await b.close();
  await assert.rejects(new Redlock([a, b, c], { retryCount: 0 }).lock('other', 600_000), { name: 'LockError' });
});
