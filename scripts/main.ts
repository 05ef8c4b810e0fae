/** The npm scripts. Modules that use npm packages are imported late, after set-up has installed those. */
import { join } from 'node:path';
import { needBrowsers, needNode20, needNpmPackages, needRedis, needRustLinters } from './setup.ts';
import { run, TaskError, write } from './shell.ts';

const [task, ...words] = process.argv.slice(2);

/** Whether a flag of ours was given. What is left in `words` goes on to the program that the task runs. */
function takeFlag(flag: string): boolean {
  const index = words.indexOf(flag);
  if (index >= 0) words.splice(index, 1);
  return index >= 0;
}

async function build(): Promise<void> {
  const [quick, js, types] = ['--quick', '--js', '--types'].map(takeFlag);
  const { buildPackage } = await import('./build/index.ts');
  await buildPackage({ wasm: js ? 'keep' : quick ? 'quick' : 'release', types: types || !(quick || js) });
}

const TASKS: Record<string, () => Promise<void>> = {
  async build() {
    const showsSizes = takeFlag('--sizes');
    await build();
    if (showsSizes) (await import('./sizes.ts')).printSizes();
  },
  async start() {
    await build();
    run('vite', ['www', ...words]);
  },
  async site() {
    await build();
    run('vite', ['build', 'www', ...words]);
  },
  async bench() {
    needRedis();
    needBrowsers();
    await build();
    run('node', ['--expose-gc', 'pkg-tests/bench/main.ts', ...words]);
  },
  async check() {
    needRustLinters();
    words.push('--quick', '--types');
    await build();
    (await import('./test.ts')).lint();
  },
  async test() {
    needRustLinters();
    needRedis();
    needBrowsers();
    needNode20();
    words.push('--types');
    await build();
    await (await import('./test.ts')).testAll();
  },
  async docs() {
    const { currentReference, REFERENCE } = await import('./generate/index.ts');
    write(REFERENCE, currentReference());
  },
};

try {
  process.chdir(join(import.meta.dirname, '..'));
  needNpmPackages();
  await TASKS[task]();
} catch (error) {
  if (!(error instanceof TaskError)) throw error;
  console.error(`\n${error.message}`);
  process.exitCode = 1;
}
