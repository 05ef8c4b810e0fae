import assert from 'node:assert/strict';
import { test } from 'node:test';
import { nextTask, setUp, unreachable } from './support.js';

const URL = 'https://shop.example/item?id=1';
const KEPT = { 'cache-control': 'max-age=60' };
const request = (headers = {}, method = 'GET') => new Request(URL, { headers, method });
const answer =
  (body, headers = KEPT, status = 200) =>
  () =>
    new Response(body, { headers, status });
const seen = async (response) => [response.status, await response.text(), response.headers.get('cache-status')];

test('a response is kept as Cache-Control says, with its age and an ETag', async (t) => {
  const { cache, clock } = await setUp(t);
  const first = await cache.respond(
    request(),
    answer('one', { 'cache-control': 'Max-Age=5, s-maxage="60"', age: '10' }),
  );
  assert.deepEqual(await seen(first), [200, 'one', 'Redlet; fwd=miss; stored']);
  clock.now += 20_000;
  const second = await cache.respond(request(), unreachable);
  assert.deepEqual([...(await seen(second)), second.headers.get('age')], [200, 'one', 'Redlet; hit; ttl=30', '30']);
  const conditional = request({ 'if-none-match': `"other", ${first.headers.get('etag')}` });
  assert.equal((await cache.respond(conditional, unreachable)).status, 304);
  clock.now += 30_000;
  const renewed = await cache.respond(conditional, ({ headers }) => answer(`two ${headers.get('if-none-match')}`)());
  assert.deepEqual(await seen(renewed), [200, 'two null', 'Redlet; fwd=miss; stored']);
});

for (const [name, requestHeaders, responseHeaders, status] of [
  ['Authorization', { authorization: 'Bearer a' }, { 'cache-control': 'public, max-age=60' }],
  ['Cookie', { cookie: 'a=1' }, KEPT],
  ['Range', { range: 'bytes=0-1' }, KEPT],
  ['Set-Cookie', {}, { ...KEPT, 'set-cookie': 'a=1' }],
  ['private', {}, { 'cache-control': 'max-age=60, PRIVATE="x,y"' }],
  ['no-store', {}, { 'cache-control': 'no-store, max-age=60' }],
  ['no-cache', {}, { 'cache-control': 'no-cache, max-age=60' }],
  ['Vary: *', {}, { ...KEPT, vary: 'accept, *' }],
  ['no lifetime', {}, {}],
  ['a past Expires', {}, { expires: '0' }],
  ['status 403', {}, KEPT, 403],
  ['status 500', {}, KEPT, 500],
]) {
  test(`with ${name}, a response is neither kept nor shared`, async (t) => {
    const { cache, db } = await setUp(t);
    const ask = (user) =>
      cache.respond(request(requestHeaders), () => nextTask().then(answer(user, responseHeaders, status)));
    const bodies = await Promise.all([...'abc'].map((user) => ask(user).then((response) => response.text())));
    assert.deepEqual([bodies, await db.keys('cache:entry:*')], [[...'abc'], []]);
  });
}

test('a request with a cookie does not get the kept response', async (t) => {
  const { cache } = await setUp(t);
  await cache.respond(request(), answer('public'));
  assert.deepEqual(await seen(await cache.respond(request({ cookie: 'a=1' }), answer('mine'))), [
    200,
    'mine',
    'Redlet; fwd=bypass',
  ]);
});

test('each variant is kept apart, among concurrent requests too, and all go with the URL', async (t) => {
  const { cache } = await setUp(t);
  const greet = ({ headers }) =>
    nextTask().then(answer(`${headers.get('accept-language')}`, { ...KEPT, vary: 'Accept-Language' }));
  const languages = ['en', 'zh', 'en', 'ru', 'zh', null];
  const ask = (handler) =>
    Promise.all(
      languages.map(async (language) =>
        (await cache.respond(request(language ? { 'accept-language': language } : {}), handler)).text(),
      ),
    );
  assert.deepEqual(
    [await ask(greet), await ask(unreachable), cache.stats.loads],
    [languages.map(String), languages.map(String), 4],
  );
  assert.deepEqual(await seen(await cache.respond(request({}, 'PUT'), answer('saved'))), [
    200,
    'saved',
    'Redlet; fwd=method',
  ]);
  assert.deepEqual(await ask(answer('new')), Array(6).fill('new'));
});

test('a stale response stands in while revalidating and for a 5xx, if it allows that', async (t) => {
  const { cache, clock } = await setUp(t, { onError() {} });
  await cache.respond(
    request(),
    answer('old', { 'cache-control': 'max-age=1, stale-while-revalidate=5, stale-if-error=60' }),
    { tags: ['t'] },
  );
  for (const seconds of [2, 20]) {
    clock.now += 1000 * seconds;
    assert.equal(await (await cache.respond(request(), answer('broken', {}, 503))).text(), 'old');
    await nextTask();
  }
  await cache.invalidateTags('t');
  assert.deepEqual(await seen(await cache.respond(request(), answer('broken', {}, 503))), [
    503,
    'broken',
    'Redlet; fwd=miss',
  ]);
});

test('a body past the limit streams through whole, and `ttl` is for a response that names none', async (t) => {
  const { cache } = await setUp(t);
  const large = await cache.respond(request(), answer('x'.repeat(2000)), { maxBytes: 1000 });
  assert.deepEqual(await seen(large), [200, 'x'.repeat(2000), 'Redlet; fwd=miss']);
  await cache.respond(request(), answer(null, {}, 204), { ttl: 9000 });
  assert.deepEqual(await seen(await cache.respond(request(), unreachable)), [204, '', 'Redlet; hit; ttl=9']);
});
