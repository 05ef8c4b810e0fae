/** Get-or-load over one or two tiers. Values and HTTP responses both come through here. */
import { type Content, type Entry, uniqueId } from './entry.js';
import type { Flights } from './flights.js';
import { rulesOut } from './guard.js';
import type { NearTier } from './near.js';
import type { Store } from './store.js';

export interface CacheStats {
  /** Fresh values that were given, from either tier. */
  hits: number;
  /** Those of the hits that the first of two tiers gave. */
  nearHits: number;
  /** Stale values that were given, while revalidating or after an error. */
  staleHits: number;
  /** Calls that had to wait for a load. */
  misses: number;
  /** Calls of a loader. */
  loads: number;
  /** Keys that the guard ruled out. */
  guarded: number;
  /** Failures that went to `onError`. */
  errors: number;
}

/** What the views of one cache have in common. */
export interface Shared {
  flights: Flights<Loaded>;
  stats: CacheStats;
  loadTimeout: number;
  now: () => number;
  onError: (error: unknown) => void;
}

export interface Job {
  key: string;
  tags: readonly string[];
  /** The key to ask the guard about. */
  guardKey?: string;
  /** Gives nothing for a result that must be neither stored nor shared. */
  load(): Promise<Content | undefined>;
}

export interface Found {
  /** Missing if the guard ruled the key out, or the job's own load gave nothing. */
  entry?: Entry;
  source: 'hit' | 'stale' | 'loaded' | 'joined';
}

export interface Loaded {
  entry?: Entry;
  /** No invalidation has come since the load began. */
  isCurrent: boolean;
}

/** Between looks at a load that runs elsewhere. */
const POLL_MS = { first: 5, longest: 200 };

export class Tiers {
  readonly store: Store;
  readonly near: NearTier | undefined;
  readonly shared: Shared;
  readonly #keepAlive: ((work: Promise<unknown>) => void) | undefined;

  constructor(store: Store, near: NearTier | undefined, shared: Shared, keepAlive?: (work: Promise<unknown>) => void) {
    this.store = store;
    this.near = near;
    this.shared = shared;
    this.#keepAlive = keepAlive;
  }

  async find(job: Job): Promise<Found> {
    const { stats, flights, now } = this.shared;
    const askedAt = flights.serial;
    const copy = this.near && (await this.#attempt(this.near.read(job.key)));
    if (copy && this.#serves(copy)) {
      stats.hits++;
      stats.nearHits++;
      return { entry: copy, source: 'hit' };
    }
    const keep = this.near?.keeper(job.key, now);
    const entry = await this.#attempt(this.store.read(job.key));
    if (entry && this.#serves(entry)) {
      stats.hits++;
      await this.#attempt(keep?.(entry));
      return { entry, source: 'hit' };
    }
    if (entry && this.#serves(entry, entry.staleWhileRevalidate)) {
      if (!flights.isFlying(job.key)) this.#attempt(this.#lead(job));
      return this.#stale(entry);
    }
    if (!entry && job.guardKey !== undefined && (await this.#attempt(rulesOut(this.store, job.guardKey)))) {
      stats.guarded++;
      return { source: 'hit' };
    }
    stats.misses++;
    return this.#loadOnce(job, askedAt).catch((error) => {
      if (!entry || !this.#serves(entry, entry.staleIfError)) throw error;
      this.#report(error);
      return this.#stale(entry);
    });
  }

  /** Stores content that no load produced. */
  async put(key: string, tags: readonly string[], content: Content): Promise<void> {
    await this.store.write(key, this.#entry(content, await this.store.versions(tags)));
  }

  async #loadOnce(job: Job, askedAt: number): Promise<Found> {
    const { flights } = this.shared;
    while (flights.isFlying(job.key)) {
      const landing = await flights.join(job.key, askedAt);
      if (!landing) continue;
      if (landing.status === 'rejected') throw landing.reason;
      const { entry, isCurrent } = landing.value;
      if (!entry) return { entry: await this.#load(job, []), source: 'loaded' };
      if (isCurrent || landing.beganLater) return { entry, source: 'joined' };
    }
    return { entry: (await this.#lead(job)).entry, source: 'loaded' };
  }

  #lead(job: Job): Promise<Loaded> {
    const work = this.shared.flights.lead(job.key, this.shared.loadTimeout, () => this.#claimAndLoad(job));
    this.#keepAlive?.(work.catch(() => {}));
    return work;
  }

  /** If the database fails, the load still runs, and is not stored. */
  async #claimAndLoad(job: Job): Promise<Loaded> {
    const id = uniqueId();
    try {
      const claim = await this.#attempt(this.#claim(job.key, id));
      if (claim?.entry) return { entry: claim.entry, isCurrent: true };
      const versions = claim && (await this.#attempt(this.store.versions(job.tags)));
      const entry = await this.#load(job, versions ?? []);
      if (!entry || !claim || !versions) return { entry, isCurrent: false };
      const keep = this.near?.keeper(job.key, this.shared.now);
      const isCurrent = (await this.#attempt(this.store.write(job.key, entry, claim.basis))) ?? false;
      if (isCurrent) await this.#attempt(keep?.(entry));
      return { entry, isCurrent };
    } finally {
      await this.#attempt(this.store.release(job.key, id));
    }
  }

  /** Waits out one load that runs elsewhere, and no more: a result that is never stored must not make callers queue. */
  async #claim(key: string, id: string): Promise<{ basis: Uint8Array; entry?: Entry }> {
    let awaited: string | undefined;
    for (let pause = POLL_MS.first; ; pause = Math.min(2 * pause, POLL_MS.longest)) {
      const { holder, basis } = await this.store.claim(key, id, this.shared.loadTimeout);
      const entry = await this.store.validEntry(basis);
      if (entry && this.#serves(entry)) return { basis, entry };
      awaited ??= holder;
      if (holder === id || holder !== awaited) return { basis };
      await new Promise((resolve) => setTimeout(resolve, pause));
    }
  }

  async #load(job: Job, versions: Entry['tags']): Promise<Entry | undefined> {
    this.shared.stats.loads++;
    const content = await job.load();
    return content && this.#entry(content, versions);
  }

  #entry(content: Content, tags: Entry['tags']): Entry {
    return { ...content, id: uniqueId(), storedAt: this.shared.now(), tags };
  }

  #serves({ storedAt, ttl }: Entry, grace = 0): boolean {
    return this.shared.now() < storedAt + ttl + grace;
  }

  #stale(entry: Entry): Found {
    this.shared.stats.staleHits++;
    return { entry, source: 'stale' };
  }

  /** A step that the answer can do without. */
  async #attempt<T>(step: Promise<T> | undefined): Promise<T | undefined> {
    try {
      return await step;
    } catch (error) {
      this.#report(error);
      return undefined;
    }
  }

  #report(error: unknown): void {
    this.shared.stats.errors++;
    this.shared.onError(error);
  }
}
