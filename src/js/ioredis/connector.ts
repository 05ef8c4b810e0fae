import type { Socket } from 'node:net';
import type { RedisOptions } from 'ioredis';
import { connectionClosed } from '../client/local-transport.js';
import { serverAt } from './server.js';
import { EngineStream } from './stream.js';

/** ioredis's hook for another way to reach a server. It makes one for each instance, and asks it for each connection. */
export class Connector {
  readonly #options: RedisOptions;
  #stream: EngineStream | undefined;
  #isWanted = false;

  constructor(options: RedisOptions) {
    this.#options = options;
  }

  async connect(): Promise<Socket> {
    this.#isWanted = true;
    // Leaves room for a `disconnect()` straight after the constructor.
    await undefined;
    if (!this.#isWanted) throw connectionClosed();
    this.#stream = new EngineStream(serverAt(this.#options));
    return this.#stream as unknown as Socket;
  }

  disconnect(): void {
    this.#isWanted = false;
    this.#stream?.end();
  }

  check(): boolean {
    return true;
  }
}
