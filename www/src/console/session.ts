/** One console: a connection, what redis-cli remembers about it, and the transcript. */
import { computed, type Signal, signal } from '@preact/signals';
import type { Client } from 'redlet';
import { isSigned, nextTask } from '../reader.ts';
import { decode, encode, escapeBytes, quote } from '../text/bytes.ts';
import type { Reply } from '../text/reply.ts';
import { findCommand } from '../text/syntax.ts';
import { messageOf } from '../text/units.ts';
import { faultOf, splitWords, textsOf, type Word } from '../text/words.ts';
import type { Workspace } from '../workspace.ts';
import { help } from './help.ts';

export interface Outcome {
  replies: Reply[];
  milliseconds?: number;
}

/** A command and its outcome. A message that arrived by itself has no `line`. */
export interface Entry {
  id: number;
  prompt: string;
  line?: string;
  /** Undefined while the command waits. */
  outcome: Signal<Outcome | undefined>;
  /** Who asked for it: a lesson's step, say. */
  origin?: object;
  abort: AbortController;
}

const MOST_ENTRIES = 300;
const SUBSCRIPTION = /^([ps]?)(un)?subscribe$/;
/** The commands whose text redis-cli prints as it is. */
const REPORT = /^(info|lolwut|client (list|info)|memory doctor)( |$)/;

const bulk = (bytes: Uint8Array): Reply => ({ type: 'bulk', value: decode(bytes), bytes });
const note = (value: string): Reply => ({ type: 'verbatim', value });
let lastId = 0;

/** What a command did to the data. Some that are no writes, such as CONFIG SET and AUTH, also change what a view shows. */
function effectOf(words: Word[], { replies: [reply] }: Outcome): 'none' | 'write' | 'unknown' {
  const { name = '', flags = [] } = findCommand(textsOf(words)) ?? {};
  if (flags.includes('readonly') || (reply?.type === 'status' && reply.value === 'QUEUED')) return 'none';
  const isWrite = flags.includes('write') || /^(exec|eval|evalsha|fcall)$/.test(name);
  return isWrite && reply.type !== 'error' ? 'write' : 'unknown';
}

export class Session {
  readonly workspace: Workspace;
  readonly entries = signal<Entry[]>([]);
  readonly database = signal(0);
  readonly #inTransaction = signal(false);
  readonly #monitor = signal<Client | undefined>(undefined);
  readonly #subscriptions = signal<{ kind: string; name: Uint8Array }[]>([]);
  readonly #waits = new Set<AbortController>();
  #protocol: 2 | 3 = 2;
  #client: Promise<Client> | undefined;
  #listener: object | undefined;
  #stops = 0;

  readonly prompt = computed(
    () => `redlet${this.database.value ? `[${this.database}]` : ''}${this.#inTransaction.value ? '(TX)' : ''}>`,
  );

  /** What the console is listening to, in words. */
  readonly listening = computed(() => {
    const names = this.#subscriptions.value.map(({ name }) => escapeBytes(name));
    return [...names, ...(this.#monitor.value ? ['every command'] : [])].join(', ');
  });

  constructor(workspace: Workspace) {
    this.workspace = workspace;
  }

  /** Runs a line, and gives its entry once that has an outcome. It never rejects. */
  async run(line: string, origin?: object): Promise<Entry> {
    const entry = this.#add(line, origin);
    this.#waits.add(entry.abort);
    const words = splitWords(line);
    entry.outcome.value = await this.#answer(words, entry);
    this.#waits.delete(entry.abort);
    const effect = effectOf(words, entry.outcome.value);
    if (effect !== 'none') this.workspace.changed(effect === 'write');
    return entry;
  }

  /** Runs lines in order, until one is cancelled. `onEntry` hears of each that finishes. */
  async runAll(lines: string[], origin?: object, onEntry?: (entry: Entry) => void): Promise<void> {
    const stops = this.#stops;
    for (const [index, line] of lines.entries()) {
      const entry = await this.run(line, origin);
      onEntry?.(entry);
      // Reads settle at once, so a long script must make room for the page to draw.
      if (index % 100 === 99) await nextTask();
      if (entry.abort.signal.aborted || stops !== this.#stops) return;
    }
  }

  /** Ends every wait, script, subscription and MONITOR. */
  async stop(): Promise<void> {
    this.#stops++;
    for (const wait of this.#waits) wait.abort();
    this.#monitor.value?.disconnect();
    this.#monitor.value = undefined;
    const kinds = new Set(this.#subscriptions.value.map(({ kind }) => kind));
    for (const kind of kinds) await this.run(`${kind}unsubscribe`.toUpperCase(), this.#listener);
  }

  clear(): void {
    this.entries.value = this.entries.value.filter(({ abort }) => this.#waits.has(abort));
  }

  /** Drops the connection. The next command makes a new one. */
  disconnect(): void {
    this.#client?.then(
      (client) => client.disconnect(),
      () => {},
    );
    this.#client = undefined;
    this.#forget();
  }

  #add(line: string | undefined, origin: object | undefined, outcome?: Outcome): Entry {
    const prompt = this.prompt.value;
    const entry = { id: ++lastId, prompt, line, origin, outcome: signal(outcome), abort: new AbortController() };
    this.entries.value = [...this.entries.value.slice(1 - MOST_ENTRIES), entry];
    return entry;
  }

  async #answer(words: Word[], entry: Entry): Promise<Outcome> {
    const [name, ...rest] = textsOf(words).map((text) => text.toLowerCase());
    const fault = faultOf(words);
    if (fault) return { replies: [{ type: 'error', value: `Invalid argument(s). ${fault}.` }] };
    if (name === 'help') return { replies: [note(help(rest))] };
    if (name === 'clear') {
      this.#waits.delete(entry.abort);
      this.clear();
      return { replies: [] };
    }
    let start = performance.now();
    let replies: Reply[];
    try {
      const client = await this.#connect();
      start = performance.now();
      replies = await this.#send(client, name, words, entry);
      this.#remember(name, words.slice(1), replies[0]);
    } catch (error) {
      replies = [entry.abort.signal.aborted ? note('(cancelled)') : { type: 'error', value: messageOf(error) }];
      if (messageOf(error).startsWith('EXECABORT')) this.#inTransaction.value = false;
    }
    return { replies, milliseconds: performance.now() - start };
  }

  async #send(client: Client, name: string, words: Word[], { abort, origin }: Entry): Promise<Reply[]> {
    const args = words.slice(1).map(({ bytes }) => bytes);
    const subscription = SUBSCRIPTION.exec(name);
    if (!this.#inTransaction.value && (subscription || (name === 'monitor' && args.length === 0))) {
      this.#listener = origin;
      if (!subscription) return this.#startMonitor(client);
      return this.#subscribe(client, name, subscription[1], !subscription[2], args);
    }
    const start = textsOf(words.slice(0, 2)).join(' ').toLowerCase();
    const protocol = start === 'hello 3' ? 3 : start === 'hello 2' ? 2 : this.#protocol;
    const reply = await client.raw([words[0].text, ...args], { signal: abort.signal, protocol });
    this.#protocol = protocol;
    return [reply.type === 'bulk' && REPORT.test(start) ? note(reply.value) : reply];
  }

  /** The client replies with one count, where redis-cli confirms each name, so they go one at a time. */
  async #subscribe(client: Client, command: string, kind: string, joins: boolean, given: Uint8Array[]) {
    const current = this.#subscriptions.value.filter((other) => other.kind === kind).map(({ name }) => name);
    const names = given.length > 0 || joins ? given : current;
    const confirm = (...items: Reply[]): Reply => ({ type: 'array', value: [bulk(encode(command)), ...items] });
    if (names.length === 0) return [confirm({ type: 'null', value: null }, await client.raw([command]))];
    const replies: Reply[] = [];
    for (const name of names) {
      replies.push(confirm(bulk(name), await client.raw([command, name])));
      const others = this.#subscriptions.value.filter((it) => it.kind !== kind || quote(it.name) !== quote(name));
      this.#subscriptions.value = joins ? [...others, { kind, name }] : others;
    }
    return replies;
  }

  async #startMonitor(client: Client): Promise<Reply[]> {
    this.#monitor.value ??= (await client.monitor()).on('monitor', (time, args, source, database) => {
      if (isSigned(args[0])) return;
      this.#push(note(`${time} [${database} ${source}] ${args.map((text) => quote(encode(text))).join(' ')}`));
    });
    return [{ type: 'status', value: 'OK' }];
  }

  #push(reply: Reply): void {
    this.#add(undefined, this.#listener, { replies: [reply] });
  }

  #remember(name: string, args: Word[], reply: Reply): void {
    if (name === 'multi' || name === 'exec' || name === 'discard') this.#inTransaction.value = name === 'multi';
    else if (name === 'select' && reply.value === 'OK') this.database.value = Number(args[0].text);
    else if (name === 'auth') this.workspace.credentials = args.map(({ bytes }) => bytes);
    else if (name === 'reset') this.#forget();
    else if (name === 'quit') this.disconnect();
  }

  #forget(): void {
    this.#monitor.value?.disconnect();
    this.#monitor.value = undefined;
    this.#protocol = 2;
    this.database.value = 0;
    this.#inTransaction.value = false;
    this.#subscriptions.value = [];
  }

  #connect(): Promise<Client> {
    if (this.#client) return this.#client;
    const show =
      (kind: string) =>
      (...parts: (string | Uint8Array)[]) => {
        const items = [kind, ...parts].map((part) => bulk(typeof part === 'string' ? encode(part) : part));
        this.#push({ type: 'push', value: items });
      };
    const connection: Promise<Client> = this.workspace.connect().then((client) =>
      client
        .on('messageBuffer', show('message'))
        .on('pmessageBuffer', show('pmessage'))
        .on('smessageBuffer', show('smessage'))
        .on('end', () => this.#client === connection && this.disconnect()),
    );
    this.#client = connection;
    return connection;
  }
}
