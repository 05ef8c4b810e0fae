/**
 * Runs each suite in a process of its own, then lists the targets with what was measured.
 *
 *     npm run bench                      every suite
 *     npm run bench -- commands hash     one suite, and words that choose among its cases
 */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { printTable, type Target } from './report.ts';

const folder = join(import.meta.dirname, 'suites');
const known = readdirSync(folder).map((file) => file.replace(/\.ts$/, ''));
const [asked, ...words] = process.argv.slice(2);
if (asked && !known.includes(asked)) throw new Error(`There is no suite '${asked}'. There are: ${known.join(', ')}`);

console.log(`Node ${process.versions.node}, ${cpus().length} cores of ${cpus()[0].model}`);
const targets: Target[] = [];
for (const suite of asked ? [asked] : known) {
  const child = fork(join(folder, `${suite}.ts`), words, { execArgv: ['--expose-gc'] });
  child.on('message', (target) => targets.push(target as Target));
  const [code] = await once(child, 'close');
  if (code !== 0) process.exitCode = 1;
}
printTable(
  'Targets',
  targets.map(({ what, goal, measured, met }) => ({ what, goal, measured, '': met ? 'met' : 'MISSED' })),
);
