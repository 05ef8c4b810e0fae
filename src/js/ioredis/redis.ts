import type * as ioredis from 'ioredis';
import type { Value } from '../client/types.js';
import { Connector } from './connector.js';
import { real } from './real.js';
import { type SeedData, seedCommands } from './seed.js';
import { serverAt } from './server.js';

export interface RedisOptions extends ioredis.RedisOptions {
  /** Keys to write at once, as in ioredis-mock. An array is a list, a `Map` a sorted set and an object a hash. */
  data?: SeedData;
  /** Sets `notify-keyspace-events`, as in ioredis-mock. */
  notifyKeyspaceEvents?: string;
}

/** The real one would go to the network, which a test that swapped its import does not expect. */
export class Cluster {
  constructor(..._args: unknown[]) {
    throw new Error('redlet/ioredis does not support Redis Cluster: use `new Redis()`');
  }
}

/** ioredis's own class, connected to an engine in this process. Instances with the same address share their data. */
export class Redis extends real.Redis {
  // What `require('ioredis')` has on it. They must be the class's own, or a compiled `import` misses them.
  static readonly Redis = Redis;
  static readonly default = Redis;
  static override Cluster = Cluster as unknown as typeof ioredis.Cluster;
  static override Command: typeof ioredis.Command = real.Command;
  static readonly Pipeline: typeof ioredis.Pipeline = real.Pipeline;
  static readonly ReplyError: typeof ioredis.ReplyError = real.ReplyError;
  static readonly ScanStream: typeof ioredis.ScanStream = real.ScanStream;
  static readonly print: typeof ioredis.print = real.print;

  static override createClient(...args: unknown[]): Redis {
    return new Redis(...(args as []));
  }

  constructor(port: number, host: string, options?: RedisOptions);
  constructor(portOrPath: number | string, options?: RedisOptions);
  constructor(options?: RedisOptions);
  constructor(...args: unknown[]) {
    super(...(withConnector(args) as []));
    const options: RedisOptions = this.options;
    setUp(options);
    // So that a duplicate does not write them again.
    delete options.data;
    delete options.notifyKeyspaceEvents;
  }

  // Not a method, so that it keeps the inherited type, which differs between ioredis 5 and 6.
  static {
    Redis.prototype.duplicate = function (override) {
      return new Redis({ ...this.options, ...override });
    };
  }

  /** Credentials that are meant for a real server are not sent, unless a test has given the engine a password. */
  override connect(callback?: ioredis.Callback<void>): Promise<void> {
    const connected = super.connect(callback);
    if (this.condition?.auth && !hasPassword(this.options)) this.condition.auth = undefined;
    return connected;
  }
}

/** The types that go with `require('redlet/ioredis')`. */
export declare namespace Redis {
  type Redis = InstanceType<typeof Redis>;
  type RedisOptions = import('./redis.js').RedisOptions;
  type RedisKey = ioredis.RedisKey;
  type RedisValue = ioredis.RedisValue;
  type ChainableCommander = ioredis.ChainableCommander;
}

/** ioredis takes up to three arguments, in any order, and the first object wins. */
function withConnector(args: unknown[]): unknown[] {
  const isObject = (arg: unknown) => typeof arg === 'object';
  const given = args.filter((arg) => arg != null);
  if (!given.some(isObject)) given.push({});
  return given.map((arg) => (isObject(arg) ? { ...arg, Connector } : arg));
}

function setUp(options: RedisOptions): void {
  const { data, notifyKeyspaceEvents, keyPrefix, db = 0 } = options;
  if (data != null) {
    const commands = seedCommands(data, keyPrefix);
    const { sync } = serverAt(options);
    sync.select(db);
    for (const [name, args] of commands) sync.call(name, args as Value[]);
  }
  if (notifyKeyspaceEvents)
    serverAt(options).sync.call('config', 'set', 'notify-keyspace-events', notifyKeyspaceEvents);
}

function hasPassword(options: RedisOptions): boolean {
  const [, password] = serverAt(options).sync.call('config', 'get', 'requirepass') as string[];
  return password !== '';
}
