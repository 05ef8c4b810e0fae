/**
 * A query whose result stays current. `REDLET.LIVE id command…` runs the command and has the engine
 * push `id` once, when one of its keys next changes or expires. The query then runs again.
 */
import { AS_BYTES, AS_TEXT } from '../engine/decode.js';
import { checkArguments } from '../engine/frame.js';
import { COMMAND_NAMES, READ_ONLY } from '../generated/names.js';
import { blame, type Command, commandNamed, flatten } from './command.js';
import { soon } from './emitter.js';
import type { Session } from './session.js';

/** A store, as React's `useSyncExternalStore` and Svelte expect one. Its functions need no `this`. */
export interface Live<T> {
  /** The result: `undefined` until it is loaded, then the same object until it changes. */
  readonly get: () => T | undefined;
  /** Calls `listener` now and after each change. Gives a function that unsubscribes. */
  readonly subscribe: (listener: (value: T | undefined) => void) => () => void;
  /** Stops following the keys, and drops the subscribers. The last unsubscribe does the same. */
  readonly close: () => void;
  /** Why the last run failed, if it did. `get()` is then `undefined`. */
  readonly error: Error | undefined;
}

export class LiveQuery<T> implements Live<T> {
  error: Error | undefined;
  private value: T | undefined;
  private isNew = true;
  private readonly subscribers = new Set<{ listener: (value: T | undefined) => void }>();
  private readonly session: Session;
  private readonly id: number;
  private readonly query: Command;
  private readonly args: unknown[];

  constructor(session: Session, name: string, args: unknown[]) {
    const asBytes = name.endsWith('Buffer');
    this.session = session;
    this.id = ++session.lastLiveId;
    this.query = commandNamed(asBytes ? name.slice(0, -'Buffer'.length) : name, asBytes ? AS_BYTES : AS_TEXT);
    this.args = flatten(this.query, args);
    if (READ_ONLY[COMMAND_NAMES.indexOf(this.query.name.toLowerCase())] !== '1') {
      throw new TypeError(`live() takes a read-only command, and '${name}' is not one`);
    }
    // Checked here, so that an error counts the arguments as the caller does.
    checkArguments(this.query.name, this.args);
    this.start();
    // An engine in this thread has answered already. Code that is tested on one should meet the loading state too.
    soon(() => {
      this.isNew = false;
      if (this.value !== undefined) this.announce();
    });
  }

  readonly get = (): T | undefined => {
    this.restart();
    return this.isNew ? undefined : this.value;
  };

  readonly subscribe = (listener: (value: T | undefined) => void): (() => void) => {
    const subscriber = { listener };
    listener(this.get());
    this.subscribers.add(subscriber);
    return () => {
      if (this.subscribers.delete(subscriber) && this.subscribers.size === 0) this.close();
    };
  };

  readonly close = (): void => {
    this.subscribers.clear();
    if (!this.session.live.delete(this.id)) return;
    const ignore = () => {};
    this.session.send([{ command: commandNamed('redlet.unlive'), args: [this.id], resolve: ignore, reject: ignore }]);
  };

  private restart(): void {
    if (this.session.isOpen && !this.session.live.has(this.id)) this.start();
  }

  private start(): void {
    this.run();
    this.session.live.set(this.id, () => this.session.live.has(this.id) && this.run());
  }

  private run(): void {
    this.session.send([
      {
        command: commandNamed('redlet.live', this.query.shape),
        args: [this.id, this.query.name, ...this.args],
        resolve: (value) => this.update(value as T, undefined),
        reject: (error) => this.session.isOpen && this.update(undefined, blame(error, this.query, this.args)),
      },
    ]);
  }

  private update(value: T | undefined, error: Error | undefined): void {
    const isSame = error?.message === this.error?.message && isEqual(value, this.value);
    if (isSame) return;
    this.value = value;
    this.error = error;
    if (error) this.session.notify('error', error);
    this.announce();
  }

  private announce(): void {
    const { value } = this;
    for (const subscriber of this.subscribers) {
      soon(() => this.subscribers.has(subscriber) && subscriber.listener(value));
    }
  }
}

/** Compares two decoded replies. */
function isEqual(a: unknown, b: unknown): boolean {
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return a === b;
  if (Array.isArray(a) || ArrayBuffer.isView(a)) {
    const [first, second] = [a, b] as unknown[][];
    return (
      a.constructor === b.constructor &&
      first.length === second.length &&
      first.every((item, i) => isEqual(item, second[i]))
    );
  }
  return isEqual(Object.entries(a), Object.entries(b));
}
