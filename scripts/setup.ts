/**
 * Each function makes one tool available: it finds the tool, or installs it, or fails with the command
 * that will. What is not a system package goes in the per-user cache. This file imports no npm package.
 */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE, installFromConda } from './cache.js';
import { addToPath, heading, probe, readText, run, TaskError } from './shell.ts';

export const WASM_TARGET = 'wasm32-unknown-unknown';

function missing(what: string, command: string): TaskError {
  return new TaskError(`${what} is missing. Install it with:\n  ${command}`);
}

export function needNpmPackages(): void {
  const { packages } = JSON.parse(readText('package-lock.json'));
  const isCurrent = (name: string) => {
    const manifest = `node_modules/${name}/package.json`;
    return existsSync(manifest) && JSON.parse(readText(manifest)).version === packages[`node_modules/${name}`].version;
  };
  if (!Object.keys(packages[''].devDependencies).every(isCurrent)) {
    heading('Installing npm packages');
    run('npm', ['install', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']);
  }
  addToPath('node_modules/.bin');
}

export function needWasmTarget(): void {
  const libraries = probe('rustc', ['--print', 'target-libdir', '--target', WASM_TARGET]);
  if (libraries === undefined) throw missing('Rust', 'rustup default stable   (see https://rustup.rs)');
  if (!existsSync(libraries.trim())) run('rustup', ['target', 'add', WASM_TARGET]);
}

export function needRustLinters(): void {
  if (probe('cargo', ['fmt', '--version']) && probe('cargo', ['clippy', '--version'])) return;
  run('rustup', ['component', 'add', 'rustfmt', 'clippy']);
}

/** The tool's version must equal the crate's. */
export function needWasmBindgen(): void {
  const version = /name = "wasm-bindgen"\s+version = "(.+)"/.exec(readText('Cargo.lock'))![1];
  const root = join(CACHE, `wasm-bindgen-${version}`);
  addToPath(join(root, 'bin'));
  if (probe('wasm-bindgen', ['--version'])?.trim().endsWith(` ${version}`)) return;
  heading(`Installing wasm-bindgen ${version}, which takes a few minutes`);
  run('cargo', ['install', 'wasm-bindgen-cli', '--locked', '--version', version, '--root', root]);
}

export function needRedis(): void {
  addToPath(join(CACHE, 'redis/bin'));
  if (probe('redis-server', ['--version'])?.includes('v=8.8.')) return;
  heading('Installing Redis 8.8');
  if (installFromConda('redis', 'redis-server=8.8')) return;
  throw missing('Redis 8.8', `micromamba create -p ${join(CACHE, 'redis')} -c conda-forge redis-server=8.8`);
}

/** The oldest Node that the package supports. Tests find it in REDLET_NODE_20. */
export function needNode20(): void {
  const cached = join(CACHE, 'node20/bin/node');
  process.env.REDLET_NODE_20 ??= cached;
  if (existsSync(process.env.REDLET_NODE_20) || installFromConda('node20', 'nodejs=20')) return;
  throw missing('Node 20', `micromamba create -p ${join(CACHE, 'node20')} -c conda-forge nodejs=20`);
}

/** Installs Debian packages, where that needs no password. */
export function installSystemPackages(names: string[]): void {
  const isRoot = process.getuid?.() === 0;
  if (!probe('apt-get', ['--version']) || !(isRoot || probe('sudo', ['-n', 'true']) !== undefined)) {
    throw missing(names.join(' or '), `sudo apt-get install ${names.join(' ')}   (or your system's equivalent)`);
  }
  heading(`Installing ${names.join(', ')}`);
  for (const args of [['update'], ['install', '--yes', '--no-install-recommends', ...names]]) {
    const [program, ...rest] = [...(isRoot ? [] : ['sudo']), 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get'];
    run(program, [...rest, '-qq', ...args]);
  }
}

/** Lua is C. scripts/lua/compile.rs takes the compiler from REDLET_CLANG. */
export function needClang(): void {
  const fits = (program: string) =>
    Number(/clang version (\d+)/.exec(probe(program, ['--version']) ?? '')?.[1]) >= 20 &&
    probe(program, ['--print-targets'])?.includes('wasm32');
  const names = ['clang-22', 'clang-21', 'clang-20', 'clang', '/opt/homebrew/opt/llvm/bin/clang'];
  const found = process.env.REDLET_CLANG ?? names.find(fits);
  if (found === undefined) installSystemPackages(['clang-22']);
  process.env.REDLET_CLANG = found ?? 'clang-22';
}

export function needBrowsers(): void {
  const has = (variable: string, programs: string[]) =>
    process.env[variable] || programs.some((program) => probe(program, ['--version']));
  const names = [];
  if (!has('REDLET_CHROMIUM', ['chromium', 'chromium-browser'])) names.push('chromium');
  if (!has('REDLET_FIREFOX', ['firefox-esr', 'firefox'])) names.push('firefox-esr');
  if (names.length > 0) installSystemPackages(names);
}
