import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { open } from 'redlet';
import { ROOT } from '../support/paths.ts';
import { go, run, shows } from './support.js';

export function testData(playground) {
  test('the data', async (t) => {
    const { page, leave } = await playground.visit('#data');
    const click = (name) => page.getByRole('button', { name, exact: true }).click();

    async function upload(file) {
      await page.locator('input[type=file]').setInputFiles(file);
      await click('Replace');
    }

    await t.test('a file that is no dump.rdb is refused, and changes nothing', async () => {
      await run(page, 'SET mine 1');
      await upload({ name: 'notes.rdb', mimeType: 'text/plain', buffer: Buffer.from('These are my notes') });
      await page.locator('.outcome.problem').waitFor();
      assert.equal(await run(page, 'GET mine'), '"1"');
    });

    await t.test('a dump.rdb that Redis wrote is loaded, and is there after a reload', async () => {
      await upload(join(ROOT, 'tests/fixtures/redis-8.8.rdb'));
      await shows(page, 'Loaded redis-8.8.rdb');
      await run(page, 'SET later 2');
      await page.reload();
      assert.equal(await run(page, 'HLEN hash:many'), '(integer) 600');
      assert.equal(await run(page, 'MGET mine later'), '1) (nil)\n2) "2"');
    });

    await t.test('the download opens as a database', async () => {
      const [download] = await Promise.all([page.waitForEvent('download'), click('Download')]);
      const copy = await open({ snapshot: readFileSync(await download.path()) });
      assert.deepEqual([await copy.get('later'), await copy.hlen('hash:many')], ['2', 600]);
      await copy.close();
    });

    await t.test('the status follows the commands', async () => {
      await go(page, '#status');
      await shows(page, 'This tab');
      await shows(page.getByRole('region', { name: 'Last saved' }), /\ds ago/);
      await run(page, 'CONFIG SET slowlog-log-slower-than 0 maxmemory 64mb');
      await run(page, 'MGET later none nothing');
      await shows(page, '1 hit and 2 misses');
      await shows(page, 'of 64 MiB');
      await shows(page.getByRole('region', { name: 'Slow log' }), 'MGET later none nothing');
    });

    await t.test('a reset asks first, and clears a forgotten password too', async () => {
      await go(page, '#data');
      await click('Reset');
      await click('Cancel');
      assert.equal(await run(page, 'GET later'), '"2"');
      await run(page, 'CONFIG SET requirepass forgotten');
      await run(page, 'QUIT');
      assert.match(await run(page, 'DBSIZE'), /NOAUTH/);
      await click('Reset');
      await click('Delete everything');
      await shows(page, 'The database is empty');
      assert.equal(await run(page, 'DBSIZE'), '(integer) 0');
    });
    await leave();
  });

  test('where nothing can be stored, the page says so and works in memory', async () => {
    const { page, leave } = await playground.visit('', () => delete Navigator.prototype.locks);
    assert.equal(await run(page, 'INCR n'), '(integer) 1');
    await shows(page.getByRole('alert'), 'will not be saved');
    await leave();
  });
}
