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
export const SHORT_TEXT = node ? 24 : 48;

let decoder: TextDecoder | undefined;
let encoder: TextEncoder | undefined;
const charCodes: number[][] = [];
const { fromCharCode } = String;

/** Decodes UTF-8. A leading U+FEFF is kept. */
export function decodeText(bytes: Uint8Array, start: number, end: number): string {
  const length = end - start;
  if (length <= SHORT_TEXT) {
    let seen = 0;
    for (let i = start; i < end; i++) seen |= bytes[i];
    if (seen < 0x80) return decodeAscii(bytes, start, length);
  }
  if (node) return node.utf8Slice.call(bytes, start, end);
  decoder ??= new TextDecoder('utf-8', { ignoreBOM: true });
  return decoder.decode(bytes.subarray(start, end));
}

function decodeAscii(bytes: Uint8Array, start: number, length: number): string {
  charCodes[length] ??= new Array(length).fill(0);
  const codes = charCodes[length];
  for (let i = 0; i < length; i++) codes[i] = bytes[start + i];
  return fromCharCode.apply(null, codes);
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
  return node ? Buffer.from(bytes.subarray(start, end)) : bytes.slice(start, end);
}

/** The codecs would turn a lone surrogate into U+FFFD, and so two different keys into one. */
function requireWellFormed(text: string): void {
  if (!text.isWellFormed()) {
    throw new TypeError('A string with a lone surrogate has no UTF-8 form: send it as bytes');
  }
}
