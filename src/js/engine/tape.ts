/**
 * A reply as the engine writes it: pairs of 32-bit words (tag, value), and beside them the bytes of
 * all its strings, end to end.
 *
 * Packed for a journey, a tape is the number of its words (u32), the words, and then the bytes.
 * All words are little-endian.
 */
export interface Tape {
  readonly words: Uint32Array;
  readonly bytes: Uint8Array;
}

/** Copies a tape into one array that owns its whole buffer, and so is safe to post. */
export function packTape({ words, bytes }: Tape): Uint8Array {
  const packed = new Uint8Array(4 + words.byteLength + bytes.length);
  const head = new Uint32Array(packed.buffer, 0, 1 + words.length);
  head[0] = words.length;
  head.set(words, 1);
  packed.set(bytes, head.byteLength);
  return packed;
}

/** Reads a packed tape, which may start at any offset of its buffer. */
export function unpackTape(packed: Uint8Array): Tape {
  const view = new DataView(packed.buffer, packed.byteOffset, packed.length);
  const words = new Uint32Array(view.getUint32(0, true));
  for (let i = 0; i < words.length; i++) words[i] = view.getUint32(4 + 4 * i, true);
  return { words, bytes: packed.subarray(4 + words.byteLength) };
}
