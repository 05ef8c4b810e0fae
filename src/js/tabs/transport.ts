/** A connection to a named database, whichever context runs its engine. */
import type { Command } from '../client/command.js';
import type { Receiver, Request, Transport } from '../client/transport.js';
import type { EngineWindow } from '../engine/window.js';
import type { TabNode } from '../generated/glue.js';
import { ENDED, type Member, type Node } from './node.js';
import { type StorageError, storageError } from './storage-error.js';

/** When a write resolves: once IndexedDB has committed it, once it is on the disk too, or at once. */
export type Durability = 'commit' | 'strict' | 'background';

export const DURABILITIES: readonly Durability[] = ['commit', 'strict', 'background'];

export const REPLY = 1;
export const FAILED = 2;
export const WITHDRAWN = 3;
export const PUSH = 4;
const SESSION = 5;
const READY = 6;
const GAP = 7;
const RESET = 8;
const LOST = 9;

/** A call is copied a few times on its way to the store, and all the copies must fit in wasm memory. */
const MOST_BACKLOG_BYTES = 256 * 2 ** 20;

export class TabTransport implements Transport, Member {
  /** Settles when the connection has reached its first owner, or has failed to. */
  readonly ready: Promise<void>;
  readonly #node: Node;
  readonly #durability: Durability;
  readonly #unsettled = new Set<number>();
  #receiver!: Receiver;
  #peer = 0;
  /** Its state in the engine, kept here so that it outlives a trap. */
  #session: Uint8Array = new Uint8Array();
  #opening: { resolve(): void; reject(error: Error): void } | undefined;
  #closed: (() => void) | undefined;
  /** Whether an `open()` waits for it, and so reports its failure. */
  readonly #isAwaited: boolean;

  constructor(node: Node, durability: Durability, isAwaited: boolean) {
    this.#node = node;
    this.#durability = durability;
    this.#isAwaited = isAwaited;
    this.ready = new Promise((resolve, reject) => {
      this.#opening = { resolve, reject };
    });
  }

  get isOwner(): boolean {
    return this.#node.isOwner;
  }

  start(receiver: Receiver): void {
    this.#receiver = receiver;
    this.#node.add(this);
  }

  read(command: Command, args: readonly unknown[], shape: number): unknown {
    return this.#node.read(this.#peer, command, args, shape);
  }

  send(batch: readonly Request[]): void {
    let bytes = 0;
    for (const { ticket, frame } of batch) {
      this.#unsettled.add(ticket);
      bytes += frame.length;
    }
    this.#node.ask((node) => {
      if (node.backlog(this.#peer) + bytes <= MOST_BACKLOG_BYTES) {
        for (const { ticket, protocol, frame } of batch) node.call(this.#peer, ticket, protocol === 3, frame);
      } else {
        const error = new RangeError('A client of a named database can have at most 256 MiB of calls unanswered');
        for (const { ticket } of batch) this.#fail(ticket, error);
      }
    });
  }

  cancel(ticket: number): void {
    this.#node.ask((node) => node.cancel(this.#peer, ticket));
  }

  duplicate(): Transport {
    return new TabTransport(this.#node, this.#durability, false);
  }

  async close(): Promise<void> {
    await new Promise<void>((resolve) => {
      this.#closed = resolve;
      this.#node.ask((node) => node.close(this.#peer));
    });
    if (!this.#node.hasMembers) await this.#node.finished;
  }

  connect(node: TabNode): number {
    this.#peer = node.connect(DURABILITIES.indexOf(this.#durability), this.#session);
    if (this.#closed) node.close(this.#peer);
    return this.#peer;
  }

  take(event: number, window: EngineWindow, node: TabNode): void {
    const receiver = this.#receiver;
    const { ticket, client: code } = window;
    switch (event) {
      case REPLY:
        this.#unsettled.delete(ticket);
        receiver.reply(ticket, window.tape());
        break;
      case FAILED:
        this.#fail(ticket, storageError(code));
        break;
      case WITHDRAWN:
        this.#fail(ticket, new Error('The wait was given up'));
        break;
      case PUSH:
        receiver.push(window.tape());
        break;
      case SESSION:
        this.#session = window.bytes().slice();
        break;
      case READY:
      case GAP:
        this.#arrive();
        break;
      case RESET:
        receiver.notify('reset');
        break;
      case LOST:
        receiver.notify('error', storageError(code));
        break;
      case ENDED:
        this.#end(code === 0 ? undefined : withSalvage(storageError(code), node));
        break;
    }
  }

  ownerChanged(isOwner: boolean): void {
    if (!this.#opening || !this.#isAwaited) this.#receiver.notify('owner', isOwner);
  }

  interrupt(error: StorageError, isFinal: boolean): void {
    for (const ticket of this.#unsettled) this.#fail(ticket, error);
    if (isFinal) this.#end(error);
  }

  #arrive(): void {
    if (this.#opening) this.#opening.resolve();
    else this.#receiver.notify('gap');
    this.#opening = undefined;
  }

  #fail(ticket: number, error: Error): void {
    this.#unsettled.delete(ticket);
    this.#receiver.fail(ticket, error);
  }

  #end(error: StorageError | undefined): void {
    if (error) for (const ticket of this.#unsettled) this.#fail(ticket, error);
    if (error && this.#opening && this.#isAwaited) this.#opening.reject(error);
    else this.#receiver.end(error);
    this.#closed?.();
  }
}

function withSalvage(error: StorageError, node: TabNode): StorageError {
  if (error.code === 'DAMAGED') error.salvage = () => node.salvage();
  return error;
}
