/** What the tree and the value's heading say about a key: its type, its size and when it expires. */
import type { Reader } from '../reader.ts';
import { unescapeBytes } from '../text/bytes.ts';
import { plural, size, span } from '../text/units.ts';
import { useNow } from '../ui/hooks.ts';

export interface Facts {
  type: string;
  length: number;
  expiresAt?: number;
}

export const BLOOM = 'MBbloom--';

const MEASURES: Record<string, [command: string, describe: (length: number) => string]> = {
  string: ['strlen', size],
  hash: ['hlen', (length) => plural(length, 'field')],
  list: ['llen', (length) => plural(length, 'item')],
  set: ['scard', (length) => plural(length, 'member')],
  zset: ['zcard', (length) => plural(length, 'member')],
  stream: ['xlen', (length) => plural(length, 'entry', 'entries')],
  [BLOOM]: ['bf.card', (length) => plural(length, 'item')],
};

export async function readFacts(reader: Reader, name: string): Promise<Facts> {
  const key = unescapeBytes(name);
  const [type, expiry] = await Promise.all([reader.call<string>('type', key), reader.call<number>('pexpiretime', key)]);
  const length = type in MEASURES ? await reader.call<number>(MEASURES[type][0], key) : 0;
  return { type, length, expiresAt: expiry < 0 ? undefined : Number(expiry) };
}

export const describeLength = ({ type, length }: Facts): string => MEASURES[type]?.[1](length) ?? '';

export function TypeTag({ type }: { type: string }) {
  const name = type === BLOOM ? 'bloom' : type;
  return <span class={`tag type-${name}`}>{name}</span>;
}

export function Countdown({ until }: { until: number }) {
  useNow(250);
  return (
    <span class="countdown" title="Time to live">
      {span(until - Date.now())}
    </span>
  );
}
