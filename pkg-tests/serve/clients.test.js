import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import Redis5 from 'ioredis';
import Redis6 from 'ioredis6';
import { createClient } from 'redis';
import { PACKAGE, ROOT, scratchFolder } from '../support/paths.ts';
import { start } from './support.js';

const exec = promisify(execFile);
const CLI = join(PACKAGE, 'dist/cli.js');

async function startCommand(t, args, env) {
  const child = spawn(CLI, ['serve', ...args], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  t.after(() => child.kill());
  const [line] = await once(child.stdout, 'data');
  return { child, address: /listening on (.*)/.exec(line)[1] };
}

test('redis-cli, against the command on a Unix socket', async (t) => {
  const path = join(scratchFolder(), 'redlet.sock');
  const { child } = await startCommand(t, ['--socket', path, '--maxmemory', '64mb'], { REDLET_PASSWORD: 'sesame' });
  const env = { ...process.env, REDISCLI_AUTH: 'sesame' };
  const cli = async (...args) => (await exec('redis-cli', ['-s', path, '--no-raw', ...args], { env })).stdout;
  assert.equal(await cli('hset', 'h', 'a', '1'), '(integer) 1\n');
  assert.equal(await cli('-3', 'hgetall', 'h'), '1# "a" => "1"\n');
  assert.equal(await cli('--scan'), '"h"\n');
  assert.match(await cli('config', 'get', 'maxmemory'), /"67108864"/);

  child.kill();
  assert.deepEqual(await once(child, 'exit'), [0, null]);
  assert.equal(existsSync(path), false);
});

test('redis-benchmark, against the command on TCP', async (t) => {
  const { address } = await startCommand(t, ['--port', '0']);
  const args = ['-h', '127.0.0.1', '-p', address.split(':')[1], '-n', '200', '-c', '5', '-P', '4', '--csv'];
  const { stdout, stderr } = await exec('redis-benchmark', args);
  assert.equal(stderr, '');
  for (const name of ['PING_INLINE', 'SET', 'LRANGE_600', 'ZPOPMIN', 'XADD'])
    assert.ok(stdout.includes(`"${name}`), name);
});

test('the command names what is wrong with its arguments', async () => {
  for (const [args, stderr] of [
    [[], /Expected the command "serve"/],
    [['serve', '--colour'], /Unknown option '--colour'/],
    [['serve', '--port', 'six'], /--port takes a number/],
    [['serve', '--port', '70000'], /port.*65536/],
    [['serve', '--port', '0', '--host', '0.0.0.0'], /without a password/],
    [['serve', '--port', '0', '--maxmemory', 'lots'], /maxmemory/],
    [['serve', '--port', '0', '--maxmemory-policy', 'random'], /maxmemory-policy/],
  ]) {
    await assert.rejects(exec(CLI, args, { timeout: 20_000 }), { code: 1, stderr });
  }
});

for (const [version, Redis] of [
  [5, Redis5],
  [6, Redis6],
]) {
  test(`ioredis ${version}`, async (t) => {
    const { port } = await start(t, { password: 'sesame' });
    const redis = new Redis({ host: '127.0.0.1', port, password: 'sesame', db: 2, retryStrategy: () => null });
    const other = redis.duplicate();
    assert.deepEqual(await redis.multi().incr('n').hset('h', { a: 1 }).exec(), [
      [null, 1],
      [null, 1],
    ]);
    assert.deepEqual(await redis.hgetall('h'), { a: '1' });
    await redis.set('bytes', Buffer.from([0, 255]));
    assert.deepEqual(await redis.getBuffer('bytes'), Buffer.from([0, 255]));
    await assert.rejects(redis.lpush('h', 'x'), /WRONGTYPE/);
    assert.deepEqual(await Promise.all([other.brpop('q', 0), redis.lpush('q', 'job')]), [['q', 'job'], 1]);

    await other.subscribe('news');
    assert.deepEqual(await Promise.all([once(other, 'message'), redis.publish('news', 'hi')]), [['news', 'hi'], 1]);
    await Promise.all([redis.quit(), other.quit()]);
  });
}

for (const RESP of [2, 3]) {
  test(`node-redis, in RESP${RESP}`, async (t) => {
    const { address } = await start(t);
    const client = await createClient({
      url: `redis://${address}`,
      RESP,
      socket: { reconnectStrategy: false },
    }).connect();
    const other = await client.duplicate().connect();
    assert.deepEqual(await client.multi().set('k', 'v').zAdd('z', { score: 1.5, value: 'a' }).exec(), ['OK', 1]);
    assert.deepEqual(await client.zRangeWithScores('z', 0, -1), [{ value: 'a', score: 1.5 }]);
    assert.equal(await other.blPop('q', 0.05), null);

    const message = Promise.withResolvers();
    await other.subscribe('news', message.resolve);
    await client.publish('news', 'hi');
    assert.equal(await message.promise, 'hi');
    await Promise.all([client.close(), other.close()]);
  });
}

test('--load starts from a dump.rdb, and names what is wrong with a bad one', async (t) => {
  const { address } = await startCommand(t, ['--port', '0', '--load', join(ROOT, 'tests/fixtures/redis-8.8.rdb')]);
  assert.equal((await exec('redis-cli', ['-p', address.split(':')[1], 'llen', 'list:many'])).stdout, '600\n');
  await assert.rejects(exec(CLI, ['serve', '--port', '0', '--load', CLI]), /does not begin with REDIS/);
});
