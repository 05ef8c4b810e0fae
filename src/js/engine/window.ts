/** Views of the engine's memory, and of the window in which it says where things are (`src/web/memory.rs`). */
import { AS_TEXT, decode, type Shape } from './decode.js';
import { BULK, type Tape } from './tape.js';
import { decodeWords } from './text.js';

const TOKENS = 0;
const BYTES = 2;
const REQUEST = 4;
const CLIENT = 6;
const TICKET = 7;

export class EngineWindow {
  readonly #memory: WebAssembly.Memory;
  readonly #at: number;
  #words = new Uint32Array(0);
  #bytes = new Uint8Array(0);

  constructor(memory: WebAssembly.Memory, address: number) {
    this.#memory = memory;
    this.#at = address >>> 2;
  }

  /** Growing the memory empties every view of it. */
  get isStale(): boolean {
    return this.#words.length === 0;
  }

  /** Renews the views, and gives the request buffer. */
  refresh(): Uint8Array {
    if (this.isStale) {
      this.#words = new Uint32Array(this.#memory.buffer);
      this.#bytes = new Uint8Array(this.#memory.buffer);
    }
    return this.#span(REQUEST);
  }

  get client(): number {
    return this.#words[this.#at + CLIENT];
  }

  get ticket(): number {
    return this.#words[this.#at + TICKET];
  }

  /** A view, which the next call to the engine spoils. */
  bytes(): Uint8Array {
    return this.#span(BYTES);
  }

  /** Views, which the next call to the engine spoils. */
  tape(): Tape {
    const start = this.#words[this.#at + TOKENS] >>> 2;
    return { words: this.#words.subarray(start, start + 2 * this.#words[this.#at + TOKENS + 1]), bytes: this.bytes() };
  }

  /** Decodes the tape where it lies. */
  decode(shape: Shape): unknown {
    const words = this.#words;
    const at = words[this.#at + TOKENS] >>> 2;
    const start = words[this.#at + BYTES];
    const length = words[this.#at + BYTES + 1];
    if (words[at] === BULK && shape === AS_TEXT && length <= 16 && (start & 3) === 0) {
      const text = decodeWords(words, start >>> 2, length);
      if (text !== undefined) return text;
    }
    return decode(words, at, this.#bytes, start, start + length, shape);
  }

  #span(field: number): Uint8Array {
    const start = this.#words[this.#at + field];
    return this.#bytes.subarray(start, start + this.#words[this.#at + field + 1]);
  }
}
