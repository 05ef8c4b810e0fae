/** `redlet/ioredis`, on whichever ioredis resolves: ioredis6.test.js runs this file again. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import real from 'ioredis';
import Redis, { Cluster, Redis as Named, ReplyError } from 'redlet/ioredis';
import { until } from '../support/tabs.ts';

const require = createRequire(import.meta.url);
let hosts = 0;
/** Options for an address that no other test uses. */
const fresh = (options) => ({ host: `server-${++hosts}.invalid`, ...options });

test('it is a subclass of the real one, under each name, as an ES module and as CommonJS', async () => {
  const Required = require('redlet/ioredis');
  assert.equal(Named, Redis);
  assert.deepEqual([Required.Redis, Required.default], [Required, Required]);
  const options = fresh();
  const [imported, required] = [new Redis(options), Required.createClient(options)];
  assert.ok(imported instanceof real && required instanceof real);
  await imported.set('k', 'v');
  assert.equal(await required.get('k'), 'v');
  await assert.rejects(
    imported.lpush('k', 1),
    (error) => error instanceof ReplyError && /^WRONGTYPE/.test(error.message),
  );
  assert.throws(() => new Cluster([]), /does not support Redis Cluster/);
  assert.throws(() => new Required.Cluster([]), /does not support Redis Cluster/);
});

test("each of the constructor's forms finds the engine at its address", async () => {
  const groups = [
    [[], [6379], [undefined], [6379, '127.0.0.1'], [6379, 'localhost', {}], ['redis://localhost'], [{ port: '6379' }]],
    [[6380], [6380, {}], [{ port: 6380 }]],
    [[6379, 'a.invalid'], ['redis://a.invalid', {}], ['rediss://user:secret@a.invalid'], [{ host: 'a.invalid' }]],
    [['/nowhere/redis.sock'], [{ path: '/nowhere/redis.sock', password: 'secret' }]],
    [[{ sentinels: [{ host: 'b.invalid' }], name: 'main' }], [{ sentinels: [{ host: 'c.invalid' }], name: 'main' }]],
  ];
  for (const forms of groups) {
    for (const [index, args] of forms.entries()) assert.equal(await new Redis(...args).incr('seen'), index + 1);
  }
});

test('the data outlives its clients, and a client can connect again', async () => {
  const redis = new Redis(fresh({ lazyConnect: true, db: 2 }));
  const events = [];
  for (const name of ['connect', 'ready', 'close', 'end']) redis.on(name, () => events.push(name));
  assert.equal(redis.status, 'wait');
  await redis.set('k', 'v');
  assert.deepEqual(await Promise.all([redis.quit(), once(redis, 'end')]), ['OK', [undefined]]);
  assert.deepEqual(events, ['connect', 'ready', 'close', 'end']);
  await assert.rejects(redis.get('k'), /Connection is closed/);
  await redis.connect();
  assert.equal(await redis.get('k'), 'v');
  assert.equal(await redis.duplicate({ db: 0 }).get('k'), null);
});

test('disconnect() ends a client at any point of connecting', async () => {
  for (let steps = 0; steps < 30; steps++) {
    const redis = new Redis(fresh({ host: 'early.invalid' }));
    const ended = new Promise((resolve) => redis.on('end', resolve));
    for (let step = 0; step < steps; step++) await undefined;
    redis.disconnect();
    await ended;
  }
  assert.match(await new Redis({ host: 'early.invalid' }).info('clients'), /connected_clients:2\r/);
});

test('a killed connection comes back with its subscriptions', async () => {
  const redis = new Redis(fresh({ retryStrategy: () => 0 }));
  const subscriber = redis.duplicate();
  const id = await subscriber.client('ID');
  await subscriber.subscribe('news');
  const message = once(subscriber, 'message');
  await redis.client('KILL', 'ID', id);
  await until('it listens again', () => redis.publish('news', 'back'));
  assert.deepEqual(await message, ['news', 'back']);
});

test('a password counts once the engine has one', async () => {
  const redis = new Redis(fresh({ retryStrategy: null }));
  await redis.config('SET', 'requirepass', 'right');
  assert.equal(await redis.duplicate({ password: 'right' }).ping(), 'PONG');
  const wrong = redis.duplicate({ password: 'wrong' });
  const error = await new Promise((resolve) => wrong.on('error', resolve));
  assert.match(error.message, /^WRONGPASS/);
});

test('`data` writes each kind of value, once, before any later command', async () => {
  const options = fresh({ db: 1, keyPrefix: 'p:' });
  const earlier = new Redis(options);
  await earlier.rpush('list', 'old');
  const data = {
    text: 'v',
    number: 5,
    bytes: Buffer.from([0, 255]),
    list: ['a', 2],
    empty: [],
    set: new Set(['m']),
    board: new Map(Object.entries({ ada: { score: 2, value: 'ada' }, bo: 1 })),
    user: { id: 1, name: 'Ada' },
  };
  const redis = new Redis({ ...options, data, lazyConnect: true });
  assert.equal(await earlier.incr('number'), 6);
  const copy = redis.duplicate();
  assert.ok(copy instanceof Redis);
  assert.deepEqual(await copy.mget('text', 'number', 'empty'), ['v', '6', null]);
  assert.deepEqual(await copy.getBuffer('bytes'), data.bytes);
  assert.deepEqual(await copy.lrange('list', 0, -1), ['a', '2']);
  assert.deepEqual(await copy.smembers('set'), ['m']);
  assert.deepEqual(await copy.zrange('board', 0, -1, 'WITHSCORES'), ['bo', '1', 'ada', '2']);
  assert.deepEqual(await copy.hgetall('user'), { id: '1', name: 'Ada' });
  assert.deepEqual(await copy.keys('*text'), ['p:text']);
});

test('`data` that has no Redis form is refused whole', async () => {
  const options = fresh();
  for (const bad of [null, undefined, { nested: {} }, { nested: [1] }, [[1]], new Date()]) {
    assert.throws(() => new Redis({ ...options, data: { good: 1, bad } }), { name: 'TypeError', message: /'bad'/ });
  }
  assert.equal(await new Redis(options).dbsize(), 0);
});

test('pub/sub, keyspace events and MONITOR', async () => {
  const redis = new Redis(fresh({ notifyKeyspaceEvents: 'K$' }));
  const [subscriber, monitor] = [redis.duplicate(), await redis.monitor()];
  await subscriber.psubscribe('__keyspace@0__:*');
  const heard = Promise.all([once(subscriber, 'pmessage'), once(monitor, 'monitor')]);
  await redis.set('k', 'v');
  const [message, [, args]] = await heard;
  assert.deepEqual(message, ['__keyspace@0__:*', '__keyspace@0__:k', 'set']);
  assert.deepEqual(args, ['set', 'k', 'v']);
});

test('a blocking pop is served, times out, or ends with its client and takes nothing', async () => {
  const redis = new Redis(fresh());
  const waiter = redis.duplicate();
  const blocked = () => until('it waits', async () => (await redis.info('clients')).includes('blocked_clients:1'));
  assert.equal(await waiter.blpop('tasks', 0.01), null);
  const served = waiter.blpop('tasks', 0);
  await blocked();
  await redis.rpush('tasks', 'a');
  assert.deepEqual(await served, ['tasks', 'a']);
  const ended = assert.rejects(waiter.blpop('tasks', 1000), /Connection is closed/);
  await blocked();
  waiter.disconnect();
  await ended;
  assert.equal(await redis.rpush('tasks', 'b'), 1);
  assert.equal(await redis.llen('tasks'), 1);
});

test('WATCH, and a pipeline with more replies than the engine gives at once', async () => {
  const redis = new Redis(fresh());
  const value = 'x'.repeat(100_000);
  await redis.watch('k');
  await redis.duplicate().set('k', value);
  assert.equal(await redis.multi().del('k').exec(), null);
  const replies = await redis.pipeline(Array(200).fill(['get', 'k'])).exec();
  assert.equal(replies.filter(([, reply]) => reply === value).length, 200);
});

test('a loop that polls lets timers run', async () => {
  const redis = new Redis(fresh());
  setTimeout(() => redis.set('done', 1), 1);
  while (!(await redis.get('done')));
  assert.equal(await redis.dbsize(), 1);
});
