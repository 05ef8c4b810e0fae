/** In a tab, `redlet` is the package, `db` its client, and `events` what that client has emitted. */
import { after, afterEach, before } from 'node:test';
import { serveSite } from '../support/site.ts';
import { launchBrowser, until } from '../support/tabs.ts';

export async function loadPage(browser, url, entry = 'redlet') {
  const page = await browser.newPage();
  await page.goto(url);
  await importPackage(page, entry);
  return page;
}

export const importPackage = (page, entry = 'redlet') =>
  page.evaluate(async (entry) => {
    globalThis.redlet = await import(entry);
  }, entry);

export async function openIn(page, options) {
  await page.evaluate(async (options) => {
    globalThis.db = await redlet.open(options);
    globalThis.events = [];
    for (const name of ['owner', 'gap', 'reset', 'message', 'pmessage', 'end']) {
      db.on(name, (...args) => events.push([name, ...args].join(' ')));
    }
    db.on('error', (error) => events.push(`error ${error.code}`));
  }, options);
  return page;
}

/** Starts a browser and a site for the tests of one suite. Each test's tabs are closed after it. */
export function useBrowser(browserName, siteOptions) {
  const suite = {
    page: async (entry) => loadPage(suite.browser, suite.site.url, entry),
    tab: async (name, options = {}) => openIn(await suite.page(), { name, ...options }),
  };
  before(async () => {
    [suite.browser, suite.site] = await Promise.all([launchBrowser(browserName), serveSite(siteOptions)]);
  });
  afterEach(async () => {
    const [, ...pages] = await suite.browser.pages();
    await Promise.all(pages.map((page) => page.close()));
  });
  after(() => Promise.all([suite.browser?.close(), suite.site?.close()]));
  return suite;
}

/** The reply, or the code or message of the error. */
export const call = (page, ...args) =>
  page.evaluate((args) => db.call(...args).catch((error) => `${error.name} ${error.code ?? error.message}`), args);

export const emitted = (page, event) =>
  until(`'${event}' is emitted`, () => page.evaluate((event) => events.includes(event), event));

export const waitsInEngine = (page, count) =>
  until(`${count} calls wait`, async () =>
    (await call(page, 'INFO', 'clients')).includes(`blocked_clients:${count}\r`),
  );

/** Runs one request on a database's records, as other code of the origin could. `make` gets the object store. */
export const onRecords = (page, name, make, argument) =>
  page.evaluate(
    async (name, source, argument) => {
      const opening = indexedDB.open(`redlet:${name}`);
      opening.onupgradeneeded = () => opening.result.createObjectStore('records');
      await new Promise((resolve) => opening.addEventListener('success', resolve));
      const transaction = opening.result.transaction('records', 'readwrite');
      const request = new Function(`return ${source}`)()(transaction.objectStore('records'), argument);
      await new Promise((resolve) => transaction.addEventListener('complete', resolve));
      opening.result.close();
      return request?.result?.map?.((item) => (item.toBase64 ? item.toBase64() : item));
    },
    name,
    `${make}`,
    argument,
  );

/** Each record but the reserve, as its key and its bytes in base64. */
export async function readRecords(page, name) {
  const keys = await onRecords(page, name, (records) => records.getAllKeys(IDBKeyRange.lowerBound(1)));
  const values = await onRecords(page, name, (records) => records.getAll(IDBKeyRange.lowerBound(1)));
  return keys.map((key, index) => [key, values[index]]);
}

export const writeRecords = (page, name, entries) =>
  onRecords(
    page,
    name,
    (records, entries) => {
      for (const [key, value] of entries) records.put(Uint8Array.fromBase64(value), key);
    },
    entries,
  );
