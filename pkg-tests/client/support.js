import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { open } from 'redlet';

/** A database that closes when the test ends. */
export async function openFor(t, options) {
  const db = await open(options);
  t.after(() => db.close());
  return db;
}

/** Lets every promise that is ready run. Fake timers leave this alone. */
export async function settle() {
  for (let i = 0; i < 20; i++) await null;
}

/** The arguments of each `event` from now on. */
export function record(emitter, event) {
  const seen = [];
  emitter.on(event, (...args) => seen.push(args));
  return seen;
}

/** Runs a module in a Node process of its own, and gives what it printed. */
export async function runModule(source, flags = []) {
  const args = [...flags, '--input-type=module', '--eval', source];
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: import.meta.dirname, timeout: 30_000 });
  return stdout.trim();
}

/** A seeded source of integers below a bound. */
export function seededRandom(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}
