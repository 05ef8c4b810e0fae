/**
 * SHA-1 (FIPS 180-4), which names a script. The web's own digest is asynchronous, and absent from
 * insecure pages, and a client of a remote engine has no wasm to ask.
 */
export function sha1(message: Uint8Array): string {
  const padded = new Uint8Array((message.length + 72) & ~63);
  const view = new DataView(padded.buffer);
  padded.set(message);
  padded[message.length] = 0x80;
  view.setBigUint64(padded.length - 8, BigInt(message.length) * 8n);
  let state = [0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0];
  for (let at = 0; at < padded.length; at += 64) state = compress(state, view, at);
  return state.map((word) => word.toString(16).padStart(8, '0')).join('');
}

const rotate = (word: number, bits: number): number => (word << bits) | (word >>> (32 - bits));

function compress(state: number[], block: DataView, at: number): number[] {
  const w: number[] = [];
  let [a, b, c, d, e] = state;
  for (let i = 0; i < 80; i++) {
    w[i] = i < 16 ? block.getInt32(at + 4 * i) : rotate(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 1);
    [a, b, c, d, e] = [(rotate(a, 5) + mix(i, b, c, d) + e + w[i]) | 0, a, rotate(b, 30), c, d];
  }
  return [a, b, c, d, e].map((word, i) => (word + state[i]) >>> 0);
}

function mix(round: number, b: number, c: number, d: number): number {
  if (round < 20) return ((b & c) | (~b & d)) + 0x5a827999;
  if (round < 40) return (b ^ c ^ d) + 0x6ed9eba1;
  if (round < 60) return ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc;
  return (b ^ c ^ d) + 0xca62c1d6;
}
