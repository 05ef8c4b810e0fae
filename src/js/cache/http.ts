/**
 * HTTP responses in the cache. The first response for a URL stands under the URL, with the request
 * headers that it varies by. A request that differs in those looks under the URL and its own values.
 */
import type { Content, Entry } from './entry.js';
import { bypasses, isUnchanged, lifetimeOf, listIn, milliseconds } from './http-rules.js';
import type { Found, Tiers } from './tiers.js';

export interface ResponseOptions {
  /** Tags by which the response can be invalidated. */
  tags?: readonly string[];
  /** How long to keep a response that says nothing of that, in milliseconds. By default it is not kept. */
  ttl?: number;
  /** The largest body that is kept. The default is 1 MiB. */
  maxBytes?: number;
}

export type Handler = (request: Request) => Response | Promise<Response>;

interface Head {
  status: number;
  headers: [string, string][];
  /** Each header that the response varies by, with its value in the request. */
  varies: [string, string | null][];
}

const UNSTORED_HEADERS = ['connection', 'keep-alive', 'transfer-encoding', 'cache-status'];

/** A response of 500 or above, as a failure that a stale response may stand in for. */
class ServerError extends Error {}

/** The tag that every variant of a URL has. */
export const urlTag = (url: string | URL): string => `url:${String(new URL(url)).replace(/#.*/, '')}`;

export async function respond(
  tiers: Tiers,
  request: Request,
  handler: Handler,
  options: ResponseOptions,
): Promise<Response> {
  if (request.method !== 'GET') return labelled(await handler(request), 'fwd=method');
  if (bypasses(request)) return labelled(await handler(request), 'fwd=bypass');
  const [tag, tags] = [urlTag(request.url), options.tags ?? []];
  /** What the handler gave this very request, if the cache could not take it. */
  let own: Response | undefined;
  const load = async () => {
    own = await handler(unconditional(request));
    if (own.status >= 500) throw new ServerError(`The handler answered ${own.status}`);
    return contentOf(request, own, tiers.shared.now(), options);
  };
  const find = (key: string) => tiers.find({ key, tags: [tag, ...tags], load });
  try {
    let found = await find(tag);
    if (found.entry && !suits(found.entry, request)) {
      found = await find(
        `${tag} ${JSON.stringify(
          variation(
            request,
            headOf(found.entry).varies.map(([name]) => name),
          ),
        )}`,
      );
    }
    if (found.entry && suits(found.entry, request))
      return fromCache(request, found.entry, found.source, tiers.shared.now());
    if (found.entry) own = undefined;
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
  }
  return labelled(own ?? (await handler(request)), 'fwd=miss');
}

const headOf = (entry: Entry) => entry.meta as Head;
const variation = ({ headers }: Request, names: string[]): Head['varies'] =>
  names.map((name) => [name, headers.get(name)]);
const suits = (entry: Entry, { headers }: Request) =>
  headOf(entry).varies.every(([name, value]) => headers.get(name) === value);

/** The handler must give the whole response, whatever this one client has, and even if it goes away. */
function unconditional(request: Request): Request {
  const copy = new Request(request, { signal: null });
  for (const name of ['if-none-match', 'if-modified-since']) copy.headers.delete(name);
  return copy;
}

async function contentOf(
  request: Request,
  response: Response,
  now: number,
  { ttl, maxBytes = 2 ** 20 }: ResponseOptions,
): Promise<Content<Head> | undefined> {
  const lifetime = lifetimeOf(response, now, ttl);
  const names = listIn(response.headers, 'vary');
  const body = lifetime && names.every((name) => /^[\w-]+$/.test(name)) && (await readUpTo(response.clone(), maxBytes));
  if (!body) return undefined;
  const headers = new Headers(response.headers);
  for (const name of UNSTORED_HEADERS) headers.delete(name);
  if (!headers.has('etag')) headers.set('etag', await etagOf(body));
  return {
    ...lifetime,
    body,
    meta: { status: response.status, headers: [...headers], varies: variation(request, names) },
  };
}

async function readUpTo({ body }: Response, maxBytes: number): Promise<Uint8Array<ArrayBuffer> | undefined> {
  const [reader, chunks] = [body?.getReader(), [] as Uint8Array<ArrayBuffer>[]];
  for (let size = 0; size <= maxBytes; ) {
    const chunk = (await reader?.read())?.value;
    if (!chunk) return new Uint8Array(await new Blob(chunks).arrayBuffer());
    chunks.push(chunk);
    size += chunk.length;
  }
  // This settles only when the original has been read too.
  reader?.cancel().catch(() => {});
  return undefined;
}

/** Weak, as the runtime may still compress the body. */
async function etagOf(body: Uint8Array<ArrayBuffer>): Promise<string> {
  return `W/"${btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.digest('SHA-256', body), 0, 15)))}"`;
}

function fromCache(request: Request, entry: Entry, source: Found['source'], now: number): Response {
  const [{ status }, headers] = [headOf(entry), new Headers(headOf(entry).headers)];
  const kept = Math.max(0, now - entry.storedAt);
  const isHit = source === 'hit' || source === 'stale';
  if (isHit) headers.set('age', `${Math.floor((milliseconds(headers.get('age')) + kept) / 1000)}`);
  const state = isHit
    ? `hit; ttl=${Math.floor((entry.ttl - kept) / 1000)}`
    : `fwd=miss; ${source === 'joined' ? 'collapsed' : 'stored'}`;
  headers.set('cache-status', `Redlet; ${state}`);
  if (status === 200 && isUnchanged(request, headers)) return new Response(null, { status: 304, headers });
  return new Response(status === 204 ? null : (entry.body as Uint8Array<ArrayBuffer>), { status, headers });
}

/** A fetched response's headers cannot be changed, hence the copy. An upgrade cannot be copied. */
function labelled(response: Response, state: string): Response {
  if (response.status < 200) return response;
  const copy = new Response(response.body, response);
  copy.headers.append('cache-status', `Redlet; ${state}`);
  return copy;
}
