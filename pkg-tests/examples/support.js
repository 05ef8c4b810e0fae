import { cpSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { PACKAGE, ROOT, scratchFolder } from '../support/paths.ts';

/** A copy of an example, with the dependencies that it names and no others. Redlet is the package under test. */
export function installExample(name) {
  const folder = scratchFolder();
  const filter = (path) => !/(node_modules|\.wrangler|dist)$/.test(path);
  cpSync(join(ROOT, 'examples', name), folder, { recursive: true, filter });
  const { dependencies, devDependencies } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  mkdirSync(join(folder, 'node_modules/@types'), { recursive: true });
  for (const dependency of Object.keys({ ...dependencies, ...devDependencies })) {
    const installed = dependency === 'redlet' ? PACKAGE : join(ROOT, 'node_modules', dependency);
    symlinkSync(installed, join(folder, 'node_modules', dependency));
  }
  return folder;
}
