/** What the cache keeps for a key: a line of JSON, then the body. */
import { decodeText, encodeText } from '../engine/text.js';

/** How long a value serves, in milliseconds. */
export interface Lifetime {
  /** How long it is fresh. */
  ttl: number;
  /** For how long after that it is given at once, while a new one loads. */
  staleWhileRevalidate: number;
  /** For how long after that it is given if the loader fails. */
  staleIfError: number;
}

/** What a load produces. */
export interface Content<Meta = unknown> extends Lifetime {
  meta: Meta;
  body: Uint8Array;
}

export interface Entry<Meta = unknown> extends Content<Meta> {
  /** Makes the bytes of every entry differ, so that comparing them tells whether it was replaced. */
  id: string;
  storedAt: number;
  /** The version that each tag had before the load began. */
  tags: [name: string, version: string][];
}

const NEWLINE = 10;

export function uniqueId(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join('-');
}

export function lifespan({ ttl, staleWhileRevalidate, staleIfError }: Lifetime): number {
  return Math.ceil(ttl + Math.max(staleWhileRevalidate, staleIfError));
}

export function packEntry({ body, ...head }: Entry): Uint8Array {
  const line = encodeText(`${JSON.stringify(head)}\n`);
  const bytes = new Uint8Array(line.length + body.length);
  bytes.set(line);
  bytes.set(body, line.length);
  return bytes;
}

/** Gives nothing for the one-line mark of a load that has not ended. */
export function unpackEntry(bytes: Uint8Array | null): Entry | undefined {
  const end = bytes?.indexOf(NEWLINE) ?? -1;
  if (!bytes || end < 0) return undefined;
  return Object.assign(JSON.parse(decodeText(bytes, 0, end)), { body: bytes.subarray(end + 1) });
}
