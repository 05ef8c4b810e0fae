/** A RESP connection to an in-memory database, for `redlet serve` and `redlet/ioredis`. It is not public. */
import type { Instance } from '../engine/instance.js';
import { copyBytes } from '../engine/text.js';
import { WaitTimers } from '../engine/wait-timers.js';
import { type Client, sessionOf } from './client.js';

/** Its methods are called from within any client's command, and must not throw. */
export interface SocketHandler {
  /**
   * Bytes for the peer, to keep. With `more`, the engine holds input that it has not run: once
   * these bytes are on their way, and not from within this call, call `resume()`.
   */
  data(bytes: Uint8Array, more: boolean): void;
  /** The engine ended the connection: by QUIT, CLIENT KILL or a breach of the protocol or, with `error`, because it stopped. */
  closed(error?: Error): void;
}

/** A socket waits for one request at a time, under this ticket. */
const TICKET = 0;

/** Like any client, it keeps the database alive until it is closed. */
export class RespSocket {
  #instance: Instance | undefined;
  readonly #client: number;
  readonly #timers: WaitTimers;

  /** `addresses` name its two ends in CLIENT LIST and MONITOR. */
  constructor(db: Client<unknown>, handler: SocketHandler, addresses?: { remote: string; local: string }) {
    const { instance } = sessionOf(db).local('A RESP connection');
    this.#instance = instance;
    this.#client = instance.connect(
      {
        bytes: (bytes, more) => {
          this.#timers.clear(TICKET);
          handler.data(copyBytes(bytes, 0, bytes.length), more);
        },
        closed: (error) => {
          this.#release();
          handler.closed(error);
        },
      },
      'socket',
    );
    this.#timers = new WaitTimers(instance, this.#client);
    if (addresses) instance.setAddresses(this.#client, addresses.remote, addresses.local);
  }

  /** Takes bytes from the peer, cut anywhere, and runs the commands that they complete. */
  write(bytes: Uint8Array): void {
    this.#instance?.receive(this.#client, bytes);
  }

  resume(): void {
    this.write(new Uint8Array(0));
  }

  /** If a command waits with a timeout, keeps Node alive until the next output. Not from within the handler. */
  timeWait(): void {
    if (this.#instance) this.#timers.set(TICKET);
  }

  /** The handler hears nothing more. */
  close(): void {
    this.#instance?.disconnect(this.#client);
    this.#release();
  }

  #release(): void {
    this.#instance = undefined;
    this.#timers.clearAll();
  }
}
