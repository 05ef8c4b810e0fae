/**
 * One wasm instance, which holds one in-memory database: the JavaScript side of `src/web/memory.rs`.
 *
 * A command takes four steps. `frame` writes the request into wasm memory, `execute` runs it,
 * `window` decodes the reply, and `flush` delivers what the command set off. Only its connections
 * and its timers refer to an instance, so its memory goes back when the last connection ends.
 */
import type { MemoryEngine } from '../generated/glue.js';
import { Alarm } from './alarm.js';
import { AS_TEXT } from './decode.js';
import { FrameWriter } from './frame.js';
import type { Runtime } from './runtime.js';
import type { Tape } from './tape.js';
import { EngineWindow } from './window.js';

/** In place of a command's number: the frame starts with its name. */
export const BY_NAME = 0xffff;
/** Added to a command's number to ask for RESP3. */
export const RESP3 = 0x1_0000;

const HAS_OUTPUT = 1;
const NEW_DEADLINE = 4;
const WAITING = 8;

const REPLY = 1;
const PUSH = 2;
const BYTES_AND_MORE = 4;
const CLOSED = 5;

/** A connection, as the instance sees it. What it is given is borrowed, and it must not throw. */
export interface Peer {
  reply?(ticket: number, tape: Tape): void;
  push?(tape: Tape): void;
  bytes?(bytes: Uint8Array, more: boolean): void;
  /** A failure that belongs to no call. */
  report?(error: unknown): void;
  /** The engine ended the connection: by QUIT or CLIENT KILL or, with `error`, because it stopped. */
  closed(error?: Error): void;
}

export class Instance {
  readonly frame: FrameWriter;
  readonly window: EngineWindow;
  readonly #engine: MemoryEngine;
  readonly #peers = new Map<number, Peer>();
  readonly #alarm = new Alarm(() => this.tick(), false);
  /** The client whose request is being written. */
  #client = 0;
  #todo = 0;
  #failure: Error | undefined;

  constructor(runtime: Runtime, module: WebAssembly.Module, now?: () => number) {
    const { bindings, exports } = runtime.instantiate(module);
    this.#engine = new bindings.MemoryEngine(runtime.maxmemory, now && this.#safeClock(now), runtime.ceiling);
    this.window = new EngineWindow(exports.memory, this.#engine.window());
    this.frame = new FrameWriter(this.window.refresh(), (size) => this.#reserve(size));
  }

  connect(peer: Peer, kind: 'embedded' | 'socket'): number {
    const client = this.#ask((engine) => engine.connect(kind === 'socket'));
    if (client === undefined) throw this.#failure;
    this.#peers.set(client, peer);
    return client;
  }

  disconnect(client: number): void {
    this.#ask((engine) => engine.disconnect(client));
    this.#forget(client);
  }

  /** Gives the writer for a client's next request. */
  frameFor(client: number): FrameWriter {
    this.#client = client;
    return this.frame;
  }

  /** Runs the request. Says whether its reply is in the window; if not, it will come to the peer. */
  execute(client: number, operation: number, ticket: number): boolean {
    let todo: number;
    try {
      todo = this.#engine.execute(client, operation, ticket);
    } catch (error) {
      throw this.#stop(error);
    }
    if (todo === 0 && !this.window.isStale) return true;
    this.#todo |= todo;
    this.#refresh();
    return (todo & WAITING) === 0;
  }

  /** Delivers outputs, and sets the timer. It spoils the reply in the window. */
  flush(): void {
    if (this.#todo !== 0) this.#attend();
  }

  /** Gives bytes to a socket. Its replies come to the peer. */
  receive(client: number, bytes: Uint8Array): void {
    let at = 0;
    do {
      const piece = bytes.subarray(at, at + this.frame.bytes.length);
      at += piece.length;
      this.frame.bytes.set(piece);
      const todo = this.#ask((engine) => engine.receive(client, piece.length));
      this.#todo |= todo ?? 0;
      this.flush();
    } while (at < bytes.length && this.#peers.has(client));
  }

  setAddresses(client: number, remote: string, local: string): void {
    this.frameFor(client).begin(2);
    this.frame.values([remote, local]);
    this.#ask((engine) => engine.set_addresses(client));
  }

  /** Withdraws a request. Says whether it was still waiting. */
  cancel(client: number, ticket: number): boolean {
    return this.#ask((engine) => engine.cancel(client, ticket)) ?? false;
  }

  /** The milliseconds until a waiting request must go on, or infinity. */
  waitDelay(client: number, ticket: number): number {
    return this.#ask((engine) => engine.wait_delay(client, ticket)) ?? Number.POSITIVE_INFINITY;
  }

  timeOut(client: number, ticket: number): void {
    this.#ask((engine) => engine.time_out(client, ticket));
    this.tick();
  }

  tick(): void {
    this.#ask((engine) => engine.tick());
    this.#todo |= HAS_OUTPUT | NEW_DEADLINE;
    this.#attend();
  }

  #attend(): void {
    const todo = this.#todo;
    this.#todo = 0;
    if (todo & NEW_DEADLINE) this.#alarm.set(this.#ask((engine) => engine.tick_delay()) ?? Number.POSITIVE_INFINITY);
    if (todo & HAS_OUTPUT) while (this.#deliver());
  }

  #deliver(): boolean {
    const kind = this.#ask(nextOutput);
    if (!kind) return false;
    const { window } = this;
    const peer = this.#peers.get(window.client);
    if (kind === REPLY) {
      peer?.reply?.(window.ticket, window.tape());
    } else if (kind === PUSH) {
      peer?.push?.(window.tape());
    } else if (kind === CLOSED) {
      this.#forget(window.client);
      peer?.closed();
    } else {
      peer?.bytes?.(window.bytes(), kind === BYTES_AND_MORE);
    }
    return true;
  }

  #reserve(size: number): Uint8Array {
    const fits = this.#ask((engine) => engine.reserve(this.#client, size));
    if (fits) return this.frame.bytes;
    throw this.#failure ?? this.window.decode(AS_TEXT);
  }

  #forget(client: number): void {
    this.#peers.delete(client);
    if (this.#peers.size === 0) this.#alarm.clear();
  }

  /** Calls the engine, unless it has stopped. */
  #ask<T>(call: (engine: MemoryEngine) => T): T | undefined {
    if (this.#failure) return undefined;
    try {
      const result = call(this.#engine);
      this.#refresh();
      return result;
    } catch (error) {
      this.#stop(error);
      return undefined;
    }
  }

  #refresh(): void {
    this.frame.bytes = this.window.refresh();
  }

  /** After a trap the engine's state cannot be trusted, and nothing was stored from which to rebuild it. */
  #stop(cause: unknown): Error {
    this.#failure ??= new Error(`The engine stopped, and its in-memory data is lost: ${cause}`, { cause });
    for (const [client, peer] of this.#peers) {
      this.#forget(client);
      peer.closed(this.#failure);
    }
    return this.#failure;
  }

  /** A throw would unwind through the engine, so a clock that fails is reported and keeps its last time. */
  #safeClock(now: () => number): { now(): number } {
    let time = readClock(now);
    return {
      now: () => {
        try {
          time = readClock(now);
        } catch (error) {
          for (const peer of this.#peers.values()) peer.report?.(error);
        }
        return time;
      },
    };
  }
}

const nextOutput = (engine: MemoryEngine): number => engine.next_output();

/** The range is `Date`'s, from 1970 on. */
function readClock(now: () => number): number {
  const time = now();
  if (typeof time === 'number' && time >= 0 && time <= 8.64e15) return time;
  throw new TypeError('The `now` option must give milliseconds since 1970');
}
