/** What a browser downloads for each build: the entry point with all that it imports, minified and compressed. */
import { readFileSync } from 'node:fs';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';

const DOWNLOADS = [
  { name: 'redlet', entry: 'dist/index.js', wasm: 'dist/redlet.wasm', budget: 280 },
  { name: 'redlet/slim', entry: 'dist/slim.js', wasm: 'dist/redlet-slim.wasm', budget: 175 },
];

const kilobytes = (bytes: Uint8Array) => Math.round(bytes.length / 100) / 10;

export function measureSizes() {
  return DOWNLOADS.map(({ name, entry, wasm, budget }) => {
    const { outputFiles } = buildSync({
      entryPoints: [entry],
      bundle: true,
      minify: true,
      format: 'esm',
      write: false,
    });
    const [{ contents }] = outputFiles;
    return {
      build: name,
      wasm: kilobytes(readFileSync(wasm)),
      minified: kilobytes(contents),
      gzip: kilobytes(gzipSync(contents, { level: 9 })),
      brotli: kilobytes(brotliCompressSync(contents)),
      budget,
    };
  });
}

export function printSizes(): void {
  console.log('In kB; the budget is for brotli.');
  console.table(measureSizes());
}
