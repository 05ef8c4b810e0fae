import type { Group } from '../types.ts';

export const CACHING: Group = {
  title: 'Caching',
  lessons: [
    {
      id: 'expiry',
      title: 'Values that expire',
      summary: 'Cache a result for a minute, and hand out a code that works once.',
      steps: [
        {
          text: '`SETEX` stores a value with a lifetime in seconds. `TTL` says how much of it is left.',
          run: ['SETEX weather:oslo 60 "4°C, light rain"', 'GET weather:oslo', 'TTL weather:oslo'],
        },
        {
          text: '`PX` gives a lifetime in milliseconds. The deadline is a time of day, so it comes even while the page is closed.',
          run: ['SET otp:42 493021 PX 30000', 'PTTL otp:42'],
        },
        {
          text: '`GETDEL` reads and deletes in one step, so the code works only once. A TTL of -2 means that the key is gone.',
          run: ['GETDEL otp:42', 'GETDEL otp:42', 'TTL otp:42'],
        },
      ],
      javascript: `await db.setex('weather:oslo', 60, '4°C, light rain');
await db.set('otp:42', '493021', 'PX', 30_000);

const check = async (code) => (await db.getdel('otp:42')) === code;
console.log(await check('493021')); // true
console.log(await check('493021')); // false`,
    },
    {
      id: 'misses',
      title: 'Cache misses',
      summary: 'Keep requests for rows that do not exist away from your database.',
      steps: [
        {
          text: 'Warm the cache before the traffic comes. Lifetimes that differ a little keep the keys from expiring together.',
          run: ['SET product:1 Kettle EX 300', 'SET product:2 Teapot EX 317', 'MGET product:1 product:2 product:9'],
        },
        {
          text: 'Product 9 is not in the database either. Remember that for a short time, or every request will go and look.',
          run: ['SET product:9 "" EX 30', 'GET product:9'],
        },
        {
          text: 'A Bloom filter holds all the real ids in about ten bits each. A 0 is certain, so that id needs no lookup. A 1 means probably.',
          run: ['BF.RESERVE ids 0.01 1000', 'BF.MADD ids 1 2 3', 'BF.EXISTS ids 2', 'BF.EXISTS ids 404'],
        },
      ],
      imports: "import { createCache } from 'redlet/cache';",
      javascript: `const cache = createCache(db, { ttl: 300_000, missingTtl: 30_000, guard: true });
await cache.buildGuard(() => ['product:1', 'product:2'], { capacity: 1000 });

const load = async (key) => 'Kettle'; // Your database query.
await cache.warm(['product:1'], load);

console.log(await cache.get('product:1', load)); // Kettle
console.log(await cache.get('product:404', load)); // undefined`,
    },
    {
      id: 'sessions',
      title: 'Web sessions',
      summary: 'The three commands behind express-session and connect-redis.',
      steps: [
        {
          text: 'At login, the session is stored as JSON under the id in the cookie.',
          run: [`SET sess:k3Jx9 '{"user":"ada","cookie":{"httpOnly":true}}' EX 86400`],
        },
        {
          text: 'Each request reads it and starts its lifetime again, so only an idle session ends.',
          run: ['GET sess:k3Jx9', 'EXPIRE sess:k3Jx9 86400'],
        },
        {
          text: 'Logging out deletes it. To use the real middleware, point it at `npx redlet serve`.',
          run: ['DEL sess:k3Jx9', 'GET sess:k3Jx9'],
        },
      ],
      javascript: `const key = \`sess:\${crypto.randomUUID()}\`;
await db.set(key, JSON.stringify({ user: 'ada' }), 'EX', 86_400);

// GETEX reads and renews in one command.
const session = JSON.parse(await db.getex(key, 'EX', 86_400));
console.log(session.user); // ada
await db.del(key);`,
    },
    {
      id: 'objects',
      title: 'Objects and a cart',
      summary: 'Keep the fields of one thing together in a hash.',
      steps: [
        {
          text: '`HSET` writes fields, and replies with how many are new. `HMSET` is its older name.',
          run: ['HSET user:1 name Ada city London', 'HMSET user:1 born 1815', 'HGETALL user:1'],
        },
        {
          text: 'A cart is a hash from product to quantity. One field changes without the others being read.',
          run: ['HSET cart:1 tea 2 scones 4 jam 1', 'HINCRBY cart:1 tea 1', 'HDEL cart:1 jam', 'HGETALL cart:1'],
        },
        {
          text: 'A small hash is packed into one block. Compare it with the same three fields as keys of their own.',
          run: [
            'MSET user:2:name Ada user:2:city London user:2:born 1815',
            'MEMORY USAGE user:2:name',
            'MEMORY USAGE user:2:city',
            'MEMORY USAGE user:2:born',
            'MEMORY USAGE user:1',
          ],
        },
      ],
      javascript: `await db.hset('cart:1', { tea: 2, scones: 4 });
await db.hincrby('cart:1', 'tea', 1);

const cart = await db.hgetall('cart:1');
console.log(cart.tea); // 3`,
    },
  ],
};
