/** A named database in Chromium: the shared cases from a tab that is not the owner, and owners that crash. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { prepareCrash, until } from '../support/tabs.ts';
import { call, useBrowser, waitsInEngine } from '../tabs/support.js';
import { CASES } from './cases.js';

const files = { '/cases.js': readFileSync(new URL('cases.js', import.meta.url)) };

describe('in tabs', () => {
  const suite = useBrowser('chromium', { files });

  /** Tabs of one database, with the global `recipes`. The first is the owner. */
  async function openTabs(name, count) {
    const tabs = [];
    while (tabs.length < count) {
      const tab = await suite.tab(name);
      await tab.evaluate(async () => void Object.assign(globalThis, { recipes: await import('/redlet/recipes.js') }));
      tabs.push(tab);
    }
    assert.equal(await tabs[0].evaluate(() => db.isOwner), true);
    return tabs;
  }
  const crash = async (tab) => (await prepareCrash(tab))();

  // One test, because the tabs are closed after each.
  test('the shared cases', async () => {
    const [, tab] = await openTabs('cases', 2);
    const run = async (name) => (await import('/cases.js')).runCase(name, recipes, () => db.duplicate());
    for (const name of Object.keys(CASES)) await assert.doesNotReject(tab.evaluate(run, name), name);
  });

  test("a lock, a job, a limit and the waits for them outlive the owner's crash", async () => {
    const [owner, holder, waiter] = await openTabs('outlive', 3);
    for (const tab of [holder, waiter]) {
      await tab.evaluate(() => {
        globalThis.lock = recipes.createLock(db, 'l', { leaseMs: 3_600_000 });
        globalThis.queue = recipes.createQueue(db, 'q', { leaseMs: 3_600_000 });
        globalThis.limiter = recipes.createRateLimiter(db, 'r', { limit: 10, windowMs: 3_600_000 });
      });
    }
    await holder.evaluate(async () => {
      await queue.add('before');
      globalThis.mine = await Promise.all([lock.acquire(), queue.take(), limiter.consume('ada', 9)]);
    });
    await waiter.evaluate(() => void Object.assign(globalThis, { waits: Promise.all([lock.acquire(), queue.take()]) }));
    await waitsInEngine(holder, 2);
    await crash(owner);

    assert.equal(await holder.evaluate(() => lock.tryAcquire()), null);
    const ends = await holder.evaluate(() => Promise.all([mine[0].release(), mine[1].ack(), queue.add('after')]));
    assert.deepEqual(ends.slice(0, 2), [true, true]);
    assert.deepEqual(await waiter.evaluate(() => waits.then(([{ fence }, { data }]) => [fence, data])), [2, 'after']);
    const allowed = () => waiter.evaluate(async () => (await limiter.consume('ada')).allowed);
    assert.deepEqual([await allowed(), await allowed()], [true, false]);
  });

  test("the owner's own lock and job pass on when it crashes", async () => {
    const [owner, heir] = await openTabs('inherit', 2);
    const take = async (leaseMs) => {
      const { fence } = await recipes.createLock(db, 'l', { leaseMs }).acquire();
      const { data, attempt } = await recipes.createQueue(db, 'q', { leaseMs }).take();
      return [fence, data, attempt];
    };
    await heir.evaluate(() => recipes.createQueue(db, 'q').add('job'));
    assert.deepEqual(await owner.evaluate(take, 1000), [1, 'job', 1]);
    const inherited = heir.evaluate(take, 3_600_000);
    await crash(owner);
    assert.deepEqual(await inherited, [2, 'job', 2]);
  });

  test('two tabs count under a lock, once for each job, while the owner crashes', async () => {
    const [owner, ...workers] = await openTabs('busy', 3);
    for (const tab of workers) {
      await tab.evaluate(() => {
        const lock = recipes.createLock(db, 'l', { leaseMs: 3_600_000 });
        globalThis.queue = recipes.createQueue(db, 'q', { leaseMs: 3_600_000 });
        globalThis.errors = [];
        const count = async () => db.set('count', Number(await db.get('count')) + 1);
        const handler = async () => {
          await lock.run(count);
          if (!globalThis.isStopping) await queue.add('next');
        };
        queue.consume(handler, { concurrency: 2, onError: (error) => errors.push(`${error}`) });
        return Promise.all([queue.add('first'), queue.add('first')]);
      });
    }
    const [tab] = workers;
    const number = async (key) => Number(await call(tab, 'GET', key));
    const progress = async () => {
      const before = await number('count');
      await until('the count goes on', async () => (await number('count')) > before + 10);
    };
    await progress();
    await crash(owner);
    await progress();
    for (const worker of workers) await worker.evaluate('globalThis.isStopping = true');
    await until('the queue is empty', async () =>
      Object.values(await tab.evaluate(() => queue.counts())).every((n) => !n),
    );
    const jobs = await number('{queue:q}:ids');
    assert.deepEqual([await number('count'), await number('{lock:l}:fence')], [jobs, jobs]);
    for (const worker of workers) assert.deepEqual(await worker.evaluate(() => errors), []);
  });
});
