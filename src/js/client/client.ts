/** The client: ioredis's shape over any transport. The methods of plain commands are added from the engine's table. */
import { AS_BYTES, AS_RAW, AS_TEXT, type RawReply } from '../engine/decode.js';
import { ReplyError } from '../engine/reply-error.js';
import type { Methods } from '../generated/methods.js';
import { commandNamed, defineMethods, defineTwins, flatten, takeCommand, withCallback } from './command.js';
import { Emitter } from './emitter.js';
import { type ClientEvents, emitSoon } from './events.js';
import { type Live, LiveQuery } from './live.js';
import type { LiveArguments, LiveName, LiveResult } from './live-types.js';
import { type CommandList, type Pipeline, PipelineBuilder, type Results, type Transaction } from './pipeline.js';
import { type ScanOptions, ScanStream } from './scan-stream.js';
import { Script, type ScriptDefinition } from './script.js';
import { Session } from './session.js';
import { exportSnapshot, importSnapshot } from './snapshot.js';
import { type SyncClient, SyncMethods } from './sync.js';
import type { Transport } from './transport.js';
import type { Bytes, CallArguments, Callback, DefinedCommands, Key, Value } from './types.js';

export interface ClientOptions {
  /** With `'number'`, the default, an integer reply is a `bigint` only beyond 2^53. With `'bigint'`, each one is. */
  integers?: 'number' | 'bigint';
}

export interface RawOptions {
  /** Aborts a blocking command's wait. If the command was served first, the call resolves, so no element is lost. */
  signal?: AbortSignal;
  /** The protocol whose types the reply has. The default is 3. */
  protocol?: 2 | 3;
}

/** The client of a database that is in this thread's memory. */
export interface MemoryClient<Int = number> extends Client<Int> {
  /** The same commands on the same connection, without promises. */
  readonly sync: SyncClient<Int>;
}

type OwnMethods = 'multi' | 'exec' | 'execBuffer' | 'monitor' | 'quit';

export interface Client<Int = number> extends Omit<Methods<'async', Int>, OwnMethods>, DefinedCommands<'async'> {
  /** Closes the client at the end of an `await using` block. */
  [Symbol.asyncDispose](): Promise<void>;
}

let hasMethods = false;

// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: `defineMethods` supplies what the interface declares.
export class Client<Int = number> extends Emitter<ClientEvents> {
  private readonly session: Session;
  private readonly scripts = new Map<string, Script>();
  private isMonitoring = false;
  private isAnnounced = false;

  constructor(transport: Transport, { integers = 'number' }: ClientOptions = {}) {
    super();
    if (!hasMethods) Client.defineMethods();
    this.session = new Session(transport, this, integers === 'bigint');
    Object.defineProperty(this, 'sync', { value: new SyncMethods(this.session) });
  }

  /** Waits for the first client, so that importing the package does nothing. */
  private static defineMethods(): void {
    hasMethods = true;
    const { prototype } = Client;
    defineMethods(
      prototype,
      (command) =>
        function (...args) {
          return this.session.run(command, args);
        },
    );
    if (Symbol.asyncDispose) prototype[Symbol.asyncDispose] = prototype.close;
    SyncMethods.defineMethods();
    PipelineBuilder.defineMethods();
  }

  get status(): 'ready' | 'monitoring' | 'end' {
    if (!this.session.isOpen) return 'end';
    return this.isMonitoring ? 'monitoring' : 'ready';
  }

  /** Whether the engine runs in this tab or thread. */
  get isOwner(): boolean {
    return this.session.isOpen && this.session.transport.isOwner;
  }

  /** Runs any command by its name. */
  call(name: string, ...args: CallArguments): Promise<unknown>;
  call(...args: unknown[]): Promise<unknown> {
    return this.session.runNamed(args, AS_TEXT);
  }

  /** Runs any command by its name, and gives its strings as bytes. */
  callBuffer(name: string, ...args: CallArguments): Promise<unknown>;
  callBuffer(...args: unknown[]): Promise<unknown> {
    return this.session.runNamed(args, AS_BYTES);
  }

  /** Runs a command, and gives its reply with RESP3's types. An error reply rejects. */
  raw(args: readonly Value[], { signal, protocol = 3 }: RawOptions = {}): Promise<RawReply<Int>> {
    let abort = () => {};
    const reply = new Promise<unknown>((resolve, reject) => {
      signal?.throwIfAborted();
      if (!Array.isArray(args)) throw new TypeError("raw takes an array, such as ['GET', 'key']");
      const rest: unknown[] = [...args];
      const command = takeCommand(rest, AS_RAW);
      const fail = (error: Error) => reject(signal?.aborted && !(error instanceof ReplyError) ? signal.reason : error);
      const ticket = this.session.send([{ command, args: flatten(command, rest), resolve, reject: fail }], protocol);
      abort = () => this.session.cancel(ticket);
      signal?.addEventListener('abort', abort);
    }) as Promise<RawReply<Int>>;
    return signal ? reply.finally(() => signal.removeEventListener('abort', abort)) : reply;
  }

  /** Follows the result of a read-only command as its keys change and expire. */
  live<Name extends LiveName, Args extends LiveArguments<Name>>(
    name: Name,
    ...args: Args
  ): Live<LiveResult<Name, Args, Int>> {
    return new LiveQuery(this.session, name, args);
  }

  /** The contents of all 16 databases at this instant, as a dump.rdb. Commands go on while it is written. */
  snapshot(): Promise<Uint8Array<ArrayBuffer>> {
    return exportSnapshot(this.session);
  }

  /** Replaces all the data with that of a dump.rdb. If the file cannot be loaded, it rejects and nothing changes. */
  restoreSnapshot(file: ArrayBufferView | ArrayBuffer): Promise<void> {
    return importSnapshot(this.session, file);
  }

  /** Gathers commands, for `exec()` to send as one batch. */
  pipeline(commands: CommandList = []): Pipeline<Int> {
    return new PipelineBuilder(this.session, this.scripts, false).addBatch(commands) as unknown as Pipeline<Int>;
  }

  /** Gathers commands, for `exec()` to run as one transaction. */
  multi(commands?: CommandList, options?: { pipeline: true }): Transaction<Int>;
  multi(options: { pipeline: true }): Transaction<Int>;
  /** Sends MULTI now. Later commands are queued, until `exec()` or `discard()` on the client. */
  multi(options: { pipeline: false }): Promise<'OK'>;
  multi(first?: CommandList | { pipeline: boolean }, second?: { pipeline: boolean }): unknown {
    const [commands, options] = Array.isArray(first) ? [first, second] : [[], first as typeof second];
    if (options?.pipeline === false) return this.call('multi');
    return new PipelineBuilder(this.session, this.scripts, true).addBatch(commands);
  }

  /** Runs the transaction that `multi({ pipeline: false })` began. */
  exec(callback?: Callback<Results | null>): Promise<Results | null> {
    const wrap = (reply: unknown): Results[number] => (reply instanceof Error ? [reply] : [null, reply]);
    return withCallback(
      this.call('exec').then((replies) => (replies as unknown[] | null)?.map(wrap) ?? null),
      callback,
    );
  }

  /** Adds a method, and its `Buffer` twin, that runs a Lua script: on this client and on its pipelines. */
  defineCommand(name: string, definition: ScriptDefinition): void {
    const script = new Script(definition);
    this.scripts.set(name, script);
    defineTwins(
      this,
      name,
      (shape) =>
        (...args) =>
          script.run(this.session, shape, args),
    );
  }

  /** Another client of the same data, with its own SELECT, WATCH and subscriptions. */
  duplicate(): this {
    return new Client(this.session.transport.duplicate(), {
      integers: this.session.bigints ? 'bigint' : 'number',
    }) as this;
  }

  /** Gives a new client that emits `monitor` for each command that any client runs. */
  monitor(callback?: Callback<this>): Promise<this> {
    const start = async () => {
      const monitor = this.duplicate();
      await monitor.call('monitor').catch((error) => monitor.close().then(() => Promise.reject(error)));
      monitor.isMonitoring = true;
      return monitor;
    };
    return withCallback(start(), callback);
  }

  /** Walks the keys with SCAN, a page at a time. */
  scanStream(options?: ScanOptions): ScanStream<string> {
    return this.scanWith('scan', AS_TEXT, [], options);
  }

  scanBufferStream(options?: ScanOptions): ScanStream<Bytes> {
    return this.scanWith('scan', AS_BYTES, [], options);
  }

  /** Walks a hash with HSCAN. Each page is a flat list of fields and values. */
  hscanStream(key: Key, options?: ScanOptions): ScanStream<string> {
    return this.scanWith('hscan', AS_TEXT, [key], options);
  }

  hscanBufferStream(key: Key, options?: ScanOptions): ScanStream<Bytes> {
    return this.scanWith('hscan', AS_BYTES, [key], options);
  }

  /** Walks a set with SSCAN. */
  sscanStream(key: Key, options?: ScanOptions): ScanStream<string> {
    return this.scanWith('sscan', AS_TEXT, [key], options);
  }

  sscanBufferStream(key: Key, options?: ScanOptions): ScanStream<Bytes> {
    return this.scanWith('sscan', AS_BYTES, [key], options);
  }

  /** Walks a sorted set with ZSCAN. Each page is a flat list of members and scores. */
  zscanStream(key: Key, options?: ScanOptions): ScanStream<string> {
    return this.scanWith('zscan', AS_TEXT, [key], options);
  }

  zscanBufferStream(key: Key, options?: ScanOptions): ScanStream<Bytes> {
    return this.scanWith('zscan', AS_BYTES, [key], options);
  }

  /** Ends this client and rejects its waits. The engine ends with its last client. */
  close(): Promise<void> {
    return this.session.close();
  }

  /** As `close`, under ioredis's name. */
  quit(callback?: Callback<'OK'>): Promise<'OK'> {
    return withCallback(
      this.close().then(() => 'OK'),
      callback,
    );
  }

  /** As `close`, with nothing to wait for. */
  disconnect(): void {
    this.close().catch((error) => this.session.notify('error', error));
  }

  /** A client is ready before the user can listen, so these events wait for their first listener. */
  protected override listening(event: keyof ClientEvents): void {
    if ((event !== 'connect' && event !== 'ready') || this.isAnnounced || !this.session.isOpen) return;
    this.isAnnounced = true;
    emitSoon(this, 'connect');
    emitSoon(this, 'ready');
  }

  private scanWith<Item>(name: string, shape: number, key: Key[], options?: ScanOptions): ScanStream<Item> {
    const command = commandNamed(name, shape);
    return new ScanStream(
      (args) => this.session.run(command, [...key, ...args]) as Promise<[string | Bytes, Item[]]>,
      options,
    );
  }
}

/** For the package's other entry points. */
export function sessionOf(client: Client<unknown>): Session {
  return Reflect.get(client, 'session');
}
