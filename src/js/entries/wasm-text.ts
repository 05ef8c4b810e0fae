/**
 * The wasm as text inside a JavaScript module: the one way to load it that needs no bundler configuration.
 *
 * Base64 shifts bytes across characters, which hides repeats from the server's compressor. Here a byte is
 * always the same one or two characters, so the text compresses almost as well as the binary does.
 * Bytes are ranked by frequency. The first `SINGLES` ranks take one character; the others take one of two
 * lead characters and then a second. The text opens with the 256 bytes in order of rank, in hex.
 */

/**
 * Printable ASCII, which survives any minifier and any charset, less what a string or an inline script would
 * have to escape. The last two are the leads: brotli gives each of them a context of its own, which saves 1 kB.
 */
export const ALPHABET = ' !#%&()*+,-/0123456789:;>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[]^_abcdefghijklmnopqrstuvwxyz{|}~.=';
export const SINGLES = 87;

export function decodeWasmText(text: string): Uint8Array<ArrayBuffer> {
  const byteOfRank = new Uint8Array(256).map((_, rank) => Number.parseInt(text.slice(2 * rank, 2 * rank + 2), 16));
  const digits = new Uint8Array(128);
  for (let digit = 0; digit < ALPHABET.length; digit++) digits[ALPHABET.charCodeAt(digit)] = digit;

  const bytes = new Uint8Array(text.length);
  let length = 0;
  for (let at = 512; at < text.length; at++) {
    let rank = digits[text.charCodeAt(at)];
    if (rank >= SINGLES) rank = (rank - SINGLES + 1) * SINGLES + digits[text.charCodeAt(++at)];
    bytes[length++] = byteOfRank[rank];
  }
  return bytes.subarray(0, length);
}
