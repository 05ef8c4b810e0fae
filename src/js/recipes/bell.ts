/**
 * Waiting without polling.
 *
 * A bell is a stream that keeps its last entry. A script that frees something rings it. A script that finds nothing
 * answers with the bell's last id, and with how long it is until time alone could change that; the caller then blocks
 * in XREAD from that id. So no ring is missed, and as reading takes nothing, a waiter that dies or gives up costs the
 * others nothing. The price is that a ring wakes every reader, so the callers that share a `Bell` stand in a line, and
 * only the first one reads.
 */
import { Alarm } from '../engine/alarm.js';
import { type Block, blockerFor, unlessAborted } from './blocking.js';
import { checkInteger, checkNoOthers } from './check.js';
import type { RecipeClient } from './client.js';

export interface WaitOptions {
  /** How long to wait. With 0 there is one try. The default is no limit. */
  timeoutMs?: number;
  /** Ends the wait, which rejects with its reason. If the call was served first it resolves, so nothing is lost. */
  signal?: AbortSignal;
}

/** For scripts whose first key is the bell. `miss` takes milliseconds, or -1 if only a ring can help. */
export const BELL = `local function ring() redis.call('XADD', KEYS[1], 'MAXLEN', 1, '*', 'ring', '') end
local function miss(delay)
  local last = redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 1)[1]
  return {'miss', last and last[1] or '0', delay}
end
`;

/** Runs a script, and gives its reply: `miss(…)`, or any other list. */
type Attempt = () => Promise<unknown>;

const isMiss = (reply: unknown[]): boolean => reply[0] === 'miss';

export class Bell {
  readonly #key: string;
  readonly #block: Block;
  readonly #isFair: boolean;
  /** Each caller, in order of arrival, as the function that tells it that it is first. */
  readonly #line = new Set<() => void>();
  #isBlocked = false;

  /** Unless it `isFair`, a newcomer may pass a line that is moving, so that many tries can be on their way at once. */
  constructor(client: RecipeClient, key: string, { isFair }: { isFair: boolean }) {
    this.#key = key;
    this.#block = blockerFor(client);
    this.#isFair = isFair;
  }

  /** Gives the first reply that is not a miss, or `null` at the timeout. */
  async wait(
    attempt: Attempt,
    { timeoutMs = Infinity, signal, ...others }: WaitOptions = {},
  ): Promise<unknown[] | null> {
    checkNoOthers(others);
    if (timeoutMs !== Infinity) checkInteger('timeoutMs', timeoutMs, 0, 2 ** 31 - 1);
    signal?.throwIfAborted();
    if (timeoutMs === 0) {
      const reply = await settle(attempt);
      return isMiss(reply) ? null : reply;
    }
    const stopping = new AbortController();
    const stop = () => stopping.abort();
    const timeout = new Alarm(stop, true);
    timeout.set(timeoutMs);
    signal?.addEventListener('abort', stop);
    try {
      return await this.#tryOrJoin(attempt, stopping.signal);
    } catch (error) {
      if (!stopping.signal.aborted || error !== stopping.signal.reason) throw error;
      signal?.throwIfAborted();
      return null;
    } finally {
      timeout.clear();
      signal?.removeEventListener('abort', stop);
    }
  }

  async #tryOrJoin(attempt: Attempt, signal: AbortSignal): Promise<unknown[]> {
    const mustJoin = this.#isFair ? this.#line.size > 0 : this.#isBlocked;
    let reply = mustJoin ? undefined : await settle(attempt);
    if (reply && !isMiss(reply)) return reply;

    let wake = () => {};
    const turn = new Promise<void>((resolve) => (wake = resolve));
    this.#line.add(wake);
    try {
      if (this.#line.size > 1 || !reply) {
        await unlessAborted(turn, signal);
        reply = await settle(attempt);
      }
      while (isMiss(reply)) {
        await this.#listen(reply, signal);
        reply = await settle(attempt);
      }
      return reply;
    } finally {
      this.#line.delete(wake);
      // If the first in line has not changed, it has been told already.
      this.#line.values().next().value?.();
    }
  }

  async #listen([, id, delay]: unknown[], signal: AbortSignal): Promise<void> {
    this.#isBlocked = true;
    try {
      await this.#block(['xread', 'BLOCK', `${Math.max(0, Number(delay))}`, 'STREAMS', this.#key, `${id}`], signal);
    } finally {
      this.#isBlocked = false;
    }
  }
}

/** A miss with no delay means that the script did a share of its chores, and must be run again. */
async function settle(attempt: Attempt): Promise<unknown[]> {
  for (;;) {
    const reply = (await attempt()) as unknown[];
    if (!isMiss(reply) || Number(reply[2]) !== 0) return reply;
  }
}
