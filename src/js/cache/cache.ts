/** The cache as users see it. */
import type { Content, Lifetime } from './entry.js';
import { Flights } from './flights.js';
import { admit, buildGuard, type GuardKeys, type GuardOptions } from './guard.js';
import { type Handler, type ResponseOptions, respond, urlTag } from './http.js';
import { NearTier } from './near.js';
import { type CacheClient, Store } from './store.js';
import { type CacheStats, type Loaded, Tiers } from './tiers.js';
import { fromContent, type Serializer, STRICT_JSON, toContent } from './values.js';

/** Times are in milliseconds. */
export interface EntryOptions extends Partial<Lifetime> {
  /** How long to remember that the loader found nothing. The default is 5 seconds, or `ttl` if that is less. */
  missingTtl?: number;
  /** Tags by which the entry can be invalidated. */
  tags?: readonly string[];
}

export interface CacheOptions extends Omit<EntryOptions, 'tags'> {
  /** Begins every key in the database. The default is `cache`. */
  prefix?: string;
  /** With two tiers, the longest that the first keeps a copy. The default is 1 second. */
  nearTtl?: number;
  /** How long callers wait for another's load before one of them loads too. The default is 10 seconds. */
  loadTimeout?: number;
  /** Whether to ask the Bloom guard before a load; see `buildGuard`. */
  guard?: boolean;
  /** For values that JSON cannot hold. */
  serializer?: Serializer;
  /** Hears of failures that no call reports: of the database, and of loads for which a stale value stood in. */
  onError?: (error: unknown) => void;
  /** A clock in place of `Date.now`, for tests. */
  now?: () => number;
}

/** What belongs to one request of a Worker. */
export interface RequestScope {
  /** The second tier. The cache's own database is then the first. */
  shared?: CacheClient;
  /** The request's context. It keeps a load going after the response has left. */
  ctx?: { waitUntil(work: Promise<unknown>): void };
}

export type Loader<T> = (key: string) => T | Promise<T>;

const TIMES = ['ttl', 'staleWhileRevalidate', 'staleIfError', 'missingTtl', 'nearTtl', 'loadTimeout'] as const;
const WARMED_AT_ONCE = 8;

/** The times are 1 minute fresh, and never stale, unless `options` say otherwise. */
export function createCache(client: CacheClient, options: CacheOptions = {}): Cache {
  const { prefix = 'cache', nearTtl = 1000, loadTimeout = 10_000, now = () => Date.now() } = checked(options);
  const { onError = (error) => console.error('redlet/cache:', error) } = options;
  const stats = { hits: 0, nearHits: 0, staleHits: 0, misses: 0, loads: 0, guarded: 0, errors: 0 };
  const [store, shared] = [
    new Store(client, prefix),
    { flights: new Flights<Loaded>(), stats, loadTimeout, now, onError },
  ];
  const near = new NearTier(store, nearTtl);
  const view = (scope: RequestScope): Cache => {
    const [far, keepAlive] = [scope.shared && new Store(scope.shared, prefix), scope.ctx?.waitUntil.bind(scope.ctx)];
    return new Cache(new Tiers(far ?? store, far && near, shared, keepAlive), options, view);
  };
  return view({});
}

function checked<Options extends CacheOptions>(options: Options): Options {
  for (const name of TIMES) {
    const time = options[name];
    if (time === undefined || (typeof time === 'number' && time >= (name === 'loadTimeout' ? 1 : 0) && time < 2 ** 48))
      continue;
    throw new TypeError(`The option '${name}' must be a number of milliseconds`);
  }
  return options;
}

function valueKey(key: string): string {
  if (typeof key !== 'string') throw new TypeError("A cache's key must be a string");
  return `value:${key}`;
}

const userTags = (tags: readonly string[] = []) => tags.map((tag) => `tag:${tag}`);

export class Cache {
  readonly #tiers: Tiers;
  readonly #options: CacheOptions;
  /** The same cache, for one request of a Worker. The views share their loads and counts. */
  readonly using: (scope: RequestScope) => Cache;

  constructor(tiers: Tiers, options: CacheOptions, view: Cache['using']) {
    this.#tiers = tiers;
    this.#options = options;
    this.using = view;
  }

  /** The counts in this isolate or tab, since the cache was made. */
  get stats(): CacheStats {
    return { ...this.#tiers.shared.stats };
  }

  /** The key's value, from the cache or else from `loader`. A loader gives `undefined` or `null` if there is none. */
  async get<T>(key: string, loader: Loader<T>, options: EntryOptions = {}): Promise<NonNullable<T> | undefined> {
    const { entry } = await this.#tiers.find({
      key: valueKey(key),
      tags: userTags(checked(options).tags),
      guardKey: this.#options.guard ? key : undefined,
      load: async () => this.#content(await loader(key), options),
    });
    return entry && (fromContent(entry, this.#serializer) as NonNullable<T> | undefined);
  }

  /** Stores a value, in place of any that a load under way would have stored. */
  async set(key: string, value: unknown, options: EntryOptions = {}): Promise<void> {
    const content = this.#content(value, checked(options));
    await this.#change([key], () => this.#tiers.put(valueKey(key), userTags(options.tags), content));
  }

  /** Loads those of the keys that are not cached, a few at a time. */
  async warm<T>(keys: Iterable<string>, loader: Loader<T>, options?: EntryOptions): Promise<void> {
    const queue = [...keys].values();
    const work = async () => {
      for (const key of queue) await this.get(key, loader, options);
    };
    await Promise.all(Array.from({ length: WARMED_AT_ONCE }, work));
  }

  /** Forgets keys. Call it after their rows have been made, changed or deleted. */
  invalidate(...keys: string[]): Promise<void> {
    return this.#change(keys, () => this.#tiers.store.deleteKeys(keys.map(valueKey)));
  }

  /** Forgets every value and response that has one of the tags. */
  invalidateTags(...tags: string[]): Promise<void> {
    return this.#deleteTags(userTags(tags));
  }

  /** Forgets every response for an absolute URL. */
  async invalidateUrl(url: string | URL): Promise<void> {
    await this.#deleteTags([urlTag(url)]);
  }

  /** Builds the Bloom guard from every key that exists. Until it is whole, the old guard stands, if there is one. */
  async buildGuard(keys: GuardKeys, options: GuardOptions = {}): Promise<void> {
    if (!this.#options.guard) throw new TypeError('buildGuard needs a cache that was made with { guard: true }');
    await buildGuard(this.#tiers.store, keys, options);
  }

  /** The response to a request, from the cache or else from `handler`, by the rules of a shared HTTP cache. */
  async respond(request: Request, handler: Handler, options: ResponseOptions = {}): Promise<Response> {
    const response = await respond(this.#tiers, request, handler, {
      ...checked(options),
      tags: userTags(options.tags),
    });
    const mayHaveChanged = !['GET', 'HEAD', 'OPTIONS'].includes(request.method) && response.status < 400;
    // The change has been made, so its response must get through.
    if (mayHaveChanged) await this.invalidateUrl(request.url).catch(this.#tiers.shared.onError);
    return response;
  }

  get #serializer(): Serializer {
    return this.#options.serializer ?? STRICT_JSON;
  }

  #content(value: unknown, options: EntryOptions): Content {
    const time = (name: (typeof TIMES)[number] & keyof EntryOptions, fallback = 0) =>
      options[name] ?? this.#options[name] ?? fallback;
    const [content, ttl] = [toContent(value, this.#serializer), time('ttl', 60_000)];
    if (content.meta === 'missing') {
      return { ...content, ttl: time('missingTtl', Math.min(ttl, 5000)), staleWhileRevalidate: 0, staleIfError: 0 };
    }
    return { ...content, ttl, staleWhileRevalidate: time('staleWhileRevalidate'), staleIfError: time('staleIfError') };
  }

  /** The first tier forgets last, or a read in between could fill it again from the second. */
  async #change(keys: string[], change: () => Promise<void>): Promise<void> {
    try {
      await Promise.all([this.#options.guard && admit(this.#tiers.store, keys), change()]);
    } finally {
      await this.#tiers.near?.forget(keys.map(valueKey));
    }
  }

  #deleteTags(tags: string[]): Promise<void> {
    return this.#tiers.store.deleteTags(tags).finally(() => this.#tiers.near?.forget());
  }
}
