export type { WaitOptions } from '../recipes/bell.js';
export type { RecipeClient } from '../recipes/client.js';
export { LeaseLostError } from '../recipes/lease.js';
export { createLock, type HeldLock, type Lock, type LockOptions, LockTimeoutError } from '../recipes/lock.js';
export { createQueue } from '../recipes/queue.js';
export type * from '../recipes/queue-types.js';
export * from '../recipes/rate-limiter.js';
