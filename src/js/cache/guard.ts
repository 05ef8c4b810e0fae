/**
 * The Bloom guard. It is built under a second name and then renamed. A whole filter holds the seal,
 * a few items that are added last; one without them, like a missing one, rules nothing out.
 */
import { uniqueId } from './entry.js';
import type { Store } from './store.js';

export interface GuardOptions {
  /** How many keys to make room for at first. The filter grows past that. The default is 100,000. */
  capacity?: number;
  /** The share of unknown keys that still reach the loader. The default is 0.01. */
  errorRate?: number;
}

export type GuardKeys = () => Iterable<string> | AsyncIterable<string> | Promise<Iterable<string>>;

const BATCH = 1000;

/** Several, so that a false positive on all of them is out of the question. */
const marks = (name: string) => Array.from({ length: 8 }, (_, index) => `${name}${index}`);
const SEAL = marks('seal:');
const item = (key: string) => `key:${key}`;

const names = ({ prefix }: Store) => ({ live: `{${prefix}:guard}`, next: `{${prefix}:guard}:next` });

async function holds(store: Store, filter: string, items: string[]): Promise<boolean[]> {
  return (await store.call<unknown[]>('bf.mexists', filter, ...items)).map(Boolean);
}

/** Adds to a filter that exists. A filter with no room says so for each item, not for the call. */
async function insert(store: Store, filter: string, items: string[]): Promise<void> {
  const replies = await store.call<unknown[]>('bf.insert', filter, 'nocreate', 'items', ...items);
  const refusal = replies.find((reply) => reply instanceof Error);
  if (refusal) throw refusal;
}

export async function rulesOut(store: Store, key: string): Promise<boolean> {
  const [isKnown, ...seal] = await holds(store, names(store).live, [item(key), ...SEAL]);
  return !isKnown && seal.every(Boolean);
}

/** Lets keys through from now on. A filter that cannot take them is dropped. */
export async function admit(store: Store, keys: readonly string[]): Promise<void> {
  if (keys.length === 0) return;
  const { live, next } = names(store);
  // In this order, a rename between the two loses nothing.
  const added = await Promise.allSettled([next, live].map((filter) => insert(store, filter, keys.map(item))));
  const isLost = (result: PromiseSettledResult<void>) =>
    result.status === 'rejected' && !/not found/.test(result.reason?.message);
  if (added.some(isLost)) await store.call('del', next, live);
}

export async function buildGuard(
  store: Store,
  keys: GuardKeys,
  { capacity = 100_000, errorRate = 0.01 }: GuardOptions,
): Promise<void> {
  const [{ live, next }, signature] = [names(store), marks(uniqueId())];
  await Promise.all([
    store.call('del', next),
    store.call('bf.reserve', next, errorRate, capacity),
    insert(store, next, signature),
  ]);
  // The keys are listed only now, so one that is made meanwhile is either listed or admitted.
  let batch: string[] = [];
  for await (const key of await keys()) {
    if (batch.push(item(key)) < BATCH) continue;
    await insert(store, next, batch);
    batch = [];
  }
  await insert(store, next, [...batch, ...SEAL]);
  if (!(await holds(store, next, signature)).every(Boolean))
    throw new Error('Another build of the guard began meanwhile');
  await store.call('rename', next, live);
}
