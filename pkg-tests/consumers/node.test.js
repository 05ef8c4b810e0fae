import assert from 'node:assert/strict';
import { test } from 'node:test';
import { format } from 'node:util';
import { findProgram } from '../support/paths.ts';
import { createProject, example, exec, pack, tool } from './project.js';

const project = await createProject(
  {
    'import.mjs': example.source,
    'slim.mjs': example.source.replace("'redlet'", "'redlet/slim'"),
    'require.cjs': `${example.withRequire} example(console);`,
    'example.test.js': `${example.withRequire}
      test('the example', async () => {
        const logs = [];
        await example({ log: (value) => logs.push(value) });
        expect(logs).toEqual(${JSON.stringify(example.logs)});
      });
      test('bytes and text that is not ASCII', async () => {
        const db = await require('redlet').open();
        await db.mset('text', 'é'.repeat(99), 'bytes', new Uint8Array([0, 255]));
        expect(await db.get('text')).toBe('é'.repeat(99));
        expect([...(await db.getBuffer('bytes'))]).toEqual([0, 255]);
      });`,
  },
  await pack(),
);
const printed = example.logs.map((value) => `${format(value)}\n`).join('');

for (const [major, node] of [
  [20, findProgram('REDLET_NODE_20', ['node20'])],
  [Number.parseInt(process.versions.node, 10), process.execPath],
]) {
  for (const file of ['import.mjs', 'slim.mjs', 'require.cjs']) {
    test(`Node ${major} runs ${file}, and exits`, async () => {
      assert.match((await exec(node, ['--version'])).stdout, new RegExp(`^v${major}\\.`));
      assert.deepEqual({ ...(await exec(node, [file], project)) }, { stdout: printed, stderr: '' });
    });
  }
}

for (const environment of ['jsdom', 'node']) {
  test(`Jest runs the example in its ${environment} environment`, async () => {
    const { stderr } = await exec(tool('jest'), ['--env', environment, '--runInBand', '--no-cache'], project);
    assert.match(stderr, /Tests: +2 passed, 2 total/);
  });
}
