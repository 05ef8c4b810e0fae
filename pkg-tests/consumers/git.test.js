import assert from 'node:assert/strict';
import { test } from 'node:test';
import { format } from 'node:util';
import { ROOT } from '../support/paths.ts';
import { createProject, example, exec } from './project.js';

const skip = !process.env.REDLET_TEST_GIT && 'It compiles the last commit from scratch: set REDLET_TEST_GIT=1';

test('an install from a git URL builds from source and runs the example', { skip, timeout: 1_800_000 }, async () => {
  const project = await createProject({ 'import.mjs': example.source }, '--allow-git=all', `git+file://${ROOT}`);
  const { stdout } = await exec(process.execPath, ['import.mjs'], project);
  assert.equal(stdout, example.logs.map((value) => `${format(value)}\n`).join(''));
});
