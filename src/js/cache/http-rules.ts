/** What a shared cache may store, and for how long (RFC 9111 and RFC 5861). */
import type { Lifetime } from './entry.js';

/** The statuses that are stored. */
const STATUSES = [200, 203, 204, 300, 301, 302, 307, 308, 404, 405, 410, 414];

export function listIn(headers: Headers, name: string): string[] {
  return (headers.get(name)?.match(/(?:[^,"]|"[^"]*")+/g) ?? []).map((item) => item.trim()).filter(Boolean);
}

/** Of a directive that is given twice, the first counts. */
function directives(headers: Headers): Map<string, string> {
  const pairs = listIn(headers, 'cache-control').map((item) => item.toLowerCase().split('='));
  return new Map(pairs.reverse().map(([name, value = '']) => [name.trim(), value.trim().replaceAll('"', '')]));
}

/** What is not a number of seconds counts as none, and a huge one as 2^31. */
export function milliseconds(seconds: string | null | undefined): number {
  return /^\d+$/.test(seconds ?? '') ? 1000 * Math.min(Number(seconds), 2 ** 31) : 0;
}

/** Whether a request's answer may be personal or partial, so that it must stay clear of the cache. */
export function bypasses({ headers }: Request): boolean {
  const special = ['authorization', 'cookie', 'range', 'upgrade', 'if-match', 'if-unmodified-since'];
  return special.some((name) => headers.has(name)) || directives(headers).has('no-store');
}

/** How long a response serves, or nothing if it must not be stored. `fallbackTtl` is for one that does not say. */
export function lifetimeOf({ status, headers }: Response, now: number, fallbackTtl = 0): Lifetime | undefined {
  const control = directives(headers);
  const isPrivate = headers.has('set-cookie') || ['private', 'no-store', 'no-cache'].some((name) => control.has(name));
  if (isPrivate || !STATUSES.includes(status) || listIn(headers, 'vary').includes('*')) return undefined;
  const maxAge = control.get('s-maxage') ?? control.get('max-age');
  const untilExpiry = (expires: string) => Date.parse(expires) - (Date.parse(headers.get('date') ?? '') || now) || 0;
  const expires = headers.get('expires');
  const freshness = maxAge !== undefined ? milliseconds(maxAge) : expires !== null ? untilExpiry(expires) : fallbackTtl;
  const isStrict = control.has('must-revalidate') || control.has('proxy-revalidate');
  const grace = (name: string) => (isStrict ? 0 : milliseconds(control.get(name)));
  const lifetime = {
    ttl: freshness - milliseconds(headers.get('age')),
    staleWhileRevalidate: grace('stale-while-revalidate'),
    staleIfError: grace('stale-if-error'),
  };
  return lifetime.ttl + Math.max(lifetime.staleWhileRevalidate, lifetime.staleIfError) > 0 ? lifetime : undefined;
}

/** Whether the client already has the response with these headers. */
export function isUnchanged(request: Request, headers: Headers): boolean {
  const strong = (tag: string | null) => tag?.replace(/^W\//, '');
  const tags = listIn(request.headers, 'if-none-match');
  if (tags.length > 0) return tags.some((tag) => tag === '*' || strong(tag) === strong(headers.get('etag')));
  return Date.parse(headers.get('last-modified') ?? '') <= Date.parse(request.headers.get('if-modified-since') ?? '');
}
