import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout } from 'node:timers/promises';
import { serve } from 'redlet/node';

/** A server on a free port, for the length of a test. */
export async function start(t, options = {}) {
  const server = await serve(options.path ? options : { port: 0, ...options });
  t.after(() => server.close());
  return server;
}

export async function rawSocket(t, { port }) {
  const socket = connect(port, '127.0.0.1');
  t.after(() => socket.destroy());
  await once(socket, 'connect');
  return socket;
}

/** Sends `request`, ends the sending side, and gives all that comes back. */
export async function exchange(t, server, request) {
  const socket = await rawSocket(t, server);
  return Buffer.concat(await socket.end(request).toArray()).toString();
}

export async function until(condition) {
  while (!(await condition())) await setTimeout(10);
}

export const socketCount = async ({ db }) => (await db.client('LIST')).match(/ addr=127\.0\.0\.1:[1-9]/g)?.length ?? 0;
