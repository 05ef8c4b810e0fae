export type { Cache, CacheOptions, EntryOptions, Loader, RequestScope } from '../cache/cache.js';
export { createCache } from '../cache/cache.js';
export type { GuardKeys, GuardOptions } from '../cache/guard.js';
export type { Handler, ResponseOptions } from '../cache/http.js';
export type { CacheClient } from '../cache/store.js';
export type { CacheStats } from '../cache/tiers.js';
export type { Serializer } from '../cache/values.js';
