import assert from 'node:assert/strict';
import { createCache } from 'redlet/cache';
import { openFor } from '../client/support.js';

/** A cache and its database on a clock that the test moves. `another` makes a second cache on them, as another tab would. */
export async function setUp(t, options = {}, openOptions = {}) {
  const clock = { now: 1_700_000_000_000 };
  const now = () => clock.now;
  const db = await openFor(t, { now, ...openOptions });
  const another = (client = db) => createCache(client, { now, onError: assert.ifError, ...options });
  return { cache: another(), another, db, clock, now };
}

/** A loader that answers only when the test tells it to. */
export function gate() {
  const [entered, opened] = [Promise.withResolvers(), Promise.withResolvers()];
  const load = () => {
    entered.resolve();
    return opened.promise;
  };
  return { load, entered: entered.promise, open: opened.resolve, fail: opened.reject };
}

export const unreachable = () => assert.fail('the loader was called');
export const nextTask = () => new Promise((resolve) => setImmediate(resolve));
