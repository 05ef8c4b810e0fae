/** Bundles a Worker as `wrangler deploy` would, and runs it in workerd. Nothing leaves the machine. */
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { Miniflare, type MiniflareOptions } from 'miniflare';
import { ROOT, scratchFolder } from './paths.ts';

/** The name to pass to `unsafeEvictDurableObject`. */
export const WORKER_NAME = 'worker';
const COMPATIBILITY_DATE = '2026-06-01';

export const WRANGLER = join(ROOT, 'node_modules/.bin/wrangler');

export const OFFLINE = {
  WRANGLER_SEND_METRICS: 'false',
  WRANGLER_SEND_ERROR_REPORTS: 'false',
  WRANGLER_HIDE_BANNER: 'true',
  CLOUDFLARE_CF_FETCH_ENABLED: 'false',
  CI: '1',
};

export interface WorkerBundle {
  mainModule: string;
  modules: Record<string, { type: 'esm' | 'wasm'; contents: string | Uint8Array }>;
}

export interface WorkerOptions {
  /** The exported class behind each binding, such as `{ REDLET: 'RedletObject' }`. Each stores in SQLite. */
  durableObjects?: Record<string, string>;
  /** Other bindings, in miniflare's form. */
  env?: Record<string, unknown>;
  /** Where storage is kept. Pass the same folder again to restart the runtime on the same data. */
  storage?: string;
}

/** `main` is the path of the Worker's source; its imports resolve from there. */
export async function bundleWorker(main: string): Promise<WorkerBundle> {
  const folder = scratchFolder();
  const output = join(folder, 'out');
  const config = { name: WORKER_NAME, main, compatibility_date: COMPATIBILITY_DATE };
  writeFileSync(join(folder, 'wrangler.json'), JSON.stringify(config));
  const env = { ...process.env, ...OFFLINE };
  await promisify(execFile)(WRANGLER, ['deploy', '--dry-run', '--outdir', output], { cwd: folder, env });

  const modules: WorkerBundle['modules'] = {};
  for (const file of readdirSync(output)) {
    const bytes = readFileSync(join(output, file));
    if (file.endsWith('.js')) modules[file] = { type: 'esm', contents: bytes.toString() };
    if (file.endsWith('.wasm')) modules[file] = { type: 'wasm', contents: bytes };
  }
  return { mainModule: basename(main).replace(/\.\w+$/, '.js'), modules };
}

/** Call the Worker with `dispatchFetch(url)`, and end it with `dispose()`. */
export async function startWorker(manifest: WorkerBundle, options: WorkerOptions = {}): Promise<Miniflare> {
  const exports: Record<string, unknown> = {};
  const env = { ...options.env };
  for (const [binding, exportName] of Object.entries(options.durableObjects ?? {})) {
    exports[exportName] = { type: 'durable-object', storage: 'sqlite' };
    env[binding] = { type: 'durable-object', worker: WORKER_NAME, exportName };
  }
  const runtime = new Miniflare({
    host: '127.0.0.1',
    port: 0,
    cf: false,
    enableDevRegistry: false,
    resourcePersistencePath: options.storage ?? scratchFolder(),
    workers: [{ config: { name: WORKER_NAME, compatibilityDate: COMPATIBILITY_DATE, manifest, exports, env } }],
  } as MiniflareOptions);
  await runtime.ready;
  return runtime;
}
