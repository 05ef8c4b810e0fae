/** Owners that close, crash, freeze and trap, in Chromium. `REDLET_FAULTS=100` is the long run. */
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratchFolder } from '../support/paths.ts';
import { freeze, killBrowser, launchBrowser, pause, prepareCrash, until } from '../support/tabs.ts';
import { call, emitted, loadPage, onRecords, openIn, useBrowser, waitsInEngine } from './support.js';

const FAULTS = Number(process.env.REDLET_FAULTS ?? 8);

/** Runs in a tab: one loop counts and queues a task for each count, and another takes tasks. */
function work(id) {
  const seen = { counts: [], tasks: [], failure: null };
  let isStopping = false;
  const produce = async () => {
    while (!isStopping) {
      const task = `${id}:${seen.counts.length}`;
      const [count] = await Promise.all([db.incr('total'), db.rpush(`made:${id}`, task), db.rpush('tasks', task)]);
      seen.counts.push(count);
    }
  };
  const consume = async () => {
    while (!isStopping) {
      const task = await db.blmove('tasks', `taken:${id}`, 'LEFT', 'RIGHT', 1);
      if (task !== null) seen.tasks.push(task);
    }
  };
  const loops = Promise.all([produce(), consume()]).catch((error) => {
    seen.failure = `${error}`;
  });
  globalThis.seen = seen;
  globalThis.stopWork = () => {
    isStopping = true;
    return loops.then(() => seen);
  };
}

describe('takeover', () => {
  const suite = useBrowser('chromium', { files: { '/other.html': '<!doctype html><title>Other</title>' } });

  test(`four tabs count and share a queue through ${FAULTS} faults of the owner`, async (t) => {
    const workers = [];
    const alive = new Set();
    const start = async () => {
      const worker = { id: workers.length, tab: await suite.tab('stress') };
      await worker.tab.evaluate(work, worker.id);
      workers.push(worker);
      alive.add(worker);
    };
    const progress = async ({ tab }) => {
      const count = () => tab.evaluate(() => (seen.failure ? Promise.reject(seen.failure) : seen.counts.length));
      const before = await count();
      await until('a tab counts on', async () => (await count()) > before + 3);
    };
    const findOwner = async () => {
      for (const worker of alive) if (await worker.tab.evaluate(() => db.isOwner)) return worker;
    };
    while (alive.size < 4) await start();

    for (let fault = 0; fault < FAULTS; fault++) {
      const owner = await until('a tab is the owner', findOwner);
      const kind = ['close', 'crash', 'freeze', 'pause'][fault % 4];
      alive.delete(owner);
      if (kind === 'close' || kind === 'crash') {
        const end = kind === 'close' ? () => owner.tab.close() : await prepareCrash(owner.tab);
        owner.seen = await owner.tab.evaluate(() => seen);
        await end();
        await start();
      } else {
        const resume = await (kind === 'freeze' ? freeze : pause)(owner.tab);
        await Promise.all([...alive].map(progress));
        await resume();
        alive.add(owner);
      }
      await Promise.all([...alive].map(progress));
    }

    await Promise.all(
      [...alive].map(async (worker) => Object.assign(worker, { seen: await worker.tab.evaluate(() => stopWork()) })),
    );
    await Promise.all([...alive].map(({ tab }) => tab.close()));
    const reader = await suite.tab('stress');
    const list = (key) => call(reader, 'LRANGE', key, 0, -1);
    let [made, found] = [[], await list('tasks')];
    for (const worker of workers) {
      const { counts, tasks, failure } = worker.seen;
      const [ownMade, ownTaken] = [await list(`made:${worker.id}`), await list(`taken:${worker.id}`)];
      assert.equal(failure, null);
      assert.deepEqual(
        ownMade,
        ownMade.map((_, index) => `${worker.id}:${index}`),
      );
      assert.deepEqual(ownTaken.slice(0, tasks.length), tasks);
      assert.ok(ownMade.length >= counts.length);
      // A tab that was ended went on for a moment after its last report.
      if (alive.has(worker)) assert.deepEqual([ownMade.length, ownTaken.length], [counts.length, tasks.length]);
      [made, found] = [made.concat(ownMade), found.concat(ownTaken)];
    }
    const counts = workers.flatMap((worker) => worker.seen.counts);
    assert.equal(new Set(counts).size, counts.length);
    assert.equal(await call(reader, 'GET', 'total'), `${made.length}`);
    assert.deepEqual(found.sort(), made.sort());
    t.diagnostic(`${made.length} INCRs and as many tasks, in ${workers.length} tabs`);
  });

  test('an owner that was paused does not answer a read from its old memory', async () => {
    const [owner, tab] = [await suite.tab('stale'), await suite.tab('stale')];
    await call(owner, 'SET', 'key', 'old');
    const session = await owner.createCDPSession();
    await session.send('Debugger.enable');
    const paused = new Promise((resolve) => session.once('Debugger.paused', resolve));
    const read = owner.evaluate('db.get("key").then(() => { debugger; return db.get("key"); })');
    await paused;
    await call(tab, 'SET', 'key', 'new');
    await session.send('Debugger.disable');
    assert.equal(await read, 'new');
    await emitted(owner, 'owner false');
  });

  test('wherever a debugger stops an owner that writes, it holds no transaction open', async () => {
    const [owner, tab] = [await suite.tab('debugger'), await suite.page()];
    await owner.evaluate('(async () => { for (;;) await db.incr("n"); })(); 0');
    const session = await owner.createCDPSession();
    await session.send('Debugger.enable');
    for (let stop = 0; stop < 100; stop++) {
      await Promise.all([
        new Promise((resolve) => session.once('Debugger.paused', resolve)),
        session.send('Debugger.pause'),
      ]);
      const outcome = onRecords(tab, 'debugger', (records) => records.delete(-1));
      assert.notEqual(await Promise.race([outcome, sleep(30_000, 'blocked', { ref: false })]), 'blocked');
      await session.send('Debugger.resume');
      await sleep(stop % 10);
    }
  });

  test('a wait times out although its owner is paused', async () => {
    const [owner, tab] = [await suite.tab('timeout'), await suite.tab('timeout')];
    const wait = call(tab, 'BLPOP', 'nothing', 5);
    await waitsInEngine(owner, 1);
    const resume = await pause(owner);
    assert.equal(await wait, null);
    await resume();
  });

  test('an owner in the back/forward cache hands over, takes no element, and rejoins', async () => {
    const [owner, tab] = [await suite.tab('cache'), await suite.tab('cache')];
    await owner.evaluate(async () => {
      globalThis.job = db.blpop('jobs', 0);
      await db.subscribe('chat');
    });
    await owner.goto(`${suite.site.url}other.html`);
    await emitted(tab, 'owner true');
    await call(tab, 'RPUSH', 'jobs', 'a');
    assert.equal(await call(tab, 'LLEN', 'jobs'), 1);
    await owner.goBack();
    assert.deepEqual(await owner.evaluate(() => job), ['jobs', 'a']);
    await emitted(owner, 'gap');
    assert.equal(await call(tab, 'PUBLISH', 'chat', 'hello'), 1);
  });

  test('a call that traps every owner is given up, and the data stays', async () => {
    const tabs = [await suite.tab('trap'), await suite.tab('trap'), await suite.tab('trap'), await suite.tab('trap')];
    const caller = await suite.tab('trap');
    await tabs[0].evaluate(() => db.pipeline().select(2).set('key', 1).subscribe('chat').exec());
    // The slow log times KEYS, and an exception from an import leaves wasm as a trap does.
    for (const tab of tabs) await tab.evaluate('performance.now = () => { throw new Error("trap"); }; 0');
    assert.equal(await call(caller, 'KEYS', '*'), 'StorageError INTERRUPTED');
    for (const tab of tabs) await tab.evaluate('delete performance.now');
    await emitted(tabs[0], 'gap');
    assert.equal(await call(tabs[0], 'INCR', 'key'), 2);
    assert.equal(await call(caller, 'PUBLISH', 'chat', 'hello'), 1);
  });

  test('a tab stops when it hears from a later version', async () => {
    const tab = await suite.tab('version');
    await tab.evaluate(() => new BroadcastChannel('redlet:version:0').postMessage(Uint8Array.of(2, 0, 0)));
    await emitted(tab, 'error NEWER_FORMAT');
    assert.equal(await call(tab, 'PING'), 'StorageError NEWER_FORMAT');
  });

  test('a slim tab yields to one that has Lua', async () => {
    const slim = await openIn(await suite.page('redlet/slim'), { name: 'slim' });
    await call(slim, 'SET', 'key', 1);
    const full = await suite.tab('slim');
    assert.equal(await full.evaluate(() => db.isOwner), true);
    await emitted(slim, 'owner false');
    assert.equal(await call(slim, 'INCR', 'key'), 2);
  });

  test('each resolved write is there after SIGKILL of the browser', async () => {
    const profile = scratchFolder();
    let resolved = 0;
    for (let round = 0; round < 3; round++) {
      const browser = await launchBrowser('chromium', profile);
      try {
        const open = async () => openIn(await loadPage(browser, suite.site.url), { name: 'kill' });
        const [owner, tab] = [await open(), await open()];
        const stored = Number(await call(owner, 'GET', 'n'));
        assert.ok(stored >= resolved, `${stored} of ${resolved} writes are there`);
        assert.equal(await call(owner, 'STRLEN', 'text'), stored * 3000);
        await tab.exposeFunction('report', (count) => {
          resolved = count;
        });
        await tab.evaluate(() => {
          const write = () =>
            Promise.all([db.incr('n'), db.append('text', 'x'.repeat(3000))]).then(([count]) => {
              report(count);
              write();
            });
          write();
        });
        await until('some writes have resolved', () => resolved > stored + 200);
      } finally {
        await killBrowser(browser);
      }
    }
  });
});
