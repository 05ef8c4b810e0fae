/** A lock is a key that holds its holder's token and expires with the lease, a counter of holders, and a bell. */
import { BELL, Bell, type WaitOptions } from './bell.js';
import { checkNoOthers, checkText } from './check.js';
import { keysOf, type RecipeClient, runScript, type Script } from './client.js';
import { checkLease, DEFAULT_LEASE_MS, Lease, newToken } from './lease.js';

export interface LockOptions {
  /** How long the lock outlives a holder that stops renewing it. The default is 30,000. */
  leaseMs?: number;
}

export type LockWork<T> = (held: HeldLock) => T | PromiseLike<T>;

export interface Lock {
  /** Acquires the lock, runs `work` and releases it. It rejects if the lease was lost meanwhile. */
  run<T>(work: LockWork<T>, options?: WaitOptions): Promise<T>;
  /** Waits for the lock. At the timeout it rejects with a `LockTimeoutError`. */
  acquire(options?: WaitOptions): Promise<HeldLock>;
  /** Takes the lock if it is free. */
  tryAcquire(): Promise<HeldLock | null>;
}

export interface HeldLock {
  /** Greater than that of every earlier holder. A store that refuses a smaller one is safe from a holder that stalled. */
  readonly fence: number;
  /** Aborted with a `LeaseLostError` when the lease is lost. */
  readonly signal: AbortSignal;
  /** Enters the lock again for the length of `work`. */
  run<T>(work: LockWork<T>): Promise<T>;
  /** Enters the lock again. It is freed when each handle has been released. */
  acquire(): Promise<HeldLock>;
  /** Says whether the lease held throughout. A second call gives the first one's answer. */
  release(): Promise<boolean>;
}

export class LockTimeoutError extends Error {
  override name = 'LockTimeoutError';
}

const PRELUDE = `local holder, fence, token, lease = KEYS[2], KEYS[3], ARGV[1], ARGV[2]
local isHolder = redis.call('GET', holder) == token
`;

// ioredis sends a command again if its connection drops, so a token may find that it holds the lock.
const ACQUIRE: Script = {
  name: 'lock:acquire',
  lua: `${BELL}${PRELUDE}if isHolder then return {redis.call('GET', fence)} end
if redis.call('SET', holder, token, 'NX', 'PX', lease) then return {redis.call('INCR', fence)} end
return miss(math.max(redis.call('PTTL', holder), 0) + 1)`,
};

const RENEW: Script = {
  name: 'lock:renew',
  lua: `${PRELUDE}return isHolder and redis.call('PEXPIRE', holder, lease) or 0`,
};

// No waiter blocks for longer than a lease, so by then the bell has done its work.
const RELEASE: Script = {
  name: 'lock:release',
  lua: `${BELL}${PRELUDE}if not isHolder then return 0 end
redis.call('DEL', holder)
ring()
return redis.call('PEXPIRE', KEYS[1], lease)`,
};

/** A lock with one holder at a time, among all who use this name on this database. */
export function createLock(client: RecipeClient, name: string, options: LockOptions = {}): Lock {
  const { leaseMs = DEFAULT_LEASE_MS, ...others } = options;
  checkNoOthers(others);
  checkLease(leaseMs);
  const keys = keysOf('lock', checkText('name', name), ['bell', 'holder', 'fence']);
  const bell = new Bell(client, keys[0], { isFair: true });
  const what = `the lock '${name}'`;

  async function wait(options?: WaitOptions): Promise<HeldLock | null> {
    const token = newToken();
    const send = (script: Script) => runScript(client, script, keys, [token, leaseMs]);
    let askedAt = 0;
    const reply = await bell.wait(() => {
      askedAt = performance.now();
      return send(ACQUIRE);
    }, options);
    if (reply === null) return null;
    const lease = new Lease({ what, leaseMs, askedAt, renew: () => send(RENEW) });
    return enter({
      fence: Number(reply[0]),
      signal: lease.signal,
      handles: 0,
      free: () => lease.end(() => send(RELEASE)),
    });
  }

  async function acquire(options?: WaitOptions): Promise<HeldLock> {
    const held = await wait(options);
    if (held) return held;
    throw new LockTimeoutError(`Gave up on ${what} after ${options?.timeoutMs} ms`);
  }

  return {
    acquire,
    tryAcquire: () => wait({ timeoutMs: 0 }),
    run: async (work, options) => runHolding(await acquire(options), work),
  };
}

/** What the handles of one holder share. */
interface Tenure {
  readonly fence: number;
  readonly signal: AbortSignal;
  handles: number;
  free(): Promise<boolean>;
}

function enter(tenure: Tenure): HeldLock {
  const { fence, signal } = tenure;
  let released: Promise<boolean> | undefined;
  tenure.handles++;

  async function acquire(): Promise<HeldLock> {
    if (released) throw new Error('This handle of the lock has been released');
    signal.throwIfAborted();
    return enter(tenure);
  }

  async function leave(): Promise<boolean> {
    if (--tenure.handles === 0) await tenure.free();
    return !signal.aborted;
  }

  return {
    fence,
    signal,
    acquire,
    run: async (work) => runHolding(await acquire(), work),
    release: () => (released ??= leave()),
  };
}

async function runHolding<T>(held: HeldLock, work: LockWork<T>): Promise<T> {
  let result: T;
  try {
    result = await work(held);
  } catch (error) {
    // The work's error says more, and the lease runs out by itself.
    await held.release().catch(() => {});
    throw error;
  }
  if (!(await held.release())) throw held.signal.reason;
  return result;
}
