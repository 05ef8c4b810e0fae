/** One run of the engine in a Durable Object, from the load until hibernation or a failure. */
import { Alarm } from '../engine/alarm.js';
import type { ObjectOwner } from '../generated/glue.js';
import { storageError } from '../tabs/storage-error.js';
import { Listeners } from './listeners.js';
import type { ObjectState, Socket } from './platform.js';
import { RETENTION_MS, type Wasm } from './protocol.js';
import type { Rows } from './rows.js';

/** A client without a socket never says goodbye. The latest keep their connections, and so their WATCH. */
const MOST_CALLERS = 1024;
/** For the replies that are kept in case of a retry. */
const MOST_ANSWER_BYTES = 8 * 2 ** 20;
/** An object stays in memory for longer than this in any case, so a timer costs nothing. An alarm costs a row. */
const LONGEST_TIMER_MS = 5000;

export class Server {
  /** The code of the error that stopped the load, or 0. */
  readonly failure: number;
  readonly #ctx: ObjectState;
  readonly #owner: ObjectOwner;
  readonly #listeners: Listeners;
  readonly #host: object;
  readonly #timer: Alarm;
  /** The clients without a socket, the longest silent first. */
  readonly #callers = new Set<number>();
  /** The clients with a socket that have just been sent something. */
  readonly #told = new Set<number>();
  #caller = 0;
  #response: Uint8Array | undefined;
  #timerAt = Number.POSITIVE_INFINITY;
  #alarmAt = Number.POSITIVE_INFINITY;

  /** `ring` is to call `tick`. */
  constructor(wasm: Wasm, ctx: ObjectState, rows: Rows, ring: () => void) {
    this.#ctx = ctx;
    this.#owner = new (wasm.instantiate().bindings.ObjectOwner)(wasm.maxmemory, wasm.ceiling, RETENTION_MS);
    this.#listeners = new Listeners(ctx);
    this.#timer = new Alarm(ring, true);
    this.#host = {
      read: rows.read.bind(rows),
      // A view would bring all of wasm memory with it.
      add: (key: number, record: Uint8Array) => rows.add(key, record.slice()),
      remove: rows.remove.bind(rows),
      respond: (peer: number, response: Uint8Array) => this.#respond(peer, response.slice()),
    };
    this.failure = this.#owner.settle(this.#host);
    if (this.failure !== 0) return;
    this.#owner.leave_all();
    this.#listeners.wake((peer, state) => this.#owner.resume(peer, state));
  }

  /** Runs the request of a client that has no socket, and gives the response. */
  exchange(peer: number, request: Uint8Array): Uint8Array | undefined {
    this.#listeners.close(peer);
    this.#catchUp();
    this.#caller = peer;
    this.#owner.receive(request);
    this.#settle();
    const response = this.#response;
    this.#caller = 0;
    this.#response = undefined;
    this.#owner.lighten(peer, MOST_ANSWER_BYTES);
    this.#remember(peer);
    return response;
  }

  accept(peer: number, socket: Socket): void {
    this.#callers.delete(peer);
    this.#listeners.accept(peer, socket);
  }

  receive(socket: Socket, request: Uint8Array): void {
    if (this.#listeners.peerOf(socket) === undefined) return;
    this.#catchUp();
    this.#owner.receive(request);
    this.#settle();
  }

  seeOff(socket: Socket): void {
    const peer = this.#listeners.peerOf(socket);
    if (peer === undefined) return;
    this.#listeners.close(peer);
    this.#remember(peer);
    this.#settle();
  }

  tick(): void {
    this.#timerAt = this.#alarmAt = Number.POSITIVE_INFINITY;
    this.#owner.tick();
    this.#settle();
  }

  salvage(): Uint8Array {
    return this.#owner.salvage();
  }

  stop(): void {
    this.#timer.clear();
  }

  #catchUp(): void {
    if (this.#owner.deadline() > Date.now()) return;
    this.#owner.tick();
    this.#settle();
  }

  #respond(peer: number, response: Uint8Array): void {
    if (peer === this.#caller) this.#response = response;
    else if (this.#listeners.send(peer, response)) this.#told.add(peer);
  }

  /** A client without a socket could be gone by the time that it is served, so it may not wait or listen. */
  #remember(peer: number): void {
    this.#callers.delete(peer);
    if (this.#owner.listener(peer).length > 0) this.#owner.leave(peer);
    else this.#callers.add(peer);
    if (this.#callers.size <= MOST_CALLERS) return;
    const [oldest] = this.#callers;
    this.#callers.delete(oldest);
    this.#owner.leave(oldest);
  }

  #settle(): void {
    const code = this.#owner.settle(this.#host);
    if (code !== 0) throw storageError(code);
    for (const peer of this.#told) {
      if (this.#listeners.has(peer)) this.#listeners.note(peer, this.#owner.listener(peer));
      else this.#owner.leave(peer);
    }
    this.#told.clear();
    this.#schedule();
  }

  /** With no listener nobody could notice a deadline, so the next request catches up instead. */
  #schedule(): void {
    if (this.#listeners.isEmpty) return;
    const now = Date.now();
    const latest = this.#listeners.forbidSleep ? now + LONGEST_TIMER_MS : Number.POSITIVE_INFINITY;
    const deadline = Math.min(this.#owner.deadline(), latest);
    if (deadline >= Math.min(this.#timerAt, this.#alarmAt)) return;
    if (deadline - now <= LONGEST_TIMER_MS) {
      this.#timerAt = deadline;
      this.#timer.set(deadline - now);
    } else {
      this.#alarmAt = deadline;
      const { storage } = this.#ctx;
      // It may have been set before the object fell asleep.
      storage.getAlarm().then((time) => (time === deadline ? undefined : storage.setAlarm(deadline)));
    }
  }
}
