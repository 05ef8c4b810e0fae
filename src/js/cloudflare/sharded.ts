/** A connection to a database that is spread over several Durable Objects. It connects to each when first needed. */
import type { Receiver, Request, Transport } from '../client/transport.js';
import { AS_BYTES, decodeTape } from '../engine/decode.js';
import { encodeFrame } from '../engine/frame.js';
import { ReplyError } from '../engine/reply-error.js';
import { ERROR, type Tape } from '../engine/tape.js';
import { commandName } from './frames.js';
import { crossSlot, type Plan, type Planner, type Reply } from './plans.js';
import { tapeOf } from './tapes.js';

/** No call has it, so its reply goes unheard. */
const NO_TICKET = 0;

interface Gathering {
  readonly plan: Plan;
  readonly replies: Map<number, Tape>;
}

/** A transaction is held back until EXEC, as only then is its shard known. */
interface Transaction {
  readonly requests: Request[];
  /** How many of them have been answered from here. */
  answered: number;
  slot: number | undefined;
  error?: Error;
}

export class ShardedTransport implements Transport {
  readonly isOwner = false;
  readonly #planner: Planner;
  readonly #connect: (shard: number) => Transport;
  readonly #connections = new Map<number, Transport>();
  readonly #outgoing = new Map<number, Request[]>();
  readonly #gatherings = new Map<number, Gathering>();
  #receiver!: Receiver;
  #transaction: Transaction | undefined;
  #watchedSlot: number | undefined;
  #closing: Promise<unknown> | undefined;

  constructor(planner: Planner, connect: (shard: number) => Transport) {
    this.#planner = planner;
    this.#connect = connect;
  }

  start(receiver: Receiver): void {
    this.#receiver = receiver;
  }

  send(batch: readonly Request[]): void {
    for (const request of batch) {
      try {
        if (this.#transaction) this.#hold(this.#transaction, request);
        else this.#route(request);
      } catch (error) {
        this.#receiver.fail(request.ticket, error as Error);
      }
    }
    if (this.#transaction) this.#acknowledge(this.#transaction);
    for (const [shard, requests] of this.#outgoing) this.#connection(shard).send(requests);
    this.#outgoing.clear();
  }

  cancel(ticket: number): void {
    for (const [shard] of this.#gatherings.get(ticket)?.plan.parts ?? []) this.#connection(shard).cancel(ticket);
  }

  duplicate(): Transport {
    return new ShardedTransport(this.#planner, this.#connect);
  }

  async close(): Promise<void> {
    // Deferred, because a connection that ends at once calls this again.
    this.#closing ??= Promise.resolve().then(() =>
      Promise.all([...this.#connections.values()].map((one) => one.close())),
    );
    await this.#closing;
  }

  #route(request: Request): void {
    const name = commandName(request.frame);
    if (name === 'multi') {
      this.#transaction = { requests: [request], answered: 0, slot: this.#watchedSlot };
      return;
    }
    let plan = this.#planner.plan(request.frame);
    if (name === 'watch') this.#watchedSlot = sharedSlot(this.#watchedSlot, plan);
    if (name === 'unwatch') plan = { parts: [[this.#planner.shardOf(this.#watchedSlot), request.frame]] };
    if (name === 'unwatch' || name === 'reset') this.#watchedSlot = undefined;
    this.#gatherings.set(request.ticket, { plan, replies: new Map() });
    for (const [shard, frame] of plan.parts) this.#queue(shard, { ...request, frame });
  }

  #hold(transaction: Transaction, request: Request): void {
    const name = commandName(request.frame);
    if (name === 'multi') throw new ReplyError('ERR MULTI calls can not be nested');
    if (name === 'watch') throw new ReplyError('ERR WATCH inside MULTI is not allowed');
    try {
      transaction.slot = sharedSlot(transaction.slot, this.#planner.plan(request.frame));
    } catch (error) {
      transaction.error ??= error as Error;
    }
    if (name === 'exec' || name === 'discard') this.#release(transaction, request, name === 'exec');
    else transaction.requests.push(request);
  }

  #acknowledge(transaction: Transaction): void {
    for (const { ticket } of transaction.requests.slice(transaction.answered)) {
      this.#receiver.reply(ticket, tapeOf(transaction.answered++ === 0 ? 'OK' : 'QUEUED'));
    }
  }

  #release(transaction: Transaction, last: Request, executes: boolean): void {
    const [watched, { requests, answered, slot, error }] = [this.#watchedSlot, transaction];
    this.#transaction = this.#watchedSlot = undefined;
    if (executes && !error) {
      const shard = this.#planner.shardOf(slot);
      [...requests, last].forEach((request, index) => {
        this.#queue(shard, index < answered ? { ...request, ticket: NO_TICKET } : request);
      });
      return;
    }
    this.#acknowledge(transaction);
    if (watched !== undefined) {
      this.#queue(this.#planner.shardOf(watched), {
        ticket: NO_TICKET,
        protocol: 2,
        frame: encodeFrame('unwatch', []),
      });
    }
    if (executes) throw error;
    this.#receiver.reply(last.ticket, tapeOf('OK'));
  }

  #queue(shard: number, request: Request): void {
    if (!this.#outgoing.get(shard)?.push(request)) this.#outgoing.set(shard, [request]);
  }

  #connection(shard: number): Transport {
    const known = this.#connections.get(shard);
    if (known) return known;
    const [connection, receiver] = [this.#connect(shard), this.#receiver];
    this.#connections.set(shard, connection);
    connection.start({
      reply: (ticket, tape) => this.#gather(shard, ticket, tape),
      fail: (ticket, error) => {
        this.#gatherings.delete(ticket);
        receiver.fail(ticket, error);
      },
      push: (tape) => receiver.push(tape),
      notify: receiver.notify.bind(receiver),
      end: (error) => {
        receiver.end(error);
        this.close();
      },
    });
    return connection;
  }

  #gather(shard: number, ticket: number, tape: Tape): void {
    const gathering = this.#gatherings.get(ticket);
    if (gathering && (gathering.plan.merge || gathering.plan.parts.length > 1)) {
      gathering.replies.set(shard, { words: tape.words.slice(), bytes: tape.bytes.slice() });
      if (gathering.replies.size < gathering.plan.parts.length) return;
    }
    this.#gatherings.delete(ticket);
    this.#receiver.reply(ticket, gathering?.replies.size ? merged(gathering) : tape);
  }
}

function sharedSlot(slot: number | undefined, plan: Plan): number | undefined {
  if (plan.spans || (slot ?? plan.slot) !== (plan.slot ?? slot)) throw crossSlot();
  return slot ?? plan.slot;
}

function merged({ plan, replies }: Gathering): Tape {
  const tapes = plan.parts.map(([shard]) => replies.get(shard)!);
  const error = tapes.find((tape) => tape.words[0] === ERROR);
  if (error || !plan.merge) return error ?? tapes[0];
  return tapeOf(plan.merge(tapes.map((tape) => decodeTape(tape, AS_BYTES) as Reply)));
}
