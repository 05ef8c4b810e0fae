/** Bundles src/js as ES modules in dist/ and as CommonJS in dist/cjs/. Entries share chunks, and so share classes. */
import { chmodSync, cpSync } from 'node:fs';
import { resolve } from 'node:path';
import { build, type Plugin } from 'rolldown';
import { write } from '../shell.ts';
import { VARIANTS } from './wasm.ts';

/** Files of src/js/entries/ that are built in both formats. package.json's `exports` gives them their public names. */
export const ENTRIES = ['index', 'slim', 'commands', 'cache', 'cloudflare', 'node', 'ioredis', 'recipes'];

/** Those that are ES modules alone. */
export const ESM_ENTRIES = ['workerd', 'slim-workerd', 'cloudflare-workerd', 'cli'];

/** Jest's jsdom hides these globals. Bundlers take the ES modules, so only Node reads the CommonJS. */
const CJS_GLOBALS = 'const { TextDecoder, TextEncoder } = require("node:util");';

/** A Worker imports the raw wasm as a module, so that import stays, and points at the file in dist/. */
const keepWasmImports: Plugin = {
  name: 'keep-wasm-imports',
  resolveId: {
    filter: { id: /\.wasm$/ },
    handler(id, importer) {
      const folder = resolve(importer!, '..', id, '..');
      const variant = VARIANTS.find((variant) => resolve(variant.folder) === folder)!;
      return { id: `./${variant.file}`, external: 'absolute' };
    },
  },
};

/**
 * As in ioredis itself, the CommonJS module is the class. It can stand in for ioredis under `jest.mock`, so it must ask
 * Jest for the real one.
 */
const standInForIoredis: Plugin = {
  name: 'stand-in-for-ioredis',
  renderChunk(code, { name }, { format }) {
    if (name !== 'ioredis' || format !== 'cjs') return null;
    const unmocked = code.replace(
      /require(?=\("ioredis)/g,
      '(typeof jest === "object" ? jest.requireActual : require)',
    );
    return `${unmocked}\nmodule.exports = exports.Redis;\n`;
  },
};

function bundleAs(format: 'esm' | 'cjs', dir: string, entries: string[]) {
  return build({
    input: Object.fromEntries(entries.map((name) => [name, `src/js/entries/${name}.ts`])),
    external: /^(node:|cloudflare:|ioredis)/,
    platform: 'neutral',
    plugins: [keepWasmImports, standInForIoredis],
    transform: { target: 'es2022' },
    output: {
      format,
      dir,
      chunkFileNames: 'chunk-[name].js',
      exports: 'named',
      minifyInternalExports: false,
      intro: format === 'cjs' ? CJS_GLOBALS : '',
    },
  });
}

export async function bundle(): Promise<void> {
  await Promise.all([bundleAs('esm', 'dist', [...ENTRIES, ...ESM_ENTRIES]), bundleAs('cjs', 'dist/cjs', ENTRIES)]);
  chmodSync('dist/cli.js', 0o755);
  write('dist/cjs/package.json', '{ "type": "commonjs" }\n');
  for (const { folder, file } of VARIANTS) cpSync(`${folder}/redlet.wasm`, `dist/${file}`);
}
