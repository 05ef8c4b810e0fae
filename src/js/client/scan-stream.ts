import { Emitter, soon } from './emitter.js';
import type { Bytes, Key, Value } from './types.js';

export interface ScanOptions {
  /** A glob pattern that each result matches. */
  match?: Key;
  /** Roughly how many items to examine for each page. */
  count?: number;
  /** For `scanStream`: only keys of this type. */
  type?: string;
  /** For `hscanStream`: fields without their values. */
  noValues?: boolean;
}

interface ScanEvents<Item> {
  data: [page: Item[]];
  end: [];
  close: [];
  error: [error: Error];
}

type Scan<Item> = (args: Value[]) => Promise<[cursor: string | Bytes, page: Item[]]>;

/** The pages of a scan. Read it with `for await`, or with a `data` listener as a Node stream is read. */
export class ScanStream<Item> extends Emitter<ScanEvents<Item>> implements AsyncIterable<Item[]> {
  private readonly pages: AsyncGenerator<Item[], void>;
  private isDrained = false;
  private isDestroyed = false;
  private isStarted = false;
  private pauseEnd: Promise<void> | undefined;
  private endPause: (() => void) | undefined;

  constructor(scan: Scan<Item>, { match, type, count, noValues }: ScanOptions = {}) {
    super();
    this.pages = this.read(scan, [
      ...(match === undefined ? [] : ['MATCH', match]),
      ...(type ? ['TYPE', type] : []),
      ...(count ? ['COUNT', count] : []),
      ...(noValues ? ['NOVALUES'] : []),
    ]);
  }

  [Symbol.asyncIterator](): AsyncGenerator<Item[], void> {
    return this.pages;
  }

  /** Holds back `data` events until `resume()`. */
  pause(): this {
    this.pauseEnd ??= new Promise((resolve) => {
      this.endPause = resolve;
    });
    return this;
  }

  resume(): this {
    this.endPause?.();
    this.pauseEnd = undefined;
    this.listening('data');
    return this;
  }

  isPaused(): boolean {
    return this.pauseEnd !== undefined;
  }

  /** Asks for no more pages. The stream then ends as usual. */
  close(): void {
    this.isDrained = true;
  }

  /** Stops at once, with no `end` event. */
  destroy(): this {
    this.isDrained = this.isDestroyed = true;
    return this.resume();
  }

  protected override listening(event: keyof ScanEvents<Item>): void {
    if (event !== 'data' || this.isStarted) return;
    this.isStarted = true;
    soon(() => this.flow());
  }

  private async *read(scan: Scan<Item>, options: Value[]): AsyncGenerator<Item[], void> {
    let cursor = '0';
    while (!this.isDrained) {
      const [next, page] = await scan([cursor, ...options]);
      cursor = typeof next === 'string' ? next : String.fromCharCode(...next);
      this.isDrained ||= cursor === '0';
      yield page;
    }
  }

  private async flow(): Promise<void> {
    try {
      for await (const page of this.pages) {
        while (this.pauseEnd) await this.pauseEnd;
        if (!this.isDestroyed) this.emit('data', page);
      }
      while (this.pauseEnd) await this.pauseEnd;
      if (!this.isDestroyed) this.emit('end');
    } catch (error) {
      if (!this.emit('error', error as Error)) throw error;
    } finally {
      this.emit('close');
    }
  }
}
