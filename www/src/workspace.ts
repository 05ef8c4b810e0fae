/** A database that the page shows: the visitor's own, or a lesson's. */
import { signal } from '@preact/signals';
import type { Client, StorageError } from 'redlet';
import { Reader } from './reader.ts';
import { remembered } from './ui/remembered.ts';

export class Workspace {
  readonly name: string | undefined;
  /** Goes up when the data may have changed. Views follow it, since polling would swamp the statistics. */
  readonly revision = signal(0);
  /** Why a database that should be stored is in memory instead. */
  readonly storageError = signal<StorageError | undefined>(undefined);
  /** When a write last resolved, and so was stored. */
  readonly savedAt;
  readonly root: Promise<Client>;
  /** The arguments of the visitor's last good AUTH, for the page's own connections. */
  credentials: Uint8Array[] | undefined;
  readonly #clients = new Set<Client>();
  readonly #readers = new Map<number, Promise<Reader>>();
  #otherTabs: BroadcastChannel | undefined;

  /** With a name, the data is stored, and shared by every tab. */
  constructor(name?: string) {
    this.name = name;
    this.savedAt = name === undefined ? signal(0) : remembered(`saved:${name}`, 0);
    this.root = this.#open();
  }

  /** A connection of its own, which ends with the workspace. */
  async connect(): Promise<Client> {
    const client = (await this.root).duplicate();
    this.#clients.add(client);
    client.on('end', () => this.#clients.delete(client));
    return client;
  }

  /** The page's own connection to one of the 16 databases. */
  reader(database = 0): Promise<Reader> {
    if (!this.#readers.has(database)) this.#readers.set(database, this.#connectReader(database));
    return this.#readers.get(database)!;
  }

  /** Tells the views, in this tab and the others, to look again. */
  changed(wasWrite: boolean): void {
    if (wasWrite) this.savedAt.value = Date.now();
    this.#refresh();
    this.#otherTabs?.postMessage(null);
  }

  async close(): Promise<void> {
    await this.root;
    this.#otherTabs?.close();
    this.#otherTabs = undefined;
    await Promise.all(Array.from(this.#clients, (client) => client.close()));
  }

  readonly #refresh = (): void => {
    this.revision.value = this.revision.peek() + 1;
  };

  async #open(): Promise<Client> {
    // The engine is most of the download, so the page is drawn first.
    const { open, StorageError } = await import('redlet');
    const client = await open({ name: this.name }).catch((error) => {
      if (!(error instanceof StorageError)) throw error;
      this.storageError.value = error;
      return open();
    });
    if (this.name !== undefined) {
      this.#otherTabs = new BroadcastChannel(`changes:${this.name}`);
      this.#otherTabs.onmessage = this.#refresh;
    }
    this.#clients.add(client);
    return client.on('reset', this.#refresh).on('gap', this.#refresh);
  }

  async #connectReader(database: number): Promise<Reader> {
    const client = await this.connect();
    const reader = new Reader(client.on('end', () => this.#readers.delete(database)));
    try {
      // The password may have been removed since.
      if (this.credentials) await reader.call('auth', ...this.credentials).catch(() => {});
      await Promise.all([reader.call('select', database), reader.call('client', 'no-touch', 'on')]);
    } catch (error) {
      await client.close();
      throw error;
    }
    // Keys also go with no command, when they expire.
    reader.followSize(this.#refresh);
    return reader;
  }
}
