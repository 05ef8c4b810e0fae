/** `redlet/ioredis` in a user's project: under Jest, under tsc, and in a process that must end. */
import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { createProject, exec, pack, tool } from '../consumers/project.js';
import { findProgram, ROOT } from '../support/paths.ts';

const suite = `
  const Redis = require('ioredis');
  test('keys expire by fake timers', async () => {
    expect(Redis.Cluster.toString()).toMatch('redlet/ioredis');
    jest.useFakeTimers();
    const redis = new Redis({ path: '/nowhere/redis.sock', data: { k: 'v' } });
    await redis.multi().expire('k', 60).exec();
    jest.advanceTimersByTime(59_000);
    expect(await redis.duplicate().get('k')).toBe('v');
    jest.advanceTimersByTime(1001);
    expect(await redis.get('k')).toBe(null);
    await expect(redis.call('nothing')).rejects.toBeInstanceOf(Redis.ReplyError);
  });`;
const typed = `
  import type { Redis as Real } from 'ioredis';
  import Redis, { Redis as Named, type RedisOptions } from 'redlet/ioredis';
  import { open } from 'redlet';
  import { createLock, createQueue } from 'redlet/recipes';
  const options: RedisOptions = { db: 1, data: { list: [1], user: { name: 'Ada' } } };
  const named: Named = new Named(6379, 'localhost', options);
  export const clients: Real[] = [new Redis(), new Redis('redis://localhost', options), named.duplicate()];
  export const value: Promise<string | null> = named.get('k');
  export const lock = open().then((db) => createLock(db, 'l'));
  export const data: Promise<number> = createQueue<number>(clients[0], 'q').take().then((job) => job.data);
  // @ts-expect-error
  named.get();`;
const files = {
  'mocked.test.js': `jest.mock('ioredis', () => require('redlet/ioredis')); ${suite}`,
  'mapped.test.js': suite,
  'exits.mjs': `import Redis from 'redlet/ioredis';
    const redis = new Redis();
    await redis.set('k', 'v', 'EX', 1000);
    await redis.duplicate().subscribe('news');
    redis.duplicate().blpop('tasks', 0);
    console.log(await redis.blpop('tasks', 0.05), await redis.get('k'));`,
  'typed.mts': typed,
  'typed.cts': typed,
};
const tarball = await pack();

for (const [major, folder] of [
  [5, 'ioredis'],
  [6, 'ioredis6'],
]) {
  const project = await createProject(files, tarball);
  symlinkSync(join(ROOT, 'node_modules', folder), join(project, 'node_modules/ioredis'));

  test(`ioredis ${major}: Node waits for a timeout, and for no open client`, async () => {
    const output = await exec(findProgram('REDLET_NODE_20', ['node20']), ['exits.mjs'], project);
    assert.deepEqual({ ...output }, { stdout: 'null v\n', stderr: '' });
  });

  test(`ioredis ${major}: one jest.mock, or one moduleNameMapper, swaps it in`, async () => {
    for (const args of [['mocked'], ['mapped', '--moduleNameMapper', '{"^ioredis$":"redlet/ioredis"}']]) {
      const { stderr } = await exec(tool('jest'), [...args, '--runInBand', '--transform', '{}'], project);
      assert.match(stderr, /Tests: +1 passed, 1 total/);
    }
  });

  test(`ioredis ${major}: its types pass for the real ones, and those for the recipes' client`, async () => {
    const types = ['--typeRoots', join(ROOT, 'node_modules/@types'), '--types', 'node'];
    const args = ['--noEmit', '--strict', '--module', 'node16', '--lib', 'es2022', ...types, 'typed.mts', 'typed.cts'];
    const { stdout, code = 0 } = await exec(tool('tsc'), args, project).catch((error) => error);
    assert.deepEqual({ stdout, code }, { stdout: '', code: 0 });
  });
}
