/** A longer delay overflows, and the timer fires at once. */
export const LONGEST_DELAY = 2 ** 31 - 1;

/** One timer, which can be set again. */
export class Alarm {
  readonly #ring: () => void;
  readonly #keepsAlive: boolean;
  #clear: (() => void) | undefined;

  /** With `keepsAlive`, Node does not exit while the alarm is set. */
  constructor(ring: () => void, keepsAlive: boolean) {
    this.#ring = ring;
    this.#keepsAlive = keepsAlive;
  }

  /** An infinite delay only clears it. */
  set(delay: number): void {
    this.clear();
    if (delay === Number.POSITIVE_INFINITY) return;
    // Fake timers may come and go, and only its own `clearTimeout` knows a timer.
    const clear = clearTimeout;
    try {
      const timer = setTimeout(this.#ring, Math.min(delay, LONGEST_DELAY));
      if (!this.#keepsAlive) timer.unref?.();
      this.#clear = () => clear(timer);
    } catch {
      // A Worker's global scope has no timers. The first command after the deadline ticks instead.
    }
  }

  clear(): void {
    this.#clear?.();
    this.#clear = undefined;
  }
}
