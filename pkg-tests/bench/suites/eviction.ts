/** A cache of 32 MB under `allkeys-lru`: does the limit hold, and does it keep the right keys? */
import { open } from 'redlet';
import { flat, seeded } from '../measure.ts';
import { connect, type Driver, startRedis } from '../peers.ts';
import { limitTarget, printTable, target } from '../report.ts';

const LIMIT = 32 * 2 ** 20;
const SETTINGS = { maxmemory: LIMIT, maxmemoryPolicy: 'allkeys-lru' } as const;

/** Ten million writes. The mix of sizes and types shifts every million, which is what fragments a heap. */
async function heldAfterChurn(): Promise<number> {
  const [db, random] = [await open(SETTINGS), seeded(1)];
  const bytes = new Uint8Array(2 ** 16).fill(120);
  const LARGEST = [64, 4096, 16, 512, 65536, 128, 16384, 32, 1024, 8192];
  for (let index = 0; index < 10_000_000; index++) {
    const value = bytes.subarray(0, LARGEST[Math.floor(index / 1e6)] ** random());
    const [kind, name] = [index % 10, Math.floor(random() * 2e6)];
    if (kind === 0) db.sync.hset(`h:${name >> 6}`, name & 63, value);
    else if (kind === 1) db.sync.rpush(`l:${name >> 4}`, value);
    else if (kind === 2) db.sync.set(`s:${name}`, value, 'EX', 3600);
    else db.sync.set(`s:${name}`, value);
  }
  return Number(/used_memory_rss:(\d+)/.exec(await db.info('memory'))?.[1]) / LIMIT;
}

/** The share of reads that hit, in the second half of a Zipf load on a million keys. A miss stores its key. */
async function hitRate(db: Driver): Promise<number> {
  const [KEYS, READS, BATCH] = [1_000_000, 2_000_000, 500];
  const random = seeded(2);
  const values = [40, 100, 200, 400, 1000].map((size) => flat('x'.repeat(size)));
  let hits = 0;
  for (let done = 0; done < READS; done += BATCH) {
    // The inverse of the distribution, for an exponent of 0.9.
    const ranks = Array.from({ length: BATCH }, () => Math.floor((1 + random() * (KEYS ** 0.1 - 1)) ** 10));
    const found: unknown[] = await db.mget(ranks.map((rank) => `item:${rank}`));
    const missed = ranks.filter((_, index) => found[index] === null);
    if (missed.length > 0) await db.mset(missed.flatMap((rank) => [`item:${rank}`, values[rank % values.length]]));
    if (done >= READS / 2) hits += BATCH - missed.length;
  }
  return (100 * hits) / (READS / 2);
}

const held = await heldAfterChurn();
const redis = connect(await startRedis());
await redis.config('SET', 'maxmemory', LIMIT, 'maxmemory-policy', SETTINGS.maxmemoryPolicy);
const [Redlet, Redis] = [await hitRate((await open(SETTINGS)) as unknown as Driver), await hitRate(redis)];
printTable('Hits on a Zipf load with 32 MB and allkeys-lru, %', [{ Redlet, Redis }]);
limitTarget('Wasm memory over maxmemory, after 10,000,000 mixed writes', 1.5, held, 'x');
target({
  what: 'Hit rate under allkeys-lru',
  goal: `Redis's ${Redis.toFixed(1)}% or more`,
  measured: `${Redlet.toFixed(1)}%`,
  met: Redlet >= Redis,
});
process.exit();
