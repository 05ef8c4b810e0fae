import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { bundleWorker, startWorker } from '../support/workerd.ts';
import { createProject, example, pack } from './project.js';

const worker = `${example.withImport}
export default {
  async fetch() {
    const logs = [];
    await example({ log: (value) => logs.push(value) });
    return Response.json(logs);
  },
};`;
const files = { 'full.js': worker, 'slim.js': worker.replace("'redlet'", "'redlet/slim'") };
const project = await createProject(files, await pack());

for (const file of Object.keys(files)) {
  test(`workerd runs the example from ${file}, with one copy of the wasm`, async (t) => {
    const bundle = await bundleWorker(join(project, file));
    assert.equal(Object.values(bundle.modules).filter(({ type }) => type === 'wasm').length, 1);
    assert.doesNotMatch(bundle.modules[file].contents, /WASM_TEXT/);

    const runtime = await startWorker(bundle);
    t.after(() => runtime.dispose());
    const response = await runtime.dispatchFetch('http://localhost/');
    assert.equal(await response.text(), JSON.stringify(example.logs));
  });
}
