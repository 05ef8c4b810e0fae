/** The Worker of these tests. It runs the functions that a test file wrote, and lets them look into the object. */
import { open } from 'redlet';
import { createCache } from 'redlet/cache';
import { connect, RedletObject, restHandler } from 'redlet/cloudflare';

/** A RedletObject that counts its requests and rows, and can be made to fail. */
export class Probed extends RedletObject {
  constructor(ctx, env) {
    const probe = { requests: 0, rowsWritten: 0, failingWrites: 0, instance: crypto.randomUUID() };
    const exec = (query, ...values) => {
      if (query.startsWith('INSERT') && probe.failingWrites-- > 0) throw new Error('The disk failed');
      const cursor = ctx.storage.sql.exec(query, ...values);
      probe.rowsWritten += cursor.rowsWritten;
      return cursor;
    };
    const storage = {
      sql: { exec },
      getAlarm: () => ctx.storage.getAlarm(),
      setAlarm: (time) => ctx.storage.setAlarm(time),
    };
    super({ storage, acceptWebSocket: ctx.acceptWebSocket.bind(ctx), getWebSockets: () => ctx.getWebSockets() }, env);
    Object.assign(this, { ctx, probe });
  }

  async fetch(request) {
    const { hostname, pathname } = new URL(request.url);
    if (hostname !== 'probe') {
      this.probe.requests++;
      return super.fetch(request);
    }
    if (pathname === '/crash') this.ctx.abort();
    if (pathname === '/fail-write') this.probe.failingWrites = 1;
    if (pathname === '/damage') this.ctx.storage.sql.exec("UPDATE redlet SET record = x'00' WHERE key = 2");
    return Response.json({
      ...this.probe,
      sockets: this.ctx.getWebSockets().length,
      alarm: await this.ctx.storage.getAlarm(),
    });
  }
}

/** Shared by the requests of this isolate. */
const globals = {};

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

async function until(condition) {
  while (!(await condition())) await sleep(5);
}

function toolsFor(name, env, ctx) {
  const probe = (path = '', object = name) =>
    env.REDLET.get(env.REDLET.idFromName(object))
      .fetch(`https://probe/${path}`)
      .then((response) => response.json());
  const client = (options, namespace = env.REDLET) => connect(namespace, { name, ...options });
  /** A client whose requests pass through `network`, which gets the function that sends one. */
  const through = (network) =>
    client(
      {},
      {
        idFromName: (object) => env.REDLET.idFromName(object),
        get: (id) => ({ fetch: (url, init) => network(() => env.REDLET.get(id).fetch(url, init)) }),
      },
    ).on('error', () => {});
  const failure = (promise) =>
    promise.then(
      () => 'no failure',
      (error) => error.code ?? error.message,
    );
  return {
    db: client(),
    client,
    through,
    connect,
    open,
    createCache,
    env,
    ctx,
    name,
    globals,
    probe,
    failure,
    sleep,
    until,
  };
}

export const serve = (scripts) => ({
  async fetch(request, env, ctx) {
    if (!request.headers.has('script')) {
      return restHandler(connect(env.REDLET, { name: 'rest' }), { token: 'secret' })(request);
    }
    const { name, args } = await request.json();
    try {
      return Response.json({ value: await scripts[request.headers.get('script')](toolsFor(name, env, ctx), ...args) });
    } catch (error) {
      return Response.json({ error: error.stack });
    }
  },
});
