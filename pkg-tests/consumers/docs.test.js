// The docs' samples that stand alone and need no browser run as they are written, and their links lead somewhere.
import assert from 'node:assert/strict';
import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { runModule } from '../client/support.js';
import { ROOT } from '../support/paths.ts';

const standsAlone = (source) => /^import .* from 'redlet(\/slim)?';/.test(source) && !/open\(\{ name\b/.test(source);

for (const page of globSync(['README.md', 'docs/*.md'], { cwd: ROOT })) {
  test(page, async () => {
    const text = readFileSync(join(ROOT, page), 'utf8');
    for (const [, path] of text.replace(/```.*?```|`.*?`/gs, '').matchAll(/\]\((?!https:)([^#)]+)/g)) {
      assert.ok(existsSync(join(ROOT, dirname(page), path)), `${page} links to ${path}`);
    }
    for (const [, source] of text.matchAll(/```js\n(.*?)```/gs)) {
      if (standsAlone(source)) await assert.doesNotReject(runModule(source), source);
    }
  });
}
