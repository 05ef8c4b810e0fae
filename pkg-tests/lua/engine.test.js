// Scripts and functions beside the rest of the package: memory, snapshots, storage and the slim build.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { open as openSlim } from 'redlet/slim';
import { openFor } from '../client/support.js';
import { call, emitted, openIn, useBrowser } from '../tabs/support.js';

const LIBRARY = `#!lua name=counters
redis.register_function('bump', function(keys) return redis.call('incr', keys[1]) end)`;
const NO_LUA = /'redlet\/slim' has no Lua: import 'redlet'/;

test("Lua's own memory does not count against maxmemory, and garbage does not pile up", async (t) => {
  const db = await openFor(t, { maxmemory: '2mb', maxmemoryPolicy: 'allkeys-lru' });
  await db.set('kept', 1);
  const script = 'local big = ("a"):rep(4e6) .. ARGV[1] return redis.call("append", "log", #big)';
  for (let run = 0; run < 30; run++) await db.eval(script, 0, run);
  assert.equal(await db.exists('kept', 'log'), 2);
  assert.ok(Number(/used_memory_rss:(\d+)/.exec(await db.info('memory'))[1]) < 64 * 2 ** 20);
});

test('the slow log has a slow script, and none of its commands', async (t) => {
  const db = await openFor(t);
  await db.config('SET', 'slowlog-log-slower-than', 1000);
  const sha = await db.script(
    'LOAD',
    'local start = os.clock() repeat redis.call("keys", "*") until os.clock() > start + 0.03',
  );
  await db.slowlog('RESET');
  await db.evalsha(sha, 0);
  const entries = await db.slowlog('GET');
  assert.deepEqual(
    entries.map((entry) => entry[3]),
    [['evalsha', sha, '0']],
  );
  assert.ok(entries[0][2] > 25_000);
});

test('a live query can be a read-only script', async (t) => {
  const db = await openFor(t);
  const sum = db.live('eval_ro', 'return (redis.call("get", "a") or 0) + (redis.call("get", "b") or 0)', 0);
  const reached = new Promise((resolve) => sum.subscribe((value) => value === 3 && resolve(value)));
  await db.mset('a', 1, 'b', 2);
  assert.equal(await reached, 3);
});

test('the slim build refuses scripts, and keeps the functions of a snapshot', async (t) => {
  const full = await openFor(t);
  await full.function('LOAD', LIBRARY);
  const slim = await openSlim({ snapshot: await full.snapshot() });
  t.after(() => slim.close());
  for (const line of ['EVAL return 0', 'EVALSHA x 0', 'SCRIPT LOAD return', 'FCALL bump 1 n', 'FUNCTION FLUSH']) {
    await assert.rejects(slim.call(...line.split(' ')), { message: NO_LUA }, line);
  }
  assert.equal(await slim.call('COMMAND', 'COUNT'), await full.call('COMMAND', 'COUNT'));
  const again = await openFor(t, { snapshot: await slim.snapshot() });
  assert.equal(await again.fcall('bump', 1, 'n'), 1);
});

describe('in a named database', () => {
  const suite = useBrowser('chromium');

  test("functions and a script's writes outlive their tab, through a slim owner", async () => {
    const first = await suite.tab('functions');
    await call(first, 'FUNCTION', 'LOAD', LIBRARY);
    const sha = await call(first, 'SCRIPT', 'LOAD', 'redis.call("incr", "n") error("late")');
    assert.match(await call(first, 'EVALSHA', sha, 0), /late/);

    const slim = await openIn(await suite.page('redlet/slim'), { name: 'functions' });
    assert.equal(await call(slim, 'FCALL', 'bump', 1, 'n'), 2);
    await first.close();
    await emitted(slim, 'owner true');
    assert.match(await call(slim, 'FCALL', 'bump', 1, 'n'), NO_LUA);

    const last = await suite.tab('functions');
    assert.equal(await call(last, 'FCALL', 'bump', 1, 'n'), 3);
    assert.match(await call(last, 'EVALSHA', sha, 0), /NOSCRIPT/);
  });
});
