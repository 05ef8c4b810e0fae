/** What ioredis takes for a socket: its bytes go straight to the engine, and the replies come back in the next microtask. */
import { Duplex } from 'node:stream';
import timers from 'node:timers';
import type { Client } from '../client/client.js';
import { RespSocket } from '../client/socket.js';

/** Taken now, before a test can fake it. */
const { setImmediate } = timers;
const STEPS_IN_A_TURN = 64;

let turn = Promise.resolve();
let steps = 0;

/**
 * Runs the steps of all streams in one order. Code that is written for a socket counts on timers and I/O running
 * between replies, so the event loop gets a turn now and then; one for each reply would double a command's time.
 */
function later(step: () => void): void {
  if (++steps % STEPS_IN_A_TURN === 0) turn = new Promise((resolve) => setImmediate(resolve));
  turn.then(step);
}

export class EngineStream extends Duplex {
  /** On a stream that is open from the start, ioredis waits for `process.nextTick`, which Jest's fake timers stop. */
  connecting = true;
  readonly #engine: RespSocket;

  constructor(db: Client<unknown>) {
    super({ allowHalfOpen: false });
    this.#engine = new RespSocket(db, {
      data: (bytes, more) => later(() => this.#deliver(bytes, more)),
      closed: (error) => later(() => (error ? this.destroy(error) : this.#hangUp())),
    });
    // It connects as soon as someone waits for that, which with TLS goes by another name.
    this.on('newListener', (event) => {
      if (event === 'connect' || event === 'secureConnect') later(() => this.#open(event));
    });
  }

  setNoDelay(): this {
    return this;
  }

  setKeepAlive(): this {
    return this;
  }

  setTimeout(): this {
    return this;
  }

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }

  override _read(): void {}

  override _write(bytes: Uint8Array, _encoding: string, done: () => void): void {
    this.#engine.write(bytes);
    this.#engine.timeWait();
    done();
  }

  override _final(done: () => void): void {
    this.#engine.close();
    later(() => this.#hangUp());
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#engine.close();
    done(error);
  }

  #open(event: string): void {
    if (!this.connecting || !this.writable) return;
    this.connecting = false;
    this.emit(event);
  }

  #deliver(bytes: Uint8Array, more: boolean): void {
    if (this.destroyed) return;
    if (more) this.#engine.resume();
    this.#engine.timeWait();
    this.push(bytes);
  }

  #hangUp(): void {
    this.push(null);
    // It ends only once it has been read, and ioredis reads nothing before it has connected.
    this.resume();
  }
}
