/** A database that the page shows: the visitor's own, or a lesson's. */
import { signal } from '@preact/signals';
import type { Client, OpenOptions } from 'redlet';
import { Reader } from './reader.ts';

export class Workspace {
  /** Goes up when the data may have changed. Views follow it, since polling would fill MONITOR and the statistics. */
  readonly revision = signal(0);
  readonly root: Promise<Client>;
  readonly #clients = new Set<Client>();
  readonly #readers = new Map<number, Promise<Reader>>();
  readonly #otherTabs: BroadcastChannel | undefined;

  /** With a name, the data is stored, and shared by every tab. */
  constructor(name?: string) {
    this.root = this.#open({ name });
    if (name === undefined) return;
    this.#otherTabs = new BroadcastChannel(`changes:${name}`);
    this.#otherTabs.onmessage = this.#refresh;
  }

  /** A connection of its own, which ends with the workspace. */
  async connect(): Promise<Client> {
    const client = (await this.root).duplicate();
    this.#clients.add(client);
    client.on('end', () => this.#clients.delete(client));
    return client;
  }

  /** The page's own connection to one of the 16 databases. Its reads leave idle times alone. */
  reader(database = 0): Promise<Reader> {
    let reader = this.#readers.get(database);
    if (!reader) {
      const forget = () => this.#readers.delete(database);
      reader = this.connect().then(async (client) => {
        client.on('end', forget);
        const own = new Reader(client);
        await Promise.all([own.call('select', database), own.call('client', 'no-touch', 'on')]);
        return own;
      });
      reader.catch(forget);
      this.#readers.set(database, reader);
    }
    return reader;
  }

  /** Tells the views, in this tab and the others, to look again. */
  changed(): void {
    this.#refresh();
    if (this.#clients.size > 0) this.#otherTabs?.postMessage(null);
  }

  async close(): Promise<void> {
    await this.root.catch(() => {});
    const clients = [...this.#clients];
    this.#clients.clear();
    this.#otherTabs?.close();
    await Promise.all(clients.map((client) => client.close()));
  }

  readonly #refresh = (): void => {
    this.revision.value = this.revision.peek() + 1;
  };

  async #open(options: OpenOptions): Promise<Client> {
    // The engine is most of the download, so the page is drawn first.
    const { open } = await import('redlet');
    const client = await open({ ...options, integers: 'number' });
    this.#clients.add(client);
    client.on('reset', this.#refresh).on('gap', this.#refresh);
    return client;
  }
}
