/**
 * Text in and out of the engine's bytes. A call to the platform's codec has a fixed price of 40 to
 * 200 ns, more than a whole GET, so short ASCII strings are copied by hand. For the rest, Node's
 * codec is twice as quick as `TextDecoder` and many times quicker than `encodeInto`.
 */

interface NodeCodec {
  utf8Slice(this: Uint8Array, start: number, end: number): string;
  utf8Write(this: Uint8Array, text: string, at: number): number;
}

// A browser's stand-in for Buffer lacks these methods, and is slower than the web's codec.
const node: NodeCodec | undefined = globalThis.Buffer?.prototype.utf8Slice && Buffer.prototype;

/** The longest string for which a loop beats the platform's codec. */
export const SHORT_TEXT = node ? 20 : 48;

let decoder: TextDecoder | undefined;
let encoder: TextEncoder | undefined;
const charCodes: number[][] = [];
const { fromCharCode } = String;

/** Decodes UTF-8. A leading U+FEFF is kept. */
export function decodeText(bytes: Uint8Array, start: number, end: number): string {
  const length = end - start;
  if (length <= SHORT_TEXT) {
    charCodes[length] ??= new Array(length).fill(0);
    const codes = charCodes[length];
    let seen = 0;
    for (let i = 0; i < length; i++) {
      const code = bytes[start + i];
      codes[i] = code;
      seen |= code;
    }
    if (seen < 0x80) return fromCharCode.apply(null, codes);
  }
  if (node) return node.utf8Slice.call(bytes, start, end);
  decoder ??= new TextDecoder('utf-8', { ignoreBOM: true });
  return decoder.decode(bytes.subarray(start, end));
}

/**
 * Up to 16 bytes from aligned words, at half the cost of `decodeText`. Gives `undefined` unless the
 * words that it reads, which may reach past the string, hold only ASCII.
 */
// biome-ignore format: a line for each word
export function decodeWords(words: Uint32Array, at: number, length: number): string | undefined {
  const a = words[at] | 0, b = words[at + 1] | 0;
  if ((a | b) & 0x80808080) return undefined;
  if (length <= 8) {
    return fromCharCode(
      a & 255, (a >> 8) & 255, (a >> 16) & 255, a >> 24,
      b & 255, (b >> 8) & 255, (b >> 16) & 255, b >> 24,
    ).slice(0, length);
  }
  const c = words[at + 2] | 0, d = words[at + 3] | 0;
  if ((c | d) & 0x80808080) return undefined;
  return fromCharCode(
    a & 255, (a >> 8) & 255, (a >> 16) & 255, a >> 24,
    b & 255, (b >> 8) & 255, (b >> 16) & 255, b >> 24,
    c & 255, (c >> 8) & 255, (c >> 16) & 255, c >> 24,
    d & 255, (d >> 8) & 255, (d >> 16) & 255, d >> 24,
  ).slice(0, length);
}

/** Writes `text` as UTF-8 where there is room for three bytes a character, and gives its size. */
export function encodeTextInto(text: string, bytes: Uint8Array, at: number): number {
  let size: number;
  if (node) {
    size = node.utf8Write.call(bytes, text, at);
  } else {
    encoder ??= new TextEncoder();
    size = encoder.encodeInto(text, bytes.subarray(at)).written;
  }
  if (size !== text.length) requireWellFormed(text);
  return size;
}

export function encodeText(text: string): Uint8Array {
  requireWellFormed(text);
  return node ? Buffer.from(text) : new TextEncoder().encode(text);
}

/** A copy for the user to keep. */
export function copyBytes(bytes: Uint8Array, start: number, end: number): Uint8Array {
  if (!node) return bytes.slice(start, end);
  const copy = Buffer.allocUnsafe(end - start);
  if (copy.length > SHORT_TEXT) copy.set(bytes.subarray(start, end));
  else for (let i = 0; i < copy.length; i++) copy[i] = bytes[start + i];
  return copy;
}

/** The codecs would turn a lone surrogate into U+FFFD, and so two different keys into one. */
export function requireWellFormed(text: string): void {
  if (!text.isWellFormed()) {
    throw new TypeError('A string with a lone surrogate has no UTF-8 form: send it as bytes');
  }
}
