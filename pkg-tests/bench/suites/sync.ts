/** `db.sync` beside lru-cache, with keys of 19 bytes and values of 16, taken in random order. */
import { LRUCache } from 'lru-cache';
import { open } from 'redlet';
import { flat, race, seeded } from '../measure.ts';
import { printTable, speedTarget } from '../report.ts';

const DRAWS = 2 ** 20;
const rows = [];

for (const [size, least] of [
  [10_000, 1],
  [1_000_000, 2],
]) {
  const random = seeded(size);
  const keyOf = (index: number) => flat(`user:session:${String(index).padStart(6, '0')}`);
  const values = Array.from({ length: 256 }, (_, index) => flat(String(index).padStart(16, 'v')));
  const [db, lru] = [await open(), new LRUCache<string, string>({ max: size })];
  const { sync } = db;
  const keys = Array.from({ length: size }, (_, index) => keyOf(index));
  keys.forEach((key, index) => {
    sync.set(key, values[index & 255]);
    lru.set(key, values[index & 255]);
  });
  // These are the very strings that lru-cache holds, with their hashes cached: its best case.
  const drawn = Array.from({ length: DRAWS }, () => keys[Math.floor(random() * size)]);
  let at = 0;
  const next = () => drawn[at++ & (DRAWS - 1)];
  const times = await race(
    {
      get: {
        run: (count) => {
          for (let i = 0; i < count; i++) if (!sync.get(next())) throw new Error('a miss');
        },
      },
      lruGet: {
        run: (count) => {
          for (let i = 0; i < count; i++) if (!lru.get(next())) throw new Error('a miss');
        },
      },
      set: {
        run: (count) => {
          for (let i = 0; i < count; i++) sync.set(next(), values[i & 255]);
        },
      },
      lruSet: {
        run: (count) => {
          for (let i = 0; i < count; i++) lru.set(next(), values[i & 255]);
        },
      },
    },
    { rounds: 9, roundMs: 40 },
  );
  for (const [command, ours, theirs] of [
    ['GET', times.get, times.lruGet],
    ['SET', times.set, times.lruSet],
  ] as const) {
    rows.push({ command, keys: size, 'db.sync': ours, 'lru-cache': theirs });
    speedTarget(`db.sync ${command} beside lru-cache, ${size.toLocaleString('en')} keys`, least, theirs / ours);
  }
  await db.close();
}
printTable('Without promises, ns a call', rows);
