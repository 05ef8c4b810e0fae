/** The built playground, served under a path that is not the root, and a visitor's ways of using it. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { build } from 'vite';
import { launchChromium } from '../support/browsers.ts';
import { ROOT, scratchFolder } from '../support/paths.ts';
import { serveSite } from '../support/site.ts';

const BASE = 'some/folder/';

export async function startPlayground() {
  const root = scratchFolder();
  const folder = join(root, BASE);
  await build({ root: join(ROOT, 'www'), logLevel: 'error', build: { outDir: folder } });
  const [site, browser] = await Promise.all([serveSite({ root }), launchChromium()]);
  const url = site.url + BASE;

  /** A new visitor's first tab. `leave` fails if a tab threw, logged an error or asked another site for anything. */
  async function visit(hash = '', initScript) {
    const context = await browser.newContext({
      permissions: ['clipboard-read', 'clipboard-write'],
      reducedMotion: 'reduce',
    });
    const [faults, requests] = [[], []];
    context.setDefaultTimeout(60_000);
    context.on('weberror', (event) => faults.push(event.error().stack));
    context.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    context.on('request', (request) => (request.url().startsWith(url) ? requests : faults).push(request.url()));
    if (initScript) await context.addInitScript(initScript);
    const page = await context.newPage();
    await page.goto(url + hash);
    async function leave() {
      await context.close();
      assert.deepEqual(faults, []);
    }
    return { page, requests, leave };
  }

  return { url, folder, browser, visit, close: () => Promise.all([browser.close(), site.close()]) };
}

export const consoleOf = (page, name = 'Console') => page.getByRole('region', { name, exact: true });
export const promptOf = (page, name = 'Console') => page.getByLabel(`${name} command`, { exact: true });

export const go = (page, hash) => page.evaluate((hash) => location.assign(hash), hash);

/** Types a command, and gives its entry in the transcript. */
export async function send(page, line, name) {
  await promptOf(page, name).fill(line);
  await promptOf(page, name).press('Enter');
  return consoleOf(page, name).locator('.entry:not(.pushed)').last();
}

export async function replyOf(entry) {
  await entry.locator('.reply').waitFor({ state: 'attached' });
  return (await entry.locator('.line').allTextContents()).join('\n');
}

/** Types a command, and gives the text of its reply. */
export const run = async (page, line, name) => replyOf(await send(page, line, name));

/** Waits until an element in `scope` has the text. */
export const shows = (scope, text) => scope.getByText(text).first().waitFor();
