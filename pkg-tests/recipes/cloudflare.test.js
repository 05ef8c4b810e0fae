/** The shared cases in workerd, on Durable Objects. */
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { bundleWorker, startWorker } from '../support/workerd.ts';
import { CASES } from './cases.js';

const bundle = await bundleWorker(join(import.meta.dirname, 'worker.js'));
const runtime = await startWorker(bundle, { durableObjects: { REDLET: 'RedletObject' } });
after(() => runtime.dispose());

for (const shards of [1, 3]) {
  describe(`shards: ${shards}`, () => {
    for (const name of Object.keys(CASES)) {
      test(name, async () => {
        const init = { method: 'POST', body: JSON.stringify({ name, shards }) };
        assert.equal(await (await runtime.dispatchFetch('http://worker/', init)).text(), 'passed');
      });
    }
  });
}
