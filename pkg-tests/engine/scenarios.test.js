// What people do with Redis, through the package. The values are Redis 8.8's.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { open } from 'redlet';
import { openFor, record, settle } from '../client/support.js';

const range = (count) => Array.from({ length: count }, (_, index) => index);

/** A database whose clock moves only when the test moves it. */
async function withClock(t) {
  const clock = { now: 1_700_000_000_000 };
  return [await openFor(t, { now: () => clock.now }), clock];
}

test('a one-time code expires to the millisecond', async (t) => {
  const [db, clock] = await withClock(t);
  await db.setex('cached', 60, 'row');
  await db.set('otp', '493021', 'PX', 30_000);
  assert.equal(await db.ttl('otp'), 30);
  clock.now += 30_000;
  assert.deepEqual([await db.get('otp'), await db.pttl('otp')], ['493021', 0]);
  clock.now += 1;
  assert.deepEqual([await db.get('otp'), await db.ttl('otp'), await db.ttl('cached')], [null, -2, 30]);
});

test('a Bloom filter rules out ids that were never added', async (t) => {
  const db = await openFor(t);
  await db.call('BF.RESERVE', 'ids', 0.01, 1000);
  await db.call('BF.MADD', 'ids', range(1000));
  assert.ok((await db.call('BF.MEXISTS', 'ids', range(1000))).every((found) => found === 1));
  const strangers = await db.call(
    'BF.MEXISTS',
    'ids',
    range(10_000).map((id) => `other${id}`),
  );
  assert.ok(strangers.filter(Boolean).length <= 100);
});

test('counters: four clients adding 1,000 each end at 4,000', async (t) => {
  const db = await openFor(t);
  const count = async (client) => {
    for (const _ of range(1000)) await Promise.all([client.incr('likes'), client.hincrby('stock', 'pens', -1)]);
  };
  await Promise.all(range(4).map(() => count(db.duplicate())));
  assert.deepEqual([await db.getset('likes', 0), await db.decr('likes')], ['4000', -1]);
  assert.equal(await db.hget('stock', 'pens'), '-4000');
});

test('unique ids, with a step', async (t) => {
  const db = await openFor(t);
  const ids = await Promise.all(range(100).map(() => db.duplicate().incrby('id', 10)));
  assert.deepEqual(
    ids,
    range(100).map((index) => 10 + 10 * index),
  );
});

test('visits per minute: an expired key is never listed', async (t) => {
  const [db, clock] = await withClock(t);
  for (const minute of range(3)) {
    await db.multi().incr(`visits:${minute}`).expire(`visits:${minute}`, 150).exec();
    clock.now += 60_000;
  }
  assert.deepEqual((await db.scan(0, 'MATCH', 'visits:*'))[1].sort(), ['visits:1', 'visits:2']);
  clock.now += 60_000;
  assert.deepEqual(await db.keys('visits:*'), ['visits:2']);
  assert.deepEqual(await db.mget('visits:1', 'visits:2'), [null, '1']);
});

test('a rate limit of 10 a minute, by a counter and by a sorted set of times', async (t) => {
  const [db, clock] = await withClock(t);
  const byCounter = async () => (await db.multi().incr('n').expire('n', 60, 'NX').exec())[0][1] <= 10;
  const byTimes = async (id) => {
    const tries = db.multi().zremrangebyscore('times', 0, clock.now - 60_000);
    return (await tries.zadd('times', clock.now, `${clock.now}:${id}`).zcard('times').exec())[2][1] <= 10;
  };
  for (const _ of range(2)) {
    for (const allows of [byCounter, byTimes]) {
      assert.equal((await Promise.all(range(25).map(allows))).filter(Boolean).length, 10);
    }
    clock.now += 60_001;
  }
});

test('a lock has one holder, expires, and is released by its holder alone', async (t) => {
  const [db, clock] = await withClock(t);
  const take = (holder) => db.set('lock', holder, 'NX', 'PX', 500);
  assert.deepEqual([await take('ada'), await take('bob')], ['OK', null]);
  clock.now += 501;
  assert.equal(await take('bob'), 'OK');
  assert.deepEqual([await db.delex('lock', 'IFEQ', 'ada'), await db.delex('lock', 'IFEQ', 'bob')], [0, 1]);
});

test('a small hash takes less memory than the same fields as keys', async (t) => {
  const db = await openFor(t);
  const cart = Object.fromEntries(range(10).map((index) => [`item:${index}`, `${index + 1}`]));
  await db.hmset('cart', cart);
  assert.deepEqual(await db.hgetall('cart'), cart);
  let asKeys = 0;
  for (const [field, value] of Object.entries(cart)) {
    await db.set(`cart:${field}`, value);
    asKeys += await db.memory('USAGE', `cart:${field}`);
  }
  assert.ok((await db.memory('USAGE', 'cart')) < asKeys);
});

test('each task goes to one consumer: the longest waiter, from the first key that has one', async (t) => {
  const db = await openFor(t);
  const waits = range(3).map(() => db.duplicate().brpop('urgent', 'normal', 0));
  await db.rpush('normal', 'a');
  await db.rpush('urgent', 'b', 'c', 'd');
  assert.deepEqual(await Promise.all(waits), [
    ['normal', 'a'],
    ['urgent', 'd'],
    ['urgent', 'c'],
  ]);
  await db.rpush('normal', 'e');
  assert.deepEqual([await db.brpop('urgent', 'normal', 0), await db.lpop('normal')], [['urgent', 'b'], 'e']);
});

test('the newest hundred', async (t) => {
  const db = await openFor(t);
  for (const index of range(250)) await db.multi().lpush('feed', index).ltrim('feed', 0, 99).exec();
  assert.deepEqual(
    await db.lrange('feed', 0, -1),
    range(100).map((index) => `${249 - index}`),
  );
});

test('mutual friends, and people you may know', async (t) => {
  const db = await openFor(t);
  await db.pipeline().sadd('ada', 'a', 'b', 'c').sadd('bob', 'b', 'c', 'd').zadd('close', 5, 'c').exec();
  assert.deepEqual((await db.sinter('ada', 'bob')).sort(), ['b', 'c']);
  assert.deepEqual((await db.sunion('ada', 'bob')).sort(), ['a', 'b', 'c', 'd']);
  assert.deepEqual(await db.sdiff('bob', 'ada'), ['d']);
  assert.deepEqual(await db.zinter(2, 'ada', 'close', 'WITHSCORES'), ['c', '6']);
});

test('draws are uniform, in every encoding of a set', async (t) => {
  const { sync } = await openFor(t);
  for (const members of [range(50), range(50).map((index) => `m${index}`), range(1500).map((index) => `m${index}`)]) {
    const pop = () => {
      const member = sync.spop('hat');
      sync.sadd('hat', member);
      return [member];
    };
    for (const draw of [pop, () => [sync.srandmember('hat')], () => sync.srandmember('hat', 5)]) {
      sync.del('hat');
      sync.sadd('hat', members);
      const drawn = range(members.length * 40).flatMap(draw);
      const [counts, mean] = [Map.groupBy(drawn, String), drawn.length / members.length];
      const chiSquared = members.reduce(
        (sum, name) => sum + ((counts.get(`${name}`)?.length ?? 0) - mean) ** 2 / mean,
        0,
      );
      // Seven standard deviations, which a fair draw passes all but once in ten million times.
      assert.ok(chiSquared < members.length + 7 * Math.sqrt(2 * members.length), `${chiSquared}`);
    }
  }
});

test('a leaderboard, and what is trending', async (t) => {
  const db = await openFor(t);
  await db.zadd(
    'today',
    range(5000).flatMap((index) => [index, `player${index}`]),
  );
  assert.equal(await db.zincrby('today', 10_000, 'player7'), '10007');
  assert.deepEqual(await db.zrevrange('today', 0, 1, 'WITHSCORES'), ['player7', '10007', 'player4999', '4999']);
  assert.equal(await db.zrevrank('today', 'player2500'), 2500);
  await db.zadd('yesterday', 30_000, 'player1');
  assert.equal(await db.zunionstore('trend', 2, 'today', 'yesterday', 'WEIGHTS', 1, 0.5), 5000);
  assert.deepEqual(await db.zrevrange('trend', 0, 1), ['player1', 'player7']);
});

test('sorting by other keys', async (t) => {
  const db = await openFor(t);
  await db.pipeline().rpush('ids', 1, 2, 3).mset({ 'user:1': 20, 'user:2': 10, 'user:3': 30 }).exec();
  assert.equal(await db.sort('ids', 'BY', 'user:*', 'GET', 'user:*', 'LIMIT', 0, 2, 'STORE', 'out'), 2);
  assert.deepEqual(await db.lrange('out', 0, -1), ['10', '20']);
});

test('a daily check-in', async (t) => {
  const db = await openFor(t);
  for (const day of [0, 3, 5]) await db.setbit('days', day, 1);
  assert.deepEqual([...(await db.getBuffer('days'))], [0x94]);
  assert.deepEqual([await db.getbit('days', 3), await db.bitcount('days'), await db.bitpos('days', 0)], [1, 3, 1]);
  await db.setbit('days', 364, 1);
  assert.equal(await db.strlen('days'), 46);
});

test('unique visitors', async (t) => {
  const db = await openFor(t);
  for (const index of range(10_000)) db.sync.pfadd(index % 2 ? 'odd' : 'even', `user${index}`);
  await db.pfmerge('all', 'odd', 'even');
  assert.deepEqual([await db.pfcount('all'), await db.strlen('all')], [10067, 12304]);
});

test('places nearby', async (t) => {
  const db = await openFor(t);
  await db.geoadd('cities', 121.47, 31.23, 'shanghai', 120.16, 30.24, 'hangzhou', 116.4, 39.9, 'beijing');
  assert.equal(await db.geodist('cities', 'shanghai', 'hangzhou'), '166761.2770');
  assert.deepEqual(await db.geohash('cities', 'shanghai'), ['wtw3sj5zbj0']);
  assert.deepEqual(
    (await db.geopos('cities', 'shanghai'))[0].map((text) => Number(text).toFixed(4)),
    ['121.4700', '31.2300'],
  );
  const near = ['shanghai', 'hangzhou'];
  assert.deepEqual(await db.georadius('cities', 121, 31, 200, 'km', 'ASC'), near);
  assert.deepEqual(await db.georadiusbymember('cities', 'shanghai', 200, 'km', 'ASC'), near);
  assert.deepEqual(await db.geosearch('cities', 'FROMMEMBER', 'shanghai', 'BYRADIUS', 200, 'km', 'ASC'), near);
});

test('chat reaches every listener in order, and live data follows', async (t) => {
  const db = await openFor(t);
  const [plain, patterned] = [db.duplicate(), db.duplicate()];
  await Promise.all([plain.subscribe('room:1'), patterned.psubscribe('room:*')]);
  const [heard, matched] = [record(plain, 'message'), record(patterned, 'pmessage')];
  assert.deepEqual([await db.publish('room:1', 'hi'), await db.publish('room:1', 'there')], [2, 2]);
  const cart = db.live('hgetall', 'cart');
  t.after(cart.subscribe(() => {}));
  await plain.hset('cart', 'pens', 2);
  await settle();
  assert.deepEqual(
    [heard, matched].map((calls) => calls.map((args) => args.at(-1))),
    [
      ['hi', 'there'],
      ['hi', 'there'],
    ],
  );
  assert.deepEqual(cart.get(), { pens: '2' });
});

test('a wrong arity aborts a transaction, and a run-time error fails one command', async (t) => {
  const db = await openFor(t);
  await assert.rejects(db.multi().set('a', 1).call('GET').exec(), /^ReplyError: EXECABORT/);
  assert.equal(await db.exists('a'), 0);
  const [first, [error], last] = await db.multi().set('a', 'abc').incr('a').append('a', 'd').exec();
  assert.deepEqual(
    [first, error.message, last],
    [[null, 'OK'], 'ERR value is not an integer or out of range', [null, 4]],
  );
  await db.watch('a');
  await db.duplicate().set('a', 'theirs');
  assert.equal(await db.multi().set('a', 'mine').exec(), null);
  await Promise.all([db.multi({ pipeline: false }), db.del('a'), db.discard()]);
  assert.equal(await db.get('a'), 'theirs');
});

test("a pipeline runs with no other client's command in between", async (t) => {
  const db = await openFor(t);
  const [replies] = await Promise.all([db.pipeline().incr('n').incr('n').get('n').exec(), db.duplicate().incr('n')]);
  assert.deepEqual(replies, [
    [null, 1],
    [null, 2],
    [null, '2'],
  ]);
});

test('several databases, and a password', async (t) => {
  const db = await openFor(t);
  await db.pipeline().select(9).set('k', 'nine').config('SET', 'requirepass', 'sesame').exec();
  const other = db.duplicate();
  await assert.rejects(other.get('k'), /NOAUTH/);
  await assert.rejects(other.auth('wrong'), /WRONGPASS/);
  assert.deepEqual([await other.auth('sesame'), await other.get('k')], ['OK', null]);
  assert.deepEqual([await other.select(9), await other.get('k')], ['OK', 'nine']);
});

test('a backup opens elsewhere', async (t) => {
  const db = await openFor(t);
  await db.hset('user:1', { name: 'Ada' });
  const copy = await open({ snapshot: await db.snapshot() });
  assert.deepEqual(await copy.hgetall('user:1'), { name: 'Ada' });
  await copy.close();
});

test('tuning: the limit holds, and the slow command is in the log', async (t) => {
  const db = await openFor(t, { maxmemory: '2mb', maxmemoryPolicy: 'allkeys-lru' });
  for (const index of range(50_000)) db.sync.set(`key:${index}`, 'x'.repeat(100));
  const used = Number(/used_memory:(\d+)/.exec(await db.info('memory'))[1]);
  assert.ok(used > 1.9e6 && used <= 2 * 2 ** 20, `${used}`);
  assert.equal(Number(/evicted_keys:(\d+)/.exec(await db.info('stats'))[1]), 50_000 - (await db.dbsize()));
  await db.config('SET', 'maxmemory', '64mb');
  await db.mset('a', 'ab'.repeat(4000), 'b', 'ba'.repeat(4000));
  await db.lcs('a', 'b', 'LEN');
  assert.deepEqual((await db.slowlog('GET', 1))[0][3], ['lcs', 'a', 'b', 'LEN']);
});

test('faults that other products had', async (t) => {
  const db = await openFor(t);
  await db.set('k', 'v', 'ex', 5);
  assert.equal(await db.ttl('k'), 5);
  await db.xadd('s', '1-1', 'a', 'b');
  assert.deepEqual(await db.xread('BLOCK', 100, 'COUNT', 1, 'STREAMS', 's', 0), [['s', [['1-1', ['a', 'b']]]]]);
  await db.set('n', '9007199254740992');
  assert.equal(await db.incr('n'), 9007199254740993n);
  await db.hset('h', 'id', '123456789012345678901');
  assert.equal(await db.hget('h', 'id'), '123456789012345678901');
  await db.pipeline().incrbyfloat('f', 0.1).zincrby('z', 0.1, 'm').rpush('list', 'a').set('text', 'abc').exec();
  assert.deepEqual([await db.incrbyfloat('f', 0.2), await db.zincrby('z', 0.2, 'm')], ['0.3', '0.30000000000000004']);
  await assert.rejects(db.get('list'), {
    message: 'WRONGTYPE Operation against a key holding the wrong kind of value',
  });
  await assert.rejects(db.incr('text'), { message: 'ERR value is not an integer or out of range' });
});
