/** ioredis-mock's `data` option, as commands. */
import type { Value } from '../client/types.js';
import { asBytes, classOf, encodeFrame } from '../engine/frame.js';

/** A string, a list, a set, a sorted set or a hash. */
export type SeedValue =
  | Value
  | readonly Value[]
  | ReadonlySet<Value>
  | ReadonlyMap<Value, number | { score: number; value?: unknown }>
  | { readonly [field: string]: Value };

export type SeedData = Readonly<Record<string, SeedValue>>;

type Write = [name: string, args: unknown[]];

/** The commands that replace the keys of `data`. It throws before any can run if a value is of no known form. */
export function seedCommands(data: SeedData, keyPrefix = ''): Write[] {
  if (classOf(data) !== 'Object') throw new TypeError("The option 'data' must be an object of keys and values");
  return Object.entries(data).flatMap(([name, value]): Write[] => {
    const key = keyPrefix + name;
    const [command, items] = writeOf(value);
    const args = [key, ...items];
    try {
      encodeFrame(command, args);
    } catch (cause) {
      throw new TypeError(`The key '${name}' of the option 'data' holds something other than text, numbers and bytes`, {
        cause,
      });
    }
    const remove: Write = ['del', [key]];
    return items.length > 0 ? [remove, [command, args]] : [remove];
  });
}

function writeOf(value: unknown): Write {
  switch (asBytes(value) ? 'bytes' : classOf(value)) {
    case 'Array':
      return ['rpush', value as unknown[]];
    case 'Set':
      return ['sadd', [...(value as Set<unknown>)]];
    case 'Map':
      return [
        'zadd',
        [...(value as Map<unknown, Scored>)].flatMap(([member, entry]) => [entry?.score ?? entry, member]),
      ];
    case 'Object':
      return ['hset', Object.entries(value as object).flat()];
    default:
      return ['set', [value]];
  }
}

type Scored = { score?: unknown } | null;
