/**
 * What must hold on every target. This file also runs in a tab and in a Worker, so it imports nothing.
 * Where a test needs a lease to run out, its holder has ended; every other lease is long.
 */

function equal(actual, expected) {
  const [found, wanted] = [actual, expected].map((value) => JSON.stringify(value));
  if (found !== wanted) throw new Error(`Expected ${wanted}, found ${found}`);
}

const failureOf = (promise) =>
  promise.then(
    () => 'none',
    (error) => error.name,
  );
const aborted = (signal) => until(() => signal.aborted).then(() => signal.reason.name);
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, index) => make(index)));
const serverTime = (db) => db.time().then(([seconds, micros]) => seconds * 1000 + Math.floor(micros / 1000));

async function until(condition) {
  for (const end = Date.now() + 60_000; !(await condition()); await new Promise((resolve) => setTimeout(resolve, 10))) {
    if (Date.now() > end) throw new Error(`Gave up on ${condition}`);
  }
}

/** Waits for a number of blocked calls in the shard of a hash tag. */
function blocked(db, tag, count) {
  const info = () => db.eval("return redis.call('INFO', 'clients')", 1, `{${tag}}`);
  return until(async () => (await info()).includes(`blocked_clients:${count}\r`));
}

const HOUR = 3_600_000;
const LONG = { leaseMs: HOUR };
const EMPTY = { ready: 0, delayed: 0, active: 0, dead: 0 };

/** Each takes the recipes, and three clients `a`, `b` and `c` of one empty database. */
export const CASES = {
  async 'a lock has one holder at a time, each with a greater fence'({ createLock, a, b, c }) {
    const locks = [a, b, c].map((db) => [db, createLock(db, 'count', LONG)]);
    const fences = [];
    await times(30, (index) => {
      const [db, lock] = locks[index % 3];
      return lock.run(async ({ fence }) => {
        fences.push(fence);
        await db.set('count', Number(await db.get('count')) + 1);
      });
    });
    equal(await a.get('count'), '30');
    equal(fences, await times(30, (index) => index + 1));
  },

  async 'a lock is entered again through its handle alone'({ createLock, a }) {
    const lock = createLock(a, '}odd{', LONG);
    const outer = await lock.acquire();
    const inner = await outer.acquire();
    equal(await inner.run(({ fence }) => fence), outer.fence);
    equal(await lock.tryAcquire(), null);
    const next = lock.acquire();
    await blocked(a, 'lock:}odd{', 1);
    equal([await outer.release(), await outer.release(), await failureOf(outer.acquire())], [true, true, 'Error']);
    equal(await createLock(a, '}odd{').tryAcquire(), null);
    await inner.release();
    equal((await next).fence, outer.fence + 1);
  },

  async 'work that throws frees the lock'({ createLock, a }) {
    const lock = createLock(a, 'l', LONG);
    equal(await failureOf(lock.run(() => JSON.parse('{'))), 'SyntaxError');
    equal(await lock.run(({ fence }) => fence, { timeoutMs: 0 }), 2);
  },

  async 'a wait for a lock times out or is aborted, and the line moves on in order'({ createLock, a, b }) {
    const held = await createLock(a, 'l', LONG).acquire();
    const lock = createLock(b, 'l', LONG);
    const giveUp = new AbortController();
    const first = failureOf(lock.acquire({ signal: giveUp.signal }));
    await blocked(a, 'lock:l', 1);
    const rest = times(4, () => lock.run(({ fence }) => fence));
    equal(await failureOf(lock.acquire({ timeoutMs: 20 })), 'LockTimeoutError');
    giveUp.abort();
    equal(await first, 'AbortError');
    await held.release();
    equal(await rest, [2, 3, 4, 5]);
    await blocked(a, 'lock:l', 0);
  },

  async 'the lock of a holder that ends passes on, and the holder is told'({ createLock, a, b }) {
    const held = await createLock(a, 'l', { leaseMs: 200 }).acquire();
    a.disconnect();
    equal((await createLock(b, 'l', LONG).acquire()).fence, 2);
    equal(await aborted(held.signal), 'LeaseLostError');
  },

  async 'a holder that has lost the lock cannot free it, and its run rejects'({ createLock, a, b }) {
    const other = createLock(b, 'l', LONG);
    let next;
    const run = createLock(a, 'l', LONG).run(async () => {
      await b.del('{lock:l}:holder');
      next = await other.acquire();
    });
    equal(await failureOf(run), 'LeaseLostError');
    equal([await other.tryAcquire(), await next.release()], [null, true]);
  },

  async 'each limiter admits its limit over all clients, and no more'({ createRateLimiter, a, b, c }) {
    for (const algorithm of ['fixed-window', 'sliding-window', 'token-bucket']) {
      const limiters = [a, b, c].map((db) =>
        createRateLimiter(db, 'api', { algorithm, limit: 10, windowMs: 100 * HOUR }),
      );
      const [limiter] = limiters;
      equal(await limiter.peek('ada'), { allowed: true, remaining: 10, retryAfterMs: 0, resetAfterMs: 0 });
      const answers = await times(24, (index) => limiters[index % 3].consume('ada'));
      const left = answers.filter(({ allowed }) => allowed).map(({ remaining }) => remaining);
      equal(left.sort(), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
      const { allowed, retryAfterMs, resetAfterMs } = await limiter.consume('ada');
      const hours = [retryAfterMs, resetAfterMs].map((ms) => Math.round(ms / HOUR));
      equal([allowed, ...hours], [false, algorithm === 'token-bucket' ? 10 : 100, 100]);
      equal([(await limiter.consume('bo', 7)).remaining, (await limiter.consume('bo', 4)).remaining], [3, 3]);
      await limiter.reset('ada');
      equal((await limiter.consume('ada', 10)).allowed, true);
    }
  },

  async 'each limiter admits again in time, and leaves no key'({ createRateLimiter, a }) {
    for (const algorithm of ['fixed-window', 'sliding-window', 'token-bucket']) {
      const limiter = createRateLimiter(a, 'api', { algorithm, limit: 2, windowMs: 50 });
      const start = await serverTime(a);
      await limiter.consume('ada', 2);
      await until(async () => (await limiter.consume('ada', 2)).allowed);
      equal((await serverTime(a)) >= start + 50, true);
    }
    await until(async () => (await a.keys('*')).length === 0);
  },

  async 'jobs come by priority and then in order, with their data'({ createQueue, a, b }) {
    const [producer, queue] = [a, b].map((db) => createQueue(db, 'q', LONG));
    const odd = { text: 'é😀\ud800', big: 2 ** 53, list: [], none: null };
    await times(12, (index) => producer.add(index));
    await producer.add('low', { priority: -1 });
    const id = await producer.add(odd, { priority: 5 });
    const jobs = [];
    while (jobs.length < 14) jobs.push(await queue.take());
    equal(
      jobs.map(({ data }) => data),
      [odd, ...Array(12).keys(), 'low'],
    );
    equal([jobs[0].id, jobs[0].attempt, await queue.take({ timeoutMs: 0 })], [id, 1, null]);
    equal(await queue.counts(), { ...EMPTY, active: 14 });
    for (const job of jobs) equal(await job.ack(), true);
    equal((await a.keys('*')).sort(), ['{queue:q}:bell', '{queue:q}:ids']);
  },

  async 'a consumer that waits for a distant job is woken for a nearer one, when it is due'({ createQueue, a, b }) {
    const [producer, queue] = [a, b].map((db) => createQueue(db, 'q', LONG));
    await producer.add('distant', { delayMs: HOUR });
    const taking = queue.take();
    await blocked(a, 'queue:q', 1);
    const start = await serverTime(a);
    await producer.add('near', { delayMs: 100 });
    equal((await taking).data, 'near');
    equal((await serverTime(a)) >= start + 100, true);
    equal(await queue.counts(), { ...EMPTY, delayed: 1, active: 1 });
  },

  async 'a take that times out or is aborted leaves the next job to others'({ createQueue, a, b }) {
    const [queue, other] = [a, b].map((db) => createQueue(db, 'q', LONG));
    const giveUp = new AbortController();
    const taking = failureOf(queue.take({ signal: giveUp.signal }));
    await blocked(b, 'queue:q', 1);
    giveUp.abort();
    equal([await taking, await queue.take({ timeoutMs: 20 })], ['AbortError', null]);
    await blocked(b, 'queue:q', 0);
    await queue.add('job');
    equal((await other.take({ timeoutMs: 0 })).attempt, 1);
  },

  async 'consumers share the jobs, each once, and close() waits for those that run'({ createQueue, a, b, c }) {
    const seen = [];
    let finish;
    const finished = new Promise((resolve) => (finish = resolve));
    const handler = ({ data }) => seen.push(data) && finished;
    const start = () => [a, b].map((db) => createQueue(db, 'q', LONG).consume(handler, { concurrency: 3 }));
    const queue = createQueue(c, 'q');
    let consumers = start();
    await blocked(c, 'queue:q', 2);
    await times(40, (index) => queue.add(index));
    await until(() => seen.length === 6);
    const closed = Promise.all(consumers.map((consumer) => consumer.close()));
    finish();
    await closed;
    equal(await queue.counts(), { ...EMPTY, ready: 34 });
    consumers = start();
    await until(() => seen.length === 40);
    await Promise.all(consumers.map((consumer) => consumer.close()));
    equal([seen.sort((x, y) => x - y), await queue.counts()], [[...Array(40).keys()], EMPTY]);
  },

  async 'a job that fails is retried, and then is a dead letter'({ createQueue, a }) {
    const queue = createQueue(a, 'q', { ...LONG, backoffMs: (attempt) => attempt * 10 });
    const errors = [];
    const handler = ({ data, attempt }) => {
      if (data !== 'flaky' || attempt < 3) throw new Error(`${data} ${attempt}`);
    };
    const [once, broken] = [
      await queue.add('once', { attempts: 1 }),
      await queue.add('broken'),
      await queue.add('flaky'),
    ];
    const consumer = queue.consume(handler, { onError: ({ message }) => errors.push(message) });
    await until(async () => JSON.stringify(await queue.counts()) === JSON.stringify({ ...EMPTY, dead: 2 }));
    await consumer.close();
    equal(errors.sort(), ['broken 1', 'broken 2', 'broken 3', 'flaky 1', 'flaky 2', 'once 1']);
    equal(await queue.deadLetters({ offset: 1 }), [
      { id: broken, data: 'broken', attempts: 3, error: 'Error: broken 3' },
    ]);
    equal([await queue.removeDeadLetter(once), await queue.retryDeadLetter(once)], [true, false]);
    equal(await queue.retryDeadLetter(broken), true);
    const { id, attempt } = await queue.take();
    equal([id, attempt, await queue.deadLetters()], [broken, 1, []]);
  },

  async 'the jobs of a consumer that ends are delivered again, while they have attempts'({ createQueue, a, b }) {
    const [doomed, queue] = [createQueue(a, 'q', { leaseMs: 200 }), createQueue(b, 'q', LONG)];
    await queue.add('last try', { attempts: 1 });
    await queue.add('again');
    const [first] = await times(2, () => doomed.take());
    a.disconnect();
    const { data, attempt } = await queue.take();
    equal([data, attempt], ['again', 2]);
    await until(async () => (await queue.take({ timeoutMs: 0 })) || (await queue.counts()).dead);
    equal(await queue.deadLetters(), [{ id: first.id, data: 'last try', attempts: 1, error: 'The lease ran out' }]);
    equal(await aborted(first.signal), 'LeaseLostError');
  },

  async 'a consumer that has lost a job cannot end it'({ createQueue, a, b }) {
    const [slow, queue] = [a, b].map((db) => createQueue(db, 'q', LONG));
    for (const end of ['ack', 'fail']) {
      const id = await queue.add('job');
      const lost = await slow.take();
      await b.zadd('{queue:q}:active', 0, id);
      const job = await queue.take();
      equal([await lost[end](), lost.signal.aborted], [false, true]);
      equal(await queue.counts(), { ...EMPTY, active: 1 });
      await job.ack();
    }
  },

  async 'a wait for a lock ends with its client'({ createLock, a, b }) {
    await createLock(b, 'l', LONG).acquire();
    const wait = failureOf(createLock(a, 'l').acquire());
    await blocked(b, 'lock:l', 1);
    a.disconnect();
    equal(await wait, 'Error');
    await blocked(b, 'lock:l', 0);
  },

  async 'a take and a consumer end with their client'({ createQueue, a, b }) {
    const taking = failureOf(createQueue(a, 'q').take());
    const consumer = createQueue(a, 'q').consume(() => {});
    await blocked(b, 'queue:q', 2);
    a.disconnect();
    equal(await taking, 'Error');
    await blocked(b, 'queue:q', 0);
    await consumer.close();
  },
};

/** `connect` gives a new client of the target's database each time. */
export async function runCase(name, recipes, connect) {
  const [a, b, c] = await times(3, connect);
  try {
    await a.flushall();
    await CASES[name]({ ...recipes, a, b, c });
  } finally {
    for (const client of [a, b, c]) client.disconnect();
  }
}
