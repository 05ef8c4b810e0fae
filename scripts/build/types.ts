/**
 * Declarations are emitted once, as CommonJS, in dist/cjs/types/. An ES module may import those but not the
 * other way round, so the entries of both formats re-export the one set.
 */
import { cpSync } from 'node:fs';
import { run, write } from '../shell.ts';
import { ENTRIES, ESM_ENTRIES } from './bundle.ts';
import { GENERATED } from './wasm.ts';

export function emitTypes(): void {
  run('tsc', ['--project', 'src/js']);
  cpSync(`${GENERATED}/glue.d.ts`, 'dist/cjs/types/generated/glue.d.ts');
  for (const name of ENTRIES) write(`dist/cjs/${name}.d.ts`, `export * from './types/entries/${name}.js';\n`);
  for (const name of [...ENTRIES, ...ESM_ENTRIES]) {
    write(`dist/${name}.d.ts`, `export * from './cjs/types/entries/${name}.js';\n`);
  }
}
