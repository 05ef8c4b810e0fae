/** `pipeline()` and `multi()`: commands gathered, then sent as one batch. */
import { AS_BYTES, AS_TEXT } from '../engine/decode.js';
import { ReplyError } from '../engine/reply-error.js';
import type { Methods } from '../generated/methods.js';
import {
  blame,
  type Command,
  commandNamed,
  defineMethods,
  defineTwins,
  flatten,
  takeCallback,
  takeCommand,
  withCallback,
} from './command.js';
import { soon } from './emitter.js';
import type { Script } from './script.js';
import type { Call, Session } from './session.js';
import type { CallArguments, Callback, DefinedCommands } from './types.js';

/** What became of each command, in order: `[null, reply]`, or `[error]`. */
export type Results = [error: Error | null, reply?: unknown][];

/** Commands as data: `[['set', 'key', 'value'], ['get', 'key']]`. */
export type CommandList = readonly (readonly [name: string, ...args: unknown[]])[];

type Chained<Int, Outcome> = { chain: Pipeline<Int, Outcome> };

export interface Pipeline<Int = number, Outcome = Results>
  extends Omit<Methods<Chained<Int, Outcome>, Int>, 'multi' | 'exec' | 'execBuffer' | 'monitor'>,
    DefinedCommands<Chained<Int, Outcome>> {
  /** The number of commands gathered so far. */
  readonly length: number;
  /** Adds any command by its name. */
  call(name: string, ...args: CallArguments): this;
  callBuffer(name: string, ...args: CallArguments): this;
  /** Begins a transaction within the pipeline. The next `exec()` ends it, and gives the pipeline back. */
  multi(): Pipeline<Int, this>;
  /** Sends the commands. Nothing is sent if one of them has an invalid argument. */
  exec(callback?: Callback<Outcome>): Outcome extends Results | null ? Promise<Outcome> : Outcome;
}

/** A transaction's `exec()` gives `null` if a watched key changed. */
export type Transaction<Int = number> = Pipeline<Int, Results | null>;

const MULTI = /* @__PURE__ */ commandNamed('multi');
const EXEC = /* @__PURE__ */ commandNamed('exec');

class Step implements Call {
  readonly command: Command;
  readonly args: unknown[];
  queued: number[] | undefined;
  outcome: Results[number] | undefined;
  readonly #batch: Batch;
  readonly #callback: Callback<unknown> | undefined;

  constructor(batch: Batch, command: Command, args: unknown[]) {
    this.#batch = batch;
    this.#callback = takeCallback(args);
    this.command = command;
    this.args = flatten(command, args);
  }

  resolve(reply: unknown): void {
    this.#settle([null, reply]);
  }

  reject(error: Error): void {
    this.#settle([error]);
  }

  #settle(outcome: Results[number]): void {
    const callback = this.#callback;
    this.outcome = outcome;
    if (callback) soon(() => callback(...outcome));
    this.#batch.stepSettled();
  }
}

class Batch {
  readonly steps: Step[] = [];
  /** Where the commands of the open transaction start, or -1. */
  transactionStart = -1;
  #unsettled = 0;
  #done: (() => void) | undefined;
  #results: Promise<Results> | undefined;

  add(command: Command, args: unknown[]): Step {
    if (this.#results) throw new Error('This pipeline has been sent: begin another');
    const step = new Step(this, command, args);
    this.steps.push(step);
    return step;
  }

  beginTransaction(args: unknown[]): void {
    this.add(MULTI, args);
    if (this.transactionStart < 0) this.transactionStart = this.steps.length;
  }

  endTransaction(args: unknown[]): void {
    const queued = this.steps.slice(this.transactionStart).filter(isQueued);
    this.add(EXEC, args).queued = queued.map((step) => step.command.shape);
    this.transactionStart = -1;
  }

  send(session: Session): Promise<Results> {
    this.#results ??= new Promise((resolve, reject) => {
      this.#unsettled = this.steps.length;
      this.#done = () => resolve(this.steps.map((step) => step.outcome!));
      try {
        if (this.steps.length === 0) resolve([]);
        else session.sendBatch(this.steps);
      } catch (error) {
        // On a closed client each command fails, as in ioredis. A bad argument fails the whole.
        if (session.isOpen) reject(error);
        for (const step of this.steps) step.reject(error as Error);
      }
    });
    return this.#results;
  }

  stepSettled(): void {
    if (--this.#unsettled === 0) this.#done?.();
  }

  /** The outcome of a batch that is one transaction. */
  unwrap(results: Results): Results | null {
    const [error, replies] = results[results.length - 1] as [Error | null, unknown[] | null];
    if (error instanceof ReplyError) {
      error.previousErrors = results.slice(0, -1).flatMap(([earlier]) => earlier ?? []);
    }
    if (error) throw error;
    const queued = this.steps.filter(isQueued);
    const wrap = (reply: unknown, i: number): Results[number] =>
      reply instanceof Error ? [queued[i] ? blame(reply, queued[i].command, queued[i].args) : reply] : [null, reply];
    return replies?.map(wrap) ?? null;
  }
}

/** Inside a transaction Redis answers these at once, so they have no place in EXEC's reply. */
const isQueued = ({ command }: Step): boolean =>
  command !== MULTI && !(command.name.length === 5 && /multi|watch/i.test(command.name));

export class PipelineBuilder {
  private readonly batch = new Batch();
  private readonly session: Session;
  private readonly isTransaction: boolean;

  constructor(session: Session, scripts: ReadonlyMap<string, Script>, isTransaction: boolean) {
    this.session = session;
    this.isTransaction = isTransaction;
    if (isTransaction) this.multi();
    for (const [name, script] of scripts) {
      defineTwins(
        this,
        name,
        (shape) =>
          (...args) =>
            this.queue(commandNamed('eval', shape), script.withText(args)),
      );
    }
  }

  static defineMethods(): void {
    defineMethods(
      PipelineBuilder.prototype,
      (command) =>
        function (...args) {
          return this.queue(command, args);
        },
    );
  }

  get length(): number {
    return this.batch.steps.length;
  }

  call(...args: unknown[]): this {
    return this.queue(takeCommand(args, AS_TEXT), args);
  }

  callBuffer(...args: unknown[]): this {
    return this.queue(takeCommand(args, AS_BYTES), args);
  }

  multi(...args: unknown[]): this {
    this.batch.beginTransaction(args);
    return this;
  }

  exec(callback?: Callback<Results | null>): this | Promise<Results | null> {
    const { batch, isTransaction } = this;
    if (batch.transactionStart >= 0) {
      batch.endTransaction(callback && !isTransaction ? [callback] : []);
      if (!isTransaction) return this;
    }
    const results = batch.send(this.session);
    return withCallback(isTransaction ? results.then((all) => batch.unwrap(all)) : results, callback);
  }

  addBatch(commands: CommandList): this {
    for (const [name, ...args] of commands) {
      const method: unknown = Reflect.get(this, name);
      if (typeof method === 'function') method.apply(this, args);
      else this.call(name, ...args);
    }
    return this;
  }

  private queue(command: Command, args: unknown[]): this {
    this.batch.add(command, args);
    return this;
  }
}
