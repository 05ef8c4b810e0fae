/** Lets a test file hold code that runs in workerd. The file's functions become one Worker, started on first use. */
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratchFolder } from '../support/paths.ts';
import { bundleWorker, startWorker, WORKER_NAME } from '../support/workerd.ts';

const scripts = [];
const storage = scratchFolder();
let bundle;
let running;

function build() {
  const [main, worker] = [join(scratchFolder(), 'main.js'), JSON.stringify(join(import.meta.dirname, 'worker.js'))];
  writeFileSync(
    main,
    `import { serve } from ${worker}; export { Probed } from ${worker}; export default serve([${scripts}]);`,
  );
  return bundleWorker(main);
}

const start = async () => startWorker(await bundle, { durableObjects: { REDLET: 'Probed' }, storage });

export function runtime() {
  bundle ??= sleep().then(build);
  running ??= start();
  return running;
}

after(async () => (await running)?.dispose());

/** Ends workerd, and starts another on the same storage. */
export function restart() {
  running = running.then((old) => old.dispose()).then(start);
  return running;
}

/** Takes an object out of memory, as idleness does. Its WebSockets stay open. */
export async function hibernate(name) {
  await (await runtime()).unsafeEvictDurableObject(WORKER_NAME, 'Probed', { name, webSockets: 'hibernate' });
}

/**
 * Call it at the top of the file, with a function that uses nothing from around it. What it gives takes a
 * database's name and arguments, and runs the function in a request of its own, with the tools of worker.js first.
 */
export function inWorker(script) {
  const headers = { script: `${scripts.push(script) - 1}` };
  return async (name, ...args) => {
    const init = { method: 'POST', headers, body: JSON.stringify({ name, args }) };
    const { value, error } = await (await (await runtime()).dispatchFetch('http://worker/', init)).json();
    if (error) throw new Error(error);
    return value;
  };
}

/** A test of what one function gives, on a database of its own. */
export function check(title, script, expected) {
  const run = inWorker(script);
  test(title, async () => assert.deepEqual(await run(title), expected));
}

export const call = inWorker(({ db }, ...args) => db.call(...args));
export const probe = inWorker(({ probe }, path) => probe(path));

export async function until(condition) {
  while (!(await condition())) await sleep(10);
}

export const blockedClients = async (name) =>
  Number(/blocked_clients:(\d+)/.exec(await call(name, 'info', 'clients'))[1]);
