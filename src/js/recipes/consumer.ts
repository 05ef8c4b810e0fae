/** The loops of `queue.consume`. A failure of the client is reported and outlived, until the client ends. */
import { soon } from '../client/emitter.js';
import { Alarm } from '../engine/alarm.js';
import { unlessAborted } from './blocking.js';
import { checkInteger, checkNoOthers } from './check.js';
import type { RecipeClient } from './client.js';
import type { ConsumeOptions, Consumer, Job, Queue } from './queue-types.js';

const PAUSE_AFTER_FAILURE_MS = 1000;

export function startConsumer<Data>(
  client: RecipeClient,
  queue: Queue<Data>,
  handler: (job: Job<Data>) => unknown,
  { concurrency = 1, onError = (error) => console.error(error), ...others }: ConsumeOptions<Data> = {},
): Consumer {
  checkNoOthers(others);
  checkInteger('concurrency', concurrency, 1, 1000);
  if (typeof handler !== 'function') throw new TypeError('consume() takes a function');
  // Apart from the loop, which a listener that throws must not end.
  const report = (error: unknown, job?: Job<Data>) => soon(() => onError(error, job));

  async function handle(job: Job<Data>): Promise<void> {
    let end = job.ack;
    try {
      await handler(job);
    } catch (error) {
      report(error, job);
      end = () => job.fail(error);
    }
    await end().then(
      (wasHeld) => wasHeld || report(job.signal.reason, job),
      (error) => report(error, job),
    );
  }

  async function loop(signal: AbortSignal): Promise<void> {
    while (!signal.aborted && client.status !== 'end') {
      try {
        await handle(await queue.take({ signal }));
      } catch (error) {
        if (signal.aborted || client.status === 'end') return;
        report(error);
        await pause(signal);
      }
    }
  }

  // One for each loop: Node warns of a signal with more than ten listeners.
  const stops = Array.from({ length: concurrency }, () => new AbortController());
  const loops = Promise.all(stops.map(({ signal }) => loop(signal)));
  return {
    async close() {
      for (const stop of stops) stop.abort();
      await loops;
    },
  };
}

async function pause(signal: AbortSignal): Promise<void> {
  let alarm!: Alarm;
  const rung = new Promise<void>((resolve) => (alarm = new Alarm(resolve, true)));
  alarm.set(PAUSE_AFTER_FAILURE_MS);
  await unlessAborted(rung, signal).catch(() => alarm.clear());
}
