/** BullMQ, as npm has it, on `redlet/ioredis`. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FlowProducer, Queue, QueueEvents, Worker } from 'bullmq';
import Redis from 'redlet/ioredis';
import { until } from '../support/tabs.ts';

/** A queue on an engine of its own. All that is made through it is closed after the test, and must report no error. */
function setUp(t) {
  const connection = new Redis({ host: t.name, maxRetriesPerRequest: null });
  const [parts, errors] = [[], []];
  const keep = (part) => {
    parts.unshift(part.on('error', (error) => errors.push(error)));
    return part;
  };
  t.after(async () => {
    for (const part of parts) await part.close();
    assert.deepEqual(errors, []);
  });
  const queue = keep(new Queue('jobs', { connection }));
  return {
    queue,
    make: (Class, ...args) => keep(new Class(...args, { connection })),
    workers: (work) => [0, 1].map((id) => keep(new Worker('jobs', (job) => work(job, id), { connection }))),
    reaches: (state, count) =>
      until(`${count} are ${state}`, async () => (await queue.getJobCountByTypes(state)) >= count),
  };
}

test('two workers share jobs, and each job runs once', async (t) => {
  const { queue, workers, reaches } = setUp(t);
  const done = [[], []];
  const bothBusy = Promise.withResolvers();
  workers(async ({ data }, id) => {
    done[id].push(data.n);
    if (done.every((list) => list.length > 0)) bothBusy.resolve();
    await bothBusy.promise;
  });
  const numbers = [...Array(40).keys()];
  await queue.addBulk(numbers.map((n) => ({ name: 'count', data: { n } })));
  await reaches('completed', 40);
  assert.deepEqual(
    done.flat().sort((a, b) => a - b),
    numbers,
  );
});

test('a delayed job waits its time, and its result reaches QueueEvents', async (t) => {
  const { queue, workers, make } = setUp(t);
  const events = make(QueueEvents, 'jobs');
  await events.waitUntilReady();
  workers(async ({ data }) => ({ text: data.text, at: Date.now() }));
  const distant = await queue.add('distant', {}, { delay: 3_600_000 });
  const job = await queue.add('soon', { text: 'é😀' }, { delay: 150 });
  const { text, at } = await job.waitUntilFinished(events);
  assert.equal(text, 'é😀');
  assert.ok(at >= job.timestamp + 150);
  assert.equal(await distant.getState(), 'delayed');
});

test('jobs run by priority', async (t) => {
  const { queue, workers, reaches } = setUp(t);
  await queue.setGlobalConcurrency(1);
  for (const priority of [30, 1, 2_000_000, 7, 2]) await queue.add('rank', {}, { priority });
  const order = [];
  workers(async (job) => void order.push(job.opts.priority));
  await reaches('completed', 5);
  assert.deepEqual(order, [1, 2, 7, 30, 2_000_000]);
});

test('a job is retried until it works or runs out of attempts', async (t) => {
  const { queue, workers, reaches } = setUp(t);
  workers(async ({ name, attemptsMade }) => {
    if (name === 'broken' || attemptsMade < 2) throw new Error(`attempt ${attemptsMade + 1}`);
    return 'at last';
  });
  for (const name of ['flaky', 'broken'])
    await queue.add(name, {}, { attempts: 3, backoff: { type: 'exponential', delay: 10 } });
  await Promise.all([reaches('completed', 1), reaches('failed', 1)]);
  const [[flaky], [broken]] = [await queue.getCompleted(), await queue.getFailed()];
  assert.deepEqual([flaky.name, flaky.attemptsMade, flaky.returnvalue], ['flaky', 3, 'at last']);
  assert.deepEqual([broken.name, broken.attemptsMade, broken.failedReason], ['broken', 3, 'attempt 3']);
});

test('a job repeats up to its limit', async (t) => {
  const { queue, workers, reaches } = setUp(t);
  const counts = [];
  workers(async (job) => void counts.push(job.opts.repeat.count));
  await queue.upsertJobScheduler('tick', { every: 50, limit: 3 }, { name: 'tick' });
  await reaches('completed', 3);
  assert.deepEqual(counts.sort(), [1, 2, 3]);
  assert.equal(await queue.count(), 0);
});

test('a parent runs after its children, with their results', async (t) => {
  const { queue, workers, make, reaches } = setUp(t);
  const node = (n, ...children) => ({ name: 'sum', queueName: 'jobs', data: { n }, children });
  const { job } = await make(FlowProducer).add(node(1, node(20, node(300), node(4000)), node(50_000)));
  assert.equal(await job.getState(), 'waiting-children');
  workers(async (job) => Object.values(await job.getChildrenValues()).reduce((sum, n) => sum + n, job.data.n));
  await reaches('completed', 5);
  assert.equal((await queue.getJob(job.id)).returnvalue, 54_321);
});
