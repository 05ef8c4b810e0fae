/** Replies that no engine wrote: those that are merged from several shards. */
import { ARRAY, BULK, INTEGER, NULL, STATUS, type Tape } from '../engine/tape.js';
import { encodeText } from '../engine/text.js';
import type { Reply } from './plans.js';

/** Text is a status. */
export function tapeOf(reply: Reply | string): Tape {
  const words: number[] = [];
  const strings: Uint8Array[] = [];
  let size = 0;
  const put = (part: Reply | string): void => {
    if (part === null) words.push(NULL, 0);
    else if (typeof part === 'number') words.push(INTEGER, part);
    else if (Array.isArray(part)) {
      words.push(ARRAY, part.length);
      part.forEach(put);
    } else {
      const string = typeof part === 'string' ? encodeText(part) : part;
      words.push(typeof part === 'string' ? STATUS : BULK, string.length);
      strings.push(string);
      size += string.length;
    }
  };
  put(reply);
  const bytes = new Uint8Array(size);
  let at = 0;
  for (const string of strings) {
    bytes.set(string, at);
    at += string.length;
  }
  return { words: Uint32Array.from(words), bytes };
}
