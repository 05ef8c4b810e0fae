/** Named databases in Chromium, with IndexedDB on disk, beside idb-keyval, Dexie and PGlite. */
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import type { Page } from 'puppeteer-core';
import { ROOT } from '../../support/paths.ts';
import { serveSite } from '../../support/site.ts';
import { launchBrowser, pause } from '../../support/tabs.ts';
import { median } from '../measure.ts';
import type * as InPage from '../named-page.ts';
import { isChosen, limitTarget, printTable, speedTarget } from '../report.ts';

const IMPORTS = { redlet: '/redlet/index.js', '@electric-sql/pglite/worker': '/worker/index.js' };
const PGLITE_WORKER = `import { PGlite } from '/index.js';
import { worker } from '/worker/index.js';
worker({ init: ({ dataDir }) => new PGlite(dataDir) });`;

const { outputFiles } = await build({
  entryPoints: [join(import.meta.dirname, '../named-page.ts')],
  external: Object.keys(IMPORTS),
  bundle: true,
  format: 'esm',
  write: false,
});
const site = await serveSite({
  root: join(ROOT, 'node_modules/@electric-sql/pglite/dist'),
  files: {
    '/index.html': `<!doctype html><script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`,
    '/bench.js': outputFiles[0].text,
    '/pglite-worker.js': PGLITE_WORKER,
  },
});
const browser = await launchBrowser('chromium');

type Functions = typeof InPage;

async function newTab(): Promise<Page> {
  const page = await browser.newPage();
  await page.goto(site.url);
  return page;
}

function inTab<Name extends keyof Functions>(page: Page, name: Name, ...args: Parameters<Functions[Name]>) {
  const source = `import('/bench.js').then((bench) => bench.${name}(...${JSON.stringify(args)}))`;
  return page.evaluate(source) as ReturnType<Functions[Name]>;
}

/** Runs a case in a tab of its own. With `owner`, another tab owns the database. */
async function measure<Name extends 'writes' | 'bursts' | 'reads'>(name: Name, owner: 'this tab' | 'another tab') {
  const [first, second] = [await newTab(), await newTab()];
  const database = `${name} ${owner}`;
  if (owner === 'another tab') await inTab(first, 'hold', database);
  const times = (await inTab<'writes' | 'bursts' | 'reads'>(second, name, database)) as Record<string, number>;
  await Promise.all([first.close(), second.close()]);
  const micros = Object.entries(times).map(([contender, ns]) => [contender, ns / 1000]);
  rows.push({ case: `${CALLS[name]}, owner is ${owner}`, ...Object.fromEntries(micros) });
  return (peer: string) => times[peer] / times.Redlet;
}

/** The median time for which a second tab goes unanswered, as each owner in turn is closed or paused. */
async function takeover(product: 'Redlet' | 'PGlite', fault: 'closed' | 'paused'): Promise<number> {
  const times: number[] = [];
  let owner = await newTab();
  await inTab(owner, 'join', product, fault, 10_000);
  for (let round = 0; round < 3; round++) {
    const heir = await newTab();
    await inTab(heir, 'join', product, fault, 0);
    const outage = inTab(heir, 'outage');
    await sleep(300);
    const resume = fault === 'paused' ? await pause(owner) : await owner.close();
    // PGlite now and then never answers the call that was in flight. That round does not count against it.
    const time = await Promise.race([outage, sleep(15_000, undefined, { ref: false })]);
    if (time !== undefined) times.push(time);
    else if (product === 'Redlet') throw new Error('A call went unanswered');
    await resume?.().then(() => owner.close());
    owner = heir;
  }
  await owner.close();
  return median(times);
}

const CALLS = { writes: 'One awaited write', bursts: '1,000 writes at once', reads: 'One awaited read' };
const rows: Record<string, string | number>[] = [];
const waits: Record<string, string | number>[] = [];

try {
  if (isChosen('writes')) {
    speedTarget(
      'Named: one awaited write, against idb-keyval',
      0.9,
      (await measure('writes', 'this tab'))('idb-keyval'),
    );
    await measure('writes', 'another tab');
  }
  if (isChosen('bursts')) {
    const [here, there] = [await measure('bursts', 'this tab'), await measure('bursts', 'another tab')];
    speedTarget("Named: 1,000 writes at once, against idb-keyval's set", 30, here('idb-keyval'));
    speedTarget("Named: 1,000 writes at once, against idb-keyval's setMany", 5, here('idb-keyval, setMany'));
    speedTarget("Named: 1,000 writes from another tab, against idb-keyval's set", 20, there('idb-keyval'));
  }
  if (isChosen('reads')) {
    speedTarget('Named: awaited reads, against idb-keyval', 100, (await measure('reads', 'this tab'))('idb-keyval'));
    await measure('reads', 'another tab');
  }
  if (isChosen('reopening')) {
    const times = await inTab(await newTab(), 'reopening', 'reopening', 100_000);
    const cold = await inTab(await newTab(), 'reopen', 'reopening', 100_000);
    waits.push(
      { case: 'Reopening 100,000 keys', ...times },
      { case: 'The same, as the first open() of a page', Redlet: cold },
    );
    speedTarget('Named: reopening 100,000 keys, against getAll', 3, times.getAll / times.Redlet);
  }
  if (isChosen('takeover')) {
    const [Redlet, PGlite] = [await takeover('Redlet', 'closed'), await takeover('PGlite', 'closed')];
    waits.push({ case: 'Takeover with 10,000 keys, owner closed', Redlet, PGlite });
    speedTarget('Named: takeover with 10,000 keys, against PGlite', 5, PGlite / Redlet);
  }
  if (isChosen('frozen')) {
    const Redlet = await takeover('Redlet', 'paused');
    waits.push({ case: 'Takeover with 10,000 keys, owner frozen without warning', Redlet });
    limitTarget('Named: takeover from a frozen owner', 5000, Redlet, ' ms');
  }
  if (isChosen('pauses')) {
    const { snapshot, load } = await inTab(await newTab(), 'pauses', 'pauses', 1_000_000);
    waits.push({ case: 'Longest pause in a snapshot of 1,000,000 keys, with writes', Redlet: snapshot });
    waits.push({ case: 'Longest pause while they load', Redlet: load });
    limitTarget('Named: longest pause in a snapshot of 1,000,000 keys', 50, snapshot, ' ms');
  }
  printTable(`Named databases in ${await browser.version()}, µs`, rows);
  printTable('Named databases, ms', waits);
} finally {
  await Promise.all([browser.close(), site.close()]);
}
