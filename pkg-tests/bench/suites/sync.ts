/** `db.sync` beside lru-cache, with keys of 19 bytes and values of 16, taken in random order. */
import { LRUCache } from 'lru-cache';
import { open } from 'redlet';
import { type Contender, flat, race, seeded } from '../measure.ts';
import { printTable, speedTarget } from '../report.ts';

const DRAWS = 2 ** 20;
const VALUES = Array.from({ length: 256 }, (_, index) => flat(String(index).padStart(16, 'v')));

function repeat(call: (index: number) => unknown): Contender {
  let next = 0;
  return {
    run(count) {
      for (const end = next + count; next < end; next++) if (!call(next & (DRAWS - 1))) throw new Error('A miss');
    },
  };
}

const rows = [];
for (const [size, least] of [
  [10_000, 1],
  [1_000_000, 2],
]) {
  const random = seeded(size);
  const [db, lru] = [await open(), new LRUCache<string, string>({ max: size })];
  const { sync } = db;
  const ids = Array.from({ length: size }, (_, index) => flat(String(index).padStart(6, '0')));
  const keys = ids.map((id) => flat(`user:session:${id}`));
  keys.forEach((key, index) => {
    sync.set(key, VALUES[index & 255]);
    lru.set(key, VALUES[index & 255]);
  });
  const drawn = Uint32Array.from({ length: DRAWS }, () => random() * size);
  const sources = {
    // The very strings that lru-cache holds, with their hashes cached: its best case.
    kept: (index: number) => keys[drawn[index]],
    built: (index: number) => `user:session:${ids[drawn[index]]}`,
  };
  for (const [source, keyAt] of Object.entries(sources)) {
    const times = await race(
      {
        get: repeat((index) => sync.get(keyAt(index))),
        lruGet: repeat((index) => lru.get(keyAt(index))),
        set: repeat((index) => sync.set(keyAt(index), VALUES[index & 255])),
        lruSet: repeat((index) => lru.set(keyAt(index), VALUES[index & 255])),
      },
      { rounds: 9, roundMs: 40 },
    );
    for (const [command, ours, theirs] of [
      ['GET', times.get, times.lruGet],
      ['SET', times.set, times.lruSet],
    ] as const) {
      rows.push({ command, keys: size, 'key string': source, 'db.sync': ours, 'lru-cache': theirs });
      speedTarget(
        `db.sync ${command} beside lru-cache, ${size.toLocaleString('en')} ${source} keys`,
        least,
        theirs / ours,
      );
    }
  }
  await db.close();
}
printTable('Without promises, ns a call', rows);
