/** Turns a tape into JavaScript values: ioredis's plain shapes, or the typed ones of `raw`. */
import { ReplyError } from './reply-error.js';
import { keepText, recentText, Strings } from './strings.js';
import * as Tag from './tape.js';
import { decodeText } from './text.js';

/** How to read a reply: these flags, or for EXEC a list with the flags of each queued command. */
export type Shape = number | readonly number[];

export const AS_TEXT = 0;
/** Bulk strings are bytes. */
export const AS_BYTES = 1;
/** A flat list of fields and values is an object. */
export const AS_RECORD = 2;
/** Every integer is a `bigint`. */
export const AS_BIGINT = 4;
/** The reply is a `RawReply`. */
export const AS_RAW = 8;

/** A reply with its RESP type. A `bulk` string has its exact `bytes` beside its text. */
export type RawReply<Int = number> =
  | { type: 'bulk'; value: string; bytes: Uint8Array }
  | { type: 'status' | 'verbatim' | 'error'; value: string }
  | { type: 'integer'; value: Int }
  | { type: 'double'; value: number }
  | { type: 'bignum'; value: bigint }
  | { type: 'boolean'; value: boolean }
  | { type: 'null'; value: null }
  | { type: 'array' | 'set' | 'push'; value: RawReply<Int>[] }
  | { type: 'map'; value: [RawReply<Int>, RawReply<Int>][] };

/** Decodes a reply. One that is an error is thrown. */
export function decodeTape({ words, bytes }: Tag.Tape, shape: Shape): unknown {
  return decode(words, 0, bytes, 0, bytes.length, shape);
}

/** The same, for a tape within larger arrays: its words start at `at`, and its strings lie in `start..end`. */
export function decode(
  words: Uint32Array,
  at: number,
  bytes: Uint8Array,
  start: number,
  end: number,
  shape: Shape,
): unknown {
  if (shape === AS_TEXT) {
    const tag = words[at];
    if (tag === Tag.BULK) return decodeText(bytes, start, end);
    if (tag === Tag.INTEGER) return words[at + 1] | 0;
    if (tag === Tag.NULL) return null;
    if (tag === Tag.STATUS) return recentText(bytes, start, end - start) ?? keepText(bytes, start, end);
  }
  return new Decoder(words, at, new Strings(bytes, start, end)).reply(shape);
}

class Decoder {
  readonly #words: Uint32Array;
  readonly #strings: Strings;
  #at: number;

  constructor(words: Uint32Array, at: number, strings: Strings) {
    this.#words = words;
    this.#at = at;
    this.#strings = strings;
  }

  reply(shape: Shape): unknown {
    const tag = this.#words[this.#at];
    if (tag === Tag.ERROR) throw this.#plain(AS_TEXT);
    if (typeof shape === 'number') return shape & AS_RAW ? this.#raw(shape) : this.#shaped(shape);
    if (tag !== Tag.ARRAY) return this.#plain(AS_TEXT);
    const replies = new Array(this.#next());
    for (let i = 0; i < replies.length; i++) replies[i] = this.#shaped(shape[i] ?? AS_TEXT);
    return replies;
  }

  /** Takes a token, and gives its value. */
  #next(): number {
    this.#at += 2;
    return this.#words[this.#at - 1];
  }

  #shaped(flags: number): unknown {
    return flags & AS_RECORD && this.#words[this.#at] === Tag.ARRAY ? this.#record(flags) : this.#plain(flags);
  }

  #plain(flags: number): unknown {
    const tag = this.#words[this.#at];
    const value = this.#next();
    switch (tag) {
      case Tag.BULK:
        return flags & AS_BYTES ? this.#strings.bytes(value) : this.#strings.text(value);
      case Tag.STATUS:
        return this.#strings.text(value);
      case Tag.ERROR:
        return new ReplyError(this.#strings.text(value));
      case Tag.INTEGER:
        return flags & AS_BIGINT ? BigInt(value | 0) : value | 0;
      case Tag.LONG_INTEGER:
        return this.#long(flags);
      case Tag.NULL:
      case Tag.NULL_ARRAY:
        return null;
      case Tag.ARRAY:
      case Tag.PUSH:
        return this.#array(value, flags);
      default:
        throw new TypeError(`A RESP2 reply cannot hold a token of type ${tag}`);
    }
  }

  #array(length: number, flags: number): unknown[] {
    const items = new Array(length);
    for (let i = 0; i < length; ) {
      items[i++] = this.#plain(flags);
      const cut = flags & AS_BYTES ? 0 : this.#strings.cutRun(this.#words, this.#at, items, i);
      i += cut;
      this.#at += 2 * cut;
    }
    return items;
  }

  #record(flags: number): Record<string, unknown> {
    const record: Record<string, unknown> = {};
    for (let left = this.#next(); left > 0; left -= 2) {
      const field = this.#strings.field(this.#next());
      const value = this.#plain(flags);
      if (field !== '__proto__') record[field] = value;
      else Object.defineProperty(record, field, { value, writable: true, enumerable: true, configurable: true });
    }
    return record;
  }

  #long(flags: number): number | bigint {
    const low = this.#words[this.#at];
    const high = this.#next() | 0;
    const rounded = high * 2 ** 32 + low;
    return flags & AS_BIGINT || !Number.isSafeInteger(rounded) ? (BigInt(high) << 32n) | BigInt(low) : rounded;
  }

  #raw(flags: number): RawReply<unknown> {
    const items = () => Array.from({ length: this.#next() }, () => this.#raw(flags));
    const text = () => this.#strings.text(this.#next());
    switch (this.#words[this.#at]) {
      case Tag.BULK: {
        const bytes = this.#strings.bytes(this.#next());
        return { type: 'bulk', value: decodeText(bytes, 0, bytes.length), bytes };
      }
      case Tag.STATUS:
        return { type: 'status', value: text() };
      case Tag.ERROR:
        return { type: 'error', value: text() };
      case Tag.VERBATIM:
        return { type: 'verbatim', value: text() };
      case Tag.BIG_NUMBER:
        return { type: 'bignum', value: BigInt(text()) };
      case Tag.INTEGER:
      case Tag.LONG_INTEGER:
        return { type: 'integer', value: this.#plain(flags) };
      case Tag.DOUBLE:
        this.#at += 4;
        return { type: 'double', value: new Float64Array(this.#words.slice(this.#at - 2, this.#at).buffer)[0] };
      case Tag.DECIMAL:
        return { type: 'double', value: Number(text()) };
      case Tag.BOOLEAN:
        return { type: 'boolean', value: this.#next() !== 0 };
      case Tag.ARRAY:
        return { type: 'array', value: items() };
      case Tag.SET:
        return { type: 'set', value: items() };
      case Tag.PUSH:
        return { type: 'push', value: items() };
      case Tag.MAP:
        return { type: 'map', value: Array.from({ length: this.#next() }, () => [this.#raw(flags), this.#raw(flags)]) };
      default:
        return { type: 'null', value: this.#plain(flags) as null };
    }
  }
}
