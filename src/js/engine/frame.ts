/**
 * A request as the engine reads it: a count, then the length and bytes of each argument. Numbers
 * are LEB128, and may be padded, so that a length can be filled in after its string is written.
 */
import { encodeText, encodeTextInto, requireWellFormed, SHORT_TEXT } from './text.js';

/** The size of a writer's buffer, which only a larger request replaces. */
export const FRAME_BYTES = 64 * 1024;

/** Past this length a string is measured, not given room for three bytes a character. */
const LONG_TEXT = 16 * 1024;

const MAX_VARINT_BYTES = 5;

/** Gives a buffer of at least `size` bytes that starts with the writer's present contents. */
type Grow = (size: number) => Uint8Array;

export class FrameWriter {
  bytes: Uint8Array;
  length = 0;
  readonly #grow: Grow;

  constructor(bytes: Uint8Array, grow: Grow) {
    this.bytes = bytes;
    this.#grow = grow;
  }

  /** Starts a frame of `count` arguments. */
  begin(count: number): void {
    this.length = 0;
    this.#varint(count);
  }

  /** Takes a whole frame that was written elsewhere. */
  load(frame: Uint8Array): void {
    this.length = 0;
    this.#reserve(frame.length).set(frame);
  }

  /** Appends the arguments. Gives the index of the first that is not one plain value, or -1. */
  values(args: readonly unknown[]): number {
    for (let i = 0; i < args.length; i++) {
      const value = args[i];
      if (typeof value === 'string') this.text(value);
      else if (typeof value === 'number') this.#number(value);
      else if (!this.#rare(value)) return i;
    }
    return -1;
  }

  text(text: string): void {
    const size = text.length;
    const bytes = this.bytes;
    const start = this.length + 1;
    if (size <= SHORT_TEXT && start + size <= bytes.length) {
      let seen = 0;
      for (let i = 0; i < size; i++) {
        const code = text.charCodeAt(i);
        seen |= code;
        bytes[start + i] = code;
      }
      if (seen < 0x80) {
        bytes[start - 1] = size;
        this.length = start + size;
        return;
      }
    }
    if (size > LONG_TEXT) this.#binary(encodeText(text));
    else this.#utf8(text);
  }

  #utf8(text: string): void {
    const bytes = this.#reserve(3 + 3 * text.length);
    const at = this.length;
    const size = encodeTextInto(text, bytes, at + 3);
    bytes[at] = size | 0x80;
    bytes[at + 1] = (size >> 7) | 0x80;
    bytes[at + 2] = size >> 14;
    this.length = at + 3 + size;
  }

  #number(number: number): void {
    if ((number | 0) !== number || number < 0) {
      this.text(`${number}`);
      return;
    }
    let digits = 1;
    for (let power = 10; power <= number; power *= 10) digits++;
    const bytes = this.#reserve(1 + digits);
    const at = this.length;
    bytes[at] = digits;
    for (let i = digits, rest = number | 0; i > 0; i--, rest = (rest / 10) | 0) bytes[at + i] = 48 + (rest % 10);
    this.length = at + 1 + digits;
  }

  #rare(value: unknown): boolean {
    if (isPrinted(value)) {
      this.text(`${value}`);
      return true;
    }
    const bytes = asBytes(value);
    if (bytes) this.#binary(bytes);
    return bytes !== undefined;
  }

  #binary(value: Uint8Array): void {
    this.#reserve(MAX_VARINT_BYTES + value.length);
    this.#varint(value.length);
    this.bytes.set(value, this.length);
    this.length += value.length;
  }

  #varint(number: number): void {
    let rest = number;
    for (; rest >= 0x80; rest >>>= 7) this.bytes[this.length++] = rest | 0x80;
    this.bytes[this.length++] = rest;
  }

  #reserve(more: number): Uint8Array {
    if (this.length + more > this.bytes.length) this.bytes = this.#grow(this.length + more);
    return this.bytes;
  }
}

function isPrinted(value: unknown): value is number | bigint | boolean {
  return typeof value === 'number' || typeof value === 'bigint' || typeof value === 'boolean';
}

/** The name in `[object Name]`. Unlike `instanceof`, it holds for a value from another realm, as under Jest. */
export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** A view of a typed array's or an ArrayBuffer's bytes, or `undefined` for any other value. */
export function asBytes(value: unknown): Uint8Array | undefined {
  if (value instanceof Uint8Array) return value;
  if (ArrayBuffer.isView(value)) return new Uint8Array(value.buffer, value.byteOffset, value.byteLength);
  const isBuffer =
    (value as ArrayBuffer | undefined)?.byteLength !== undefined && classOf(value).endsWith('ArrayBuffer');
  return isBuffer ? new Uint8Array(value as ArrayBuffer) : undefined;
}

/** The error for an argument that `FrameWriter.values` would not take. */
export function invalidArgument(name: string, args: readonly unknown[], index: number): TypeError {
  const value = args[index];
  const found = value == null ? `${value}` : `of type ${classOf(value)}`;
  return new TypeError(`Argument ${index + 1} of '${name}' is ${found}: expected a string, a number or bytes`);
}

/** Throws what writing the arguments would throw. */
export function checkArguments(name: string, args: readonly unknown[]): void {
  for (let i = 0; i < args.length; i++) {
    const value = args[i];
    if (typeof value === 'string') requireWellFormed(value);
    else if (!isPrinted(value) && !asBytes(value)) throw invalidArgument(name, args, i);
  }
}

let scratch: Uint8Array | undefined;
let writer: FrameWriter | undefined;

/** Frames a command, name first, in an array of its own. */
export function encodeFrame(name: string, args: readonly unknown[]): Uint8Array {
  scratch ??= new Uint8Array(FRAME_BYTES);
  writer ??= new FrameWriter(scratch, growScratch);
  try {
    writer.begin(1 + args.length);
    writer.text(name);
    const invalid = writer.values(args);
    if (invalid >= 0) throw invalidArgument(name, args, invalid);
    return writer.bytes.slice(0, writer.length);
  } finally {
    writer.bytes = scratch;
  }
}

function growScratch(size: number): Uint8Array {
  const { bytes, length } = writer!;
  const larger = new Uint8Array(Math.max(size, 2 * length));
  larger.set(bytes.subarray(0, length));
  return larger;
}

/** Reads varints, and the bytes that they measure. */
export class ByteReader {
  readonly #bytes: Uint8Array;
  #at = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  get isEmpty(): boolean {
    return this.#at >= this.#bytes.length;
  }

  varint(): number {
    let number = 0;
    for (let scale = 1; ; scale *= 0x80) {
      const byte = this.#bytes[this.#advance(1)];
      number += (byte & 0x7f) * scale;
      if (byte < 0x80) return number;
    }
  }

  /** A view of the next `length` bytes. */
  take(length: number): Uint8Array {
    return this.#bytes.subarray(this.#advance(length), this.#at);
  }

  /** Views of the arguments of the next frame. */
  frame(): Uint8Array[] {
    const args: Uint8Array[] = [];
    for (let count = this.varint(); count > 0; count--) args.push(this.take(this.varint()));
    return args;
  }

  #advance(length: number): number {
    const at = this.#at;
    if (!(at + length <= this.#bytes.length)) throw new RangeError('The message is cut short');
    this.#at = at + length;
    return at;
  }
}
