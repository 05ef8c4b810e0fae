import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

export const ROOT = join(import.meta.dirname, '../..');

/** The package under test, as the build installed it. */
export const PACKAGE = join(ROOT, 'pkg-tests/node_modules/redlet');

/** A new folder outside the checkout, removed when the process ends. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'redlet-'));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

/** The program that an environment variable names, or else the first of `names` on the PATH. */
export function findProgram(variable: string, names: string[]): string {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const candidates = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  const found = process.env[variable] ?? candidates.find((path) => existsSync(path));
  if (!found) throw new Error(`${names[0]} is not on the PATH. Run "npm test", which installs it, or set ${variable}.`);
  return found;
}
