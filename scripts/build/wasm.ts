/** Compiles the engine, and leaves each variant in src/js/generated/ as redlet.wasm, wasm-text.js and glue.js. */
import { cpSync, existsSync, globSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { needClang, needWasmBindgen, needWasmTarget, WASM_TARGET } from '../setup.ts';
import { digest, readText, run, write } from '../shell.ts';
import { wasmTextModule } from './embed.ts';
import { glueFactory, glueTypes } from './glue.ts';
import { stripPanics } from './panics.ts';

export const GENERATED = 'src/js/generated';

type Mode = 'release' | 'quick';

interface Variant {
  folder: string;
  /** The file name of the raw wasm in dist/. */
  file: string;
  cargoFlags: string[];
  /** Cargo keeps one cdylib in a target folder, so variants that shared one would be compiled again on every build. */
  target: string;
}

export const VARIANTS: Variant[] = [
  { folder: GENERATED, file: 'redlet.wasm', cargoFlags: ['--all-features'], target: 'target' },
  {
    folder: `${GENERATED}/slim`,
    file: 'redlet-slim.wasm',
    cargoFlags: ['--no-default-features'],
    target: 'target/slim',
  },
];

/** Inlines what is marked `#[inline]` more, and the rest less, than opt-level "s" would: 4 kB smaller, and as fast. */
const RUSTC_FLAGS = ['-C', 'llvm-args=-inline-threshold=10'];
/** Inlining large functions, and scattering similar ones, each cost more under brotli than they save in bytes. */
const WASM_OPT = [
  ...['--one-caller-inline-max-function-size', '8', '--gufa', '-Oz', '--reorder-functions-by-name'],
  ...['--strip-debug', '--strip-producers', '--strip-target-features'],
];
/** The files that decide what is made of cargo's output. */
const RECIPE = ['scripts/build/{wasm,glue,embed,panics}.ts', 'src/js/entries/wasm-text.ts'];
const OUTPUTS = ['redlet.wasm', 'wasm-text.js', 'wasm-text.d.ts', 'glue.js', 'glue.d.ts'];

/** A quick build compiles the first variant alone, and lets it stand in for the others. */
export function buildWasm(mode: Mode): void {
  needWasmTarget();
  needWasmBindgen();
  needClang();
  const standIn = mode === 'quick' ? buildVariant(VARIANTS[0], mode) : undefined;
  const made = VARIANTS.map((variant) => standIn ?? buildVariant(variant, mode));
  VARIANTS.forEach(({ folder }, index) => {
    for (const file of OUTPUTS) cpSync(`${made[index]}/${file}`, `${folder}/${file}`);
  });
  for (const folder of globSync(`target/package/${mode}-*`)) {
    if (!made.includes(folder)) rmSync(folder, { recursive: true });
  }
}

/** Returns the folder of the outputs. It is named after their inputs, so the slow steps never run twice. */
function buildVariant({ cargoFlags, target }: Variant, mode: Mode): string {
  const flags = mode === 'release' ? [...cargoFlags, '--release', '--', ...RUSTC_FLAGS] : cargoFlags;
  run('cargo', ['rustc', '--lib', '--crate-type', 'cdylib', '--target', WASM_TARGET, '--target-dir', target, ...flags]);
  const compiled = `${target}/${WASM_TARGET}/${mode === 'release' ? 'release' : 'debug'}/redlet.wasm`;
  const folder = `target/package/${mode}-${digest([compiled, ...globSync(RECIPE).sort()])}`;
  if (OUTPUTS.every((file) => existsSync(`${folder}/${file}`))) return folder;

  run('wasm-bindgen', [compiled, '--target', 'web', '--omit-default-module-path', '--out-dir', folder]);
  const wasm = `${folder}/redlet.wasm`;
  cpSync(`${folder}/redlet_bg.wasm`, wasm);
  if (mode === 'release') {
    writeFileSync(wasm, stripPanics(readFileSync(wasm)));
    run('wasm-opt', [wasm, ...WASM_OPT, '--output', wasm]);
  }
  write(`${folder}/wasm-text.js`, wasmTextModule(readFileSync(wasm)));
  write(`${folder}/wasm-text.d.ts`, 'export const WASM_TEXT: string;\n');
  write(`${folder}/glue.js`, glueFactory(readText(`${folder}/redlet.js`)));
  write(`${folder}/glue.d.ts`, glueTypes(readText(`${folder}/redlet.d.ts`)));
  return folder;
}
