/** Which shards a command goes to, and how their replies become one. */
import { ByteReader, encodeFrame } from '../engine/frame.js';
import { ReplyError } from '../engine/reply-error.js';
import { decodeText, encodeText } from '../engine/text.js';
import { word } from './frames.js';
import { shardOf, slotOf } from './slots.js';

/** A reply, with its strings as bytes. */
export type Reply = Uint8Array | number | null | Reply[];

export interface Plan {
  readonly parts: readonly (readonly [shard: number, frame: Uint8Array])[];
  /** Without it, the first reply stands for all. It is not called if any is an error. */
  readonly merge?: (replies: Reply[]) => Reply;
  /** The slot of its keys, if it has any and they share one. */
  readonly slot?: number;
  /** It needs more than one slot or shard, so it cannot be atomic. */
  readonly spans?: boolean;
}

export const crossSlot = (): ReplyError => new ReplyError("CROSSSLOT Keys in request don't hash to the same slot");

const sum = (replies: Reply[]) => (replies as number[]).reduce((a, b) => a + b);
const join = (replies: Reply[]) => (replies as Reply[][]).flat();
const columns = (rows: Reply[]) => (rows[0] as Reply[]).map((_, i) => (rows as Reply[][]).map((row) => row[i]));

const TO_ALL: ReadonlyMap<string, Plan['merge']> = /* @__PURE__ */ new Map<string, Plan['merge']>([
  ['dbsize', sum],
  ['keys', join],
  ['pubsub|shardchannels', join],
  ['pubsub|shardnumsub', (replies) => columns(replies).map((all, i) => (i % 2 === 0 ? all[0] : sum(all)))],
  ['randomkey', (replies) => pick(replies.filter((key) => key !== null))],
  ['script|exists', (replies) => columns(replies).map((all) => Math.min(...(all as number[])))],
  ...`flushall flushdb swapdb select auth hello reset save bgsave bgrewriteaof config|set config|resetstat script|load
    script|flush function|load function|delete function|flush function|restore`
    .split(/\s+/)
    .map((name): [string, undefined] => [name, undefined]),
]);

const COUNTS_KEYS = /^(del|unlink|exists|touch)$/;
/** Plain channels are all on the first shard, where a pattern can see them. */
const PLAIN_CHANNELS = /^(publish|p?(un)?subscribe)$/;
const UNSUPPORTED = /^(monitor|redlet\.export|redlet\.import)$/;
const STAR = 0x2a;

const pick = (keys: Reply[]) => keys[Math.floor(Math.random() * keys.length)] ?? null;

export class Planner {
  readonly #shards: number;
  readonly #findKeys: (frame: Uint8Array) => Iterable<number>;

  constructor(shards: number, findKeys: (frame: Uint8Array) => Iterable<number>) {
    this.#shards = shards;
    this.#findKeys = findKeys;
  }

  /** Throws the error of a command that shards cannot run. */
  plan(frame: Uint8Array): Plan {
    const args = new ByteReader(frame).frame();
    const name = word(args[0]);
    if (UNSUPPORTED.test(name)) throw new ReplyError('ERR snapshots and MONITOR are not supported with shards');
    if (name === 'config' && enablesNotifications(args)) {
      throw new ReplyError('ERR keyspace notifications are not supported with shards');
    }
    if (PLAIN_CHANNELS.test(name)) return { parts: [[0, frame]], slot: 0 };
    if (name === 'sunsubscribe' && args.length === 1) return { parts: this.#everywhere(frame), spans: true };
    if (name === 'scan') return this.#scan(frame, args);
    if (name === 'redlet.live') return this.#live(frame, args);
    if (name === 'redlet.unlive') return { parts: this.#everywhere(frame) };
    const fullName = TO_ALL.has(name) ? name : `${name}|${word(args[1])}`;
    if (TO_ALL.has(fullName)) return { parts: this.#everywhere(frame), merge: TO_ALL.get(fullName), spans: true };

    const keys = Array.from(this.#findKeys(frame), (index) => args[index]);
    if (name === 'sort' || name === 'sort_ro') keys.push(...sortPatterns(args));
    const slots = keys.map(slotOf);
    const [slot] = slots as (number | undefined)[];
    if (slots.every((other) => other === slot)) return { parts: [[this.shardOf(slot), frame]], slot };
    if (name === 'mget' || COUNTS_KEYS.test(name)) return this.#split(name, keys, slots);
    throw crossSlot();
  }

  shardOf(slot = 0): number {
    return shardOf(slot, this.#shards);
  }

  #everywhere(frame: Uint8Array): Plan['parts'] {
    return Array.from({ length: this.#shards }, (_, shard) => [shard, frame]);
  }

  #split(name: string, keys: Uint8Array[], slots: number[]): Plan {
    const groups = new Map<number, number[]>();
    slots.forEach((slot, index) => {
      const shard = this.shardOf(slot);
      if (!groups.get(shard)?.push(index)) groups.set(shard, [index]);
    });
    const frameOf = (indexes: number[]) =>
      encodeFrame(
        name,
        indexes.map((index) => keys[index]),
      );
    const inOrder = (replies: Reply[]) => {
      const [found, values] = [join(replies), new Array<Reply>(keys.length)];
      for (const [at, index] of [...groups.values()].flat().entries()) values[index] = found[at];
      return values;
    };
    const parts = [...groups].map(([shard, indexes]) => [shard, frameOf(indexes)] as const);
    return { parts, merge: name === 'mget' ? inOrder : sum, spans: true };
  }

  /** It walks one shard after another. A cursor is the shard's own, times the number of shards, plus the shard. */
  #scan(frame: Uint8Array, [, cursor, ...options]: Uint8Array[]): Plan {
    if (!cursor) return { parts: [[0, frame]] };
    if (!/^\d{1,25}$/.test(word(cursor))) throw new ReplyError('ERR invalid cursor');
    const [given, shards] = [BigInt(word(cursor)), BigInt(this.#shards)];
    const shard = given % shards;
    const merge = ([reply]: Reply[]) => {
      const [text, keys] = reply as [Uint8Array, Reply[]];
      const inner = BigInt(decodeText(text, 0, text.length));
      return [encodeText(`${inner === 0n ? (shard + 1n) % shards : inner * shards + shard}`), keys];
    };
    return { parts: [[Number(shard), encodeFrame('scan', [given / shards, ...options])]], merge, spans: true };
  }

  #live(frame: Uint8Array, [, , name, ...args]: Uint8Array[]): Plan {
    const { parts, spans } = this.plan(encodeFrame(word(name), args));
    if (spans) throw crossSlot();
    return { parts: [[parts[0][0], frame]] };
  }
}

function enablesNotifications(args: Uint8Array[]): boolean {
  return args.some(
    (arg, index) => word(arg) === 'notify-keyspace-events' && word(args[1]) === 'set' && args[index + 1]?.length > 0,
  );
}

/** SORT finds keys by its patterns, so those need the hash tag of the key that is sorted. */
function sortPatterns(args: Uint8Array[]): Uint8Array[] {
  return args.filter((arg, index) => index > 2 && /^(by|get)$/.test(word(args[index - 1])) && arg.includes(STAR));
}
