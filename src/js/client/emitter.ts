type Listener = (...args: never[]) => unknown;

interface Entry {
  readonly listener: Listener;
  readonly once: boolean;
}

/**
 * Runs `task` once the running code has finished. What it throws is reported as any unhandled
 * rejection is. A promise serves where `queueMicrotask` would be held back by fake timers.
 */
export function soon(task: () => void): void {
  Promise.resolve().then(() => void task());
}

/** The part of Node's `EventEmitter` that Redis code uses, for every runtime. */
export class Emitter<Events extends { [Name in keyof Events]: unknown[] }> {
  /** A list is replaced, never changed, so a listener may add and remove others while it runs. */
  private readonly entries = new Map<keyof Events, readonly Entry[]>();

  on<Name extends keyof Events>(event: Name, listener: (...args: Events[Name]) => unknown): this {
    return this.listen(event, listener as Listener, false);
  }

  once<Name extends keyof Events>(event: Name, listener: (...args: Events[Name]) => unknown): this {
    return this.listen(event, listener as Listener, true);
  }

  off<Name extends keyof Events>(event: Name, listener: (...args: Events[Name]) => unknown): this {
    this.remove(
      event,
      this.entries.get(event)?.findLast((entry) => entry.listener === listener),
    );
    return this;
  }

  addListener<Name extends keyof Events>(event: Name, listener: (...args: Events[Name]) => unknown): this {
    return this.on(event, listener);
  }

  removeListener<Name extends keyof Events>(event: Name, listener: (...args: Events[Name]) => unknown): this {
    return this.off(event, listener);
  }

  removeAllListeners(event?: keyof Events): this {
    if (event === undefined) this.entries.clear();
    else this.entries.delete(event);
    return this;
  }

  listeners<Name extends keyof Events>(event: Name): ((...args: Events[Name]) => unknown)[] {
    return (this.entries.get(event) ?? []).map((entry) => entry.listener as (...args: Events[Name]) => unknown);
  }

  listenerCount(event: keyof Events): number {
    return this.entries.get(event)?.length ?? 0;
  }

  /** There is no limit on listeners, so there is none to raise. */
  setMaxListeners(_count: number): this {
    return this;
  }

  getMaxListeners(): number {
    return Number.POSITIVE_INFINITY;
  }

  emit<Name extends keyof Events>(event: Name, ...args: Events[Name]): boolean {
    const entries = this.entries.get(event) ?? [];
    for (const entry of entries) {
      if (entry.once) this.remove(event, entry);
      Reflect.apply(entry.listener, this, args);
    }
    return entries.length > 0;
  }

  /** Called after a listener is added. */
  protected listening(_event: keyof Events): void {}

  private listen(event: keyof Events, listener: Listener, once: boolean): this {
    if (typeof listener !== 'function') throw new TypeError('A listener must be a function');
    this.entries.set(event, [...(this.entries.get(event) ?? []), { listener, once }]);
    this.listening(event);
    return this;
  }

  private remove(event: keyof Events, entry: Entry | undefined): void {
    this.entries.set(event, this.entries.get(event)?.filter((other) => other !== entry) ?? []);
  }
}
