import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { build } from 'vite';
import { launchChromium } from '../support/browsers.ts';
import { serveSite } from '../support/site.ts';
import { installExample } from './support.js';

test('the cart is the same in two tabs, and outlives both', async (t) => {
  const root = installExample('react-cart');
  await build({ root, logLevel: 'error' });
  const [site, browser] = await Promise.all([serveSite({ root: join(root, 'dist') }), launchChromium()]);
  t.after(() => Promise.all([browser.close(), site.close()]));
  const [context, faults] = [await browser.newContext(), []];
  context.setDefaultTimeout(120_000);
  context.on('weberror', (event) => faults.push(event.error().stack));
  const visit = async () => {
    const page = await context.newPage();
    await page.goto(site.url);
    await page.getByText('Total').waitFor();
    return page;
  };
  const shows = (page, total) => page.getByText(`Total: $${total}`, { exact: true }).waitFor();

  const [first, second] = [await visit(), await visit()];
  await first.getByLabel('Add Tea').click();
  await shows(second, 4);
  await second.getByLabel('Add Coffee').click();
  await shows(first, 10);
  await first.close();
  await second.getByLabel('Remove Tea').click();
  await shows(second, 6);
  await second.close();
  const third = await visit();
  assert.deepEqual(await third.locator('output').allTextContents(), ['0', '1', '0']);
  assert.deepEqual(faults, []);
});
