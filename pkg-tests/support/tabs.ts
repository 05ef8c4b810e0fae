/**
 * A browser with a profile on disk, whose tabs can be closed, crashed and frozen. Puppeteer drives
 * both kinds, as a page under Playwright cannot be frozen.
 */
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Browser, launch, type Page } from 'puppeteer-core';
import { chromiumPath, launchFirefox } from './browsers.ts';
import { scratchFolder } from './paths.ts';

export type BrowserName = 'chromium' | 'firefox';

/** Generous, as the machine may be busy: tests wait on conditions, and fail only when one never comes. */
const PATIENCE_MS = 120_000;

export function launchBrowser(name: BrowserName, profile = scratchFolder(), args: string[] = []): Promise<Browser> {
  if (name === 'firefox') return launchFirefox(profile);
  return launch({
    executablePath: chromiumPath(),
    userDataDir: profile,
    args: ['--no-sandbox', '--disable-gpu', '--disable-quic', ...args],
  });
}

/** Ends the browser's whole process group, with no chance to save anything. */
export async function killBrowser(browser: Browser): Promise<void> {
  const child = browser.process()!;
  const exited = once(child, 'exit');
  process.kill(-child.pid!, 'SIGKILL');
  await exited;
}

export async function until<T>(what: string, condition: () => T | Promise<T>): Promise<NonNullable<T>> {
  for (const end = Date.now() + PATIENCE_MS; Date.now() < end; await sleep(20)) {
    const result = await condition();
    if (result) return result;
  }
  throw new Error(`Gave up waiting until ${what}`);
}

/** Gives a function that ends the page's process at once, even while a script runs in it. */
export async function prepareCrash(page: Page): Promise<() => Promise<void>> {
  const session = await page.createCDPSession();
  return async () => {
    const crashed = new Promise((resolve) => page.once('error', resolve));
    session.send('Page.crash').catch(() => {});
    await crashed;
    await page.close();
  };
}

/** Stops a page with no warning, so that it keeps its locks. Gives a function that lets it go on. */
export async function pause(page: Page): Promise<() => Promise<void>> {
  const session = await page.createCDPSession();
  await session.send('Debugger.enable');
  const paused = new Promise((resolve) => session.once('Debugger.paused', resolve));
  await session.send('Debugger.pause');
  // An idle page stops only at its next statement.
  session.send('Runtime.evaluate', { expression: '0' }).catch(() => {});
  await paused;
  return async () => {
    await session.send('Debugger.disable');
    await session.detach();
  };
}

/** Freezes a page as the browser does one in the background. Gives a function that resumes it. */
export async function freeze(page: Page): Promise<() => Promise<void>> {
  const session = await page.createCDPSession();
  await page.evaluate("globalThis.froze = false; document.addEventListener('freeze', () => (froze = true))");
  await session.send('Page.setWebLifecycleState', { state: 'frozen' });
  await until(
    'the page freezes',
    async () => (await session.send('Runtime.evaluate', { expression: 'froze' })).result.value,
  );
  return async () => {
    await session.send('Page.setWebLifecycleState', { state: 'active' });
    await session.detach();
  };
}
