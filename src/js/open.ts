import { Client, type ClientOptions, type MemoryClient } from './client/client.js';
import { LocalTransport } from './client/local-transport.js';
import { asBytes, classOf } from './engine/frame.js';
import { Instance } from './engine/instance.js';
import type { Runtime } from './engine/runtime.js';
import { checkOptions, type OptionRules } from './options.js';
import { storedName } from './tabs/databases.js';
import { Node } from './tabs/node.js';
import { DURABILITIES, type Durability, TabTransport } from './tabs/transport.js';

export type MaxmemoryPolicy =
  'noeviction' | `${'allkeys' | 'volatile'}-${'lru' | 'lfu' | 'lrm' | 'random'}` | 'volatile-ttl';

export interface OpenOptions extends ClientOptions {
  /** Keeps the database in IndexedDB under this name, and shares it with every tab and worker that opens it. */
  name?: string;
  /** When this client's writes to a named database resolve. The default is `'commit'`. */
  durability?: Durability;
  /** The limit on memory: bytes, or text such as `'64mb'`. The default fits the runtime. */
  maxmemory?: number | string;
  /** What to evict at the limit. The default, `'noeviction'`, refuses the write instead. */
  maxmemoryPolicy?: MaxmemoryPolicy;
  /** The bytes of a dump.rdb to start from. */
  snapshot?: ArrayBufferView | ArrayBuffer;
  /** A clock in place of `Date.now`, for tests. */
  now?: () => number;
  /** The engine, in place of the built-in copy: `redlet.wasm` compiled, its bytes, or a URL to fetch it from. */
  wasm?: WebAssembly.Module | ArrayBuffer | Uint8Array | URL | string;
}

export interface Open {
  /** Opens a private database in memory, whose integer replies are all `bigint`. */
  (options: OpenOptions & { name?: undefined; integers: 'bigint' }): Promise<MemoryClient<bigint>>;
  /** Opens a private database in memory. */
  (options?: OpenOptions & { name?: undefined; integers?: 'number' }): Promise<MemoryClient>;
  (options: OpenOptions & { name?: undefined }): Promise<MemoryClient<number | bigint>>;
  /** Opens a stored database, whose integer replies are all `bigint`. */
  (options: OpenOptions & { integers: 'bigint' }): Promise<Client<bigint>>;
  /** Opens a stored database, which every tab and worker of the origin shares. */
  (options: OpenOptions & { integers?: 'number' }): Promise<Client>;
  (options: OpenOptions): Promise<Client<number | bigint>>;
}

const OPTIONS: OptionRules<OpenOptions> = {
  name: ['a string that is not empty', (value) => typeof value === 'string' && value !== ''],
  durability: ["'commit', 'strict' or 'background'", (value) => DURABILITIES.includes(value as Durability)],
  integers: ["'number' or 'bigint'", (value) => value === 'number' || value === 'bigint'],
  maxmemory: ["a number of bytes, or text such as '64mb'", (value) => ['number', 'string'].includes(typeof value)],
  maxmemoryPolicy: ["the name of a policy, such as 'allkeys-lru'", (value) => typeof value === 'string'],
  now: ['a function', (value) => typeof value === 'function'],
  snapshot: ['the bytes of a dump.rdb', (value) => !!asBytes(value)],
  wasm: ['a WebAssembly.Module, its bytes or its URL', (value) => isUrl(value) || isModule(value) || !!asBytes(value)],
};

const isUrl = (value: unknown): value is URL | string => typeof value === 'string' || classOf(value) === 'URL';
const isModule = (value: unknown): value is WebAssembly.Module => classOf(value) === 'WebAssembly.Module';

export function createOpen(runtime: Runtime): Open {
  return async function open(options: OpenOptions = {}) {
    checkOptions('open', OPTIONS, options);
    checkCombination(options);
    const name = options.name === undefined ? undefined : storedName(options.name);
    const module = await (options.wasm === undefined ? runtime.loadModule() : compile(options.wasm));
    const transport =
      name === undefined
        ? new LocalTransport(new Instance(runtime, module, options.now))
        : new TabTransport(new Node(runtime, module, name), options.durability ?? 'commit', true);
    const db = new Client(transport, options);
    if (transport instanceof TabTransport) await transport.ready;
    await configure(db, options);
    return db;
  } as Open;
}

function checkCombination(options: OpenOptions): void {
  for (const [name, value] of Object.entries(options)) {
    if (value === undefined) continue;
    if (options.name !== undefined && (name === 'now' || name === 'snapshot')) {
      throw new TypeError(`The option '${name}' is for in-memory databases: a named one is shared with other tabs`);
    }
    if (options.name === undefined && name === 'durability') {
      throw new TypeError("The option 'durability' needs a 'name': an in-memory database is not stored");
    }
  }
}

async function compile(wasm: NonNullable<OpenOptions['wasm']>): Promise<WebAssembly.Module> {
  if (!isUrl(wasm)) return isModule(wasm) ? wasm : WebAssembly.compile(wasm as BufferSource);
  const response = await fetch(wasm);
  if (!response.ok) throw new Error(`The engine could not be fetched from ${wasm}: status ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** Applies the options that are settings, all or none, and loads the snapshot. On a failure the client is closed. */
async function configure(db: Client<unknown>, { maxmemory, maxmemoryPolicy, snapshot }: OpenOptions): Promise<void> {
  const settings = [
    ...(maxmemory === undefined ? [] : ['maxmemory', maxmemory]),
    ...(maxmemoryPolicy === undefined ? [] : ['maxmemory-policy', maxmemoryPolicy]),
  ];
  try {
    if (settings.length > 0) await db.call('config', 'set', settings);
    if (snapshot) await db.restoreSnapshot(snapshot);
  } catch (error) {
    await db.close();
    throw error;
  }
}
