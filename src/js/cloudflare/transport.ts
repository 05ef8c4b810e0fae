/**
 * A connection to one Durable Object. The engine's own client (`src/tabs/client.rs`) numbers the
 * batches and keeps the session, so after any failure it is enough to join again and resend.
 */
import type { Receiver, Request, Transport } from '../client/transport.js';
import { Alarm } from '../engine/alarm.js';
import { EngineWindow } from '../engine/window.js';
import type { ObjectClient } from '../generated/glue.js';
import { ENDED } from '../tabs/node.js';
import { StorageError, storageError } from '../tabs/storage-error.js';
import { FAILED, PUSH, REPLY, WITHDRAWN } from '../tabs/transport.js';
import { type Address, Refused } from './address.js';
import { commandName } from './frames.js';
import type { Socket } from './platform.js';
import type { Wasm } from './protocol.js';

/** The object holds several copies of a batch at once, within its 128 MB. */
const MOST_BACKLOG_BYTES = 16 * 2 ** 20;
/** Before each retry, less up to half at random. */
const PAUSES_MS = [0, 20, 80, 320, 1000, 2000, 4000];
/** An open socket keeps its request alive, so one that nothing needs is closed after this long. */
const LINGER_MS = 1000;
/** These must run on a socket, or pushes would be missed until it opened. A wait moves there once it blocks. */
const LISTENS = /^([ps]?subscribe|monitor|redlet\.live)$/;

export class ObjectTransport implements Transport {
  readonly isOwner = false;
  readonly #wasm: Wasm;
  readonly #address: Address;
  readonly #unsettled = new Set<number>();
  readonly #linger = new Alarm(() => this.#releaseSocket(), false);
  #receiver!: Receiver;
  /** Made by the first call, so that a client that is never used costs nothing. */
  #link: { peer: number; client: ObjectClient; window: EngineWindow } | undefined;
  #socket: Socket | undefined;
  #wantsSocket = false;
  /** Whether `#drive` is under way or due. */
  #isDriving = false;
  #sentAt = 0;
  #failures = 0;
  /** When the attempt was made that failed first, or 0. */
  #failedSince = 0;
  #hasGap = false;
  #closed: (() => void) | undefined;
  #isEnded = false;

  constructor(wasm: Wasm, address: Address) {
    this.#wasm = wasm;
    this.#address = address;
  }

  start(receiver: Receiver): void {
    this.#receiver = receiver;
  }

  send(batch: readonly Request[]): void {
    const { client } = this.#link ?? this.#connect();
    if (batch.reduce((bytes, { frame }) => bytes + frame.length, client.backlog()) > MOST_BACKLOG_BYTES) {
      const error = new RangeError('A client of a Durable Object can have at most 16 MiB of calls unanswered');
      for (const { ticket } of batch) this.#receiver.fail(ticket, error);
      return;
    }
    for (const { ticket, protocol, frame } of batch) {
      this.#unsettled.add(ticket);
      this.#wantsSocket ||= LISTENS.test(commandName(frame));
      client.call(ticket, protocol === 3, frame);
    }
    this.#driveSoon();
  }

  cancel(ticket: number): void {
    this.#link?.client.cancel(ticket);
    this.#driveSoon();
  }

  duplicate(): Transport {
    return new ObjectTransport(this.#wasm, this.#address);
  }

  /** With nothing under way and no socket, it spares the request: the object forgets such a client by itself. */
  close(): Promise<void> {
    return new Promise((resolve) => {
      this.#closed = resolve;
      if (this.#unsettled.size === 0 && !this.#wantsSocket) return this.#end();
      this.#link?.client.close();
      this.#driveSoon();
      if (this.#isEnded) resolve();
    });
  }

  #connect(): { client: ObjectClient } {
    const { bindings, exports } = this.#wasm.instantiate();
    const [high, low] = crypto.getRandomValues(new Uint32Array(2));
    const peer = (high >>> 11) * 2 ** 32 + low || 1;
    const client = new bindings.ObjectClient(peer);
    this.#link = { peer, client, window: new EngineWindow(exports.memory, client.window()) };
    return this.#link;
  }

  #driveSoon(): void {
    if (this.#isDriving) return;
    this.#isDriving = true;
    queueMicrotask(() => this.#drive());
  }

  async #drive(): Promise<void> {
    for (let hasMore = true; hasMore && this.#link; ) {
      try {
        hasMore = await this.#step();
      } catch (error) {
        await this.#recover(error);
      }
    }
  }

  /** Sends the next request, if there is one, and says whether to look again. */
  async #step(): Promise<boolean> {
    const { peer, client } = this.#link!;
    const caller = { peer, since: this.#failedSince };
    if (!this.#socket && (this.#wantsSocket || client.is_listening())) {
      this.#wantsSocket = true;
      this.#sentAt = Date.now();
      this.#adopt(await this.#address.openSocket(caller));
      return true;
    }
    const request = client.request();
    if (request.length === 0) {
      this.#isDriving = false;
      if (this.#socket) this.#linger.set(this.#needsSocket() ? Number.POSITIVE_INFINITY : LINGER_MS);
      return false;
    }
    this.#sentAt = Date.now();
    if (this.#socket) this.#socket.send(request);
    else if (!this.#take(await this.#address.post(caller, request))) throw new Error('The object gave no answer');
    return true;
  }

  #adopt(socket: Socket): void {
    socket.binaryType = 'arraybuffer';
    socket.accept();
    this.#socket = socket;
    socket.addEventListener('message', ({ data }) => {
      if (this.#socket !== socket) return;
      this.#take(new Uint8Array(data));
      this.#driveSoon();
    });
    const lose = async () => {
      if (this.#socket !== socket) return;
      if (this.#link!.client.is_idle()) this.#sentAt = Date.now();
      this.#isDriving = true;
      await this.#recover(new Error('The WebSocket to the object closed'));
      this.#drive();
    };
    socket.addEventListener('close', lose);
    socket.addEventListener('error', lose);
    // The object has dropped a client that began to wait without a socket.
    if (this.#link!.client.is_listening()) this.#link!.client.rejoin();
  }

  /** Says whether the response was to this client's present attempt. */
  #take(response: Uint8Array): boolean {
    const { client, window } = this.#link!;
    if (!client.receive(response)) return false;
    this.#failures = this.#failedSince = 0;
    if (this.#hasGap) this.#receiver.notify('gap');
    this.#hasGap = false;
    for (let event = client.next_event(); event !== 0; event = client.next_event()) {
      window.refresh();
      if (event === ENDED) {
        this.#end();
        return true;
      }
      if (event === PUSH) this.#receiver.push(window.tape());
      else if (event === REPLY && this.#unsettled.delete(window.ticket))
        this.#receiver.reply(window.ticket, window.tape());
      else if (event === FAILED) this.#fail(window.ticket, storageError(window.client));
      else if (event === WITHDRAWN) this.#fail(window.ticket, new Error('The wait was given up'));
    }
    // The batch had run, and the object had no room to keep its replies for a retry.
    if (client.is_idle() && !client.is_listening()) this.#failAll(() => new StorageError('INTERRUPTED'));
    return true;
  }

  async #recover(cause: unknown): Promise<void> {
    if (!this.#link) return;
    if (cause instanceof Refused) return this.#end(cause.error);
    const pause = PAUSES_MS[this.#failures++];
    // To retry would add to the load.
    const isOverloaded = (cause as { overloaded?: boolean } | undefined)?.overloaded;
    if (pause === undefined || isOverloaded) return this.#end(new StorageError('INTERRUPTED', { cause }));
    this.#failedSince ||= this.#sentAt;
    this.#hasGap ||= this.#socket !== undefined && this.#link.client.is_listening();
    this.#dropSocket();
    this.#link.client.rejoin();
    if (pause > 0) await new Promise((resolve) => setTimeout(resolve, pause * (1 - Math.random() / 2)));
  }

  #fail(ticket: number, error: Error): void {
    this.#unsettled.delete(ticket);
    this.#receiver.fail(ticket, error);
  }

  #failAll(error: () => Error): void {
    for (const ticket of this.#unsettled) this.#fail(ticket, error());
  }

  #needsSocket(): boolean {
    const { client } = this.#link!;
    return !client.is_idle() || client.is_listening();
  }

  #releaseSocket(): void {
    if (this.#needsSocket()) return;
    this.#wantsSocket = false;
    this.#dropSocket();
  }

  #dropSocket(): void {
    this.#linger.clear();
    const socket = this.#socket;
    this.#socket = undefined;
    try {
      socket?.close(1000);
    } catch {
      // It has closed already.
    }
  }

  #end(error?: Error): void {
    this.#isEnded = true;
    this.#dropSocket();
    this.#link?.client.free();
    this.#link = undefined;
    if (error) this.#failAll(() => error);
    this.#receiver.end(error);
    this.#closed?.();
  }
}
