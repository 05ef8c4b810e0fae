/**
 * A line as redis-cli splits it. Spaces separate words. "Double quotes" take backslash escapes, and 'single quotes'
 * only \'. A quote may open in the middle of a word, but must close at its end.
 */
import { decode, encode, unescapeBytes } from './bytes.ts';

export interface Word {
  bytes: Uint8Array;
  text: string;
  /** As it was typed, with its quotes. */
  source: string;
  start: number;
  end: number;
  /** Why redis-cli would refuse the word. */
  fault?: string;
}

const WORD = /(?=[^ \t\r\n])([^ \t\r\n"']*)(?:"((?:\\.|[^"])*)("?)|'((?:\\'|[^'])*)('?))?([^ \t\r\n]*)/gs;

export const UNCLOSED = 'A quote is not closed';

export function splitWords(line: string): Word[] {
  return Array.from(line.matchAll(WORD), (match) => {
    const [source, bare, double, doubleEnd, single = '', singleEnd, tail] = match;
    const bytes =
      double === undefined
        ? encode(bare + single.replaceAll("\\'", "'"))
        : unescapeBytes(bare.replaceAll('\\', '\\\\') + double);
    const word: Word = { bytes, text: decode(bytes), source, start: match.index, end: match.index + source.length };
    if ((doubleEnd ?? singleEnd) === '') word.fault = UNCLOSED;
    else if (tail) word.fault = 'A closing quote must be followed by a space';
    return word;
  });
}

export const faultOf = (words: Word[]): string | undefined => words.find((word) => word.fault)?.fault;
export const textsOf = (words: Word[]): string[] => words.map((word) => word.text);
