import { Alarm } from '../engine/alarm.js';
import { checkInteger } from './check.js';

export const DEFAULT_LEASE_MS = 30_000;

/** A lock or a job was not renewed in time, so someone else may have it. */
export class LeaseLostError extends Error {
  override name = 'LeaseLostError';
}

export const checkLease = (leaseMs: number): number => checkInteger('leaseMs', leaseMs, 10, 2 ** 31 - 1);

/** Names one holder. `randomUUID` is missing from pages that are not served securely. */
export const newToken = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

export interface LeaseTerms {
  /** What is leased, for the error's message. */
  what: string;
  leaseMs: number;
  /** The `performance.now()` at which the lease was asked for. */
  askedAt: number;
  /** Resolves to 0 if the server has given the lease to another, or dropped it. */
  renew(): Promise<unknown>;
}

/**
 * Renews a lease at each third of its length, and aborts `signal` when a renewal is refused or none has succeeded for
 * a whole length. That counts from when the request left, so it ends no later than the server's own count.
 */
export class Lease {
  readonly #terms: LeaseTerms;
  readonly #lost = new AbortController();
  readonly #renewal = new Alarm(() => this.#renew(), false);
  readonly #expiry = new Alarm(() => this.#lose(), false);
  #isOver = false;
  #lastFailure: unknown;

  constructor(terms: LeaseTerms) {
    this.#terms = terms;
    this.#extend(terms.askedAt);
  }

  get signal(): AbortSignal {
    return this.#lost.signal;
  }

  /** Gives the lease back with `request`, which resolves to 0 if it was lost. Says whether it was still held. */
  async end(request: () => Promise<unknown>): Promise<boolean> {
    this.#stop();
    const wasHeld = Number(await request()) !== 0;
    if (!wasHeld) this.#lose();
    return wasHeld;
  }

  #extend(askedAt: number): void {
    const { leaseMs } = this.#terms;
    const spent = performance.now() - askedAt;
    this.#renewal.set(Math.max(0, leaseMs / 3 - spent));
    this.#expiry.set(Math.max(0, leaseMs - spent));
  }

  async #renew(): Promise<void> {
    const askedAt = performance.now();
    try {
      const isHeld = Number(await this.#terms.renew()) !== 0;
      if (this.#isOver) return;
      this.#lastFailure = undefined;
      if (isHeld) this.#extend(askedAt);
      else this.#lose();
    } catch (error) {
      this.#lastFailure = error;
      if (!this.#isOver) this.#renewal.set(this.#terms.leaseMs / 10);
    }
  }

  #lose(): void {
    this.#stop();
    this.#lost.abort(new LeaseLostError(`The lease on ${this.#terms.what} was lost`, { cause: this.#lastFailure }));
  }

  #stop(): void {
    this.#isOver = true;
    this.#renewal.clear();
    this.#expiry.clear();
  }
}
