/** What goes wrong in IndexedDB, in Chromium. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { prepareCrash } from '../support/tabs.ts';
import { call, emitted, onRecords, openIn, readRecords, useBrowser, writeRecords } from './support.js';

const PARTS = 2 ** 51;
const CHUNKS = 2 ** 52;

/** Runs in a tab. The bytes do not compress. */
function defineNoise() {
  globalThis.noise = (length) => Uint8Array.from({ length }, () => Math.random() * 256);
}

/** Runs in a tab: it hangs as it is about to store the third part of a large batch. */
function hangAmongParts(firstKey) {
  const { add } = IDBObjectStore.prototype;
  let parts = 0;
  IDBObjectStore.prototype.add = function (value, key) {
    if (key >= firstKey && ++parts === 3) {
      console.log('halfway');
      for (;;);
    }
    return add.call(this, value, key);
  };
}

const LARGE_WRITES = {
  'a 10 MB value': {
    write: () => db.append('large', 'x'.repeat(10_000_000)),
    read: () => db.strlen('large'),
    whole: 10_000_000,
  },
  'a large MULTI': {
    write: async () =>
      (await db.multi(Array.from({ length: 20_000 }, (_, i) => ['rpush', 'list', `item ${i}`])).exec()).at(-1)[1],
    read: () => db.llen('list'),
    whole: 20_000,
  },
};

describe('storage', () => {
  const suite = useBrowser('chromium');
  const origin = () => new URL(suite.site.url).origin;
  const openError = (page, name) =>
    page.evaluate(
      (name) => redlet.open({ name }).catch((error) => Object.assign(globalThis, { error }).error.code),
      name,
    );

  test('cleared site data is a reset in every tab, and writes go on', async () => {
    const [owner, tab] = [await suite.tab('cleared'), await suite.tab('cleared')];
    await call(tab, 'SET', 'before', 1);
    await (await tab.createCDPSession()).send('Storage.clearDataForOrigin', { origin: origin(), storageTypes: 'all' });
    await Promise.all([emitted(owner, 'reset'), emitted(tab, 'reset')]);
    await call(tab, 'SET', 'after', 1);
    await Promise.all([owner.close(), tab.close()]);
    assert.deepEqual(await call(await suite.tab('cleared'), 'KEYS', '*'), ['after']);
  });

  test("requestPersistence gives the browser's answer", async () => {
    const page = await suite.page();
    assert.equal(await page.evaluate(() => redlet.requestPersistence()), false);
    await suite.browser.defaultBrowserContext().overridePermissions(origin(), ['persistent-storage']);
    assert.equal(await page.evaluate(() => redlet.requestPersistence()), true);
  });

  test('a connection that is lost is opened again, and the write happens once', async () => {
    const tab = await suite.tab('lost');
    await tab.evaluate(() => {
      const { add } = IDBObjectStore.prototype;
      IDBObjectStore.prototype.add = function (...args) {
        IDBObjectStore.prototype.add = add;
        this.transaction.db.close();
        return add.apply(this, args);
      };
    });
    assert.deepEqual([await call(tab, 'INCR', 'n'), await call(tab, 'INCR', 'n')], [1, 2]);
    await emitted(tab, 'gap');
  });

  test('a damaged record is an error, is left as it is, and what came before can be exported', async () => {
    const tab = await suite.tab('damaged');
    for (const key of ['a', 'b', 'c']) await call(tab, 'SET', key, 1);
    await tab.evaluate(() => db.close());
    const [key, value] = (await readRecords(tab, 'damaged')).at(-2);
    await writeRecords(tab, 'damaged', [
      [key, Buffer.from(value, 'base64').fill(0, 8, 9).reverse().toString('base64')],
    ]);
    const damaged = await readRecords(tab, 'damaged');
    assert.equal(await openError(tab, 'damaged'), 'DAMAGED');
    assert.deepEqual(await readRecords(tab, 'damaged'), damaged);
    const keys = await tab.evaluate(async () => {
      const snapshot = error.salvage();
      await redlet.deleteDatabase('damaged');
      const fresh = await redlet.open({ name: 'damaged' });
      await fresh.restoreSnapshot(snapshot);
      return fresh.keys('*');
    });
    assert.deepEqual(keys, ['a']);
  });

  test('a missing chunk of a snapshot is damage, and the keys before it can be exported', async () => {
    const tab = await suite.tab('chunk');
    await tab.evaluate(async () => {
      await db.mset(Array.from({ length: 5000 }, (_, i) => [`key:${i}`, 'v'.repeat(40)]).flat());
      await db.save();
      await db.close();
    });
    const [key] = (await readRecords(tab, 'chunk')).filter(([key]) => key >= CHUNKS)[2];
    await onRecords(tab, 'chunk', (records, key) => records.delete(key), key);
    assert.equal(await openError(tab, 'chunk'), 'DAMAGED');
    const size = await tab.evaluate(async () => (await redlet.open({ snapshot: error.salvage() })).dbsize());
    assert.ok(size > 2000 && size < 2500, `${size} keys`);
  });

  for (const [what, { write, read, whole }] of Object.entries(LARGE_WRITES)) {
    for (const writer of ['the owner', 'another tab']) {
      test(`${what} from ${writer} is whole or absent after a crash between its parts`, async () => {
        const name = `${what} from ${writer}`;
        const [owner, tab] = [await suite.tab(name), await suite.tab(name)];
        const crash = await prepareCrash(owner);
        await owner.evaluate(hangAmongParts, PARTS);
        const halfway = new Promise((resolve) => owner.once('console', resolve));
        const written = (writer === 'the owner' ? owner : tab).evaluate(write).catch(() => 0);
        await halfway;
        await crash();
        const expected = writer === 'the owner' ? 0 : whole;
        assert.equal(await written, expected);
        await tab.close();
        assert.equal(await (await suite.tab(name)).evaluate(read), expected);
      });
    }
  }

  test('a stored database of format 1 opens', async () => {
    const page = await suite.page();
    const records = JSON.parse(gunzipSync(readFileSync(new URL('format-1.json.gz', import.meta.url))));
    await writeRecords(page, 'fixture', records);
    await openIn(page, { name: 'fixture' });
    const expected = [
      [['GET', 'string'], 'in the snapshot'],
      [
        ['HGETALL', 'hash'],
        ['name', 'Ada'],
      ],
      [['SMEMBERS', 'set'], ['member']],
      [
        ['ZRANGE', 'zset', 0, -1, 'WITHSCORES'],
        ['ada', '1.5'],
      ],
      [['XRANGE', 'stream', '-', '+'], [['1-1', ['field', 'value']]]],
      [
        ['LRANGE', 'list', 0, -1],
        ['saved', 'logged'],
      ],
      [['STRLEN', 'large'], 70_000],
      [['EXPIRETIME', 'string'], 32_503_680_000],
      [['EXISTS', 'expired'], 0],
      [
        ['CONFIG', 'GET', 'maxmemory-policy'],
        ['maxmemory-policy', 'volatile-lru'],
      ],
      [['SELECT', 3], 'OK'],
      [['GET', 'count'], '2'],
    ];
    for (const [command, reply] of expected) assert.deepEqual(await call(page, ...command), reply, command.join(' '));
  });
});

describe('quota', () => {
  const suite = useBrowser('chromium');

  test('a full quota rejects the write by name, and reads and deletions go on', async () => {
    const owner = await suite.page();
    const session = await owner.createCDPSession();
    await session.send('Storage.overrideQuotaForOrigin', {
      origin: new URL(suite.site.url).origin,
      quotaSize: 1_500_000,
    });
    await openIn(owner, { name: 'full' });
    const tab = await suite.tab('full');
    await tab.evaluate(defineNoise);
    const { code, stored } = await tab.evaluate(async () => {
      let [code, stored] = [undefined, 0];
      for (const size of [40_000, 2000, 100]) {
        for (code = undefined; !code && stored < 2000; ) {
          code = await db.set(`key:${stored}`, noise(size)).then(
            () => void stored++,
            (error) => error.code,
          );
        }
      }
      return { code, stored };
    });
    assert.equal(code, 'QUOTA');
    assert.deepEqual([await call(owner, 'DBSIZE'), await call(tab, 'EXISTS', `key:${stored}`)], [stored, 0]);
    await owner.close();
    assert.equal(await call(tab, 'STRLEN', 'key:0'), 40_000);
    assert.equal(await call(tab, 'DEL', 'key:0'), 1);
    assert.equal(await call(tab, 'FLUSHALL'), 'OK');
    await tab.close();
    assert.equal(await call(await suite.tab('full'), 'DBSIZE'), 0);
  });
});
