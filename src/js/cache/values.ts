/** A loader's value as the content of an entry, and back. */
import { classOf } from '../engine/frame.js';
import { decodeText, encodeText } from '../engine/text.js';
import type { Content } from './entry.js';

export interface Serializer {
  stringify(value: unknown): string;
  parse(text: string): unknown;
}

type Form = 'missing' | 'bytes' | 'text';

/** JSON that refuses what it would give back changed, such as a Date or a Map. */
export const STRICT_JSON: Serializer = {
  parse: (text) => JSON.parse(text),
  stringify: (value) =>
    JSON.stringify(value, function (this: Record<string, unknown>, name: string) {
      const part = this[name];
      const kind = typeof part === 'number' && !Number.isFinite(part) ? `${part}` : classOf(part);
      if (/^(Object|Array|String|Number|Boolean|Null|Undefined)$/.test(kind)) return part;
      throw new TypeError(`The cache cannot keep a value that holds a ${kind} as JSON: give it a serializer`);
    }),
};

export function toContent(value: unknown, serializer: Serializer): Pick<Content<Form>, 'meta' | 'body'> {
  if (value === undefined || value === null) return { meta: 'missing', body: new Uint8Array() };
  if (classOf(value) === 'Uint8Array') return { meta: 'bytes', body: new Uint8Array(value as Uint8Array) };
  return { meta: 'text', body: encodeText(serializer.stringify(value)) };
}

/** Each caller gets a copy of its own. */
export function fromContent({ meta, body }: Content, serializer: Serializer): unknown {
  if (meta === 'missing') return undefined;
  return meta === 'bytes' ? new Uint8Array(body) : serializer.parse(decodeText(body, 0, body.length));
}
