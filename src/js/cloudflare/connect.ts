import { Client, type ClientOptions } from '../client/client.js';
import type { KeyFinder } from '../generated/glue.js';
import { checkOptions, type OptionRules } from '../options.js';
import { Address } from './address.js';
import { Planner } from './plans.js';
import type { ObjectNamespace } from './platform.js';
import type { Wasm } from './protocol.js';
import { ShardedTransport } from './sharded.js';
import { ObjectTransport } from './transport.js';

export interface ConnectOptions extends ClientOptions {
  /** Which database. The default is `'default'`. */
  name?: string;
  /** How many Durable Objects the keys are spread over. It is fixed by the first use. The default is 1. */
  shards?: number;
  /** Where Cloudflare should make the objects, such as `'weur'`. */
  locationHint?: string;
}

export interface Connect {
  /** Gives a client of a Durable Object, for this request. Its integer replies are all `bigint`. */
  (namespace: ObjectNamespace, options: ConnectOptions & { integers: 'bigint' }): Client<bigint>;
  /** Gives a client of a Durable Object, for this request. Nothing is sent until the first command. */
  (namespace: ObjectNamespace, options?: ConnectOptions & { integers?: 'number' }): Client;
  (namespace: ObjectNamespace, options: ConnectOptions): Client<number | bigint>;
}

const MOST_SHARDS = 256;
const MOST_SHARED_BYTES = 8 * 2 ** 20;

const OPTIONS: OptionRules<ConnectOptions> = {
  name: ["a string that is not empty and has no '#'", (value) => typeof value === 'string' && /^[^#]+$/.test(value)],
  shards: ['a whole number from 1 to 256', (value) => Number.isInteger(value) && inRange(value as number)],
  integers: ["'number' or 'bigint'", (value) => value === 'number' || value === 'bigint'],
  locationHint: ["the name of a region, such as 'weur'", (value) => typeof value === 'string'],
};

const inRange = (shards: number) => shards >= 1 && shards <= MOST_SHARDS;

export function createConnect(engine: Wasm): Connect {
  const wasm = shared(engine);
  let finder: KeyFinder | undefined;
  const findKeys = (frame: Uint8Array) => {
    finder ??= new (wasm.instantiate().bindings.KeyFinder)();
    return finder.find(frame);
  };
  return function connect(namespace: ObjectNamespace, options: ConnectOptions = {}) {
    if (typeof namespace?.idFromName !== 'function') {
      throw new TypeError('connect() takes a Durable Object binding, such as env.REDLET');
    }
    checkOptions('connect', OPTIONS, options);
    const { name = 'default', shards = 1, locationHint } = options;
    const toShard = (shard: number) =>
      new ObjectTransport(wasm, new Address({ namespace, name, shards, locationHint }, shard));
    return new Client(
      shards === 1 ? toShard(0) : new ShardedTransport(new Planner(shards, findKeys), toShard),
      options,
    );
  } as Connect;
}

/** Clients share an instance. Few are ever closed, so a full one is left to be collected with its clients. */
function shared(wasm: Wasm): Wasm {
  let instance: ReturnType<Wasm['instantiate']> | undefined;
  return {
    ...wasm,
    instantiate() {
      if (!instance || instance.exports.memory.buffer.byteLength > MOST_SHARED_BYTES) instance = wasm.instantiate();
      return instance;
    },
  };
}
