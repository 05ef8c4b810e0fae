import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { OFFLINE, WRANGLER } from '../support/workerd.ts';
import { installExample } from './support.js';

const folder = installExample('worker');
Object.assign(process.env, OFFLINE, { WRANGLER_REGISTRY_PATH: join(folder, 'registry') });

test('it is ready to deploy', async () => {
  const { stdout } = await promisify(execFile)(WRANGLER, ['deploy', '--dry-run'], { cwd: folder });
  assert.match(stdout, /env\.REDLET \(RedletObject\)/);
});

test("under wrangler's dev server, it caches the origin and limits a visitor", async (t) => {
  const { unstable_startWorker } = await import('wrangler');
  const dev = { server: { hostname: '127.0.0.1', port: 0 }, inspector: false, watch: false, logLevel: 'error' };
  const worker = await unstable_startWorker({ config: join(folder, 'wrangler.jsonc'), dev });
  t.after(() => worker.dispose());
  const url = new URL('/hello', await worker.url);
  const visit = async () => {
    const response = await fetch(url);
    return { status: response.status, headers: response.headers, body: await response.text() };
  };

  const first = await visit();
  assert.match(first.headers.get('cache-status'), /fwd=miss/);
  const later = await Promise.all(Array.from({ length: 10 }, visit));
  const [refused, ...served] = later.sort((a, b) => b.status - a.status);
  for (const { headers, body } of served) {
    assert.match(headers.get('cache-status'), /hit/);
    assert.equal(body, first.body);
  }
  assert.equal(refused.status, 429);
  assert.ok(refused.headers.get('retry-after') > 0);
});
