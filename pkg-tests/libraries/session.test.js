/** express-session, connect-redis and node-redis, as npm has them, on the command `redlet serve`. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { RedisStore } from 'connect-redis';
import express from 'express';
import session from 'express-session';
import { createClient } from 'redis';
import { PACKAGE, scratchFolder } from '../support/paths.ts';
import { until } from '../support/tabs.ts';

const path = join(scratchFolder(), 'redlet.sock');
const redlet = spawn(process.execPath, [join(PACKAGE, 'dist/cli.js'), 'serve', '--socket', path]);
process.once('exit', () => redlet.kill());
await once(redlet.stdout, 'readable');
const client = await createClient({ socket: { path } }).connect();
const store = new RedisStore({ client });

const site = express()
  .use(session({ store, secret: 'test', resave: false, saveUninitialized: false, cookie: { maxAge: 3_600_000 } }))
  .get('/visit', (request, response) => {
    request.session.visits = (request.session.visits ?? 0) + 1;
    response.json(request.session.visits);
  })
  .get('/look', (request, response) => response.json(request.session.visits ?? 0))
  .get('/leave', (request, response) => request.session.destroy(() => response.json(0)))
  .listen(0, '127.0.0.1');
await once(site, 'listening');

after(() => {
  site.close().closeAllConnections();
  client.destroy();
  redlet.kill();
});

/** Gives a function that gets a page, and keeps its cookie. */
function visitor() {
  let cookie = '';
  return async (page) => {
    const response = await fetch(`http://127.0.0.1:${site.address().port}/${page}`, { headers: { cookie } });
    cookie = response.headers.get('set-cookie')?.split(';')[0] ?? cookie;
    return response.json();
  };
}

test('each visitor has a session, until it is destroyed', async () => {
  const [ada, bo] = [visitor(), visitor()];
  assert.deepEqual([await ada('visit'), await ada('visit'), await bo('visit')], [1, 2, 1]);
  assert.deepEqual((await store.all()).map(({ visits }) => visits).sort(), [1, 2]);
  await ada('leave');
  assert.deepEqual([await ada('look'), await bo('look'), await store.length()], [0, 1, 1]);
  await store.clear();
  assert.equal(await bo('look'), 0);
});

test('a request prolongs its session, and an expired one is gone', async () => {
  await store.clear();
  const ada = visitor();
  await ada('visit');
  const [key] = await client.keys('sess:*');
  await client.expire(key, 600);
  assert.equal(await ada('look'), 1);
  await until('it is prolonged', async () => (await client.ttl(key)) > 600);
  await client.pExpire(key, 1);
  await until('it expires', async () => !(await client.exists(key)));
  assert.equal(await ada('look'), 0);
});
