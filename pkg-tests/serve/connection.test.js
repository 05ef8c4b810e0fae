import assert from 'node:assert/strict';
import { once } from 'node:events';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { serve } from 'redlet/node';
import { exchange, rawSocket, socketCount, start, until } from './support.js';

const MEBIBYTE = 'x'.repeat(2 ** 20);

test('inline commands are answered, even after the client has stopped sending', async (t) => {
  assert.equal(await exchange(t, await start(t), 'SET k "a b"\r\nGET k\n'), '+OK\r\n$3\r\na b\r\n');
});

test('replies too long for one turn all arrive before the end', async (t) => {
  const server = await start(t);
  await server.db.set('k', MEBIBYTE);
  const replies = await exchange(t, server, `${'GET k\r\n'.repeat(5)}QUIT\r\n`);
  assert.ok(replies === `${`$1048576\r\n${MEBIBYTE}\r\n`.repeat(5)}+OK\r\n`);
});

test('commands behind a blocking one run once it is served', async (t) => {
  const server = await start(t);
  const socket = await rawSocket(t, server);
  socket.write('BLPOP q 0\r\nQUIT\r\n');
  await until(async () => (await server.db.info('clients')).includes('blocked_clients:1'));
  await server.db.rpush('q', 'a');
  assert.equal((await socket.toArray()).join(''), '*2\r\n$1\r\nq\r\n$1\r\na\r\n+OK\r\n');
});

test('a blocked client that goes away takes no element', async (t) => {
  const server = await start(t);
  assert.equal(await exchange(t, server, 'BLPOP q 0\r\n'), '');
  await until(async () => (await socketCount(server)) === 0);
  await server.db.rpush('q', 'a');
  assert.equal(await server.db.llen('q'), 1);
});

test('an HTTP request is dropped before its body runs', async (t) => {
  const server = await start(t);
  await exchange(t, server, 'POST / HTTP/1.1\r\nHost: localhost\r\n\r\nSET k v\r\n');
  assert.equal(await server.db.dbsize(), 0);
});

test('a huge length is refused', async (t) => {
  assert.match(
    await exchange(t, await start(t), '*1\r\n$99999999999\r\n'),
    /^-ERR Protocol error: invalid bulk length/,
  );
});

test('a client that does not read is held back, and loses nothing', async (t) => {
  const server = await start(t);
  await server.db.set('k', MEBIBYTE);
  const socket = await rawSocket(t, server);
  socket.end('GET k\r\nINCR n\r\n'.repeat(100));
  await until(async () => (await server.db.get('n')) >= 30);
  await setTimeout(300);
  assert.ok((await server.db.get('n')) < 60);

  await once(socket.resume(), 'end');
  assert.equal(await server.db.get('n'), '100');
  assert.ok(socket.bytesRead > 100 * MEBIBYTE.length);
});

test('a subscriber that does not read is disconnected', async (t) => {
  const server = await start(t);
  const socket = await rawSocket(t, server);
  socket.on('error', () => {}).write('SUBSCRIBE news\r\n');
  await once(socket, 'readable');
  let delivered = 0;
  while (delivered < 100 && (await server.db.publish('news', MEBIBYTE)) === 1) {
    delivered++;
    await setTimeout(0);
  }
  assert.ok(delivered >= 64 && delivered < 100, `${delivered} messages`);
});

test('a password is required once it is set', async (t) => {
  const server = await start(t, { password: 'sesame' });
  assert.match(
    await exchange(t, server, 'GET k\r\nAUTH no\r\nAUTH sesame\r\nPING\r\n'),
    /^-NOAUTH.*\r\n-WRONGPASS.*\r\n\+OK\r\n\+PONG\r\n$/,
  );
  assert.equal(await server.db.ping(), 'PONG');
});

test('only loopback is served without a password', async (t) => {
  for (const host of ['0.0.0.0', '::', '']) {
    await assert.rejects(serve({ host, port: 0 }), /without a password/);
    await assert.rejects(serve({ host, port: 0, password: '' }), /without a password/);
  }
  assert.match((await start(t)).address, /^127\.0\.0\.1:\d+$/);
});

test('a port in use and a mix of addresses are errors', async (t) => {
  const { port } = await start(t);
  await assert.rejects(serve({ port }), { code: 'EADDRINUSE' });
  await assert.rejects(serve({ port, path: 'redlet.sock' }), /either a path, or a port and host/);
});

test('close() ends the connections and the in-process client', async (t) => {
  const server = await start(t);
  const socket = await rawSocket(t, server);
  await until(async () => (await socketCount(server)) === 1);
  await Promise.all([once(socket.resume(), 'close'), server.close()]);
  assert.equal(server.db.status, 'end');
});

test("an unfinished request does not count as data, so another client's write evicts nothing", async (t) => {
  const server = await start(t, { maxmemory: '8mb', maxmemoryPolicy: 'allkeys-lru' });
  for (let index = 0; index < 5000; index++) server.db.sync.set(`key:${index}`, 'x'.repeat(1000));
  (await rawSocket(t, server)).write(`*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$6000000\r\n${'x'.repeat(5_000_000)}`);
  await until(async () => /mem_not_counted_for_evict:(\d+)/.exec(await server.db.info('memory'))[1] > 5_000_000);
  await server.db.set('other', 1);
  assert.equal(await server.db.dbsize(), 5001);
});
