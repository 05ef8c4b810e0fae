/** One connection's calls: it sends them, and matches replies to them. The user never sees it. */
import { AS_BIGINT, AS_TEXT, decodeTape, type Shape } from '../engine/decode.js';
import { checkArguments, encodeFrame } from '../engine/frame.js';
import type { Tape } from '../engine/tape.js';
import { blame, type Command, flatten, takeCallback, takeCommand, withCallback } from './command.js';
import { soon } from './emitter.js';
import { deliverPush, type Events, emitSoon } from './events.js';
import { connectionClosed, LocalTransport, WAITING } from './local-transport.js';
import type { Receiver, Request, Transport } from './transport.js';

/** A command, and who is waiting for its reply. Neither method may throw or run the user's code. */
export interface Call {
  readonly command: Command;
  readonly args: readonly unknown[];
  /** For EXEC, the shapes of the queued commands. */
  readonly queued?: readonly number[];
  resolve(reply: unknown): void;
  reject(error: Error): void;
}

const LAST_TICKET = 2 ** 30 - 1;

export class Session implements Receiver {
  /** The live queries, each as the function that runs it again. */
  readonly live = new Map<number, () => void>();
  lastLiveId = 0;
  readonly events: Events;
  readonly bigints: boolean;
  readonly #flags: number;
  readonly #calls = new Map<number, Call>();
  #ticket = 1;
  /** Both are dropped when the session ends, so that a kept client keeps no engine alive. */
  #transport: Transport | undefined;
  #local: LocalTransport | undefined;
  #ended: Promise<void> | undefined;
  #failure: Error | undefined;

  constructor(transport: Transport, events: Events, bigints: boolean) {
    this.events = events;
    this.bigints = bigints;
    this.#flags = bigints ? AS_BIGINT : AS_TEXT;
    this.#transport = transport;
    this.#local = transport instanceof LocalTransport ? transport : undefined;
    transport.start(this);
  }

  get isOpen(): boolean {
    return this.#transport !== undefined;
  }

  get transport(): Transport {
    if (this.#transport) return this.#transport;
    throw this.#failure ?? connectionClosed();
  }

  /** The engine in this thread, for what cannot be done through any other transport. */
  local(feature: string): LocalTransport {
    if (this.transport === this.#local) return this.#local;
    throw new TypeError(`${feature} needs an in-memory database`);
  }

  /** Runs a method's command. `args` is the method's own array, in any of ioredis's forms. */
  run(command: Command, args: unknown[]): Promise<unknown> {
    const local = this.#local;
    const callback = takeCallback(args);
    if (callback !== undefined) return withCallback(this.run(command, args), callback);
    if (local === undefined) return this.#runElsewhere(command, args);
    try {
      const reply = local.call(command, args, command.shape | this.#flags, this.#ticket);
      return reply === WAITING ? this.#wait(local, command, args) : Promise.resolve(reply);
    } catch (error) {
      return Promise.reject(blame(error, command, args));
    }
  }

  /** As `run`, for arguments that start with the command's name. */
  runNamed(args: unknown[], shape: number): Promise<unknown> {
    try {
      return this.run(takeCommand(args, shape), args);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  runSync(command: Command, args: unknown[]): unknown {
    const local = this.#local ?? this.local('db.sync');
    let reply: unknown;
    try {
      reply = local.call(command, args, command.shape | this.#flags, this.#ticket);
    } catch (error) {
      throw blame(error, command, args);
    }
    if (reply !== WAITING) return reply;
    local.cancel(this.#takeTicket());
    throw new Error(`db.sync cannot wait for '${command.name}': await it on the client`);
  }

  /** Sends calls as one batch, and gives the first one's ticket. If an argument is invalid, it throws and sends nothing. */
  send(calls: readonly Call[], protocol: 2 | 3 = 2): number {
    const transport = this.transport;
    const batch = calls.map(
      ({ command, args }): Request => ({
        ticket: this.#takeTicket(),
        protocol,
        frame: encodeFrame(command.name, args),
      }),
    );
    for (let i = 0; i < calls.length; i++) this.#calls.set(batch[i].ticket, calls[i]);
    transport.send(batch);
    return batch[0].ticket;
  }

  /** As `send`. For an engine in this thread it skips the frames, which cost more than the commands. */
  sendBatch(calls: readonly Call[]): void {
    if (this.#local === undefined) {
      this.send(calls);
      return;
    }
    for (const { command, args } of calls) checkArguments(command.name, args);
    for (const call of calls) {
      try {
        const local = this.#local ?? this.local('A batch');
        const reply = local.call(call.command, call.args, this.#shapeOf(call), this.#ticket);
        if (reply === WAITING) this.#keep(local, call);
        else call.resolve(reply);
      } catch (error) {
        call.reject(blame(error as Error, call.command, call.args));
      }
    }
  }

  cancel(ticket: number): void {
    if (this.#calls.has(ticket)) this.#transport?.cancel(ticket);
  }

  close(): Promise<void> {
    this.#ended ??= this.#detach()
      .close()
      .finally(() => this.#finish());
    return this.#ended;
  }

  reply(ticket: number, tape: Tape): void {
    const call = this.#take(ticket);
    if (call === undefined) return;
    let reply: unknown;
    try {
      reply = decodeTape(tape, this.#shapeOf(call));
    } catch (error) {
      call.reject(blame(error as Error, call.command, call.args));
      return;
    }
    call.resolve(reply);
  }

  fail(ticket: number, error: Error): void {
    this.#take(ticket)?.reject(error);
  }

  push(tape: Tape): void {
    if (!this.isOpen) return;
    try {
      deliverPush(this.events, tape, (id) => soon(() => this.live.get(id)?.()));
    } catch (error) {
      this.notify('error', error as Error);
    }
  }

  notify(event: 'gap' | 'reset' | 'owner' | 'error', ...detail: [] | [boolean] | [Error]): void {
    emitSoon(this.events, event, ...detail);
    if (event === 'gap' || event === 'reset') for (const refresh of this.live.values()) soon(refresh);
  }

  end(error?: Error): void {
    if (!this.isOpen) return;
    this.#detach();
    this.#ended = Promise.resolve();
    this.#failure = error;
    if (error) this.notify('error', error);
    this.#finish();
  }

  #runElsewhere(command: Command, args: unknown[]): Promise<unknown> {
    try {
      const transport = this.#transport;
      const reply = transport?.read ? transport.read(command, args, command.shape | this.#flags) : WAITING;
      return reply === WAITING ? this.#request(command, args) : Promise.resolve(reply);
    } catch (error) {
      return Promise.reject(blame(error, command, args));
    }
  }

  #request(command: Command, args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => this.send([{ command, args: flatten(command, args), resolve, reject }]));
  }

  #wait(local: LocalTransport, command: Command, args: unknown[]): Promise<unknown> {
    return new Promise((resolve, reject) => this.#keep(local, { command, args, resolve, reject }));
  }

  #keep(local: LocalTransport, call: Call): void {
    const ticket = this.#takeTicket();
    this.#calls.set(ticket, call);
    local.wait(ticket);
  }

  #shapeOf({ command, queued }: Call): Shape {
    return queued?.map((shape) => shape | this.#flags) ?? command.shape | this.#flags;
  }

  /** `#ticket` is always free: once the count has wrapped, it steps over calls that still wait. */
  #takeTicket(): number {
    const ticket = this.#ticket;
    do this.#ticket = (this.#ticket % LAST_TICKET) + 1;
    while (this.#calls.has(this.#ticket));
    return ticket;
  }

  #take(ticket: number): Call | undefined {
    const call = this.#calls.get(ticket);
    this.#calls.delete(ticket);
    return call;
  }

  #detach(): Transport {
    const transport = this.transport;
    this.#transport = this.#local = undefined;
    this.live.clear();
    return transport;
  }

  #finish(): void {
    for (const ticket of this.#calls.keys()) this.fail(ticket, this.#failure ?? connectionClosed());
    emitSoon(this.events, 'close');
    emitSoon(this.events, 'end');
  }
}
