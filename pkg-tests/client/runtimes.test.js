/** What the client leaves to its runtime: the text codec, timers and randomness. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { launchChromium } from '../support/browsers.ts';
import { serveSite } from '../support/site.ts';
import { bundleWorker, startWorker } from '../support/workerd.ts';

test('in Chromium, text and bytes come back whole, and keys and waits end on time', async (t) => {
  const [site, browser] = await Promise.all([serveSite(), launchChromium()]);
  t.after(() => Promise.all([browser.close(), site.close()]));
  const page = await browser.newPage();
  await page.goto(site.url);
  const texts = ['', 'short', '\ufeffé😀', 'x'.repeat(49), '漢'.repeat(20_000)];
  const outcome = await page.evaluate(async (texts) => {
    const db = await (await import('redlet')).open();
    await db.rpush('list', texts);
    await db.set('otp', 1, 'PX', 20);
    const bytes = await db.lindexBuffer('list', 1);
    return [
      await db.lrange('list', 0, -1),
      texts.map((_, i) => db.sync.lindex('list', i)),
      [bytes.constructor.name, bytes.buffer.byteLength],
      await db.set('k', '\ud800').catch((error) => error.name),
      await new Promise((resolve) => db.live('get', 'otp').subscribe((otp) => otp === null && resolve('expired'))),
      await db.blpop('none', 0.02),
    ];
  }, texts);
  assert.deepEqual(outcome, [texts, texts, ['Uint8Array', 5], 'TypeError', 'expired', null]);
});

test('in a Worker, a database opened in the global scope serves every request', async (t) => {
  const worker = await startWorker(await bundleWorker(join(import.meta.dirname, 'worker.js')));
  t.after(() => worker.dispose());
  const visit = async (path) => (await worker.dispatchFetch(`http://localhost/${path}`)).json();
  assert.deepEqual(await visit('start'), ['global', 'OK']);
  assert.deepEqual(await visit('wait'), [null, null, 1]);
});
