/**
 * Declarations are emitted once, as CommonJS, in dist/cjs/types/. An ES module may import those but not the
 * other way round, so the entries of both formats re-export the one set.
 */
import { appendFileSync, cpSync } from 'node:fs';
import { run, write } from '../shell.ts';
import { ENTRIES, ESM_ENTRIES } from './bundle.ts';
import { GENERATED } from './wasm.ts';

/** Lets the declarations compile in a project that has neither the DOM library nor the newest ES one. */
const PLATFORM = `/// <reference lib="esnext.disposable" />
declare namespace WebAssembly {
  interface Module {}
  interface Memory {}
  interface Table {}
}
`;

const entryTypes = (types: string, name: string) =>
  `/// <reference path="${types}/platform.d.ts" />\nexport * from '${types}/entries/${name}.js';\n`;

export function emitTypes(): void {
  run('tsc', ['--project', 'src/js']);
  cpSync(`${GENERATED}/glue.d.ts`, 'dist/cjs/types/generated/glue.d.ts');
  write('dist/cjs/types/platform.d.ts', PLATFORM);
  for (const name of ENTRIES) write(`dist/cjs/${name}.d.ts`, entryTypes('./types', name));
  for (const name of [...ENTRIES, ...ESM_ENTRIES]) write(`dist/${name}.d.ts`, entryTypes('./cjs/types', name));
  // `export *` leaves out a default export, and this entry's CommonJS module is its class.
  appendFileSync('dist/ioredis.d.ts', "export { Redis as default } from './cjs/types/entries/ioredis.js';\n");
  write('dist/cjs/ioredis.d.ts', "import { Redis } from './types/entries/ioredis.js';\nexport = Redis;\n");
}
