import { ALPHABET, SINGLES } from '../../src/js/entries/wasm-text.ts';

/** The inverse of `decodeWasmText`, whose file describes the format. */
export function encodeWasmText(wasm: Uint8Array): string {
  const counts = new Uint32Array(256);
  for (const byte of wasm) counts[byte]++;
  const byteOfRank = [...counts.keys()].sort((a, b) => counts[b] - counts[a]);

  const codes: string[] = [];
  byteOfRank.forEach((byte, rank) => {
    const lead = rank < SINGLES ? '' : ALPHABET[SINGLES - 1 + Math.floor(rank / SINGLES)];
    codes[byte] = lead + ALPHABET[rank % SINGLES];
  });
  return Buffer.from(byteOfRank).toString('hex') + Array.from(wasm, (byte) => codes[byte]).join('');
}

export const wasmTextModule = (wasm: Uint8Array): string => `export const WASM_TEXT = '${encodeWasmText(wasm)}';\n`;
