/** BullMQ on `redlet/ioredis`, and on the same ioredis with Redis on loopback. The jobs do nothing. */
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import InProcess from 'redlet/ioredis';
import { type Contender, race } from '../measure.ts';
import { startRedis } from '../peers.ts';
import { printTable } from '../report.ts';

const options = { maxRetriesPerRequest: null };
const [redlet, redis] = [new InProcess(options), new Redis(await startRedis(), '127.0.0.1', options)];
const JOB = { name: 'mail', data: { to: 'ada@example.com' }, opts: { removeOnComplete: true } };

function adding(connection: Redis, name: string): Contender {
  const queue = new Queue(name, { connection });
  return {
    prepare: () => queue.drain(),
    async run(count) {
      for (let index = 0; index < count; index++) await queue.add(JOB.name, JOB.data, JOB.opts);
    },
  };
}

/** From `addBulk` to the last job's completion. */
function working(connection: Redis, name: string, concurrency: number): Contender {
  const queue = new Queue(name, { connection });
  const worker = new Worker(name, async () => {}, { connection, concurrency });
  return {
    async run(count) {
      let left = count;
      const done = new Promise<void>((resolve) => worker.on('completed', () => --left === 0 && resolve()));
      await Promise.all([queue.addBulk(Array(count).fill(JOB)), done]);
      worker.removeAllListeners('completed');
    },
  };
}

const CASES: Record<string, (connection: Redis) => Contender> = {
  'Add, one at a time': (connection) => adding(connection, 'add'),
  'Add in bulk and process, concurrency 1': (connection) => working(connection, 'serial', 1),
  'Add in bulk and process, concurrency 50': (connection) => working(connection, 'concurrent', 50),
};

const rows = [];
for (const [work, make] of Object.entries(CASES)) {
  const ns = await race({ redlet: make(redlet), redis: make(redis) }, { roundMs: 300 });
  rows.push({ work, 'redlet/ioredis': 1e9 / ns.redlet, Redis: 1e9 / ns.redis, ratio: ns.redis / ns.redlet });
}
printTable('BullMQ, jobs a second', rows);
process.exit();
