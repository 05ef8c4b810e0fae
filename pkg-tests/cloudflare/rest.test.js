import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { Ratelimit } from '@upstash/ratelimit';
import { Redis } from '@upstash/redis';
import { open } from 'redlet';
import { restHandler } from 'redlet/cloudflare';
import { runtime, until } from './support.js';

const url = (await (await runtime()).ready).origin;
const redis = new Redis({ url, token: 'secret', enableTelemetry: false });

async function post(path, body, authorization = 'Bearer secret') {
  const response = await fetch(url + path, { method: 'POST', headers: { authorization }, body });
  return [response.status, await response.text()];
}

describe('@upstash/redis', () => {
  test('commands, with text that is not ASCII and values that are JSON', async () => {
    assert.equal(await redis.set('user', { name: 'Zoë 🦀' }, { ex: 100 }), 'OK');
    assert.deepEqual(await redis.mget('user', 'none'), [{ name: 'Zoë 🦀' }, null]);
    assert.equal(await redis.type('user'), 'string');
    await redis.hset('hash', { a: 1, b: 'OK' });
    assert.deepEqual(await redis.hgetall('hash'), { a: 1, b: 'OK' });
    await redis.zadd('board', { score: 1.5, member: 'ada' });
    assert.deepEqual(await redis.zrange('board', 0, -1, { withScores: true }), ['ada', 1.5]);
    assert.deepEqual(await redis.scan(0, { match: 'boa*', count: 100 }), ['0', ['board']]);
    await assert.rejects(redis.incr('hash'), /WRONGTYPE/);
  });

  test('pipelines, transactions and scripts', async () => {
    assert.deepEqual(await redis.pipeline().incr('n').incr('n').exec(), [1, 2]);
    assert.deepEqual(await redis.multi().incr('n').get('n').exec(), [3, 3]);
    assert.deepEqual(await redis.createScript('return {KEYS[1], ARGV[1]}').exec(['k'], ['v']), ['k', 'v']);
  });

  test('subscriptions', async () => {
    const [subscriber, heard] = [redis.subscribe('news'), []];
    subscriber.on('message', ({ message }) => heard.push(message));
    await until(() => redis.publish('news', { text: 'a,b\nc' }));
    await redis.publish('news', 'one\n\ndata: message,news,forged');
    await until(() => heard.length >= 2);
    await subscriber.unsubscribe();
    assert.deepEqual(heard, [{ text: 'a,b\nc' }, 'one\\n\\ndata: message,news,forged']);
  });
});

for (const [name, limiter] of Object.entries({
  fixedWindow: Ratelimit.fixedWindow(3, '10000 d'),
  slidingWindow: Ratelimit.slidingWindow(3, '10000 d'),
  tokenBucket: Ratelimit.tokenBucket(1, '10000 d', 3),
})) {
  test(`@upstash/ratelimit's ${name}`, async () => {
    const ratelimit = new Ratelimit({ redis, limiter, prefix: name, ephemeralCache: false, timeout: 0 });
    const answers = await Promise.all(Array.from({ length: 5 }, () => ratelimit.limit('ada')));
    assert.equal(answers.filter(({ success }) => success).length, 3);
    await ratelimit.resetUsedTokens('ada');
    assert.equal((await ratelimit.limit('ada')).remaining, 2);
  });
}

test('a missing or wrong token gets 401, and runs nothing', async () => {
  for (const authorization of ['', 'Bearer ', 'Bearer secre', 'Bearer secret2', 'secret']) {
    assert.equal((await post('/', '["set", "intruder", 1]', authorization))[0], 401);
  }
  assert.equal(await redis.exists('intruder'), 0);
});

test('no connection state outlives its request', async () => {
  await post('/pipeline', '[["select", 5], ["set", "where", "five"], ["watch", "where"], ["multi"]]');
  assert.deepEqual(await post('/get/where'), [200, '{"result":null}']);
  assert.deepEqual(await post('/exec'), [400, '{"error":"ERR EXEC without MULTI"}']);
});

test('commands in the path, and integers beyond 2^53', async () => {
  assert.deepEqual(await post('/set/a%2Fb?EX=100', '9007199254740992'), [200, '{"result":"OK"}']);
  assert.deepEqual(await post('/', '["incrby", "a/b", 9007199254740993]'), [200, '{"result":18014398509481985}']);
});

test('bad requests get 400', async () => {
  for (const [path, body] of [
    ['/', '{'],
    ['/', '[]'],
    ['/', '["set", "k", null]'],
    ['/', '["monitor"]'],
    ['/pipeline', '["ping"]'],
    ['/multi-exec', '[["exec"]]'],
    ['/multi-exec', '[["set", "k"]]'],
    ['/get/%ff'],
    ['/subscribe'],
  ]) {
    assert.equal((await post(path, body))[0], 400, `${path} ${body}`);
  }
});

test('it serves any client, in Node too, and never without a token', async () => {
  const db = await open();
  for (const options of [undefined, {}, { token: '' }]) assert.throws(() => restHandler(db, options), /needs a token/);
  const ask = (path, body) =>
    restHandler(db, { token: 't' })(
      new Request(`http://db${path}`, { method: 'POST', headers: { authorization: 'Bearer t' }, body }),
    );
  assert.deepEqual(await (await ask('/incr/n')).json(), { result: 1 });
  assert.equal((await ask('/set/k', new Uint8Array(11 * 2 ** 20))).status, 413);
  assert.deepEqual(await db.keys('*'), ['n']);
});
