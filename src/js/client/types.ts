/** Binary data in a reply: always a copy, and a `Buffer` in Node. */
export type Bytes = Uint8Array;

/** Binary data in an argument: any typed array, `DataView` or `ArrayBuffer`. */
export type BinaryData = ArrayBufferView | ArrayBufferLike;

/** The name of a key. Text is stored as UTF-8. */
export type Key = string | BinaryData;

/** Anything that can be sent as one argument. Numbers and booleans are sent as their text. */
export type Value = string | number | bigint | boolean | BinaryData;

/** The optional last argument of a command, called in Node's style once the command settles. */
export type Callback<T> = (error: Error | null, result?: T) => void;

/** How a method hands over its reply: in a promise, at once, or later, from `exec()` on `chain`. */
export type ResultKind = 'async' | 'sync' | { chain: unknown };

/** What a method of kind `K` returns when its command replies with a `T`. */
export type Result<T, K extends ResultKind> = K extends 'async'
  ? Promise<T>
  : K extends { chain: infer Chain }
    ? Chain
    : T;

declare const kind: unique symbol;

/**
 * The methods that `defineCommand` adds. Declare yours by merging:
 *
 * ```ts
 * declare module 'redlet' {
 *   interface DefinedCommands<K extends ResultKind> {
 *     claim(key: string, owner: string): Result<number, K>;
 *   }
 * }
 * ```
 */
export interface DefinedCommands<K extends ResultKind> {
  readonly [kind]?: K;
}

/** The arguments of `call`: values, arrays of them, and perhaps a callback. */
export type CallArguments =
  (Value | readonly Value[])[] | [...args: (Value | readonly Value[])[], callback: Callback<unknown>];
