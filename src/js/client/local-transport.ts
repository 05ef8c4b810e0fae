/** A connection to an engine in this thread. Beside the transport's methods it has `call`, which copies nothing. */
import type { Shape } from '../engine/decode.js';
import { invalidArgument } from '../engine/frame.js';
import { BY_NAME, type Instance, RESP3 } from '../engine/instance.js';
import { WaitTimers } from '../engine/wait-timers.js';
import { type Command, flatten } from './command.js';
import type { Receiver, Request, Transport } from './transport.js';

/** What `call` gives when the reply will come to the receiver. */
export const WAITING = Symbol();

export const connectionClosed = (): Error => new Error('Connection is closed.');

export class LocalTransport implements Transport {
  readonly isOwner = true;
  readonly instance: Instance;
  #timers!: WaitTimers;
  #receiver!: Receiver;
  /** 0 while there is no connection. */
  #client = 0;

  constructor(instance: Instance) {
    this.instance = instance;
  }

  start(receiver: Receiver): void {
    this.#receiver = receiver;
    this.#client = this.instance.connect(
      {
        reply: (ticket, tape) => {
          this.#timers.clear(ticket);
          receiver.reply(ticket, tape);
        },
        push: (tape) => receiver.push(tape),
        report: (error) => receiver.notify('error', error as Error),
        closed: (error) => {
          this.#release();
          receiver.end(error);
        },
      },
      'embedded',
    );
    this.#timers = new WaitTimers(this.instance, this.#client);
  }

  /** Runs a command, and gives its reply or throws its error. After `WAITING`, call `wait` or `cancel`. */
  call(command: Command, args: readonly unknown[], shape: Shape, ticket: number): unknown {
    const { instance } = this;
    if (this.#write(command, args) >= 0) this.#writeFlattened(command, args);
    if (!instance.execute(this.#client, command.number, ticket)) return WAITING;
    try {
      return instance.window.decode(shape);
    } finally {
      instance.flush();
    }
  }

  /** Lets a request go on waiting. */
  wait(ticket: number): void {
    this.#timers.set(ticket);
    this.instance.flush();
  }

  send(batch: readonly Request[]): void {
    for (const request of batch) {
      if (this.#client === 0) return;
      try {
        this.#run(request);
      } catch (error) {
        this.#receiver.fail(request.ticket, error as Error);
      }
    }
  }

  cancel(ticket: number): void {
    this.#timers.clear(ticket);
    if (this.instance.cancel(this.#client, ticket)) this.#receiver.fail(ticket, new Error('The wait was given up'));
    this.instance.flush();
  }

  duplicate(): Transport {
    return new LocalTransport(this.instance);
  }

  async close(): Promise<void> {
    this.instance.disconnect(this.#client);
    this.#release();
  }

  /** Gives the index of the first argument that is not one plain value, or -1. */
  #write(command: Command, args: readonly unknown[]): number {
    const frame = this.instance.frameFor(this.#client);
    if (command.number === BY_NAME) {
      frame.begin(1 + args.length);
      frame.text(command.name);
    } else {
      frame.begin(args.length);
    }
    return frame.values(args);
  }

  #writeFlattened(command: Command, args: readonly unknown[]): void {
    const flat = flatten(command, args);
    // A getter among the arguments can do anything.
    if (this.#client === 0) throw connectionClosed();
    const invalid = this.#write(command, flat);
    if (invalid >= 0) throw invalidArgument(command.name, flat, invalid);
  }

  #run({ ticket, protocol, frame }: Request): void {
    const { instance } = this;
    instance.frameFor(this.#client).load(frame);
    if (instance.execute(this.#client, protocol === 3 ? BY_NAME | RESP3 : BY_NAME, ticket)) {
      this.#receiver.reply(ticket, instance.window.tape());
      instance.flush();
    } else {
      this.wait(ticket);
    }
  }

  #release(): void {
    this.#client = 0;
    this.#timers.clearAll();
  }
}
