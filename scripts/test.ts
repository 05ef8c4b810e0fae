/** The steps of `npm test`. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { installTarball } from './build/index.ts';
import { currentReference, REFERENCE } from './generate/index.ts';
import { WASM_TARGET } from './setup.ts';
import { heading, readText, run, TaskError } from './shell.ts';
import { printSizes } from './sizes.ts';

/** The build has already checked src/js, while it emitted the declarations that the others need. */
const TYPESCRIPT_PROJECTS = ['.', 'pkg-tests', 'www', 'examples'];

/** Needs a build with types. */
export function lint(): void {
  heading('Formatting, lints and types');
  run('cargo', ['fmt', '--check']);
  run('biome', ['check', '--error-on-warnings']);
  for (const project of TYPESCRIPT_PROJECTS) run('tsc', ['--project', project]);
  if (readText(REFERENCE) !== currentReference()) throw new TaskError(`${REFERENCE} is stale. Run: npm run docs`);
  run('cargo', ['clippy', '--all-targets', '--', '--deny', 'warnings']);
  run('cargo', ['clippy', '--all-features', '--target', WASM_TARGET, '--', '--deny', 'warnings']);
}

function testRust(): void {
  heading('Rust tests');
  run('cargo', ['test', '--all-features']);
  heading('The wasm binding');
  run('cargo', ['test', '--all-features', '--lib', '--target', WASM_TARGET, 'web::']);
}

/** The engine's own tests once more, now against the 32-bit build that ships. */
async function testEngineOverSocket(): Promise<void> {
  heading('Transcripts and fuzzer against `redlet serve`');
  const folder = mkdtempSync(join(tmpdir(), 'redlet-'));
  const socket = join(folder, 'redlet.sock');
  const server = spawn('node', ['dist/cli.js', 'serve', '--socket', socket], { stdio: ['ignore', 'pipe', 'inherit'] });
  try {
    await once(server.stdout, 'readable');
    const env = { ...process.env, REDLET_SOCKET: socket };
    run('cargo', ['test', '--all-features', '--test', 'engine', '--', '--test-threads=1'], { env });
  } finally {
    server.kill();
    rmSync(folder, { recursive: true });
  }
}

function testPackage(): void {
  heading('The packed package');
  // One file at a time: most start a browser or a server, and some measure how long a takeover lasts.
  run('node', ['--test', '--test-concurrency=1', '--test-timeout=600000', 'pkg-tests/**/*.test.{js,ts}']);
}

/** Needs a build with types. */
export async function testAll(): Promise<void> {
  lint();
  testRust();
  installTarball();
  await testEngineOverSocket();
  testPackage();
  heading('Download sizes');
  printSizes();
}
