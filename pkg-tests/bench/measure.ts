/** Timing. Contenders take turns, so that a slow moment of the machine falls on all, and the median round counts. */
export interface Contender {
  /** Does the work `count` times. */
  run(count: number): unknown;
  /** Makes ready for that, off the clock. */
  prepare?(count: number): unknown;
}

export interface Effort {
  rounds?: number;
  roundMs?: number;
}

const WARM_UP_MS = 80;

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function geometricMean(values: number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

async function time(contender: Contender, count: number): Promise<number> {
  await contender.prepare?.(count);
  const start = performance.now();
  await contender.run(count);
  return performance.now() - start;
}

/** Finds a count that fills a round, once the code has run for long enough to be compiled. */
async function calibrate(contender: Contender, roundMs: number): Promise<number> {
  for (let count = 1, spent = 0; ; ) {
    const ms = await time(contender, count);
    spent += ms;
    if (ms >= roundMs * 0.7 && spent >= WARM_UP_MS) return count;
    count = Math.ceil(count * Math.min(4, roundMs / ms));
  }
}

/** Nanoseconds for one run of each contender's work. */
export async function race<Name extends string>(
  contenders: Record<Name, Contender>,
  { rounds = 7, roundMs = 15 }: Effort = {},
): Promise<Record<Name, number>> {
  const runners = [];
  for (const [name, contender] of Object.entries<Contender>(contenders)) {
    runners.push({ name, contender, count: await calibrate(contender, roundMs), times: [] as number[] });
  }
  for (let round = 0; round < rounds; round++) {
    for (const { contender, count, times } of runners) times.push(((await time(contender, count)) * 1e6) / count);
  }
  return Object.fromEntries(runners.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}

/** A contender that awaits each call before the next. The calls are numbered on from round to round. */
export function awaited(call: (index: number) => unknown): Contender {
  let next = 0;
  return {
    async run(count) {
      for (const end = next + count; next < end; next++) await call(next);
    },
  };
}

/** Random numbers in [0, 1) that are the same on every run. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 747796405) + 2891336453) | 0;
    const word = Math.imul(state ^ (state >>> ((state >>> 28) + 4)), 277803737);
    return ((word ^ (word >>> 22)) >>> 0) / 2 ** 32;
  };
}

/** A string as one that was read from somewhere is: in one piece, not a rope of the parts that built it. */
export function flat(text: string): string {
  return Buffer.from(text).toString();
}
