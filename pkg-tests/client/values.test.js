import assert from 'node:assert/strict';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import { ReplyError } from 'redlet';
import { openFor, runModule, seededRandom } from './support.js';

test('text of every length comes back as it went in', async (t) => {
  const db = await openFor(t);
  const lengths = [...Array(70).keys(), 127, 128, 5461, 5462, 16383, 16384, 16385, 21845, 65535, 65536, 300_000];
  for (const unit of ['a', 'é', '漢', '😀', '\0', '\ufeff']) {
    for (const length of lengths) {
      const text = unit.repeat(length);
      await db.set(text, text);
      assert.equal(await db.get(text), text);
      assert.equal(db.sync.strlen(text), Buffer.byteLength(text));
      assert.deepEqual(await db.pipeline().echo(text).exec(), [[null, text]]);
    }
  }
});

test('a reply of many strings decodes as each would alone', async (t) => {
  const db = await openFor(t);
  const random = seededRandom(1);
  const valid = ['a', 'word', 'é', '漢字', '😀', '\ufeff', '', 'x'.repeat(300)].map((text) => Buffer.from(text));
  const broken = [[0xff], [0xe6, 0xbc], [0xa2], [0xf0, 0x9f], [0x98, 0x80]].map((bytes) => Buffer.from(bytes));
  for (let round = 0; round < 150; round++) {
    const pieces = [valid.slice(0, 2), valid, [...valid, ...broken], broken.slice(1)][round % 4];
    const item = () => Buffer.concat(Array.from({ length: random(5) }, () => pieces[random(pieces.length)]));
    const items = Array.from({ length: 1 + random(round % 3 ? 8 : 900) }, item);
    await db.del('list');
    await db.rpush('list', items);
    assert.deepEqual(await db.lrange('list', 0, -1), items.map(String));
    assert.deepEqual(await db.lrangeBuffer('list', 0, -1), items);
  }
});

test("the web's codec gives the same as Node's", async () => {
  const source = `
    delete globalThis.Buffer;
    const db = await (await import('redlet')).open();
    const texts = ['', 'short', '\\ufeffé😀', 'x'.repeat(49), '漢'.repeat(20000)];
    await db.rpush('list', texts);
    const same = (await db.lrange('list', 0, -1)).every((text, i) => text === texts[i] && db.sync.lindex('list', i) === text);
    const refusal = await db.set('k', '\\ud800').catch((error) => error.name);
    console.log(same, refusal, (await db.lindexBuffer('list', 1)).constructor.name);`;
  assert.equal(await runModule(source), 'true TypeError Uint8Array');
});

test('numbers are sent as their decimal text', async (t) => {
  const db = await openFor(t);
  const numbers = [0, -0, 7, 10, 99, 100, -1, 2 ** 31 - 1, 2 ** 31, 2 ** 53, 0.1, 1e21, -Infinity, 2n ** 64n];
  for (const number of numbers) assert.equal(await db.echo(number), String(number));
});

test('any typed array or ArrayBuffer is bytes', async (t) => {
  const db = await openFor(t);
  const { buffer } = Uint8Array.of(1, 2, 3, 4, 5, 6);
  const cases = [
    [buffer, [1, 2, 3, 4, 5, 6]],
    [new Uint8Array(buffer, 1, 2), [2, 3]],
    [new Uint16Array(buffer, 2, 2), [3, 4, 5, 6]],
    [new DataView(buffer, 5), [6]],
    [new SharedArrayBuffer(1), [0]],
    [runInNewContext('Uint8Array.of(9)'), [9]],
    [runInNewContext('new ArrayBuffer(2)'), [0, 0]],
  ];
  for (const [value, bytes] of cases) assert.deepEqual(await db.echoBuffer(value), Buffer.from(bytes));
});

test('the bytes 0xFE and 0xFF are two keys', async (t) => {
  const db = await openFor(t);
  await db.mset(Uint8Array.of(0xfe), 'a', Uint8Array.of(0xff), 'b');
  assert.deepEqual(await db.mget(Uint8Array.of(0xfe), Uint8Array.of(0xff)), ['a', 'b']);
});

test('bytes in a reply are a copy, which outlives the growth of memory', async (t) => {
  const db = await openFor(t);
  await db.set('k', 'abc');
  const bytes = await db.getBuffer('k');
  await db.set('large', Buffer.alloc(8 << 20, 1));
  assert.deepEqual(await db.getBuffer('large'), Buffer.alloc(8 << 20, 1));
  assert.equal(bytes.toString(), 'abc');
  bytes.fill(0);
  assert.equal(await db.get('k'), 'abc');
});

test('what is not a value is a TypeError, and nothing is written', async (t) => {
  const db = await openFor(t);
  const long = 'x'.repeat(20_000);
  for (const bad of [undefined, null, {}, new Date(), Symbol(), [['nested']], '\ud800', `${long}\udc00`]) {
    await assert.rejects(db.set('k', bad), TypeError);
    await assert.rejects(db.hset('k', { field: bad }), TypeError);
    await assert.rejects(db.call('SET', 'k', bad), TypeError);
    await assert.rejects(db.raw(['SET', 'k', bad]), TypeError);
    await assert.rejects(db.pipeline().set('k', 1).set('k', bad).exec(), TypeError);
    await assert.rejects(db.multi().set('k', 1).set('k', bad).exec(), TypeError);
    assert.throws(() => db.sync.set('k', bad), TypeError);
  }
  await assert.rejects(db.set('k', undefined), { message: /Argument 2 of 'set' is undefined/ });
  await assert.rejects(db.hset('k', new Set(['a'])), { message: /Argument 2 of 'hset' is of type Set/ });
  await assert.rejects(db.call(undefined), TypeError);
  assert.equal(await db.dbsize(), 0);
});

test('a getter that runs commands does not disturb the call that reads it', async (t) => {
  const db = await openFor(t);
  await db.hset('hash', {
    get id() {
      return db.sync.incr('ids');
    },
  });
  assert.deepEqual(await db.hgetall('hash'), { id: '1' });
});

test('a field named __proto__ is data', async (t) => {
  const db = await openFor(t);
  await db.hset('hash', JSON.parse('{"__proto__":"a","constructor":"b","then":"c"}'));
  const hash = await db.hgetall('hash');
  assert.equal(JSON.stringify(hash), '{"__proto__":"a","constructor":"b","then":"c"}');
  assert.equal(Object.getPrototypeOf(hash), Object.prototype);
});

test('fields that look alike stay apart', async (t) => {
  const db = await openFor(t);
  for (const field of ['a-z', 'a+z', 'é', Uint8Array.of(0xe9), 'Ã©', '', 'a-z']) {
    await db.multi().del('hash').hset('hash', field, 'v').exec();
    assert.deepEqual(await db.hgetall('hash'), { [Buffer.from(field)]: 'v' });
  }
});

test('a request larger than the limit is refused, and so is its transaction', async (t) => {
  const db = await openFor(t, { maxmemory: '2mb' });
  const tooLarge = { name: 'ReplyError', message: /^OOM the request is larger/ };
  const value = 'x'.repeat(3 << 20);
  await assert.rejects(db.set('k', value), tooLarge);
  await assert.rejects(db.raw(['SET', 'k', value]), tooLarge);
  await assert.rejects(db.mget(Array(300_000).fill('')), tooLarge);
  await assert.rejects(db.multi().set('first', 1).set('k', value).exec(), { message: /^EXECABORT/ });
  assert.equal(await db.dbsize(), 0);
});

test('an integer is a number while that is exact, and then a bigint', async (t) => {
  const db = await openFor(t);
  const safe = [2 ** 31, -(2 ** 31) - 1, 2 ** 53 - 1, 1 - 2 ** 53, -5];
  for (const integer of [...safe, 2n ** 53n, 9007199254740993n, 2n ** 63n - 1n, -(2n ** 53n), 1n - 2n ** 63n]) {
    assert.equal(await db.incrby(`${integer}`, integer), integer);
  }
});

test("with integers: 'bigint', every integer is one", async (t) => {
  const db = await openFor(t, { integers: 'bigint' });
  assert.equal(await db.decr('n'), -1n);
  assert.equal(db.sync.incr('n'), 0n);
  assert.deepEqual(await db.multi().incr('n').exec(), [[null, 1n]]);
  assert.deepEqual(await db.raw(['INCR', 'n']), { type: 'integer', value: 2n });
  const other = db.duplicate();
  assert.equal(await other.incr('n'), 3n);
  await other.close();
});

test('an error names its command, but never a password', async (t) => {
  const db = await openFor(t);
  await db.set('k', 'abc');
  const expected = { name: 'ReplyError', command: { name: 'incrby', args: ['k', '2'] } };
  await assert.rejects(db.incrby('k', 2), expected);
  assert.throws(() => db.sync.incrby('k', 2), ReplyError);
  await assert.rejects(db.auth('secret'), { command: { name: 'auth', args: [] } });
});

test('raw gives RESP3 types', async (t) => {
  const db = await openFor(t);
  const bulk = (value) => ({ type: 'bulk', value, bytes: Buffer.from(value) });
  assert.deepEqual(await db.raw(['SET', 'k', 'v']), { type: 'status', value: 'OK' });
  assert.deepEqual(await db.raw(['GET', 'none']), { type: 'null', value: null });
  await db.pipeline().hset('hash', 'f', 'v').sadd('set', 'm').zadd('zset', 1.5, 'm').exec();
  assert.deepEqual(await db.raw(['HGETALL', 'hash']), { type: 'map', value: [[bulk('f'), bulk('v')]] });
  assert.deepEqual(await db.raw(['SMEMBERS', 'set']), { type: 'set', value: [bulk('m')] });
  assert.deepEqual(await db.raw(['ZSCORE', 'zset', 'm']), { type: 'double', value: 1.5 });
  assert.deepEqual(await db.raw(['ZSCORE', 'zset', 'm'], { protocol: 2 }), bulk('1.5'));
  assert.equal((await db.raw(['INFO'])).type, 'verbatim');
  await assert.rejects(db.raw(['INCR', 'k']), ReplyError);
  assert.equal(await db.zscore('zset', 'm'), '1.5');
});
