/** The page's own reads, which fill its views. They are kept out of what MONITOR shows the visitor. */
import type { Client, Value } from 'redlet';

/** MONITOR prints a name as it was sent, so the page signs its own by their letter case, as in `scaN`. */
const sign = (name: string): string => name.slice(0, -1).toLowerCase() + name.slice(-1).toUpperCase();
export const isSigned = (name: string): boolean => name === sign(name);

/** Lets the page draw and take input. Unlike a timer, it is not slowed down in a hidden tab. */
export function nextTask(): Promise<unknown> {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => {
    port1.onmessage = resolve;
  }).finally(() => port1.close());
}

export class Reader {
  readonly client: Client;

  constructor(client: Client) {
    this.client = client;
  }

  call<T>(name: string, ...args: Value[]): Promise<T> {
    return this.client.call(sign(name), ...args) as Promise<T>;
  }

  bytes<T = Uint8Array[]>(name: string, ...args: Value[]): Promise<T> {
    return this.client.callBuffer(sign(name), ...args) as Promise<T>;
  }

  /** Calls `listener` whenever the number of keys changes. */
  followSize(listener: () => void): void {
    this.client.live(sign('dbsize') as 'dbsize').subscribe(listener);
  }

  /** Walks a cursor a page at a time. `target` is the command, with its key if it takes one. */
  async *scan([name, ...key]: [string, ...Value[]], ...options: Value[]): AsyncGenerator<Uint8Array[]> {
    for (let cursor: Uint8Array | 0 = 0; ; await nextTask()) {
      const page: [Uint8Array, Uint8Array[]] = await this.bytes(name, ...key, cursor, ...options);
      yield page[1];
      [cursor] = page;
      if (String.fromCharCode(...cursor) === '0') return;
    }
  }
}

/** A flat reply, such as fields and values, two by two. */
export const pairs = <T>(flat: T[]): [T, T][] =>
  Array.from({ length: flat.length / 2 }, (_, index) => [flat[2 * index], flat[2 * index + 1]]);
