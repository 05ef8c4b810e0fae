/** Rust source to an installed package: generate, compile, bundle, declare, pack. */
import { cpSync, mkdirSync, rmSync } from 'node:fs';
import { generateFromDeclarations } from '../generate/index.ts';
import { capture, run, write } from '../shell.ts';
import { bundle } from './bundle.ts';
import { notices } from './notices.ts';
import { emitTypes } from './types.ts';
import { buildWasm } from './wasm.ts';

export interface BuildOptions {
  /** `quick` is one unoptimised build; `keep` reuses the last one, and runs no cargo. */
  wasm: 'release' | 'quick' | 'keep';
  types: boolean;
}

const INSTALLED = 'pkg-tests/node_modules/redlet';

export async function buildPackage({ wasm, types }: BuildOptions): Promise<void> {
  if (wasm !== 'keep') {
    buildWasm(wasm);
    generateFromDeclarations();
  }
  rmSync('dist', { recursive: true, force: true });
  await bundle();
  if (types) emitTypes();
  if (wasm === 'release') write('dist/NOTICES.md', notices());
  install();
}

/** Copies the package to where the tests and benchmarks import it from. */
function install(): void {
  rmSync(INSTALLED, { recursive: true, force: true });
  for (const path of ['package.json', 'dist']) cpSync(path, `${INSTALLED}/${path}`, { recursive: true });
}

/** Packs what was built, and replaces the tests' copy with the tarball's contents. */
export function installTarball(): void {
  const packed = capture('npm', ['pack', '--ignore-scripts', '--silent', '--pack-destination', 'target']);
  rmSync(INSTALLED, { recursive: true });
  mkdirSync(INSTALLED);
  run('tar', ['-xzf', `target/${packed.trim()}`, '-C', INSTALLED, '--strip-components=1']);
}
