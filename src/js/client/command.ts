/** What a method knows of its command, and how ioredis's argument forms become a flat list. */
import { AS_BYTES, AS_RECORD, AS_TEXT } from '../engine/decode.js';
import { classOf } from '../engine/frame.js';
import { BY_NAME } from '../engine/instance.js';
import { ReplyError } from '../engine/reply-error.js';
import { COMMAND_NAMES } from '../generated/names.js';
import type { Callback } from './types.js';

export interface Command {
  readonly name: string;
  /** Its place in the engine's table, or `BY_NAME`. */
  readonly number: number;
  /** How its reply is decoded. */
  readonly shape: number;
}

/** As in ioredis, only the lower-case name gives an object: `call('HGETALL', key)` gives the flat list. */
export function commandNamed(name: string, shape = AS_TEXT, number = BY_NAME): Command {
  return { name, number, shape: name === 'hgetall' ? shape | AS_RECORD : shape };
}

/** Takes the name from the front of the arguments of `call`. */
export function takeCommand(args: unknown[], shape: number): Command {
  const name = args.shift();
  if (typeof name !== 'string') throw new TypeError('The name of a command must be a string');
  return commandNamed(name, shape);
}

export type Method<This> = (this: This, ...args: unknown[]) => unknown;

/** Gives `target` a method called `name`, and its twin for bytes. */
export function defineTwins<This>(target: object, name: string, make: (shape: number) => Method<This>): void {
  for (const [key, shape] of [
    [name, AS_TEXT],
    [`${name}Buffer`, AS_BYTES],
  ] as const) {
    Object.defineProperty(target, key, { value: make(shape), writable: true, configurable: true });
  }
}

/** Gives a class the methods of every command that it does not define itself. */
export function defineMethods<This extends object>(prototype: This, make: (command: Command) => Method<This>): void {
  COMMAND_NAMES.forEach((name, number) => {
    if (!(name in prototype)) defineTwins(prototype, name, (shape) => make(commandNamed(name, shape, number)));
  });
}

export function takeCallback(args: unknown[]): Callback<unknown> | undefined {
  return args.length > 0 && typeof args[args.length - 1] === 'function' ? (args.pop() as Callback<unknown>) : undefined;
}

export function withCallback<T>(promise: Promise<T>, callback: Callback<T> | undefined): Promise<T> {
  // As in ioredis, anything else is ignored: rate-limiter-flexible calls `exec(true)`.
  if (typeof callback !== 'function') return promise;
  // What it returns is dropped: redlock's returns a promise whose rejection it has handled.
  promise.then(
    (result) => void callback(null, result),
    (error) => void callback(error),
  );
  return promise;
}

/** Spreads arrays, one level deep, and the object or Map of the commands that take one. */
export function flatten(command: Command, args: readonly unknown[]): unknown[] {
  const flat: unknown[] = [];
  for (const arg of args) {
    if (!Array.isArray(arg)) flat.push(arg);
    else for (const item of arg) flat.push(item);
  }
  const last = flat[flat.length - 1];
  if (typeof last === 'object' && flat.length === placeOfPairs(command.name)) spreadPairs(flat, last);
  return flat;
}

function placeOfPairs(name: string): number {
  switch (name.toLowerCase()) {
    case 'mset':
    case 'msetnx':
      return 1;
    case 'hset':
    case 'hmset':
      return 2;
    default:
      return -1;
  }
}

function spreadPairs(flat: unknown[], pairs: object | null): void {
  const kind = classOf(pairs);
  if (kind !== 'Object' && kind !== 'Map') return;
  flat.pop();
  if (kind === 'Map') for (const [field, value] of pairs as Map<unknown, unknown>) flat.push(field, value);
  else for (const field of Object.keys(pairs!)) flat.push(field, (pairs as Record<string, unknown>)[field]);
}

/** Notes on a `ReplyError` which command it answers. */
export function blame<E>(error: E, command: Command, args: readonly unknown[]): E {
  if (error instanceof ReplyError) {
    const shown = /^(auth|hello|config)$/i.test(command.name) ? [] : flatten(command, args);
    error.command = { name: command.name, args: shown.map((arg) => (typeof arg === 'object' ? arg : `${arg}`)) };
  }
  return error;
}
