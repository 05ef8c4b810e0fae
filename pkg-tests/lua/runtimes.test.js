// Lua's errors are the host's exceptions and its recursion is on the host's stack, so each runtime is tried.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { open } from 'redlet';
import { launchChromium, launchFirefox } from '../support/browsers.ts';
import { serveSite } from '../support/site.ts';
import { bundleWorker, startWorker } from '../support/workerd.ts';
import { CASES, runCases } from './cases.js';

function check(outcomes) {
  const wrong = CASES.map(([script, expected], index) => ({ script, expected, outcome: outcomes[index] })).filter(
    ({ expected, outcome }) => !expected.test(outcome[0]) || outcome[1] !== 1,
  );
  assert.deepEqual(wrong, []);
}

test('scripts run, and runaway ones end in an error, in Node', async () => check(await runCases(open)));

test('the same in Node 20', { skip: !process.env.REDLET_NODE_20 }, () => {
  const program = `import { open } from 'redlet'; import { runCases } from './cases.js';
    console.log(JSON.stringify(await runCases(open)));`;
  const args = ['--input-type=module', '--eval', program];
  check(JSON.parse(execFileSync(process.env.REDLET_NODE_20, args, { cwd: import.meta.dirname })));
});

for (const [name, launch] of Object.entries({ Chromium: launchChromium, Firefox: launchFirefox })) {
  test(`the same in ${name}`, async (t) => {
    const [site, browser] = await Promise.all([serveSite({ root: import.meta.dirname }), launch()]);
    t.after(() => Promise.all([browser.close(), site.close()]));
    const page = await browser.newPage();
    await page.goto(`${site.url}cases.js`);
    const modules = `Promise.all([import('/redlet/index.js'), import('/cases.js')])`;
    check(await page.evaluate(`${modules}.then(([{ open }, { runCases }]) => runCases(open))`));
  });
}

test('the same in workerd', async (t) => {
  const worker = await startWorker(await bundleWorker(join(import.meta.dirname, 'worker.js')));
  t.after(() => worker.dispose());
  check(await (await worker.dispatchFetch('http://localhost/')).json());
});
