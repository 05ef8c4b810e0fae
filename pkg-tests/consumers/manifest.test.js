import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import manifest from 'redlet/package.json' with { type: 'json' };
import { encodeWasmText } from '../../scripts/build/embed.ts';
import { decodeWasmText } from '../../src/js/entries/wasm-text.ts';
import { exec, pack, tool } from './project.js';

const tarball = await pack();
const wasmExports = Object.keys(manifest.exports).filter((path) => path.endsWith('.wasm'));

test('publint finds nothing', async () => {
  assert.match((await exec(tool('publint'), ['run', tarball, '--strict', '--level=warning'])).stdout, /All good/);
});

test('Are the Types Wrong finds nothing', async () => {
  const { stdout } = await exec(tool('attw'), [tarball, '--exclude-entrypoints', ...wasmExports]);
  assert.match(stdout, /No problems found/);
});

test('there is no install script and no required dependency', () => {
  assert.deepEqual(
    Object.keys(manifest.scripts).filter((name) => name.endsWith('install')),
    [],
  );
  assert.equal(manifest.dependencies, undefined);
  for (const peer in manifest.peerDependencies) assert.equal(manifest.peerDependenciesMeta[peer].optional, true);
});

for (const path of wasmExports) {
  test(`${path} can be passed to open()`, async () => {
    const wasm = await WebAssembly.compile(readFileSync(new URL(import.meta.resolve(`redlet/${path.slice(2)}`))));
    const { open } = await import(path.includes('slim') ? 'redlet/slim' : 'redlet');
    assert.equal(await (await open({ wasm })).ping(), 'PONG');
  });
}

test('every byte survives embedding, as ASCII that needs no escape', () => {
  const bytes = Uint8Array.from({ length: 2000 }, (_, i) => (i < 256 ? i : (i * i) >> 3));
  const text = encodeWasmText(bytes);
  assert.match(text, /^[ -~]+$/);
  assert.doesNotMatch(text, /["'`\\<$]/);
  assert.deepEqual(decodeWasmText(text), bytes);
});
