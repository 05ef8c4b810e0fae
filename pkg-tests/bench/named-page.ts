/** The half of the `named` suite that runs in a tab. Keys have 19 bytes and values 16. */
import { Dexie } from 'dexie';
import * as keyval from 'idb-keyval';
import { type Client, open } from 'redlet';
import { awaited, type Contender, median, race } from './measure.ts';

const EFFORT = { rounds: 7, roundMs: 150 };
const BURST = 1000;

const key = (index: number) => `key:${`${index}`.padStart(15, '0')}`;
const value = (index: number) => `${index}`.padStart(16, 'v');
const rows = (count: number, from = 0) =>
  Array.from({ length: count }, (_, i): [string, string] => [key(from + i), value(from + i)]);

function peers(name: string) {
  const dexie = new Dexie(`dexie ${name}`);
  dexie.version(1).stores({ rows: '' });
  return { store: keyval.createStore(`keyval ${name}`, 'rows'), table: dexie.table<string, string>('rows') };
}

async function fill(db: Client, count: number): Promise<void> {
  for (let from = 0; from < count; from += 10_000) await db.mset(rows(Math.min(10_000, count - from), from).flat());
}

async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Opens a database and keeps it open, so that this tab is its owner. */
export async function hold(name: string, keys = 0): Promise<void> {
  await fill(await open({ name }), keys);
}

/** The least that any fenced log must do for a write. */
function addAndCommit(records: IDBObjectStore, slot: number): Promise<unknown> {
  records.add(new Uint8Array(100), slot);
  records.transaction.commit();
  return keyval.promisifyRequest(records.transaction);
}

/** Nanoseconds for one awaited write. */
export async function writes(name: string) {
  const [db, { store, table }, entries] = [await open({ name }), peers(name), rows(BURST)];
  const log = keyval.createStore(`bare ${name}`, 'rows');
  const each = (write: (key: string, value: string) => unknown) => awaited((i) => write(...entries[i % BURST]));
  return race(
    {
      Redlet: each((key, value) => db.set(key, value)),
      'idb-keyval': each((key, value) => keyval.set(key, value, store)),
      Dexie: each((key, value) => table.put(value, key)),
      'a bare add': awaited((slot) => log('readwrite', (records) => addAndCommit(records, slot))),
    },
    { rounds: 41, roundMs: 40 },
  );
}

/** Nanoseconds for 1,000 writes that are made at once. */
export async function bursts(name: string) {
  const [db, { store, table }, entries] = [await open({ name }), peers(name), rows(BURST)];
  const all = (write: (key: string, value: string) => unknown): Contender =>
    awaited(() => Promise.all(entries.map(([key, value]) => write(key, value))));
  const [keys, values] = [entries.map(([key]) => key), entries.map(([, value]) => value)];
  return race(
    {
      Redlet: all((key, value) => db.set(key, value)),
      'idb-keyval': all((key, value) => keyval.set(key, value, store)),
      'idb-keyval, setMany': awaited(() => keyval.setMany(entries, store)),
      'Dexie, bulkPut': awaited(() => table.bulkPut(values, keys)),
    },
    { ...EFFORT, rounds: 5 },
  );
}

/** Nanoseconds for one awaited read. */
export async function reads(name: string) {
  const [db, { store, table }, entries] = [await open({ name }), peers(name), rows(BURST)];
  await Promise.all([fill(db, BURST), keyval.setMany(entries, store), ...entries.map(([k, v]) => table.put(v, k))]);
  const each = (read: (key: string) => unknown) => awaited((i) => read(entries[i % BURST][0]));
  return race(
    {
      Redlet: each((key) => db.get(key)),
      'idb-keyval': each((key) => keyval.get(key, store)),
      Dexie: each((key) => table.get(key)),
    },
    EFFORT,
  );
}

/** Milliseconds to open a stored database, and for `getAll` of as many rows. */
export async function reopening(name: string, keys: number) {
  const [db, { store }] = [await open({ name }), peers(name)];
  await fill(db, keys);
  await Promise.all([db.close(), keyval.setMany(rows(keys), store)]);
  const [ours, theirs]: number[][] = [[], []];
  for (let round = 0; round < 5; round++) {
    ours.push(await reopen(name, keys));
    theirs.push(await timed(() => keyval.values(store)));
  }
  return { Redlet: median(ours), getAll: median(theirs) };
}

export async function reopen(name: string, keys: number): Promise<number> {
  const start = performance.now();
  await using db = await open({ name });
  if ((await db.dbsize()) !== keys) throw new Error('Keys are missing');
  return performance.now() - start;
}

/** The longest time in milliseconds between two turns of the event loop while `work` runs. */
async function longestPause(work: () => Promise<unknown>): Promise<number> {
  const { port1, port2 } = new MessageChannel();
  let [last, longest] = [performance.now(), 0];
  port1.onmessage = () => {
    const now = performance.now();
    [last, longest] = [now, Math.max(longest, now - last)];
    port2.postMessage(0);
  };
  port2.postMessage(0);
  await work();
  port1.close();
  return Math.max(longest, performance.now() - last);
}

export async function pauses(name: string, keys: number) {
  const db = await open({ name });
  await fill(db, keys);
  await db.save();
  let isSaving = true;
  const write = async () => {
    for (let i = 0; isSaving; i++) await db.set(key((i * 7919) % keys), value(i));
  };
  const save = async () => {
    await db.save();
    isSaving = false;
  };
  const snapshot = await longestPause(() => Promise.all([save(), write()]));
  await db.close();
  return { snapshot, load: await longestPause(() => open({ name })) };
}

interface Shared {
  read(): Promise<unknown>;
  isOwner(): boolean;
}

let shared: Shared;

/** Joins a database that tabs share, and fills it if `keys` is given. */
export async function join(product: 'Redlet' | 'PGlite', name: string, keys: number): Promise<void> {
  if (product === 'Redlet') {
    const db = await open({ name });
    await fill(db, keys);
    shared = { read: () => db.get(key(1)), isOwner: () => db.isOwner };
    return;
  }
  const { PGliteWorker } = await import('@electric-sql/pglite/worker');
  const db = await PGliteWorker.create(new Worker('/pglite-worker.js', { type: 'module' }), {
    dataDir: `idb://${name}`,
  });
  if (keys > 0) {
    await db.exec(`create table rows (key text primary key, value text);
      insert into rows select 'key:' || lpad(i::text, 15, '0'), lpad(i::text, 16, 'v') from generate_series(1, ${keys}) i`);
  }
  shared = { read: () => db.query('select value from rows where key = $1', [key(1)]), isOwner: () => db.isLeader };
}

/** Reads until this tab has become the owner. Gives the longest wait between two answers, in milliseconds. */
export async function outage(): Promise<number> {
  let [last, longest] = [performance.now(), 0];
  for (let isOver = false; !isOver; await new Promise((resolve) => setTimeout(resolve, 5))) {
    const wasOwner = shared.isOwner();
    const isAnswered = await shared.read().then(
      () => true,
      () => false,
    );
    if (!isAnswered) continue;
    const now = performance.now();
    [last, longest, isOver] = [now, Math.max(longest, now - last), wasOwner];
  }
  return longest;
}
