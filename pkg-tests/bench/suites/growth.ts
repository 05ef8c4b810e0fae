/** Commands that Redis documents as O(1) or O(log n), on one collection as it grows tenfold. */
import { open } from 'redlet';
import { type Contender, race } from '../measure.ts';
import type { Driver } from '../peers.ts';
import { limitTarget, printTable } from '../report.ts';

const SIZES = [10, 10_000, 100_000, 1_000_000];
/** Linear cost would give 10. Some rise is the processor's cache, which a larger collection outgrows. */
const MOST_RISE = 4;

type Step = (db: Driver, element: number) => unknown;

const FAMILIES: [add: Step, cases: Record<string, Step>][] = [
  [
    (db, n) => db.set(n, 'value'),
    { GET: (db, n) => db.get(n), EXPIRE: (db, n) => db.expire('0', 1e4 + n), RANDOMKEY: (db) => db.randomkey() },
  ],
  [(db, n) => db.rpush('k', n), { RPOPLPUSH: (db) => db.rpoplpush('k', 'k'), LINDEX: (db, n) => db.lindex('k', n) }],
  [(db, n) => db.hset('k', n, 1), { HINCRBY: (db, n) => db.hincrby('k', n, 1) }],
  [
    (db, n) => db.sadd('k', `m${n}`),
    { SISMEMBER: (db, n) => db.sismember('k', `m${n}`), SRANDMEMBER: (db) => db.srandmember('k') },
  ],
  [(db, n) => db.zadd('k', n, n), { ZINCRBY: (db, n) => db.zincrby('k', 7, n), ZRANK: (db, n) => db.zrank('k', n) }],
  [(db, n) => db.xadd('k', `${n + 1}-0`, 'f', n), { 'XRANGE of 1': (db, n) => db.xrange('k', n, '+', 'COUNT', 1) }],
];

const rows = [];
let steepest = 0;
for (const [add, cases] of FAMILIES) {
  const clients = await Promise.all(SIZES.map(() => open()));
  const dbs = clients.map(({ sync }) => sync as unknown as Driver);
  dbs.forEach((db, index) => {
    for (let element = 0; element < SIZES[index]; element++) add(db, element);
  });
  for (const [command, step] of Object.entries(cases)) {
    const contender = (size: number, index: number): [string, Contender] => {
      let element = 0;
      const run = (count: number) => {
        for (let left = count; left > 0; left--, element = (element + 618_031) % size) step(dbs[index], element);
      };
      return [`${size.toLocaleString('en')} elements`, { run }];
    };
    const times = await race(Object.fromEntries(SIZES.map(contender)));
    const [, small, middle, large] = Object.values(times);
    steepest = Math.max(steepest, middle / small, large / middle);
    rows.push({ command, ...times });
  }
  await Promise.all(clients.map((client) => client.close()));
}
printTable('Growth, ns a call of db.sync', rows);
limitTarget('Cost of an O(1) or O(log n) command on ten times the data', MOST_RISE, steepest, 'x');
