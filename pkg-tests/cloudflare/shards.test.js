import assert from 'node:assert/strict';
import { test } from 'node:test';
import { slotOf } from '../../src/js/cloudflare/slots.ts';
import { check } from './support.js';

const CROSSSLOT = "CROSSSLOT Keys in request don't hash to the same slot";

test("slots are those of Redis 8.8's CLUSTER KEYSLOT", () => {
  const slots = {
    123456789: 12739,
    a: 15495,
    '{a}1': 15495,
    'x{a}{b}': 15495,
    '{}a': 10875,
    'x{{a}}': 10276,
    '}a{': 11710,
    zoë: 6658,
  };
  for (const [key, slot] of Object.entries(slots)) assert.equal(slotOf(Buffer.from(key)), slot, key);
});

check(
  'keys spread over the objects, and some commands span them',
  async ({ client, probe, name }) => {
    const db = client({ shards: 4 });
    const keys = Array.from({ length: 100 }, (_, i) => `key:${i}`);
    await Promise.all(keys.map((key) => db.set(key, key)));
    const objects = await Promise.all([name, `${name}#1`, `${name}#2`, `${name}#3`].map((one) => probe('', one)));
    const scanned = [];
    for await (const page of db.scanStream({ count: 7 })) scanned.push(...page);
    const isAll = (found) => `${found.toSorted()}` === `${keys.toSorted()}`;
    return {
      used: objects.map(({ requests }) => requests > 0),
      mget: `${await db.mget([...keys, 'none'])}` === `${[...keys, null]}`,
      listed: [isAll(scanned), isAll(await db.keys('*')), keys.includes(await db.randomkey())],
      counts: [await db.exists(keys), await db.del(keys.slice(60)), await db.dbsize()],
      flushed: [await db.flushall(), await db.dbsize(), await db.randomkey()],
    };
  },
  {
    used: [true, true, true, true],
    mget: true,
    listed: [true, true, true],
    counts: [100, 40, 60],
    flushed: ['OK', 0, null],
  },
);

check(
  'what must be atomic needs one slot',
  async ({ client, failure }) => {
    const db = client({ shards: 4 });
    const refused = await Promise.all(
      [
        db.mset('a', 1, 'b', 2),
        db.rename('a', 'b'),
        db.eval('return 1', 2, 'a', 'b'),
        db.multi().set('a', 1).set('b', 2).exec(),
        db.multi().set('a', 1).dbsize().exec(),
        db.multi().set('a', 1).publish('news', '').exec(),
        db.sort('a', 'BY', 'weight:*'),
        db.brpop('a', 'b', 0),
      ].map(failure),
    );
    return [[...new Set(refused)], await db.dbsize(), await db.multi().incr('{a}1').incr('{a}2').exec()];
  },
  [
    [CROSSSLOT],
    0,
    [
      [null, 1],
      [null, 1],
    ],
  ],
);

check(
  'WATCH, and a transaction that is sent step by step',
  async ({ client, failure }) => {
    const db = client({ shards: 4 });
    await db.watch('a');
    await db.duplicate().set('a', 1);
    const broken = await db.multi().incr('a').exec();
    await db.watch('a');
    const crossed = await failure(db.multi().incr('b').exec());
    return [broken, crossed, await db.multi({ pipeline: false }), await db.incr('a'), await db.exec()];
  },
  [null, CROSSSLOT, 'OK', 'QUEUED', [[null, 2]]],
);

check(
  'SELECT, scripts, waits, messages and live queries reach the right shard',
  async ({ client, until }) => {
    const [db, other] = [client({ shards: 4 }), client({ shards: 4 })];
    await Promise.all([db.select(2), other.select(2)]);
    const sha = await db.script('LOAD', "return redis.call('lpush', KEYS[1], 'job')");
    const [popped, length, heard] = [db.brpop('a', 0), db.live('llen', 'd'), []];
    await db.on('pmessage', (_, channel) => heard.push(channel)).psubscribe('*');
    await Promise.all(['a', 'd'].flatMap((key) => [other.evalsha(sha, 1, key), other.publish(key, '')]));
    await until(() => heard.length === 2 && length.get() === 1);
    return [await popped, heard, await db.script('EXISTS', sha, 'f'.repeat(40)), await db.quit()];
  },
  [['a', 'job'], ['a', 'd'], [1, 0], 'OK'],
);

check(
  "a script reaches a shard channel's subscribers, and what cannot work is refused",
  async ({ client, failure }) => {
    const db = client({ shards: 4 });
    await db.ssubscribe('{a}news');
    return [
      await db.eval("return redis.call('spublish', '{a}news', '')", 1, 'a'),
      await db.pubsub('SHARDNUMSUB', '{a}news', 'b'),
      await db.sunsubscribe(),
      await db.pubsub('SHARDCHANNELS'),
      await failure(db.config('SET', 'notify-keyspace-events', 'KEA')),
      await failure(db.snapshot()),
    ];
  },
  [
    1,
    ['{a}news', 1, 'b', 0],
    0,
    [],
    'ERR keyspace notifications are not supported with shards',
    'ERR snapshots and MONITOR are not supported with shards',
  ],
);

check(
  'another shard count is an error',
  async ({ client, failure }) => {
    await client({ shards: 2 }).set('a', 1);
    // With 8 shards this key belongs to an object that has never been used.
    const read = (shards) =>
      failure(
        client({ shards })
          .on('error', () => {})
          .get('a'),
      );
    return [await read(1), await read(8), await client({ shards: 2 }).get('a')];
  },
  [
    "The database 'another shard count is an error' was made with shards: 2, and cannot be opened with 1",
    "The database 'another shard count is an error' was made with shards: 2, and cannot be opened with 8",
    '1',
  ],
);
