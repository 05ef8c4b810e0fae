/** What a transport needs to read from a request. */
import { ByteReader } from '../engine/frame.js';
import { decodeText } from '../engine/text.js';

/** No command or option has a longer name. */
const LONGEST_WORD = 32;

/** An argument as a name to compare: in lower case, and empty if it is missing. */
export function word(arg: Uint8Array | undefined): string {
  return arg ? decodeText(arg, 0, Math.min(arg.length, LONGEST_WORD)).toLowerCase() : '';
}

export function commandName(frame: Uint8Array): string {
  const reader = new ByteReader(frame);
  reader.varint();
  return word(reader.take(reader.varint()));
}
