/** The shared cases in Node: on Redlet in memory, and through ioredis on Redlet and on a real Redis. */
import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { Redis } from 'ioredis';
import { Redis as Redis6 } from 'ioredis6';
import { open } from 'redlet';
import InProcess from 'redlet/ioredis';
import * as recipes from 'redlet/recipes';
import { findProgram, scratchFolder } from '../support/paths.ts';
import { until } from '../support/tabs.ts';
import { CASES, runCase } from './cases.js';

const folder = scratchFolder();
const path = join(folder, 'redis.sock');
const args = ['--port', '0', '--unixsocket', path, '--save', ''];
const redis = spawn(findProgram('REDIS_SERVER', ['redis-server']), args, { cwd: folder, stdio: 'ignore' });
after(() => redis.kill());
await until('Redis listens', () => existsSync(path));

const [numbers, bigints] = [await open(), await open({ integers: 'bigint' })];
const TARGETS = {
  'Redlet in memory': () => numbers.duplicate(),
  'Redlet with bigint replies': () => bigints.duplicate(),
  'redlet/ioredis': () => new InProcess(),
  'ioredis 5 on Redis': () => new Redis(path),
  'ioredis 6 on Redis': () => new Redis6(path),
};

for (const [target, connect] of Object.entries(TARGETS)) {
  describe(target, () => {
    for (const name of Object.keys(CASES)) test(name, () => runCase(name, recipes, connect));
  });
}
