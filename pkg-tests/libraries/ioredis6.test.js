/** The tests of `redlet/ioredis` and BullMQ once more, with ioredis 6 in place of 5. */
import assert from 'node:assert/strict';
import { registerHooks } from 'node:module';
import { test } from 'node:test';

registerHooks({ resolve: (name, context, next) => next(name.replace(/^ioredis(?=\/|$)/, 'ioredis6'), context) });

const { Redis } = await import('redlet/ioredis');
test('it speaks RESP3', async () => assert.match(await new Redis(1).client('INFO'), / resp=3 .*lib-ver=6\./));

await import('./ioredis.test.js');
await import('./bullmq.test.js');
