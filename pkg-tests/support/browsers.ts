/** Starts the machine's own browsers, headless. Playwright drives Chromium; only Puppeteer drives a stock Firefox. */
import { type Browser, type BrowserContext, chromium } from 'playwright-core';
import type { Browser as Firefox } from 'puppeteer-core';
import { findProgram } from './paths.ts';

export const chromiumPath = (): string => findProgram('REDLET_CHROMIUM', ['chromium', 'chromium-browser']);
export const firefoxPath = (): string => findProgram('REDLET_FIREFOX', ['firefox-esr', 'firefox']);

const chromiumOptions = (args: string[]) => ({
  executablePath: chromiumPath(),
  args: ['--disable-gpu', '--disable-quic', ...args],
});

/** Each `newContext()` is a private profile, whose IndexedDB is in memory. */
export function launchChromium(args: string[] = []): Promise<Browser> {
  return chromium.launch(chromiumOptions(args));
}

/** Chromium with IndexedDB on disk, in `profile`, where a later launch finds it again. */
export function launchChromiumProfile(profile: string, args: string[] = []): Promise<BrowserContext> {
  return chromium.launchPersistentContext(profile, chromiumOptions(args));
}

/** With no `profile`, Firefox gets a temporary one. */
export async function launchFirefox(profile?: string): Promise<Firefox> {
  const { launch } = await import('puppeteer-core');
  return launch({ browser: 'firefox', executablePath: firefoxPath(), userDataDir: profile, timeout: 180_000 });
}
