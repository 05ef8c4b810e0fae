/** The first tier: short-lived copies of fresh entries, in a database of this isolate's own. */
import { type Entry, packEntry, unpackEntry } from './entry.js';
import type { Store } from './store.js';

export class NearTier {
  readonly #store: Store;
  readonly #ttl: number;
  /** Part of every key. A copy's tags are not checked, so invalidating a tag leaves all copies behind. */
  #generation = 0;
  #invalidations = 0;

  constructor(store: Store, ttl: number) {
    this.#store = store;
    this.#ttl = ttl;
  }

  async read(key: string): Promise<Entry | undefined> {
    return unpackEntry(await this.#store.call('get', this.#key(key)));
  }

  /**
   * Call it before asking the second tier; what it gives keeps the answer. The copy's time counts from
   * the question, and there is none if anything was invalidated here meanwhile.
   */
  keeper(key: string, now: () => number): (entry: Entry) => Promise<unknown> | undefined {
    const [asked, invalidations] = [now(), this.#invalidations];
    return (entry) => {
      const left = Math.floor(Math.min(asked + this.#ttl, entry.storedAt + entry.ttl) - now());
      if (left <= 0 || invalidations !== this.#invalidations) return undefined;
      return this.#store.call('set', this.#key(key), packEntry(entry), 'px', left);
    };
  }

  /** Drops the copies of some keys or, with none given, of all. */
  async forget(keys?: readonly string[]): Promise<void> {
    this.#invalidations++;
    if (keys) await Promise.all(keys.map((key) => this.#store.call('del', this.#key(key))));
    else this.#generation++;
  }

  #key(key: string): string {
    return `${this.#store.prefix}:near:${this.#generation}:${key}`;
  }
}
