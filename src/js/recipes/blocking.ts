/** A blocking command that can be aborted, and that holds up none of the client's other calls. */
import { Alarm } from '../engine/alarm.js';
import type { IoredisClient, RecipeClient } from './client.js';

export type Block = (args: string[], signal: AbortSignal) => Promise<unknown>;

/** A consumer that is idle between jobs keeps its connection, and one that has finished needs no `close()`. */
const LINGER_MS = 1000;

/** The user's limits on a command's time are not meant for a wait. */
const OVERRIDES = { enableOfflineQueue: true, commandTimeout: undefined, socketTimeout: undefined };

/** The function takes one call at a time. */
export function blockerFor(client: RecipeClient): Block {
  if ('raw' in client) return (args, signal) => client.raw(args, { signal });
  const spare = new SpareConnection(client);
  return (args, signal) => spare.block(args, signal);
}

/** Settles as the promise does, or rejects as soon as the signal is aborted. */
export function unlessAborted<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

class SpareConnection {
  readonly #client: IoredisClient;
  readonly #linger = new Alarm(() => this.#drop(), false);
  #connection: IoredisClient | undefined;

  constructor(client: IoredisClient) {
    this.#client = client;
  }

  async block([name, ...args]: string[], signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.#client.status === 'end') return;
    this.#linger.clear();
    this.#connection ??= this.#connect();
    try {
      await unlessAborted(this.#connection.call(name, ...args), signal);
      this.#linger.set(LINGER_MS);
    } catch (error) {
      this.#drop();
      throw error;
    }
  }

  #connect(): IoredisClient {
    const connection = this.#client.duplicate(OVERRIDES);
    // Its failures reach the caller through the command.
    connection.on('error', () => {});
    this.#client.on('end', this.#drop);
    return connection;
  }

  readonly #drop = (): void => {
    this.#linger.clear();
    this.#client.off('end', this.#drop);
    this.#connection?.disconnect();
    this.#connection = undefined;
  };
}
