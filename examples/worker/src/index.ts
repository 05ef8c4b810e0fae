import { open } from 'redlet';
import { createCache } from 'redlet/cache';
import { connect, type ObjectNamespace } from 'redlet/cloudflare';
import { createRateLimiter } from 'redlet/recipes';
import { origin } from './origin.js';

export { RedletObject } from 'redlet/cloudflare';

// The first tier is this isolate's own memory.
const cache = createCache(await open({ maxmemory: '16mb', maxmemoryPolicy: 'allkeys-lru' }));

export default {
  async fetch(request: Request, env: { REDLET: ObjectNamespace }, ctx: { waitUntil(work: Promise<unknown>): void }) {
    // The limits have a database of their own, so a full cache cannot crowd them out.
    const limiter = createRateLimiter(connect(env.REDLET, { name: 'limits' }), 'visitors', {
      limit: 10,
      windowMs: 60_000,
    });
    const { allowed, retryAfterMs } = await limiter.consume(request.headers.get('cf-connecting-ip') ?? 'unknown');
    if (!allowed) {
      const headers = { 'retry-after': `${Math.ceil(retryAfterMs / 1000)}` };
      return new Response('Too many requests\n', { status: 429, headers });
    }
    return cache.using({ shared: connect(env.REDLET, { name: 'cache' }), ctx }).respond(request, origin);
  },
};
