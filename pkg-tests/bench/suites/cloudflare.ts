/** Redlet beside KV, the Cache API and a plain Durable Object, in one local workerd. Values are about 100 bytes. */
import { join } from 'node:path';
import { bundleWorker, startWorker, WORKER_NAME } from '../../support/workerd.ts';
import { median, race } from '../measure.ts';
import { printTable, speedTarget } from '../report.ts';

const runtime = await startWorker(await bundleWorker(join(import.meta.dirname, '../cloudflare-worker.js')), {
  durableObjects: { REDLET: 'RedletObject', COUNTED: 'Counted', PLAIN: 'Plain' },
  env: { KV: { type: 'kv', id: 'bench' } },
});

async function ask<T>(job: string, count = 0): Promise<T> {
  const response = await runtime.dispatchFetch(`http://worker/${job}/${count}`);
  if (!response.ok) throw new Error(await response.text());
  return (await response.json()) as T;
}

/** Microseconds for each job. The rounds are long, so that the one request which starts a round counts for little. */
async function compare(...jobs: string[]): Promise<number[]> {
  for (const job of jobs) await ask(job, 3);
  const contenders = Object.fromEntries(jobs.map((job) => [job, { run: (count: number) => ask(job, count) }]));
  const times = await race(contenders, { roundMs: 250 });
  return jobs.map((job) => times[job] / 1000);
}

/** Milliseconds for the first command after an eviction, and for the next, each with its request to the Worker. */
async function wakeUp(thousands: number) {
  await ask('fill', thousands);
  const [cold, warm]: number[][] = [[], []];
  for (let round = 0; round < 5; round++) {
    await runtime.unsafeEvictDurableObject(WORKER_NAME, 'RedletObject', { name: `${thousands}` });
    for (const times of [cold, warm]) {
      const start = performance.now();
      if ((await ask('size', thousands)) !== thousands * 1000) throw new Error('keys are missing');
      times.push(performance.now() - start);
    }
  }
  return { keys: thousands * 1000, MB: thousands / 10, 'first command': median(cold), 'next command': median(warm) };
}

try {
  await ask('prepare');
  const [firstTier, kv, cacheApi] = await compare('firstTier', 'kv', 'cacheApi');
  printTable('A cache hit in workerd, µs', [{ 'first tier': firstTier, KV: kv, 'Cache API': cacheApi }]);
  speedTarget('A first-tier hit, against local KV and the Cache API', 20, Math.min(kv, cacheApi) / firstTier);

  const [redlet, plain] = await compare('redletWrites', 'plainWrites');
  printTable('100 writes at once, µs', [{ Redlet: redlet, 'a call for each storage.put': plain }]);
  speedTarget('Batched writes, against a plain Durable Object', 5, plain / redlet);

  printTable('Rows written for 1,000 commands', [await ask('rows')]);
  printTable('Waking a Durable Object, ms', [await wakeUp(1), await wakeUp(100)]);
} finally {
  await runtime.dispose();
}
