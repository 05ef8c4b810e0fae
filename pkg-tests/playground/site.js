/** What holds for the site as a whole: its download and its accessibility. */
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { brotliCompressSync, constants } from 'node:zlib';
import axe from 'axe-core';
import { go, promptOf, run } from './support.js';

/** Of the 450 kB that the first command may need, this leaves 300 kB for the package. */
const PAGE_BUDGET = 150_000;

const VIEWS = {
  keys: '.ranks',
  lessons: '.group',
  'lessons/chat': '.sandbox',
  script: '.cm-content',
  status: '.spark',
  data: '.offer',
};

async function seriousViolations(page) {
  const { violations } = await page.evaluate(() => axe.run({ resultTypes: ['violations'] }));
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
}

export function testSite(playground) {
  test('the site', async (t) => {
    const { page, requests, leave } = await playground.visit();

    await t.test('the first command needs a small page beside the engine', async () => {
      assert.equal(await run(page, 'PING'), 'PONG');
      const paths = new Set(requests.map((url) => url.slice(playground.url.length) || 'index.html'));
      const files = Array.from(paths, (path) => readFileSync(join(playground.folder, path)));
      const [, ...rest] = files.sort((a, b) => b.length - a.length);
      const params = { [constants.BROTLI_PARAM_QUALITY]: 9 };
      const total = rest.reduce((sum, file) => sum + brotliCompressSync(file, { params }).length, 0);
      t.diagnostic(`${Math.round(total / 1000)} kB of brotli beside the engine, fonts included`);
      assert.ok(total <= PAGE_BUDGET, `${total} bytes`);
    });

    await t.test('axe finds nothing serious in any view, light on a desktop or dark on a phone', async () => {
      await page.evaluate(axe.source);
      await page.getByText('Add sample data').click();
      await page.locator('.ranks').waitFor();
      await promptOf(page).fill('SET a b ');
      for (const [colorScheme, width] of [
        ['light', 1280],
        ['dark', 390],
      ]) {
        await page.emulateMedia({ colorScheme });
        await page.setViewportSize({ width, height: 760 });
        for (const [view, landmark] of [...Object.entries(VIEWS), ['console', '.hint']]) {
          await go(page, `#${view}`);
          if (view === 'keys') await page.getByRole('treeitem', { name: 'leaderboard' }).click();
          await page.locator(landmark).first().waitFor();
          assert.deepEqual(await seriousViolations(page), [], `${view}, ${colorScheme}`);
        }
      }
    });
    await leave();
  });
}
