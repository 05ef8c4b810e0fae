import { once } from 'node:events';
import { type AddressInfo, createServer, type ListenOptions, type Socket } from 'node:net';
import type { MemoryClient } from '../client/client.js';
import type { Open, OpenOptions } from '../open.js';
import { endsOf, formatAddress, resolveHost } from './address.js';
import { Connection } from './connection.js';

export interface ServeOptions extends Pick<OpenOptions, 'maxmemory' | 'maxmemoryPolicy' | 'snapshot' | 'now' | 'wasm'> {
  /** The TCP port: 6379 by default, and 0 for any that is free. */
  port?: number;
  /** The address to listen on: 127.0.0.1 by default. Any but loopback needs a password. */
  host?: string;
  /** A Unix socket to listen on, in place of `port` and `host`. */
  path?: string;
  /** What clients must give to AUTH. */
  password?: string;
}

export interface Server {
  /** `host:port`, or the path of the Unix socket. */
  readonly address: string;
  /** The TCP port, or 0 on a Unix socket. */
  readonly port: number;
  /** An in-process client of the data that is served. */
  readonly db: MemoryClient;
  /** Stops listening, ends every connection, and frees the data. */
  close(): Promise<void>;
}

async function listenOptions({ port, host, path, password }: ServeOptions): Promise<ListenOptions> {
  if (path === undefined) return { port: port ?? 6379, host: await resolveHost(host ?? '127.0.0.1', !!password) };
  if (port !== undefined || host !== undefined) throw new TypeError('A server takes either a path, or a port and host');
  return { path };
}

export async function startServer(open: Open, options: ServeOptions): Promise<Server> {
  const { port: _port, host: _host, path, password, ...openOptions } = options;
  const where = await listenOptions(options);
  const db = await open(openOptions);
  // The connections' own client, so that closing `db` does not take the data from under them.
  const owner = db.duplicate();
  const sockets = new Set<Socket>();

  const listener = createServer({ allowHalfOpen: true, noDelay: true, keepAlive: true }, (socket) => {
    if (owner.status === 'end') return void socket.destroy();
    sockets.add(socket.once('close', () => sockets.delete(socket)));
    new Connection(owner, socket, endsOf(socket, path));
  });

  async function close(): Promise<void> {
    for (const socket of sockets) socket.destroy();
    await Promise.all([new Promise((resolve) => listener.close(resolve)), db.close(), owner.close()]);
  }

  try {
    if (password) await owner.call('config', 'set', 'requirepass', password);
    await once(listener.listen(where), 'listening');
  } catch (error) {
    await close();
    throw error;
  }
  if (path !== undefined) return { address: path, port: 0, db, close };
  const { address, port } = listener.address() as AddressInfo;
  return { address: formatAddress(address, port), port, db, close };
}
