/** Joins one network socket to the engine, and keeps what waits for a slow reader within bounds. */
import type { Socket } from 'node:net';
import type { Client } from '../client/client.js';
import { RespSocket, type SocketHandler } from '../client/socket.js';

/**
 * With this much unsent, the client's commands wait. It is far above the socket's own buffer because some
 * clients write a whole pipeline before they read, and would never finish if held back early.
 */
const PAUSE_AT = 32 * 2 ** 20;
/** Messages come unasked and cannot be held back, so a client this far behind is dropped. */
const DROP_AT = 2 * PAUSE_AT;

export class Connection implements SocketHandler {
  readonly #socket: Socket;
  readonly #engine: RespSocket;
  /** Reading has stopped, until the engine has been resumed. */
  #isHeld = false;

  /** The socket must allow half-open connections: replies may still be due when the peer stops sending. */
  constructor(db: Client<unknown>, socket: Socket, addresses: { remote: string; local: string }) {
    this.#socket = socket;
    this.#engine = new RespSocket(db, this, addresses);
    socket.on('data', (bytes: Uint8Array) => this.#engine.write(bytes));
    socket.on('end', () => this.#carryOn());
    socket.on('close', () => this.#engine.close());
    // A reset by the peer concerns no one else, and `close` follows it.
    socket.on('error', () => {});
  }

  data(bytes: Uint8Array, more: boolean): void {
    const socket = this.#socket;
    if (socket.writableLength > DROP_AT) socket.destroy();
    if (!socket.writable) return;
    socket.write(bytes);
    const isBehind = socket.writableLength > PAUSE_AT;
    if (this.#isHeld || !(more || isBehind)) return;
    this.#isHeld = true;
    socket.pause();
    if (isBehind) socket.once('drain', () => this.#resume());
    else setImmediate(() => this.#resume());
  }

  closed(error?: Error): void {
    if (error) this.#socket.destroy();
    else this.#socket.destroySoon();
  }

  #resume(): void {
    this.#isHeld = false;
    if (!this.#socket.writable) return;
    this.#engine.resume();
    this.#carryOn();
  }

  /** Unless the engine has more to run: reads on or, if the peer has sent its last, hangs up. */
  #carryOn(): void {
    if (this.#isHeld) return;
    if (this.#socket.readableEnded) {
      this.#engine.close();
      this.#socket.end();
    } else {
      this.#socket.resume();
    }
  }
}
