/**
 * How the messages of `src/tabs/message.rs` travel to a Durable Object. A request is the body of a
 * POST, and its response that of the reply. A client that listens opens a WebSocket instead. Either
 * way the URL holds a greeting, and a refusal is JSON in a header, as error classes cannot cross.
 */
import type { Runtime } from '../engine/runtime.js';

/** The engine, as a Worker imports it. */
export interface Wasm extends Pick<Runtime, 'maxmemory' | 'ceiling'> {
  instantiate(): ReturnType<Runtime['instantiate']>;
}

/** How long the object remembers that a batch has run. */
export const RETENTION_MS = 30_000;
/** A retry that arrives later than this after the first attempt is refused. The rest is for clocks that differ. */
export const LATEST_RETRY_MS = 20_000;

export interface Greeting {
  /** The client, or 0 for a greeting with no request. */
  peer: number;
  shards: number;
  /** 1 if an object that has never been used may take `shards` as the truth. */
  founds: number;
  /** For a retry, when the first attempt was made. Otherwise 0. */
  since: number;
}

export type Refusal =
  { reason: 'unfounded' | 'late' } | { reason: 'shards'; stored: number } | { reason: 'storage'; code: number };

export const REFUSED = 409;

export function greetingUrl({ peer, shards, founds, since }: Greeting): string {
  return `https://redlet.invalid/${peer}/${shards}/${founds}/${since}`;
}

export function readGreeting(url: string): Greeting | undefined {
  const found = /^https:\/\/redlet\.invalid\/(\d+)\/(\d+)\/([01])\/(\d+)$/.exec(url);
  if (!found) return undefined;
  const [, peer, shards, founds, since] = found.map(Number);
  return { peer, shards, founds, since };
}
