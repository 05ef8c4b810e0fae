/** The Worker of the `cloudflare` suite. Each path does some work; the suite times it from outside. */
import { DurableObject } from 'cloudflare:workers';
import { open } from 'redlet';
import { createCache } from 'redlet/cache';
import { connect, RedletObject } from 'redlet/cloudflare';

/** The peer: one call for each `storage.put`. */
export class Plain extends DurableObject {
  put(key, value) {
    return this.ctx.storage.put(key, value);
  }
}

/** Counts the rows that are billed as written. */
export class Counted extends RedletObject {
  constructor(ctx, env) {
    const count = { rows: 0 };
    const exec = (...query) => {
      const cursor = ctx.storage.sql.exec(...query);
      count.rows += cursor.rowsWritten;
      return cursor;
    };
    super({ storage: { sql: { exec } }, getWebSockets: () => [] }, env);
    this.count = count;
  }

  fetch(request) {
    return request.url === 'https://rows/' ? Response.json(this.count.rows) : super.fetch(request);
  }
}

const VALUE = { id: 42, name: 'Ada Lovelace', about: 'x'.repeat(60) };
const TEXT = JSON.stringify(VALUE);
const URL_KEY = 'https://example.com/user';
const cache = createCache(await open(), { ttl: 600_000, nearTtl: 600_000 });

const together = (count, work) => Promise.all(Array.from({ length: count }, (_, index) => work(`key:${index}`)));

async function inTurn(count, work) {
  for (let index = 0; index < count; index++) await work(`key:${index}`);
}

const hits = (count, read) =>
  inTurn(count, async () => {
    if ((await read()).id !== VALUE.id) throw new Error('a miss');
  });

async function rowsFor(env, name, work) {
  const db = connect(env.COUNTED, { name });
  const rows = async () => (await env.COUNTED.getByName(name).fetch('https://rows/')).json();
  await db.ping();
  const before = await rows();
  await work(db);
  return (await rows()) - before;
}

const JOBS = {
  prepare: (env) =>
    Promise.all([
      env.KV.put('user', TEXT),
      caches.default.put(URL_KEY, new Response(TEXT, { headers: { 'cache-control': 'max-age=600' } })),
    ]),
  firstTier(env, count, ctx) {
    const view = cache.using({ shared: connect(env.REDLET), ctx });
    return hits(count, () => view.get('user', () => VALUE));
  },
  kv: (env, count) => hits(count, () => env.KV.get('user', 'json')),
  cacheApi: (_, count) => hits(count, async () => (await caches.default.match(URL_KEY)).json()),
  redletWrites(env, count) {
    const db = connect(env.REDLET);
    return inTurn(count, () => together(100, (key) => db.set(key, TEXT)));
  },
  plainWrites(env, count) {
    const stub = env.PLAIN.getByName('plain');
    return inTurn(count, () => together(100, (key) => stub.put(key, TEXT)));
  },
  rows: async (env) => ({
    'SET, in one tick': await rowsFor(env, 'together', (db) => together(1000, (key) => db.set(key, TEXT))),
    'SET, each awaited': await rowsFor(env, 'in turn', (db) => inTurn(1000, (key) => db.set(key, TEXT))),
    'GET, each awaited': await rowsFor(env, 'in turn', (db) => inTurn(1000, (key) => db.get(key))),
  }),
  async fill(env, count) {
    const db = connect(env.REDLET, { name: `${count}` });
    const noise = () => Array.from({ length: 3 }, () => crypto.randomUUID()).join('');
    await inTurn(count, (prefix) => together(1000, (key) => db.set(`${prefix}:${key}`, noise().slice(0, 86))));
  },
  size: (env, count) => connect(env.REDLET, { name: `${count}` }).dbsize(),
};

export { RedletObject };

export default {
  async fetch(request, env, ctx) {
    const [, job, count] = new URL(request.url).pathname.split('/');
    return Response.json((await JOBS[job](env, Number(count), ctx)) ?? null);
  },
};
