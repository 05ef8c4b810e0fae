/** Compiles the engine, and leaves each variant in src/js/generated/ as redlet.wasm, wasm-text.js and glue.js. */
import { cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { needWasmBindgen, needWasmTarget, WASM_TARGET } from '../setup.ts';
import { digest, readText, run, write } from '../shell.ts';
import { wasmTextModule } from './embed.ts';
import { glueFactory, glueTypes } from './glue.ts';

export const GENERATED = 'src/js/generated';

interface Variant {
  name: string;
  folder: string;
  /** The file name of the raw wasm in dist/. */
  file: string;
  cargoFlags: string[];
}

export const VARIANTS: Variant[] = [
  { name: 'full', folder: GENERATED, file: 'redlet.wasm', cargoFlags: ['--all-features'] },
  { name: 'slim', folder: `${GENERATED}/slim`, file: 'redlet-slim.wasm', cargoFlags: ['--no-default-features'] },
];

const WASM_OPT = ['-O3', '--converge', '--strip-debug', '--strip-producers', '--strip-target-features'];
const OUTPUTS = ['redlet.wasm', 'wasm-text.js', 'wasm-text.d.ts', 'glue.js', 'glue.d.ts'];

/** A quick build compiles the first variant alone, and lets it stand in for the others. */
export function buildWasm(mode: 'release' | 'quick'): void {
  needWasmTarget();
  needWasmBindgen();
  const standIn = mode === 'quick' ? buildVariant(VARIANTS[0], false) : undefined;
  for (const variant of VARIANTS) {
    const made = standIn ?? buildVariant(variant, true);
    for (const file of OUTPUTS) cpSync(`${made}/${file}`, `${variant.folder}/${file}`);
  }
}

/** Returns the folder of the outputs. The steps after cargo are skipped when their input is as last time. */
function buildVariant(variant: Variant, release: boolean): string {
  const profile = release ? 'release' : 'debug';
  const folder = `target/package/${variant.name}-${profile}`;
  const flags = [...variant.cargoFlags, ...(release ? ['--release'] : [])];
  run('cargo', ['rustc', '--lib', '--crate-type', 'cdylib', '--target', WASM_TARGET, ...flags]);
  const compiled = `target/${WASM_TARGET}/${profile}/redlet.wasm`;
  const stamp = digest([compiled, 'scripts/build/wasm.ts', 'scripts/build/glue.ts', 'scripts/build/embed.ts']);
  if (existsSync(`${folder}/${stamp}`)) return folder;

  rmSync(folder, { recursive: true, force: true });
  run('wasm-bindgen', [compiled, '--target', 'web', '--omit-default-module-path', '--out-dir', folder]);
  const wasm = `${folder}/redlet.wasm`;
  if (release) run('wasm-opt', [`${folder}/redlet_bg.wasm`, ...WASM_OPT, '--output', wasm]);
  else cpSync(`${folder}/redlet_bg.wasm`, wasm);
  write(`${folder}/wasm-text.js`, wasmTextModule(readFileSync(wasm)));
  write(`${folder}/wasm-text.d.ts`, 'export const WASM_TEXT: string;\n');
  write(`${folder}/glue.js`, glueFactory(readText(`${folder}/redlet.js`)));
  write(`${folder}/glue.d.ts`, glueTypes(readText(`${folder}/redlet.d.ts`)));
  write(`${folder}/${stamp}`, '');
  return folder;
}
