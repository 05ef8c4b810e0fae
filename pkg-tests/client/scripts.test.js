import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { test } from 'node:test';
import { openFor } from './support.js';

/** A call without its number of keys always fails, and the error shows what was sent. */
const sent = (reply) => reply.then(assert.fail, ({ command }) => [command.name, ...command.args]);

test("a defined command sends its script's text first, and then its SHA-1", async (t) => {
  const db = await openFor(t);
  for (const length of [0, 1, 52, 53, 54, 61, 62, 117, 118, 5000]) {
    const lua = `é${'-'.repeat(length)}`;
    db.defineCommand('script', { lua });
    assert.deepEqual(await sent(db.script()), ['eval', lua]);
    assert.deepEqual(await sent(db.script()), ['evalsha', createHash('sha1').update(lua).digest('hex')]);
  }
});

test('a batch sends the text, the number of keys and flattened arguments', async (t) => {
  const db = await openFor(t);
  db.defineCommand('claim', { lua: 'return 1', numberOfKeys: 3 });
  const [[error]] = await db.pipeline().claimBuffer(['too', 'few']).exec();
  assert.deepEqual(error.command, { name: 'eval', args: ['return 1', '3', 'too', 'few'] });
});

test('a defined command keeps its place in line, and outlives SCRIPT FLUSH', async (t) => {
  const db = await openFor(t);
  db.defineCommand('count', { lua: "return redis.call('INCR', KEYS[1])", numberOfKeys: 1 });
  assert.deepEqual(await Promise.all([db.count('n'), db.count('n'), db.get('n')]), [1, 2, '2']);
  await db.script('FLUSH');
  assert.deepEqual(await db.multi().count('n').exec(), [[null, 3]]);
  await db.script('FLUSH');
  assert.equal(await db.count('n'), 4);
});
