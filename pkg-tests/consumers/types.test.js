import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { ROOT } from '../support/paths.ts';
import { createProject, exec, pack, tool } from './project.js';

const project = await createProject(
  {
    'calls.mts': readFileSync(join(import.meta.dirname, 'method-types.ts')),
    'server.cts': `import { serve } from 'redlet/node';
      export const value: Promise<string | null> = serve().then((server) => server.db.get('k'));`,
  },
  await pack(),
);
const nodeTypes = ['--typeRoots', join(ROOT, 'node_modules/@types'), '--types', 'node'];

// The package's own declarations are checked too: there is no skipLibCheck.
for (const [name, ...args] of [
  ['a browser project', '--module', 'preserve', '--lib', 'es2022,dom', 'calls.mts'],
  ['a Node project', '--module', 'node16', '--lib', 'es2022', ...nodeTypes, 'calls.mts', 'server.cts'],
]) {
  test(`right calls compile and wrong ones do not, in ${name}`, async () => {
    const run = exec(tool('tsc'), ['--noEmit', '--strict', '--target', 'es2022', ...args], project);
    const { stdout, code = 0 } = await run.catch((error) => error);
    assert.deepEqual({ stdout, code }, { stdout: '', code: 0 });
  });
}
