/**
 * One load for concurrent callers. In a Worker a load dies, silently, with the request that began
 * it. So no caller awaits another's promise: each has a promise and a timer of its own, and the
 * first whose timer ends takes the load over.
 */

export type Landing<T> = PromiseSettledResult<T> & {
  /** The load began after the caller asked, so no invalidation before that can have missed it. */
  beganLater: boolean;
};

interface Flight<T> {
  serial: number;
  /** When the next caller may take over. */
  overdueAt: number;
  waiters: ((result: PromiseSettledResult<T>) => void)[];
}

export class Flights<T> {
  readonly #flights = new Map<string, Flight<T>>();
  #serial = 0;

  /** Marks the moment of a call, for `join`. */
  get serial(): number {
    return this.#serial;
  }

  /** Whether a load of the key is under way, and not overdue. */
  isFlying(key: string): boolean {
    return (this.#flights.get(key)?.overdueAt ?? 0) > Date.now();
  }

  /** Runs `load` as the key's flight. */
  async lead(key: string, patienceMs: number, load: () => Promise<T>): Promise<T> {
    const flight: Flight<T> = { serial: ++this.#serial, overdueAt: Date.now() + patienceMs, waiters: [] };
    this.#flights.set(key, flight);
    const [result] = await Promise.allSettled([load()]);
    this.#end(key, flight);
    for (const waiter of flight.waiters) waiter(result);
    if (result.status === 'rejected') throw result.reason;
    return result.value;
  }

  /** Waits for the key's flight, which must be flying. Gives nothing if it becomes overdue. */
  join(key: string, askedAt: number): Promise<Landing<T> | undefined> {
    const flight = this.#flights.get(key)!;
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        this.#end(key, flight);
        resolve(undefined);
      }, flight.overdueAt - Date.now());
      // The timer is cleared by its own request, once that runs again.
      new Promise<PromiseSettledResult<T>>((land) => flight.waiters.push(land)).then((result) => {
        clearTimeout(timer);
        resolve({ ...result, beganLater: flight.serial > askedAt });
      });
    });
  }

  #end(key: string, flight: Flight<T>): void {
    if (this.#flights.get(key) === flight) this.#flights.delete(key);
  }
}
