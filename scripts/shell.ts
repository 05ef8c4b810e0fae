/** Running programs and writing files. Paths are relative to the checkout, where main.ts puts the process. */
import { type SpawnSyncOptions, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, resolve } from 'node:path';

/** A failure whose message says all that the user needs, so no stack is printed. */
export class TaskError extends Error {}

/** Runs a program on this terminal, and throws if it fails. */
export function run(program: string, args: string[], options: SpawnSyncOptions = {}): string {
  const { status, error, stdout } = spawnSync(program, args, { stdio: 'inherit', maxBuffer: 1 << 28, ...options });
  if (status !== 0) throw new TaskError(`Failed: ${program} ${args.join(' ')}${error ? ` (${error.message})` : ''}`);
  return String(stdout ?? '');
}

/** Runs a program and returns what it printed. */
export function capture(program: string, args: string[]): string {
  return run(program, args, { stdio: ['ignore', 'pipe', 'inherit'] });
}

/** What a program prints, or `undefined` if it is absent or fails. */
export function probe(program: string, args: string[]): string | undefined {
  const { status, stdout } = spawnSync(program, args, { encoding: 'utf8' });
  return status === 0 ? stdout : undefined;
}

export function addToPath(folder: string): void {
  process.env.PATH = resolve(folder) + delimiter + process.env.PATH;
}

export const readText = (path: string): string => readFileSync(path, 'utf8');

/** Writes a file, and the folders above it. */
export function write(path: string, contents: string | Uint8Array): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, contents);
}

/** Changes when any of the files does. */
export function digest(paths: string[]): string {
  const hash = createHash('sha256');
  for (const path of paths) hash.update(path).update(readFileSync(path));
  return hash.digest('hex').slice(0, 16);
}

export function heading(text: string): void {
  console.error(`\n== ${text}`);
}
