/** A reply as redis-cli prints it, a line at a time, so that a page of a long reply costs only that page. */
import type { RawReply } from 'redlet';
import { quote } from './bytes.ts';

export type Reply = RawReply<number | bigint>;

export interface Line {
  /** The numbering and indentation before the value. */
  lead: string;
  /** A bulk string stays bytes, for `quote`: it may be far longer than the part that is shown. */
  text: string | Uint8Array;
  type: Reply['type'];
}

const MARKS = { array: ')', push: ')', set: '~', map: '#' };
const EMPTY = { array: 'array', push: 'push', set: 'set', map: 'hash' };

export function* linesOf(reply: Reply, lead = ''): Generator<Line> {
  const { type } = reply;
  if (type === 'verbatim') {
    for (const text of reply.value.trimEnd().split(/\r?\n/)) yield { lead, text, type };
  } else if (type !== 'array' && type !== 'push' && type !== 'set' && type !== 'map') {
    yield { lead, text: type === 'bulk' ? reply.bytes : scalar(reply), type };
  } else if (reply.value.length === 0) {
    yield { lead, text: `(empty ${EMPTY[type]})`, type: 'null' };
  } else {
    const width = String(reply.value.length).length;
    for (const [index, item] of reply.value.entries()) {
      const numbered = `${index === 0 ? lead : ' '.repeat(lead.length)}${String(index + 1).padStart(width)}${MARKS[type]} `;
      yield* Array.isArray(item) ? pairLines(item, numbered) : linesOf(item, numbered);
    }
  }
}

function* pairLines([key, value]: [Reply, Reply], lead: string): Generator<Line> {
  const name = `${lead}${scalar(key)} => `;
  if (!Array.isArray(value.value) || value.value.length === 0) return yield* linesOf(value, name);
  yield { lead: name, text: '', type: value.type };
  yield* linesOf(value, ' '.repeat(lead.length));
}

function scalar(reply: Reply): string {
  switch (reply.type) {
    case 'bulk':
      return quote(reply.bytes);
    case 'null':
      return '(nil)';
    case 'boolean':
      return `(${reply.value})`;
    case 'double':
      return `(double) ${String(reply.value).replace('Infinity', 'inf').replace('NaN', 'nan')}`;
    case 'bignum':
      return `(big number) ${reply.value}`;
    case 'integer':
    case 'error':
      return `(${reply.type}) ${reply.value}`;
    case 'status':
    case 'verbatim':
      return reply.value;
    default:
      return reply.value.flat().map(scalar).join(' ');
  }
}
