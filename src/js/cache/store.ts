/**
 * The cache's records in a database. No step needs Lua, a transaction or two keys in one shard.
 *
 * A load first notes its basis: the bytes at the key, or a mark of its own if there were none. It
 * stores its result only over those same bytes, so an invalidation in between wins. A tag is a
 * random version, and an entry is good while its tags keep the versions that it saw. So deleting a
 * record, or losing it to eviction, can only cause a miss.
 */
import { decodeText, encodeText } from '../engine/text.js';
import { type Entry, lifespan, packEntry, uniqueId, unpackEntry } from './entry.js';

/** A Redlet client over any transport, or ioredis on Redis 8.4 or later. */
export interface CacheClient {
  callBuffer(command: string, ...args: (string | number)[]): Promise<unknown>;
}

/** How long the marks of a load last. One that takes longer is not stored. */
const LONGEST_LOAD_MS = 10 * 60_000;

export interface Claim {
  /** The id of the load that has the key: this one's, or that of another isolate or tab. */
  holder: string;
  basis: Uint8Array;
}

type Arg = string | number | Uint8Array;

const text = (reply: Uint8Array | null) => reply && decodeText(reply, 0, reply.length);

export class Store {
  readonly #client: CacheClient;
  readonly prefix: string;

  constructor(client: CacheClient, prefix: string) {
    this.#client = client;
    this.prefix = prefix;
  }

  call<Reply = Uint8Array | null>(command: string, ...args: Arg[]): Promise<Reply> {
    return this.#client.callBuffer(command, ...(args as string[])) as Promise<Reply>;
  }

  async read(key: string): Promise<Entry | undefined> {
    return this.validEntry(await this.call('get', this.#entryKey(key)));
  }

  async validEntry(bytes: Uint8Array | null): Promise<Entry | undefined> {
    const entry = unpackEntry(bytes);
    return entry && (entry.tags.length === 0 || (await this.#hasVersions(entry.tags))) ? entry : undefined;
  }

  /** Tries to become, for `leaseMs`, the one load of a key. */
  async claim(key: string, id: string, leaseMs: number): Promise<Claim> {
    const [holder, basis] = await Promise.all([
      this.call('set', this.#leaseKey(key), id, 'nx', 'get', 'px', Math.ceil(leaseMs)),
      this.call('set', this.#entryKey(key), id, 'nx', 'get', 'px', LONGEST_LOAD_MS),
    ]);
    return { holder: text(holder) ?? id, basis: basis ?? encodeText(id) };
  }

  /** Ends a claim, and takes its mark away if nothing replaced it. */
  async release(key: string, id: string): Promise<void> {
    await Promise.all([this.#leaseKey(key), this.#entryKey(key)].map((name) => this.call('delex', name, 'ifeq', id)));
  }

  /** The present version of each tag. A tag that has none gets one. */
  versions(tags: readonly string[]): Promise<Entry['tags']> {
    return Promise.all(
      tags.map(async (tag): Promise<Entry['tags'][number]> => {
        const fresh = uniqueId();
        return [
          tag,
          text(await this.call('set', this.#tagKey(tag), fresh, 'nx', 'get', 'px', LONGEST_LOAD_MS)) ?? fresh,
        ];
      }),
    );
  }

  /** Stores an entry, over `basis` alone if that is given. Says whether no invalidation came first. */
  async write(key: string, entry: Entry, basis?: Uint8Array): Promise<boolean> {
    const span = Math.max(1, lifespan(entry));
    const [stored, isValid] = await Promise.all([
      this.call('set', this.#entryKey(key), packEntry(entry), 'px', span, ...(basis ? ['ifeq', basis] : [])),
      this.#hasVersions(entry.tags),
      ...entry.tags.map(([tag]) => this.call('pexpire', this.#tagKey(tag), span, 'gt')),
    ]);
    return stored !== null && isValid;
  }

  async deleteKeys(keys: readonly string[]): Promise<void> {
    await Promise.all(keys.map((key) => this.call('del', this.#entryKey(key), this.#leaseKey(key))));
  }

  async deleteTags(tags: readonly string[]): Promise<void> {
    await Promise.all(tags.map((tag) => this.call('del', this.#tagKey(tag))));
  }

  async #hasVersions(tags: Entry['tags']): Promise<boolean> {
    const found = await Promise.all(tags.map(([tag]) => this.call('get', this.#tagKey(tag))));
    return found.every((version, index) => text(version) === tags[index][1]);
  }

  #entryKey(key: string): string {
    return `${this.prefix}:entry:${key}`;
  }

  #leaseKey(key: string): string {
    return `${this.prefix}:lease:${key}`;
  }

  #tagKey(tag: string): string {
    return `${this.prefix}:tag:${tag}`;
  }
}
