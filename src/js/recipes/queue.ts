import { Bell, type WaitOptions } from './bell.js';
import { checkInteger, checkNoOthers, checkText, LONGEST_MS } from './check.js';
import { type Argument, keysOf, type RecipeClient, runScript, type Script } from './client.js';
import { startConsumer } from './consumer.js';
import { checkLease, DEFAULT_LEASE_MS, Lease, newToken } from './lease.js';
import {
  ACK,
  ADD,
  COUNTS,
  FAIL,
  LIST_DEAD,
  QUEUE_KEYS,
  REMOVE_DEAD,
  RENEW,
  RETRY_DEAD,
  TAKE,
} from './queue-scripts.js';
import type { AddOptions, DeadLetter, Job, Queue, QueueOptions } from './queue-types.js';

const LARGEST = 2 ** 31 - 1;
const LONGEST_ERROR = 1000;

const doubling = (attempt: number): number => Math.min(1000 * 2 ** (attempt - 1), 3_600_000);
const checkAttempts = (attempts: number): number => checkInteger('attempts', attempts, 1, LARGEST);
const checkBackoff = (backoffMs: number): number => checkInteger('backoffMs', backoffMs, 0, LONGEST_MS);

/** A queue that gives each job to one consumer at a time, and at least once. */
export function createQueue<Data = unknown>(
  client: RecipeClient,
  name: string,
  options: QueueOptions = {},
): Queue<Data> {
  const { leaseMs = DEFAULT_LEASE_MS, attempts: usualAttempts = 3, backoffMs = doubling, ...others } = options;
  checkNoOthers(others);
  checkLease(leaseMs);
  checkAttempts(usualAttempts);
  if (typeof backoffMs !== 'function') checkBackoff(backoffMs);
  const keys = keysOf('queue', checkText('name', name), QUEUE_KEYS);
  const bell = new Bell(client, keys[0], { isFair: false });
  const send = (script: Script, ...args: Argument[]) => runScript(client, script, keys, args);

  async function add(data: Data, { priority = 0, delayMs = 0, attempts = usualAttempts, ...others }: AddOptions = {}) {
    checkNoOthers(others);
    checkInteger('priority', priority, -LARGEST, LARGEST);
    checkInteger('delayMs', delayMs, 0, LONGEST_MS);
    const json = JSON.stringify(data);
    if (json === undefined) throw new TypeError("A job's data must have a JSON form");
    return (await send(ADD, json, priority, checkAttempts(attempts), delayMs)) as string;
  }

  async function take(options?: WaitOptions): Promise<Job<Data> | null> {
    const token = newToken();
    let askedAt = 0;
    const reply = await bell.wait(() => {
      askedAt = performance.now();
      return send(TAKE, token, leaseMs);
    }, options);
    return reply && hold(reply as string[], token, askedAt);
  }

  function hold([id, json, count]: string[], token: string, askedAt: number): Job<Data> {
    const [data, attempt] = [JSON.parse(json), Number(count)];
    const renew = () => send(RENEW, id, token, leaseMs);
    const lease = new Lease({ what: `job ${id} of the queue '${name}'`, leaseMs, askedAt, renew });
    const pause = () => (typeof backoffMs === 'function' ? checkBackoff(Math.ceil(backoffMs(attempt))) : backoffMs);
    let ended: Promise<boolean> | undefined;
    const end = (request: () => Promise<unknown>) => (ended ??= lease.end(request));
    return {
      id,
      data,
      attempt,
      signal: lease.signal,
      ack: () => end(() => send(ACK, id, token)),
      fail: (error = 'Failed') => end(() => send(FAIL, id, token, describe(error), pause())),
    };
  }

  async function deadLetters({ offset = 0, count = 100, ...others } = {}): Promise<DeadLetter<Data>[]> {
    checkNoOthers(others);
    const last = checkInteger('offset', offset, 0, LARGEST) + checkInteger('count', count, 1, 1000) - 1;
    const rows = (await send(LIST_DEAD, offset, last)) as string[][];
    return rows.map(([id, json, attempts, error]) => ({
      id,
      data: JSON.parse(json),
      attempts: Number(attempts),
      error,
    }));
  }

  const queue: Queue<Data> = {
    add,
    take: take as Queue<Data>['take'],
    consume: (handler, options) => startConsumer(client, queue, handler, options),
    async counts() {
      const [ready, delayed, active, dead] = ((await send(COUNTS)) as unknown[]).map(Number);
      return { ready, delayed, active, dead };
    },
    deadLetters,
    retryDeadLetter: async (id) => Number(await send(RETRY_DEAD, checkText('id', id))) === 1,
    removeDeadLetter: async (id) => Number(await send(REMOVE_DEAD, checkText('id', id))) === 1,
  };
  return queue;
}

const describe = (error: unknown): string => String(error).slice(0, LONGEST_ERROR).toWellFormed();
