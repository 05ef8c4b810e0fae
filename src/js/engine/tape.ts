import type { ByteReader } from './frame.js';

/**
 * A reply as the engine writes it (`src/resp/tape.rs`): a pair of words, tag and value, for each of
 * its parts, and beside them the bytes of all its strings, end to end.
 */
export interface Tape {
  readonly words: Uint32Array;
  readonly bytes: Uint8Array;
}

export const BULK = 0;
export const STATUS = 1;
export const ERROR = 2;
export const VERBATIM = 3;
export const INTEGER = 4;
export const LONG_INTEGER = 5;
export const DOUBLE = 6;
export const NULL = 7;
export const NULL_ARRAY = 8;
export const ARRAY = 9;
export const MAP = 10;
export const SET = 11;
export const PUSH = 12;
export const BOOLEAN = 13;
export const BIG_NUMBER = 14;
export const DECIMAL = 15;

/** Reads the next tape that `Tape::put` framed. Its strings stay in the reader's array. */
export function readTape(reader: ByteReader): Tape {
  const tokens = reader.varint();
  const size = reader.varint();
  const unaligned = reader.take(8 * tokens);
  const words = new Uint32Array(2 * tokens);
  for (let i = 0, at = 0; i < words.length; i++, at += 4) {
    words[i] = unaligned[at] | (unaligned[at + 1] << 8) | (unaligned[at + 2] << 16) | (unaligned[at + 3] << 24);
  }
  return { words, bytes: reader.take(size) };
}
