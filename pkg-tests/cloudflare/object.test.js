import assert from 'node:assert/strict';
import { test } from 'node:test';
import { blockedClients, call, check, hibernate, inWorker, probe, restart, until } from './support.js';

check(
  'commands, bytes, errors, transactions and scripts',
  async ({ db, client, failure }) => [
    await db.hset('user', { name: 'Ada' }),
    await db.hgetall('user'),
    await db.set('bytes', new Uint8Array([0, 255])),
    [...(await db.getBuffer('bytes'))],
    await failure(db.incr('user')),
    await db.multi().incr('n').incr('n').exec(),
    await db.eval("return redis.call('incrby', KEYS[1], 40)", 1, 'n'),
    typeof (await client({ integers: 'bigint' }).incr('n')),
    (await db.raw(['hgetall', 'user'])).type,
    /memory_ceiling:(\d+)/.exec(await db.info('memory'))[1],
  ],
  [
    1,
    { name: 'Ada' },
    'OK',
    [0, 255],
    'WRONGTYPE Operation against a key holding the wrong kind of value',
    [
      [null, 1],
      [null, 2],
    ],
    42,
    'bigint',
    'map',
    `${64 * 2 ** 20}`,
  ],
);

check(
  "one tick's calls are one request and one row; a read writes none; closing is free",
  async ({ db, probe }) => {
    await db.ping();
    const cost = async (work) => {
      const before = await probe();
      await work();
      const after = await probe();
      return [after.requests - before.requests, after.rowsWritten - before.rowsWritten];
    };
    const many = (send) => () => Promise.all(Array.from({ length: 1000 }, (_, i) => send(`key:${i}`)));
    return [
      await cost(many((key) => db.set(key, 'value'))),
      await cost(many((key) => db.get(key))),
      await cost(() => db.close()),
    ];
  },
  [
    [1, 1],
    [1, 0],
    [0, 0],
  ],
);

check(
  'SELECT and WATCH belong to one client',
  async ({ db }) => {
    const other = db.duplicate();
    await Promise.all([db.select(3), db.set('k', 'three'), db.watch('k')]);
    const seen = await other.get('k');
    const kept = await db.multi().get('k').exec();
    await db.watch('k');
    await Promise.all([other.select(3), other.set('k', 'changed')]);
    return [seen, kept, await db.multi().get('k').exec()];
  },
  [null, [[null, 'three']], null],
);

check(
  'a batch whose reply is lost runs once, also if the object restarts before the retry',
  async ({ through, probe }) => {
    const losses = [() => {}, () => probe('crash').catch(() => {})];
    const db = through(async (send) => {
      const response = await send();
      if (losses.length === 0) return response;
      await losses.shift()();
      throw new Error('Network connection lost');
    });
    return [await Promise.all([db.incr('n'), db.incr('n')]), losses.length, await db.get('n')];
  },
  [[1, 2], 0, '2'],
);

check(
  'a write that storage fails is run again from what was stored',
  async ({ db, probe }) => [await db.incr('n'), (await probe('fail-write')).failingWrites, await db.incr('n')],
  [1, 1, 2],
);

check(
  'an overloaded object is not asked again, and the call says that its outcome is unknown',
  async ({ through, failure }) => {
    let attempts = 0;
    const db = through(async () => {
      attempts++;
      throw Object.assign(new Error('Overloaded'), { overloaded: true });
    });
    return [await failure(db.incr('n')), attempts, db.status];
  },
  ['INTERRUPTED', 1, 'end'],
);

check(
  'a batch larger than a row, a snapshot and settings all outlive the object',
  async ({ db, probe, failure }) => {
    const crash = () => probe('crash').catch(() => {});
    await db.config('SET', 'maxmemory-policy', 'allkeys-lru');
    await db.mset('a', 'a'.repeat(1_500_000), 'b', 'b'.repeat(1_500_000));
    await crash();
    const file = await db.snapshot();
    await db.flushall();
    await db.restoreSnapshot(file);
    await crash();
    return [
      await db.strlen('a'),
      await db.getrange('b', -2, -1),
      await db.config('GET', 'maxmemory-policy'),
      await failure(db.set('c', new Uint8Array(17 * 2 ** 20))),
    ];
  },
  [
    1_500_000,
    'bb',
    ['maxmemory-policy', 'allkeys-lru'],
    'A client of a Durable Object can have at most 16 MiB of calls unanswered',
  ],
);

check(
  'damage is an error, and what came before it can be exported',
  async ({ db, open, probe }) => {
    for (const key of ['a', 'b', 'c']) await db.set(key, 1);
    await probe('damage');
    await probe('crash').catch(() => {});
    const error = await db
      .on('error', () => {})
      .get('a')
      .catch((error) => error);
    return [error.code, await (await open({ snapshot: error.salvage() })).keys('*')];
  },
  ['DAMAGED', ['a']],
);

check(
  'bad options are refused',
  async ({ connect, env, failure }) =>
    Promise.all(
      [[], [env.REDLET, { shards: 0 }], [env.REDLET, { name: 'a#1' }], [env.REDLET, { shard: 2 }]].map((args) =>
        failure((async () => connect(...args))()),
      ),
    ),
  [
    'connect() takes a Durable Object binding, such as env.REDLET',
    "The option 'shards' must be a whole number from 1 to 256",
    "The option 'name' must be a string that is not empty and has no '#'",
    "connect() has no option 'shard'",
  ],
);

check(
  'a wait times out, can be aborted, ends with its client, and holds up no other call',
  async ({ db, failure }) => {
    const controller = new AbortController();
    const aborted = failure(db.raw(['brpop', 'jobs', 0], { signal: controller.signal }));
    const timedOut = await db.brpop('jobs', 0.05);
    controller.abort(new Error('Enough'));
    await aborted;
    const other = db.duplicate();
    const closed = failure(other.brpop('jobs', 0));
    await other.ping();
    await other.close();
    return [timedOut, await aborted, await closed, await db.lpush('jobs', 'a'), await db.llen('jobs')];
  },
  [null, 'Enough', 'Connection is closed.', 1, 1],
);

check(
  'a live query follows writes and expiry',
  async ({ db, until }) => {
    const [query, writer] = [db.live('get', 'k'), db.duplicate()];
    await until(() => query.get() === null);
    await writer.set('k', 'here');
    await until(() => query.get() === 'here');
    await writer.pexpire('k', 20);
    await until(() => query.get() !== 'here');
    return query.get();
  },
  null,
);

const listen = inWorker(async ({ db, until }, channels = 1) => {
  const events = [];
  db.on('message', (_, text) => events.push(text)).on('gap', () => events.push('gap'));
  await db.subscribe(Array.from({ length: channels }, (_, i) => `channel:${i}`));
  await until(() => events.includes('last'));
  return events;
});
const pop = inWorker(({ db }, seconds = 0) => db.brpop('jobs', seconds));
const isSubscribed = async (name) => (await call(name, 'pubsub', 'numsub', 'channel:0'))[1] === 1;

test('a subscriber and waiters sleep through hibernation, miss nothing and keep their order', async () => {
  const name = 'hibernation';
  const [events, pops] = [listen(name), []];
  await until(() => isSubscribed(name));
  for (const count of [1, 2, 3]) {
    pops.push(pop(name, 600));
    await until(async () => (await blockedClients(name)) === count);
  }
  const before = await probe(name);
  assert.ok(before.alarm > Date.now(), 'a far deadline is an alarm, not a timer');
  for (const text of ['first', 'second', 'last']) {
    await hibernate(name);
    assert.equal(await call(name, 'publish', 'channel:0', text), 1);
    await hibernate(name);
    await call(name, 'lpush', 'jobs', text);
  }
  assert.notEqual((await probe(name)).instance, before.instance);
  assert.deepEqual(await events, ['first', 'second', 'last']);
  assert.deepEqual(
    (await Promise.all(pops)).map(([, job]) => job),
    ['first', 'second', 'last'],
  );
});

test('an alarm wakes the object for a wait that times out', async () => {
  let popped;
  const timedOut = pop('alarm', 6).then((reply) => {
    popped = reply;
  });
  await until(async () => popped === null || (await blockedClients('alarm')) === 1);
  await hibernate('alarm');
  await timedOut;
  assert.equal(popped, null);
});

test('a subscriber and a waiter carry on after a crash, and the subscriber hears of the gap', async () => {
  const name = 'crash';
  const [events, popped] = [listen(name, 2000), pop(name)];
  const areThere = async () => (await isSubscribed(name)) && (await blockedClients(name)) === 1;
  await until(areThere);
  await assert.rejects(probe(name, 'crash'));
  await until(areThere);
  await call(name, 'publish', 'channel:0', 'last');
  await call(name, 'lpush', 'jobs', 'job');
  assert.deepEqual(await events, ['gap', 'last']);
  assert.deepEqual(await popped, ['jobs', 'job']);
});

check(
  'a waiter that is cut off takes no later element',
  async ({ db, through, failure, until }) => {
    let socket;
    const waiter = through(async (send) => {
      if (socket) throw Object.assign(new Error('Overloaded'), { overloaded: true });
      const response = await send();
      socket = response.webSocket;
      return response;
    });
    const popped = failure(waiter.brpop('jobs', 0));
    const isBlocked = async (count) => (await db.info('clients')).includes(`blocked_clients:${count}`);
    await until(async () => socket && isBlocked(1));
    socket.close();
    await until(() => isBlocked(0));
    return [await popped, await db.lpush('jobs', 'job'), await db.llen('jobs')];
  },
  ['INTERRUPTED', 1, 1],
);

check(
  'a socket that is no longer needed closes, and its client carries on',
  async ({ db, probe, until }) => {
    await Promise.all([db.select(1), db.subscribe('news'), db.watch('k')]);
    const open = (await probe()).sockets;
    await db.unsubscribe();
    await until(async () => (await probe()).sockets === 0);
    return [
      open,
      await db
        .multi()
        .move('k', 1)
        .incr('k')
        .exec()
        .then((results) => results.map(([error, reply]) => error?.message ?? reply)),
    ];
  },
  [1, ['ERR source and destination objects are the same', 1]],
);

check(
  'past the room for kept replies, a retry still runs nothing twice, and says that its reply is lost',
  async ({ db, client, through, failure }) => {
    await db.set('big', 'x'.repeat(3_000_000));
    const write = (one) => Promise.all([one.incr('n'), one.get('big')]);
    let isLost = false;
    const lossy = through(async (send) => {
      const response = await send();
      if (isLost) return response;
      isLost = true;
      await response.arrayBuffer();
      await write(client());
      await write(client());
      throw new Error('Network connection lost');
    });
    return [await failure(write(lossy)), await db.get('n')];
  },
  ['INTERRUPTED', '3'],
);

const countThroughCrashes = inWorker(async ({ client, probe, until }, crashes) => {
  const seen = [];
  let isOver = false;
  const count = async () => {
    const db = client();
    while (!isOver) seen.push(await db.incr('n'));
  };
  const counting = Promise.all(Array.from({ length: 50 }, count));
  for (let i = 0; i < crashes; i++) {
    const goal = seen.length + 60;
    await Promise.race([counting, until(() => seen.length >= goal)]);
    await probe('crash').catch(() => {});
  }
  isOver = true;
  await counting;
  return seen;
});

test('50 clients keep an exact counter through 20 forced evictions and a restart of the runtime', async () => {
  const seen = await countThroughCrashes('counter', 10);
  await restart();
  seen.push(...(await countThroughCrashes('counter', 10)));
  assert.deepEqual(
    seen.sort((a, b) => a - b),
    seen.map((_, index) => index + 1),
  );
  await hibernate('counter');
  assert.equal(await call('counter', 'get', 'n'), `${seen.length}`);
});
