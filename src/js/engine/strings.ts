/**
 * The strings of one reply. Decoding each by itself would pay the codec's fixed price each time, so
 * a window of them is decoded in one call and then cut up. A cut may keep its whole window alive,
 * which is why a window is small.
 */
import { BULK } from './tape.js';
import { copyBytes, decodeText } from './text.js';

const WINDOW_BYTES = 8 * 1024;

/** Past this length the codec's fixed price no longer matters. */
const LONG_STRING = 512;

const isContinuation = (byte: number): boolean => (byte & 0xc0) === 0x80;

/**
 * Recent statuses and names of fields, of which most programs repeat a few. Finding one here is quicker than
 * decoding it, and a new string must also be hashed and interned before it can name a property.
 */
const recent: (string | undefined)[] = new Array(256).fill(undefined);
const LONGEST_RECENT = 32;

const slotOf = (bytes: Uint8Array, start: number, length: number): number =>
  (length * 43 + bytes[start] * 11 + bytes[start + length - 1]) & 255;

export function recentText(bytes: Uint8Array, start: number, length: number): string | undefined {
  const text = recent[slotOf(bytes, start, length)];
  return text?.length === length && spells(text, bytes, start) ? text : undefined;
}

/** Decodes a string, and keeps it for `recentText` if it is short and has a character for each byte. */
export function keepText(bytes: Uint8Array, start: number, end: number, text = decodeText(bytes, start, end)): string {
  if (text.length === end - start && text.length <= LONGEST_RECENT) recent[slotOf(bytes, start, text.length)] = text;
  return text;
}

export class Strings {
  readonly #bytes: Uint8Array;
  readonly #end: number;
  #at: number;
  #window = '';
  #windowEnd = 0;
  /** Whether each byte of the window made one character, as in ASCII. */
  #oneToOne = true;
  /** Whether the window is valid UTF-8, so that its characters can be counted from its bytes. */
  #valid = true;
  /** A byte of the window, and the index of the character that starts there. */
  #byte = 0;
  #char = 0;

  constructor(bytes: Uint8Array, start: number, end: number) {
    this.#bytes = bytes;
    this.#at = start;
    this.#end = end;
  }

  bytes(length: number): Uint8Array {
    this.#at += length;
    return copyBytes(this.#bytes, this.#at - length, this.#at);
  }

  text(length: number): string {
    const start = this.#at;
    const end = start + length;
    this.#at = end;
    if (end > this.#windowEnd) {
      if (length > LONG_STRING) return decodeText(this.#bytes, start, end);
      this.#openWindow(start);
    }
    return this.#oneToOne ? this.#window.substring(start - this.#byte, end - this.#byte) : this.#cut(start, end);
  }

  /** As `text`, for a string that will name a property. */
  field(length: number): string {
    const start = this.#at;
    const known = recentText(this.#bytes, start, length);
    if (known === undefined) return keepText(this.#bytes, start, start + length, this.text(length));
    this.#at += length;
    return known;
  }

  /**
   * Fills `items` from `first` on, for as long as the tokens from `at` on are bulk strings that lie in an open
   * window of ASCII. Gives how many it took. It is `text` in a loop, with the state kept in registers.
   */
  cutRun(words: Uint32Array, at: number, items: unknown[], first: number): number {
    if (!this.#oneToOne) return 0;
    const window = this.#window;
    let index = first;
    let from = this.#at - this.#byte;
    for (let token = at; index < items.length && words[token] === BULK; token += 2) {
      const to = from + words[token + 1];
      if (to > window.length) break;
      items[index++] = window.substring(from, to);
      from = to;
    }
    this.#at = this.#byte + from;
    return index - first;
  }

  #openWindow(start: number): void {
    let end = Math.min(start + WINDOW_BYTES, this.#end);
    for (let i = 0; i < 3 && this.#splitsCharacter(end); i++) end--;
    this.#window = decodeText(this.#bytes, start, end);
    this.#windowEnd = end;
    this.#oneToOne = this.#window.length === end - start;
    this.#valid = this.#oneToOne || !this.#window.includes('\ufffd');
    this.#byte = start;
    this.#char = 0;
  }

  #cut(start: number, end: number): string {
    if (!this.#valid || this.#splitsCharacter(start) || this.#splitsCharacter(end)) {
      return decodeText(this.#bytes, start, end);
    }
    return this.#window.substring(this.#countTo(start), this.#countTo(end));
  }

  #splitsCharacter(at: number): boolean {
    return at < this.#end && isContinuation(this.#bytes[at]);
  }

  #countTo(end: number): number {
    let char = this.#char;
    for (let at = this.#byte; at < end; at++) {
      const byte = this.#bytes[at];
      if (!isContinuation(byte)) char += byte >= 0xf0 ? 2 : 1;
    }
    this.#byte = end;
    this.#char = char;
    return char;
  }
}

function spells(text: string, bytes: Uint8Array, start: number): boolean {
  for (let i = 0; i < text.length; i++) if (text.charCodeAt(i) !== bytes[start + i]) return false;
  return true;
}
