/** A user's project outside the checkout, and the README's first example in the forms that consumers need. */
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ROOT, scratchFolder } from '../support/paths.ts';

// A child that inherits the test runner's context would report to it, and not print.
const { NODE_TEST_CONTEXT, ...env } = process.env;

export const exec = (program, args, cwd) => promisify(execFile)(program, args, { cwd, env });
export const tool = (name) => join(ROOT, 'node_modules/.bin', name);

const source = /```js\n(.*?)```/s.exec(readFileSync(join(ROOT, 'README.md'), 'utf8'))[1];
const IMPORT = /^import (\{.*\}) from ('.*');$/gm;
const imports = source.match(IMPORT).join('\n');
const asFunction = `async function example(console) {${source.replace(IMPORT, '')}}`;

export const example = {
  /** As it stands. */
  source,
  /** These two define `example(console)`, for places with no top-level await. */
  withImport: `${imports}\n${asFunction}\n`,
  withRequire: `${imports.replace(IMPORT, 'const $1 = require($2);')}\n${asFunction}\n`,
  /** What it must log: each `console.log(…);` is followed by a comment that holds the value. */
  logs: [...source.matchAll(/console\.log\(.*\); +\/\/ (.*)/g)].map(([, value]) => new Function(`return ${value}`)()),
};
if (example.logs.length === 0) throw new Error("The README's first example logs nothing that can be checked");

export async function pack() {
  const folder = scratchFolder();
  const { stdout } = await exec('npm', ['pack', '--ignore-scripts', '--silent', '--pack-destination', folder], ROOT);
  return join(folder, stdout.trim());
}

/** Makes a project of `files`, and runs `npm install` in it. */
export async function createProject(files, ...installArgs) {
  const folder = scratchFolder();
  for (const [name, text] of Object.entries({ 'package.json': '{}', ...files }))
    writeFileSync(join(folder, name), text);
  await exec('npm', ['install', '--no-audit', '--no-fund', ...installArgs], folder);
  return folder;
}
