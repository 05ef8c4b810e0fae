import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { listDatabases, open } from 'redlet';
import { until } from '../support/tabs.ts';
import { call, emitted, importPackage, openIn, useBrowser, waitsInEngine } from './support.js';

const WORKER = `import { open } from '/redlet/index.js';
const db = await open({ name: 'worker' });
await db.set('from', 'the worker');
postMessage(db.isOwner);`;

test('a name is refused where there is no IndexedDB, and with options for memory', async () => {
  await assert.rejects(open({ name: 'app' }), { name: 'StorageError', code: 'UNSUPPORTED' });
  await assert.rejects(listDatabases(), { code: 'UNSUPPORTED' });
  await assert.rejects(open({ name: 'app', now: Date.now }), TypeError);
  await assert.rejects(open({ name: '' }), TypeError);
  await assert.rejects(open({ durability: 'strict' }), TypeError);
  await using db = await open();
  for (const command of ['SAVE', 'BGSAVE', 'BGREWRITEAOF']) await assert.rejects(db.call(command), /has no store/);
});

for (const browserName of ['chromium', 'firefox']) {
  describe(browserName, () => {
    const suite = useBrowser(browserName, { files: { '/worker.js': WORKER } });

    test('data, expiry and settings survive a reload', async () => {
      const tab = await suite.tab('reload', { maxmemory: '64mb' });
      const left = await tab.evaluate(async () => {
        await db.hset('user', { name: 'Ada' });
        await db.sadd('draw', 1, 2, 3, 4, 5, 6);
        await db.save();
        await db.spop('draw', 3);
        await db.multi().set('code', 1, 'PX', 50).set('session', 1, 'EX', 1000).exec();
        await new Promise((resolve) => setTimeout(resolve, 60));
        return (await db.smembers('draw')).sort();
      });
      await tab.reload();
      await importPackage(tab);
      await openIn(tab, { name: 'reload' });
      assert.deepEqual(await tab.evaluate(() => db.hgetall('user')), { name: 'Ada' });
      assert.deepEqual((await call(tab, 'SMEMBERS', 'draw')).sort(), left);
      assert.equal(await call(tab, 'GET', 'code'), null);
      const ttl = await call(tab, 'PTTL', 'session');
      assert.ok(ttl > 800_000 && ttl < 999_950, `${ttl}`);
      assert.deepEqual(await call(tab, 'CONFIG', 'GET', 'maxmemory'), ['maxmemory', `${64 * 2 ** 20}`]);
    });

    test('four tabs that add 1,000 each end at 4,000, though one closes on the way', async () => {
      const tabs = [];
      for (let i = 0; i < 5; i++) tabs.push(await suite.tab('count'));
      const [owner, ...others] = tabs;
      assert.deepEqual(await Promise.all(tabs.map((tab) => tab.evaluate(() => db.isOwner))), [
        true,
        false,
        false,
        false,
        false,
      ]);
      const counting = others.map((tab) =>
        tab.evaluate(async () => {
          const replies = [];
          while (replies.length < 1000) replies.push(...(await Promise.all([1, 2, 3, 4, 5].map(() => db.incr('n')))));
          return replies;
        }),
      );
      await until('the count is under way', async () => (await call(owner, 'GET', 'n')) > 100);
      await owner.close();
      assert.equal(new Set((await Promise.all(counting)).flat()).size, 4000);
      assert.equal(await call(others[0], 'GET', 'n'), '4000');
    });

    test('messages, notifications, live queries, waits and WATCH cross tabs', async () => {
      const [owner, tab] = [await suite.tab('cross'), await suite.tab('cross')];
      await tab.evaluate(async () => {
        await db.config('SET', 'notify-keyspace-events', 'Ex');
        await db.subscribe('chat', '__keyevent@0__:expired');
        await db.psubscribe('room:*');
        globalThis.cart = db.live('hgetall', 'cart');
        globalThis.job = db.brpop('jobs', 0);
        await db.watch('stock');
      });
      assert.equal(await call(owner, 'PUBLISH', 'chat', 'hello'), 1);
      await owner.evaluate(() =>
        db
          .pipeline()
          .publish('room:1', 'hi')
          .set('otp', 1, 'PX', 20)
          .hset('cart', 'tea', 2)
          .lpush('jobs', 'a')
          .incr('stock')
          .exec(),
      );
      await emitted(tab, 'message __keyevent@0__:expired otp');
      assert.deepEqual(await tab.evaluate(() => events.slice(0, 2)), [
        'message chat hello',
        'pmessage room:* room:1 hi',
      ]);
      assert.deepEqual(await tab.evaluate(() => job), ['jobs', 'a']);
      await until('the cart changes', () => tab.evaluate(() => cart.get()?.tea === '2'));
      assert.equal(await tab.evaluate(() => db.multi().decr('stock').exec()), null);
    });

    test('SELECT, subscriptions, live queries and waits carry on when the owner closes', async () => {
      const [owner, heir, tab] = [await suite.tab('heir'), await suite.tab('heir'), await suite.tab('heir')];
      await tab.evaluate(async () => {
        await db.select(4);
        await db.subscribe('chat');
        globalThis.name4 = db.live('get', 'name');
        globalThis.job = db.blpop('jobs', 0);
        await db.select(5);
      });
      await owner.close();
      await emitted(heir, 'owner true');
      await emitted(tab, 'gap');
      await heir.evaluate(() =>
        db.pipeline().select(4).set('name', 'Ada').rpush('jobs', 'a').publish('chat', 'back').exec(),
      );
      await emitted(tab, 'message chat back');
      assert.deepEqual(await tab.evaluate(() => job), ['jobs', 'a']);
      await until('the query changes', () => tab.evaluate(() => name4.get() === 'Ada'));
      assert.equal(await call(tab, 'GET', 'name'), null);
    });

    test('a tab that closes inside MULTI, while it waits, leaves nothing behind', async () => {
      const [owner, tab] = [await suite.tab('linger'), await suite.tab('linger')];
      await tab.evaluate(async () => {
        db.brpop('jobs', 0);
        await db.multi({ pipeline: false });
        await db.set('half', 'done');
      });
      await waitsInEngine(owner, 1);
      await tab.close();
      await waitsInEngine(owner, 0);
      await call(owner, 'LPUSH', 'jobs', 'a');
      assert.deepEqual(await call(owner, 'KEYS', '*'), ['jobs']);
    });

    test('an aborted wait loses no element, and a duplicate has its own SELECT', async () => {
      await suite.tab('abort');
      const tab = await suite.tab('abort');
      const results = await tab.evaluate(async () => {
        const controller = new AbortController();
        const wait = db.raw(['BLPOP', 'jobs', 0], { signal: controller.signal }).catch((error) => error.name);
        await db.ping();
        controller.abort();
        await db.rpush('jobs', 'a');
        const other = db.duplicate();
        await other.select(1);
        return [await wait, await db.llen('jobs'), await other.llen('jobs'), await other.quit()];
      });
      assert.deepEqual(results, ['AbortError', 1, 0, 'OK']);
    });

    test("a second tab that compacts keeps the first tab's keys", async () => {
      const [first, second] = [await suite.tab('compact'), await suite.tab('compact')];
      await call(first, 'SET', 'first', 1);
      await first.evaluate(() => db.close());
      await call(second, 'SET', 'second', 2);
      assert.equal(await call(second, 'SAVE'), 'OK');
      await second.close();
      assert.deepEqual(await call(await suite.tab('compact'), 'MGET', 'first', 'second'), ['1', '2']);
    });

    test('close() stores background writes, and strict ones ask for the disk', async () => {
      const tab = await suite.tab('modes', { durability: 'background' });
      const results = await tab.evaluate(async () => {
        for (let i = 0; i < 500; i++) await db.incr('n');
        await db.close();
        const { add } = IDBObjectStore.prototype;
        const seen = [];
        const strict = await redlet.open({ name: 'modes', durability: 'strict' });
        IDBObjectStore.prototype.add = function (...args) {
          seen.push(this.transaction.durability);
          return add.apply(this, args);
        };
        return [(await Promise.all([strict.incr('n'), strict.incr('n'), strict.incr('n')]))[2], seen];
      });
      assert.deepEqual(results, [503, ['strict']]);
    });

    test('a worker that opens first runs the engine for the page', async () => {
      const page = await suite.page();
      const isOwner = await page.evaluate(() => {
        globalThis.worker = new Worker('/worker.js', { type: 'module' });
        return new Promise((resolve) => worker.addEventListener('message', (event) => resolve(event.data)));
      });
      await openIn(page, { name: 'worker' });
      assert.deepEqual([isOwner, await page.evaluate(() => db.isOwner)], [true, false]);
      await page.evaluate(() => worker.terminate());
      assert.equal(await call(page, 'GET', 'from'), 'the worker');
      await emitted(page, 'owner true');
    });

    test('databases are listed and deleted, open or not', async () => {
      const [owner, tab] = [await suite.tab('doomed'), await suite.tab('doomed')];
      await call(tab, 'SET', 'key', 1);
      assert.ok((await tab.evaluate(() => redlet.listDatabases())).includes('doomed'));
      await tab.evaluate(() => redlet.deleteDatabase('doomed'));
      await Promise.all([emitted(owner, 'reset'), emitted(tab, 'reset')]);
      assert.equal(await call(tab, 'DBSIZE'), 0);
      await tab.evaluate(() => db.close());
      const names = await owner.evaluate(async () => {
        await db.close();
        await redlet.deleteDatabase('doomed');
        return redlet.listDatabases();
      });
      assert.ok(!names.includes('doomed'));
      const locks = () => owner.evaluate(async () => Object.values(await navigator.locks.query()).flat());
      await until('no lock is left', async () => (await locks()).length === 0);
    });
  });
}
