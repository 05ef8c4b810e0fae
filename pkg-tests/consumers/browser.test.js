import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { promisify } from 'node:util';
import * as esbuild from 'esbuild';
import * as vite from 'vite';
import webpack from 'webpack';
import { launchChromium, launchFirefox } from '../support/browsers.ts';
import { serveSite } from '../support/site.ts';
import { createProject, example, pack } from './project.js';

// No page names a charset, so a classic script is read as Windows-1252.
const page = (scripts) => `<!doctype html><link rel="icon" href="data:,">
<script>logs = []; console.log = (value) => logs.push(value); onerror = (message) => (failure = message);
onunhandledrejection = ({ reason }) => (failure = String(reason));</script>${scripts}`;

const root = await createProject(
  {
    'main.mjs': example.source,
    'wrapped.js': `${example.withImport} example(console);`,
    'required.js': `${example.withRequire} example(console);`,
    'index.html': page('<script type="module" src="/main.mjs"></script>'),
    'classic.html': page('<script src="/dist/main.js"></script>'),
    'plain.html': page(`<script type="importmap">{"imports":{"redlet":"/node_modules/redlet/dist/index.js"}}</script>
      <script type="module" src="/main.mjs"></script>`),
  },
  await pack(),
);
const chromium = await launchChromium();
const site = await serveSite({ root });
after(() => Promise.all([chromium.close(), site.close()]));

async function expectExample(url, browser = chromium) {
  const tab = await browser.newPage();
  await tab.goto(url);
  await tab.waitForFunction(`globalThis.failure || logs.length >= ${example.logs.length}`);
  assert.deepEqual(await tab.evaluate('globalThis.failure ?? logs'), example.logs);
  await tab.close();
}

test('a plain module script, in Chromium', () => expectExample(`${site.url}plain.html`));

test('a plain module script, in Firefox', async (t) => {
  const firefox = await launchFirefox();
  t.after(() => firefox.close());
  await expectExample(`${site.url}plain.html`, firefox);
});

test("Vite's development server", async (t) => {
  const server = await vite.createServer({ root, logLevel: 'error', server: { host: '127.0.0.1', port: 0 } });
  t.after(() => server.close());
  await server.listen();
  await expectExample(server.resolvedUrls.local[0]);
});

test("Vite's build", async (t) => {
  await vite.build({ root, logLevel: 'error' });
  const built = await serveSite({ root: join(root, 'dist') });
  t.after(() => built.close());
  await expectExample(built.url);
});

for (const entry of ['./main.mjs', './required.js']) {
  test(`webpack, from ${entry}`, async () => {
    const output = { path: join(root, 'dist') };
    const stats = await promisify(webpack)({ context: root, entry, output, mode: 'production', performance: false });
    assert.deepEqual([...stats.compilation.errors, ...stats.compilation.warnings], []);
    await expectExample(`${site.url}classic.html`);
  });
}

for (const entry of ['wrapped.js', 'required.js']) {
  test(`esbuild, from ${entry}`, async () => {
    const options = { absWorkingDir: root, entryPoints: [entry], outfile: 'dist/main.js', bundle: true, minify: true };
    assert.deepEqual((await esbuild.build(options)).warnings, []);
    await expectExample(`${site.url}classic.html`);
  });
}
