/** Views of the engine's memory, and of the window in which it says where things are (`src/web/memory.rs`). */
import { decode, type Shape } from './decode.js';
import type { Tape } from './tape.js';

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
    const start = words[this.#at + BYTES];
    return decode(
      words,
      words[this.#at + TOKENS] >>> 2,
      this.#bytes,
      start,
      start + words[this.#at + BYTES + 1],
      shape,
    );
  }

  #span(field: number): Uint8Array {
    const start = this.#words[this.#at + field];
    return this.#bytes.subarray(start, start + this.#words[this.#at + field + 1]);
  }
}
