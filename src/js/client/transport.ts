/**
 * The seam between the one client and the places where an engine can be: this thread, another tab,
 * a Durable Object. The client turns calls into frames and tapes into values; a transport only
 * carries them. One transport is one connection, with its own SELECT, WATCH and subscriptions.
 */
import type { Tape } from '../engine/tape.js';
import type { Command } from './command.js';

/** One command on its way to the engine. */
export interface Request {
  /** Names the reply. Counts up from 1 on each connection, and fits in 32 bits. */
  readonly ticket: number;
  /** The shape of the reply: 2 for the ioredis methods, 3 for `raw`. */
  readonly protocol: 2 | 3;
  /**
   * A varint count, then a varint length and the bytes of each argument; the first is the command's
   * name. The array owns its whole buffer, and the transport may keep or post it.
   */
  readonly frame: Uint8Array;
}

/**
 * The client, as a transport sees it. No method throws or runs the user's code, so any of them may be
 * called at any time, from within `send` too. A tape is borrowed: it is read before the call returns.
 */
export interface Receiver {
  /** Settles a request. Replies may come in any order: a blocking command holds up no other. */
  reply(ticket: number, tape: Tape): void;
  /** Settles a request that has no reply, such as a write that storage refused. */
  fail(ticket: number, error: Error): void;
  /** Delivers a message, a MONITOR line or a live query's wake-up. */
  push(tape: Tape): void;
  /** Emits an event on the client. After `gap` and `reset`, live queries also run again. */
  notify(event: 'gap' | 'reset'): void;
  notify(event: 'owner', isOwner: boolean): void;
  notify(event: 'error', error: Error): void;
  /** The connection is over for good. The client ends; an `error` is emitted, and rejects what is pending. */
  end(error?: Error): void;
}

export interface Transport {
  /** Whether the engine runs in this context. */
  readonly isOwner: boolean;
  /** Called once, before anything else. */
  start(receiver: Receiver): void;
  /**
   * Runs the requests in order, after all earlier ones, with no other connection's command between
   * them. They are stored whole or not at all. Each gets exactly one `reply` or `fail`.
   */
  send(batch: readonly Request[]): void;
  /** A short cut: gives a read's decoded reply or throws its error, if that needs no I/O. Else it gives `WAITING`. */
  read?(command: Command, args: readonly unknown[], shape: number): unknown;
  /**
   * Gives up a wait. The request still settles once: by `fail` (with any error) if it was withdrawn,
   * or by `reply` if it had been served first, so that no element is lost.
   */
  cancel(ticket: number): void;
  /** Another connection to the same data, usable at once. */
  duplicate(): Transport;
  /**
   * Ends the connection. Requests that were sent before still run and are answered; the client
   * rejects whatever is unanswered (the waits) once the promise resolves. Called at most once.
   */
  close(): Promise<void>;
}
