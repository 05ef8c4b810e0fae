import { Alarm, LONGEST_DELAY } from './alarm.js';
import type { Instance } from './instance.js';

/**
 * The timers of one connection's waits. A wait has a timer of its own: that keeps Node alive, and in a Worker it
 * belongs to the waiter's request.
 */
export class WaitTimers {
  readonly #instance: Instance;
  readonly #client: number;
  readonly #alarms = new Map<number, Alarm>();

  constructor(instance: Instance, client: number) {
    this.#instance = instance;
    this.#client = client;
  }

  /** Does nothing if the request does not wait, waits for ever, or has its timer. */
  set(ticket: number): void {
    const delay = this.#instance.waitDelay(this.#client, ticket);
    if (delay === Number.POSITIVE_INFINITY || this.#alarms.has(ticket)) return;
    const alarm = new Alarm(() => this.#review(ticket, delay), true);
    this.#alarms.set(ticket, alarm);
    alarm.set(delay);
  }

  clear(ticket: number): void {
    this.#alarms.get(ticket)?.clear();
    this.#alarms.delete(ticket);
  }

  clearAll(): void {
    for (const ticket of this.#alarms.keys()) this.clear(ticket);
  }

  /** The timer has fired, but the engine's clock may disagree. If it stood still, as a test's can, the timer wins. */
  #review(ticket: number, delay: number): void {
    const instance = this.#instance;
    instance.tick();
    if (!this.#alarms.delete(ticket)) return;
    const stoodStill = instance.waitDelay(this.#client, ticket) === delay && delay <= LONGEST_DELAY;
    if (stoodStill) instance.timeOut(this.#client, ticket);
    else this.set(ticket);
  }
}
