/** Runs each scenario on ioredis with a real Redis, and on Redlet, and expects the same outcome. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { Redis } from 'ioredis6';
import { findProgram, scratchFolder } from '../support/paths.ts';
import { openFor } from './support.js';

const folder = scratchFolder();
const socket = join(folder, 'redis.sock');
let server;

before(async () => {
  const options = ['--port', '0', '--unixsocket', socket, '--dir', folder, '--save', ''];
  server = spawn(findProgram('REDLET_REDIS', ['redis-server']), options);
  for await (const log of server.stdout.iterator({ destroyOnReturn: false })) if (/ready to accept/i.test(log)) break;
});
after(() => server.kill());

/** Errors become data, so that `deepEqual` compares what callers look at. */
function plain(value) {
  if (value instanceof Error) {
    const { name, message, previousErrors } = value;
    return { name, message, previousErrors: plain(previousErrors) };
  }
  return Array.isArray(value) ? value.map(plain) : value;
}

const caught = (promise) => promise.catch((error) => error);
const viaCallback = (start) => new Promise((resolve) => start((...outcome) => resolve(outcome)));
const sorted = (pages) => pages.flat().map(String).sort();

const scenarios = {
  'argument forms': async (db) => [
    await db.set('a', 1, 'ex', 100),
    await db.ttl('a'),
    await db.set('a', 2, 'NX'),
    await db.set(['b', Buffer.from('two')]),
    await db.set('flag', true),
    await db.mset({ c: 3, d: 'four' }),
    await db.msetnx(new Map([['e', 5]])),
    await db.mget(['a', 'b'], 'c', ['d', 'e', 'flag', 'none']),
    await db.hset('hash', { name: 'Ada', visits: 1 }),
    await db.hmset('hash', new Map([[7, Buffer.from('x')]])),
    await db.hset('hash', ['f', 'v']),
    await db.call('hset', 'hash', { g: 'w' }),
    await db.hgetall('hash'),
    await caught(db.hset('hash', {})),
  ],
  'reply shapes': async (db) => [
    await db.zadd('board', 1.5, 'a', Infinity, 'b'),
    await db.zrevrange('board', 0, -1, 'WITHSCORES'),
    await db.zscore('board', 'a'),
    await db.zpopmin('board'),
    await db.bzpopmin('board', 1),
    await db.sadd('set', 1, 2),
    await db.smembers('set'),
    await db.smismember('set', 1, 3),
    await db.hgetall('none'),
    await db.lpop('none', 2),
    await db.incrbyfloat('float', 0.1),
    await db.type('set'),
    await db.object('ENCODING', 'set'),
    await db.config('GET', 'maxmemory-policy'),
    await db.ping(),
    await db.blpop('none', 0.01),
  ],
  'bytes and call': async (db) => [
    await db.hset('hash', 'f', Buffer.from([0xff, 0])),
    await db.hgetallBuffer('hash'),
    await db.hgetBuffer('hash', 'f'),
    await db.hget('hash', 'f'),
    await db.getBuffer('none'),
    await db.call('hgetall', 'hash'),
    await db.call('HGETALL', ['hash']),
    await db.callBuffer('HVALS', 'hash'),
    await caught(db.call('nonsense', 'a')),
  ],
  errors: async (db) => {
    await db.rpush('list', 'a');
    const error = await caught(db.incrby('list', 2));
    return [error, error.command, await caught(db.get())];
  },
  callbacks: async (db) => [
    await viaCallback((done) => db.set('k', 'v', done)),
    await viaCallback((done) => db.incr('k', done)),
    await viaCallback((done) => db.call('GET', 'k', done)),
    await db.get('k', () => {}),
    await viaCallback((done) => db.pipeline().get('k', done).exec()),
    await viaCallback((done) => db.pipeline().get('k').exec(done)),
    await viaCallback((done) => db.multi().get('k', done).exec()),
    await viaCallback((done) => db.multi().get('k').exec(done)),
  ],
  pipelines: async (db) => {
    const pipeline = db.pipeline().hset('hash', { f: 'v' }).incr('hash').hgetall('hash').hgetBuffer('hash', 'f');
    return [
      pipeline.length,
      await pipeline.exec(),
      await pipeline.exec(),
      await db.pipeline().exec(),
      await db
        .pipeline([
          ['set', 'k', 1],
          ['getBuffer', 'k'],
          ['call', 'INCR', 'k'],
        ])
        .exec(),
      await db.pipeline().get('k').multi().incr('k').hgetall('hash').exec().get('k').exec(),
    ];
  },
  transactions: async (db) => [
    await db.multi().hset('hash', 'f', 'é').incr('hash').hgetBuffer('hash', 'f').hgetall('hash').exec(),
    await db
      .multi([
        ['incr', 'n'],
        ['expire', 'n', 60],
      ])
      .exec(),
    await db.multi().exec(),
    db.multi().get('n').length,
    await caught(db.multi().incr('n').call('GET').exec()),
    await db.get('n'),
    await db.multi({ pipeline: false }),
    await db.incr('n'),
    await db.incr('hash'),
    await db.exec(),
    await caught(db.exec()),
  ],
  'WATCH and SELECT belong to one client': async (db, other) => [
    await db.watch('k'),
    await other.set('k', 1),
    await db.multi().incr('k').exec(),
    await db.multi().incr('k').exec(),
    await other.select(3),
    await other.get('k'),
    await db.get('k'),
  ],
  'pub/sub': async (db, subscriber) => {
    const counts = [
      await subscriber.subscribe('a', 'b'),
      await subscriber.psubscribe('a*'),
      await subscriber.ssubscribe('s'),
    ];
    const events = ['message', 'pmessage', 'smessage'].flatMap((event) => [event, `${event}Buffer`]);
    const received = Promise.all(events.map((event) => once(subscriber, event)));
    counts.push(await db.publish('a', 'héllo'), await db.spublish('s', ''));
    return [counts, await received, await subscriber.unsubscribe('a'), await subscriber.unsubscribe()];
  },
  monitor: async (db) => {
    const monitor = await db.monitor();
    const line = once(monitor, 'monitor');
    await db.set('k', 'a "b" c');
    const [time, args, , database] = await line;
    const { status } = monitor;
    monitor.disconnect();
    return [/^\d+\.\d{6}$/.test(time), args, database, status];
  },
  'scan streams': async (db) => {
    const names = Array.from({ length: 600 }, (_, i) => `name:${i}`);
    const pairs = names.flatMap((name, i) => [i, name]);
    await db.pipeline().mset(pairs).hset('hash', pairs).zadd('zset', pairs).sadd('set', names).exec();
    const pages = [];
    await once(
      db.scanStream({ match: '1*', count: 20 }).on('data', (page) => pages.push(page)),
      'end',
    );
    return [
      sorted(pages),
      sorted(await Array.fromAsync(db.scanBufferStream({ type: 'hash' }))),
      sorted(await Array.fromAsync(db.hscanStream('hash', { noValues: true }))),
      sorted(await Array.fromAsync(db.sscanBufferStream('set', { match: '*9' }))),
      sorted(await Array.fromAsync(db.zscanStream('zset'))),
      await once(
        db.sscanStream('hash').on('data', () => {}),
        'error',
      ),
    ];
  },
  quit: async (db) => {
    const events = [];
    for (const event of ['close', 'end']) db.on(event, () => events.push(event));
    const [reply] = await Promise.all([db.quit(), once(db, 'end')]);
    return [reply, events, db.status, await caught(db.get('k')), await db.pipeline().get('k').exec()];
  },
};

async function play(scenario, db) {
  const other = db.duplicate();
  try {
    await db.flushall();
    return plain(await scenario(db, other));
  } finally {
    other.disconnect();
    db.disconnect();
  }
}

for (const [name, scenario] of Object.entries(scenarios)) {
  test(`as ioredis: ${name}`, async (t) => {
    assert.deepEqual(await play(scenario, await openFor(t)), await play(scenario, new Redis(socket)));
  });
}
