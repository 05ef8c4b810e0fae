/** Upstash's REST protocol over a Redlet client. Each request has a connection of its own, which ends with it. */
import type { Client } from '../client/client.js';
import type { Results } from '../client/pipeline.js';
import { ReplyError } from '../engine/reply-error.js';
import { decodeText, encodeText } from '../engine/text.js';
import { eventStream } from './rest-events.js';

export interface RestOptions {
  /** The secret that callers send as `Authorization: Bearer …`. Whoever has it can run any command. */
  token: string;
}

type Db = Client<unknown>;
type Command = [name: string, ...args: (string | Uint8Array)[]];

const MOST_BODY_BYTES = 10 * 2 ** 20;
/** Their replies are not those of one request and one response. */
const NEEDS_CONNECTION = /^([ps]?subscribe|monitor|hello|redlet\..*)$/i;
const TRANSACTION = /^(multi|exec|discard|watch|reset|quit)$/i;

class BadRequest extends Error {
  readonly status: number;

  constructor(message: string, status = 400) {
    super(`ERR ${message}`);
    this.status = status;
  }
}

/** Gives a handler that `@upstash/redis` can be pointed at. */
export function restHandler(db: Db, options: RestOptions): (request: Request) => Promise<Response> {
  const token = options?.token;
  if (typeof token !== 'string' || token.trim() === '') {
    throw new TypeError('restHandler needs a token: without one, anyone could read and change the data');
  }
  return async (request) => {
    if (!(await isAuthorized(request, token))) {
      return json('{"error":"WRONGPASS invalid or missing auth token"}', 401, { 'www-authenticate': 'Bearer' });
    }
    try {
      return await respond(db, request);
    } catch (error) {
      const status = error instanceof BadRequest ? error.status : error instanceof ReplyError ? 400 : 500;
      return json(JSON.stringify({ error: (error as Error).message }), status);
    }
  };
}

/** It compares digests, so the time that it takes tells nothing of the token. */
async function isAuthorized(request: Request, token: string): Promise<boolean> {
  const given = /^Bearer (.+)$/i.exec(request.headers.get('authorization') ?? '')?.[1] ?? '';
  const digest = async (text: string) =>
    new Uint8Array(await crypto.subtle.digest('SHA-256', encodeText(text) as BufferSource));
  const [a, b] = await Promise.all([digest(given), digest(token)]);
  return a.every((byte, index) => byte === b[index]);
}

async function respond(db: Db, request: Request): Promise<Response> {
  if (!['GET', 'POST', 'PUT'].includes(request.method)) throw new BadRequest('use GET, POST or PUT', 405);
  const url = new URL(request.url);
  const path = url.pathname.split('/').slice(1).map(unescaped);
  const route = path[0].toLowerCase();
  if (route === 'subscribe' || route === 'psubscribe') return eventStream(db.duplicate(), route, path.slice(1));

  const body = await readBody(request);
  const isBatch = route === 'pipeline' || route === 'multi-exec';
  const commands = isBatch ? readBatch(parse(body)) : [route ? fromPath(url, path, body) : readCommand(parse(body))];
  for (const [name] of commands) {
    if (NEEDS_CONNECTION.test(name) || (route === 'multi-exec' && TRANSACTION.test(name))) {
      throw new BadRequest(`'${name}' is not supported in this request`);
    }
  }
  const results = await run(db.duplicate(), commands, route === 'multi-exec', request.signal);
  const inBase64 = request.headers.get('upstash-encoding') === 'base64';
  const shown = results.map(([error, reply]) => {
    if (error && !(isBatch && error instanceof ReplyError)) throw error;
    return error ? JSON.stringify({ error: error.message }) : `{"result":${show(reply, inBase64)}}`;
  });
  return json(isBatch ? `[${shown}]` : shown[0], 200);
}

async function run(db: Db, commands: Command[], isAtomic: boolean, signal: AbortSignal): Promise<Results> {
  // The caller of a blocking pop may hang up, and must then take no element.
  const hangUp = () => db.disconnect();
  signal.addEventListener('abort', hangUp);
  db.on('error', () => {});
  try {
    signal.throwIfAborted();
    const batch = isAtomic ? db.multi() : db.pipeline();
    // In upper case, HGETALL gives a flat list.
    for (const [name, ...args] of commands) batch.callBuffer(name.toUpperCase(), ...args);
    return (await batch.exec())!;
  } finally {
    signal.removeEventListener('abort', hangUp);
    await db.close();
  }
}

async function readBody({ body }: Request): Promise<Uint8Array> {
  const pieces: Uint8Array[] = [];
  const reader = body?.getReader();
  for (let size = 0, piece = await reader?.read(); piece?.value; piece = await reader!.read()) {
    size += piece.value.length;
    if (size > MOST_BODY_BYTES) throw new BadRequest('a request can have at most 10 MiB', 413);
    pieces.push(piece.value);
  }
  return new Uint8Array(await new Blob(pieces as BlobPart[]).arrayBuffer());
}

function unescaped(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new BadRequest('the path is not percent-encoded UTF-8');
  }
}

/** Numbers keep their digits, where the runtime tells them. */
function parse(body: Uint8Array): unknown {
  const keepDigits = (_: string, value: unknown, context?: { source?: string }) =>
    typeof value === 'number' ? (context?.source ?? value) : value;
  try {
    return JSON.parse(decodeText(body, 0, body.length), keepDigits);
  } catch {
    throw new BadRequest('the body is not JSON');
  }
}

function readBatch(list: unknown): Command[] {
  if (!Array.isArray(list)) throw new BadRequest('the body must be an array of commands');
  return list.map(readCommand);
}

function readCommand(list: unknown): Command {
  const isValue = (arg: unknown) => ['string', 'number', 'boolean'].includes(typeof arg) && `${arg}`.isWellFormed();
  if (!Array.isArray(list) || list.length === 0 || !list.every(isValue)) {
    throw new BadRequest('a command must be an array of strings, numbers and booleans');
  }
  return list.map(String) as Command;
}

/** `POST /set/key?EX=10` is SET, the key, the body, EX and 10. */
function fromPath(url: URL, [name, ...args]: string[], body: Uint8Array): Command {
  const options = [...url.searchParams].flatMap(([option, value]) => (value === '' ? [option] : [option, value]));
  return [name, ...args, ...(body.length > 0 ? [body] : []), ...options];
}

/** By hand, as `JSON.stringify` cannot write an integer beyond 2^53. */
function show(reply: unknown, inBase64: boolean): string {
  if (Array.isArray(reply)) return `[${reply.map((item) => show(item, inBase64))}]`;
  if (reply instanceof Error) return show(reply.message, inBase64);
  if (typeof reply === 'string') return reply === 'OK' ? '"OK"' : show(encodeText(reply), inBase64);
  if (!ArrayBuffer.isView(reply)) return `${reply}`;
  const bytes = reply as Uint8Array;
  return inBase64 ? `"${base64(bytes)}"` : JSON.stringify(decodeText(bytes, 0, bytes.length));
}

function base64(bytes: Uint8Array): string {
  let binary = '';
  for (let at = 0; at < bytes.length; at += 8192) binary += String.fromCharCode(...bytes.subarray(at, at + 8192));
  return btoa(binary);
}

function json(text: string, status: number, headers?: Record<string, string>): Response {
  return new Response(text, {
    status,
    headers: { 'content-type': 'application/json', 'cache-control': 'no-store', ...headers },
  });
}
